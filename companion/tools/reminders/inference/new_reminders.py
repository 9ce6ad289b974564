"""Infers a request for a reminder from a time, a task, and a sign that something is asked."""

from dataclasses import replace
from functools import reduce

import regex

from companion.core.domain.classification import ENGLISH
from companion.core.language.text import words
from companion.core.language.times.spec import TimeSpec
from companion.tools.reminders.inference.signs import HAS_A_SUBJECT, IS_ADDRESSED, Signs
from companion.tools.reminders.parsing.dialogue import LIKELY, POSSIBLE, SURE, Act, Dialogue
from companion.tools.reminders.parsing.edit_clauses import clauses_of
from companion.tools.reminders.parsing.event_times import spec_of, split_time
from companion.tools.reminders.parsing.moving import asks_about_it
from companion.tools.reminders.parsing.new_times import split_new_time, with_any_hour
from companion.tools.reminders.parsing.parser import read_requests
from companion.tools.reminders.parsing.politeness import NOUN, PLEASE, REMIND, caseless, trimmed
from companion.tools.reminders.parsing.references import read_reference
from companion.tools.reminders.parsing.requests import SetReminder
from companion.tools.reminders.parsing.series import ADDS
from companion.tools.reminders.parsing.triggers import NUDGE

_ASKING = rf"(?:me|us|{REMIND}|{NOUN}s?|{NUDGE})"
_UP_TO_THE_TASK = caseless(
    rf"^.*?\b{_ASKING}\b(?: (?:up|at|an? \w+|{_ASKING})\b)*"
    r"|^.*?(?= (?:to|about)\b)(?<=\b(?:you|u)\b.*)"
)
_LINK = caseless(r"\W*(?:to|about|for|that|re|regarding)\b")
_IS_NO_REQUEST = caseless(
    rf"\b(?:my|the|that|your|those) (?:\S+ ){{0,3}}{NOUN}\b|\b(?:n'?t|dont|not|no|never|stop)"
    rf" (?:\S+ ){{0,3}}(?:{REMIND}|{NOUN}|wake)|\bif (?:you|u) had|\byesterday\b|\bago\b"
    rf"|\b(?:{REMIND} me (?:to )?(?:never|not)|(?<!\b(?:you|u) )to {REMIND}|{REMIND}(?:s|ed))\b"
    rf"|\b(?:i|we|s?he|they)\S* (?:(?!need|want|like)\w+ ){{0,2}}(?:{REMIND}|set)\b"
)
_ASKS_TO_BE_TOLD = caseless(rf"\b{REMIND} me,? (?:wh(?:at|o|y|ich|ere)|how)\b")
_ASKING_CLAUSE = caseless(r"(?<=^|[,.!?] )[^,.!?]*\b(?:me|us)\b[^,.!?]*")
_FOR_AN_HOUR = caseless(r"\bfor(?= \d\d?(?:[:.]\d\d)?(?: to(?:night|morrow|day)| so\b|\W*$))")
_ON_THE_LIST = caseless(rf"\b(?:put|add|stick|pop) (.+) (?:on|in|to) (?:my|the) {NOUN}s")
_OF_EACH = caseless(r"\bme (?:of|about|for) (?:each|both|all|th[eo]se|them)\b")
_ASKS_AND_NO_MORE = caseless(rf"{REMIND} (?:me|us)|(?:set )?{NOUN}s")
_ONE_MORE = caseless(rf"{ADDS.pattern}|\b\w+ (?:me|us) (?:one|another)\b")
_MUST = caseless(r"\b(?:need|have to|got to|gotta|must|should|forget)\b")
_SALUTATION = caseless(r"^(?:dear|hi|hey|hello|good \w+)(?: \w+)?[,.!] ")
_RISING = caseless(r"\b(?:wake|woken|awake|(?:be|get|me|am|i'?m) up|out of bed)\b|^up\b")
_ONLY_POINTS = caseless(
    r"(?:(?:the|it|its|that|when|both|each|all|of|them|start\w*|begin\w*)\b ?)*"
)


