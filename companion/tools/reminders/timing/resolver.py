"""Turns a `TimeSpec` into the rings that it may mean, choosing the day and hour it left open."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta, weekday

from companion.core.domain.reminders import ELAPSED, Due
from companion.core.language.hours import DAY, minute_of
from companion.core.language.times.clock_rules import NOON
from companion.core.language.times.spec import TimeSpec
from companion.tools.reminders.recurrence import (
    Repeat,
    first_ring,
    moment_of,
    usual_wall_clock,
    wall_clock,
)
from companion.tools.reminders.timing.likely_hours import suited_to

DEFAULT_MINUTE = 9 * 60
_PART_TIMES = {"morning": 540, "lunch": 750, "afternoon": 900, "evening": 1080, "night": 1200}
PART_HOURS = {"morning": range(4, 12), "lunch": range(12, 14), "afternoon": range(12, 18)}
PART_HOURS |= {"evening": range(17, 23), "night": range(18, 24)}
NIGHT_ENDS = 6 * 60
EITHER_HALF = range(7 * 60, 9 * 60)  # before it, a bare hour is pm, and after it am
SHORTEST_REPEAT = timedelta(minutes=5)
FURTHEST_YEARS = 10
WORKING_WEEK = (0, 1, 2, 3, 4)
DAY_FIELDS = {"days", "weekday", "week", "month", "monthday", "days_on"}
_CLOCK_FIELDS = {"clock", "part", "half", "keeps_time"}
_PERIODS_IN_A_YEAR = {"MINUTELY": 525600, "HOURLY": 8760, "DAILY": 365, "WEEKLY": 52, "MONTHLY": 12}


@dataclass(frozen=True)
class TimeContext:
    """All that bears on a time besides its own words."""

    now: datetime
    task: str = ""
    is_alarm: bool = False
    base: Due | None = None
    zone: str = ""  # in which the hours are meant, if not the user's

    @property
    def wall(self) -> datetime:
        return wall_clock(self.now, self.zone)


def resolve(spec: TimeSpec, context: TimeContext) -> list[Due]:
    """Lists the rings that a spec may mean, likeliest first. None is past or too far off."""
    furthest = context.now + relativedelta(years=FURTHEST_YEARS, days=1)
    try:
        return [due for due in _in_its_zone(spec, context) if context.now < due.at <= furthest]
    except (ValueError, OverflowError):
        return []


def named_days(spec: TimeSpec, now: datetime) -> list[date]:
    """The days that a spec covers, such as the seven of "next week"."""
    if spec.week and spec.weekday is None:
        return [spec.week + timedelta(day) for day in range(7)]
    try:
        days = [] if spec.every else _days(spec, TimeContext(now), DAY - 1)
    except (ValueError, OverflowError):
        return []
    return days if spec.unit == "weekend" else days[:1]


def _in_its_zone(spec: TimeSpec, context: TimeContext) -> list[Due]:
    """Resolves it in the zone that it names, or else in that of the time that it changes."""
    base = context.base
    if spec.zone is not None or not (base and base.zone):
        return _rings(spec, replace(context, zone=spec.zone or ""))
    # They were told the time in both zones, so the nearer reading is the one that they mean.
    there = _rings(spec, replace(context, zone=base.zone))
    here = _rings(spec, replace(context, base=replace(base, anchor=""))) if spec.clock else []

    def distance(dues: list[Due]) -> timedelta:
        return min((dues[0].at - base.at) % timedelta(1), (base.at - dues[0].at) % timedelta(1))

    return min(filter(None, [there, here]), key=distance, default=[])


def _rings(spec: TimeSpec, context: TimeContext) -> list[Due]:
    known, base = spec.known.keys() - {"is_waking"}, context.base
    needs_base = known <= {"half", "keeps_time", "zone"}  # these only change a time
    if spec.is_unclear or spec.offset or not known or (needs_base and not base):
        return []
    if spec.shifts and base:
        known -= {"keeps_time"}
        is_its_day = spec.days == (wall_clock(base.at).date(),)  # "an hour later today"
        is_whole = known == {"shifts"} or (
            known == {"shifts", "days"} and is_its_day and not base.rule
        )
        return [_shifted(base, shift, context) for shift in spec.shifts if is_whole]
    if spec.elapsed is not None:
        return _after_delay(spec, context.now.replace(microsecond=0) + spec.elapsed)
    if spec.every or (base and base.rule):
        return _repeating(spec, context)
    return _once(spec, context)


def _after_delay(spec: TimeSpec, at: datetime) -> list[Due]:
    known = spec.known.keys() - {"is_waking", "elapsed", "zone"}
    if known == {"every"} and spec.every:
        return [Due(at, str(_anchored(_checked(Repeat(*spec.every)), wall_clock(at).date())))]
    return [] if known else [Due(at, anchor=ELAPSED)]


def _shifted(base: Due, shift: timedelta, context: TimeContext) -> Due:
    was = usual_wall_clock(base)
    at = base.at + shift if shift % timedelta(1) else moment_of(was + shift, base.zone)
    if not base.rule:
        return Due(at, anchor=base.anchor)
    repeat, start = Repeat.read(base.rule), wall_clock(at, base.zone)
    if days := (start.date() - was.date()).days:
        moved = tuple(sorted((day + days) % 7 for day in repeat.weekdays))
        repeat = replace(repeat, weekdays=moved, month=0, monthday=0)
    return first_ring(_anchored(repeat, start.date()), start, context.now, base.zone)


def _is_far_from_both_halves(spec: TimeSpec, base: Due | None) -> bool:
    """Whether the old hour says nothing of the new: 3pm does not, of "tomorrow at 8"."""
    if not (base and spec.clock and spec.clock.is_bare):
        return False
    is_afternoon = usual_wall_clock(base).hour in range(13, 18)
    return is_afternoon and spec.clock.minute >= EITHER_HALF.start


def _once(spec: TimeSpec, context: TimeContext) -> list[Due]:
    today, has_day = context.wall.date(), bool(spec.known.keys() & DAY_FIELDS)
    if has_day and not spec.week and _is_far_from_both_halves(spec, context.base):
        context = replace(context, base=None)
    minutes = _likely_minutes(spec, context, has_day=has_day)
    if spec.days == (today,) and minute_of(context.wall) < NIGHT_ENDS and minutes[0] >= DAY:
        minutes = [minutes[0] - DAY, *minutes]  # "tonight at 2", said at 1
    if has_day:
        days = _days(spec, context, minutes[-1])
        if context.base or len(days) > 1:
            choices = [[_at(day, m) for m in minutes] for day in days]
        else:
            choices = [[_at(day, m)] for day in days for m in minutes]
    elif context.base:
        day = usual_wall_clock(context.base).date()
        choices = [[_at(day + timedelta(later), m) for later in (0, 1) for m in minutes]]
    else:
        # An alarm is as likely to be for the morning as for later today.
        is_open = context.is_alarm and minutes[0] % DAY >= NOON
        meant = minutes if is_open else minutes[:1]
        choices = [[_at(today + timedelta(later), m % DAY) for later in (0, 1)] for m in meant]
    ahead = [[found for wall in walls if (found := _moments(wall, context))] for walls in choices]
    return [Due(at, anchor=context.zone) for moments in ahead if moments for at in moments[0]]


def _moments(wall: datetime, context: TimeContext) -> list[datetime]:
    """Lists the moments to come at a wall time: two, if a change of clocks skips or repeats it."""
    moments = {moment_of(wall.replace(fold=fold), context.zone) for fold in (0, 1)}
    return sorted(at for at in moments if at > context.now)


def _at(day: date, minute: int) -> datetime:
    return datetime.combine(day, time.min) + timedelta(minutes=minute)


def _days(spec: TimeSpec, context: TimeContext, minute: int) -> list[date]:
    today = context.wall.date()
    is_over = moment_of(_at(today, minute), context.zone) <= context.now
    soonest = today + timedelta(is_over and not spec.days_on)
    if spec.days:
        days = [] if spec.week or spec.month or spec.monthday else list(spec.days)
    elif spec.monthday is not None or spec.nth:
        months = [spec.month or today + relativedelta(day=1, months=n) for n in range(4)]
        days = [day for month in months for day in _in_month(spec, month) if day >= soonest][:1]
    elif spec.weekday is not None and not spec.month:
        days = [(spec.week or soonest) + relativedelta(weekday=spec.weekday)]
    elif spec.week and context.base:
        days = [spec.week + timedelta(usual_wall_clock(context.base).weekday())]
    elif spec.week and spec.keeps_time:
        days = [spec.week + timedelta(today.weekday())]
    else:
        days = []
    agreed = [day for day in days if spec.weekday in {None, day.weekday()}]
    return [day + timedelta(spec.days_on or 0) for day in agreed]


def _in_month(spec: TimeSpec, first: date) -> list[date]:
    if spec.nth and spec.weekday is not None:
        edge = 1 if spec.nth > 0 else 31
        return [first + relativedelta(day=edge, weekday=weekday(spec.weekday, spec.nth))]
    day = first + relativedelta(day=31 if spec.monthday == -1 else spec.monthday)
    return [day] if spec.monthday in {-1, day.day} else []


def _repeating(spec: TimeSpec, context: TimeContext) -> list[Due]:
    repeat, spec = _repeat_and_start(spec, context)
    has_day, has_clock = (bool(spec.known.keys() & each) for each in (DAY_FIELDS, _CLOCK_FIELDS))
    if repeat.step:
        if not (has_day or has_clock):
            return [Due(context.now.replace(microsecond=0) + repeat.step, str(repeat))]
        return [replace(due, rule=str(repeat)) for due in _once(spec, context)]
    minutes = _likely_minutes(spec, context, has_day=True)[: 1 if context.base else None]
    return [due for minute in minutes for due in _series(repeat, minute, spec, context)]


def _series(repeat: Repeat, minute: int, spec: TimeSpec, context: TimeContext) -> list[Due]:
    now, zone = context.now, context.zone
    if minute >= DAY and repeat.frequency != "DAILY":
        return []  # is midnight on fridays the start of the day or its end?
    minute %= DAY
    if spec.known.keys() & DAY_FIELDS:
        days = _days(spec, context, minute)
    elif context.base and not _starts_afresh(repeat, spec, context.base, now):
        days = [usual_wall_clock(context.base).date()]
    elif repeat.frequency == "DAILY" or repeat.weekdays or repeat.monthday:
        soonest = first_ring(replace(repeat, interval=1), _at(context.wall, minute), now, zone)
        days = [usual_wall_clock(soonest).date()]
    else:
        days = [context.wall.date()]
    return [first_ring(_anchored(repeat, day), _at(day, minute), now, zone) for day in days]


def _starts_afresh(repeat: Repeat, spec: TimeSpec, base: Due, now: datetime) -> bool:
    """Whether a changed series begins at its soonest ring, and not on the old one's next day."""
    is_daily = repeat == Repeat("DAILY", 1) and bool(base.rule) and not base.skipped
    is_under_way = is_daily and base.at - now <= timedelta(1)
    return is_under_way or bool(spec.every and (repeat.weekdays or repeat.monthday))


