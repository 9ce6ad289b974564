"""Infers that a reminder is done with, or not wanted, from what a message means."""

from dataclasses import replace

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.runtime.clock import local
from companion.tools.reminders.inference.signs import Signs
from companion.tools.reminders.parsing.cancelling import KEEPS, on_days_named
from companion.tools.reminders.parsing.dialogue import (
    CERTAIN,
    LIKELY,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Act,
    Dialogue,
)
from companion.tools.reminders.parsing.news import IS_DONE, NOT_YET, past_words, reports_doing
from companion.tools.reminders.parsing.politeness import caseless
from companion.tools.reminders.parsing.references import (
    keys_of,
    placed,
    read_reference,
    shared_keys,
)
from companion.tools.reminders.parsing.requests import CancelReminder, Meant

MAX_OTHER_WORDS = 2  # in a report, past which it is a story
MAX_WORDS = 4  # in a second thought that has nothing else to go by

_ALREADY = caseless(r"(?:\S+ ){0,2}already\b")
_A_PRONOUN = caseless(r"\b(?:it|that|them|em|him|her(?! \w)|ur|you'?re)\b")
_OF_ANOTHER_THING = caseless(
    r"\b(?:my|the|our|his|her|their|an?) (?!\w+ one\b|(?:\w+ )?(?:message|request|above)\b)\w"
)


def infer_ending(
    signs: Signs, dialogue: Dialogue, guess: CancelReminder | None = None
) -> CancelReminder | None:
    """`guess` is the grammar's unsure reading, which counts as a sign."""
    hints, candidates = dialogue.hints, signs.candidates
    if guess and (guess.meant.is_guess or guess.meant.reminders != candidates):
        return None
    if not candidates or KEEPS.search(signs.text):
        return None
    is_done = hints.odds(Act.DONE) > hints.odds(Act.CANCEL) or not hints.acts
    is_done |= bool(guess and guess.is_done)
    is_sure = _is_done(signs, dialogue) if is_done else _is_unwanted(signs, dialogue, bool(guess))
    if is_sure is None:
        return None
    is_backed = guess or signs.is_named or hints.is_errand or _is_its_verb(signs, dialogue)
    is_sure &= hints.odds(Act.MOVE) < LIKELY
    is_sure &= bool(is_backed) or hints.odds(Act.CANCEL, Act.DONE) >= CERTAIN
    if guess:
        is_series = any(each.due.rule for each in candidates)
        return replace(guess, meant=replace(guess.meant, is_sure=is_sure and not is_series))
    meant = on_days_named(Meant(candidates, is_sure), [signs.text], dialogue)
    if is_done and any(each.due.rule for each in candidates):
        meant = Meant(candidates, is_sure=False, days=(local(dialogue.now).date(),))
    return CancelReminder(meant, is_done, is_implied=True)


def _is_unwanted(signs: Signs, dialogue: Dialogue, is_guessed: bool) -> bool | None:
    """True if it surely is, False if that needs asking, and None if nothing says so."""
    hints = dialogue.hints
    odds, clause = hints.odds(Act.CANCEL, Act.DONE), hints.clause_of(Act.CANCEL)
    is_backed = is_guessed or signs.is_named or hints.is_errand or signs.objects
    is_backed |= not dialogue.messages_since and len(clause.split()) <= MAX_WORDS
    if odds < (POSSIBLE if is_backed and _is_near(signs, dialogue) else LIKELY):
        return None
    is_of_it = not _names_another_thing(clause, signs, dialogue)
    if not (is_of_it or odds >= LIKELY):
        return None
    is_clear = odds >= SURE or (odds >= LIKELY and (is_guessed or hints.is_of_reminders))
    is_told = hints.is_errand or is_guessed or not dialogue.messages_since or signs.is_named
    return is_clear and is_of_it and is_told and _is_near(signs, dialogue)


def _is_done(signs: Signs, dialogue: Dialogue) -> bool | None:
    """True if it surely is, False if that needs asking, and None if nothing says so."""
    hints = dialogue.hints
    odds, clause = hints.odds(Act.CANCEL, Act.DONE), hints.clause_of(Act.DONE) or signs.text
    if NOT_YET.search(clause) or all(each.is_question for each in signs.clauses):
        return False if odds >= SURE else None
    said = read_reference(clause, dialogue)
    others = said.strays - {key for each in signs.candidates for key in shared_keys(said, each)}
    is_brief = len(others) <= MAX_OTHER_WORDS or dialogue.language != ENGLISH
    is_of_it = not _names_another_thing(clause, signs, dialogue)
    is_its_verb = _is_its_verb(signs, dialogue) and is_of_it
    is_ticked = bool(IS_DONE.search(clause) and placed(clause, dialogue)) and is_brief
    is_done_to_them = regex.search(r"(?i)\b(?:me|us)\b", clause)  # "the bank charged me"
    is_report = signs.is_named and is_brief and past_words(clause) and not is_done_to_them
    is_backed = signs.is_named or is_its_verb or hints.is_errand
    is_report = bool(is_report) or bool(
        dialogue.is_free_to_correct and _ALREADY.match(signs.text) and odds >= UNLIKELY
    )
    if not (is_its_verb or is_ticked or is_report or odds >= (POSSIBLE if is_backed else LIKELY)):
        return None
    # "I finally did it" could be of anything, and with several set, so could a deed of no name.
    things = others - set(keys_of(" ".join(past_words(clause)), dialogue.language))
    is_of_nothing_else = not things or _A_PRONOUN.search(clause) or dialogue.language != ENGLISH
    is_own = is_backed or bool(is_of_nothing_else and len(others) <= MAX_OTHER_WORDS)
    is_own &= not regex.search(r"(?i)\bi (?:\w+ )?did it$", clause)
    is_own &= signs.is_named or is_its_verb or not others or len(dialogue.discussed) < 2
    is_clear = odds >= (LIKELY if is_its_verb or signs.is_named else SURE) or (
        is_its_verb and not others
    )
    return is_ticked or (is_clear and is_own and is_of_it and _is_near(signs, dialogue))


def _is_its_verb(signs: Signs, dialogue: Dialogue) -> bool:
    return bool(signs.reminder and reports_doing(signs.text, signs.reminder, dialogue))


def _is_near(signs: Signs, dialogue: Dialogue) -> bool:
    if signs.is_named:
        return set(signs.candidates) <= set(dialogue.discussed) or dialogue.hints.is_of_reminders
    return dialogue.is_free_to_correct


def _names_another_thing(clause: str, signs: Signs, dialogue: Dialogue) -> bool:
    """Whether its object is something else, as in "cancel my netflix" and "paid the window man"."""
    said = read_reference(clause, dialogue)
    is_tied = any(shared_keys(said, each) & said.strays for each in signs.candidates)
    if signs.is_named and (is_tied or said.names_a_reminder):
        return False
    if signs.reminder and signs.reminder == dialogue.hints.akin and said.names_a_reminder:
        return False
    has_pronoun = _A_PRONOUN.search(clause)
    return bool(_OF_ANOTHER_THING.search(clause) and said.strays and not has_pronoun)
