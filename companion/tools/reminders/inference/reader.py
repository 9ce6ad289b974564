"""Reads a message with the grammar, and checks and completes that by the models' hints.

A request is sure only if signs agree on it and none is against it. Any other is asked about. A
message that gives a time while a reminder is spoken of passes only if it is plainly chat.
"""

import regex

from companion.core.domain.classification import ENGLISH
from companion.tools.reminders.inference.changes import each_to_its_own, infer_change, new_times
from companion.tools.reminders.inference.checks import checked_change, checked_ending, checked_new
from companion.tools.reminders.inference.completing import completed
from companion.tools.reminders.inference.endings import infer_ending
from companion.tools.reminders.inference.leftovers import left_over
from companion.tools.reminders.inference.new_reminders import (
    each_listed,
    infer_new,
)
from companion.tools.reminders.inference.rewording import infer_rewording, infer_swap
from companion.tools.reminders.inference.signs import (
    Signs,
    may_concern_reminders,
    read_signs,
)
from companion.tools.reminders.parsing.cancelling import KEEPS
from companion.tools.reminders.parsing.dialogue import (
    CERTAIN,
    LIKELY,
    POSSIBLE,
    SURE,
    Act,
    Dialogue,
)
from companion.tools.reminders.parsing.moving import asks_about_it
from companion.tools.reminders.parsing.parser import LONGEST_EDIT, OF_SOMETHING_ELSE, read_requests
from companion.tools.reminders.parsing.references import (
    read_reference,
    with_plain_places,
)
from companion.tools.reminders.parsing.requests import (
    CancelReminder,
    ChangeReminder,
    RenameReminder,
    Request,
    SetReminder,
    Unclear,
)
from companion.tools.reminders.parsing.series import ADDS
from companion.tools.reminders.timing.reader import read_timing

MAX_ASIDE = 4  # telling words that a doubtful request may have, and twice that for a clear one


def understand(text: str, dialogue: Dialogue) -> list[Request]:
    """All that a message asks for, or may ask for. Empty if it is ordinary chat."""
    if len(text) > LONGEST_EDIT or OF_SOMETHING_ELSE.search(text) or dialogue.hints.is_off_limits:
        return read_requests(text, dialogue)
    text = with_plain_places(text) if len(dialogue.discussed) > 1 else text
    found = [each for each in _read(text, dialogue) if not _is_only_said(each, text, dialogue)]
    if len(found) == 1 and dialogue.discussed:
        found = [completed(found[0], text, dialogue)]
    is_done = not all(map(is_a_question, found))
    if is_done and dialogue.discussed and (more := left_over(found, text, dialogue, _read)):
        return sorted([*found, *more], key=is_a_question)  # so that it is the last word
    return found


def is_a_question(request: Request) -> bool:
    """Whether it will be asked about, and not carried out."""
    match request:
        case CancelReminder(meant) | ChangeReminder(meant):
            return not meant.is_sure
        case SetReminder():
            return not (request.is_sure and request.timing.options)
        case RenameReminder():
            return not request.what
    return isinstance(request, Unclear)


def _is_only_said(request: Request, text: str, dialogue: Dialogue) -> bool:
    """Whether a new reminder is read into a question or a goodbye that asks for no errand."""
    hints = dialogue.hints
    is_chat = hints.is_small_talk and not (hints.is_errand or hints.is_of_reminders)
    if not (is_chat and isinstance(request, SetReminder) and hints.acts):
        return False
    is_plain = not request.is_inferred and regex.search(r"(?i)\bremind\b", text)
    return not is_plain and dialogue.language == ENGLISH and hints.odds(Act.SET, Act.ADD) < CERTAIN


def _read(text: str, dialogue: Dialogue) -> list[Request]:
    found = read_requests(text, dialogue)
    if len(found) > 1 or not (found or may_concern_reminders(text, dialogue)):
        return found
    signs = read_signs(text, dialogue)
    if several := each_listed(text, dialogue) or each_to_its_own(signs, dialogue):
        return list(several)
    match found:
        case [SetReminder() as request]:
            return checked_new(request, signs, dialogue)
        case [ChangeReminder() as request]:
            swapped = infer_swap(signs, dialogue)
            return [*checked_change(request, signs, dialogue), *filter(None, [swapped])]
        case [CancelReminder() as request]:
            return checked_ending(request, signs, dialogue)
    return found or _inferred(signs, dialogue)


