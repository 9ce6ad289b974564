"""Reads requests to move a reminder, from "push the dentist one to 4" to "hmm, 8 is better"."""

from dataclasses import replace
from datetime import timedelta

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import ELAPSED
from companion.core.language.times.spec import TimeSpec
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.edit_clauses import Clause, is_named, meant_by
from companion.tools.reminders.parsing.event_times import spec_of
from companion.tools.reminders.parsing.new_times import (
    ONCE,
    NewTime,
    is_a_shift,
    split_new_time,
    with_any_hour,
    with_direction,
)
from companion.tools.reminders.parsing.politeness import NOUN, caseless, trimmed, without_opening
from companion.tools.reminders.parsing.references import named, named_plainly, read_reference
from companion.tools.reminders.parsing.requests import ChangeReminder, Meant
from companion.tools.reminders.parsing.series import ADDS, fitted_to_series
from companion.tools.reminders.recurrence import wall_clock
from companion.tools.reminders.timing.resolver import DAY_FIELDS, PART_HOURS

MAX_ASIDE = 2  # telling words beside a time, past which the time may belong to them
A_SHORT_WAIT = timedelta(minutes=15)

_A_REMINDER = rf"(?:the|my|that) (?:\S+ ){{0,4}}(?:one|{NOUN})"
_VERB = caseless(
    r"\b(?:(?P<order>(?P<later>push|delay|postpone)|(?P<earlier>bring)|move|change|chnage|shift"
    r"|reschedule)|(?P<later>bump|extend|add(?= .*(?:min|hour|hr|days\b))|give (?:me|it)"
    r"|gimme|snooze)|(?P<earlier>pull)|switch"
    r"|swap|update|edit|reset|adjust|shove|slide|shunt|knock|kick|nudge(?! me)|amend|alter|redo"
    rf"|(?:make|put|have|leave)(?= (?:it|that|them|both|{_A_REMINDER})\b)"
    r"|start(?= (?:it|that) from\b)"
    rf"|make(?= (?:the|my) )|set(?= (?:it|that)\b| {_A_REMINDER} (?!for|at))"
    r"|(?P<news>(?P<later>pushed|postponed|delayed|bumped)|(?P<earlier>brought)|moved|rescheduled"
    r"|changed|shifted|switched|rebooked|rearranged|slipped(?= to\b)|can wait))\b(?! my mind)"
)
_NOT_ASKED = caseless(
    r"(?:n't|\b(?:dont|cant|wont|not|never|did (?:you|u|i)|hope i|if (?:i|we)|i'?ll|gonna|hardly"
    r"|an?|the|my|extra|early|late|night))\W*$"
)
_OF_IT = caseless(r"\W*(?:it|that|this|them|both)\b")
_REPLACES = caseless(
    r"\b(?:instead(?! of)|rather|better|meant|actually)\b|(?<!\b(?:right|from|just) )\bnow\b"
    r"|\bnot (?:at )?\d|n'?t\b.* (?:till?|until)\b"
)
_CORRECTS = caseless(
    r"\b(?:actually|sorry|wait|oops|whoops|instead|rather|better|best|meant?|nope|nah|now|make"
    r"|not(?=\W*$| at| \d| every| \w+day| tomorrow| tonight)"
    r"|no+(?! (?!wait|at|it|sorry|tomorrow|\w+day)[a-z])|(?<!\bto )say|go with|^try|maybe|only|hm+"
    r"|(?:let'?s|we|just|you) do|how about|(?:should|needs? to|can(?: it| that)?) be|works|safer"
    r"|easier|correction|after all|thoughts?|scratch that|changed my mind)\b|\*"
)
_ASKS_ABOUT_IT = caseless(
    r"(?:wh?at(?! ?about| if)|whats|wh(?:en|ere|o|y|ich)|am i|are (?:you|we|u)|do (?:i|we|you)"
    r"|should i|have i|is (?:there|it|that)|did|does|anything|how(?! about))\b"
)
_OF_SOMEONE = caseless(
    r"\b(?:s?he'?s?|they(?:'?re)?|i'?m|i am|we'?re|you'?re|(?:i|we)'?ll (?:\w+ )?be"
    r"|was|were|had|did|don'?t|do not)\b"
)
_A_SHIFT = caseless(
    r"(?:half )?\S+ (?:hours?|min\w*) (?:later|earlier)|(?<=(?:delayed|back) )by .+"
)
_DELAYED = caseless(r"(?<=\bdelayed )(?=\S+ (?:an )?(?:h|min))")
_PREFERS = caseless(r"\d\S* (?:instead|\w+ \w+ better)\b|(?:would|will) \w+ better|do it then")
_IS_AGAINST = caseless(r"n'?t\b|\b(?:no \w|not|too|off|out|bad|wrong|s?he|they|i'?m)")
_ONLY_A_LINK = caseless(
    r"(?:(?:to|for|at|on|then|like|maybe|yes|yeah|every|from|that'?s|btw|though|tho"
    r"|start(?:ing)?|repeat(?: it| that)?|do (?:it|that)|need|on that|later|earlier)\b\W*)*"
)


