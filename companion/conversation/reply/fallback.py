"""Answers that need no reply model: from a tool, from memory, or with a prepared line."""

from collections.abc import Sequence
from functools import partial

from companion.conversation.actions.confirmed import ConfirmedActions
from companion.conversation.actions.tool_runner import NewToolRunner
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.provenance import Provenance
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.delivery.splitting import split_bubble
from companion.conversation.local_reply.directions import prepared_situation
from companion.conversation.remembering.recollection import Recollector
from companion.conversation.reply.model_hint import ModelHint
from companion.conversation.reply.prepared import Cause, PreparedReplies
from companion.conversation.reply.small_talk import SmallTalk
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.turn.closing import TurnCloser
from companion.conversation.turn.last_fault import LastFault
from companion.conversation.turn.turn import Turn
from companion.core.domain.memories import Memories
from companion.core.domain.messages import Form, Kind
from companion.core.domain.why import Author
from companion.core.language.questions import is_question
from companion.core.runtime.clock import Clock


class FallbackAnswers:
    """Answers a turn as well as can be done on this computer, and keeps the rest for a model."""

    def __init__(
        self,
        chat: Chat,
        recollector: Recollector,
        small_talk: SmallTalk,
        hint: ModelHint,
        closer: TurnCloser,
        crisis: CrisisSupport,
        last_fault: LastFault,
        actions: ConfirmedActions,
        new_tools: NewToolRunner,
        clock: Clock,
    ) -> None:
        self._chat = chat
        self._recollector = recollector
        self._small_talk = small_talk
        self._hint = hint
        self._closer = closer
        self._crisis = crisis
        self._last_fault = last_fault
        self._actions = actions
        self._new_tools = new_tools
        self._clock = clock
        self._prepared = PreparedReplies(chat, crisis)

    async def give(self, turn: Turn, delivery: Delivery, cause: Cause) -> None:
        asked = turn.unanswered
        if await self._from_tools_or_memory(turn, delivery):
            return
        may_be_light = asked and not _is_about_safety(asked)
        light = await self._small_talk.line(asked[-1]) if may_be_light else None
        line = light or self._prepared.line(asked, cause)
        kept = [each for each in (asked[:-1] if light else asked) if each.needs_model]
        is_spared = turn.plan.is_brief and not (
            kept or light or self._chat.history.ends_with_user or self._crisis.is_active
        )
        await self._say(turn, delivery, asked, None if is_spared else line, kept)
        if any(each.needs_model for each in asked):
            await self._hint.give_once()

    async def give_if_not_for_local_model(self, turn: Turn, delivery: Delivery) -> bool:
        """Answers what a small model must not: a crisis, a dose, an errand, whether it is human."""
        asked = turn.unanswered
        asks_in_crisis = self._crisis.is_alarmed and any(each.needs_model for each in asked)
        asks_identity = any(each.classification.asks_identity for each in asked)
        if _is_about_safety(asked) or asks_in_crisis or asks_identity:
            await self.give(turn, delivery, "unavailable")
            return True
        is_remembered = await self._is_remembered(asked[-1])
        for each in () if is_remembered else reversed(asked):
            if await self._from_tools(turn, delivery, each):
                return True
        if len(asked) == 1 and (sure := await self._recollector.sure_answer(asked[0])):
            await self._say(turn, delivery, asked, sure.text, (), used=sure.used)
            return True
        if is_remembered:
            return False
        if asked[-1].asks_of_day and await self._from_tools_or_memory(turn, delivery):
            return True
        if situation := prepared_situation(asked):
            line = self._chat.line(situation, asked[-1].classification.language)
            await self._say(turn, delivery, asked, line, ())
            return True
        return False

    async def give_after_fault(
        self,
        turn: Turn,
        delivery: Delivery,
        asked: Sequence[ClassifiedMessage],
        kept: Sequence[ClassifiedMessage],
        *,
        is_known: bool,
    ) -> None:
        """Answers after the model has failed.

        A fault that `is_known` is remarked on again only where an answer is wanted.
        """
        if await self._from_tools_or_memory(turn, delivery):
            return
        is_owed = turn.has_begun_burst or any(each.needs_model for each in asked)
        if _is_about_safety(asked) or (is_known and (self._crisis.is_alarmed or not is_owed)):
            await self._say(turn, delivery, asked, self._prepared.line(asked, "unavailable"), kept)
            return
        is_tender = self._crisis.is_active or any(each.classification.mood.hurts for each in asked)
        language = asked[-1].classification.language
        line = self._chat.line("fault_tender" if is_tender else "fault", language)
        await self._say(turn, delivery, asked, line, kept, kind=Kind.NOTICE)

    async def act_in_private_account(self, turn: Turn, delivery: Delivery) -> bool:
        """Offers an action in an account that no provider may see. False if it asks for none."""
        return len(turn.unanswered) == 1 and await self._from_tools(
            turn, delivery, turn.unanswered[0], private_actions_only=True
        )

    async def _is_remembered(self, incoming: ClassifiedMessage) -> bool:
        """Whether memory can answer a question for an account that is not connected."""
        tools = self._new_tools(incoming, Provenance(self._clock, [incoming]))
        if not (tools.lacks_account and is_question(incoming.message.text)):
            return False
        return bool((found := await self._recollector.answer(incoming)) and found.used)

    async def _from_tools_or_memory(self, turn: Turn, delivery: Delivery) -> bool:
        asked = turn.unanswered
        if not asked or _is_about_safety(asked):
            return False
        for each in reversed(asked):
            if not await self._is_remembered(each) and await self._from_tools(turn, delivery, each):
                return True
        recalled = [(each, await self._recollector.answer(each)) for each in asked]
        answers = [answer for _, answer in recalled if answer]
        kept = [each for each, answer in recalled if not answer and each.needs_model]
        if not answers or (self._last_fault.fault and not any(answer.used for answer in answers)):
            return False  # in an outage, the model may yet find what this could not
        for answer in answers:
            await self._say(turn, delivery, asked, answer.text, kept, used=answer.used)
        if kept:
            await self._say(turn, delivery, asked, self._prepared.line(kept, "unavailable"), kept)
        return True

    async def _from_tools(
        self,
        turn: Turn,
        delivery: Delivery,
        incoming: ClassifiedMessage,
        *,
        private_actions_only: bool = False,
    ) -> bool:
        provenance = Provenance(self._clock, [incoming])
        tools = self._new_tools(incoming, provenance)
        if not (report := await tools.from_words(private_actions_only=private_actions_only)):
            return False
        kept = [each for each in turn.unanswered if each is not incoming and each.needs_model]
        level = self._chat.privacy(report.privacy, incoming.privacy)
        for line in report.lines:
            async with delivery.sending(
                line, level, partial(provenance.why, Author.TOOL), Form.INFO
            ):
                turn.mark_bubble_posted()
                await self._closer.close(turn, kept)
        if report.proposals:
            await delivery.wait_for_buttons()
            self._actions.offer(report.proposals, level)
        tools.offer_fixes()
        return True

    async def _say(
        self,
        turn: Turn,
        delivery: Delivery,
        asked: Sequence[ClassifiedMessage],
        line: str | None,
        kept: Sequence[ClassifiedMessage],
        *,
        kind: Kind = Kind.BURST,
        used: Memories | None = None,
    ) -> None:
        """Sends the line, if there is one, and closes the turn."""
        if not line:
            await self._closer.close(turn, kept)
            return
        provenance = Provenance(self._clock, asked)
        provenance.used = used or Memories()
        level = self._chat.privacy(provenance.used.privacy, *(each.privacy for each in asked))
        why = partial(provenance.why, Author.MEMORY if used else Author.PREPARED)
        for piece in split_bubble(line):
            async with delivery.sending(piece, level, why, kind=kind):
                turn.mark_bubble_posted()
                await self._closer.close(turn, kept)


def _is_about_safety(asked: Sequence[ClassifiedMessage]) -> bool:
    return any(each.classification.is_alarming or each.classification.says_okay for each in asked)
