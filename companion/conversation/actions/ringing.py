"""Rings each reminder once, whatever the presence or the hour."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import partial

from companion.conversation.actions.held_rings import HeldRings
from companion.conversation.chat.chat import Chat
from companion.core.domain.classification import ENGLISH
from companion.core.domain.messages import Face, Form, Kind
from companion.core.domain.reminders import ELAPSED, SNOOZE, Due, Reminder
from companion.core.domain.why import Author, Why
from companion.core.errors import StorageError
from companion.core.events import RING, Action, Erased, Event, Events, RemindersChanged
from companion.core.language.dates import say_moment
from companion.core.language.repertoire import fill
from companion.core.offers import Offers
from companion.core.runtime.clock import Clock, local
from companion.core.runtime.clock_jumps import Jump
from companion.store.database import Database
from companion.store.queries import clock_jumps, reminders
from companion.tools.reminders.book import ReminderBook
from companion.tools.reminders.formatting import say_due
from companion.tools.reminders.recurrence import following

LATE_AFTER = timedelta(minutes=1)
# A timer stands still while the computer sleeps, so the wall clock is looked at this often.
NEAR, NEAR_TICK, FAR_TICK = timedelta(hours=1), 4, 60
REREAD_AFTER = timedelta(hours=1)  # for a change of zone


class Ringer:
    """Waits for the next reminder of any chat, and posts it."""

    def __init__(
        self,
        book: ReminderBook,
        chat: Callable[[int], Chat],
        check_clock: Callable[[], Awaitable[Jump | None]],
        database: Database,
        clock: Clock,
        events: Events,
        offers: Offers,
    ) -> None:
        self._check_clock = check_clock
        self._run = database.run
        self._book = book
        self._clock = clock
        self._events = events
        self._offers = offers
        self._chat = chat
        self._held = HeldRings(events, offers)
        self._changed = asyncio.Event()
        events.listen(self._on_event)

    async def run(self) -> None:
        """Rings each reminder as it falls due, until it is cancelled."""
        while True:
            self._changed.clear()
            try:
                standing = await self.ring_what_is_due()
            except StorageError as error:
                self._offers.tell(RING, f"A reminder cannot ring. {error}")
                await asyncio.sleep(FAR_TICK)
            else:
                await (self._wait_for(standing[0]) if standing else self._changed.wait())

    async def ring_what_is_due(self) -> list[Reminder]:
        """Rings them, and returns those that are still to come."""
        self._held.doubt(await self._check_clock())
        while standing := sorted(await self._book.every(), key=self._held.rings_at):
            if self._held.rings_at(standing[0]) > self._clock.now():
                break
            await self._ring(standing[0])
        self._held.ask_about(standing)
        return standing

    async def _wait_for(self, reminder: Reminder) -> None:
        clock, rings_at = self._clock, self._held.rings_at(reminder)
        until = min(rings_at, clock.now() + REREAD_AFTER)
        while not self._changed.is_set() and (left := (until - clock.now()).total_seconds()) > 0:
            tick = NEAR_TICK if rings_at - clock.now() < NEAR else FAR_TICK
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(left, tick) + 1e-3):
                    await self._changed.wait()

    async def _ring(self, reminder: Reminder) -> None:
        chat = self._chat(reminder.chat)
        async with chat.write_lock:
            if reminder not in await self._book.every():
                return  # changed or forgotten while this waited for the lock
            now, line = self._clock.now(), partial(chat.line, language=reminder.language)
            text = f"⏰ {reminder.what or line('ring_alarm')}"
            if now - reminder.due.at > LATE_AFTER:
                text += f" ({fill(line('ring_late'), when=_say_missed(reminder, now))})"
            level = chat.privacy(reminder.privacy)
            why = Why(
                Author.TOOL,
                recalled=(reminder.source,) if reminder.source else (),
                tools=("reminders",),
            )
            advance = partial(
                reminders.move, reminder=reminder.id, due=following(reminder.due, now)
            )
            before = await self._run(reminders.snapshot, reminder.id)
            ring = await chat.post(Kind.REMINDER, text, level, Form.NUDGE, why, alongside=advance)
            await self._run(clock_jumps.keep_rung, before, ring.id)
            chat.recent_rings.note(reminder)

        async def press(face: Face) -> None:
            async with chat.write_lock:
                await snooze(chat, self._book, self._clock.now(), SNOOZE, face)

        buttons = Action(line("button_snooze"), run_from=press), Action(line("button_done"))
        chat.offers.make(RING, "", *buttons, privacy=level)
        self._events.emit(RemindersChanged())

    def _on_event(self, event: Event) -> None:
        if isinstance(event, RemindersChanged | Erased):
            self._changed.set()


def _say_missed(reminder: Reminder, now: datetime) -> str:
    if reminder.language == ENGLISH:
        return say_moment(reminder.due.at, local(now).date())
    return say_due(Due(reminder.due.at), now, reminder.language)


async def snooze(
    chat: Chat, book: ReminderBook, now: datetime, delay: timedelta, face: Face | None = None
) -> None:
    """Sets one more ring of what just rang, apart from any that repeats."""
    due, language = Due(now + delay, anchor=ELAPSED), ENGLISH
    for rung in chat.recent_rings.lately:
        language = (await book.copy(rung, due, rung.privacy)).language
    line = fill(chat.line("reminder_snoozed", language), when=say_due(due, now, language))
    why = Why(Author.TOOL, tools=("reminders",))
    await chat.post(Kind.BURST, line, chat.privacy(), Form.INFO, why, face=face)
