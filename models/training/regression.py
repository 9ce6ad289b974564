"""Logistic regression, for the small heads that read an encoder's features."""

import numpy as np

from companion.local.adapter import Floats

STEPS, RATE, MOMENTUM = 300, 0.05, 0.9
BIAS_INPUT = 3  # above 1, so that the decay holds the bias back less


def fit(
    features: Floats, spread: Floats, wanted: Floats, shares: Floats, decay: float
) -> dict[str, Floats]:
    """Fits on features that are centred and divided by `spread`, and folds that into the weights.

    `wanted` has each example's label as a row of the identity, and `shares` how much it counts.
    """
    mean = features.mean(axis=0)
    inputs = np.column_stack([(features - mean) / spread, np.full(len(wanted), BIAS_INPUT)])
    inputs, wanted, shares = (each.astype(np.float32) for each in (inputs, wanted, shares))
    weights, velocity = np.zeros((2, wanted.shape[1], inputs.shape[1]), np.float32)
    for _ in range(STEPS):
        scores = inputs @ weights.T
        odds = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        slope = ((odds - wanted) * shares / len(wanted)).T @ inputs
        velocity = MOMENTUM * velocity + slope + decay * weights
        weights -= RATE * velocity
    scaled = weights[:, :-1] / spread
    bias = BIAS_INPUT * weights[:, -1] - scaled @ mean
    return {"weight": scaled.astype(np.float32), "bias": bias.astype(np.float32)}
