"""Runs one turn at a time, as a task that a new message can cancel."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from typing import Any

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.reaction.first_reaction import FirstReactions
from companion.conversation.remembering.noting import FactNoter
from companion.conversation.remembering.open_loops import OpenLoops
from companion.conversation.reply.follow_up import FollowUps
from companion.conversation.safety.ai_notice import AiNotice
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.turn.absence import Absence
from companion.conversation.turn.closing import TurnCloser
from companion.conversation.turn.gate import Decision, Gate, settling_time
from companion.conversation.turn.turn import Turn, TurnPlan
from companion.core.domain.classification import Intent
from companion.core.domain.messages import Message, ReplyStatus
from companion.core.events import Events
from companion.core.runtime.tasks import Tasks
from companion.reflex.reflex import Reaction


class TurnRunner:
    """Plans each turn, and takes it from the reflex through the follow-up."""

    def __init__(
        self,
        chat: Chat,
        reactions: FirstReactions,
        follow_ups: FollowUps,
        closer: TurnCloser,
        noter: FactNoter,
        crisis: CrisisSupport,
        ai_notice: AiNotice,
        absence: Absence,
        open_loops: OpenLoops,
        new_delivery: Callable[[], Delivery],
        *,
        tasks: Tasks,
        events: Events,
    ) -> None:
        self.current = Turn()
        self._gate = Gate()
        self._chat = chat
        self._reactions = reactions
        self._follow_ups = follow_ups
        self._closer = closer
        self._noter = noter
        self._crisis = crisis
        self._ai_notice = ai_notice
        self._absence = absence
        self._open_loops = open_loops
        self._new_delivery = new_delivery
        self._tasks = tasks
        self._events = events
        self._task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._task and not self._task.done())

    def task_for(self, message: Message) -> asyncio.Task[None] | None:
        """The task that is answering that message now."""
        return self._task if self.is_running and self.current.is_for(message) else None

    async def answer(self, incoming: ClassifiedMessage, previous_bubble: Message | None) -> None:
        """Begins a turn for a new message, and for whatever the current turn has not answered."""
        meaning = incoming.classification
        may_ask = meaning.intent is Intent.GREETING and await self._open_loops.is_one_over(
            self._chat
        )
        before = self.current
        decision = self._gate.decide(
            incoming, previous_bubble, has_a_question=may_ask, is_free=self._follow_ups.are_free
        )
        if self.is_running and before.plan.follows_up and before.unanswered:
            is_kept = meaning.is_bare_ack and not incoming.is_button
            self._events.step("rewrite.checked", kept=is_kept)
            if is_kept:
                await self._chat.history.mark([incoming.message], ReplyStatus.DONE)
                return
        self.replace_current(turn := self._next_turn(incoming, decision))
        if meaning.is_alarming or meaning.says_okay or meaning.asks_identity:
            # Here, and not in the task, so that no later message can cancel it.
            await self._post_reflex(turn, incoming, await self._reactions.write(incoming))
        if meaning.crisis:
            await self._crisis.show_card(meaning.language)
        elif meaning.command:
            await self._obey(turn, incoming)
        if turn.owes_reflex or turn.plan.follows_up:
            self._add_emoji(incoming, is_unanswered=False)
        else:
            self.skip(incoming, "it needs no answer")
        self.begin(turn, settling_time(incoming, answers_at_once=self._follow_ups.would_cut_in))

    async def defer(self, incoming: ClassifiedMessage) -> None:
        """Leaves a message until the persona is back. A command takes effect at once."""
        if incoming.classification.command:
            await self._obey(Turn(), incoming)
            await self._chat.history.mark([incoming.message], ReplyStatus.DONE)
            return
        self.replace_current(Turn())
        self._events.step("turn.deferred", reason=self._chat.presence.current.reason)
        self._absence.hold()

    def skip(self, incoming: ClassifiedMessage, reason: str) -> None:
        """Leaves a message with an emoji at most."""
        self._events.step("turn.skipped", reason=reason)
        self._add_emoji(incoming, is_unanswered=True)

    def replace_current(self, turn: Turn) -> None:
        """Cancels the running turn, and makes this the current one without beginning it."""
        self.stop()
        self.current = turn

    def begin(self, turn: Turn, settle_seconds: float = 0) -> None:
        if turn.owes_reflex and self._reactions.is_turned_off:
            turn = Turn(turn.unanswered, replace(turn.plan, follows_up=True))
        self._spawn(turn, self._run(turn, settle_seconds))

    def begin_another(self, asked: list[ClassifiedMessage], in_place_of: list[Message]) -> None:
        """Begins a second answer. Nothing is owed, so an interruption just ends it."""
        turn = Turn(plan=TurnPlan(replaces=in_place_of))
        self._spawn(turn, self._run_another(turn, asked))

    def resume(self) -> None:
        """Takes up again what an interruption left unanswered."""
        if self.current.unanswered:
            self.begin(self.current.restarted())

    def hurry(self) -> None:
        """Ends the wait for a persona who is busy."""
        if self.current.plan.is_brief and not self.current.has_begun_burst:
            self.stop()
            self.begin(self.current.restarted(hurried=True))

    def reword(self, edited: Message) -> None:
        """Puts an edited message in place of the current turn's copy. Stop the turn first."""
        if self.current.unanswered:
            self.current = self.current.restarted(edited=edited)

    async def abandon(self, reason: str, *, keeps_questions: bool) -> None:
        """Interrupts the turn, and closes its messages so that no later turn takes them up."""
        self.interrupt(reason)
        questions = [each for each in self.current.unanswered if each.needs_model]
        await self._closer.close(self.current, questions if keeps_questions else ())

    def interrupt(self, reason: str) -> None:
        if self.is_running:
            self.stop()
            self._events.step("turn.interrupted", reason=reason)

    def stop(self) -> None:
        assert self._chat.write_lock.is_mine
        if self._task:
            self._task.cancel()
            self._task = None
        self._chat.presence.show_typing(False)

    async def finish(self) -> None:
        while self._task and not self._task.done():
            await asyncio.wait([self._task])

    def clear_caches(self) -> None:
        self._gate.clear()

    def _next_turn(self, incoming: ClassifiedMessage, decision: Decision) -> Turn:
        before = self.current if self.current.unanswered else Turn()
        plan = TurnPlan(
            follows_up=decision.follow_up or before.plan.follows_up,
            busy_until=self._absence.busy_until(incoming, before),
            comeback=before.plan.comeback if before.owes_reflex else None,
        )
        owes_reflex = decision.reflex or before.owes_reflex
        return Turn([*before.unanswered, incoming], plan, owes_reflex=owes_reflex)

    def _spawn(self, turn: Turn, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            if task is self._task:
                self._chat.presence.show_typing(False)

        self.current, self._task = turn, self._tasks.spawn(work)
        self._task.add_done_callback(ended)

    async def _run(self, turn: Turn, settle_seconds: float) -> None:
        if turn.plan.busy_until:
            await asyncio.sleep(turn.plan.busy_until - asyncio.get_running_loop().time())
        if turn.owes_reflex:
            await self._react(turn)
        delivery, asked = self._new_delivery(), turn.unanswered
        await self._noter.note_facts(asked)
        async with self._chat.write_lock:
            await self._ai_notice.give_if_due()
            if not turn.plan.follows_up:
                await self._closer.close(turn)
        if turn.plan.follows_up:
            await asyncio.sleep(settle_seconds)
            await self._follow_ups.give(turn, delivery)
        if asked and not self._crisis.is_active:
            await self._let_others_speak(asked)
        self._follow_ups.read_ahead()

    async def _run_another(self, turn: Turn, asked: Sequence[ClassifiedMessage]) -> None:
        if await self._follow_ups.give_another(turn, asked, self._new_delivery()):
            await self._let_others_speak(asked)
        self._follow_ups.read_ahead()

    async def _react(self, turn: Turn) -> None:
        incoming, reaction = await self._reactions.write_for_turn(turn)
        is_light = not incoming.classification.mood.hurts
        async with self._chat.write_lock:
            await self._post_reflex(turn, incoming, reaction)
            if is_light and not turn.plan.comeback:
                await self._reactions.add_sticker(incoming)
        if is_light and turn.plan.comeback:
            await self._reactions.catch_up(turn, self._new_delivery())

    async def _obey(self, turn: Turn, incoming: ClassifiedMessage) -> None:
        line = await self._noter.obey(incoming)
        await self._post_reflex(turn, incoming, Reaction(line, "repertoire"))

    async def _post_reflex(
        self, turn: Turn, incoming: ClassifiedMessage, reaction: Reaction
    ) -> None:
        await self._reactions.post(incoming, reaction, turn.plan)
        turn.mark_reflex_posted()
        self._gate.note_reflex(incoming)

    def _add_emoji(self, incoming: ClassifiedMessage, *, is_unanswered: bool) -> None:
        if emoji := self._reactions.emoji_for(incoming, is_unanswered=is_unanswered):
            self._tasks.spawn(self._chat.history.react(incoming.message, emoji))

    async def _let_others_speak(self, asked: Sequence[ClassifiedMessage]) -> None:
        while True:
            async with self._chat.write_lock:
                if not (reason := self._chat.roster.next_speaker()):
                    return
            has_answered = await self._follow_ups.join_in(asked, reason, self._new_delivery())
            if not has_answered and reason == "named":
                await self._reactions.react_in_burst(asked[-1:], self._new_delivery())
            self._chat.presence.show_typing(False)
