"""Reads requests to cancel a reminder, from "delete the dentist one" to "oh, never mind"."""

from dataclasses import replace

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.runtime.clock import local
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.edit_clauses import Clause, is_named, meant_by
from companion.tools.reminders.parsing.politeness import NOUN, REMIND, caseless, without_opening
from companion.tools.reminders.parsing.references import (
    read_reference,
)
from companion.tools.reminders.parsing.requests import CancelReminder, Meant, Silence
from companion.tools.reminders.timing.resolver import named_days

_IT = (
    r"(?:it|that|this|them|those|these|both|em|all|everything|the lot"
    rf"|(?:the|my|that) (?:\S+ ){{0,4}}?(?:one|{NOUN}s?))"
)
_VERB = caseless(
    r"\b(?:(?P<plain>cancel+|cancle|cncl|delete|remove|scrap|disable|deactivate|unset|nix|ditch)"
    r"|bin|clear|drop|scratch|stop|kill|dismiss|erase|axe|wipe|lose|dump|chuck|trash|yeet|nuke|strike"
    r"|(?P<skip>skip|pause|mute)|disregard|ignore|undo|get rid(?: of)?|call off|take away"
    r"|(?:turn|switch|take|shut|knock|(?P<done>tick|cross|check|mark))"
    r"(?: off|(?= (?:\S+ ){1,5}?(?:off|done|completed?|finished)\b))"
    rf"|(?:forget(?: about)?|leave(?= (?:it|that|this)(?: then)?\W*$))(?= (?:{_IT}|{NOUN})"
    r"(?! (?:i|was|is|at|to|till?|until|for|as|on)\b))|(?P<idiom>forget(?: about)?)(?= the ))"
    r"\b(?!')"
)
_DISMISSAL = caseless(
    r"\b(?:never ?mind|nvm|no (?:more )?need(?: for| to)?|not? (?:longer |really )?(?:needed"
    r"|necessary|required)|(?:don'?t|do not|won'?t|no longer|shan'?t) (?:\w+ly )?"
    r"(?:be )?(?:need|want)"
    r"(?:ing)?(?: you to)?|(?:don'?t|do not|needn'?t) bother(?: with)?"
    r"|(?:don'?t worry|dw)(?= abo?u?t)"
    r"|(?<=^(?:(?:nah|no|actually|wait)\W+)+)don'?t$|(?<=^actually )no$|doesn'?t matter|"
    r"changed my mind|can (?:go|be (?:cancell?ed|deleted|removed))(?=$| now| too)"
    rf"|(?:don'?t|do not|needn'?t|quit|(?:don'?t|do not) have to)(?= (?:{REMIND}|wake|ping|nudge))"
    rf"|no(?: more)?(?= (?:(?!no )\S+ ){{0,2}}{NOUN}s?\b)|enough(?: with| of)(?=.* {NOUN}))\b"
)
KEEPS = caseless(
    r"^just(?= the .* one\b)"
    r"|\b(?:keep|except|apart from|but not|(?:don'?t|do not|never)(?: \w+){0,2}"
    r" (?:cancel|delete|remove|touch)|stays|still (?:on|stands)"
    rf"|leave(?= the (?:other|rest)| {_IT} (?:alone|be|as)\b| (?:the|my) {NOUN}s?\b(?! \w)))\b"
)
_KEEPS_ONLY = caseless(r"^just the .* one\b|\b(?:only|just) keep|\bkeep (?:only|just)\b")
_NOT_ASKED = caseless(
    r"(?:n'?t|\b(?:not|never|the|a|my|his|her|their|did (?:you|u|i)|they|he|she|might|would|gonna"
    r"|(?:should|shall|how do|if) (?:i|we)|bus|always|usually))\W*$"
)
_BY_THEMSELVES = caseless(
    r"(?<!\b(?:can|could) )\b(?:i|ill|im|we)\b(?! (?:want|said|think))\S*(?: \S+){0,2} $"
)
_NO_REMINDER = caseless(
    r" (?:me|you|u|him|her|us|\w+self|talking|by|in|out|over|round"
    r"|(?:it|them) (?:off at|in|out|round))\b"
    r"|.*\b(?:fire|smoke|car|burglar|house) alarm"
)
_PLAIN_PHRASE = caseless(r"\bget rid\b|\b(?:take|turn|switch|tick|cross) .*\boff\b")
_STANDS_ALONE = caseless(r"never ?mind|nvm|no need|.* bother|changed my mind")
_AN_OBJECT = caseless(r" (?:the|my|your|a|an|about|me|\w+ing)\b")
_OF_MEMORY = caseless(r"\bwhat i\b|\bi (?:said|told)\b|\b(?:memory|history|chat|you know)\b")
_SILENCES = caseless(
    rf"(?:stop|dismiss|silence|(?:turn|shut|switch)(?: \S+){{0,2}} off)"
    rf"(?: (?:it|the|my|that|{NOUN}))*"
)


