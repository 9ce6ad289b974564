"""Asks a reply model for a turn's plan and bubbles: in one streamed request, or more with tools."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from companion.cloud.adapter import Prompt
from companion.cloud.context_window import ContextWindow
from companion.cloud.faults import CloudError, Fault
from companion.conversation.actions.tool_runner import ToolReport, ToolRunner
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.chat.provenance import Provenance
from companion.conversation.chat.roster import JoinReason
from companion.conversation.prompt.briefing import Briefer, Briefing, BriefingScope
from companion.conversation.prompt.images import PromptImages, images_for, store_descriptions
from companion.conversation.prompt.reply_format import (
    FORGET,
    MAX_BUBBLES,
    SEARCH,
    Bubble,
    ForgetRequest,
    Part,
    PictureDescriptions,
    Plan,
    ReplyReader,
    ToolCall,
)
from companion.conversation.prompt.turn_prompt import HISTORY_MESSAGES, Scene, TurnPrompt
from companion.conversation.reply.refusals import Refusals
from companion.conversation.reply_models.cloud import CloudModel
from companion.conversation.turn.turn import Turn
from companion.core.config.settings import GetSettings
from companion.core.domain.classification import Risk
from companion.core.domain.memories import Fact
from companion.core.domain.messages import Message, Privacy
from companion.core.events import Events
from companion.core.language.boundaries import Boundaries
from companion.core.runtime.clock import Clock
from companion.core.runtime.threads import off_thread
from companion.store.database import Database
from companion.store.queries import messages
from companion.tools.builtin import TOOLS

AT_RISK = {
    Risk.CRISIS: "They may be in crisis, and have been shown helpline numbers. No jokes.",
    Risk.CONCERN: "Something they said may be a sign of a crisis. Unless you already have, ask "
    "plainly and warmly whether they are thinking of suicide. No jokes, and no helplines yet.",
    Risk.OKAY: "They have said that they are safe. Believe them and stay gentle. Do not ask about "
    'their safety, speak of helplines or set "crisis" again, unless there is a new sign.',
}
BRIEF_BUBBLES = 2
BUSY = "You are busy, and only glancing at your phone: send one bubble, or two short ones."
RETURNED = (
    "You were asleep or away when their latest texts came, and have only now read them. "
    "Give one answer that covers them all, allowing for the time that has passed."
)
ANOTHER = "They turned down your first answer. Skip the obvious one, and take another angle."
JOINS: dict[JoinReason, str] = {
    "named": "They asked you too. Give your own answer in a bubble or two, and repeat nobody's.",
    "may add": "Another has answered. Add a bubble or two only if you have something new, or "
    'disagree. Otherwise leave "bubbles" empty, as you often should.',
}
CANNOT_SEE = "You cannot see their picture, and have just told them so. Answer their words alone."
ANSWER_NOW = 'Answer now, with an empty "tool_plan".'
ONE_MORE = "Answer now. Plan again only for a tool that needs one of these results."

_MAY_BE_BLIND = {Fault.BLIND, Fault.REJECTED}
_LOOK_UPS = [name for name, tool in TOOLS.items() if not (tool.proposes or tool.changes)]
# The tools that each request of a turn may plan. A mail that has been read could be what asks for
# a change, so only the first may make one.
_MAY_PLAN: tuple[list[str], ...] = (
    [SEARCH, FORGET, *(name for name, tool in TOOLS.items() if not tool.proposes)],
    _LOOK_UPS,
    [],
)


class PictureRefused:
    """The model would not take a new picture."""


@dataclass
class ReplyJob:
    """One model's work on one turn. The reasoner fills in the fields that have defaults."""

    model: CloudModel
    turn: Turn
    seen: Sequence[ClassifiedMessage]  # the turn's messages that the model may see
    caught_up: Sequence[Message]  # older ones that a fault left unanswered
    limits: Boundaries
    risk: Risk | None
    tools: ToolRunner
    provenance: Provenance
    window: ContextWindow = field(default_factory=ContextWindow)
    images: PromptImages = field(default_factory=PromptImages)
    to_ask_about: Sequence[Fact] = ()
    privacy: Privacy = Privacy.SHARED  # of all that its prompts quoted, and so of its answer
    is_bare: bool = False  # with no history and no memories

    @property
    def asked(self) -> list[Message]:
        return [*self.caught_up, *(each.message for each in self.seen)]

    @property
    def owes_answer(self) -> bool:
        return not (self.turn.is_closed or self.turn.plan.joins)


