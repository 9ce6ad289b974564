"""Reads times that depend on an event: "dentist's at 3 tomorrow, remind me an hour before"."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import reduce

import regex

from companion.core.domain.reminders import Due
from companion.core.language.hours import minute_of
from companion.core.language.times.clock_rules import NOON
from companion.core.language.times.duration_rules import DURATION, OFFSET_RULES, duration_of
from companion.core.language.times.mentions import Mention, find_mentions, names_a_thing
from companion.core.language.times.spec import UNCLEAR, TimeSpec
from companion.core.language.times.tokens import joined, tokenize
from companion.tools.reminders.parsing.politeness import caseless
from companion.tools.reminders.recurrence import wall_clock
from companion.tools.reminders.timing import reader
from companion.tools.reminders.timing.reader import Timing, read_timing
from companion.tools.reminders.timing.resolver import DAY_FIELDS, TimeContext, resolve

SHORTLY = timedelta(hours=4)

_PAST = caseless(r"\b(?:was|were|had|went|did|forgot|missed|been|ago|yesterday|don'?t remind)\b")
_NEEDS = caseless(r"\b(?:needs?|takes?|give|gimme|wants?|says?|got|have|for|left|wait)\b")
_REFERS_BACK = caseless(r"\b(?:it|them|then|that)\b")
_RISING = caseless(r"\b(?:be|get|wake|am|i'?m) (?:up|awake)\b(?! for \w+ \d)|^up\b")
_EVENT = caseless(r"^(?:my|the|our) (\w+)|^(\w+)'s")


def split_time(text: str, now: datetime) -> tuple[str, str]:
    """Splits a text into its time words and the rest."""
    tokens, mentions = tokenize(text), _mentions(text, now)
    spans = (text[tokens[each.first].start : tokens[each.end - 1].end] for each in mentions)
    return " ".join(spans), reader.without_mentions(mentions, tokens, text)


def spec_of(text: str, now: datetime) -> TimeSpec:
    """Merges all that a text says about a time."""
    return _merged([mention.spec for mention in _mentions(text, now)])


def read_with_event(
    own: str, others: tuple[str, ...], context: TimeContext, *, has_task: bool
) -> Timing:
    """Reads the time in `own`, and takes what it leaves out from an event in the other clauses."""
    if any(each.spec.offset is not None for each in _mentions(own, context.now)):
        return _from_offset(own, others, context)
    timing = read_timing(own, context.now, is_alarm=context.is_alarm)
    clause, event = _event(others, context)
    spec = replace(spec_of(own, context.now), is_waking=None)
    if not event.known or _PAST.search(clause):
        return timing
    if not spec.known:
        is_its_time = not has_task or event.elapsed or (event.clock and _REFERS_BACK.search(own))
        return replace(timing, options=_at_event(event, clause, context) if is_its_time else ())
    if not has_task and spec == _day_only(spec) and event == TimeSpec(clock=event.clock):
        return replace(timing, options=_at_event(spec.over(event), clause, context))
    if len(timing.options) > 1 and (ahead := _just_before(timing.options, event, clause, context)):
        return replace(timing, options=ahead)
    if not timing.options or spec.elapsed or spec.weekdays or spec.known.keys() & DAY_FIELDS:
        return timing
    options = _filled_in(spec, event, timing.options, replace(context, task=own.lower()), has_task)
    return replace(timing, options=options[: reader.MAX_OPTIONS])


def _mentions(text: str, now: datetime) -> list[Mention]:
    tokens = tokenize(text)
    found = find_mentions(tokens, wall_clock(now), OFFSET_RULES)
    return [each for each in found if not (each.spec.part and names_a_thing(each, tokens))]


def _merged(parts: list[TimeSpec]) -> TimeSpec:
    whole = reduce(TimeSpec.over, parts, TimeSpec())
    return UNCLEAR if any(map(whole.clashes, parts)) else whole


def _event(others: tuple[str, ...], context: TimeContext) -> tuple[str, TimeSpec]:
    """Finds the nearest clause to name a time, and that time with what the others add to it."""
    timed = [(each, spec) for each in others if (spec := _time_of(each, context)).known]
    if not timed:
        return "", TimeSpec()
    whole = _merged([spec for clause, spec in timed if not _PAST.search(clause)])
    return timed[0][0], whole if resolve(whole, context) else timed[0][1]


def _time_of(clause: str, context: TimeContext) -> TimeSpec:
    tokens, mentions = tokenize(clause), _mentions(clause, context.now)
    if mentions:
        spec = _merged([mention.spec for mention in mentions])
        left = reader.remaining_words(mentions, mentions, tokens)
        return UNCLEAR if reader.leaves_doubt(left, spec) else spec
    length = regex.search(rf"\b{DURATION}\b", joined(tokens))
    is_wait = context.is_alarm or _NEEDS.search(clause)
    return TimeSpec(elapsed=duration_of(length["length"])) if length and is_wait else TimeSpec()


def _day_only(event: TimeSpec) -> TimeSpec:
    return replace(event, clock=None, part=None, half=None, elapsed=None)


def _at_event(event: TimeSpec, clause: str, context: TimeContext) -> tuple[Due, ...]:
    dues = resolve(event, replace(context, task=_RISING.sub("wake", clause).lower()))
    is_early = event.clock and any(minute_of(wall_clock(due.at)) < NOON for due in dues)
    # Nobody wants waking at the very time of their flight.
    return () if context.is_alarm and is_early and not _RISING.search(clause) else tuple(dues)


def _just_before(
    options: tuple[Due, ...], event: TimeSpec, clause: str, context: TimeContext
) -> tuple[Due, ...]:
    """Those that shortly precede the event, as 8am does in "at 8, i have a test at 10"."""
    day = TimeSpec(days=(wall_clock(options[0].at).date(),))
    on_that_day = event if event.known.keys() & DAY_FIELDS else event.over(day)
    starts = resolve(on_that_day, replace(context, task=clause.lower())) if event.clock else []
    return tuple(d for d in options if any(timedelta() < s.at - d.at <= SHORTLY for s in starts))


def _filled_in(
    spec: TimeSpec, event: TimeSpec, alone: tuple[Due, ...], context: TimeContext, has_task: bool
) -> tuple[Due, ...]:
    """Takes from the event the day that the request lacks, or the hour that its repeat lacks."""
    if spec.every:
        if spec.every[0] in {"MINUTELY", "HOURLY"}:
            return alone
        borrowed = event if not (spec.clock or spec.part) else _day_only(event)
        if spec.every[0] == "DAILY":
            borrowed = TimeSpec(clock=borrowed.clock, part=borrowed.part)
        return tuple(resolve(spec.over(borrowed), context)) or alone
    today = context.wall.date()
    if event.days == (today,) or not (day := _day_only(event)).known:
        return alone
    that_day = tuple(resolve(spec.over(day), context))
    is_tomorrow = event.days == (today + timedelta(1),)
    if not that_day or (has_task and not (is_tomorrow or event.clock)):
        return alone
    is_sure = not has_task and not (event.every and event.clock)
    is_sure &= is_tomorrow or not context.is_alarm
    return that_day if is_sure else tuple(dict.fromkeys(alone + that_day))


def _from_offset(own: str, others: tuple[str, ...], context: TimeContext) -> Timing:
    mentions = _mentions(own, context.now)
    relative = next(each for each in mentions if each.spec.offset is not None)
    tokens, (clause, event) = tokenize(own), _event(others, context)
    earlier = [each for each in mentions if each.first <= relative.first]
    later = [each for each in mentions if each.first > relative.first]
    if later and not event.known:  # "an hour before my flight at 6"
        event, mentions = _merged([each.spec for each in later]), earlier
    elif named := _EVENT.match(joined(tokens[relative.end :])):
        event = event if (named[1] or named[2]) in " ".join(others).lower() else UNCLEAR
    spec = _merged([each.spec for each in mentions])
    cues = replace(context, task=clause.lower(), is_alarm=False)
    dues = _offset_rings(spec, event, context, cues) if event.known else []
    if spec.is_waking and event.clock and event.clock.is_bare and not event.part:
        early = _offset_rings(spec, replace(event, half="am"), context, cues)
        is_another_day = early and wall_clock(early[0].at).date() != context.wall.date()
        has_day = event.known.keys() & DAY_FIELDS
        dues = early if is_another_day and has_day else list(dict.fromkeys(early + dues))
    options = tuple(due for due in dues if due.at > context.now)
    return Timing(options[: reader.MAX_OPTIONS], reader.without_mentions(mentions, tokens, own))


def _rebased(change: TimeSpec, dues: list[Due], context: TimeContext) -> list[Due]:
    return [ring for due in dues for ring in resolve(change, replace(context, base=due))]


def _offset_rings(
    spec: TimeSpec, event: TimeSpec, context: TimeContext, cues: TimeContext
) -> list[Due]:
    offset, spec = spec.offset or timedelta(), replace(spec, offset=None)
    if offset % timedelta(1):
        is_exact = (event.clock or event.elapsed) and not spec.known.keys() - {"is_waking"}
        dues = resolve(event, cues) if is_exact else []
        return _rebased(TimeSpec(shifts=(offset,)), dues, context)
    if spec.keeps_time and not offset:  # "when it starts"
        return resolve(event, cues)
    if event.every:
        dues = _rebased(TimeSpec(shifts=(offset,)), resolve(event, cues), context)
        return _rebased(spec if spec.known else TimeSpec(part="morning"), dues, context)
    if not (event.known.keys() & DAY_FIELDS):
        return []
    days = tuple(wall_clock(due.at).date() + offset for due in resolve(event, cues))
    return resolve(spec.over(TimeSpec(days=days)), context) if days else []
