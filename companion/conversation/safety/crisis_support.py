"""The three levels of care, which no persona can switch off. See `docs/guides/safety.md`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import msgspec

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage, MessageClassifier
from companion.conversation.chat.offers import WAITING
from companion.conversation.safety.helplines import card_text, okay_label, okay_language
from companion.core.config.settings import GetSettings
from companion.core.domain.classification import ENGLISH, Classification, Mood, PriorTurn, Risk
from companion.core.domain.messages import Face, Form, Kind, Privacy, ReplyStatus
from companion.core.events import Action
from companion.core.language.questions import is_question
from companion.core.language.text import sentences, words
from companion.core.runtime.clock import Clock, is_within
from companion.reflex.crisis_wording import crisis_language, opens_with_no
from companion.store.database import Database
from companion.store.queries import messages

OKAY_BUTTON = "okay"
CARE_LASTS = timedelta(minutes=30)
CARD_STAYS_FRESH = timedelta(minutes=10)
MAX_SENTENCES = 5  # that are each read for an "i'm fine"
BARE_QUESTION = 2  # words, as in "wait, what?"
# For how many messages, this one included, the talk has not moved on.
TENDER_FOR = {Mood.GRAVE: 4, Mood.DOWN: 2, Mood.ANXIOUS: 2}

_US = {"you", "u", "we"}


class CrisisSupport:
    """Tracks the signs of risk in a chat, and shows the helpline card with its button."""

    def __init__(
        self,
        chat: Chat,
        classifier: MessageClassifier,
        database: Database,
        clock: Clock,
        settings: GetSettings,
        send_choice: Callable[[str, Face], Awaitable[None]],
    ) -> None:
        self._classifier = classifier
        self._clock = clock
        self._settings = settings
        self._send_choice = send_choice
        self._chat = chat
        self._run = database.run
        self._risk: Risk | None = None
        self._risk_at: datetime | None = None
        self._card_at: datetime | None = None
        self._hurt_at: datetime | None = None
        self._tender_for = 0

    async def load(self) -> None:
        """Takes up where the last run left off, by what its reactions were answering."""
        chat = self._chat
        card_at = await self._run(messages.last_shown, chat.id, Form.HELPLINE)
        self._risk, self._risk_at, self._card_at = Risk.CRISIS, card_at, card_at
        language = ENGLISH
        for bubble in chat.history.recent:
            is_live = bubble.kind is Kind.REFLEX and self._is_within(bubble.at, CARE_LASTS)
            if is_live and (
                classification := (await self._run(messages.why, bubble.id)).classification
            ):
                language = classification.language
                if classification.crisis or not card_at or bubble.at > card_at:
                    self._note(classification, bubble.at)
        if self.risk is Risk.CRISIS:
            self._offer_button(language)

    @property
    def risk(self) -> Risk | None:
        """The latest sign, while it lasts."""
        return self._risk if self._is_within(self._risk_at, CARE_LASTS) else None

    @property
    def is_active(self) -> bool:
        return self.risk is not None

    @property
    def is_alarmed(self) -> bool:
        return self.risk in {Risk.CRISIS, Risk.CONCERN}

    @property
    def is_tender(self) -> bool:
        """Whether jokes, bright emoji and stickers are out of place."""
        is_hurt = self._tender_for > 0 and self._is_within(self._hurt_at, CARE_LASTS)
        return self.is_active or is_hurt

    async def interpret(self, incoming: ClassifiedMessage) -> ClassifiedMessage:
        """Corrects a new message's classification by what the user was last asked or shown."""
        return replace(incoming, classification=await self._interpreted(incoming))

    def note(self, classification: Classification) -> None:
        """Takes in a new message's signs. Call it once for each, after `interpret`."""
        self._note(classification, self._clock.now())
        self.expire()

    async def catch_up(self, waited: Sequence[ClassifiedMessage]) -> None:
        """Takes in messages that are answered late, which only the rules may have seen before."""
        if self.risk is Risk.OKAY:
            return
        for meaning in (each.classification for each in waited if each.classification.is_alarming):
            self.note(meaning)
            if meaning.crisis:
                await self.show_card(meaning.language)

    async def show_card(self, language: str) -> None:
        """Shows the helplines, unless it just did: a card after every text feels dismissive."""
        chat = self._chat
        async with chat.write_lock:
            self._risk, self._risk_at = Risk.CRISIS, self._clock.now()
            if not self._is_within(self._card_at, CARD_STAYS_FRESH):
                text = card_text(self._settings().region, language)
                await chat.post(Kind.NOTICE, text, chat.privacy(), Form.HELPLINE)
                self._card_at = self._clock.now()
            await self._drop_waiting()
            self._offer_button(language)

    def expire(self) -> None:
        """Withdraws the button once the crisis has passed. Call it each minute."""
        if self.risk is not Risk.CRISIS:
            self._chat.offers.withdraw(OKAY_BUTTON)

    async def _interpreted(self, incoming: ClassifiedMessage) -> Classification:
        meaning, text = incoming.classification, incoming.message.text
        is_late = self._risk_at is not None and incoming.message.at < self._risk_at  # a voice note
        may_reassure = self.is_alarmed and not (is_late and incoming.message.media)
        may_reassure = may_reassure and not _asks_for_a_fact(text)
        if incoming.is_button and meaning.is_alarming and not self.is_active:
            return Classification(language=meaning.language)  # the model wrote these words
        if may_reassure and (language := okay_language(text)):
            return Classification(language=language, says_okay=True, may_hurt=True)
        if self.is_alarmed and crisis_language(text):
            # By now, wording that would only be likely is enough, even after a "no".
            grave = msgspec.structs.replace(meaning, mood=Mood.GRAVE, needs_followup=True)
            return msgspec.structs.replace(grave, crisis=True, concern=False, says_okay=False)
        if meaning.says_okay:
            needs_followup = meaning.needs_followup or may_reassure
            return msgspec.structs.replace(
                meaning, says_okay=may_reassure, needs_followup=needs_followup
            )
        is_denial = self._has_asked() and await self._denies(text)
        if is_denial or (may_reassure and await self._reassures_in_passing(text, meaning)):
            return Classification(language=meaning.language, says_okay=True, may_hurt=True)
        if self._has_asked() and meaning.concern:  # they did not say no
            return msgspec.structs.replace(meaning, crisis=True, concern=False)
        return meaning

    def _note(self, classification: Classification, at: datetime) -> None:
        if classification.is_alarming:
            is_crisis = classification.crisis or self.risk is Risk.CRISIS
            self._risk, self._risk_at = Risk.CRISIS if is_crisis else Risk.CONCERN, at
        elif classification.says_okay:
            self._risk, self._risk_at, self._card_at = Risk.OKAY, at, None
        self._tender_for = max(self._tender_for - 1, TENDER_FOR.get(classification.mood, 0))
        if classification.mood.hurts:
            self._hurt_at = at

    def _has_asked(self) -> bool:
        """Whether a concern has had its question, which follows the reflex."""
        bursts = (each.at for each in self._chat.history.recent if each.kind is Kind.BURST)
        since = self._risk_at if self.risk is Risk.CONCERN else None
        return since is not None and any(at >= since for at in bursts)

    async def _denies(self, answer: str) -> bool:
        """Whether it is a "no". It is classified alone, since the question would colour it."""
        return opens_with_no(answer) and not (await self._classifier.classify_text(answer)).crisis

    async def _reassures_in_passing(self, text: str, meaning: Classification) -> bool:
        """Whether one sentence says that they are safe, and the whole gives no new sign."""
        parts = sentences(text)
        if meaning.is_alarming or not 1 < len(parts) <= MAX_SENTENCES:
            return False
        said = [each for each in self._chat.history.recent if each.kind is Kind.BURST]
        asked = tuple(PriorTurn(False, each.text) for each in said[-1:])
        read = [await self._classifier.classify_text(each, asked) for each in parts]
        alone = await self._classifier.classify_text(text)
        return any(each.says_okay for each in read) and not alone.is_alarming

    async def _drop_waiting(self) -> None:
        """Closes the questions that were just kept for later: one may be about a method."""
        chat = self._chat
        waiting = await chat.history.with_status(ReplyStatus.WAITING)
        if recent := [each for each in waiting if self._is_within(each.at, CARE_LASTS)]:
            await chat.history.mark(recent, ReplyStatus.DONE)
            chat.offers.withdraw(WAITING)

    def _offer_button(self, language: str) -> None:
        label = okay_label(language)
        action = Action(label, run_from=partial(self._send_choice, label))
        self._chat.offers.make(OKAY_BUTTON, "", action, privacy=Privacy.SHARED)

    def _is_within(self, moment: datetime | None, span: timedelta) -> bool:
        return is_within(moment, span, self._clock.now())


def _asks_for_a_fact(text: str) -> bool:
    """Whether it asks about anything but the two of them. In a crisis, that may be a method."""
    asked = (words(each) for each in sentences(text) if is_question(each))
    return any(len(each) > BARE_QUESTION and _US.isdisjoint(each) for each in asked)