def _repeat_and_start(spec: TimeSpec, context: TimeContext) -> tuple[Repeat, TimeSpec]:
    """Splits a spec into its repeat rule, and what is left to say when that starts."""
    if not spec.every:
        repeat = Repeat.read(context.base.rule if context.base else "")
        is_moved = spec.known.keys() & DAY_FIELDS and len(repeat.weekdays) < 2
        return Repeat(repeat.frequency, repeat.interval) if is_moved else repeat, spec
    repeat = _checked(Repeat(*spec.every, weekdays=spec.weekdays or ()))
    if repeat.frequency == "MONTHLY" and spec.nth and spec.weekday is not None:
        rest = replace(spec, nth=None, weekday=None)
        return replace(repeat, nth=spec.nth, weekdays=(spec.weekday,)), rest
    if repeat.frequency == "MONTHLY" and spec.monthday is not None:
        if spec.monthday not in {-1, *range(1, 32)}:
            raise ValueError("no month has that day")
        return replace(repeat, monthday=spec.monthday), replace(spec, monthday=None)
    return repeat, spec


def _checked(repeat: Repeat) -> Repeat:
    if not 0 < repeat.interval <= _PERIODS_IN_A_YEAR.get(repeat.frequency, 1) * FURTHEST_YEARS:
        raise ValueError("too seldom")
    if repeat.step and repeat.step < SHORTEST_REPEAT:
        raise ValueError("too often")
    return repeat


