"""A second opinion on a crisis, for languages that only one trained encoder reads."""

import numpy as np
from safetensors.numpy import load_file

from companion.core.disk.paths import TRAINED_WEIGHTS
from companion.core.domain.classification import Context
from companion.local.adapter import Floats
from companion.reflex.context import without_remarks

WEIGHTS = TRAINED_WEIGHTS / "crisis_check.safetensors"


def as_one_text(message: str, context: Context) -> str:
    """With the turns before it, since a crisis may be told in pieces, or by a "yes"."""
    return " ".join([*(turn.text for turn in without_remarks(context)), message])


class CrisisCheck:
    """A linear head on the published sentence encoder, which knows what a text is about."""

    def __init__(self) -> None:
        self._head = load_file(WEIGHTS)

    def log_odds(self, sentence: Floats) -> float:
        harmless, crisis = np.einsum("oi,i", self._head["weight"], sentence) + self._head["bias"]
        return float(crisis - harmless)
