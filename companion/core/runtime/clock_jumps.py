"""Tells from two jumps of the clock that the first was a mistake.

One jump proves nothing: a year ahead looks just like a year away. Only coming back shows it.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

SHORTEST_JUMP = timedelta(days=2)
DOUBTED_FOR = timedelta(days=14)  # a clock that has run so long since its jump is believed
SUSPECT_LEAP = timedelta(days=28)  # a wrong month or year, and longer than most holidays
SLACK = timedelta(hours=2)


@dataclass(frozen=True)
class Jump:
    """Two readings of the clock, one after the other, that lie far apart."""

    left_at: datetime
    arrived_at: datetime

    @property
    def is_forward(self) -> bool:
        return self.arrived_at > self.left_at

    @property
    def is_suspect(self) -> bool:
        """Whether it leads so far ahead that a wrong clock is as likely as time away."""
        return self.arrived_at - self.left_at >= SUSPECT_LEAP

    def is_undone_by(self, later: "Jump") -> bool:
        """Whether the later jump leads back to where this one left."""
        if later.is_forward == self.is_forward or later.arrived_at < self.left_at - SLACK:
            return False
        return not self.is_forward or later.arrived_at < self.arrived_at

    @property
    def whole_years(self) -> timedelta | None:
        """Its length less the time that really passed, if it seems to have changed the year."""
        years = round((self.arrived_at - self.left_at) / timedelta(days=365.25))
        same_date = self.arrived_at - relativedelta(years=years)
        fits = years and -SLACK <= same_date - self.left_at <= DOUBTED_FOR
        return self.arrived_at - same_date if fits else None

    @property
    def length(self) -> timedelta:
        return self.whole_years or self.arrived_at - self.left_at


@dataclass(frozen=True)
class Correction:
    """A stretch of wrong dates, and what to add to them."""

    since: datetime
    until: datetime
    shift: timedelta
