"""The user's messages, each classified with the turns before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import msgspec

from companion.conversation.chat.day_questions import Tense, tense_asked
from companion.core.domain.classification import (
    REACTION_LANGUAGES,
    Classification,
    Context,
    Intent,
    MemoryIntent,
    Move,
    PriorTurn,
)
from companion.core.domain.media import Picture, Sticker
from companion.core.domain.messages import Face, Kind, Message, Privacy
from companion.core.domain.speech_acts import Utterance
from companion.core.language.questions import reminisces
from companion.core.runtime.clock import Clock
from companion.memory.boundaries import is_an_errand
from companion.memory.vectors import Floats
from companion.reflex.context import latest_turns
from companion.reflex.reflex import Reflex
from companion.reflex.reflex_context import ReflexContext
from companion.store.database import Database
from companion.store.queries import messages

CONTEXT_LASTS = timedelta(hours=6)
LOOKS_BACK = 30  # messages


@dataclass(frozen=True)
class ClassifiedMessage:
    """A message of the user's, with what it is taken to mean."""

    message: Message
    classification: Classification
    at: datetime  # when it was sent. `message.at` is later than this if the clock was set back
    is_button: bool = False
    context_privacy: Privacy = Privacy.SHARED  # of the turns that it was classified with
    delay: timedelta = timedelta()  # between its sending and its coming

    @property
    def came_at(self) -> datetime:
        return self.at + self.delay

    def as_sent_at(self, sent_at: datetime | None) -> "ClassifiedMessage":
        """The message as one that was held up since then, so that its times count from then."""
        at = min(sent_at or self.at, self.at)
        return replace(self, at=at, delay=self.came_at - at)

    @property
    def privacy(self) -> Privacy:
        """The level of a local reply to it, which can give away its context as well."""
        return Privacy.strictest([self.message.privacy, self.context_privacy])

    @property
    def needs_model(self) -> bool:
        """Whether only a reply model can answer it properly."""
        meaning = self.classification
        is_answered = (
            meaning.is_alarming or meaning.says_okay or meaning.asks_identity or meaning.command
        )
        asks = meaning.intent.is_request or self.is_button or self.message.is_unseen_picture
        return not is_answered and (asks or meaning.language not in REACTION_LANGUAGES)

    @cached_property
    def asks_of_day(self) -> Tense | None:
        """Whether it asks about the persona's own day, and in which tense."""
        return tense_asked(self.message.text) if self.message.is_users_word else None


class MessageClassifier:
    """Picks each message's context, and has the reflex classify the two together."""

    def __init__(self, reflex: Reflex, database: Database, clock: Clock) -> None:
        self._reflex = reflex
        self._run = database.run
        self._clock = clock

    def draft(
        self, text: str, earlier: Iterable[Message], privacy: Privacy, reacting: ReflexContext
    ) -> None:
        """Starts on a text that is still being typed."""
        turns = _turns_before(earlier, self._clock.now(), privacy, Face.DESK)
        self._reflex.draft(text, _as_context(turns), reacting)

    async def classify_new(
        self, message: Message, earlier: Iterable[Message], at: datetime
    ) -> ClassifiedMessage:
        """Uses the work that `draft` began, if the text and its context are the same."""
        turns = _turns_before(earlier, message.at, message.privacy, message.face)
        classification = await self._reflex.classify(message.text, _as_context(turns))
        return _classified(message, classification, turns, at)

    async def classify_stored(self, stored: Iterable[Message]) -> list[ClassifiedMessage]:
        """Classifies older messages as if they came now."""
        now, classified = self._clock.now(), []
        for message in stored:
            earlier = await self._run(messages.page_before, message.chat, message, LOOKS_BACK)
            turns = _turns_before(earlier, message.at, message.privacy, message.face)
            classification = await self.classify_text(message.text, _as_context(turns))
            classified.append(_classified(message, classification, turns, now))
        return classified

    async def classify_text(self, text: str, context: Context = ()) -> Classification:
        return await self._reflex.classify_aside(text, context)

    async def features(self, text: str) -> Floats | None:
        return await self._reflex.features(text)

    async def speech_acts(self, bubble: str, *, expects_claim: bool = False) -> list[Utterance]:
        return await self._reflex.speech_acts(bubble, expects_claim=expects_claim)


def _turns_before(
    earlier: Iterable[Message], at: datetime, privacy: Privacy, face: Face
) -> tuple[Message, ...]:
    """The context for a message of this time, privacy and face.

    A private bubble of the persona's would make every later reaction private in turn, and a
    private reaction could not be sent to a phone. So neither is let in.
    """

    def counts(message: Message) -> bool:
        is_words = message.text and not isinstance(message.media, Sticker)
        may_be_seen = message.privacy.is_within(privacy) or (message.is_user and face is Face.DESK)
        is_recent = at - message.at < CONTEXT_LASTS
        return bool(is_words and may_be_seen and is_recent and message.kind is not Kind.NOTICE)

    return latest_turns(list(filter(counts, earlier)))


def _as_context(turns: Iterable[Message]) -> Context:
    return tuple(PriorTurn(turn.is_user, turn.text) for turn in turns)


def _classified(
    message: Message, classification: Classification, turns: Sequence[Message], at: datetime
) -> ClassifiedMessage:
    if not message.text:
        classification, turns = Classification(), ()
    if message.forwarded_from:
        classification = _tone_of(classification)
    if classification.command is MemoryIntent.BOUNDARY and is_an_errand(message.text):
        # "Understood" would pass for its having been done.
        classification = msgspec.structs.replace(
            classification,
            intent=Intent.TASK,
            move=Move.WAIT,
            memory_intent=None,
            needs_followup=True,
        )
    if isinstance(message.media, Picture):
        # "Remember this" means the picture, which its description sees to.
        intent = classification.memory_intent
        intent = MemoryIntent.FACT if intent is MemoryIntent.REMEMBER else intent
        classification = msgspec.structs.replace(
            classification, needs_followup=True, memory_intent=intent
        )
    if classification.command is MemoryIntent.REMEMBER and reminisces(message.text):
        classification = msgspec.structs.replace(
            classification, intent=Intent.RECALL, needs_followup=True, memory_intent=None
        )
    privacy = Privacy.strictest([Privacy.SHARED, *(turn.privacy for turn in turns)])
    return ClassifiedMessage(message, classification, at, context_privacy=privacy)


def _tone_of(classification: Classification) -> Classification:
    """What holds of someone else's words: they ask for nothing, but can hurt or show danger."""
    return Classification(
        language=classification.language,
        crisis=classification.crisis,
        may_hurt=classification.is_tender,
    )
