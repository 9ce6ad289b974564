"""What follows a reflex when there is no cloud: an invitation to go on, or an honest "I can't"."""

from collections.abc import Sequence
from typing import Literal

from companion.conversation.chat import Chat
from companion.conversation.heard import Heard
from companion.core.reading import Intent, Mood
from companion.core.text import without_emoji

Cause = Literal["offline", "no_provider", "unavailable"]


def needs_cloud(heard: Heard) -> bool:
    reading = heard.reading
    is_answered = reading.crisis or reading.asks_identity or reading.command
    asks = reading.intent.is_request or heard.is_button or heard.message.is_unseen_picture
    return not is_answered and (asks or reading.foreign)


class LocalReplies:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._explained: set[Cause] = {"unavailable"}  # the fault's own notice explains that one
        self._just_invited = False

    def line(self, heard: Sequence[Heard], cause: Cause, *, in_care: bool) -> str | None:
        situation = self._situation(heard, cause, in_care)
        self._just_invited = bool(situation and situation.startswith("invite"))
        if self._chat.awaits_a_word:
            situation = situation or "listening"  # in a quick run, it had no reflex of its own
        return self._chat.line(situation) if situation else None

    def _situation(self, heard: Sequence[Heard], cause: Cause, in_care: bool) -> str | None:
        readings = [each.reading for each in heard]
        if any(reading.crisis for reading in readings):
            return "crisis_followup"
        if any(each.message.is_unseen_picture and needs_cloud(each) for each in heard):
            return f"picture_{cause}"
        if any(reading.foreign for reading in readings):
            return "offline_foreign"
        is_tender = in_care or any(reading.mood.hurts for reading in readings)
        if any(map(needs_cloud, heard)):
            is_news = cause not in self._explained
            self._explained.add(cause)
            if is_tender:
                return "needs_cloud_tender"
            return f"needs_cloud_{cause}" if is_news else "needs_cloud"

        latest = readings[-1]
        is_complete = latest.asks_identity or latest.command or latest.intent is Intent.FAREWELL
        if is_complete or self._reflex_asked():
            return None
        if is_tender:
            return "invite_tender"
        if self._just_invited or latest.intent in {Intent.ACK, Intent.BANTER}:
            return None  # a prompt after every text would be an interview
        if latest.intent is Intent.GREETING:
            return "invite_greeting"
        if latest.may_hurt and latest.mood is not Mood.ANGRY:
            return "invite_softly"
        return {Mood.HAPPY: "invite_happy", Mood.ANGRY: "invite_angry"}.get(latest.mood, "invite")

    def _reflex_asked(self) -> bool:
        text = without_emoji(self._chat.reflex_just_sent)
        return text.endswith("?") and any(word in text for word in ("what", "how", "why", "who"))
