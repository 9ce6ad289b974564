"""Reads requests for a reminder to say something else: "not Jo, Becca", "swap the run for yoga"."""

from itertools import pairwise

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import Reminder
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.event_times import spec_of, split_time
from companion.tools.reminders.parsing.new_times import with_bare_hours
from companion.tools.reminders.parsing.politeness import (
    NOUN,
    caseless,
    plain,
    trimmed,
    without_opening,
)
from companion.tools.reminders.parsing.references import find_meant, keys_of, named, read_reference
from companion.tools.reminders.parsing.requests import RenameReminder
from companion.tools.reminders.timing.reader import read_timing

_WORDS = r"[^\s,.!?]+(?: [^\s,.!?]+){0,5}?"
_OLD, _NEW = rf"(?P<old>{_WORDS})", rf"(?P<new>{_WORDS})"
_WHICH = rf"(?P<which>it|that|(?:the|that|my) (?:\S+ ){{0,4}}(?:one|{NOUN}))"
_SAME_TIME = caseless(r"[,.]? (?:at the |keep the )?same time\b.*|,? (?:sorry|actually|i meant?)$")
_SORRY = r"(?:(?:no+|sorry|i meant?|meant|it'?s|its|make (?:it|that)|that should be)\b\W*)*+"
_SWAPS = [
    caseless(rf"{_SORRY}{_NEW} (?:that )?i \w+ (?:to )?\w+,? not {_OLD}"),
    caseless(rf"{_SORRY}not {_OLD}(?: sorry)?(?:[,.] | but ){_SORRY}{_NEW}"),
    caseless(rf"{_SORRY}{_NEW},? (?:not|instead of|rather than) {_OLD}"),
    caseless(rf"(?:swap|switch|replace|change) {_OLD} (?:for|with|to) {_NEW}"),
]
_REWORDS = caseless(
    rf"(?:(?:change|edit|update|make|have|let|get|can|could) {_WHICH} (?:to |just )?(?:say|read)"
    rf"|rename {_WHICH}(?: to)?"
    rf"|(?:call|name|label) {_WHICH}(?! off| a day)|{_WHICH} (?:should|needs to) (?:say|read)"
    rf"|(?:change|switch) {_WHICH} to(?: be)?(?: about)?):? (?P<new>.+)"
)
_ADDS = caseless(rf"(?:add|put) {_NEW} (?:to|on|onto|in) {_WHICH}(?: too| as well| also)?")
_FEW_WORDS = r"(?P<new>[^\s*,]+(?: [^\s*,]+){0,2}?)"
_SECOND_THOUGHT = caseless(
    rf"{_FEW_WORDS}\*|(?:make (?:it|that)|i meant) {_FEW_WORDS} instead|i meant {_FEW_WORDS}"
)
_IS_REMARK = caseless(r"\b(?:i|im|ive|is|was|have|did|do|still|but|it|that|you|well)\b")
_A_LENGTH = caseless(r"\b(?:mins?|minutes|hours?|hrs?)\b")
_LABELS = caseless(r"(?:(?:it'?s|that'?s) (?:for|to|about)|to|about(?! that\b)) (?P<new>[^.?!]+)")


def read_renaming(text: str, dialogue: Dialogue) -> RenameReminder | None:
    """Reads the whole message, or else a clause or two of it that stand amid talk."""
    clauses = [each.text for each in clauses_of(text)]
    found = _renamed(text, dialogue) or _with_a_new_time(clauses, dialogue)
    if found or not dialogue.discussed or spec_of(text, dialogue.now).known:
        return found
    parts = (*map(", ".join, pairwise(clauses)), *clauses)
    worded = (each for each in clauses if regex.search(r"(?i)\b(?:say|read) ", each))
    if found := next(filter(None, (_renamed(each, dialogue) for each in worded)), None):
        return found
    swaps = (each.fullmatch(trimmed(part)) for part in parts for each in _SWAPS)
    return next(filter(None, (_swapped(match, dialogue) for match in swaps if match)), None)


