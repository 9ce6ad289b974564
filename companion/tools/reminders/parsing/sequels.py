"""Reads requests for a reminder that lean on what came before: "and at 7 to ring grandad"."""

from dataclasses import replace
from datetime import datetime, timedelta

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import Reminder
from companion.core.language.text import shortened
from companion.core.language.times.mentions import find_mentions
from companion.core.language.times.tokens import tokenize
from companion.tools.reminders.parsing.creation import NO_OBJECT, read_creation
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.event_times import spec_of, split_time
from companion.tools.reminders.parsing.new_times import is_a_shift, with_bare_hours
from companion.tools.reminders.parsing.politeness import NOUN, caseless, plain, trimmed
from companion.tools.reminders.parsing.references import named, read_reference
from companion.tools.reminders.parsing.requests import (
    ChangeReminder,
    Meant,
    RenameReminder,
    Request,
    SetReminder,
)
from companion.tools.reminders.recurrence import wall_clock
from companion.tools.reminders.timing.reader import read_timing
from companion.tools.reminders.timing.resolver import DAY_FIELDS, named_days

MAX_JOINTS = 6
LONGEST_ASIDE = 80  # characters
DAYTIME = range(6, 15)  # hours
SOON_AFTER = timedelta(hours=3)
A_CORRECTION = timedelta(minutes=20)

_ANOTHER = (
    rf"(?:another|an? (?:second|backup))(?: one| {NOUN})?|one more|one(?= (?:for|at|to|on|in)\b)"
)
_MORE = caseless(
    r"^(?:[\s,.!:]*(?:oh|ooh|ok|okay|thanks|actually|maybe|(?P<more>and|n|also|plus|then|again"
    rf"|same(?: again| thing)?(?! time)|(?:(?:add|set|do|make|put) )?(?:{_ANOTHER})))\b)*+[\s,.!:]*"
)
_AN_HOUR_TO = caseless(r"^(?=\d{1,2}(?:[:.]\d\d)? (?:to|for|about|re) [a-z])")
_IN_CASE = caseless(r",? (?:just )?in case\b.*|,? (?:as a )?backup\b.*|,? (?:just )?to be safe\b.*")
_AFTER_IT = caseless(r"(?<=\b(?:min|h(?:ou)?r)\w*) (?:(?P<after>after)|before)(?: that| it)?\W*$")
_MUST = caseless(r"^(?:i )?(?:also )?(?:need to|have to|gotta|must|(?:'?ve )?got to) ")
_PLURAL = caseless(
    r"(?:\b(?:two|three|[23]|a couple(?: of)?|a few|some|(?<=\bset)) |^(?=\w+ (?:for|at) \d))"
    r"(?:(?P<alarms>alarms)|reminders)\b"
    r"(?: please| pls)?(?: for)?[:,]?"
)
_TOO = caseless(r"\b(?:too|as well|also|again|another|second|backup)\b")
_INSTEAD = caseless(
    r"\b(?:instead|actually|rather|wait|hang on|sorry|no+|nah|nope|better|meant?|not)\b"
)
_IS_TALK = caseless(
    r"\b(?:i|im|ive|ill|we|he|hes|she|shes|they|you|it|its|is|are|was|were|has|have|got|can|will"
    r"|what|how|thanks|see)\b|'s (?:at|on)\b"
)
_STARRED = caseless(r"^\s*\*\d[^*]*$|^[^*]*\d(?:[ap]m)?\*")  # a corrected time
_WHOSE_TIME = caseless(r"(?:his|her|their|my|our|your)(?: time)?")  # "8am in Perth, her friday"
_HAS_A_TASK = caseless(r"\b(?:to|about|that|re)\b")
_JOINT = caseless(r"[,;.]? (?:and(?: then| also)?|then|plus|also) |[,;.] ")
_HOUR = r"\d{1,2}(?:[:.]\d\d)? ?(?:[ap]m)?"
_DAY = r"(?:\w+day|tomorrow|tonight|mon|tues?|weds?|thur?s?|fri|sat|sun)"
_LISTED_TIMES = caseless(
    rf"\b(?:(?P<each>{_HOUR}), ){{0,4}}(?P<each>{_HOUR}),? (?:and|&) (?:again |then )?(?:at |for )?"
    rf"(?P<each>{_HOUR})(?= |$|\W)(?! ?(?:min|h|a half))"
    rf"|\b(?P<each>{_DAY}) and (?:again )?(?:on )?(?P<each>{_DAY})\b"
)
_IS_OWED = caseless(
    r"\b(?:(?:need|have|got)\b.* to|needs?|gotta|must|should|due|forget\w*|remember)\b"
)
_TURNS_IN = caseless(r"\b(?:to (?:bed|sleep)|nap\w*|off nights|night shift)\b")


