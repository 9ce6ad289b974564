"""Checks what the grammar read against what the models make of the message."""

from dataclasses import replace

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import Reminder
from companion.tools.reminders.inference.changes import infer_change, new_times
from companion.tools.reminders.inference.endings import infer_ending
from companion.tools.reminders.inference.new_reminders import (
    infer_new,
    with_event_time,
)
from companion.tools.reminders.inference.signs import (
    HAS_A_SUBJECT,
    Signs,
)
from companion.tools.reminders.parsing.dialogue import LIKELY, POSSIBLE, SURE, Act, Dialogue
from companion.tools.reminders.parsing.references import (
    named_plainly,
    read_reference,
)
from companion.tools.reminders.parsing.requests import (
    CancelReminder,
    ChangeReminder,
    Meant,
    Request,
    SetReminder,
)
from companion.tools.reminders.parsing.series import ADDS
from companion.tools.reminders.parsing.triggers import asks_for_reminder
from companion.tools.reminders.timing.reader import read_timing

FEW_WORDS = 10

_SAYS_ANOTHER = regex.compile(r"(?i)\b(?:another|too|as well|again)\b")


def checked_new(request: SetReminder, signs: Signs, dialogue: Dialogue) -> list[Request]:
    if not request.timing.options:
        return list(with_event_time(request, signs.text, dialogue) or [request])
    hints, reminder, is_asked = dialogue.hints, signs.reminder, asks_for_reminder(signs.text)
    is_plain = dialogue.language == ENGLISH and (hints.is_errand or is_asked)
    if hints.acts and hints.any_odds < POSSIBLE and not is_plain:
        return [replace(request, is_sure=False)]  # its words only sound like a request
    if not reminder or reminder not in dialogue.discussed:
        return [request]
    if request.copies or is_asked:
        return [_as_a_move(request, reminder, signs, dialogue) or request]
    # With no words that ask, "6:30 and i skip breakfast" may be a new time and a remark.
    timed, odds = new_times(signs, reminder, dialogue), hints.odds(Act.MOVE)
    is_apart = timed and request.what not in timed[0][0].text
    is_remark = is_apart or signs.objects or HAS_A_SUBJECT.match(request.what)
    is_one_more = request.is_alarm or bool(ADDS.search(signs.text))
    is_one_more |= hints.odds(Act.ADD, Act.SET) >= LIKELY
    if (signs.is_named and odds >= SURE) or (is_remark and not is_one_more):
        change = infer_change(signs, dialogue, ChangeReminder(Meant((reminder,)), ""))
        return [change or replace(request, is_sure=False)]
    return [request]


def _as_a_move(
    request: SetReminder, reminder: Reminder, signs: Signs, dialogue: Dialogue
) -> ChangeReminder | None:
    """Reads "the vet's now at 4, so remind me at 3", and an "and at 8" that finishes a change."""
    hints = dialogue.hints
    if hints.odds(Act.MOVE) < LIKELY or not request.time_words:
        return None
    if request.copies:
        is_moved = dialogue.can_undo or hints.odds(Act.MOVE) >= hints.odds(Act.ADD, Act.SET)
        is_moved &= not _SAYS_ANOTHER.search(signs.text)
    else:
        task = read_reference(request.what, dialogue)
        is_moved = signs.is_named and hints.odds(Act.ADD) < LIKELY and not ADDS.search(signs.text)
        is_moved &= not request.names_task or bool(named_plainly(task, [reminder]))
    meant = Meant((reminder,), is_sure=not request.copies)
    return ChangeReminder(meant, request.time_words) if is_moved else None


def checked_change(request: ChangeReminder, signs: Signs, dialogue: Dialogue) -> list[Request]:
    hints = dialogue.hints
    if hints.is_chat and not (signs.is_named or hints.is_errand):
        is_plain = request.meant.is_sure and len(signs.text.split()) <= FEW_WORDS
        return [replace(request, meant=replace(request.meant, is_sure=False))] if is_plain else []
    is_one_more = hints.odds(Act.ADD) >= SURE > hints.odds(Act.MOVE) and ADDS.search(signs.text)
    is_series = any(each.due.rule for each in request.meant.reminders)
    if is_one_more and not (signs.is_named or signs.objects or is_series):
        unsure = replace(request, meant=replace(request.meant, is_sure=False))
        return [*infer_new(signs, dialogue)] or [unsure]
    bases = [each.due for each in request.meant.reminders[:1]]
    if not any(read_timing(request.to, dialogue.now, base=due).options for due in bases):
        request = request if request.meant.days else replace(request, to="")
    if request.meant.is_sure and request.to:
        return [request]
    if hints.odds(Act.CANCEL) >= SURE and (ending := infer_ending(signs, dialogue)):
        return [ending]
    change = infer_change(signs, dialogue, request)
    return [change if change and (change.meant.is_sure or not request.to) else request]


def checked_ending(request: CancelReminder, signs: Signs, dialogue: Dialogue) -> list[Request]:
    hints, meant = dialogue.hints, request.meant
    if hints.odds(Act.MOVE) >= LIKELY and not meant.days:
        change = infer_change(signs, dialogue)
        if change and change.meant.reminders == meant.reminders:
            return [change]
    if meant.is_sure:
        is_doubted = (
            request.is_implied and hints.is_chat and not (signs.is_named or hints.is_errand)
        )
        return [replace(request, meant=replace(meant, is_sure=not is_doubted))]
    ending = infer_ending(signs, dialogue, request)
    return [ending if ending and ending.meant.is_sure else request]