def _with_a_new_time(clauses: list[str], dialogue: Dialogue) -> RenameReminder | None:
    """Reads "change it to yoga at 7"."""
    for match in filter(None, (_REWORDS.fullmatch(trimmed(each)) for each in clauses)):
        time, what = split_time(match["new"], dialogue.now)
        is_first = match["new"].startswith(what) and read_reference(what, dialogue).strays
        meant = find_meant(read_reference(match["which"], dialogue), dialogue)
        if time and is_first and meant and meant.is_sure and len(meant.reminders) == 1:
            [reminder] = meant.reminders
            dues = read_timing(time, dialogue.now, base=reminder.due).options
            return RenameReminder(reminder, what, dues[0]) if len(dues) == 1 else None
    return None


def _renamed(text: str, dialogue: Dialogue) -> RenameReminder | None:
    whole, text = plain(text), trimmed(_SAME_TIME.sub("", trimmed(text)))
    if spec_of(with_bare_hours(text), dialogue.now).known or _A_LENGTH.search(text):
        return None
    if match := _REWORDS.fullmatch(text) or _ADDS.fullmatch(text):
        meant = find_meant(read_reference(match["which"], dialogue), dialogue)
        is_words = read_reference(match["new"], dialogue).strays
        if meant and meant.is_sure and len(meant.reminders) == 1 and is_words:
            [reminder], new = meant.reminders, match["new"].strip("\"“”'")
            is_more = match.re is _ADDS and reminder.what
            return RenameReminder(reminder, f"{reminder.what}, and {new}" if is_more else new)
    if (match := _LABELS.fullmatch(text)) and dialogue.it and not dialogue.it.what:
        return None if dialogue.messages_since else RenameReminder(dialogue.it, match["new"])
    swaps = (_swapped(match, dialogue) for each in _SWAPS if (match := each.fullmatch(text)))
    return next(filter(None, swaps), None) or _second_thought(whole, dialogue)


def _second_thought(text: str, dialogue: Dialogue) -> RenameReminder | None:
    """Reads "oat milk*", "make it bread instead" and "and bread", just after a reminder."""
    it, match = dialogue.it, _SECOND_THOUGHT.fullmatch(without_opening(text.strip(" .!")))
    is_more = regex.fullmatch(rf"(?i)(?:oh )?(?:and|plus) {_FEW_WORDS}(?: too| as well)?", text)
    if not (it and it.what and (match := is_more or match)) or dialogue.messages_since:
        return None
    new, own = read_reference(match["new"], dialogue), keys_of(it.what, it.language)
    if not new.strays or _IS_REMARK.search(match["new"]):
        return None
    if is_more:
        is_shopping = keys_of(it.what.replace("get ", "buy "), ENGLISH)[:1] == ["buy"]
        return RenameReminder(it, f"{it.what} and {match['new']}") if is_shopping else None
    old = new.keys & set(own) or frozenset(own[1:] or own)
    return RenameReminder(it, replaced(it, old, match["new"])) if old else None


def _swapped(match: regex.Match[str], dialogue: Dialogue) -> RenameReminder | None:
    old = read_reference(match["old"], dialogue)
    found = named(old, dialogue.standing if old.names_a_reminder else dialogue.discussed)
    is_remark = _IS_REMARK.search(match["new"])
    if len(found) != 1 or is_remark or not read_reference(match["new"], dialogue).strays:
        return None
    if not old.strays <= set(keys_of(found[0].what, found[0].language)):
        return None
    return RenameReminder(found[0], replaced(found[0], old.strays, match["new"]))


def replaced(reminder: Reminder, old: frozenset[str], new: str) -> str:
    """Its words, with the new ones in place of those from the first old one to the last."""
    said = reminder.what.split()
    found = [n for n, word in enumerate(said) if old & set(keys_of(word, reminder.language))]
    before, after = said[: found[0]], said[found[-1] + 1 :]
    has_article = regex.match(r"(?i)(?:the|my|an?) ", new)
    if before and before[-1].lower() in ({"a", "an", "the", "my"} if has_article else {"a", "an"}):
        before.pop()
    has_verb = keys_of(new, reminder.language)[:1] == keys_of(said[0], reminder.language)
    return " ".join([*([] if has_verb else before), new, *after])
