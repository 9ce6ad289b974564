"""The way in to one chat: all that the user can do to it, and the passing of time."""

import asyncio
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from sqlmodel import Session

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.offers import ACCOUNT, FAULT, SUGGESTIONS, WAITING
from companion.conversation.chat_parts import Callbacks, ChatParts
from companion.conversation.delivery.delivery import voice_to_answer_in
from companion.conversation.handle import TurnHandle
from companion.conversation.reply_models.selection import ReplyModels
from companion.conversation.voice.speech_models import SpeechModels
from companion.core.config.settings import GetSettings
from companion.core.domain.life import Mode
from companion.core.domain.media import Attachment
from companion.core.domain.memories import Memories
from companion.core.domain.messages import (
    MAX_CHARACTERS,
    Alternatives,
    Envelope,
    Face,
    Kind,
    Message,
    ReplyStatus,
    check_message,
)
from companion.core.errors import InputError, StorageError
from companion.core.events import ACTION, DRAFT, RING, Events, TurnOutcome
from companion.core.language.text import is_well_formed
from companion.core.runtime.clock import Clock
from companion.core.runtime.tasks import Tasks
from companion.store.database import Database
from companion.store.queries import privacy


class Conversation:
    """Calls the parts that answer in one chat, with the chat's lock held."""

    def __init__(
        self,
        chat: Chat,
        build_parts: Callable[[Chat, Callbacks], ChatParts],
        *,
        clock: Clock,
        rng: random.Random,
        events: Events,
        tasks: Tasks,
        settings: GetSettings,
        database: Database,
        speech: SpeechModels,
        models: ReplyModels,
    ) -> None:
        self.chat = chat
        self._clock, self._rng, self._events, self._tasks = clock, rng, events, tasks
        self._settings, self._database = settings, database
        self._speech, self._models = speech, models
        self._parts = build_parts(
            chat, Callbacks(self._send_choice, self.wake, self.share_and_answer)
        )

    @property
    def is_engaged(self) -> bool:
        """Whether an answer is owed, or the user is being looked after."""
        is_answering = self._parts.turns.is_running or self._parts.transcriber.is_running
        return is_answering or self._parts.absence.is_holding or self._parts.crisis.is_active

    async def start(self) -> None:
        """Greets a new user, or takes up whatever the last run left unanswered."""
        chat = self.chat
        async with chat.write_lock:
            await self._parts.crisis.load()
            await self._parts.ai_notice.load()
            if not chat.is_group:
                await chat.character.schedule.open(self._clock.now(), self._rng.getrandbits(31))
            last = chat.history.last_bubble
            self._events.step("persona.loaded" if last else "persona.initialized")
            if not last:
                await self._parts.ai_notice.give_if_due()
                await self._parts.greetings.give()
            chat.presence.check()
            await self._parts.actions.report_cut_short()
            await self._parts.router.take_up_after_restart(last)
            await self._parts.waiting.offer()
            self._parts.transcriber.begin()

    def draft(self, text: str) -> None:
        """Lets the models work ahead on what is being typed."""
        chat = self.chat
        chat.note_activity()
        if len(text) <= MAX_CHARACTERS and is_well_formed(text):
            reacting = self._parts.reactions.context()
            self._parts.classifier.draft(text, chat.history.recent, chat.privacy(), reacting)
            # Enter empties the composer, and that is no idle moment.
            if text and not self._parts.turns.is_running:
                self._parts.follow_ups.read_ahead(text)

    def warm_up(self) -> None:
        """Has the local reply model, if it is to answer, load and read this chat."""
        if not self._parts.turns.is_running:
            self._parts.follow_ups.read_ahead()

    async def send(
        self,
        text: str,
        *,
        is_button: bool = False,
        reply_to: Message | None = None,
        attachment: Attachment | None = None,
        face: Face = Face.DESK,
        envelope: Envelope | None = None,
        alongside: Callable[[Session], object] = lambda session: None,
    ) -> TurnHandle:
        """Stores the user's message, in one transaction with `alongside`, and begins its answer."""
        check_message(text, may_be_empty=attachment is not None)
        chat, now = self.chat, self._clock.now()
        async with chat.write_lock:
            chat.note_activity()  # before the database is asked
            last, earlier = chat.history.last_bubble, list(chat.history.recent)
            message = await chat.post(
                Kind.USER,
                text,
                chat.privacy(),
                reply_to=reply_to,
                alongside=alongside,
                attachment=attachment,
                face=face,
                envelope=envelope,
            )
            handle = self.follow(message)
            self._make_way_for(message)
            if message.status is ReplyStatus.UNHEARD:
                self._parts.transcriber.begin()
                return handle
            incoming = await self._parts.classifier.classify_new(message, earlier, now)
            incoming = incoming.as_sent_at(envelope.sent_at if envelope else None)
            try:
                await self._parts.router.route(replace(incoming, is_button=is_button), last)
            except StorageError as error:  # raising would have the face offer to send it again
                self._tasks.report(str(error))
        return handle

    async def edit(
        self, message: Message, text: str, sent_at: datetime | None = None
    ) -> TurnHandle | None:
        """Gives a message new words. Returns the handle of its new answer, if it gets one."""
        parts = self._parts
        async with self.chat.write_lock:
            self.chat.note_activity()
            parts.forget.withdraw()  # its list of what to erase may quote the old words
            incoming = await parts.editor.edit(message, text)
            parts.transcriber.begin()  # if it failed on this note, it can go on to the next
            handle = self.follow(incoming.message) if incoming else None
            if incoming:
                parts.reminders.clear_caches()  # or it could pass for an answer to "when?"
                await parts.router.route_late(incoming.as_sent_at(sent_at))
            await parts.waiting.offer()
        return handle

    def follow(self, message: Message) -> TurnHandle:
        """A handle for whatever is still to come of the answer to a stored message."""
        handle = TurnHandle(message, self._events, self._interrupt)
        handle.end_with(self._tasks.spawn(self._await_outcome(message)))
        return handle

    async def share_and_answer(self, chosen: Sequence[Message]) -> None:
        """Has a model answer these. The user chose them, so a provider may see them."""
        if not self._models.current:
            raise InputError("That needs the cloud, or a reply model on this computer.")
        async with self.chat.write_lock:
            if self._models.cloud:
                await self._database.run(privacy.share, [each.id for each in chosen])
            await self.chat.history.mark(chosen, ReplyStatus.OPEN)
            self._parts.turns.interrupt("an earlier message was sent on")
            self._parts.last_fault.clear()
            await self._parts.router.answer_all_open()

    async def try_again(self) -> None:
        """Gives another answer in place of the latest."""
        async with self.chat.write_lock:
            await self._parts.other_replies.try_another()

    async def alternatives(self) -> Alternatives:
        """Takes no lock, as an erasure stops waiting for its backups when that is wanted."""
        return await self._parts.other_replies.paging()

    async def show_alternative(self, number: int) -> None:
        async with self.chat.write_lock:
            self._parts.forget.withdraw()  # its list of what to erase would miss that answer
            await self._parts.other_replies.show(number)

    async def reject(self, reaction: Message) -> None:
        async with self.chat.write_lock:
            await self._parts.other_replies.reject(reaction)

    async def wake(self) -> None:
        """Has the persona answer now, whatever they are doing."""
        chat, turn = self.chat, self._parts.turns.current
        async with chat.write_lock:
            chat.presence.wake()
            if self._parts.absence.release() and await self._parts.router.answer_what_waited(
                "woken"
            ):
                return
            if not self._parts.turns.is_running:
                await chat.post(Kind.BURST, chat.line("woken_for_nothing"), chat.privacy())
            elif turn is self._parts.turns.current:
                self._parts.turns.hurry()

    async def forget(self, chosen: Memories) -> None:
        """Asks whether to erase these, as a request in the chat does."""
        async with self.chat.write_lock:
            await self._parts.router.stop_for_erasure()
            await self._parts.forget.ask_about_chosen(chosen)

    async def delete(self, message: Message) -> None:
        """Erases that message, the lines that repeat it, and what was drawn from it."""
        async with self.chat.write_lock:
            await self._parts.router.stop_for_erasure()
            await self._parts.eraser.delete(message, self.chat.write_lock)

    async def clear_caches(self) -> None:
        """Lets go of all that is held in memory, after an erasure."""
        async with self.chat.write_lock:
            self._parts.forget.withdraw()  # its list may quote what has gone
            await self._parts.router.stop_for_erasure()
            await self.chat.load()
            self._parts.turns.clear_caches()
            self._parts.reminders.clear_caches()
            self.chat.recent_rings.clear()
            self.chat.offers.withdraw(FAULT, SUGGESTIONS, WAITING, ACTION, DRAFT, RING)
            if not self.chat.is_group:
                await self.chat.character.schedule.reload(self._clock.now())
                self.chat.presence.check()

    async def keep_time(self) -> None:
        """Expires old buttons and follows the schedule. Call it each minute."""
        self._parts.actions.expire()
        self._parts.reminders.expire()
        self._parts.crisis.expire()
        async with self.chat.write_lock:
            await self._parts.forget.expire()
            is_offline = self.chat.presence.check().mode is Mode.OFFLINE
            if is_offline and self._parts.absence.is_holding:
                self._parts.absence.hold()
            # What is about to be forgotten may be among what waits, and must not be sent first.
            elif not self._parts.forget.is_asking and (comeback := self._parts.absence.release()):
                await self._parts.router.answer_what_waited(comeback)

    @property
    def is_provider_failing(self) -> bool:
        return self._parts.last_fault.is_outage

    async def offer_waiting(self) -> None:
        """Offers to answer what was kept for a reply model, or stops offering if there is none."""
        await self._parts.waiting.offer()

    async def on_connection_changed(self) -> None:
        """Restarts the work in hand after the provider or offline mode has changed."""
        async with self.chat.write_lock:
            self._parts.last_fault.clear()
            self._parts.hint.withdraw_if_needless()
            await self._parts.waiting.offer()
            self._parts.transcriber.stop()  # it may be downloading its model, or be free to now
            self._parts.transcriber.begin()
            if self._parts.turns.is_running:
                self._parts.turns.interrupt("the provider or offline mode changed")
                self._parts.turns.resume()

    async def finish(self) -> None:
        """Waits until no turn is under way."""
        await self._parts.transcriber.finish()
        await self._parts.turns.finish()
        await self._parts.forget.finish()
        await self.finish_actions()

    async def finish_actions(self) -> None:
        """Waits for the actions that the user has confirmed."""
        await self._parts.actions.finish()

    async def close(self) -> None:
        """Stops all work, for a chat that is about to be removed."""
        async with self.chat.write_lock:
            self._parts.turns.interrupt("the chat was removed")
            self._parts.transcriber.stop()
            self._parts.absence.release()
        await self.finish_actions()

    def _make_way_for(self, message: Message) -> None:
        """Drops the buttons and the rest of the burst that a new message outdates."""
        self.chat.offers.withdraw(SUGGESTIONS, RING, ACCOUNT)
        self._parts.actions.move_on()
        turn = self._parts.turns.current
        # A "one sec" is followed up while a voice note is transcribed: its words may never come.
        if turn.has_begun_burst and not (message.status is ReplyStatus.UNHEARD and turn.unanswered):
            self._parts.turns.interrupt("new message")
        if voice := voice_to_answer_in(self.chat, self._settings()):
            self._speech.prepare_to_speak(voice)

    async def _await_outcome(self, message: Message) -> TurnOutcome:
        """Returns once no turn is answering the message. A later turn may take it over."""
        if message.status is ReplyStatus.UNHEARD:
            await self._parts.transcriber.finish()
        last: asyncio.Task[None] | None = None
        while True:
            async with self.chat.write_lock:
                if not (running := self._parts.turns.task_for(message)):
                    break
            await asyncio.wait([last := running])
        status = await self.chat.history.status_of(message)
        if status is ReplyStatus.OPEN and self._parts.absence.is_holding:
            return TurnOutcome.DEFERRED
        is_cut_short = status is ReplyStatus.UNHEARD or (
            last and (last.cancelled() or last.exception())
        )
        return TurnOutcome.INTERRUPTED if is_cut_short else TurnOutcome.FINISHED

    async def _interrupt(self, message: Message) -> bool:
        """Returns whether an answer to the message was under way."""
        history = self.chat.history
        async with self.chat.write_lock:
            if self._parts.turns.task_for(message):
                await self._parts.turns.abandon("the face asked", keeps_questions=False)
            elif await history.status_of(message) is ReplyStatus.UNHEARD:
                await history.mark([message], ReplyStatus.DONE)
            else:
                return False
        return True

    async def _send_choice(self, label: str, face: Face) -> None:
        await self.send(label, is_button=True, face=face)
