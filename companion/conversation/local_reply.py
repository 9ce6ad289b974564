"""What follows a reflex when there is no cloud: an invitation to go on, or an honest "I can't"."""

from collections.abc import Sequence
from typing import Literal

from companion.conversation.care import Care
from companion.conversation.chat import Chat
from companion.conversation.heard import Heard
from companion.core.reading import ENGLISH, SPOKEN_LANGUAGES, Intent, Mood, Move, Risk
from companion.core.text import without_emoji

Cause = Literal["offline", "no_provider", "unavailable"]


def needs_cloud(heard: Heard) -> bool:
    reading = heard.reading
    is_answered = (
        reading.is_alarming or reading.says_okay or reading.asks_identity or reading.command
    )
    asks = reading.intent.is_request or heard.is_button or heard.message.is_unseen_picture
    return not is_answered and (asks or reading.language not in SPOKEN_LANGUAGES)


class LocalReplies:
    def __init__(self, chat: Chat, care: Care) -> None:
        self._chat = chat
        self._care = care
        self._explained: set[Cause] = {"unavailable"}  # the fault's own notice explains that one
        self._just_invited = False

    def line(self, heard: Sequence[Heard], cause: Cause) -> str | None:
        if not heard:
            return None
        situation = self._situation(heard, cause)
        self._just_invited = bool(situation and situation.startswith("invite"))
        if self._chat.awaits_a_word:
            # In a quick run, it had no reflex of its own.
            situation = situation or f"{self._chat.passport.voice}/{Move.LISTEN}"
        return self._chat.line(situation, heard[-1].reading.language) if situation else None

    def _situation(self, heard: Sequence[Heard], cause: Cause) -> str | None:
        readings = [each.reading for each in heard]
        latest = readings[-1]
        if self._care.risk is Risk.OKAY and any(reading.says_okay for reading in readings):
            return "okay_followup"
        if any(reading.crisis for reading in readings):
            return "crisis_followup"
        if any(reading.concern for reading in readings):
            return "invite_tender" if self._care.risk is Risk.CRISIS else "concern"
        if self._care.is_alarmed and any(map(needs_cloud, heard)):  # it may be about a method
            return "crisis_followup" if self._care.risk is Risk.CRISIS else "invite_tender"
        if any(each.message.is_unseen_picture and needs_cloud(each) for each in heard):
            return f"picture_{cause}"
        if any(reading.language not in SPOKEN_LANGUAGES for reading in readings):
            return "offline_foreign"
        is_tender = self._care.is_alarmed or any(reading.mood.hurts for reading in readings)
        if any(map(needs_cloud, heard)):
            is_news = cause not in self._explained and latest.language == ENGLISH
            self._explained.add(cause)
            if is_tender:
                return "needs_cloud_tender"
            return f"needs_cloud_{cause}" if is_news else "needs_cloud"

        is_complete = latest.asks_identity or latest.command or latest.intent is Intent.FAREWELL
        if is_complete or self._reflex_asked():
            return None
        if is_tender:
            return "invite_tender"
        has_invited = self._just_invited or latest.move in {Move.CURIOUS, Move.APOLOGIZE}
        if has_invited or latest.intent in {Intent.ACK, Intent.BANTER}:
            return None  # a prompt after every text would be an interview
        if latest.intent is Intent.GREETING:
            return "invite_greeting"
        if self._care.is_tender and latest.move.is_bright:
            return None
        if (latest.may_hurt or self._care.is_tender) and latest.mood is not Mood.ANGRY:
            return "invite_softly"
        return {Move.CHEER: "invite_happy", Move.SIDE: "invite_angry"}.get(latest.move, "invite")

    def _reflex_asked(self) -> bool:
        return without_emoji(self._chat.reflex_just_sent).endswith("?")
