"""Trains the head that tells what a clause does to a reminder.

Run `python -m models.training.reminder_acts`, and again after an encoder is retrained.
"""

import random
from collections.abc import Callable

import numpy as np
import regex
from safetensors.numpy import save_file

from companion.conversation.actions.reminder_hints import WEIGHTS_FILE, as_read, wording
from companion.core.disk.paths import TRAINED_WEIGHTS, models_folder
from companion.core.language.repertoire import fill
from companion.local.adapter import Floats
from companion.local.catalogue import load_catalogue
from companion.local.encoder import TextEncoder
from companion.memory.vectors import unit
from companion.reflex.classifier import Classifier
from companion.reflex.embedding import MultilingualEmbedder
from companion.reflex.scorer import Scorer
from companion.tools.reminders.parsing.dialogue import Act
from models.training.examples import DATA, read_table
from models.training.regression import fit

FILLINGS, FILLINGS_OF_A_LIST = 2, 8  # of each example with slots. One of nothing else takes more
CHAT_LINES = {"chat/*.tsv": 900, "languages/??-everyday.tsv": 250, "stories/plain-*.tsv": 150}
ASIDE_SHARES = (0.4, 0.6)  # the chances that an example is also shown beside a remark, and another
DECAY = 0.02
WORDING_SPREAD = 0.125  # a mark is rare, so it must count for more than a feature

Example = tuple[Act, str]


def examples() -> list[Example]:
    """Each draws on its own seed, so that a new one leaves the others as they were."""
    slots = {row["slot"]: row["words"].split("|") for row in _table("slots")}
    remarks = [row["words"] for row in _table("remarks")]
    found = []
    for row in _table("train"):
        rng, act = random.Random(row["text"]), Act(row["act"])
        count = FILLINGS if regex.sub(r"{\w+}|\bto\b|\W", "", row["text"]) else FILLINGS_OF_A_LIST
        for _ in range(count if "{" in row["text"] else 1):
            text = fill(row["text"], **{name: rng.choice(each) for name, each in slots.items()})
            found.append((act, text))
        for share in ASIDE_SHARES:
            if rng.random() < share:
                both = rng.sample([text, rng.choice(remarks)], 2)
                found.append((act, rng.choice([", ", " ", " "]).join(both)))
    return found


def ordinary_chat() -> list[Example]:
    """Lines from the classifier's data that are for no tool."""
    found = []
    for pattern, count in CHAT_LINES.items():
        rows = (row for path in sorted(DATA.glob(pattern)) for row in read_table(path))
        lines = [row["message"] for row in rows if row.get("topic", "-") == "-"]
        found += [(Act.CHAT, line) for line in random.Random(0).sample(lines, count)]
    return found


def train(embed: Callable[[str], Floats], features: Callable[[str], Floats]) -> None:
    every = examples() + ordinary_chat()
    blocks = [np.array([read(as_read(text)) for _, text in every]) for read in (embed, features)]
    # One scale for each encoder, since some of the embedder's outputs never vary.
    spread = np.concatenate([np.full(each.shape[1], each.std(axis=0).mean()) for each in blocks])
    blocks.append(np.array([wording(as_read(text)) for _, text in every]))
    spread = np.concatenate([spread, np.full(blocks[-1].shape[1], WORDING_SPREAD)])
    wanted = np.eye(len(Act), dtype=np.float32)[[list(Act).index(act) for act, _ in every]]
    weights = fit(np.hstack(blocks), spread, wanted, np.ones_like(wanted), DECAY)
    save_file(weights, TRAINED_WEIGHTS / WEIGHTS_FILE)


def _table(name: str) -> list[dict[str, str]]:
    return read_table(DATA / "reminder_acts" / f"{name}.tsv")


if __name__ == "__main__":
    catalogue = load_catalogue(models_folder())
    classifier = Classifier(Scorer(catalogue))
    english = TextEncoder(catalogue.embedder.path, catalogue.embedder.tokenizer)
    embedder = MultilingualEmbedder(english, classifier.sentences, classifier.language_and_tokens)
    train(lambda text: unit(embedder.embed(text)), classifier.features)
