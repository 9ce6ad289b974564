"""Gives a statement's dates a meaning that lasts, and works out when a plan will be over."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import regex
from dateutil.relativedelta import relativedelta

from companion.core.language.dates import WEEKDAYS
from companion.core.language.text import words
from companion.core.language.times.prose import Period, find_dates, find_time
from companion.core.language.vocabulary import PAST_FORMS
from companion.core.runtime.clock import local, local_moment

EVENT_DURATION = timedelta(hours=1)
DEFAULT_EVENT_END = time(18)
# How long before its old day a plan may be moved to by "tuesday", and by "the 17th".
WEEKDAY_REACH, ORDINAL_REACH = timedelta(days=4), timedelta(days=14)

_FUTURE = regex.compile(r"(?i)\b(?:will|gonna|going to|next|tomm?orr?ow|tmrw?)\b")
_PREPOSITION = regex.compile(r"(?i)\b(?:of|since|until|till?|by|from|for|before|after|to) $")
_DENIED = regex.compile(r"(?i)\b(?:not|from|instead of|than) (?:\w+ )?$")
_TOWARDS = regex.compile(r"(?i)\b(?:to|for|until|till) (?:the )?$")
_EVERY_WEEK = regex.compile(
    r"(?i) (?:night|morning|evening|afternoon)s\b"
    r"|(?<=day) is my (?:day|morning|afternoon|evening|night)\b"
)
_BIRTHDAY = regex.compile(r"(?i)\b(?:birth|b-?)day(?:'?s| is)(?: on)?(?: the)? $")
_WEEKDAY_AND_DAY = regex.compile(  # of "monday 5th", the number says more
    rf"(?i)\b(?:on )?(?:{'|'.join(WEEKDAYS)}) (?:the )?(?=\d\d?(?:st|nd|rd|th)\b)"
)
_PAST = regex.compile(r"\w{2,}(?<!e)ed|didn'?t|wasn'?t")


class Dated(NamedTuple):
    """A text with absolute dates, and when what it tells of will be over, if it is yet to come."""

    text: str
    due: datetime | None


def dated(clause: str, said_at: datetime, *, is_plan: bool) -> Dated:
    clause = _WEEKDAY_AND_DAY.sub("on the ", clause)
    today, is_over = local(said_at).date(), _is_past(clause) and not is_plan
    dates = _periods(clause, today, past=is_over)
    if not (is_plan or is_over or _FUTURE.search(clause)):  # "my day off is friday" is every week
        dates = [when for when in dates if when.is_relative and not _is_bare_weekday(clause, when)]
    is_coming = any(when.first > today for when in dates) or (is_plan and not is_over)
    last_day = max((when.last for when in dates), default=today)
    has_a_day = dates or regex.search(r"(?i)\bat \d", clause)  # "the 7am train" is every day
    at = find_time(clause) if is_coming and has_a_day else None
    for when in reversed(dates):
        clause = _with_date_spelt(clause, when)
    if not (is_coming and (dates or at)) or last_day < today:
        return Dated(clause, None)
    if at and (written := find_time(clause)):
        start, end = written[1]
        day = "" if dates else f"{Period(today)} "
        clause = f"{clause[:start]}{day}at {at[0]:%H:%M}{clause[end:]}"
    ends = (
        local_moment(last_day, at[0]) + EVENT_DURATION
        if at
        else local_moment(last_day, DEFAULT_EVENT_END)
    )
    return Dated(clause, max(ends, said_at + EVENT_DURATION))


def rescheduled(plan: str, news: str, said_at: datetime) -> Dated | None:
    """A dated plan with the day or the time that the news gives it. None if it gives neither."""
    today = local(said_at).date()
    if not (old := next(iter(find_dates(plan, today, past=False)), None)):
        return None
    day, at, text = _new_day(news, today, old.first), find_time(news), plan
    if day:
        text = _with_date_spelt(plan, replace(day, span=old.span))
    if at and not _DENIED.search(news[: at[1][0]]):
        old_time = find_time(text)
        start, end = old_time[1] if old_time else (len(text), len(text))
        text = f"{text[:start].rstrip()} at {at[0]:%H:%M}{text[end:]}"
    return dated(text, said_at, is_plan=True) if text != plan else None


def with_absolute_dates(text: str, said_at: datetime) -> str:
    """Replaces relative dates, such as "tomorrow", with the dates that they meant."""
    for when in reversed(_periods(text, local(said_at).date(), past=_is_past(text))):
        if when.is_relative and not _is_bare_weekday(text, when):
            text = _with_date_spelt(text, when)
    return text


def _new_day(news: str, today: date, old: date) -> Period | None:
    """The day that the news names. A bare weekday or "the 17th" is the one near the old day."""
    news = regex.sub(r"(?i)\b(?:to|it'?s|is|now) (?=the \d+(?:st|nd|rd|th)\b)", "on ", news)
    for when in find_dates(news, today, past=False):
        spelt = news[slice(*when.span)]
        if _DENIED.search(news[: when.span[0]]) or when.first == today:
            continue
        is_ordinal = regex.fullmatch(r"(?i)(?:on )?(?:the )?\d+(?:st|nd|rd|th)", spelt)
        if not (is_ordinal or _is_bare_weekday(news, when)):
            return when
        earliest = max(today, old - (ORDINAL_REACH if is_ordinal else WEEKDAY_REACH))
        return next(iter(find_dates(f"on {spelt.removeprefix('on ')}", earliest, past=False)), when)
    return None


def _periods(text: str, today: date, *, past: bool) -> list[Period]:
    """The periods of a text, with "two years ago today" as one."""
    found: list[Period] = []
    coming = {when.span: when for when in find_dates(text, today, past=False)}
    for when in find_dates(text, today, past=past):
        is_yearly = _BIRTHDAY.search(text[: when.span[0]]) and regex.search(
            r"\d", text[slice(*when.span)]
        )
        if is_yearly or _EVERY_WEEK.match(text, when.span[1]):
            continue
        if _TOWARDS.search(text[: when.span[0]]):  # "pushed it to may 21"
            when = coming.get(when.span, when)
        before = found[-1] if found else None
        if before and before.unit == "year" and not text[before.span[1] : when.span[0]].strip():
            day = when.first + relativedelta(year=before.first.year)
            found[-1] = replace(when, first=day, span=(before.span[0], when.span[1]))
        else:
            found.append(when)
    return found


def _with_date_spelt(text: str, when: Period) -> str:
    start, end = when.span
    spelt = str(when)
    if _PREPOSITION.search(text[:start]):
        spelt = spelt.partition(" ")[2]
    return f"{text[:start]}{spelt}{text[end:]}"


def _is_bare_weekday(text: str, when: Period) -> bool:
    return bool(regex.fullmatch(r"(?i)(?:on )?(?!to|yester)\w+day", text[slice(*when.span)]))


def _is_past(text: str) -> bool:
    said = words(text)
    is_past = any(word in PAST_FORMS or _PAST.fullmatch(word) for word in said)
    return is_past and not ("have got" in " ".join(said) or _FUTURE.search(text))
