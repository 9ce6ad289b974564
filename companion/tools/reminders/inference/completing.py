"""Checks a request against the rest of its message: a time, a name or a "both" that it missed."""

from dataclasses import replace
from typing import TypeVar

import regex

from companion.core.domain.reminders import Due
from companion.tools.reminders.inference.changes import RULES_OUT, new_times
from companion.tools.reminders.inference.signs import A_DESCRIPTION, HAS_A_SUBJECT, read_signs
from companion.tools.reminders.parsing.cancelling import KEEPS
from companion.tools.reminders.parsing.dialogue import SURE, Act, Dialogue
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.event_times import spec_of
from companion.tools.reminders.parsing.new_times import split_new_time, with_any_hour
from companion.tools.reminders.parsing.politeness import caseless
from companion.tools.reminders.parsing.references import (
    fits,
    named_plainly,
    read_reference,
    shared_keys,
)
from companion.tools.reminders.parsing.requests import (
    CancelReminder,
    ChangeReminder,
    RenameReminder,
    Request,
    SetReminder,
    Unclear,
)
from companion.tools.reminders.timing.reader import read_timing
from companion.tools.reminders.timing.resolver import DAY_FIELDS

Edit = TypeVar("Edit", CancelReminder, ChangeReminder)

_OF_BOTH = caseless(r"\b(?:both|neither)\b")
_IN_ITS_PLACE = caseless(r"\binstead\b(?! of (?!(?:that|it)\b))")
_OF_ALL = caseless(r"\b(?:(?:all|none) of (?:them|those|it)|them all|the lot)\b")


def completed(request: Request, text: str, dialogue: Dialogue) -> Request:
    """The request with all that the message says of it, or as a question where that is unclear."""
    match request:
        case CancelReminder():
            return _with_its_name(_with_every_reminder(request, text, dialogue), text, dialogue)
        case ChangeReminder():
            request = _with_its_name(_with_every_reminder(request, text, dialogue), text, dialogue)
            return _with_every_time(_of_its_clause(request, text, dialogue), text, dialogue)
        case RenameReminder(due=None) if request.what:
            return _with_its_move(request, text, dialogue)
        case SetReminder(is_sure=True, copies=None) if _IN_ITS_PLACE.search(text):
            return _in_its_place(request, text, dialogue)
    return request


def _with_every_reminder(request: Edit, text: str, dialogue: Dialogue) -> Edit:
    """Widens to all that "both" or "none of them" covers a request that was read as for one."""
    count = 2 if _OF_BOTH.search(text) else len(dialogue.discussed) * bool(_OF_ALL.search(text))
    is_named = named_plainly(read_reference(text, dialogue), dialogue.discussed)
    if request.meant.is_all or is_named or not 1 < count <= len(dialogue.discussed):
        return request
    is_sure = request.meant.is_sure or dialogue.hints.odds(Act.CANCEL, Act.DONE) >= SURE
    meant = replace(
        request.meant, reminders=dialogue.discussed[-count:], is_sure=is_sure, is_all=True
    )
    return replace(request, meant=meant)


def _with_its_name(request: Edit, text: str, dialogue: Dialogue) -> Edit:
    """Keeps "it" from meaning the latest, where the message describes one: "the daily one"."""
    said, meant = read_reference(text, dialogue), request.meant
    if (
        len(dialogue.discussed) < 2
        or meant.reminders != (dialogue.it,)
        or named_plainly(said, meant.reminders)
    ):
        return request
    signs = read_signs(text, dialogue)
    is_described = A_DESCRIPTION.search(text) and not KEEPS.search(text)
    if not is_described or (signs.is_named and dialogue.it in signs.candidates):
        return request
    found = signs.candidates if signs.is_named else dialogue.discussed
    return replace(request, meant=replace(meant, reminders=found))


def _with_every_time(request: ChangeReminder, text: str, dialogue: Dialogue) -> ChangeReminder:
    """Adds the day or hour that a move left out, or makes it a question if that is not plain."""
    if len(request.meant.reminders) != 1 or request.meant.days or not request.to:
        return request
    [reminder], now = request.meant.reminders, dialogue.now
    spec = spec_of(request.to, now)
    dues = read_timing(request.to, now, base=reminder.due).options
    if spec.shifts or spec.elapsed:
        return request
    for clause in clauses_of(text):
        is_bare = not read_reference(regex.sub(r"\d", "", clause.text), dialogue).strays
        time = split_new_time(with_any_hour(clause.text) if is_bare else clause.text, now)
        more, rest = spec_of(time.to, now), read_reference(time.rest, dialogue)
        has_both_days = spec.known.keys() & DAY_FIELDS and more.known.keys() & DAY_FIELDS
        is_rival = (
            has_both_days
            or spec.known.keys() & more.known.keys()
            or (spec.keeps_time and more.clock)
        )
        is_a_day = more.known.keys() & DAY_FIELDS and not (reminder.due.rule or spec.every)
        if not (more.clock or is_a_day) or is_rival:
            continue
        rings = [reminder, *(replace(reminder, due=due) for due in dues)]
        if RULES_OUT.search(time.rest) or any(fits(more, each, dialogue) for each in rings):
            continue
        others = rest.strays - shared_keys(rest, reminder)
        if dues == (reminder.due,) or not (others or HAS_A_SUBJECT.search(time.rest)):
            return replace(request, to=f"{request.to} {time.to}")
        return replace(request, meant=replace(request.meant, is_sure=False))
    return request


def _of_its_clause(request: ChangeReminder, text: str, dialogue: Dialogue) -> ChangeReminder:
    """Gives a new time to the reminder that is named beside it, and not to one named before."""
    for clause in clauses_of(text) if request.to and len(request.meant.reminders) == 1 else ():
        time = split_new_time(clause.text, dialogue.now)
        found = named_plainly(read_reference(time.rest, dialogue), dialogue.discussed)
        if time.to == request.to and len(found) == 1:
            return replace(request, meant=replace(request.meant, reminders=tuple(found)))
    return request


def _with_its_move(request: RenameReminder, text: str, dialogue: Dialogue) -> Request:
    """Reads a new time beside the new words."""
    is_moved, dues = dialogue.hints.odds(Act.MOVE) >= SURE, list[Due]()
    for _, time in new_times(read_signs(text, dialogue), request.reminder, dialogue)[:1]:
        if is_moved or not read_reference(time.rest, dialogue).strays:
            dues += read_timing(time.to, dialogue.now, base=request.reminder.due).options
    return Unclear(request.reminder) if dues[1:] else replace(request, due=next(iter(dues), None))


def _in_its_place(request: SetReminder, text: str, dialogue: Dialogue) -> Request:
    """Reads "remind me at 7 to order pizza instead", which takes the place of the last one."""
    it, options = dialogue.it, request.timing.options
    is_a_task = regex.search(rf"\b(?:to|about) {regex.escape(request.what)}", text)
    if it and request.what and is_a_task and dialogue.is_free_to_correct and len(options) == 1:
        return RenameReminder(it, request.what, options[0])
    return request