def infer_new(signs: Signs, dialogue: Dialogue) -> list[SetReminder]:
    hints, text = dialogue.hints, signs.text
    if _IS_NO_REQUEST.search(text) and hints.odds(Act.SET) < SURE:
        return []
    if all(map(asks_about_it, signs.clauses)):
        return []
    is_after_one = (dialogue.latest or dialogue.ended) and dialogue.is_free_to_correct
    more = hints.odds(Act.ADD, Act.SET) if is_after_one else 0
    is_polite = bool(regex.search(rf"(?i)\b{PLEASE}\b", text))
    odds = max(hints.odds(Act.SET, Act.ADD) if is_polite else hints.odds(Act.SET), more)
    if hints.odds(Act.CANCEL, Act.DONE) > max(odds, LIKELY):
        return []
    is_one_more = is_after_one and hints.odds(Act.ADD) >= LIKELY
    names_the_errand = regex.search(rf"(?i)\b{_ASKING}\b", text)
    if hints.is_of_another_tool and not (names_the_errand or is_one_more or odds >= SURE):
        return []  # "push my 3pm with dana" is for the calendar
    is_asked = hints.is_errand and hints.is_of_reminders
    if (odds >= POSSIBLE or hints.is_errand) and not spec_of(text, dialogue.now).clock:
        text = with_any_hour(text)
    specs = (spec_of(_FOR_AN_HOUR.sub("at", each.text), dialogue.now) for each in clauses_of(text))
    spec = reduce(TimeSpec.over, specs, TimeSpec())
    is_exact = bool(spec.clock or spec.elapsed or spec.keeps_time or spec.every)
    if _ASKS_TO_BE_TOLD.search(text) and not is_exact:  # a question for memory
        return []
    is_addressed = bool(IS_ADDRESSED.search(text)) and not hints.is_of_another_tool
    is_timed_errand = hints.is_errand and is_exact and not hints.is_of_another_tool
    is_backed = is_addressed or hints.is_errand or bool(more) or odds >= SURE
    is_like_one = odds >= (LIKELY if hints.is_errand or is_addressed else SURE) and is_backed
    is_likely = is_backed and odds >= (POSSIBLE if is_exact else LIKELY)
    is_likely |= is_timed_errand and not hints.is_chat
    if not (is_asked or is_likely):
        return []
    if is_like_one and not is_exact and (whole := _as_remind_me(text, dialogue)):
        return whole
    if not spec.known and not (is_asked and (odds >= LIKELY or regex.search(r"\d", text))):
        return []
    enough = (LIKELY + SURE) / 2 if hints.is_errand and is_addressed else SURE
    is_clear = hints.odds(Act.SET, Act.ADD) >= (LIKELY if is_asked else enough) and bool(spec.known)
    # "I need to take it out in 25 minutes" asks nobody. The words that do are known in English.
    has_asking_words = is_addressed or bool(regex.search(rf"(?i)\b{_ASKING}\b", text))
    is_clear &= is_asked or has_asking_words or bool(more) or dialogue.language != ENGLISH
    is_sure = (is_asked and (odds >= LIKELY or not hints.acts)) or (is_clear and is_like_one)
    timed = " ".join(
        each.text for each in clauses_of(text) if spec_of(each.text, dialogue.now).known
    )
    is_a_note = is_timed_errand and not (HAS_A_SUBJECT.search(timed) or signs.objects)
    is_next = is_a_note and bool(dialogue.it) and not dialogue.messages_since  # "fri 12 pay rent"
    is_another = is_next or hints.odds(Act.ADD) >= POSSIBLE
    found = _read_plainly(text, dialogue, is_another=is_another)
    if more and hints.odds(Act.SET) < LIKELY:  # with no words that ask, its task is beside its time
        is_whole = all(each.copies or each.what in timed for each in found)
        is_whole &= not HAS_A_SUBJECT.search(timed) or bool(_MUST.search(timed))
        is_sure = is_whole and (is_sure or (is_next and hints.odds(Act.MOVE) < LIKELY))
    # "When?" would be an odd answer to news, such as "he asked me to dinner".
    may_ask_when = is_sure and (hints.is_errand or hints.is_of_reminders or bool(more))
    return [
        replace(each, is_sure=is_sure, is_inferred=True)
        for each in found
        if may_ask_when or each.timing.options
    ]


def each_listed(text: str, dialogue: Dialogue) -> list[SetReminder]:
    """Reads a list that one request covers: "1pm vet, 6pm gym. remind me of each"."""
    clauses = [trimmed(each.text) for each in clauses_of(text)]
    if not (_OF_EACH.search(text) or any(map(_ASKS_AND_NO_MORE.fullmatch, clauses))):
        return []
    items = (with_any_hour(each) for each in clauses if not HAS_A_SUBJECT.search(each))
    timed = [each for each in items if spec_of(each, dialogue.now).clock]
    found = [request for each in timed for request in _read_plainly(each, dialogue)]
    return found if len(found) > 1 and all(each.timing.options for each in found) else []