def read_ordered_move(clauses: list[Clause], dialogue: Dialogue) -> ChangeReminder | None:
    """Reads a move that has a verb for it. `to` is empty if it does not say when."""
    for clause in reversed(clauses):  # the last word counts
        if not asks_about_it(clause) and (request := _with_verb(clause, dialogue)):
            # In "it's moved to friday, so do thursday night", the news is only the reason.
            last = split_new_time("".join(clause.after[-1:]), dialogue.now)
            is_bare = not (
                read_reference(last.rest, dialogue).strays or _IS_AGAINST.search(last.rest)
            )
            if request.is_implied and is_bare and _differs(last.to, request.to, dialogue):
                return replace(request, to=last.to, is_implied=False)
            return fitted(request, clause, dialogue)
    return None


def _differs(time: str, other: str, dialogue: Dialogue) -> bool:
    return spec_of(time, dialogue.now).clashes(spec_of(other, dialogue.now))


def read_new_time(clauses: list[Clause], dialogue: Dialogue) -> ChangeReminder | None:
    """Reads a move that is only a new time, with or without a reminder's name."""
    if any(map(asks_about_it, clauses)):
        return None
    for read in (_bare_time, _time_amid_talk):
        for clause in reversed(clauses):
            time = split_new_time(clause.text, dialogue.now)
            if (time.to or ONCE.search(clause.text)) and (request := read(clause, time, dialogue)):
                return fitted(request, clause, dialogue)
    return None


def asks_about_it(clause: Clause) -> bool:
    return bool(_ASKS_ABOUT_IT.match(without_opening(clause.text)))


def _with_verb(clause: Clause, dialogue: Dialogue) -> ChangeReminder | None:
    verb = _VERB.search(clause.text)
    if not verb or _NOT_ASKED.search(lead := clause.text[: verb.start()]):
        return None
    after, is_foreign = clause.text[verb.end() :], dialogue.language != ENGLISH
    after = with_direction(after, is_earlier=bool(verb["earlier"]), is_later=bool(verb["later"]))
    time = split_new_time(after, dialogue.now)
    if not time.to and regex.search(r" \d[\d:.]*$", after):  # "make the walk 4"
        time = split_new_time(with_any_hour(after), dialogue.now)
    if is_foreign and not time.to:  # its verb may come last
        time, lead = split_new_time(f"{lead} {time.rest}", dialogue.now), ""
    own = read_reference(time.rest, dialogue)
    is_errand = own.strays and not (own.names_a_reminder or time.is_pointed or is_foreign)
    if is_errand and not (verb[0].lower() == "make" or _OF_IT.match(after)):
        return None
    meant = meant_by(lead, time.rest, clause, dialogue)
    if not meant or (
        meant.is_guess and not regex.search(rf"(?i){NOUN}|one\W*$|one to$", time.rest)
    ):
        return None
    to = _whole_time(time.to, lead, clause, dialogue) if time.to or not own.strays else ""
    if not is_named(meant, clause, dialogue):
        opens = not (verb["news"] or own.strays or read_reference(lead, dialogue).strays)
        is_of_it = _OF_IT.match(after) or time.is_pointed or opens
        if not is_of_it or (not to and (verb["news"] or not _OF_IT.match(after))):
            return None
        is_of_another = verb["news"] and read_reference(lead, dialogue).strays
        if is_of_another and (dialogue.messages_since or not _OF_IT.match(after)):
            return None if dialogue.messages_since else _unsure(meant, to)
    if not (to or verb["order"] or verb["news"] or ONCE.search(clause.text)):
        return None
    if regex.search(r"(?i)\bone of\b", " ".join(clause.before)) and len(dialogue.discussed) > 1:
        meant = Meant(dialogue.discussed)
    return ChangeReminder(meant, to, is_implied=bool(verb["news"]))


