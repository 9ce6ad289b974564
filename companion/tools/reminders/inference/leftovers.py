"""Finds the clauses of a message that its requests leave unexplained."""

from collections.abc import Callable
from dataclasses import replace

import regex

from companion.core.domain.reminders import Reminder
from companion.tools.reminders.parsing.cancelling import KEEPS
from companion.tools.reminders.parsing.dialogue import LIKELY, Act, Dialogue
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.new_times import split_new_time
from companion.tools.reminders.parsing.references import (
    named_plainly,
    placed,
    read_reference,
)
from companion.tools.reminders.parsing.requests import (
    CancelReminder,
    ChangeReminder,
    RenameReminder,
    Request,
    SetReminder,
    Unclear,
)

Read = Callable[[str, Dialogue], list[Request]]


def left_over(found: list[Request], text: str, dialogue: Dialogue, read: Read) -> list[Request]:
    """Reads by itself each clause that names a reminder, or asks for one, which `found` lacks."""
    clauses = [each.text for each in clauses_of(regex.sub(r"(?i),? (?=and )", ", ", text))]
    tasks = [each.what for each in found if isinstance(each, SetReminder | RenameReminder)]
    is_an_edit = any(isinstance(each, ChangeReminder | CancelReminder) for each in found)
    more: list[Request] = []
    for clause in clauses if len(clauses) > 1 else ():
        said = read_reference(clause, dialogue)
        is_in_a_task = any(said.strays & read_reference(each, dialogue).strays for each in tasks)
        if is_in_a_task or KEEPS.search(clause):
            continue
        alone = replace(dialogue, hints=dialogue.hints.of_clause(clause))
        meant = placed(clause, dialogue) or named_plainly(said, dialogue.discussed)
        done = {reminder for each in (*found, *more) for reminder in _reminders_of(each)}
        if len(meant) == 1 and meant[0] not in done:
            its_own = read(clause, replace(alone, latest=meant[0]))
            its_own = [each for each in its_own if _reminders_of(each) == tuple(meant)]
            is_an_act = alone.hints.any_odds >= LIKELY
            more += its_own or [Unclear(meant[0])] * is_an_act
        elif is_an_edit and not (meant or tasks) and _is_one_more(clause, found, alone):
            more += [each for each in read(clause, alone) if isinstance(each, SetReminder)]
    return more


def _is_one_more(clause: str, found: list[Request], dialogue: Dialogue) -> bool:
    """Whether it asks for a reminder, at a time that is not that of a move."""
    time, hints = split_new_time(clause, dialogue.now).to, dialogue.hints
    is_used = any(time in each.to for each in found if isinstance(each, ChangeReminder))
    return bool(time) and not is_used and hints.odds(Act.ADD, Act.SET) >= LIKELY


def _reminders_of(request: Request) -> tuple[Reminder, ...]:
    match request:
        case CancelReminder(meant) | ChangeReminder(meant):
            return meant.reminders
        case RenameReminder(reminder) | Unclear(reminder):
            return (reminder,)
        case SetReminder(copies=Reminder() as reminder):
            return (reminder,)
    return ()
