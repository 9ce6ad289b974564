"""Infers a move from a time that is given while a reminder is spoken of."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import Reminder
from companion.core.runtime.clock import local
from companion.tools.reminders.inference.signs import HAS_A_SUBJECT, POINTS_BACK, Signs
from companion.tools.reminders.parsing.dialogue import (
    LIKELY,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Act,
    Dialogue,
)
from companion.tools.reminders.parsing.edit_clauses import Clause, clauses_of
from companion.tools.reminders.parsing.event_times import spec_of
from companion.tools.reminders.parsing.moving import asks_about_it, fitted
from companion.tools.reminders.parsing.new_times import (
    NewTime,
    is_a_shift,
    split_new_time,
    with_any_hour,
)
from companion.tools.reminders.parsing.politeness import caseless
from companion.tools.reminders.parsing.references import (
    fits,
    named_plainly,
    read_reference,
    shared_keys,
)
from companion.tools.reminders.parsing.requests import ChangeReminder, Meant
from companion.tools.reminders.parsing.series import ADDS
from companion.tools.reminders.timing.reader import read_timing

_PAST_THE_HOUR = caseless(
    r"\b(?:quarter|half|five|ten|twenty|[12]?[05]) (?:past|(?P<to>to))"
    r"(?=\W*$| (?:then|instead|rather|actually|please|pls|is|would)\b)"
)
_NEXT_WEEK = caseless(r"\bthe (?:(?:\w+day|one) after(?! \w)|following \w+day)\b")
_SOME_DAYS = caseless(
    r"(?<=\b(?:it|that) (?:(?!in |for|up |early|earlier|back|by |every|once|twice)\w+ ){0,4})"
    r"(?<!\b(?:bring|pull) .*)(?:a|one|two|three|\d) (?:day|week)s?$"
)
_STATES = caseless(r"^(?!it\b)\W*(?:\S+ ){1,3}(?:is|are|starts?)\W*$")
RULES_OUT = caseless(
    r"(?:n'?t|\b(?:not|never|no \w+|too|was|were|had|did|went|ago|last|yesterday))\b"
)
_SWAPS = caseless(
    r"\b(?:other|wrong) way a?round|\b(?:swap|switch|flip) (?:them|those|the (?:two|times))\b"
)


def infer_change(
    signs: Signs, dialogue: Dialogue, guess: ChangeReminder | None = None
) -> ChangeReminder | None:
    """`guess` is the grammar's unsure reading, which counts as a sign."""
    hints, candidates = dialogue.hints, signs.candidates
    if guess and (guess.meant.is_guess or guess.meant.reminders != candidates):
        return None
    if not candidates or not (found := new_times(signs, candidates[0], dialogue)):
        return None
    (clause, time), odds = found[0], hints.odds(Act.MOVE)
    is_shift = is_a_shift(time.to, dialogue.now)
    adds = hints.odds(Act.ADD) > max(odds, POSSIBLE) if hints.acts else ADDS.search(clause.text)
    if adds and not (signs.is_named or signs.objects or is_shift):
        return None
    rest = read_reference(time.rest, dialogue)
    others = len(rest.strays - shared_keys(rest, candidates[0]))
    has_subject = bool(HAS_A_SUBJECT.search(time.rest))
    is_bare = not (others or has_subject)
    # In the other languages, small words may pass for telling ones.
    is_brief = others <= 1 + (dialogue.language != ENGLISH) and not has_subject
    is_hour = bool(spec_of(time.to, dialogue.now).clock) and dialogue.is_free_to_correct
    is_tied = signs.is_named or bool(POINTS_BACK.search(clause.text))
    is_near = dialogue.messages_since <= 1 or (signs.is_named and bool(dialogue.discussed))
    corrects = signs.objects or bool(guess)

    is_a_task = not (is_brief or has_subject or is_tied or corrects)
    is_a_task &= odds < (SURE if hints.is_errand else LIKELY)
    if is_a_task and hints.is_errand:
        return None  # "6 feed the cat" is another reminder

    by_wording = [is_bare and is_hour, corrects and is_brief, is_tied and hints.is_errand]
    by_wording += [
        signs.objects and is_hour and not has_subject,
        signs.is_named and time.is_pointed,
    ]
    by_wording += [is_bare and is_tied, is_hour and is_brief and hints.is_of_reminders]
    weight = sum(by_wording) + (odds >= LIKELY) + (odds >= SURE)
    weight += odds >= POSSIBLE and (is_bare or signs.objects or (is_tied and is_brief))
    weight += odds >= LIKELY and (corrects or is_tied or is_hour or hints.is_errand)
    # A time goes unanswered only if nothing at all ties it to the reminder.
    is_open = signs.is_named or (is_hour and (corrects or is_brief or hints.is_errand))
    if not (
        odds >= POSSIBLE or ((weight or is_open) and is_near and (weight > 1 or not hints.is_chat))
    ):
        return None
    is_sure = weight >= 2 and (is_near or odds >= SURE) and not (hints.is_chat or is_a_task)
    is_sure &= not has_subject or corrects or is_tied or odds >= SURE
    is_sure &= corrects or not _STATES.search(time.rest)  # it may ring ahead of its event
    spec = spec_of(time.to, dialogue.now)
    if any(spec.clashes(spec_of(other.to, dialogue.now)) for _, other in found):
        is_sure &= is_bare or signs.is_named
    if guess and guess.to:
        return replace(guess, meant=replace(guess.meant, is_sure=is_sure))
    is_implied = guess.is_implied if guess else not (is_sure or is_bare)
    request = ChangeReminder(Meant(candidates, is_sure), time.to, is_implied=is_implied)
    return fitted(request, clause, dialogue)


