"""Reminders in the chat. The app answers these itself, at once, whatever the presence."""

from dataclasses import replace
from functools import partial

import regex

from companion.conversation.actions.reminder_changes import ReminderChanges
from companion.conversation.actions.reminder_hints import ReminderHints
from companion.conversation.actions.reminder_thread import (
    Question,
    ReminderThread,
    Step,
    TimeQuestion,
    WhichQuestion,
    WordsQuestion,
)
from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage, MessageClassifier
from companion.conversation.reply_models.selection import ReplyModels
from companion.core.domain.classification import ENGLISH, Intent, MemoryIntent, Mood
from companion.core.domain.messages import Kind, ReplyStatus
from companion.core.events import REMINDING, RING, Events
from companion.core.runtime.clock import Clock
from companion.memory.forgetting.tokens import has_label
from companion.memory.indexer import Indexer
from companion.reflex.forget_wording import forget_language
from companion.tools.reminders.book import ReminderBook
from companion.tools.reminders.inference.reader import is_a_question, understand
from companion.tools.reminders.languages.translation import (
    FOREIGN,
    Translation,
    language_of,
    translate,
)
from companion.tools.reminders.parsing import answers, requests
from companion.tools.reminders.parsing.dialogue import IT_LASTS, Dialogue
from companion.tools.reminders.parsing.politeness import trimmed
from companion.tools.reminders.parsing.references import find_meant, read_reference
from companion.tools.reminders.timing.reader import LONGEST_REQUEST

_HANGS_ON_SOMETHING = regex.compile(r"(?i)\b(?:before|after|when)\b")


class ReminderRequests:
    """Takes the messages that ask something of the reminders, or answer a question about one."""

    def __init__(
        self,
        chat: Chat,
        book: ReminderBook,
        models: ReplyModels,
        indexer: Indexer,
        classifier: MessageClassifier,
        clock: Clock,
        events: Events,
    ) -> None:
        self._models = models
        self._clock = clock
        self._events = events
        self._chat = chat
        self._book = book
        self._hints = ReminderHints(indexer, classifier)
        self._thread = ReminderThread()

    async def take(self, incoming: ClassifiedMessage) -> bool:
        """Handles a message about reminders. Returns whether it needs no other answer."""
        message, meaning, sent_at = incoming.message, incoming.classification, incoming.at
        if self._thread.is_over(sent_at):
            self.clear_caches()
        thread, text = self._thread, message.text[: LONGEST_REQUEST + 1]
        said = translate(text, language_of(text, meaning.language, thread.language))
        dialogue = thread.dialogue(self._chat, await self._book.every(), message, sent_at)
        dialogue = replace(dialogue, language=said.language, was_asked=self._has_model_asked)
        dialogue = replace(dialogue, hints=await self._hints.read(said, meaning, dialogue))
        changes = ReminderChanges(
            self._chat, self._book, thread, message, sent_at, self._clock, self._events
        )
        asked = self._asked(said, dialogue, incoming)
        if not (steps := self._steps(asked, said, dialogue, incoming, changes)):
            thread.messages_since += 1
            return False
        self._chat.offers.withdraw(REMINDING)
        thread.asked, thread.asked_at, thread.language = message, sent_at, said.language
        thread.question, thread.messages_since = None, 0
        if meaning.is_alarming:  # which gets its own answer as well
            await changes.run(*steps)
            return False
        await changes.say(changes.line("on_it"), kind=Kind.REFLEX)
        # After a kill, an open message is taken again. Only setting does no harm a second time.
        if not all(isinstance(each, requests.SetReminder) for each in asked):
            await self._chat.history.mark([message], ReplyStatus.DONE)
        await changes.run(*steps)
        await self._chat.history.mark([message], ReplyStatus.DONE)
        return True

    def expire(self) -> None:
        """Lets old questions lapse. Call it each minute."""
        if self._thread.is_over(self._clock.now()):
            self.clear_caches()
        if not self._chat.recent_rings.lately:
            self._chat.offers.withdraw(RING)

    def clear_caches(self) -> None:
        self._thread = ReminderThread()
        self._chat.offers.withdraw(REMINDING)

    @property
    def _has_model_asked(self) -> bool:
        last = [each.text for each in self._chat.history.recent if not each.is_user][-1:]
        return bool(self._models.current and last and "?" in last[0])

    def _asked(
        self, said: Translation, dialogue: Dialogue, incoming: ClassifiedMessage
    ) -> list[requests.Request]:
        found, meaning = understand(said.text, dialogue), incoming.classification
        asked = [_in_own_words(each, said) for each in found if self._is_ours(each, incoming)]
        if meaning.command is MemoryIntent.FORGET:
            asked = [each for each in asked if not _means_erasing(each, said.text, dialogue)]
        return asked

    def _steps(
        self,
        asked: list[requests.Request],
        said: Translation,
        dialogue: Dialogue,
        incoming: ClassifiedMessage,
        changes: ReminderChanges,
    ) -> list[Step]:
        is_new = any(map(_is_plainly_new, asked))
        question = self._thread.question
        if not question or dialogue.messages_since > IT_LASTS:
            return list(map(changes.step_for, asked))
        may_answer = not (is_new or incoming.classification.is_alarming)
        if isinstance(question, WhichQuestion) and len(question.reminders) == 1:
            # An order with its own time does not agree to the time that was asked about.
            may_answer &= answers.is_yes(said.text) or not any(map(_is_a_whole_move, asked))
        if isinstance(question, WordsQuestion):
            may_answer &= not dialogue.messages_since and all(map(is_a_question, asked))
        if may_answer and (answer := _answer(question, said, dialogue, incoming, changes)):
            return [answer]
        is_left_unset = is_new and isinstance(question, TimeQuestion) and question.is_for_new
        notice: list[Step] = [partial(changes.tell, "reminder_unset")] if is_left_unset else []
        return [*notice, *map(changes.step_for, asked)]

    def _is_ours(self, request: requests.Request, incoming: ClassifiedMessage) -> bool:
        meaning, text = incoming.classification, incoming.message.text
        match request:
            case requests.SetReminder() if request.is_inferred or not request.is_sure:
                # A provider reads any wording, and has a tool to set it with.
                is_grave = meaning.mood is Mood.GRAVE or meaning.is_alarming
                is_bad_news = meaning.move.is_sympathetic and not (meaning.topic or request.is_sure)
                return not (self._models.cloud or is_grave or is_bad_news)
            case requests.Unclear() | requests.RenameReminder(what=""):
                return not (meaning.command or meaning.mood.hurts)
            case requests.SetReminder(timing=timing) if self._models.cloud and not timing.options:
                # The provider can look up "before my train", and reads other languages in full.
                return not _HANGS_ON_SOMETHING.search(text) and meaning.language == ENGLISH
            case requests.CancelReminder() | requests.ChangeReminder():
                # Bad news is not answered with an errand, nor is a crisis read as one.
                is_grave = meaning.is_alarming or meaning.mood is Mood.GRAVE
                is_grave |= meaning.mood.hurts and request.is_implied and not request.meant.is_sure
                is_plain = not request.is_implied and request.meant.is_sure
                return not is_grave or (is_plain and not meaning.crisis) or "remind" in text.lower()
            case requests.Snooze():  # "5 more minutes" is one only after a ring
                return bool(self._chat.recent_rings.lately) or "snooze" in text.lower()
        return True