def read_sequel(text: str, dialogue: Dialogue) -> SetReminder | None:
    """Reads one more reminder, asked for with no "remind me" just after another."""
    if not (dialogue.latest and dialogue.messages_since <= 1) or _STARRED.search(text):
        return None
    opening = _MORE.match(text := plain(text))
    assert opening
    rest = with_bare_hours(_IN_CASE.sub("", text[opening.end() :]))
    rest = _MUST.sub("to ", rest) if opening["more"] else rest
    rest = _AN_HOUR_TO.sub("at ", rest)
    rest = _AFTER_IT.sub(lambda found: " later" if found["after"] else " earlier", rest)
    if is_a_shift(rest, dialogue.now) and opening["more"]:  # "and another 10 minutes after"
        timing = read_timing(rest, dialogue.now, base=dialogue.latest.due)
        if timing.options and not read_reference(timing.rest, dialogue).strays:
            what = dialogue.latest.what
            return SetReminder(what, timing, not what, names_task=False, copies=dialogue.latest)
    time, task = split_time(regex.split(r"[,.!?] ", rest)[0], dialogue.now)
    is_labelled = _starts_with_time(rest, dialogue) and regex.match(
        r"(?i)(?:to|about|re|for)\b(?! be\b)", task
    )
    is_more = opening["more"] or trimmed(task).lower() in {"too", "as well", "also"}
    is_listed = _starts_with_time(rest, dialogue) and spec_of(time, dialogue.now).clock and task
    if dialogue.language != ENGLISH and not dialogue.hints.is_errand:  # `_IS_TALK` is English
        is_listed = False
    if not time or not (is_labelled or ((is_more or is_listed) and not _IS_TALK.search(task))):
        return None
    if not (request := read_creation(f"remind me {rest}", dialogue.now)):
        return None
    request = _after(dialogue.latest, request, dialogue)
    if request.copies:
        return request
    gaps = (abs(due.at - dialogue.latest.due.at) for due in request.timing.options)
    is_correction = not (is_labelled or is_more) and any(gap <= A_CORRECTION for gap in gaps)
    return None if is_correction else request


def with_one_trigger(text: str) -> str:
    """Puts "two alarms, 6 and 6:15" in the singular, so that each can be read in turn."""
    if regex.search(r"(?i)\b(?:have|got|cancel|delete|remove|those|the)\b", _PLURAL.split(text)[0]):
        return text
    return _PLURAL.sub(lambda found: " an alarm for" if found["alarms"] else ", remind me", text, 1)


def read_several(text: str, dialogue: Dialogue) -> list[SetReminder]:
    """Reads a message that asks for more than one: "at 2 to post it and at 7 to ring Al"."""
    now, opening = dialogue.now, _MORE.match(text)
    if dialogue.it and opening and opening["more"] and not read_creation(text, now):
        text = f"remind me {_AN_HOUR_TO.sub('at ', text[opening.end() :])}"
        return [_after(dialogue.it, each, dialogue) for each in read_several(text, dialogue)]
    for joint in list(_JOINT.finditer(text))[:MAX_JOINTS]:
        head, tail = text[: joint.start()], text[joint.end() :]
        first = read_creation(head, now)
        if not (first and first.time_words and first.timing.options):
            continue
        tail = _AN_HOUR_TO.sub("at ", tail)
        if (twin := _another(first, tail, dialogue)) and not _JOINT.search(tail):
            return [replace(first, what=first.what or twin.what), twin]
        is_own = (own := read_creation(tail, now)) and own.time_words
        whole = tail if is_own else f"remind me {_MORE.sub('', tail)}"
        seconds = [read_creation(each, now) for each in (whole, _JOINT.split(whole)[0])]
        fits = any(each and _is_parallel(head, first, tail, each, dialogue) for each in seconds)
        if seconds[0] and (is_own or fits):
            more, due = read_several(whole, dialogue) or [seconds[0]], first.timing.options[0]
            if not (due.rule or is_own):
                more = [_on_the_same_day(each, wall_clock(due.at), dialogue) for each in more]
            return [first, *more]
    return _at_each_time(text, dialogue)


