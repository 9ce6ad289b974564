"""Finds the signs that a message is about a reminder, and which one."""

from dataclasses import dataclass, replace

import regex

from companion.core.domain.reminders import Reminder
from companion.tools.reminders.parsing.dialogue import IT_LASTS, Act, Dialogue
from companion.tools.reminders.parsing.edit_clauses import Clause, clauses_of
from companion.tools.reminders.parsing.parser import LONGEST_EDIT
from companion.tools.reminders.parsing.politeness import NOUN, PLEASE, caseless
from companion.tools.reminders.parsing.references import (
    find_meant,
    named,
    named_plainly,
    placed,
    read_reference,
    with_owned_times,
)

POINTS_BACK = caseless(r"\b(?:it|it'?s|that|that'?s|those|them|the (?:\w+ ){1,2}one)\b(?!')")
HAS_A_SUBJECT = caseless(r"\b(?:i|im|ive|ill|we|s?hes?|they|theyre|you|my|our)\b")
IS_ADDRESSED = caseless(rf"\b(?:me|us|you|u|ya|lmk|hmu|{PLEASE}|{NOUN}s?)\b")
_OBJECTS = caseless(
    r"\b(?:actually|instead|rather|wrong|oops|whoops|wait|hang on|meant|mistake"
    r"|my bad|misspoke|typo|after all"
    r"|second thoughts?|on reflection|too (?:early|late|soon))\b|\*"
    r"|(?:^|[,.!] )(?:\S+ )?(?:no+|nah|nope|sorry)(?=[,.!]|$)"
)
A_DESCRIPTION = caseless(rf"\b(?:the|my|that) (?:\S+ ){{1,3}}?(?:one|{NOUN})s?\b")


@dataclass(frozen=True)
class Signs:
    """A message's clauses, and what ties it to a reminder."""

    text: str
    clauses: list[Clause]
    candidates: tuple[Reminder, ...]  # those that it names, or else what "it" could mean
    is_named: bool
    points_back: bool  # with "it" or the like
    objects: bool  # with "no", "actually" or the like

    @property
    def reminder(self) -> Reminder | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


def may_concern_reminders(text: str, dialogue: Dialogue) -> bool:
    """A quick test, which spares most messages the encoders."""
    if len(text) > LONGEST_EDIT or dialogue.hints.is_off_limits:
        return False
    is_recent = (dialogue.discussed or dialogue.ended) and dialogue.messages_since <= IT_LASTS
    if is_recent or dialogue.hints.is_of_reminders:
        return True
    may_ask = dialogue.hints.is_errand or IS_ADDRESSED.search(text)
    if not (may_ask or dialogue.standing):
        return False
    said = read_reference(text, dialogue)
    is_timed = said.times or regex.search(r"(?i)\d|\b(?:hour|min)", text)
    return bool((may_ask and is_timed) or named_plainly(said, dialogue.standing))


def read_signs(text: str, dialogue: Dialogue) -> Signs:
    found = _named(text, dialogue)
    if len(found) > 1:  # the clause that acts may name only one
        acting = _named(dialogue.hints.clause_of(Act.MOVE, Act.CANCEL, Act.DONE), dialogue)
        found = acting if len(acting) == 1 else found
    it = dialogue.hints.akin or dialogue.it
    unnamed = (it,) if it else dialogue.discussed * (dialogue.messages_since <= IT_LASTS)
    points_back, objects = bool(POINTS_BACK.search(text)), bool(_OBJECTS.search(text))
    return Signs(text, clauses_of(text), tuple(found) or unnamed, bool(found), points_back, objects)


def _named(text: str, dialogue: Dialogue) -> list[Reminder]:
    said = read_reference(text, dialogue)
    for words in A_DESCRIPTION.findall(with_owned_times(text)):
        meant = find_meant(read_reference(words, dialogue), replace(dialogue, latest=None))
        if meant and meant.is_sure and not meant.is_guess and meant.reminders:
            return list(meant.reminders)
    return (
        placed(text, dialogue)
        or named_plainly(said, dialogue.discussed)
        or (named if said.names_a_reminder else named_plainly)(said, dialogue.standing)
    )
