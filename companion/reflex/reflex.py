"""The reflex: classifies a message and writes a first reaction, ahead of time where it can."""

import asyncio
import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from companion.core.domain.classification import (
    ENGLISH,
    REACTION_LANGUAGES,
    Classification,
    Context,
    Move,
)
from companion.core.domain.speech_acts import Utterance
from companion.core.errors import LocalModelError
from companion.core.language.text import words
from companion.core.runtime.threads import SerialExecutor
from companion.reflex import prepared
from companion.reflex.emoji import emoji_for, with_emoji
from companion.reflex.guard import objection
from companion.reflex.prefetch import Prefetch, Work
from companion.reflex.prompts import Cue
from companion.reflex.reflex_context import ReflexContext
from companion.reflex.rules import classify_by_rules
from companion.reflex.speech_acts import act_of, own_sentences
from companion.reflex.writer import Writer

if TYPE_CHECKING:
    from companion.local.adapter import Floats
    from companion.reflex.classifier import Classifier  # loads onnxruntime

TYPING_PAUSE = 0.08


@dataclass(frozen=True)
class Reaction:
    """A first reaction, and what wrote it."""

    text: str  # empty where the typing dots must do
    source: Literal["model", "repertoire"]


class Reflex:
    """Classifies and reacts. Rules and prepared lines stand in for a model that is missing."""

    def __init__(self, rng: random.Random) -> None:
        self.classifier: Classifier | None = None
        self.writer: Writer | None = None
        self.on_writer_death: Callable[[], object] = lambda: None
        self._rng = rng
        self._executor = SerialExecutor("classifier")
        self._drafting: asyncio.Task[None] | None = None
        self._classification: Prefetch[Classification] = Prefetch()
        self._line: Prefetch[str | None] = Prefetch()

    def draft(self, text: str, context: Context, reacting: ReflexContext) -> None:
        """Starts on a text once the typing pauses. Call it at each keystroke."""
        self._stop_drafting()
        if text.strip() and self.classifier:
            self._drafting = asyncio.ensure_future(self._draft(text.strip(), context, reacting))

    async def classify(self, message: str, context: Context = ()) -> Classification:
        """Classifies a message that was just sent, with the help of its draft."""
        self._stop_drafting()
        key = (message.strip(), context)
        return await self._classification.take(key, lambda: self.classify_aside(message, context))

    async def classify_aside(self, text: str, context: Context = ()) -> Classification:
        """Classifies any other text, and leaves the draft alone."""
        classify = self.classifier.classify if self.classifier else classify_by_rules
        return await self._executor.run(classify, text, context)

    async def features(self, text: str) -> "Floats | None":
        """What the multilingual encoder makes of a text, once it has loaded."""
        return await self._executor.run(self.classifier.features, text) if self.classifier else None

    async def speech_acts(self, bubble: str, *, expects_claim: bool = False) -> list[Utterance]:
        """The sentences of a model's bubble that do something which the app must check."""
        features = self.classifier.features if self.classifier else None
        recognise = partial(act_of, features=features, expects_claim=expects_claim)
        acts = [(each, await self._executor.run(recognise, each)) for each in own_sentences(bubble)]
        return [Utterance(sentence, act) for sentence, act in acts if act]

    async def react(
        self, message: str, classification: Classification, reacting: ReflexContext, deadline: float
    ) -> Reaction:
        cue, allows = (
            reacting.cue(message, classification),
            reacting.boundaries.answering(message).allows,
        )
        if line := prepared.fixed_line(classification, reacting, allows):
            return Reaction(line, "repertoire")
        is_subdued = reacting.is_subdued(classification)
        if classification.language not in REACTION_LANGUAGES:
            emoji = emoji_for(cue.move, is_plain=is_subdued or not reacting.uses_emoji)
            return Reaction("" if reacting.boundaries.no_emoji else emoji, "repertoire")
        for choose in (prepared.holding_line, prepared.own_line):
            if line := choose(cue, classification, reacting, allows):
                return Reaction(line, "repertoire")
        written = await self._written(cue, classification, reacting, deadline)
        is_usable = written is not None and allows(written)
        line = (
            written
            if written and is_usable
            else prepared.stock_line(cue, classification, reacting, allows)
        )
        # The emoji go by move, and would not suit a line that went by subject.
        is_bare = is_subdued or reacting.boundaries.no_emoji or cue.subject
        if reacting.uses_emoji and not is_bare:
            line = with_emoji(line, cue.voice, cue.move, reacting.habits, self._rng)
        return Reaction(line, "model" if is_usable else "repertoire")

    def close(self) -> None:
        self._stop_drafting()
        self._classification.drop()
        self._line.drop()
        self._executor.shutdown()

    async def _written(
        self, cue: Cue, classification: Classification, reacting: ReflexContext, deadline: float
    ) -> str | None:
        if self._may_write(cue, classification, reacting):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline):
                    return await self._line.take(*self._writing(cue, classification, reacting))
        return None

    async def _draft(self, text: str, context: Context, reacting: ReflexContext) -> None:
        await asyncio.sleep(TYPING_PAUSE)
        begun = self._classification.begin(
            (text, context), lambda: self.classify_aside(text, context)
        )
        classification = await asyncio.shield(begun)
        if self._may_write(cue := reacting.cue(text, classification), classification, reacting):
            self._line.begin(*self._writing(cue, classification, reacting))

    def _stop_drafting(self) -> None:
        if self._drafting:
            self._drafting.cancel()
            self._drafting = None

    def _may_write(self, cue: Cue, classification: Classification, reacting: ReflexContext) -> bool:
        """Whether to use the writer. It knows only English, and in doubt a set line is safer."""
        is_doubtful = cue.move is Move.LISTEN or reacting.has_unseen_picture
        is_doubtful |= reacting.only_pauses(cue.message, classification)
        return bool(self.writer) and classification.language == ENGLISH and not is_doubtful

    def _writing(
        self, cue: Cue, classification: Classification, reacting: ReflexContext
    ) -> tuple[object, Work[str | None]]:
        """The work, under a key that ignores punctuation but no change of words or reading."""
        writer = self.writer
        tender = (
            classification.is_tender
            or reacting.in_care
            or (reacting.is_tender and not cue.move.is_bright)
        )

        def accepts(line: str) -> bool:
            return not objection(line, cue, tender=tender, recent=reacting.recent)

        async def write() -> str | None:
            assert writer
            try:
                return await writer.write(cue, accepts, reacting.recent, self._rng)
            except LocalModelError:
                self.on_writer_death()
                return None

        meaning = (cue.move, cue.subject, cue.is_loud, tuple(words(cue.message)) or cue.message)
        return (meaning, cue.voice, tender, reacting.recent), write