def _another(first: SetReminder, tail: str, dialogue: Dialogue) -> SetReminder | None:
    """Reads the end of "an alarm at 3 and another at 6", which shares the first one's task."""
    if not (opening := regex.match(rf"(?i)(?:{_ANOTHER}) ", tail)):
        return None
    second = read_creation(f"remind me {tail[opening.end() :]}", dialogue.now)
    if not (second and second.time_words) or (first.names_task and second.names_task):
        return None
    base = first.timing.options[0]
    timing = read_timing(second.time_words, dialogue.now, is_alarm=first.is_alarm, base=base)
    return replace(second, what=second.what if second.names_task else first.what, timing=timing)


def in_dialogue(request: SetReminder, text: str, dialogue: Dialogue) -> Request:
    """Completes a request from what came before it, or finds that it changes a reminder."""
    it, is_instead = dialogue.it, _INSTEAD.search(text) and not _TOO.search(text)
    if request.is_alarm and len(request.timing.options) > 1:
        request = _alarm_after(request, text, dialogue)
    if request.names_task:
        same = named(read_reference(request.what, dialogue), dialogue.standing)
        reference = read_reference(request.what, dialogue)
        same = [e for e in same if reference.strays <= read_reference(e.what, dialogue).keys]
        if is_instead and len(same) == 1 and request.time_words:
            return ChangeReminder(Meant(tuple(same)), request.time_words)
        is_aside = regex.search(
            rf"[,.;!] (?:\w+ ){{0,2}}(?<!to |about ){regex.escape(request.what)}", text
        )
        if it and is_instead and is_aside and request.time_words:  # "…at 2, want it done"
            return ChangeReminder(Meant((it,)), request.time_words)
        if it and not request.time_words and regex.search(r"(?i)\binstead\b", text):
            return RenameReminder(it, request.what)
        is_relative = spec_of(request.time_words, dialogue.now).offset is not None
        if dialogue.earlier and NO_OBJECT.fullmatch(request.what):  # "go and get it"
            about = dialogue.earlier[0]
            what = f"{request.what} ({shortened(trimmed(about.text), LONGEST_ASIDE)})"
            return replace(request, what=what, source=about)
        return _with_earlier(request, text, dialogue) if is_relative else request
    is_its_kind = it and not (request.is_alarm and it.what)
    is_another = _names_an_event(request, dialogue) or (
        request.what and regex.match(r"(?i)\W*(?:oh )?(?:and|also)\b", text)
    )
    if it and is_its_kind and request.time_words and not (is_another and not _says_instead(text)):
        is_delay = spec_of(request.time_words, dialogue.now).elapsed
        is_later = it.what and not (dialogue.messages_since or is_delay or _TOO.search(text))
        if is_instead or (is_later and request.timing.options):
            return ChangeReminder(Meant((it,), is_sure=bool(is_instead)), request.time_words)
        if request.timing.options and (_TOO.search(text) or regex.match(r"(?i)\W*and\b", text)):
            return _like(it, request, dialogue)
    if it and is_another and not _names_an_event(request, dialogue):
        request = _on_the_same_day(request, wall_clock(it.due.at), dialogue)
    if dialogue.rung and not (request.what or request.is_alarm or dialogue.earlier):
        return replace(request, what=dialogue.rung[-1].what, copies=dialogue.rung[-1])
    return _with_earlier(request, text, dialogue)


def _says_instead(text: str) -> bool:
    """Whether it opens with a second thought."""
    return bool(regex.match(r"(?i)\W*(?:oh )?(?:actually|wait|hang on|sorry)\b", text))


def _names_an_event(request: SetReminder, dialogue: Dialogue) -> bool:
    """Whether its other clause has a time of its own: "gig at 8, remind me at 7"."""
    return bool(spec_of(request.what, dialogue.now).clock)


def _with_earlier(request: SetReminder, text: str, dialogue: Dialogue) -> SetReminder:
    """Reads "remind me then" together with the message that it points back to."""
    if request.timing.options and (request.is_alarm or _names_an_event(request, dialogue)):
        return request
    if request.what and request.timing.options:
        return request
    now, earlier = dialogue.now, dialogue.earlier
    timed = [each for each in earlier if spec_of(each.text, now).known]
    owed = [each for each in earlier if _IS_OWED.search(each.text)]
    for message in (timed if not request.timing.options else []) or (owed or [*earlier])[:1]:
        said = regex.split(r"(?i) (?=(?:i'?m|im|and i|so|lol)\b)", trimmed(message.text))
        event = next((each for each in said if spec_of(each, now).known), " ".join(said))
        joined = read_creation(f"{event}. {text}", now)
        if joined and read_reference(event, dialogue).strays:
            timing = joined.timing if joined.timing.options else request.timing
            is_remark = request.names_task and _IS_TALK.match(joined.what)  # "…before, i'm scared"
            what = event if is_remark else joined.what
            return replace(joined, what=what, timing=timing, source=message)
    return request


