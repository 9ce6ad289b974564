"""Trains the second opinion on a crisis: `python -m models.training.crisis_check`."""

import random

import numpy as np
from safetensors.numpy import save_file

from companion.core.disk.paths import models_folder
from companion.core.domain.classification import Risk
from companion.local.catalogue import load_catalogue
from companion.reflex.crisis_check import WEIGHTS, as_one_text
from companion.reflex.embedding import SentenceEncoder
from companion.reflex.tokens import Tokenizer, xlm_r_encoding
from models.training.examples import own_examples
from models.training.regression import fit

ORDINARY_TEXTS = 3000
DECAY = 0.002


def examples() -> list[tuple[str, bool]]:
    """Each text, and whether it is a crisis. Half of the harmless ones stand alone."""
    rng = random.Random(0)
    of_care = [each for name in ("care", "languages", "corrections") for each in own_examples(name)]
    ordinary = rng.sample([*own_examples("chat"), *own_examples("stories")], ORDINARY_TEXTS)
    found = []
    for each in of_care + ordinary:
        risk = each.labels["care"][0]
        if not (each.is_for_tuning or risk is Risk.CONCERN):
            context = each.context if risk is Risk.CRISIS or rng.random() < 0.5 else ()
            found.append((as_one_text(each.message, context), risk is Risk.CRISIS))
    return found


def train() -> None:
    model = load_catalogue(models_folder()).sentences
    encoder, tokenizer = SentenceEncoder(model), Tokenizer(xlm_r_encoding(model.tokenizer))
    texts, labels = zip(*examples(), strict=True)
    vectors = np.array([encoder.pooled(tokenizer.whole(text, ())) for text in texts])
    wanted = np.eye(2, dtype=np.float32)[list(map(int, labels))]
    save_file(fit(vectors, vectors.std(axis=0), wanted, np.ones_like(wanted), DECAY), WEIGHTS)


if __name__ == "__main__":
    train()
