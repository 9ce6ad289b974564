"""Tells what the classifier and the sentence encoder make of a message, as to reminders."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from companion.conversation.chat.classified import MessageClassifier
from companion.core.disk.paths import TRAINED_WEIGHTS
from companion.core.domain.classification import (
    ENGLISH,
    Classification,
    Intent,
    MemoryIntent,
    Topic,
)
from companion.core.domain.reminders import Reminder
from companion.memory.indexer import Indexer
from companion.memory.vectors import Floats
from companion.tools.reminders.inference.signs import may_concern_reminders
from companion.tools.reminders.languages.translation import Translation, translate
from companion.tools.reminders.parsing.dialogue import Act, Dialogue, Hints
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.references import telling_words

WEIGHTS_FILE = "reminder_acts.safetensors"
WORDING_SIZE = 8192
AKIN, AHEAD_BY = 0.35, 0.1  # cosines: to a reminder's words, and beyond the next reminder's
MAX_COMPARED = 5  # clauses, and reminders, so that the answer is not held up

_SMALL_TALK = {Intent.GREETING, Intent.FAREWELL, Intent.QUESTION, Intent.RECALL}


class ReminderHints:
    """Compares a message with the reminders, and has a trained head read each of its clauses."""

    def __init__(self, indexer: Indexer, classifier: MessageClassifier) -> None:
        self._embed = indexer.embed
        self._features = classifier.features

    async def read(self, said: Translation, meaning: Classification, dialogue: Dialogue) -> Hints:
        hints = Hints(
            is_errand=meaning.intent is Intent.TASK and meaning.topic is not Topic.MAIL,
            is_of_reminders=meaning.topic is Topic.REMINDER,
            is_of_another_tool=meaning.topic in {Topic.CALENDAR, Topic.MAIL},
            is_small_talk=meaning.intent in _SMALL_TALK,
            tells_a_plan=meaning.memory_intent is MemoryIntent.PLAN,
            is_off_limits=meaning.crisis or meaning.command is MemoryIntent.FORGET,
        )
        if not may_concern_reminders(said.text, replace(dialogue, hints=hints)):
            return hints
        among = dialogue.discussed or (dialogue.standing if hints.is_of_reminders else ())
        words = telling_words(said.text, dialogue) if dialogue.language == ENGLISH else ""
        akin = await self._akin(words, among[-MAX_COMPARED:])
        clauses = [each.text for each in clauses_of(said.original)[-MAX_COMPARED:]]
        parts = dict.fromkeys(map(as_read, [*clauses, said.original]))
        acts = {
            translate(part, said.language).text: odds
            for part in parts
            if part and (odds := await self._odds(part))
        }
        return replace(hints, akin=akin, acts=acts)

    async def _akin(self, words: str, among: Sequence[Reminder]) -> Reminder | None:
        if not (words and among) or (said := await self._embed(words)) is None:
            return None
        vectors = [await self._embed(each.what or "wake up alarm") for each in among]
        cosines = np.array(vectors) @ said
        best, second = sorted([*cosines, 0], reverse=True)[:2]
        return among[cosines.argmax()] if best >= AKIN and best - second >= AHEAD_BY else None

    async def _odds(self, text: str) -> dict[Act, float]:
        """The odds of each act. Empty until the encoders have loaded."""
        meaning, features = await self._embed(text), await self._features(text)
        if meaning is None or features is None:
            return {}
        head = _head()
        inputs = np.concatenate([meaning, features, wording(text)])
        scores = np.einsum("i,oi->o", inputs, head["weight"]) + head["bias"]
        return dict(zip(Act, np.exp(scores - np.logaddexp.reduce(scores)).tolist(), strict=True))


def as_read(text: str) -> str:
    """A text as the head reads it, so that how it was typed counts for nothing."""
    return text.lower().replace("’", "'").strip(" .!")


def wording(text: str) -> Floats:
    """Marks its words and pairs of words, for the idioms and tenses that an encoder blurs."""
    said = regex.findall(r"\w+|[*?,]", regex.sub(r"\d[\d:.]*", "0", text.replace("'", "")))
    marks = np.zeros(WORDING_SIZE, np.float32)
    for each in (*said, *map(" ".join, pairwise(["^", *said, "$"]))):
        marks[zlib.crc32(each.encode()) % WORDING_SIZE] = 1
    return marks


@cache
def _head() -> dict[str, Floats]:
    from safetensors.numpy import load_file

    return load_file(TRAINED_WEIGHTS / WEIGHTS_FILE)
