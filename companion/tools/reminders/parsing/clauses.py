"""Separates a request's own words from the other clauses of its message."""

from dataclasses import dataclass
from datetime import datetime

import regex

from companion.tools.reminders.parsing.event_times import spec_of, split_time
from companion.tools.reminders.parsing.politeness import caseless, trimmed, without_closing
from companion.tools.reminders.parsing.triggers import Trigger

LONGEST_NAME = 4  # words, as in "20 min pasta timer"
MAX_BREAKS = 20  # at each, all the words before it are read again

_BREAK = caseless(
    r"((?:[!?]|(?<!\b(?:[ap]\.m|mrs?|ms|dr|st))\.|(?<=\.m)\.(?= (?-i:[A-Z]))){1,10}(?: |$)"
    r"|[,;:] | [–—-]+ | (?=(?:because|cos|coz|cuz|bc|since|as (?:i|we|the|my|it))\b)"
    r"|(?<!\b(?:that|if|when|so|and|what|sure)) (?=(?:i have|i'?ve got|i got) ))"
)
_GOES_ON = caseless(r"(?:to|about|that|for|starting|beginning|from|until|except|but|not|or)\b")
_STATES = caseless(r"\b(?:i|im|ive|we|he|she|they|its?|is|are|got|has|starts?|leaves|closes)\b|'s")
_A_REMARK = caseless(r"(?:i|im|ive|ill|we|s?he|they|it|its|that'?s|there'?s|otherwise)\b")
_WAIT = caseless(
    r"^(?:(?:give me|gimme|give it|wait|some ?time|maybe|later|at some point) )?"
    r"(?:another )?(.*?)(?: and)?(?: then)?$"
)
_NAMELESS = caseless(r"^(?:an?|new|quick|little|another)\b ?")


@dataclass(frozen=True)
class Clauses:
    """A message, split into the request's own words and the clauses around them."""

    own: str
    others: tuple[str, ...]  # nearest first
    name: str  # the "pasta" of "pasta timer"


def read_clauses(trigger: Trigger, now: datetime) -> Clauses:
    earlier = [clause for each in _BREAK.split(trigger.before)[::2] if (clause := trimmed(each))]
    modifier = trigger.modifier
    is_named = trigger.kind == "noun" and not trigger.is_addressed
    is_named &= not regex.search(r"(?i)\bso $", trigger.before)
    if is_named and earlier and len(earlier[-1].split()) <= LONGEST_NAME:
        modifier = earlier.pop()
    lead, name = split_time(modifier, now)
    while earlier and _is_a_time(time := _WAIT.sub(r"\1", earlier[-1]), now):
        lead = f"{time} {lead}"
        earlier.pop()
    own, later = _own_and_later(lead, trigger.after, now)
    return Clauses(own, (*reversed(earlier), *later), _NAMELESS.sub("", name))


def _is_a_time(text: str, now: datetime) -> bool:
    time, rest = split_time(text, now)
    return bool(time) and not rest


def _own_and_later(lead: str, after: str, now: datetime) -> tuple[str, list[str]]:
    first, *pieces = _BREAK.split(after, maxsplit=MAX_BREAKS)
    own, later = f"{lead} {without_closing(first)}".strip(), list[str]()
    for joint, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if not (clause := trimmed(piece)):
            continue
        if _is_a_time(clause, now) or not (later or _stands_apart(own, joint, clause, now)):
            own += joint + without_closing(piece)
        else:
            later.append(clause)
    return own.lstrip(" ,:;.!?–—-"), later


def _stands_apart(own: str, joint: str, clause: str, now: datetime) -> bool:
    """Whether a clause is talk beside the request, and not more of it."""
    if _GOES_ON.match(clause) or not own:
        return False
    if joint.strip()[-1:] in {"", ".", "!", "?"} or clause.lower().startswith("because "):
        return True
    spec = spec_of(own, now)
    is_timed = bool(spec.clock or spec.elapsed or spec.offset)
    if is_timed and _A_REMARK.match(clause) and split_time(own, now)[1]:
        return True
    return bool(spec_of(clause, now).known) and (is_timed or bool(_STATES.search(clause)))
