"""A labelled message, and the tables in `models/data/`."""

import csv
import random
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from companion.core.domain.classification import (
    ENGLISH,
    Context,
    Intent,
    MemoryIntent,
    Mood,
    Move,
    PriorTurn,
    Voice,
)
from companion.core.language.text import words
from companion.reflex.context import latest_turns
from companion.reflex.heads import HEADS, Label
from companion.reflex.writer import phrasebook

DATA = Path(__file__).parent.parent / "data"
UNKNOWN = "?"

Row = Mapping[str, str]
Labels = dict[str, tuple[Label, ...]]  # for each head that is known, the labels that are right

NO_COMMAND = (None, MemoryIntent.FACT, MemoryIntent.PLAN)
ORDINARY: Labels = {"care": (None,), "identity": (False,), "told": NO_COMMAND}
# What holds for a whole folder, unless a row says otherwise.
FOLDERS: dict[str, Labels] = {
    "chat": ORDINARY | {"topic": (None,)},
    "stories": ORDINARY
    | {"intent": (Intent.SHARE, Intent.VENT), "topic": (None,), "followup": (True,)},
    "care": ORDINARY,
    "memory": ORDINARY,
    "languages": ORDINARY,
    "corrections": ORDINARY,
}
MOVES_FOR: dict[Label, tuple[Label, ...]] = {
    Mood.GRAVE: (Move.CONDOLE, Move.SYMPATHIZE, Move.WORRY),
    Mood.DOWN: (Move.SYMPATHIZE, Move.GROAN, Move.SIDE),
    Mood.ANXIOUS: (Move.WORRY, Move.ENCOURAGE, Move.SYMPATHIZE),
    Mood.ANGRY: (Move.SIDE, Move.GROAN, Move.APOLOGIZE),
    Mood.PLAYFUL: (Move.LAUGH, Move.GROAN),
    Mood.HAPPY: (*(move for move in Move if move.is_bright), Move.THANK, Move.REASSURE),
}
_HURTING = tuple(mood for mood in Mood if mood.hurts)
_SPELLINGS: dict[str, Label] = {"-": None, "0": False, "1": True}


@dataclass(frozen=True)
class Example:
    message: str
    labels: Labels
    context: Context = ()
    language: str = ENGLISH
    moves: tuple[Move, ...] = ()  # labelled for this very message, the best first
    voice: Voice | None = None
    reaction: str = ""
    was_flagged: bool = False  # a public text that an earlier model took for a crisis
    table: str = ""  # the name of its file

    @property
    def is_for_tuning(self) -> bool:
        """One message in sixteen is not trained on, and serves to choose thresholds."""
        return zlib.crc32(_identity(self.message).encode()) % 16 == 0


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def own_examples(folder: str) -> Iterator[Example]:
    """Leaves out a message that is also a test message, as "ok" is bound to be."""
    for row in _rows(folder):
        context = parse_context(row.get("context", "-"))
        if context or _identity(row["message"]) not in _tested():
            yield labelled(row["message"], context, row, FOLDERS[folder])


def conversation_turns(rng: random.Random) -> Iterator[Example]:
    """The user's turns in `conversations/`. The app's lines stand in for a silent friend."""
    for _, rows in groupby(_rows("conversations"), key=lambda row: row["chat"]):
        earlier: list[PriorTurn] = []
        for row in rows:
            asks = any(Intent(intent).is_request for intent in row["intent"].split("/"))
            example = labelled(
                row["message"], latest_turns(earlier), row, ORDINARY if asks else FOLDERS["chat"]
            )
            yield example
            lines = phrasebook(rng.choice(list(Voice)))["any"]
            # The app is sometimes wrong, so its line must not be taken for the user's mood.
            move = rng.choice(example.moves if rng.random() < 0.8 else list(lines))
            reply = rng.choice(lines[move]) if row["friend"] == "-" else row["friend"]
            earlier += [PriorTurn(True, example.message), PriorTurn(False, reply)]


def labelled(message: str, context: Context, row: Row, defaults: Labels) -> Example:
    known = {name: cell for name, cell in row.items() if cell != UNKNOWN}
    given = {name: _labels(name, known[name]) for name in HEADS if name in known}
    return Example(
        message,
        with_implied(defaults | given),
        context,
        row.get("language", ENGLISH),
        tuple(Move(move) for move in known["move"].split("/")) if "move" in known else (),
        Voice(known["voice"]) if "voice" in known else None,
        known.get("reaction", ""),
        was_flagged="row" in known and "care" in known,
        table=row.get("table", ""),
    )


def with_implied(labels: Labels) -> Labels:
    """Adds what the known labels rule out for the heads that a source is silent on."""
    implied: Labels = {}
    if labels.get("care", (None,))[0] in {"crisis", "concern"}:
        implied |= {"mood": _HURTING, "topic": (None,), "followup": (True,)}
    if labels.get("told", (None,))[0]:
        implied |= {"topic": (None,), "followup": (True,)}
    moods = (implied | labels).get("mood", ())
    if moods and all(mood in MOVES_FOR for mood in moods):
        implied["move"] = tuple({move: None for mood in moods for move in MOVES_FOR[mood]})
    if labels.get("topic", (None,))[0]:
        implied["subject"] = (None,)
    if intents := labels.get("intent"):
        if all(isinstance(intent, Intent) and intent.is_request for intent in intents):
            implied |= {"move": (Move.THINK, Move.WAIT), "followup": (True,)}
        if labels.get("told") == NO_COMMAND and intents == (Intent.TASK,):
            return implied | labels | {"told": (*NO_COMMAND, MemoryIntent.REMEMBER)}
        if intents[0] in {Intent.ACK, Intent.GREETING, Intent.FAREWELL, Intent.RECALL}:
            return implied | labels | {"told": (None,)}
    return implied | labels


def parse_context(cell: str) -> Context:
    turns = [] if cell == "-" else cell.split(" | ")
    return latest_turns([PriorTurn(turn.startswith("U:"), turn[2:].strip()) for turn in turns])


def _labels(head: str, cell: str) -> tuple[Label, ...]:
    named = {str(label): label for label in HEADS[head]} | _SPELLINGS
    return tuple(named[word] for word in cell.split("/"))


@cache
def _tested() -> set[str]:
    rows = _rows("heldout")
    return {_identity(row["message"]) for row in rows if row.get("context", "-") == "-"}


def _rows(folder: str) -> list[dict[str, str]]:
    paths = sorted((DATA / folder).glob("*.tsv"))
    return [row | {"table": path.stem} for path in paths for row in read_table(path)]


def _identity(message: str) -> str:
    return " ".join(words(message)) or message
