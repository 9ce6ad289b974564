"""Builds the parts that answer in one chat, and hands each the others that it uses."""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from companion.conversation.actions.claims import ClaimChecker
from companion.conversation.actions.confirmed import ConfirmedActions
from companion.conversation.actions.reminder_requests import ReminderRequests
from companion.conversation.actions.tool_runner import ToolRunner
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.question_kinds import QuestionKinds
from companion.conversation.delivery.delivery import Delivery
from companion.conversation.local_reply.recall import RecallReader
from companion.conversation.reaction.first_reaction import FirstReactions
from companion.conversation.remembering.eraser import Eraser
from companion.conversation.remembering.forget import ForgetRequests
from companion.conversation.remembering.noting import FactNoter
from companion.conversation.remembering.own_life import OwnLife
from companion.conversation.remembering.recollection import Recollector
from companion.conversation.remembering.scrubbing import Scrubber
from companion.conversation.reply.cloud_answer import CloudAnswers
from companion.conversation.reply.fallback import FallbackAnswers
from companion.conversation.reply.follow_up import FollowUps
from companion.conversation.reply.local_answer import LocalAnswers
from companion.conversation.reply.model_hint import ModelHint
from companion.conversation.reply.reasoner import Reasoner
from companion.conversation.reply.small_talk import SmallTalk
from companion.conversation.reply_models.selection import ReplyModels
from companion.conversation.router import Router
from companion.conversation.safety.ai_notice import AiNotice
from companion.conversation.safety.crisis_support import CrisisSupport
from companion.conversation.shared_parts import SharedParts
from companion.conversation.steering.editing import MessageEditor
from companion.conversation.steering.greetings import Greetings
from companion.conversation.steering.other_replies import OtherReplies
from companion.conversation.turn.absence import Absence
from companion.conversation.turn.closing import TurnCloser
from companion.conversation.turn.last_fault import LastFault
from companion.conversation.turn.waiting import WaitingMessages
from companion.conversation.turn_runner import TurnRunner
from companion.conversation.voice.speech_models import SpeechModels
from companion.conversation.voice.transcriber import Transcriber
from companion.core.config.settings import GetSettings
from companion.core.domain.messages import (
    Face,
    Message,
)
from companion.core.events import Events
from companion.core.runtime.clock import Clock
from companion.core.runtime.tasks import Tasks
from companion.memory.forgetting.planner import ErasurePlanner
from companion.memory.memory import Memory
from companion.reflex.reflex import Reflex
from companion.store.database import Database
from companion.tools.context import Toolbox


@dataclass(frozen=True)
class Callbacks:
    """What the parts may ask of their `Conversation`, mostly when a button is pressed."""

    send_choice: Callable[[str, Face], Awaitable[None]]
    wake: Callable[[], Awaitable[None]]
    share_and_answer: Callable[[Sequence[Message]], Awaitable[None]]


class ChatParts:
    """Only a `Conversation` holds this. Every part gets what it uses through its constructor."""

    def __init__(
        self,
        chat: Chat,
        callbacks: Callbacks,
        *,
        clock: Clock,
        rng: random.Random,
        events: Events,
        tasks: Tasks,
        settings: GetSettings,
        database: Database,
        scrubber: Scrubber,
        planner: ErasurePlanner,
        eraser: Eraser,
        every_chat: Callable[[], list[Chat]],
        reflex: Reflex,
        memory: Memory,
        toolbox: Toolbox,
        speech: SpeechModels,
        models: ReplyModels,
        shared: SharedParts,
    ) -> None:
        self.classifier = classifier = shared.classifier
        self.greetings = Greetings(chat, rng, settings)
        self.ai_notice = AiNotice(chat, database, clock)
        self.crisis = crisis = CrisisSupport(
            chat, classifier, database, clock, settings, callbacks.send_choice
        )
        self.last_fault = last_fault = LastFault(chat.offers)
        self.absence = Absence(chat, clock, rng, callbacks.wake)
        self.waiting = waiting = WaitingMessages(
            chat, database, clock, models, callbacks.share_and_answer
        )
        closer = TurnCloser(chat, database, crisis, waiting, last_fault)

        noter = FactNoter(chat, memory.recorder, events)
        self.eraser = eraser
        self.forget = ForgetRequests(
            chat,
            waiting,
            memory,
            planner,
            eraser,
            every_chat,
            clock=clock,
            events=events,
            tasks=tasks,
        )
        self.actions = actions = ConfirmedActions(chat, database, clock, events, tasks)
        self.reminders = ReminderRequests(
            chat, toolbox.reminders, models, memory.indexer, classifier, clock, events
        )
        new_tools = partial(ToolRunner, chat, toolbox, database, clock, events, tasks, settings)

        reasoner = Reasoner(chat, shared.briefer, database, clock, events, settings)
        kinds = QuestionKinds(memory.indexer)
        own_life, small_talk = OwnLife(chat, kinds, database), SmallTalk(chat, kinds, crisis)
        self.hint = hint = ModelHint(chat, models, crisis, database, clock, settings)
        recollector = Recollector(chat, own_life, shared.open_loops, memory, clock, settings)
        self.follow_ups = follow_ups = FollowUps(
            chat,
            CloudAnswers(
                chat,
                reasoner,
                closer,
                crisis,
                actions,
                self.forget,
                new_tools,
                partial(ClaimChecker, shared.classifier, toolbox.reminders, actions),
                clock,
                events,
                callbacks.send_choice,
            ),
            LocalAnswers(
                chat,
                models,
                own_life,
                recollector,
                RecallReader(chat, recollector, shared.prompts.notes),
                shared.prompts,
                shared.reader,
                shared.writer,
                closer,
                crisis,
                clock,
                events,
            ),
            FallbackAnswers(
                chat,
                recollector,
                small_talk,
                hint,
                closer,
                crisis,
                last_fault,
                actions,
                new_tools,
                clock,
            ),
            models,
            waiting,
            last_fault,
            database=database,
            events=events,
            settings=settings,
        )
        self.reactions = FirstReactions(
            chat,
            reflex,
            crisis,
            last_fault,
            models,
            clock=clock,
            rng=rng,
            events=events,
            settings=settings,
        )
        self.turns = TurnRunner(
            chat,
            self.reactions,
            follow_ups,
            closer,
            noter,
            crisis,
            self.ai_notice,
            self.absence,
            shared.open_loops,
            partial(Delivery, chat, speech, rng, settings),
            tasks=tasks,
            events=events,
        )
        self.router = Router(
            chat,
            classifier,
            self.turns,
            crisis,
            self.forget,
            self.reminders,
            self.absence,
            clock,
        )
        self.other_replies = OtherReplies(
            chat,
            self.greetings,
            classifier,
            self.reactions,
            self.turns,
            self.router,
            crisis,
            last_fault,
            models,
            database,
        )
        self.editor = MessageEditor(
            chat, classifier, self.turns, noter, memory, toolbox.reminders, scrubber, events
        )
        self.transcriber = Transcriber(
            chat, speech, database, events, tasks, self.router.route_voice_note
        )
