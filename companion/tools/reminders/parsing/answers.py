"""Reads typed answers to "when?", "which one?" and "this one?"."""

from collections.abc import Sequence
from datetime import datetime

import regex

from companion.core.domain.reminders import Due
from companion.core.language.hours import minute_of
from companion.core.language.times.clock_rules import NOON
from companion.core.runtime.clock import local
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.event_times import spec_of, split_time
from companion.tools.reminders.parsing.follow_ups import is_dismissal
from companion.tools.reminders.parsing.new_times import with_bare_hours
from companion.tools.reminders.parsing.politeness import caseless, plain, trimmed
from companion.tools.reminders.parsing.references import read_reference

MAX_STRAY_WORDS = 2
LONGEST_TASK = 10  # words

_ASKS_ABOUT_A_TIME = caseless(  # "what about friday?" proposes one
    r"\W*(?:wh?at(?! ?about| if)|whats|when|where|who|am i|are (?:you|we)|do (?:i|we)|have i"
    r"|is there|anything)\b"
)
_YES = caseless(
    r"\W*(?:y(?:e+s+|ea+h?|ep|up|a)?|sure|ok(?:ay)?|please|do it|go (?:ahead|on)|that one)\b"
)
_NO = caseless(r"\W*(?:no+|nah|nope|neither|none|keep it|leave it)\W*(?:thanks|thank you)?\W*$")
_ORDERS_CANCELLING = caseless(
    r"(?<!(?:n'?t|not) )\b(?:cancel|delete|remove|scrap|scratch|drop) (?:it|that|this)\b"
)
_IS_TALK = caseless(r"\?|\b(?:i|im|you|it'?s|that'?s|is|was)\b")
_MORNING = caseless(r"(?<!\bi )\b(?:am|a\.m|morning)\b")
_EVENING = caseless(r"\b(?:pm|p\.m|evening|afternoon|night)\b")
_PLACES = {"first|former|earlier|sooner|this": 0, "second|latter|later|last|next|after": -1}


def is_yes(text: str) -> bool:
    return bool(_YES.match(text)) and len(text.split()) <= 4 and not is_no(text)


def is_no(text: str) -> bool:
    return is_dismissal(text) or bool(_NO.match(plain(text)))


def orders_cancelling(text: str) -> bool:
    """Whether it is "cancel it" or the like, which is no "no" to a question about a set one."""
    return bool(_ORDERS_CANCELLING.search(trimmed(text)))


def is_a_task(text: str, dialogue: Dialogue) -> bool:
    """Whether it could be a reminder's words, and is no remark or question."""
    is_brief = len(text.split()) <= LONGEST_TASK and not _IS_TALK.search(text)
    return (
        is_brief
        and not dialogue.hints.is_small_talk
        and bool(read_reference(text, dialogue).strays)
    )


def chosen_time(text: str, options: Sequence[Due], now: datetime) -> Due | None:
    """Reads "pm", "in the morning" or "the later one" as one of the times that were offered."""
    spec = spec_of(text, now)
    if len(text.split()) > 6 or spec.clock or spec.days or spec.elapsed or not options:
        return None
    text = regex.sub(r"(?i)\bnot (?:in |at |the )*\S+", "", text)
    is_am, is_pm = bool(_MORNING.search(text)), bool(_EVENING.search(text))
    if is_am != is_pm:
        half = [due for due in options if (minute_of(local(due.at)) >= NOON) == is_pm]
        return half[0] if len(half) == 1 else None
    picks = [at for names, at in _PLACES.items() if regex.search(rf"(?i)\b(?:{names})\b", text)]
    return sorted(options, key=lambda due: due.at)[picks[0]] if len(picks) == 1 else None


def time_in_answer(text: str, dialogue: Dialogue) -> tuple[str, str]:
    """Splits an answer to "when?" into its time words and any task. Both are empty for talk."""
    if _ASKS_ABOUT_A_TIME.match(text):
        return "", ""
    times, task = [], ""
    for clause in clauses_of(text):
        time, rest = split_time(with_bare_hours(trimmed(clause.text)), dialogue.now)
        label = regex.match(r"(?i)(?:to|about) (.+)", rest)
        strays = read_reference(rest, dialogue).strays
        if time and (label or len(strays) <= MAX_STRAY_WORDS):
            times.append(time)
            task = label[1] if label else rest if strays else task
    return " ".join(times), task