def read_cancelling(clauses: list[Clause], dialogue: Dialogue) -> CancelReminder | Silence | None:
    """Reads an order to cancel, or a word that waves a reminder away."""
    kept = [each for each in clauses if KEEPS.search(each.text)]
    for clause in clauses:
        if clause in kept or _OF_MEMORY.search(clause.text):
            continue
        if dialogue.rung and _SILENCES.fullmatch(without_opening(clause.text)):
            return Silence()
        if request := _ordered(clause, dialogue) or _dismissed(clause, dialogue):
            meant = _without(kept, request.meant, dialogue)
            meant = on_days_named(meant, [*clause.before, *clause.after], dialogue)
            return replace(request, meant=meant)
    if any(_KEEPS_ONLY.search(each.text) for each in kept):
        others = _without(kept, Meant(dialogue.discussed, is_all=True), dialogue)
        return CancelReminder(others) if others.reminders and others.is_sure else None
    return _not_that_day(clauses, dialogue)


def _not_that_day(clauses: list[Clause], dialogue: Dialogue) -> CancelReminder | None:
    """Reads "not tomorrow though", just after a reminder that repeats."""
    it, said = dialogue.it, read_reference("".join(each.text for each in clauses[:1]), dialogue)
    if not (it and it.due.rule and regex.match(r"(?i)(?:but )?not\b", without_opening(said.text))):
        return None
    days = named_days(said.times[0], dialogue.now) if len(said.times) == 1 else []
    return CancelReminder(Meant((it,), days=tuple(days))) if days and not said.strays else None


def _ordered(clause: Clause, dialogue: Dialogue) -> CancelReminder | None:
    for verb in _VERB.finditer(clause.text):
        lead, own = clause.text[: verb.start()], clause.text[verb.end() :]
        if not _is_an_order(verb, lead, own, dialogue):
            continue
        if verb["idiom"] and not ((clause.before or clause.after) and dialogue.discussed):
            continue  # with no reason given, it asks to erase a memory
        if meant := meant_by(
            lead,
            regex.sub(r"(?i)\b(?:as )?(?:done|completed?|finished)\b", "", own),
            clause,
            dialogue,
        ):
            if verb["skip"] and not meant.days:
                next_days = [local(each.due.at).date() for each in meant.reminders]
                meant = replace(meant, days=tuple(next_days[:1]))
            is_plain = (
                verb["plain"] or _PLAIN_PHRASE.search(clause.text) or not dialogue.messages_since
            )
            is_sure = meant.is_sure and (is_plain or is_named(meant, clause, dialogue))
            return CancelReminder(replace(meant, is_sure=bool(is_sure)), is_done=bool(verb["done"]))
    return None


def _is_an_order(verb: regex.Match[str], lead: str, own: str, dialogue: Dialogue) -> bool:
    """Whether the verb tells the friend what to do, as it does not in "i'll drop it off"."""
    if _NOT_ASKED.search(lead) or _NO_REMINDER.match(own):
        return False
    said = read_reference(own, dialogue)
    if said.names_a_reminder or dialogue.language != ENGLISH:
        return True
    if _BY_THEMSELVES.search(lead):
        return False
    if regex.match(rf"(?i) {_IT}\b", own) and not regex.search(r"(?i)\bto\W*$", lead):
        return True
    if not own.strip() and (verb["plain"] or verb[0].lower() in {"get rid", "undo"}):
        return True
    has_object = said.strays or said.times or verb["plain"] or (verb["skip"] and not lead)
    return bool(has_object) and not read_reference(lead, dialogue).strays


def _dismissed(clause: Clause, dialogue: Dialogue) -> CancelReminder | None:
    if clause.is_question or not (cue := _DISMISSAL.search(clause.text)):
        return None
    lead, own = clause.text[: cue.start()], clause.text[cue.end() :]
    if regex.search(r"(?i)\b(?:s?he|they) $", lead):
        return None
    meant = meant_by(lead, own, clause, dialogue)
    if not meant and _STANDS_ALONE.fullmatch(cue[0]) and not _AN_OBJECT.match(own):
        meant = meant_by(lead, "", clause, dialogue)  # "nvm dan got it"
    if not (meant and meant.reminders) or (meant.is_guess and not dialogue.discussed):
        return None
    if is_named(meant, clause, dialogue):
        return CancelReminder(meant)
    is_sure = meant.is_sure and dialogue.messages_since <= 1
    return CancelReminder(replace(meant, is_sure=is_sure)) if dialogue.it else None


def _without(kept: list[Clause], meant: Meant, dialogue: Dialogue) -> Meant:
    """Leaves out what "except the dentist" or "but keep the 7am" names."""
    if not meant.is_all:
        return meant
    for clause in kept:
        spared = meant_by("", KEEPS.sub("", clause.text), replace(clause, before=()), dialogue)
        left = tuple(e for e in meant.reminders if not (spared and e in spared.reminders))
        meant = replace(meant, reminders=left, is_sure=meant.is_sure and bool(spared))
    return meant


def on_days_named(meant: Meant, texts: list[str], dialogue: Dialogue) -> Meant:
    """Limits it to one ring where another clause does: "off work tomorrow, so no alarm"."""
    if meant.days or not all(each.due.rule for each in meant.reminders):
        return meant
    for text in texts:
        for time in read_reference(text, dialogue).times:
            if days := named_days(time, dialogue.now):
                return replace(meant, days=tuple(days))
    return meant
