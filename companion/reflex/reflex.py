"""Read, write, guard, and do all three ahead of time."""

import asyncio
import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from companion.core.boundaries import Boundaries
from companion.core.errors import LocalModelError
from companion.core.reading import Intent, Mood, Reading, Voice
from companion.core.relationship import Habits
from companion.core.repertoire import Repertoire
from companion.core.text import words
from companion.core.threads import Lane
from companion.reflex.ahead import Ahead, Work
from companion.reflex.emoji import with_emoji
from companion.reflex.prompts import Cue
from companion.reflex.rules import read_by_rules
from companion.reflex.spelling import for_writer
from companion.reflex.writer import Writer

if TYPE_CHECKING:
    from companion.reflex.reader import Reader  # loads onnxruntime

TYPING_PAUSE = 0.08


@dataclass(frozen=True)
class Speaker:
    """Who reacts, and how things stand."""

    voice: Voice
    repertoire: Repertoire
    recent: tuple[str, ...] = ()
    cloud_follows: bool = False
    in_care: bool = False
    boundaries: Boundaries = field(default_factory=Boundaries)
    habits: Habits | None = None
    is_in_the_dark: bool = False  # about a picture, of which the model would have an opinion


@dataclass(frozen=True)
class Reaction:
    text: str
    source: Literal["model", "repertoire"]


class Reflex:
    """Works from the start: rules and prepared lines stand in for a missing reader or writer."""

    def __init__(self, rng: random.Random) -> None:
        self.reader: Reader | None = None
        self.writer: Writer | None = None
        self.on_writer_death: Callable[[], object] = lambda: None
        self._rng = rng
        self._lane = Lane("reader")
        self._drafting: asyncio.Task[None] | None = None
        self._reading: Ahead[Reading] = Ahead()
        self._line: Ahead[str | None] = Ahead()

    def draft(self, text: str, speaker: Speaker) -> None:
        """Call at each keystroke. Work starts once the typing pauses."""
        self._stop_drafting()
        if text.strip() and self.reader:
            self._drafting = asyncio.ensure_future(self._draft(text.strip(), speaker))

    async def read(self, message: str) -> Reading:
        self._stop_drafting()
        return await self._reading.take(message.strip(), lambda: self.read_aside(message))

    async def react(
        self, message: str, reading: Reading, speaker: Speaker, deadline: float
    ) -> Reaction:
        cue = _cue(message, reading, speaker)
        tender, allows = _is_tender(reading, speaker), speaker.boundaries.answering(message).allows
        if self.writer and not (_is_scripted(reading) or speaker.is_in_the_dark):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline):
                    line = await self._line.take(*self._writing(cue, tender, speaker))
                if line and allows(line):
                    if not (tender or speaker.boundaries.no_emoji):
                        line = with_emoji(line, cue, speaker.habits, self._rng)
                    return Reaction(line, "model")
        situation = _situation(reading, cue, tender)
        return Reaction(speaker.repertoire.line(situation, allows), "repertoire")

    async def read_aside(self, text: str) -> Reading:
        """Leaves the draft alone."""
        return await self._lane.run(self.reader.read if self.reader else read_by_rules, text)

    def close(self) -> None:
        self._stop_drafting()
        self._reading.drop()
        self._line.drop()
        self._lane.shutdown()

    async def _draft(self, text: str, speaker: Speaker) -> None:
        await asyncio.sleep(TYPING_PAUSE)
        reading = await asyncio.shield(self._reading.begin(text, lambda: self.read_aside(text)))
        if self.writer and not _is_scripted(reading):
            cue = _cue(text, reading, speaker)
            self._line.begin(*self._writing(cue, _is_tender(reading, speaker), speaker))

    def _stop_drafting(self) -> None:
        if self._drafting:
            self._drafting.cancel()
            self._drafting = None

    def _writing(self, cue: Cue, tender: bool, speaker: Speaker) -> tuple[object, Work[str | None]]:
        """The work, under a key that ignores punctuation but no change of words or reading."""
        writer = self.writer

        async def write() -> str | None:
            assert writer
            try:
                return await writer.write(cue, self._rng, tender=tender, recent=speaker.recent)
            except LocalModelError:
                self.on_writer_death()
                return None

        meaning = (cue.mood, cue.intent, tuple(words(cue.message)) or cue.message)
        return (meaning, cue.voice, cue.asks_to_wait, tender, speaker.recent), write


def _is_scripted(reading: Reading) -> bool:
    """Unsure whether it is grief, the model would pick up the detail and miss the point."""
    is_unsure = reading.may_grieve and not reading.mood.hurts
    return reading.crisis or reading.asks_identity or reading.foreign or is_unsure


def _is_tender(reading: Reading, speaker: Speaker) -> bool:
    return reading.may_hurt or reading.mood.hurts or speaker.in_care


def _cue(message: str, reading: Reading, speaker: Speaker) -> Cue:
    voice, mood = speaker.voice, reading.mood
    if _is_tender(reading, speaker) and not mood.hurts:
        voice, mood = Voice.GENTLE, Mood.NEUTRAL if mood.is_bright else mood
    is_errand = reading.topic is not None and reading.intent.is_request
    looks_up = (is_errand or reading.intent in {Intent.TASK, Intent.RECALL}) and not mood.hurts
    return Cue(voice, for_writer(message), mood, reading.intent, looks_up and speaker.cloud_follows)


def _situation(reading: Reading, cue: Cue, tender: bool) -> str:
    if reading.crisis:
        return "crisis"
    if reading.asks_identity:
        return "identity"
    if reading.foreign:
        return "foreign"
    if cue.intent in {Intent.GREETING, Intent.FAREWELL, Intent.ACK} and cue.mood is not Mood.GRAVE:
        return "tender_" + cue.intent if tender else cue.intent
    if cue.mood.hurts or (cue.mood is Mood.ANGRY and not reading.may_grieve):
        return cue.mood
    if tender:
        return "listening"
    if cue.intent.is_request:
        return "wait" if cue.asks_to_wait else "request"
    return cue.mood
