"""Holds back the reminders that a leap of the clock has made overdue."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from companion.core.domain.reminders import Reminder
from companion.core.events import Action, Events, Offer, RemindersChanged
from companion.core.language.text import counted
from companion.core.offers import Offers
from companion.core.runtime.clock import local
from companion.core.runtime.clock_jumps import Jump
from companion.tools.reminders.recurrence import following

CLOCK = "clock"
HELD_FOR = timedelta(days=1)


class HeldRings:
    """A year ahead looks just like a year away, so it asks the user which it is.

    With no answer, the clock is believed after a day, or at the next start.
    """

    def __init__(self, events: Events, offers: Offers) -> None:
        self._events = events
        self._offers = offers
        self._doubted: Jump | None = None
        self._confirmed: Jump | None = None

    def doubt(self, jump: Jump | None) -> None:
        self._doubted = None if jump == self._confirmed else jump

    def rings_at(self, reminder: Reminder) -> datetime:
        """When it is due, unless it is held. One that repeats is not held past its next time."""
        if not self._doubted or reminder.due.at > self._doubted.arrived_at - HELD_FOR:
            return reminder.due.at
        until = self._doubted.arrived_at + HELD_FOR
        again = following(reminder.due, self._doubted.arrived_at)
        return min(until, again.at) if again else until

    def ask_about(self, standing: Sequence[Reminder]) -> None:
        """Asks whether the date is right, for as long as any of these is held."""
        held = sum(self.rings_at(each) > each.due.at for each in standing)
        if not (held and self._doubted):
            self._offers.withdraw(CLOCK)
            return
        day, gap = local(self._doubted.arrived_at), self._doubted.arrived_at - self._doubted.left_at
        text = (
            f"This computer's clock has moved on by {gap.days:,} days, to {day.day} {day:%B %Y}, "
            f"which makes {counted(held, 'reminder')} overdue. If that is wrong, put it right."
        )
        if not (asked := self._offers.about(CLOCK)) or asked.text != text:
            self._offers.make(Offer(CLOCK, text, (Action("The date is right", self._confirm),)))

    async def _confirm(self) -> None:
        self._confirmed, self._doubted = self._doubted, None
        self._events.emit(RemindersChanged())