class Reasoner:
    """Builds the prompts of a turn, runs the tools that the model plans, and reads its replies."""

    def __init__(
        self,
        chat: Chat,
        briefer: Briefer,
        database: Database,
        clock: Clock,
        events: Events,
        settings: GetSettings,
    ) -> None:
        self._chat = chat
        self._briefer = briefer
        self._database = database
        self._clock = clock
        self._events = events
        self._settings = settings
        self._refusals = Refusals(chat.id, database)

    async def parts(self, job: ReplyJob) -> AsyncGenerator[Part | ToolReport | PictureRefused]:
        """Yields each part once it is whole. After repeated refusals, it asks with less."""
        has_begun = False
        await self._refusals.load()
        try:
            async with aclosing(self._with_pictures(job)) as parts:
                async for part in parts:
                    has_begun = True
                    await self._refusals.note_answer()
                    yield part
            return
        except CloudError as error:
            is_suspect = error.fault is Fault.REFUSED and await self._refusals.note_refusal()
            if has_begun or not is_suspect:
                raise
        job.is_bare, job.caught_up = True, ()
        async with aclosing(self._with_pictures(job)) as parts:
            async for part in parts:
                await self._refusals.note_answer(job.seen[0].message.id)
                yield part

    async def _with_pictures(
        self, job: ReplyJob
    ) -> AsyncGenerator[Part | ToolReport | PictureRefused]:
        """If the model refuses pictures, this asks again without them."""
        remarks, has_begun = _remarks(job), False
        job.window = await job.model.context_window("turn")
        # In a small context, a picture that is sent again would push the chat out.
        recent = [] if job.window.is_small or job.is_bare else list(self._chat.history.recent)
        job.images = await images_for(self._database, job.model, job.asked, recent)
        try:
            async with aclosing(self._rounds(job, remarks)) as parts:
                async for part in parts:
                    has_begun = True
                    yield part
            return
        except CloudError as error:
            if has_begun or not _may_work_without_pictures(job, error.fault):
                raise
        unseen, job.images = job.images.new, PromptImages()
        if unseen and not job.turn.plan.joins:
            yield PictureRefused()
            remarks.append(CANNOT_SEE)
        if not unseen or any(message.text for message in job.asked):
            async with aclosing(self._rounds(job, remarks)) as parts:
                async for part in parts:
                    yield part

    async def _rounds(self, job: ReplyJob, remarks: list[str]) -> AsyncGenerator[Part | ToolReport]:
        """Asks once, and again after each plan of tools."""
        chat, plan = self._chat, job.turn.plan
        history = await self._history(job)
        text = "\n".join(message.text for message in job.asked)
        replaced = [bubble.id for bubble in plan.replaces]
        scope = BriefingScope(chat, job.model, job.limits)
        briefing = await self._briefer.brief(scope, text, history.ids + replaced)
        briefing = briefing.cut_to(0) if job.is_bare else briefing
        most = BRIEF_BUBBLES if plan.is_brief or plan.joins else MAX_BUBBLES
        job.provenance.reached("recalled")

        for may_plan in _MAY_PLAN[-1:] if plan.joins else _MAY_PLAN:
            calls: Sequence[ToolCall] = ()
            prompt, briefing = await self._prompt(job, history, briefing, remarks)
            reader = ReplyReader(may_plan=may_plan, most_bubbles=most)
            async with aclosing(_request(job, prompt, reader)) as parts:
                async for part in parts:
                    if isinstance(part, Plan):
                        calls = part.calls
                    elif isinstance(part, PictureDescriptions):
                        job.images = await store_descriptions(
                            self._database, chat, job.images, part
                        )
                    else:
                        yield part
            if not calls:
                return
            if asked := next((call for call in calls if call.tool == FORGET), None):
                yield ForgetRequest(asked.arguments["about"])
                return
            queries = [call.arguments["query"] for call in calls if call.tool == SEARCH]
            briefing, (notes, reports) = await asyncio.gather(
                self._briefer.with_searches(scope, briefing, queries, history.ids + replaced),
                job.tools.for_model([call for call in calls if call.tool != SEARCH]),
            )
            for report in reports:
                yield report
            if not (notes or queries):
                return
            history = await self._history(job)
            is_last = may_plan is _MAY_PLAN[-2] or not notes
            remarks = [remark for remark in remarks if remark != ONE_MORE]
            remarks += [*notes, ANSWER_NOW if is_last else ONE_MORE]

    async def _history(self, job: ReplyJob) -> TurnPrompt:
        chat, run, model = self._chat, self._database.run, job.model
        # A new request to forget is marked private only once it is routed. The lock waits for that.
        async with chat.write_lock:
            history = await run(messages.quotable, chat.id, model.clearance, HISTORY_MESSAGES)
            start = job.seen[0].message.id if job.is_bare else self._refusals.history_starts_at
            history = [m for m in history if m.id >= start and m not in job.turn.plan.replaces]
            quoted = await run(messages.by_ids, filter(None, (m.reply_to for m in job.asked)))
            replied_to = [message for message in quoted if model.may_see(message.privacy)]
            return TurnPrompt(history, job.asked, _scene(chat, replied_to), job.window)

    async def _prompt(
        self, job: ReplyJob, history: TurnPrompt, briefing: Briefing, remarks: Sequence[str]
    ) -> tuple[Prompt, Briefing]:
        """Returns the prompt, and as much of the briefing as it had room for."""
        name, now = self._settings().name, self._clock.now()
        # Off the loop, since a lorebook may be slow to match.
        prompt, briefing = await off_thread(
            history.fit, self._chat.passport, name, now, briefing, remarks, job.images
        )
        job.to_ask_about = () if job.risk else briefing.to_ask_about
        job.provenance.used = briefing.used
        job.privacy = Privacy.strictest([job.privacy, prompt.quoted.privacy])
        self._events.step(
            "context.loaded",
            turns=len(prompt.turns),
            characters=len(prompt.system) + sum(len(turn.text) for turn in prompt.turns),
            facts=len(briefing.used.facts),
            recalled=len(briefing.used.messages),
        )
        return prompt, briefing


