"""Carries out a request about reminders, and says what was done or asks what is missing."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from companion.conversation.actions.reminder_thread import (
    ReminderThread,
    Step,
    TimeQuestion,
    WhichQuestion,
    WordsQuestion,
)
from companion.conversation.actions.ringing import snooze
from companion.conversation.chat.chat import Chat
from companion.core.domain.messages import Form, Kind, Message, Privacy
from companion.core.domain.reminders import Due, Reminder
from companion.core.domain.why import Author, Why
from companion.core.errors import InputError
from companion.core.events import REMINDING, Action, Events
from companion.core.language.repertoire import fill
from companion.core.language.text import shortened
from companion.core.runtime.clock import Clock
from companion.tools.reminders.book import ReminderBook
from companion.tools.reminders.formatting import describe, say_due
from companion.tools.reminders.parsing import requests
from companion.tools.reminders.parsing.later_times import completed, moved_with_event
from companion.tools.reminders.parsing.requests import Meant
from companion.tools.reminders.recurrence import ring_on
from companion.tools.reminders.timing.reader import read_timing

MAX_LISTED, MAX_BUTTONS = 12, 4

OnReminders = Callable[[Sequence[Reminder]], Awaitable[None]]


class ReminderChanges:
    """Acts on the requests of one message, and on the answers to what it then asks."""

    def __init__(
        self,
        chat: Chat,
        book: ReminderBook,
        thread: ReminderThread,
        message: Message,
        sent_at: datetime,
        clock: Clock,
        events: Events,
    ) -> None:
        self._chat = chat
        self._book = book
        self._thread = thread
        self._message = message
        self._sent_at = sent_at
        self._clock = clock
        self._events = events

    def step_for(self, request: requests.Request) -> Step:
        match request:
            case requests.SetReminder():
                return partial(self._set, request)
            case requests.ListReminders(only):
                return partial(self._list, only)
            case requests.CancelReminder(meant):
                then = partial(self._cancel, request)
                return partial(self._with_meant, meant, "reminder_asks_cancel", then)
            case requests.ChangeReminder(Meant((reminder,), is_sure=False, is_guess=False), to) if (
                to
            ):
                return partial(self._offer_change, request, reminder)
            case requests.ChangeReminder(meant):
                then = partial(self._change, request)
                return partial(self._with_meant, meant, "reminder_asks_change", then)
            case requests.RenameReminder(reminder, ""):
                return partial(self._ask_for_words, reminder)
            case requests.RenameReminder(reminder, what, due):
                return partial(self._rename, reminder, due, what)
            case requests.Unclear(reminder):
                return partial(self._ask_what_to_do, reminder)
            case requests.Snooze(delay) if self._chat.recent_rings.lately:
                return partial(snooze, self._chat, self._book, self._clock.now(), delay)
            case requests.Snooze():
                return partial(self.tell, "nothing_to_snooze")
            case requests.Silence():
                return partial(self.tell, "ring_silenced")
            case requests.Undo():
                return self._undo

    async def run(self, *steps: Step) -> None:
        for step in steps:
            try:
                await step()
            except InputError as error:
                await self.say(str(error))
        self._events.step("tool.ran", tool="reminders")

    async def settle_time(self, question: TimeQuestion, task: str = "") -> None:
        """Goes ahead if there is one time, and otherwise asks."""
        if len(question.options) == 1:
            await question.then(question.options[0], task)
            return
        asks = "reminder_asks_which_time" if question.options else "reminder_asks_when"
        await self._ask_time(question, asks, task)

    async def _ask_time(
        self, question: TimeQuestion, asks: str, task: str = "", *about: Reminder
    ) -> None:
        now, self._thread.question = self._clock.now(), question
        labels = {say_due(due, now, self._thread.language): due for due in question.options}
        await self.tell(asks, *about, is_new=False, when=" / ".join(labels))
        steps = {label: partial(question.then, due, task) for label, due in labels.items()}
        self._offer(steps, *about)

    async def tell(
        self, situation: str, *about: Reminder, is_new: bool = False, **slots: str
    ) -> None:
        named = "; ".join(self._describe(each, is_new=is_new) for each in about)
        await self.say(fill(self.line(situation), reminder=named, **slots), *about)

    async def say(self, text: str, *about: Reminder, kind: Kind = Kind.BURST) -> None:
        # One from another chat may be shown here, but must not become part of this one's prompts.
        levels = (r.privacy if r.chat == self._chat.id else Privacy.PRIVATE for r in about)
        sources = tuple(each.source for each in about if each.source)
        asked = self._thread.asked or self._message
        why = Why(Author.TOOL, answers=(asked.id,), recalled=sources, tools=("reminders",))
        await self._chat.post(kind, text, self._chat.privacy(*levels), Form.INFO, why)

    def line(self, situation: str) -> str:
        return self._chat.line(situation, self._thread.language)

    async def _set(self, request: requests.SetReminder) -> None:
        origin = request.source or self._message
        source, level = origin.id, self._chat.privacy(origin.privacy, self._message.privacy)

        async def add(due: Due, task: str) -> None:
            if request.copies:
                added = await self._book.copy(request.copies, due, self._message.privacy)
            else:
                answer = self._thread.asked if task and not request.what else None
                is_private = self._chat.privacy(level) is Privacy.PRIVATE
                added = await self._book.add(
                    self._chat.id,
                    request.what or task,
                    due,
                    Privacy.PRIVATE if is_private else origin.privacy,
                    answer.id if answer else source,
                    self._thread.language,
                )
            self._thread.discuss(added)
            self._thread.undo = None
            await self.tell("reminder_set", added, is_new=True)

        read = partial(completed, request)
        question = TimeQuestion(request.timing.options, read, add, is_for_new=True)
        if request.is_sure:
            await self.settle_time(question)
        else:
            await self._ask_time(replace(question, is_offer=True), "reminder_offers")

    async def _ask_what_to_do(self, reminder: Reminder) -> None:
        meant = Meant((reminder,))
        self._thread.discuss(reminder)
        await self.tell("reminder_asks_what", reminder)
        steps = {
            self.line("button_move"): self.step_for(requests.ChangeReminder(meant, "")),
            self.line("button_cancel"): self.step_for(requests.CancelReminder(meant)),
        }
        self._offer(steps, reminder)

    async def _list(self, only: Sequence[Reminder]) -> None:
        standing = only or await self._book.every()
        shown, more = standing[:MAX_LISTED], str(len(standing) - MAX_LISTED)
        lines = [self._describe(each) for each in shown]
        lines += [fill(self.line("reminders_more"), count=more)] * (len(standing) > MAX_LISTED)
        self._thread.discussed = []  # "the second one" now counts down this list
        self._thread.discuss(*shown)
        await self.say("\n".join(lines) or self.line("reminders_none"), *shown)

    async def _with_meant(self, meant: Meant, asks: str, then: OnReminders) -> None:
        found = meant.reminders
        if not found:
            await self.tell("reminder_not_found")
        elif meant.is_sure and (meant.is_all or len(found) == 1):
            await then(found)
        elif meant.is_all and len(found) > 1 and asks == "reminder_asks_cancel":
            self._thread.question = WhichQuestion(found, then, is_of_all=True)
            await self.tell("reminders_ask_all", count=str(len(found)))
            self._offer({self.line("button_cancel_all"): partial(then, found)})
        else:
            shown = found[:MAX_BUTTONS]
            self._thread.question = WhichQuestion(found, then)
            asks = asks if len(found) == 1 else "reminder_asks_which"
            await self.tell("reminder_asks_instead" if meant.is_guess else asks)
            labels = (self._describe(replace(e, what=shortened(e.what, 40))) for e in shown)
            steps = (partial(then, [each]) for each in shown)
            self._offer(dict(zip(labels, steps, strict=True)), *shown)

    async def _cancel(self, request: requests.CancelReminder, found: Sequence[Reminder]) -> None:
        days, privacy = request.meant.days, self._chat.privacy()
        ended = [each for each in found if not (days and each.due.rule)]
        await self._book.cancel(*ended)
        skipped = [await self._book.skip(e, days, privacy) for e in found if e not in ended]
        self._thread.discuss(*skipped)
        self._thread.ended = ended[0] if len(ended) == 1 else None
        self._thread.undo = partial(self._put_back, found)
        if skipped:
            await self.tell("reminder_skipped", *skipped)
        if len(ended) > MAX_BUTTONS:
            await self.tell("reminders_cancelled")
        elif ended:
            await self.tell(
                "reminder_finished" if request.is_done else "reminder_cancelled", *ended
            )

    async def _change(self, request: requests.ChangeReminder, found: Sequence[Reminder]) -> None:
        for reminder in found:
            self._thread.discuss(reminder)
            await self.settle_time(self._new_time(request, reminder))
        if not self._thread.question and not request.meant.days:
            self._thread.undo = partial(self._put_back, found)

    async def _offer_change(self, request: requests.ChangeReminder, reminder: Reminder) -> None:
        """Asks whether to move it, with the new time on the button."""
        self._thread.discuss(reminder)
        question = replace(self._new_time(request, reminder), is_offer=True)
        if question.options:
            await self._ask_time(question, "reminder_offers_move", "", reminder)
        else:
            await self._ask_what_to_do(reminder)

    def _new_time(self, request: requests.ChangeReminder, reminder: Reminder) -> TimeQuestion:
        rings = (ring_on(reminder.due, day) for day in request.meant.days if reminder.due.rule)
        ring = next(filter(None, rings), None)
        base = reminder.due
        if ring or request.stops_repeating:
            base = Due((ring or base).at, anchor=base.anchor)

        async def move(due: Due, task: str) -> None:
            moved = replace(reminder, due=due)
            if ring:
                moved = await self._book.move_once(reminder, ring, due, self._chat.privacy())
            else:
                await self._book.move(reminder, due, self._chat.privacy())
                self._thread.undo = partial(self._put_back, [reminder])
            self._thread.discuss(moved)
            await self.tell("reminder_moved", moved, is_new=True)

        def read(to: str, now: datetime) -> Sequence[Due]:
            if request.is_implied and (dues := moved_with_event(reminder, to, now)):
                return dues
            return read_timing(to, now, is_alarm=not reminder.what, base=base).options

        keeps_time = request.stops_repeating and not request.to
        options = [base] if keeps_time else read(request.to, self._sent_at)
        return TimeQuestion(options, read, move, is_for_new=False)

    async def _ask_for_words(self, reminder: Reminder) -> None:
        self._thread.discuss(reminder := await self._as_it_stands(reminder))
        self._thread.question = WordsQuestion(partial(self._rename, reminder, None))
        await self.tell("reminder_asks_words", reminder)

    async def _rename(self, reminder: Reminder, due: Due | None, what: str) -> None:
        """Sets it anew from the latest message, so that forgetting the new words takes it too."""
        reminder, source = await self._as_it_stands(reminder), self._thread.asked or self._message
        privacy = Privacy.strictest([reminder.privacy, source.privacy])
        renamed = replace(reminder, what=what, source=source.id, privacy=privacy)
        added = await self._book.copy(renamed, due or reminder.due, privacy)
        if added.id != reminder.id:
            await self._book.cancel(reminder)
        self._thread.discuss(added)
        await self.tell("reminder_moved", added)

    async def _as_it_stands(self, reminder: Reminder) -> Reminder:
        """The same message may have moved it."""
        return next((each for each in await self._book.every() if each.id == reminder.id), reminder)

    async def _undo(self) -> None:
        undo, self._thread.undo = self._thread.undo, None
        if undo:
            await undo()

    async def _put_back(self, before: Sequence[Reminder]) -> None:
        restored = [await self._book.put_back(each) for each in before]
        self._thread.discuss(*restored)
        await self.tell("reminder_restored", *restored[:MAX_LISTED])

    def _describe(self, reminder: Reminder, *, is_new: bool = False) -> str:
        now, language = self._clock.now(), self._thread.language
        return describe(reminder.what, reminder.due, now, language, is_new=is_new)

    def _offer(self, steps: Mapping[str, Step], *about: Reminder) -> None:
        async def press(step: Step | None) -> None:
            async with self._chat.write_lock:
                self._thread.question, self._thread.messages_since = None, 0
                if step:
                    await self.run(step)

        if steps:
            choices = {**steps, self.line("button_never_mind"): None}
            actions = (Action(label, partial(press, step)) for label, step in choices.items())
            level = self._chat.privacy(*(each.privacy for each in about))
            self._chat.offers.make(REMINDING, "", *actions, privacy=level)
