"""Chooses what follows the reflex: a model's answer, a fallback, or the reason for neither."""

from collections.abc import Sequence
from functools import partial

from companion.cloud.faults import CloudError, Fault
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.offers import FAULT
from companion.conversation.chat.roster import JoinReason
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.local_reply.directions import prepared_situation
from companion.conversation.reply.cloud_answer import CloudAnswers
from companion.conversation.reply.fallback import FallbackAnswers
from companion.conversation.reply.local_answer import LocalAnswers
from companion.conversation.reply.prepared import Cause
from companion.conversation.reply_models.cloud import CloudModel
from companion.conversation.reply_models.selection import ReplyModels
from companion.conversation.turn.last_fault import LastFault
from companion.conversation.turn.turn import Turn, TurnPlan
from companion.conversation.turn.waiting import WaitingMessages
from companion.core.config.settings import GetSettings, Pace
from companion.core.domain.messages import Privacy, ReplyStatus
from companion.core.events import Action, Events
from companion.store.database import Database
from companion.store.queries import privacy

NO_OTHER_REPLY = "No other reply came to mind, so that one stays."
ANSWERS_LOCALLY = "Meanwhile, replies are written on this computer."


class FollowUps:
    """Asks the provider first, then the local model, and falls back on prepared answers."""

    def __init__(
        self,
        chat: Chat,
        from_cloud: CloudAnswers,
        locally: LocalAnswers,
        fallback: FallbackAnswers,
        models: ReplyModels,
        waiting: WaitingMessages,
        last_fault: LastFault,
        *,
        database: Database,
        events: Events,
        settings: GetSettings,
    ) -> None:
        self._chat = chat
        self._from_cloud = from_cloud
        self._locally = locally
        self._fallback = fallback
        self._models = models
        self._waiting = waiting
        self._last_fault = last_fault
        self._run = database.run
        self._events = events
        self._settings = settings

    @property
    def would_cut_in(self) -> bool:
        """Whether an answer would be ready before the user has finished a quick run of texts."""
        return self._settings().pace is not Pace.INSTANT and not self._models.current

    @property
    def are_free(self) -> bool:
        """Whether an answer costs nothing, and so is worth giving to a "yep"."""
        return self._models.is_local

    def read_ahead(self, draft: str = "") -> None:
        """Has the local model read the chat and a draft, if it is the one that will answer."""
        if not self._models.cloud or self._last_fault.is_outage:
            self._locally.read_ahead(draft)

    async def give(self, turn: Turn, delivery: Delivery) -> None:
        model = self._models.cloud
        if not (model and (seen := _visible_to(model, turn.unanswered))):
            if not await self._answer_locally(turn, delivery):
                cause: Cause = "offline" if self._settings().offline else "no_provider"
                await self._fallback.give(turn, delivery, "unavailable" if model else cause)
                await self._waiting.offer()
            return
        if await self._fallback.act_in_private_account(turn, delivery):
            return
        caught_up = await self._waiting.still_topical(model)
        self._chat.presence.show_typing(self._last_fault.fault is None)
        try:
            await self._from_cloud.give(model, turn, delivery, seen, caught_up)
        except CloudError as error:
            await self._report(error, model, turn, delivery, seen)

    async def give_another(
        self, turn: Turn, asked: Sequence[ClassifiedMessage], delivery: Delivery
    ) -> bool:
        """Replaces the model's last answer. Returns False if no new one came, and that stays."""
        model = self._models.cloud
        if not (model and (seen := _visible_to(model, asked))):
            await self._locally.give(turn, delivery, asked)
        else:
            self._chat.presence.show_typing(True)
            try:
                await self._from_cloud.give(model, turn, delivery, seen)
                if not turn.is_closed:  # it only repeated itself
                    await self._from_cloud.give(model, turn, delivery, seen)
            except CloudError as error:
                self._events.step("cloud.failed", fault=error.fault)
                if not turn.is_closed:
                    await self._locally.give(turn, delivery, asked)
                outcome = "" if turn.is_closed else "That reply stays. "
                self._chat.offers.make(FAULT, outcome + error.explain(model.name))
                return False
        if not turn.is_closed:
            self._chat.offers.make(FAULT, NO_OTHER_REPLY)
        return turn.is_closed

    async def join_in(
        self, asked: Sequence[ClassifiedMessage], reason: JoinReason, delivery: Delivery
    ) -> bool:
        """Has a further member of a group answer. Returns False if no model could write for them.

        The message has its answer already, so a fault is not shown.
        """
        model, turn = self._models.cloud, Turn(plan=TurnPlan(joins=reason))
        if not (model and (seen := _visible_to(model, asked))) or self._last_fault.fault:
            # A small model has nothing new to add, so only those who were named speak.
            is_wanted = reason == "named"
            return (
                is_wanted and await self._locally.give(turn, delivery, asked) and delivery.sent > 0
            )
        try:
            await self._from_cloud.give(model, turn, delivery, seen)
        except CloudError as error:
            self._events.step("cloud.failed", fault=error.fault)
            return delivery.sent > 0
        return True

    async def _answer_locally(self, turn: Turn, delivery: Delivery) -> bool:
        """Returns False if there is no local model, or it died with the answer still owed."""
        if not (self._models.local and turn.unanswered):
            return False
        asked, status_of = turn.unanswered, self._chat.history.status_of
        if await self._fallback.give_if_not_for_local_model(turn, delivery):
            left = [each for each in asked if await status_of(each.message) is ReplyStatus.WAITING]
            if left and not prepared_situation(left):  # a tool answered only one of several
                await self._locally.give(Turn(left), delivery, left)
            return True
        return await self._locally.give(turn, delivery, turn.unanswered) or turn.is_closed

    async def _report(
        self,
        error: CloudError,
        model: CloudModel,
        turn: Turn,
        delivery: Delivery,
        seen: Sequence[ClassifiedMessage],
    ) -> None:
        """Names the provider's fault, and answers as well as can be done without it."""
        chat = self._chat
        self._events.step("cloud.failed", fault=error.fault)
        is_known, kept = self._last_fault.note(error.fault), turn.unanswered or seen
        if error.fault is Fault.REFUSED:
            # Left in the history, the refused message would get every later request refused too.
            kept = ()
            await self._run(privacy.withhold_from, seen[0].message)
            async with chat.write_lock:
                await chat.load()  # the copies in memory are still marked as shared
        retry = Action(
            "Retry", partial(self._waiting.share_and_answer, [each.message for each in seen])
        )
        fixes = [chat.offers.open_settings] if error.fault.is_mended_in_settings else []
        name_it = partial(chat.offers.make, FAULT, privacy=Privacy.SHARED)
        if self._models.local and turn.unanswered and error.fault is not Fault.REFUSED:
            name_it(f"{error.explain(model.name)} {ANSWERS_LOCALLY}", *fixes)
            if await self._answer_locally(turn, delivery):
                return
        await self._fallback.give_after_fault(turn, delivery, seen, kept, is_known=is_known)
        name_it(error.explain(model.name), retry, *fixes)


def _visible_to(model: CloudModel, asked: Sequence[ClassifiedMessage]) -> list[ClassifiedMessage]:
    return [each for each in asked if model.may_see(each.message.privacy)]
