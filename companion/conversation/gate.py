"""Whether a message gets a reflex, a follow-up, both or neither."""

from dataclasses import dataclass
from datetime import timedelta

import regex

from companion.conversation.heard import Heard
from companion.core.messages import Kind, Message
from companion.core.reading import Intent, Mood
from companion.core.text import without_emoji, words

QUICK_RUN = timedelta(seconds=2.5)
GOODBYE_LASTS = timedelta(minutes=30)
QUESTION_LASTS = {Kind.BURST: timedelta(hours=1), Kind.PING: timedelta(days=1)}
SETTLE_SECONDS = 1.5

_FRAGMENT = regex.compile(
    r"(?:(?:wait|so+|ok|okay|um+|uh+|hm+|oh+|omg|well|also|and|but|btw|actually|listen|right)"
    r"(?: |$)){1,3}"
)


@dataclass(frozen=True)
class Decision:
    reflex: bool
    follow_up: bool


class Gate:
    """Remembers just enough of the chat to tell a quick run, and a goodbye."""

    def __init__(self) -> None:
        self._previous: Heard | None = None
        self._goodbye: Heard | None = None
        self._reacted_in_run: Heard | None = None

    def decide(self, heard: Heard, replying_to: Message | None) -> Decision:
        """`replying_to` is the chat's last bubble before this message."""
        previous, self._previous = self._previous, heard
        if heard.is_button or heard.reading.says_okay:
            return Decision(reflex=False, follow_up=True)
        if not previous or heard.at - previous.at > QUICK_RUN:
            self._reacted_in_run = None

        goodbye = self._goodbye and heard.at - self._goodbye.at < GOODBYE_LASTS
        if goodbye and heard.reading.is_bare_ack:
            return Decision(reflex=False, follow_up=False)
        self._goodbye = heard if heard.reading.intent is Intent.FAREWELL else None

        reacted = self._reacted_in_run
        return Decision(
            reflex=not reacted or _changes_mood(reacted, heard),
            follow_up=heard.reading.needs_followup
            or _answers(replying_to, heard)
            or bool(heard.asks_of_day),
        )

    def note_reflex(self, heard: Heard) -> None:
        self._reacted_in_run = heard

    def clear(self) -> None:
        self._previous = self._goodbye = self._reacted_in_run = None


def settling_time(heard: Heard, *, answers_locally: bool) -> float:
    """How long to wait for more. A local line is ready at once, and would cut into a quick run."""
    reading = heard.reading
    if heard.is_button or reading.intent.is_request or reading.is_alarming:
        return 0
    is_fragment = _FRAGMENT.fullmatch(" ".join(words(heard.message.text)))
    awaits_caption = not heard.message.text
    return SETTLE_SECONDS if is_fragment or awaits_caption or answers_locally else 0


def _changes_mood(earlier: Heard, later: Heard) -> bool:
    before, now = earlier.reading.mood, later.reading.mood
    if later.reading.intent is Intent.FAREWELL:
        return earlier.reading.intent is not Intent.FAREWELL
    if now is Mood.GRAVE:
        return before is not Mood.GRAVE
    return (now.hurts and not before.hurts) or (before.hurts and now is Mood.HAPPY)


def _answers(bubble: Message | None, heard: Heard) -> bool:
    """A bare "yes" needs a follow-up when it answers the persona's question."""
    return (
        bubble is not None
        and without_emoji(bubble.text).endswith("?")
        and heard.at - bubble.at < QUESTION_LASTS.get(bubble.kind, timedelta.min)
        and heard.reading.intent is not Intent.FAREWELL
    )