def _is_plainly_new(request: requests.Request) -> bool:
    return (
        isinstance(request, requests.SetReminder) and request.names_task and not request.is_inferred
    )


def _is_a_whole_move(request: requests.Request) -> bool:
    if not isinstance(request, requests.ChangeReminder):
        return False
    return bool(request.to) and request.meant.is_sure and not request.is_implied


def _means_erasing(request: requests.Request, text: str, dialogue: Dialogue) -> bool:
    """Whether it only sounds like a cancellation: "forget everything", "forget the alarm code"."""
    if not isinstance(request, requests.CancelReminder) or "remind" in text.lower():
        return False
    is_plain = request.meant.is_all or forget_language(text) is not None
    return has_label(text) or (is_plain and not read_reference(text, dialogue).names_a_reminder)


def _answer(
    question: Question,
    said: Translation,
    dialogue: Dialogue,
    incoming: ClassifiedMessage,
    changes: ReminderChanges,
) -> Step | None:
    """Reads the message as the answer to an open question."""
    text = said.text
    is_new = isinstance(question, TimeQuestion) and question.is_for_new
    if not is_new and answers.orders_cancelling(text):
        return None
    if not dialogue.messages_since and answers.is_no(text):
        return partial(changes.tell, "reminder_dropped" if is_new else "reminder_left")
    if isinstance(question, WordsQuestion):
        is_words = answers.is_a_task(text, dialogue)
        return partial(question.then, trimmed(said.original)) if is_words else None
    if isinstance(question, WhichQuestion):
        return _picked(question, text, dialogue)
    if (
        len(question.options) == 1
        and answers.is_yes(text)
        and not (dialogue.messages_since or regex.search(r"\d", text))
    ):
        return partial(question.then, question.options[0], "")
    if due := answers.chosen_time(text, question.options, dialogue.now):
        return partial(question.then, due, "")
    is_hello = incoming.classification.intent in {Intent.GREETING, Intent.FAREWELL}
    time, task = answers.time_in_answer(text, dialogue)
    if question.is_offer and (task or dialogue.messages_since or dialogue.hints.is_chat):
        return None  # they never asked for it, so talk of a time is no answer
    if not time or (is_hello and not regex.search(r"\d", text)):  # "night", "morning!"
        return None
    answered = replace(question, options=question.read(time, dialogue.now))
    return partial(changes.settle_time, answered, said.own_words(task))


def _picked(question: WhichQuestion, text: str, dialogue: Dialogue) -> Step | None:
    offered = tuple(question.reminders)
    if answers.is_yes(text) and (question.is_of_all or len(offered) == 1):
        return partial(question.then, offered) if dialogue.messages_since == 0 else None
    among = replace(dialogue, standing=offered, discussed=offered, latest=None)
    meant = find_meant(read_reference(text, among), among)
    is_picked = meant and meant.is_sure and (meant.is_all or len(meant.reminders) == 1)
    return partial(question.then, meant.reminders) if meant and is_picked else None


def _in_own_words(request: requests.Request, said: Translation) -> requests.Request:
    if isinstance(request, requests.SetReminder) and not (request.copies or request.source):
        return replace(request, what=said.own_words(request.what))
    if isinstance(request, requests.RenameReminder):
        is_whole = request.what in said.text
        what = said.own_words(request.what) if is_whole else request.what.replace(FOREIGN, "")
        return replace(request, what=what)
    return request
