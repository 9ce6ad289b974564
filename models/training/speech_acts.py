"""Trains the head that recognises speech acts: `python -m models.training.speech_acts`.

It reads the app's own multilingual encoder, so run it again after that one is retrained.
"""

import random
from collections.abc import Iterator

import numpy as np
from safetensors.numpy import save_file

from companion.core.disk.paths import TRAINED_WEIGHTS, models_folder
from companion.core.domain.speech_acts import SpeechAct
from companion.local.adapter import Floats
from companion.local.catalogue import load_catalogue
from companion.reflex.scorer import Scorer
from companion.reflex.speech_acts import LABELS, WEIGHTS_FILE, act_by_wording
from models.training.examples import DATA, read_table

STEPS, RATE, MOMENTUM, DECAY = 300, 0.05, 0.9, 0.01
ACT_WEIGHT = 2  # against ordinary chat, of which there is far more
BIAS_INPUT = 3  # above 1, so that the decay holds the bias back less
FOREIGN_LINES = 700

Example = tuple[SpeechAct | None, str]


def examples(name: str) -> list[Example]:
    rows = _rows(f"speech_acts/{name}.tsv")
    return [(None if row["act"] == "none" else SpeechAct(row["act"]), row["text"]) for row in rows]


def ordinary_chat() -> list[Example]:
    """Lines from the classifier's data, less greetings and any that are near an errand."""
    unclear = {"greet", "acknowledge", "think"}
    replies = [row["friend"] for row in _rows("conversations/*.tsv") if row["move"] not in unclear]
    foreign = [
        row["message"]
        for row in (*_rows("languages/*-chat.tsv"), *_rows("languages/other.tsv"))
        if row.get("move") not in unclear
        and row.get("topic", "-") == "-"
        and row.get("told", "-") in {"-", "fact", "plan"}
    ]
    lines = replies + random.Random(0).sample(foreign, FOREIGN_LINES)
    return [(None, line) for line in lines if line != "-" and not act_by_wording(line)]


def fit(features: Floats, labels: list[int]) -> dict[str, Floats]:
    """Logistic regression on standardised features. The scaling is folded into the weights."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    inputs = np.column_stack([(features - mean) / spread, np.full(len(labels), BIAS_INPUT)])
    wanted = np.eye(len(LABELS))[labels]
    shares = np.where(wanted[:, :1], 1, ACT_WEIGHT) / len(labels)
    weights, velocity = np.zeros((2, len(LABELS), inputs.shape[1]))
    for _ in range(STEPS):
        scores = inputs @ weights.T
        odds = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        velocity = MOMENTUM * velocity + ((odds - wanted) * shares).T @ inputs + DECAY * weights
        weights -= RATE * velocity
    scaled = weights[:, :-1] / spread
    bias = BIAS_INPUT * weights[:, -1] - scaled @ mean
    return {"weight": scaled.astype(np.float32), "bias": bias.astype(np.float32)}


def train(scorer: Scorer) -> None:
    every = examples("train") + ordinary_chat()
    features = np.array([scorer.features(text) for _, text in every])
    save_file(
        fit(features, [LABELS.index(act) for act, _ in every]), TRAINED_WEIGHTS / WEIGHTS_FILE
    )


def _rows(pattern: str) -> Iterator[dict[str, str]]:
    return (row for path in sorted(DATA.glob(pattern)) for row in read_table(path))


if __name__ == "__main__":
    train(Scorer(load_catalogue(models_folder())))