def _anchored(repeat: Repeat, day: date) -> Repeat:
    """Spells out a repeat's day, so that a short month does not move the rings after it."""
    if repeat.weekdays or repeat.monthday:
        return repeat
    return {
        "WEEKLY": replace(repeat, weekdays=(day.weekday(),)),
        "MONTHLY": replace(repeat, monthday=day.day),
        "YEARLY": replace(repeat, month=day.month, monthday=day.day),
    }.get(repeat.frequency, repeat)


def _likely_minutes(spec: TimeSpec, context: TimeContext, *, has_day: bool) -> list[int]:
    """Lists the times of day that may be meant, in minutes, likeliest first.

    A night's small hours run on past a whole day.
    """
    if not spec.clock:
        return [_without_clock(spec, context)]
    minute = spec.clock.minute
    if spec.part == "night" and minute < NIGHT_ENDS - 60 * spec.clock.is_bare:
        return [minute + DAY]
    if not spec.clock.is_bare:
        return [minute]
    if spec.part or spec.half:
        is_am = spec.part == "morning" or spec.half == "am"
        return [minute if is_am or (spec.part == "lunch" and minute >= 660) else minute + NOON]
    return _either_half(minute, spec, context, has_day)


def _without_clock(spec: TimeSpec, context: TimeContext) -> int:
    kept = minute_of(usual_wall_clock(context.base) if context.base else context.wall)
    if spec.part:
        is_in_part = context.base and kept // 60 in PART_HOURS[spec.part]
        return kept if is_in_part else _PART_TIMES[spec.part]
    if spec.half and context.base:
        return kept % NOON + NOON * (spec.half == "pm")
    if spec.half == "pm":
        return _PART_TIMES["afternoon"]
    return kept if context.base or spec.keeps_time else DEFAULT_MINUTE