def with_event_time(request: SetReminder, text: str, dialogue: Dialogue) -> list[SetReminder]:
    """Finds a time for a request that has none, in the rest of its message."""
    spec = spec_of(text, dialogue.now)
    if request.time_words or request.is_alarm or not (spec.clock or spec.is_unclear):
        return []
    if regex.search(r"(?i)\b(?:before|after|early|earlier|later|in time)\b", text):
        return []
    found = [each for each in _read_plainly(text, dialogue) if each.timing.options]
    if not request.names_task or _ONLY_POINTS.fullmatch(request.what):
        return found
    if found and all(due.rule for due in found[0].timing.options):
        return [replace(request, timing=found[0].timing)]
    # "the party's at 8, remind me to buy a card" may well be meant for earlier.
    return [replace(request, timing=each.timing, is_sure=False) for each in found[:1]]


def _as_remind_me(text: str, dialogue: Dialogue) -> list[SetReminder]:
    """Reads "the rice takes 20 minutes. keep an eye on it for me" as if it asked plainly."""
    found = read_requests(_ASKING_CLAUSE.sub("remind me then", text, 1), dialogue)
    timed = [each for each in found if isinstance(each, SetReminder) and each.timing.options]
    return [replace(each, is_inferred=True) for each in timed if not each.source]


def _read_plainly(text: str, dialogue: Dialogue, *, is_another: bool = False) -> list[SetReminder]:
    """Puts its time and task into the plainest wording, for the grammar to read."""
    text = _ON_THE_LIST.sub(r"remind me about \1", _FOR_AN_HOUR.sub("at", text))
    text = _SALUTATION.sub("", text)
    clauses = [trimmed(each.text) for each in clauses_of(text)]
    timed = [each for each in clauses if spec_of(each, dialogue.now).known]
    asking = [each for each in timed if _UP_TO_THE_TASK.match(each)]
    time = " ".join(split_time(each, dialogue.now)[0] for each in asking[:1] or timed)
    if regex.search(r"\d", split_time(text, dialogue.now)[1]) and not regex.search(r"\d", time):
        time = ""  # the number may be an hour that was not understood
    task = _task([split_time(each, dialogue.now)[1] for each in clauses], dialogue)
    is_another &= bool(dialogue.it)
    adding = [each for each in clauses_of(text) if ADDS.search(each.text)]
    beside = (split_time(each, dialogue.now)[1] for each in (*timed, *(e.text for e in adding)))
    if is_another and not _task([_ONE_MORE.sub("", each) for each in beside], dialogue):
        plain = f"another {time}"
    elif _RISING.search(text):
        own = (split_new_time(each, dialogue.now).to for each in timed if _RISING.search(each))
        plain = f"wake me {' '.join(own)}"  # and not at the time of "the 7am train"
    else:
        opening = "also" if is_another else "remind me"
        plain = f"{opening} {time} {task if _LINK.match(task) or not task else f'about {task}'}"
        events = [each for each in timed if asking and each != asking[0]]
        if events and not is_another:  # whose day is that of the request too
            is_its_task = task in split_time(events[0], dialogue.now)[1]
            plain = f"{events[0]}. {f'remind me {time}' if is_its_task else plain}"
    return [each for each in read_requests(plain, dialogue) if isinstance(each, SetReminder)]


def _task(clauses: list[str], dialogue: Dialogue) -> str:
    """What "to" or "about" joins to the words that ask, or else a clause that does not ask."""
    after = [_UP_TO_THE_TASK.sub("", each) for each in clauses if _UP_TO_THE_TASK.match(each)]
    others = [each for each in clauses if not _UP_TO_THE_TASK.match(each)]
    if dialogue.language != ENGLISH and _opens_with_a_greeting(others, dialogue):
        others = others[1:]
    before = [regex.split(rf"(?i)\b{_ASKING}\b", each)[0] for each in clauses]
    linked = [each for each in after if _LINK.match(each)]
    asking = dialogue.hints.clause_of(Act.SET) if dialogue.hints.odds(Act.SET) >= SURE else ""
    others.sort(key=lambda each: set(words(each)) <= set(words(asking)))
    tasks = (trimmed(each) for each in (*linked, *others, *after, *before))
    return next((each for each in tasks if read_reference(each, dialogue).strays), "")


def _opens_with_a_greeting(clauses: list[str], dialogue: Dialogue) -> bool:
    """Whether one word, such as "Moin" or "tío", stands before a clause that says more."""
    if len(clauses) < 2 or len(clauses[0].split()) != 1:
        return False
    return len(read_reference(clauses[1], dialogue).strays) > 1