def each_to_its_own(signs: Signs, dialogue: Dialogue) -> list[ChangeReminder]:
    """Reads new times for several: "bank at 2 and gym at 4", or "other way round"."""
    times: dict[Reminder, str] = {}
    for clause in clauses_of(regex.sub(r"(?i) and ", ", ", signs.text)):
        time = split_new_time(with_any_hour(clause.text), dialogue.now)
        said = read_reference(time.rest, dialogue)
        found = named_plainly(said, dialogue.discussed)
        if len(found) == 1 and time.to and said.strays <= shared_keys(said, found[0]):
            times[found[0]] = time.to
    if _SWAPS.search(signs.text) and len(pair := dialogue.discussed) == 2 and len(times) < 2:
        moments = (f"{local(each.due.at):%Y-%m-%d at %H:%M}" for each in reversed(pair))
        times = dict(zip(pair, moments, strict=True))
    is_sure = (
        signs.objects or dialogue.hints.odds(Act.MOVE) >= POSSIBLE or _SWAPS.search(signs.text)
    )
    moves = [ChangeReminder(Meant((each,)), to) for each, to in times.items()]
    return moves if is_sure and len(moves) > 1 else []


def new_times(signs: Signs, reminder: Reminder, dialogue: Dialogue) -> list[tuple[Clause, NewTime]]:
    """The times that it gives, but for those that are ruled out or are when the reminder rings.

    The likeliest comes first: the last that is not told of somebody, as "they come at 5" is.
    """
    found = []
    is_meant = dialogue.hints.is_errand or signs.objects or signs.is_named
    is_meant |= dialogue.hints.odds(Act.MOVE) >= UNLIKELY
    for clause in reversed(signs.clauses):
        text = _NEXT_WEEK.sub("a week later", clause.text)
        text = _PAST_THE_HOUR.sub(partial(_with_its_hour, local(reminder.due.at)), text)
        if dialogue.hints.odds(Act.MOVE) >= SURE:
            text = _SOME_DAYS.sub(r"\g<0> later", text)
        time = split_new_time(text, dialogue.now)
        if is_meant and not spec_of(time.to, dialogue.now).clock:
            loose = split_new_time(with_any_hour(text), dialogue.now)
            time = loose if spec_of(loose.to, dialogue.now).clock else time
        is_ruled_out = RULES_OUT.search(regex.sub(r"\bnot\W*$", "", time.rest))
        is_when = time.is_pointed and regex.search(r"(?i)\b(?:till?|until)\b", text)
        if not time.to or asks_about_it(clause) or (is_ruled_out and not is_when):
            continue
        time = _without_old(time, reminder, dialogue)
        options = read_timing(time.to, dialogue.now, base=reminder.due).options
        others = [due for due in options if due != reminder.due]
        if (
            len(others) == 1 < len(options)
            and signs.objects
            and not spec_of(time.to, dialogue.now).clock
        ):
            found.append(
                (clause, replace(time, to=f"{local(others[0].at):%Y-%m-%d}"))
            )  # "NEXT friday"
        elif others and len(others) == len(options):
            found.append((clause, time))
    return sorted(found, key=lambda each: bool(HAS_A_SUBJECT.search(each[1].rest)))


def _without_old(time: NewTime, reminder: Reminder, dialogue: Dialogue) -> NewTime:
    """Of two hours in one clause, leaves out the one at which it rings now."""
    hours = regex.split(r" (?=at \d)", time.to)
    specs = [spec_of(each, dialogue.now) for each in hours]
    if len(hours) != 2 or not all(each.clock for each in specs):
        return time
    new = [h for h, spec in zip(hours, specs, strict=True) if not fits(spec, reminder, dialogue)]
    return replace(time, to=new[0]) if len(new) == 1 else time


def _with_its_hour(ring: datetime, found: regex.Match[str]) -> str:
    hour = ring.hour + bool(found["to"] and ring.minute >= 30)
    return f"at {found[0]} {hour % 12 or 12}"