def _either_half(am: int, spec: TimeSpec, context: TimeContext, has_day: bool) -> list[int]:
    """Chooses between am and pm for a bare hour, or gives both, likeliest first."""
    both = [am, am + NOON]
    task = f"{context.task} wake" if spec.is_waking else context.task
    may_sleep_by_day = (
        spec.is_waking and not has_day and NIGHT_ENDS <= minute_of(context.wall) < NOON
    )
    suited = [] if may_sleep_by_day and am < NIGHT_ENDS else suited_to(task, both)
    if len(suited) == 1:
        return suited
    waking = [each for each in both if each >= NIGHT_ENDS]
    is_new_day = spec.known.keys() & DAY_FIELDS and am >= 10 * 60 and not context.is_alarm
    if context.base and not is_new_day:  # "saturday at 11" owes nothing to the old hour
        was = minute_of(usual_wall_clock(context.base))
        usable = both if context.is_alarm or was < NIGHT_ENDS or was - am <= 120 else waking
        return sorted(usable, key=lambda each: abs(each - was))
    if not has_day:
        now, usable = minute_of(context.wall), both if context.is_alarm else suited or waking
        return sorted(usable, key=lambda each: (each - now - 1) % DAY)
    if am >= (60 if context.is_alarm else EITHER_HALF.stop):
        is_today = spec.days == (context.wall.date(),) and not spec.days_on
        return [am + NOON * (is_today and am <= minute_of(context.wall))]
    if am in EITHER_HALF and spec.weekdays == WORKING_WEEK:
        return [am]
    return suited or (both if am in EITHER_HALF else [am + NOON])
