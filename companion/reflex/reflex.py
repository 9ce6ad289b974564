"""Read, write, guard, and do all three ahead of time."""

import asyncio
import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from companion.core.errors import LocalModelError
from companion.core.reading import ENGLISH, SPOKEN_LANGUAGES, Context, Move, Reading
from companion.core.text import words
from companion.core.threads import Lane
from companion.reflex import prepared
from companion.reflex.ahead import Ahead, Work
from companion.reflex.emoji import emoji_for, with_emoji
from companion.reflex.guard import objection
from companion.reflex.prompts import Cue
from companion.reflex.rules import read_by_rules
from companion.reflex.speaker import Speaker
from companion.reflex.writer import Writer

if TYPE_CHECKING:
    from companion.reflex.classifier import Classifier  # loads onnxruntime

TYPING_PAUSE = 0.08


@dataclass(frozen=True)
class Reaction:
    text: str  # empty where the typing dots must do
    source: Literal["model", "repertoire"]


class Reflex:
    """Works from the start: rules and prepared lines stand in for a missing model."""

    def __init__(self, rng: random.Random) -> None:
        self.classifier: Classifier | None = None
        self.writer: Writer | None = None
        self.on_writer_death: Callable[[], object] = lambda: None
        self._rng = rng
        self._lane = Lane("classifier")
        self._drafting: asyncio.Task[None] | None = None
        self._reading: Ahead[Reading] = Ahead()
        self._line: Ahead[str | None] = Ahead()

    def draft(self, text: str, context: Context, speaker: Speaker) -> None:
        """Call at each keystroke. Work starts once the typing pauses."""
        self._stop_drafting()
        if text.strip() and self.classifier:
            self._drafting = asyncio.ensure_future(self._draft(text.strip(), context, speaker))

    async def read(self, message: str, context: Context = ()) -> Reading:
        self._stop_drafting()
        key = (message.strip(), context)
        return await self._reading.take(key, lambda: self.read_aside(message, context))

    async def read_aside(self, text: str, context: Context = ()) -> Reading:
        """Leaves the draft alone."""
        read = self.classifier.read if self.classifier else read_by_rules
        return await self._lane.run(read, text, context)

    async def react(
        self, message: str, reading: Reading, speaker: Speaker, deadline: float
    ) -> Reaction:
        cue, allows = speaker.cue(message, reading), speaker.boundaries.answering(message).allows
        if line := prepared.fixed_line(reading, speaker, allows):
            return Reaction(line, "repertoire")
        is_subdued = speaker.is_subdued(reading)
        if reading.language not in SPOKEN_LANGUAGES:
            emoji = emoji_for(cue.move, is_plain=is_subdued or not speaker.uses_emoji)
            return Reaction("" if speaker.boundaries.no_emoji else emoji, "repertoire")
        if line := prepared.own_line(cue, reading, speaker, allows):
            return Reaction(line, "repertoire")
        written = await self._written(cue, reading, speaker, deadline)
        is_usable = written is not None and allows(written)
        line = (
            written if written and is_usable else prepared.stock_line(cue, reading, speaker, allows)
        )
        # The emoji go by move, and would not suit a line that went by subject.
        is_bare = is_subdued or speaker.boundaries.no_emoji or cue.subject
        if speaker.uses_emoji and not is_bare:
            line = with_emoji(line, cue.voice, cue.move, speaker.habits, self._rng)
        return Reaction(line, "model" if is_usable else "repertoire")

    def close(self) -> None:
        self._stop_drafting()
        self._reading.drop()
        self._line.drop()
        self._lane.shutdown()

    async def _written(
        self, cue: Cue, reading: Reading, speaker: Speaker, deadline: float
    ) -> str | None:
        if self._may_write(cue, reading, speaker):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline):
                    return await self._line.take(*self._writing(cue, reading, speaker))
        return None

    async def _draft(self, text: str, context: Context, speaker: Speaker) -> None:
        await asyncio.sleep(TYPING_PAUSE)
        begun = self._reading.begin((text, context), lambda: self.read_aside(text, context))
        reading = await asyncio.shield(begun)
        if self._may_write(cue := speaker.cue(text, reading), reading, speaker):
            self._line.begin(*self._writing(cue, reading, speaker))

    def _stop_drafting(self) -> None:
        if self._drafting:
            self._drafting.cancel()
            self._drafting = None

    def _may_write(self, cue: Cue, reading: Reading, speaker: Speaker) -> bool:
        """The writer knows English alone, and in doubt a prepared line is the safer."""
        is_unsure_of_news = cue.move is Move.CURIOUS and speaker.is_subdued(reading)
        is_doubtful = cue.move is Move.LISTEN or is_unsure_of_news or speaker.is_in_the_dark
        return bool(self.writer) and reading.language == ENGLISH and not is_doubtful

    def _writing(
        self, cue: Cue, reading: Reading, speaker: Speaker
    ) -> tuple[object, Work[str | None]]:
        """The work, under a key that ignores punctuation but no change of words or reading."""
        writer = self.writer
        tender = (
            reading.is_tender or speaker.in_care or (speaker.is_tender and not cue.move.is_bright)
        )

        def accepts(line: str) -> bool:
            return not objection(line, cue, tender=tender, recent=speaker.recent)

        async def write() -> str | None:
            assert writer
            try:
                return await writer.write(cue, accepts, speaker.recent, self._rng)
            except LocalModelError:
                self.on_writer_death()
                return None

        meaning = (cue.move, cue.subject, cue.is_loud, tuple(words(cue.message)) or cue.message)
        return (meaning, cue.voice, tender, speaker.recent), write
