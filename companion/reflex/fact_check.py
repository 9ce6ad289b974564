"""Tells whether some words, shown by themselves a month later, would be worth knowing."""

import numpy as np
from safetensors.numpy import load_file

from companion.core.disk.paths import TRAINED_WEIGHTS
from companion.local.adapter import Floats

WEIGHTS = TRAINED_WEIGHTS / "fact_check.safetensors"


class FactCheck:
    """A linear head on the English encoder."""

    def __init__(self) -> None:
        self._head = load_file(WEIGHTS)

    def odds(self, features: Floats) -> float:
        passing, lasting = np.einsum("oi,i", self._head["weight"], features) + self._head["bias"]
        return float(np.exp(lasting - np.logaddexp(passing, lasting)))
