"""Editing a message of the user's or a reply of the persona's."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage, MessageClassifier
from companion.conversation.chat.offers import FAULT, SUGGESTIONS, WAITING
from companion.conversation.remembering.noting import FactNoter
from companion.conversation.remembering.scrubbing import Scrubber
from companion.conversation.turn.turn import Turn, TurnPlan
from companion.conversation.turn_runner import TurnRunner
from companion.core.domain.media import Picture, VoiceNote
from companion.core.domain.memories import FactKind, Origin
from companion.core.domain.messages import Message, ReplyStatus, check_message
from companion.core.domain.reminders import Reminder
from companion.core.errors import InputError
from companion.core.events import ACTION, DRAFT, Erased, Events, MemoryChanged
from companion.memory.forgetting import deletion
from companion.memory.memory import Memory
from companion.store.queries import edits, messages
from companion.tools.reminders.book import ReminderBook

ANSWER_WITHIN = 60  # messages


class MessageEditor:
    """Gives a message new words, and erases the old ones with all that was drawn from them."""

    def __init__(
        self,
        chat: Chat,
        classifier: MessageClassifier,
        turns: TurnRunner,
        noter: FactNoter,
        memory: Memory,
        reminders: ReminderBook,
        scrubber: Scrubber,
        events: Events,
    ) -> None:
        self._chat = chat
        self._classifier = classifier
        self._turns = turns
        self._noter = noter
        self._memory = memory
        self._reminders = reminders
        self._scrubber = scrubber
        self._events = events
        self._run = memory.database.run

    async def edit(self, message: Message, text: str) -> ClassifiedMessage | None:
        """Returns the edited message if it is to be answered, as a new one would be."""
        check_message(text, may_be_empty=isinstance(message.media, Picture))
        old = next(iter(await self._run(messages.by_ids, [message.id])), None)
        if not old:
            raise InputError("That message is no longer in the chat, so it cannot be edited.")
        if not old.is_editable:
            raise InputError("A sticker, a reminder or a notice from the app cannot be edited.")
        if text.strip() == old.text.strip():
            return None
        new = replace(old, text=text, privacy=self._chat.privacy(old.privacy), is_edited=True)
        self._turns.interrupt("a message was edited")  # its answer may repeat the old words
        try:
            if old.is_user:
                return await self._edit_own(old, new)
            await self._store(replace(new, media=None))
            return None
        finally:
            self._turns.resume()

    async def _edit_own(self, old: Message, new: Message) -> ClassifiedMessage | None:
        was, now = await self._classifier.classify_stored([old, new])
        reminders = [each for each in await self._reminders.every() if each.source == old.id]
        is_last = [each.id for each in self._chat.history.from_user[-1:]] == [old.id]
        echoes = await self._run(deletion.echoes_of_edit, old, new.text)
        if not (reminders or _needs_answer(was, now, is_last=is_last)):
            await self._store(new, echoes, keeps_request=not was.classification.command)
            await self._noter.note_facts([now])
            return None

        new = replace(new, status=ReplyStatus.OPEN)
        replies, others = await self._answer_to(old, reminders) if is_last else (set(), [])
        await self._reminders.cancel(*reminders)
        await self._store(new, echoes | replies, keeps_request=not was.classification.command)
        await self._chat.history.react(new, "")
        await self._hand_back(others, without=new)
        return replace(now, message=new)

    async def _answer_to(
        self, message: Message, cancelled: Sequence[Reminder]
    ) -> tuple[set[int], list[Message]]:
        """The ids of the bubbles that answered a message, and the others that they answered too.

        One that reports what a tool did stays, as that is not undone.
        """
        replies, asked = set(), set()
        for later in await self._run(messages.page_after, message, ANSWER_WITHIN):
            why = await self._run(messages.why, later.id)
            if message.id in why.answers and (cancelled or not why.tools):
                replies.add(later.id)
                asked |= {*why.answers} - {message.id}
        return replies, await self._run(messages.by_ids, asked)

    async def _store(
        self, new: Message, replies: Collection[int] = (), *, keeps_request: bool = False
    ) -> None:
        """With `keeps_request`, a "remember that" which pointed at it holds for the new words."""
        chat = self._chat
        outdated = await self._run(edits.apply, new, replies)
        await chat.history.reword(new)
        await self._memory.indexer.remove(chat.id, replies)
        asked_for = (fact for fact in outdated if fact.origin is Origin.USER)
        if keeps_request and any(fact.kind is not FactKind.BOUNDARY for fact in asked_for):
            await self._memory.recorder.remember(replace(new, text=new.wording), None)
        await chat.load()
        self._turns.clear_caches()
        self._turns.reword(new)
        chat.offers.withdraw(FAULT, SUGGESTIONS, WAITING, ACTION, DRAFT)
        self._events.emit(Erased(chat.id))
        self._events.emit(MemoryChanged(chat.id))
        await self._scrubber.scrub(chat.write_lock)

    async def _hand_back(self, reopened: Sequence[Message], *, without: Message) -> None:
        """Leaves the current turn with all that is owed an answer, but for the edited message."""
        await self._chat.history.mark(reopened, ReplyStatus.OPEN)
        owed = {each.message.id: each for each in self._turns.current.unanswered}
        owed |= {each.message.id: each for each in await self._classifier.classify_stored(reopened)}
        left = [owed[each] for each in sorted(owed) if each != without.id]
        self._turns.replace_current(Turn(left, TurnPlan(follows_up=True)))


def _needs_answer(was: ClassifiedMessage, now: ClassifiedMessage, *, is_last: bool) -> bool:
    """An older message keeps its answer, unless it had none, is a command or is alarming."""
    old, meaning = was.message, now.classification
    if meaning.crisis:  # which is met wherever it is said, and once
        return not was.classification.crisis
    had_no_words = isinstance(old.media, VoiceNote) and not old.text
    is_owed = old.status in {ReplyStatus.OPEN, ReplyStatus.UNHEARD} or had_no_words
    is_new_concern = meaning.concern and not was.classification.is_alarming
    return is_last or is_owed or is_new_concern or bool(meaning.command)