async def _request(job: ReplyJob, prompt: Prompt, reader: ReplyReader) -> AsyncGenerator[Part]:
    """Streams one reply. Each bubble has the deadline to arrive in, whatever else is sent."""
    model, loop = job.model, asyncio.get_running_loop()
    await model.load()
    due = next_piece = loop.time() + model.deadline
    async with aclosing(model.stream(prompt, "turn", job.provenance.requests)) as pieces:
        while (piece := await _next_by(min(due, next_piece), pieces)) is not None:
            job.provenance.reached("answering")
            for part in reader.feed(piece):
                yield part
                if isinstance(part, Bubble):
                    due = loop.time() + model.deadline
            next_piece = loop.time() + model.longest_pause
    for part in reader.finish():
        yield part


def _may_work_without_pictures(job: ReplyJob, fault: Fault) -> bool:
    if fault is Fault.CONTEXT:  # only earlier ones may go: the latest message is never cut
        return bool(job.images.jpegs) and not job.asked[-1].is_unseen_picture
    return bool(job.images.jpegs) and fault in _MAY_BE_BLIND


def _scene(chat: Chat, replied_to: list[Message]) -> Scene:
    others = {each.key: each.passport for each in chat.roster.members if each is not chat.character}
    greeting = [each.text for each in chat.history.greeting]
    return Scene(chat.roster.speaker, others, greeting, replied_to)


def _remarks(job: ReplyJob) -> list[str]:
    plan = job.turn.plan
    remarks = (
        BUSY if plan.is_brief else None,
        RETURNED if plan.comeback else None,
        ANOTHER if plan.replaces else None,
        AT_RISK[job.risk] if job.risk else None,
        JOINS[plan.joins] if plan.joins else None,
    )
    return [remark for remark in remarks if remark]


async def _next_by(due: float, pieces: AsyncGenerator[str]) -> str | None:
    try:
        async with asyncio.timeout_at(due):
            return await anext(pieces, None)
    except TimeoutError:
        raise CloudError(Fault.STALLED) from None