def _inferred(signs: Signs, dialogue: Dialogue) -> list[Request]:
    if dialogue.hints.is_only_small_talk and not (signs.is_named or signs.objects):
        return []
    if _is_talk(signs, dialogue):
        return list(infer_new(signs, dialogue)) if dialogue.hints.odds(Act.SET) >= LIKELY else []
    if again := _set_again(signs, dialogue) or infer_rewording(signs, dialogue):
        return [again]
    hints, new = dialogue.hints, infer_new(signs, dialogue)
    edits = [each for infer in (infer_change, infer_ending) if (each := infer(signs, dialogue))]
    is_new = hints.odds(Act.SET, Act.ADD) > hints.odds(Act.MOVE)
    is_new &= not (signs.is_named or signs.objects) or bool(ADDS.search(signs.text))
    if new and (not edits or (is_new and new[0].is_sure) or hints.odds(Act.SET) >= SURE):
        return list(new)
    if len(edits) > 1 and hints.odds(Act.MOVE) < LIKELY and edits[1].meant.is_sure:
        return [edits[1]]
    if len(edits) == 1 and not edits[0].meant.is_sure and isinstance(edits[0], CancelReminder):
        is_moved = hints.odds(Act.MOVE) > hints.odds(Act.CANCEL, Act.DONE)
        edits = [] if is_moved and _unclear(signs, dialogue) else edits
    return [*edits[:1]] or _unclear(signs, dialogue)


def _is_talk(signs: Signs, dialogue: Dialogue) -> bool:
    """Whether it asks for nothing, names no reminder, and has much to say of other things."""
    hints, said = dialogue.hints, read_reference(signs.text, dialogue)
    if hints.is_errand or hints.is_of_reminders or signs.is_named or said.names_a_reminder:
        return False
    is_clear = hints.any_odds >= SURE or (said.times and hints.any_odds >= POSSIBLE)
    if not is_clear and hints.is_small_talk:
        return True
    return dialogue.language == ENGLISH and len(said.strays) > MAX_ASIDE * (1 + bool(is_clear))


def _set_again(signs: Signs, dialogue: Dialogue) -> SetReminder | None:
    """Reads a new time for the one that was just cancelled: "no wait, friday at 6"."""
    ended, odds = dialogue.ended, dialogue.hints.odds(Act.MOVE, Act.SET)
    if not ended or signs.is_named or not (odds >= POSSIBLE or signs.objects):
        return None
    if not (found := new_times(signs, ended, dialogue)):
        return None
    timing = read_timing(found[0][1].to, dialogue.now, base=ended.due)
    is_sure = odds >= LIKELY or (signs.objects and signs.points_back)
    return SetReminder(ended.what, timing, not ended.what, copies=ended, is_sure=is_sure)


def _unclear(signs: Signs, dialogue: Dialogue) -> list[Request]:
    """Asks about an errand or objection that nothing could read, if it points to a reminder."""
    hints, reminder = dialogue.hints, signs.reminder
    is_no_order = KEEPS.search(signs.text) or all(map(asks_about_it, signs.clauses))
    if not reminder or (is_no_order and hints.odds(Act.MOVE, Act.CANCEL) < SURE):
        return []
    said, odds = read_reference(signs.text, dialogue), hints.odds(Act.MOVE, Act.ADD)
    is_a_favour = regex.search(r"(?i)\bme\b", signs.text)  # "write me a poem about it"
    is_brief = len(said.strays) <= (1 if is_a_favour else 3) or dialogue.language != ENGLISH
    is_aimed = signs.points_back or signs.objects or signs.is_named
    if hints.is_of_another_tool and not is_aimed and odds < LIKELY:
        return []
    is_errand = hints.is_errand and (hints.is_of_reminders or (is_aimed and is_brief))
    is_next = not dialogue.messages_since
    is_objection = signs.objects and (said.times or signs.is_named or is_next) and is_brief
    is_told = is_errand or (is_objection and not hints.is_chat)
    is_told = is_told and not hints.is_small_talk
    is_near = dialogue.is_free_to_correct or signs.is_named
    is_moved = odds >= (LIKELY if is_aimed or said.times or hints.is_errand else SURE)
    is_some_act = hints.any_odds >= LIKELY and (is_aimed or is_next) and is_brief
    return [Unclear(reminder)] if is_near and (is_told or is_moved or is_some_act) else []
