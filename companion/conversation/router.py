"""Decides what answers each message."""

from collections.abc import Sequence
from datetime import timedelta

from companion.conversation.actions.reminder_requests import ReminderRequests
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage, MessageClassifier
from companion.conversation.remembering.forget import ForgetRequests
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.turn.absence import Absence
from companion.conversation.turn.turn import Comeback, Turn, TurnPlan
from companion.conversation.turn_runner import TurnRunner
from companion.core.domain.messages import Kind, Message, ReplyStatus
from companion.core.runtime.clock import Clock

LONG_AGO = timedelta(minutes=30)


class Router:
    """Hands a message to forgetting, to reminders, to the persona's absence or to a turn."""

    def __init__(
        self,
        chat: Chat,
        classifier: MessageClassifier,
        turns: TurnRunner,
        crisis: CrisisSupport,
        forget: ForgetRequests,
        reminders: ReminderRequests,
        absence: Absence,
        clock: Clock,
    ) -> None:
        self._chat = chat
        self._classifier = classifier
        self._turns = turns
        self._crisis = crisis
        self._forget = forget
        self._reminders = reminders
        self._absence = absence
        self._clock = clock

    async def route(self, incoming: ClassifiedMessage, last: Message | None) -> None:
        """Gives a new message to the first that takes it. `last` is the bubble before it."""
        chat, turns = self._chat, self._turns
        if is_own := incoming.message.is_users_word:
            incoming = await self._crisis.interpret(incoming)
        self._crisis.note(incoming.classification)
        if is_own and await self._forget.take_answer(incoming, last):
            return
        if chat.is_group or chat.boundaries.subjects:
            await chat.load_boundaries()  # one may have been set in private since, or a name learnt
        if is_own and await self._reminders.take(incoming):
            if turns.current.has_begun_burst:  # it may only have said "one sec"
                turns.resume()
            return
        has_speaker = self._choose_speakers(incoming, is_mid_turn=bool(turns.current.unanswered))
        if await self._forget.is_request(incoming):
            await self._ask_to_forget(incoming)
        elif not has_speaker:
            await chat.history.mark([incoming.message], ReplyStatus.DONE)
            turns.skip(incoming, "nobody had anything to add")
        elif self._absence.must_wait([incoming], in_care=self._crisis.is_active):
            await turns.defer(incoming)
        else:
            if comeback := self._absence.release():
                waited = [each for each in await self._open() if each.message != incoming.message]
                turns.replace_current(Turn.on_return(waited, comeback))
                await self._crisis.catch_up(waited)
            await turns.answer(incoming, last)

    async def route_late(self, incoming: ClassifiedMessage) -> None:
        """Routes a stored message whose words have just come, by a transcript or an edit."""
        if self._turns.current.has_begun_burst:
            self._turns.interrupt("new message")
        earlier = [each for each in self._chat.history.recent if each.id < incoming.message.id]
        await self.route(incoming, earlier[-1] if earlier else None)

    async def route_voice_note(self, note: Message) -> None:
        """Routes a voice note once it has its transcript, which is empty if there were no words."""
        chat = self._chat
        [incoming] = await self._classifier.classify_stored([note])
        if self._forget.has_asked_since(note) and not incoming.classification.is_alarming:
            # It may be what is to be forgotten, so it is put aside as typed words would have been.
            is_kept = note.text and not self._crisis.is_alarmed
            await chat.history.mark([note], ReplyStatus.WAITING if is_kept else ReplyStatus.DONE)
        elif note.text:
            await self.route_late(incoming.as_sent_at(note.at))
        elif not chat.presence.is_offline:
            await chat.post(Kind.NOTICE, chat.line("no_words"), chat.privacy())

    async def take_up_after_restart(self, last: Message | None) -> None:
        """Answers what the last run left open. `last` is the bubble that it ended on."""
        left = await self._open()
        if left and await self._takes_up_reminder(left[-1]):
            left.pop()
        if left and await self._forget.is_request(left[-1]):
            request = left.pop()
            if not self._chat.presence.is_offline:
                self._turns.replace_current(Turn(left))
                left = []
            await self._ask_to_forget(request)
        if not left:
            return
        self._choose_speakers(left[-1])
        if self._absence.must_wait(left, in_care=self._crisis.is_active):
            self._absence.hold()
            return
        plan = TurnPlan(follows_up=any(each.classification.needs_followup for each in left))
        if last and self._clock.now() - last.at > LONG_AGO:
            plan = TurnPlan(follows_up=True, comeback="back")
        turn = Turn(left, plan, owes_reflex=self._chat.history.ends_with_user)
        await self._crisis.catch_up(left)
        self._turns.begin(turn)

    async def answer_what_waited(self, comeback: Comeback) -> bool:
        """Answers what came while the persona was away. False if it has all been forgotten."""
        if waited := await self._open():
            self._forget.withdraw()  # its list of what to erase would miss the new answer
            self._turns.stop()
            await self._crisis.catch_up(waited)
            self._turns.begin(Turn.on_return(waited, comeback))
        return bool(waited)

    async def answer_all_open(self) -> None:
        """Answers every open message now, whatever the persona's presence."""
        if asked := await self._open():
            self.bring_speaker_to(asked)
            self._turns.begin(Turn(asked, TurnPlan(follows_up=True)))

    def bring_speaker_to(self, asked: Sequence[ClassifiedMessage]) -> None:
        """Has someone there to answer these, whatever their schedule says."""
        self._forget.withdraw()  # its list of what to erase would miss the new answer
        self._absence.release()
        self._choose_speakers(asked[-1])
        self._chat.presence.stay()

    async def stop_for_erasure(self) -> None:
        """Ends the turn, whose answer might repeat what is about to be forgotten."""
        await self._turns.abandon("something is to be forgotten", keeps_questions=True)

    async def _takes_up_reminder(self, incoming: ClassifiedMessage) -> bool:
        message = incoming.message
        return message.is_users_word and await self._reminders.take(incoming.as_sent_at(message.at))

    async def _ask_to_forget(self, incoming: ClassifiedMessage) -> None:
        await self.stop_for_erasure()
        await self._forget.ask_about_request(incoming)

    async def _open(self) -> list[ClassifiedMessage]:
        return await self._classifier.classify_stored(await self._chat.history.still_open())

    def _choose_speakers(self, incoming: ClassifiedMessage, *, is_mid_turn: bool = False) -> bool:
        recent = list(self._chat.history.recent)
        return self._chat.roster.choose_speakers(incoming, recent, is_mid_turn=is_mid_turn)