def _bare_time(clause: Clause, time: NewTime, dialogue: Dialogue) -> ChangeReminder | None:
    """Reads a clause that has nothing but a time, small words and perhaps a reminder's name."""
    own, spec = read_reference(time.rest, dialogue), spec_of(time.to, dialogue.now)
    found = named(own, dialogue.standing)
    if _OF_SOMEONE.search(clause.text) or (own.strays and not found):
        return None
    if ADDS.search(clause.text) and not (found or spec.weekdays or _is_no_addition(clause, spec)):
        return None
    others = (*clause.before, *clause.after)
    talk = [each for each in others if read_reference(each, dialogue).strays]
    plain = (
        regex.sub("from now(?! on)", "", each)
        for each in (clause.text, *others)
        if each not in talk
    )
    is_marked = any(map(_CORRECTS.search, plain))
    is_last_word = dialogue.is_free_to_correct and not clause.after  # "4's too early, 6"
    is_an_hour = spec.clock and not (own.strays or _IS_AGAINST.search(time.rest))
    is_only_time = is_an_hour or _ONLY_A_LINK.fullmatch(trimmed(time.rest))
    is_alone = (is_last_word or not talk) and is_only_time and not spec.is_unclear
    is_greeting = spec.known.keys() == {"part"}
    is_answer = is_alone and dialogue.is_free_to_correct and not is_greeting
    if not (is_marked or is_answer or (found and time.is_pointed) or spec.known.keys() == {"zone"}):
        return None
    meant = meant_by("", time.rest, clause, dialogue)
    if not (meant and meant.reminders):
        return None
    if is_named(meant, clause, dialogue):
        return ChangeReminder(meant, time.to, is_implied=not own.names_a_reminder)
    spoken_of = named_plainly(read_reference(" , ".join(talk), dialogue), dialogue.discussed)
    if not dialogue.it or (spoken_of and dialogue.it not in spoken_of):
        return None
    runs_on = clause.ending == " " and clause.after and not spec.clock
    is_much = len(read_reference(" , ".join(talk), dialogue).strays) > MAX_ASIDE
    is_corrected = _CORRECTS.search(clause.text) and (spec.clock or not is_much)
    is_far = talk and (dialogue.messages_since or is_much) and not is_corrected
    return _unsure(meant, time.to) if runs_on or is_far else ChangeReminder(meant, time.to)


def _is_no_addition(clause: Clause, spec: TimeSpec) -> bool:
    """Whether an "and" only goes on correcting: "and every day", "and 6:20 not 6"."""
    return bool((spec.every and not spec.clock) or _REPLACES.search(clause.text))


def _time_amid_talk(clause: Clause, time: NewTime, dialogue: Dialogue) -> ChangeReminder | None:
    """Finds a time that may replace that of a reminder which was just spoken of."""
    said = read_reference(" , ".join([*clause.before, time.rest]), dialogue)
    found = named_plainly(said, dialogue.discussed)
    if not _REPLACES.search(clause.text):
        return None
    if found:  # "the vet rang, they can do 11 instead"
        is_sure = regex.search(r"(?i)\binstead\b", clause.text) and not dialogue.messages_since
        return ChangeReminder(Meant(tuple(found), bool(is_sure)), time.to, is_implied=True)
    is_plain = spec_of(time.to, dialogue.now).clock or "instead" in clause.text.lower()
    if dialogue.it and is_plain and not dialogue.messages_since:
        is_sure = _PREFERS.search(clause.text) or dialogue.language != ENGLISH
        return ChangeReminder(Meant((dialogue.it,), bool(is_sure)), time.to)
    return None


