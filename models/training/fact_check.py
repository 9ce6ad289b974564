"""Trains the head that picks the words worth keeping: `python -m models.training.fact_check`.

It reads the app's own English encoder, so run it again after that one is retrained.
"""

import random
from collections.abc import Iterator

import numpy as np
from safetensors.numpy import save_file

from companion.core.disk.paths import models_folder
from companion.core.language.text import sentences, words
from companion.local.catalogue import load_catalogue
from companion.memory.noting.own_words import trimmed
from companion.memory.noting.pieces import pieces_of
from companion.memory.noting.subjects import with_dropped_subject
from companion.reflex.encoder import HeadedEncoder
from companion.reflex.fact_check import WEIGHTS
from companion.reflex.tokens import roberta_encoding
from models.training.examples import DATA, read_table
from models.training.lives import Text, read_lives
from models.training.regression import fit

SAME, UNRELATED = 0.8, 0.35  # the share of two texts' words that both have
MAX_NEGATIVES = 2  # of one text
DECAY = 0.1


def examples() -> Iterator[tuple[str, bool]]:
    """Each piece of a text, and whether it is worth keeping."""
    rng = random.Random(0)
    for life in read_lives():
        for text in life.texts:
            yield from _pieces(text, rng)
    for row in read_table(DATA / "noting.tsv"):
        yield row["text"], row["keep"] == "1"


def _pieces(text: Text, rng: random.Random) -> Iterator[tuple[str, bool]]:
    """Leaves out a piece that has only a part of the fact, or much besides."""
    fact = set(words(text.fact))
    pieces = [piece for each in sentences(text.text) for piece in pieces_of(trimmed(each))]
    shares = {each: len(fact & {*words(each)}) / len(fact | {*words(each), ""}) for each in pieces}
    kept = {text.fact, *(each for each in pieces if shares[each] >= SAME)} - {""}
    others = [each for each in pieces if shares[each] <= UNRELATED and each not in kept]
    for piece in (*sorted(kept), *rng.sample(others, min(len(others), MAX_NEGATIVES))):
        yield with_dropped_subject(piece), piece in kept


def train() -> None:
    model = load_catalogue(models_folder()).english
    encoder = HeadedEncoder(model, roberta_encoding(model.tokenizer), threads=2)
    texts, labels = zip(*examples(), strict=True)
    features = np.array([encoder.run(encoder.tokenizer.whole(text, ())).features for text in texts])
    wanted = np.eye(2, dtype=np.float32)[list(map(int, labels))]
    save_file(fit(features, features.std(axis=0), wanted, np.ones_like(wanted), DECAY), WEIGHTS)


if __name__ == "__main__":
    train()
