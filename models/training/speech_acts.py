"""Trains the head that recognises speech acts: `python -m models.training.speech_acts`.

It reads the app's own multilingual encoder, so run it again after that one is retrained.
"""

import random
from collections.abc import Iterator

import numpy as np
from safetensors.numpy import save_file

from companion.core.disk.paths import TRAINED_WEIGHTS, models_folder
from companion.core.domain.speech_acts import SpeechAct
from companion.local.catalogue import load_catalogue
from companion.reflex.scorer import Scorer
from companion.reflex.speech_acts import LABELS, WEIGHTS_FILE, act_by_wording
from models.training.examples import DATA, read_table
from models.training.regression import fit

DECAY = 0.01
ACT_WEIGHT = 2  # against ordinary chat, of which there is far more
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


def train(scorer: Scorer) -> None:
    every = examples("train") + ordinary_chat()
    features = np.array([scorer.features(text) for _, text in every])
    wanted = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(act) for act, _ in every]]
    shares = np.where(wanted[:, :1], 1, ACT_WEIGHT)
    weights = fit(features, features.std(axis=0), wanted, shares, DECAY)
    save_file(weights, TRAINED_WEIGHTS / WEIGHTS_FILE)


def _rows(pattern: str) -> Iterator[dict[str, str]]:
    return (row for path in sorted(DATA.glob(pattern)) for row in read_table(path))


if __name__ == "__main__":
    train(Scorer(load_catalogue(models_folder())))
