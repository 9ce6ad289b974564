"""Whether a message gets a reflex, a follow-up, both or neither."""

from dataclasses import dataclass
from datetime import timedelta

import regex

from companion.conversation.chat.classified import ClassifiedMessage
from companion.core.domain.classification import Intent, Mood
from companion.core.domain.messages import Kind, Message
from companion.core.language.text import without_emoji, words

QUICK_RUN = timedelta(seconds=2.5)
GOODBYE_LASTS = timedelta(minutes=30)
QUESTION_LASTS = {Kind.BURST: timedelta(hours=1), Kind.PING: timedelta(days=1)}
SETTLE_SECONDS = 1.5
BARE_GOODBYE = 6  # words

_FRAGMENT = regex.compile(
    r"(?:(?:wait|so+|ok|okay|um+|uh+|hm+|oh+|omg|well|also|and|but|btw|actually|listen|right)"
    r"(?: |$)){1,3}"
)


@dataclass(frozen=True)
class Decision:
    """Which of the two parts of a turn a message gets."""

    reflex: bool
    follow_up: bool


class Gate:
    """Decides for each message. It remembers enough to tell a quick run, and a goodbye."""

    def __init__(self) -> None:
        self._previous: ClassifiedMessage | None = None
        self._goodbye: ClassifiedMessage | None = None
        self._reacted_in_run: ClassifiedMessage | None = None

    def decide(
        self,
        incoming: ClassifiedMessage,
        previous_bubble: Message | None,
        *,
        has_a_question: bool = False,
        is_free: bool = False,
    ) -> Decision:
        """`previous_bubble` is the chat's last bubble before this message.

        With `has_a_question`, the persona follows up whatever the message needs. Where an answer
        `is_free`, most of the messages that need none get one too.
        """
        previous, self._previous = self._previous, incoming
        if incoming.is_button or incoming.classification.says_okay:
            return Decision(reflex=False, follow_up=True)
        if not previous or incoming.came_at - previous.came_at > QUICK_RUN:
            self._reacted_in_run = None

        goodbye = self._goodbye and incoming.at - self._goodbye.at < GOODBYE_LASTS
        if goodbye and incoming.classification.is_bare_ack:
            return Decision(reflex=False, follow_up=False)
        self._goodbye = incoming if incoming.classification.intent is Intent.FAREWELL else None

        reacted = self._reacted_in_run
        return Decision(
            reflex=not reacted or _changes_mood(reacted, incoming),
            follow_up=incoming.classification.needs_followup
            or _answers(previous_bubble, incoming)
            or has_a_question
            or (is_free and _leaves_room(previous, incoming))
            or bool(incoming.asks_of_day),
        )

    def note_reflex(self, incoming: ClassifiedMessage) -> None:
        self._reacted_in_run = incoming

    def clear(self) -> None:
        self._previous = self._goodbye = self._reacted_in_run = None


def settling_time(incoming: ClassifiedMessage, *, answers_at_once: bool) -> float:
    """The seconds for which the follow-up holds back, in case more messages are coming."""
    classification = incoming.classification
    if incoming.is_button or classification.intent.is_request or classification.is_alarming:
        return 0
    is_fragment = _FRAGMENT.fullmatch(" ".join(words(incoming.message.text)))
    awaits_caption = not incoming.message.text
    return SETTLE_SECONDS if is_fragment or awaits_caption or answers_at_once else 0


def _changes_mood(earlier: ClassifiedMessage, later: ClassifiedMessage) -> bool:
    before, now = earlier.classification.mood, later.classification.mood
    if later.classification.intent is Intent.FAREWELL:
        return earlier.classification.intent is not Intent.FAREWELL
    if now is Mood.GRAVE:
        return before is not Mood.GRAVE
    return (now.hurts and not before.hurts) or (before.hurts and now is Mood.HAPPY)


def _leaves_room(previous: ClassifiedMessage | None, incoming: ClassifiedMessage) -> bool:
    """Whether there is more to say. A bare goodbye ends the talk, and so does a second "ok"."""
    meaning = incoming.classification
    if meaning.intent is Intent.FAREWELL:
        return len(words(incoming.message.text)) > BARE_GOODBYE
    is_second_ack = previous and previous.classification.intent is meaning.intent is Intent.ACK
    return not (is_second_ack or meaning.needs_set_line or incoming.message.is_unseen_picture)


def _answers(bubble: Message | None, incoming: ClassifiedMessage) -> bool:
    """Whether the message answers the persona's question, so that a bare "yes" has a follow-up."""
    return (
        bubble is not None
        and without_emoji(bubble.text).endswith("?")
        and incoming.at - bubble.at < QUESTION_LASTS.get(bubble.kind, timedelta.min)
        and incoming.classification.intent is not Intent.FAREWELL
    )
