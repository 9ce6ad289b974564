"""Infers that a reminder should say something else."""

import regex

from companion.tools.reminders.inference.signs import Signs
from companion.tools.reminders.languages.translation import FOREIGN
from companion.tools.reminders.parsing.dialogue import LIKELY, POSSIBLE, SURE, Act, Dialogue
from companion.tools.reminders.parsing.politeness import caseless
from companion.tools.reminders.parsing.references import keys_of, read_reference, shared_keys
from companion.tools.reminders.parsing.renaming import read_renaming, replaced
from companion.tools.reminders.parsing.requests import RenameReminder

_DENIES = caseless(r"^(?:and |but )?(?:not|no|instead of) | (?:not|no)$")


def infer_rewording(signs: Signs, dialogue: Dialogue) -> RenameReminder | None:
    """Its `what` is empty if the new words are not plain."""
    hints, reminder = dialogue.hints, signs.reminder
    if not reminder or not (dialogue.is_free_to_correct or reminder in dialogue.discussed):
        return None
    odds = hints.odds(Act.REWORD)
    if swapped := infer_swap(signs, dialogue):
        return swapped
    is_likeliest = odds > max(map(hints.odds, (Act.SET, Act.MOVE, Act.ADD, Act.CANCEL, Act.DONE)))
    is_near = dialogue.is_free_to_correct or hints.is_errand
    is_tied = signs.is_named or signs.objects or hints.is_errand
    is_meant = is_likeliest and is_near and odds >= (POSSIBLE if is_tied else SURE)
    if not is_meant:
        return None
    plain = (read_renaming(each.text, dialogue) for each in signs.clauses if odds >= LIKELY)
    return next(filter(None, plain), RenameReminder(reminder, ""))


def infer_swap(signs: Signs, dialogue: Dialogue) -> RenameReminder | None:
    """Reads a clause that takes back some of its words, such as "not my uncle"."""
    if not (reminder := signs.reminder) or dialogue.hints.odds(Act.REWORD) < POSSIBLE:
        return None
    denied = (read_reference(e.text, dialogue) for e in signs.clauses if _DENIES.search(e.text))
    old = [e.strays for e in denied if e.strays and e.strays <= shared_keys(e, reminder)]
    if len(old) != 1:
        return None
    new = _new_word(signs.text, reminder.what, dialogue)
    return RenameReminder(reminder, new and replaced(reminder, old[0], new))


def _new_word(text: str, what: str, dialogue: Dialogue) -> str:
    """The one telling word, or else the one name, that the reminder does not have."""
    new = read_reference(text, dialogue).strays - set(keys_of(what, dialogue.language))
    said = regex.findall(r"\w[\w'-]*", text.replace(FOREIGN, ""))
    found = [each for each in said if new & set(keys_of(each, dialogue.language))]
    names = [each for each in found if each.istitle() and each != said[0]]
    return next((each[0] for each in (found, names) if len(each) == 1), "")
