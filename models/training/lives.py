"""The months of texts in `models/data/lives/`, with their questions."""

from dataclasses import dataclass
from itertools import groupby

from models.training.examples import DATA, read_table

NONE, QUESTION = "-", "?"


@dataclass(frozen=True)
class Text:
    exchange: int
    text: str
    fact: str  # those of its words that are worth keeping, if any


@dataclass(frozen=True)
class Question:
    text: str
    source: int | None  # the number of the text that answers it, if any does
    answer: str


@dataclass(frozen=True)
class Life:
    texts: list[Text]
    questions: list[Question]


def read_lives() -> list[Life]:
    lives = []
    for path in sorted((DATA / "lives").glob("*.tsv")):
        rows = sorted(read_table(path), key=lambda row: row["life"])
        lives += [_life(list(own)) for _, own in groupby(rows, key=lambda row: row["life"])]
    return lives


def _life(rows: list[dict[str, str]]) -> Life:
    said = [row for row in rows if row["id"] != QUESTION]
    numbers = {row["id"]: number for number, row in enumerate(said)}
    return Life(
        [Text(int(row["id"].split(".")[0]), row["text"], _words(row)) for row in said],
        [
            Question(row["text"], numbers.get(row["source"]), _words(row))
            for row in rows
            if row["id"] == QUESTION
        ],
    )


def _words(row: dict[str, str]) -> str:
    return "" if row["words"] == NONE else row["words"]