def _unsure(meant: Meant, to: str) -> ChangeReminder:
    return ChangeReminder(replace(meant, is_sure=False), to, is_implied=True)


def _whole_time(to: str, lead: str, clause: Clause, dialogue: Dialogue) -> str:
    """Adds what other words give: "move it, 4 is better", "just for tomorrow, make it 8"."""
    for text in (*clause.after, lead, *reversed(clause.before)) if not to else ():
        time = split_new_time(text, dialogue.now)
        own = read_reference(time.rest, dialogue)
        if shift := _A_SHIFT.search(
            _DELAYED.sub("by ", text)
        ):  # "it's delayed by an hour, so move it"
            return shift[0]
        if time.to and (not own.strays or named(own, dialogue.standing)):
            return time.to
    if spec_of(to, dialogue.now).known.keys() != {"clock"}:
        return to
    day = split_new_time(lead or "".join(clause.before[-1:]), dialogue.now)
    is_a_day = spec_of(day.to, dialogue.now).known.keys() <= DAY_FIELDS
    is_bare = not (read_reference(day.rest, dialogue).strays or _NOT_ASKED.search(day.rest))
    return f"{day.to} {to}".strip() if is_a_day and is_bare else to


def _with_more_time(to: str, neighbour: str, dialogue: Dialogue) -> str:
    """Joins a time that is split between two clauses: "to friday, say 10"."""
    more = split_new_time(neighbour, dialogue.now)
    spec, extra = spec_of(to, dialogue.now), spec_of(more.to, dialogue.now)
    is_bare = not (read_reference(more.rest, dialogue).strays or _IS_AGAINST.search(neighbour))
    if (
        is_a_shift(to, dialogue.now) and extra.clock and more.is_pointed and is_bare
    ):  # "up an hour, to 2"
        return more.to
    has_both_days = spec.known.keys() & DAY_FIELDS and extra.known.keys() & DAY_FIELDS
    is_whole = spec.shifts or spec.elapsed or extra.shifts or extra.elapsed or extra.is_unclear
    fits = is_bare and not (has_both_days or is_whole or spec.known.keys() & extra.known.keys())
    return f"{to} {more.to}".strip() if fits else to


def fitted(request: ChangeReminder, clause: Clause, dialogue: Dialogue) -> ChangeReminder:
    """Reads the new time against how the reminder rings now."""
    for text in (*clause.after[:2], *clause.before[-1:]) if request.to else ():
        request = replace(request, to=_with_more_time(request.to, text, dialogue))
    if len(request.meant.reminders) != 1:
        return request
    due, number = request.meant.reminders[0].due, regex.fullmatch(r"at (\d{1,3})", request.to)
    is_timer = not request.meant.reminders[0].what or due.at - dialogue.now <= A_SHORT_WAIT
    is_a_length = number and (is_timer or int(number[1]) > 12 or int(number[1]) % 5 == 0)
    if due.anchor == ELAPSED and number and is_a_length:
        return replace(request, to=f"in {number[1]} minutes")
    text = " , ".join([*clause.before, clause.text, *clause.after])
    spec, other_hour = spec_of(request.to, dialogue.now), (wall_clock(due.at).hour + 12) % 24
    is_other_half = spec.known.keys() == {"part"} and other_hour in PART_HOURS[spec.part or ""]
    if is_other_half and regex.search(r"(?i)\bmeant?\b", text):  # "i meant in the morning"
        return replace(request, to="am" if other_hour < 12 else "pm")
    return fitted_to_series(request, text, dialogue) if due.rule else request