def _alarm_after(request: SetReminder, text: str, dialogue: Dialogue) -> SetReminder:
    """Settles "wake me at 5" by what led up to it: an early start tomorrow, or sleep by day."""
    said = [text, *(each.text for each in dialogue.earlier)]
    options, now = request.timing.options, dialogue.now
    days = {day for each in said for day in named_days(spec_of(each, now), now)}
    if any(map(_TURNS_IN.search, said)) and wall_clock(now).hour in DAYTIME:
        options = options[:1]
    fitting = tuple(due for due in options if wall_clock(due.at).date() in days)
    return replace(request, timing=replace(request.timing, options=fitting or options))


def _after(reminder: Reminder, request: SetReminder, dialogue: Dialogue) -> SetReminder:
    """One more after that one, which has its day, and its task too if it names none."""
    if not request.names_task:
        return _like(reminder, request, dialogue)
    return _on_the_same_day(request, wall_clock(reminder.due.at), dialogue)


def _like(reminder: Reminder, request: SetReminder, dialogue: Dialogue) -> SetReminder:
    """Another of the same, which has that one's day or hour unless it names its own."""
    base = (
        replace(reminder.due, rule="") if _has_day(request.time_words, dialogue) else reminder.due
    )
    timing = read_timing(request.time_words, dialogue.now, is_alarm=not reminder.what, base=base)
    return replace(request, what=reminder.what, timing=timing, copies=reminder)


def _on_the_same_day(request: SetReminder, day: datetime, dialogue: Dialogue) -> SetReminder:
    spec = spec_of(request.time_words, dialogue.now)
    is_today = day.date() == wall_clock(dialogue.now).date()
    if is_today or not spec.clock or spec.every or _has_day(request.time_words, dialogue):
        return request
    timing = read_timing(f"{day:%Y-%m-%d} {request.time_words} to {request.what}", dialogue.now)
    soon = [due for due in timing.options if abs(wall_clock(due.at) - day) <= SOON_AFTER]
    timing = replace(timing, options=tuple(soon) or timing.options)
    return replace(request, timing=timing) if timing.options else request


def _has_day(time_words: str, dialogue: Dialogue) -> bool:
    return bool(spec_of(time_words, dialogue.now).known.keys() & DAY_FIELDS)


def _starts_with_time(text: str, dialogue: Dialogue) -> bool:
    mentions = find_mentions(tokenize(text), wall_clock(dialogue.now), [])
    return bool(mentions) and mentions[0].first == 0


def _is_parallel(
    head: str, first: SetReminder, tail: str, second: SetReminder, dialogue: Dialogue
) -> bool:
    """Whether the second half is built like the first, and so is no part of its task."""
    is_whole = (
        first.names_task and second.names_task and second.time_words and second.timing.options
    )
    if not is_whole or _IS_TALK.search(regex.split(r"(?i)\b(?:to|about|that)\b", tail)[0]):
        return False
    own, other = (spec_of(each.time_words, dialogue.now) for each in (first, second))
    is_its_hour = own.known.keys() <= DAY_FIELDS and other.known.keys() == {"clock"}
    if _WHOSE_TIME.fullmatch(second.what) or (is_its_hour and not _HAS_A_TASK.search(head)):
        return False
    ends_with_time = not trimmed(head).endswith(first.what.split()[-1])
    is_errands_own = regex.match(r"(?i)for\b", second.time_words)
    return _starts_with_time(_MORE.sub("", tail), dialogue) or (
        ends_with_time and not is_errands_own
    )


def _at_each_time(text: str, dialogue: Dialogue) -> list[SetReminder]:
    """Reads one task with several times: "at 8am and 8pm"."""
    if not (listed := _LISTED_TIMES.search(text)):
        return []
    times, whole = listed.captures("each"), read_creation(text, dialogue.now)
    if whole and len(whole.timing.options) == 1 and len(times) == 2:
        return []
    texts = (f"{text[: listed.start()]}{time} {text[listed.end() :]}" for time in times)
    found = [each for text in texts if (each := read_creation(text, dialogue.now))]
    if [len(each.timing.options) for each in found] != [1] * len(times):
        return []
    dues = [each.timing.options[0] for each in found]
    is_one_series = dues[0].rule and len({(d.rule, wall_clock(d.at).time()) for d in dues}) == 1
    return [min(found, key=lambda each: each.timing.options[0].at)] if is_one_series else found
