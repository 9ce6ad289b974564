"""Keeps the reminders that are set."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from companion.core.domain.classification import ENGLISH
from companion.core.domain.messages import Privacy
from companion.core.domain.reminders import Due, Reminder
from companion.core.errors import InputError
from companion.core.events import Events, RemindersChanged
from companion.core.language.text import is_well_formed
from companion.core.offers import Offers
from companion.core.runtime.clock import Clock, local
from companion.store.database import Database
from companion.store.queries import reminders
from companion.tools.reminders.recurrence import Repeat, following

MAX_REMINDERS, LONGEST_REMINDER = 1000, 500
GRACE = timedelta(minutes=1)
MUST_BE_RUNNING = (
    "Reminders ring only while Companion is running, and the computer is awake. "
    "One that was missed rings at the next start."
)


class ReminderBook:
    """Adds, moves and cancels reminders in the database, and announces each change."""

    def __init__(self, database: Database, clock: Clock, events: Events, offers: Offers) -> None:
        self._clock = clock
        self._run = database.run
        self._events = events
        self._offers = offers

    async def every(self) -> list[Reminder]:
        """All the reminders, soonest first."""
        return await self._run(reminders.every)

    async def add(
        self,
        chat: int,
        what: str,
        due: Due,
        privacy: Privacy,
        source: int | None = None,
        language: str = ENGLISH,
    ) -> Reminder:
        """Sets a reminder. Asking twice for the same one sets it once."""
        what, existing = " ".join(what.split()), await self.every()
        for reminder in existing:
            is_same_request = source and reminder.source == source
            # "In an hour" can end a moment later when it is read again after a kill.
            is_as_soon = is_same_request and abs(reminder.due.at - due.at) < GRACE
            is_same_time = reminder.due == (replace(due, at=reminder.due.at) if is_as_soon else due)
            if is_same_time and (reminder.what == what or is_same_request):
                return reminder
        self._check(due)
        if len(what) > LONGEST_REMINDER or not is_well_formed(what):
            raise InputError(f"A reminder holds up to {LONGEST_REMINDER} characters. Shorten it.")
        if len(existing) >= MAX_REMINDERS:
            raise InputError(f"The limit is {MAX_REMINDERS:,} reminders. Cancel some first.")
        reminder = await self._run(reminders.add, chat, what, due, privacy, source, language)
        self._events.emit(RemindersChanged())
        if reminder.id == 1:  # ids are never used again, so this is said once
            self._offers.tell("reminders", MUST_BE_RUNNING)
        return reminder

    async def move(self, reminder: Reminder, due: Due, privacy: Privacy) -> None:
        """Gives a reminder a new time. `privacy` is that of the words that gave it."""
        self._check(due)
        if reminder.id not in {each.id for each in await self.every()}:
            raise InputError("That one has rung, or is gone. Set a new one.")
        if privacy is Privacy.PRIVATE:
            await self._run(reminders.withhold, reminder.id)
        await self._run(reminders.move, reminder.id, due)
        self._events.emit(RemindersChanged())

    async def move_once(self, reminder: Reminder, ring: Due, to: Due, privacy: Privacy) -> Reminder:
        """Moves only one ring of a reminder, and returns the reminder that then makes it."""
        if not reminder.due.rule:
            await self.move(reminder, to, privacy)
            return replace(reminder, due=to)
        single = await self.copy(reminder, to, privacy)
        if Repeat.read(reminder.due.rule).step:  # which rings again that day
            await self.move(reminder, following(reminder.due, ring.at) or to, privacy)
        else:
            await self.skip(reminder, [local(ring.at).date()], privacy)
        return single

    async def skip(self, reminder: Reminder, days: Iterable[date], privacy: Privacy) -> Reminder:
        """Keeps a repeating reminder silent on those days."""
        due = replace(reminder.due, skipped=tuple(sorted({*reminder.due.skipped, *days})))
        due = following(due, due.at - GRACE) or due
        await self.move(reminder, due, privacy)
        return replace(reminder, due=due)

    async def copy(self, reminder: Reminder, due: Due, privacy: Privacy) -> Reminder:
        """Sets another with the same words and source. `privacy` is that of the request for it."""
        level, source = Privacy.strictest([privacy, reminder.privacy]), reminder.source
        return await self.add(reminder.chat, reminder.what, due, level, source, reminder.language)

    async def put_back(self, before: Reminder) -> Reminder:
        """Takes back the cancelling or moving of a reminder."""
        if before.id not in {each.id for each in await self.every()}:
            return await self.copy(before, before.due, before.privacy)
        await self.move(before, before.due, before.privacy)
        return before

    async def cancel(self, *cancelled: Reminder) -> None:
        await self._run(reminders.remove, [reminder.id for reminder in cancelled])
        self._events.emit(RemindersChanged())

    def _check(self, due: Due) -> None:
        if due.at < self._clock.now() - GRACE:
            raise InputError("That time has passed. Tell me another.")
