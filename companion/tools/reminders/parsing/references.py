"""Finds the reminders that words refer to: "the dog food one", "my 7am alarm", "both", "it"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import regex
import snowballstemmer

from companion.core.domain.classification import ENGLISH
from companion.core.domain.reminders import ELAPSED, Reminder
from companion.core.language.hours import DAY, minute_of
from companion.core.language.text import stem, unaccented, words
from companion.core.language.times.clock_rules import NOON
from companion.core.language.times.duration_rules import SHIFT_RULES
from companion.core.language.times.mentions import find_mentions
from companion.core.language.times.spec import TimeSpec
from companion.core.language.times.tokens import tokenize
from companion.core.language.vocabulary import COMMON, KIN, PAST_FORMS, word_lines, word_set
from companion.core.runtime.clock import local
from companion.tools.reminders.languages.glossary import glossary_of
from companion.tools.reminders.languages.translation import FOREIGN
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.politeness import NOUN, REMIND, caseless
from companion.tools.reminders.parsing.requests import Meant
from companion.tools.reminders.recurrence import Repeat, ring_on, wall_clock
from companion.tools.reminders.timing.reader import without_mentions
from companion.tools.reminders.timing.resolver import PART_HOURS, named_days

WEAK = 0.4  # what a word that many reminders have counts for, such as "call"
SHORTEST_PREFIX = 5  # letters that "vitamin" must share with "vitamins" or "dentists"

_SAYS_REMINDER = caseless(rf"\b(?:{NOUN}s?|{REMIND}(?:ing)?|pings?|nudges?|alerts?|wake|waking)\b")
_SAYS_ONE = caseless(r"\b(?:the|that|my|this) (?:\S+ ){0,4}ones?\b")
_BOTH_KINDS = caseless(r"\breminders\b")
_ALL = caseless(rf"\b(?:all|everything|every {NOUN}|the lot)\b")
_SEVERAL = caseless(rf"\b(?:both|them|those|these|em|(?:the|that) (?:two|2)$|{NOUN}s|ones)\b")
_ONE_OF = caseless(r"^\W*(?:just )?(?:one|either) of\b")
_ORDINAL = caseless(
    r"\b(?:the|that) (?:(?P<first>first|1st|former)|(?P<second>second|2nd|middle)"
    r"|(?P<third>third|3rd)"
    r"|(?P<last>last|latter|latest|new)|(?P<other>other|previous|old)"
    r"|(?P<soonest>earl(?:y|ier|iest)|next)|(?P<furthest>later?))"
    rf"(?= (?:one|{NOUN})\b|\W*$)"
)
_BARE_ORDINAL = caseless(r"(?<!\b(?:the|that) )\b(?=(?:first|second|third|last|other) one)")
_A_PLACE = caseless(
    r"(?<!\b(?:to|on|for|till?|until|by|it|that|meant?|\w+day) )"
    r"\bthe (?:first|second|third|last|other)"
    r"(?= (?:and|to|is|can|for|at|any|now)\b|,|\W*$)"
)
_THE_REST = caseless(
    r"(?P<kept>\bkeep .*?),? (?:and |but )?(?P<verb>(?!keep|leave)\w+(?: rid of)?)"
    r" (?:the rest|(?:all )?the others|everything else)\b"
)
_OWNER = r"(?<=\b(?:the|my|that) )"
_AN_OWNED_TIME = [
    (caseless(r"'s(?= (?:better|best|fine|good|easier|ok|okay)\b)"), " is"),
    (caseless(r"\b(to(?:day|night|morrow))'?s\b|\b(tmrw|\w+ week|\w+day)'s\b"), r"the \1\2 one"),
    (caseless(r"(?<=\b(?:the|my|that) (?:\S+ ){1,4})one\b"), "reminder"),  # which is no hour
    (caseless(rf"{_OWNER}daily(?= {NOUN})"), "every day"),
    (caseless(rf"{_OWNER}(?=(?:morning|afternoon|evening|night) {NOUN})"), "in the "),
    (caseless(rf"{_OWNER}(?=\d[\d.]*(?: (?:{NOUN}|to)\b|$))"), "at "),
]
# Spellings that change with a verb's ending, or go inside it: "pagar, pagué", "anrufen, angerufen".
_INFLECTED = regex.compile(r"(?<=g)u$|(?<=^(?:an|ab|auf|aus|ein|raus)?)(?:ge|zu)(?=\w{3})")


@dataclass(frozen=True)
class Reference:
    """What some words say about which reminder they mean."""

    text: str
    keys: frozenset[str]
    strays: frozenset[str]  # its keys that must name something, and are not just talk
    times: tuple[TimeSpec, ...]

    @property
    def names_a_reminder(self) -> bool:
        """Whether it has a word such as "reminder", "alarm" or "the … one"."""
        return bool(_SAYS_REMINDER.search(self.text) or _SAYS_ONE.search(self.text))


def with_owned_times(text: str) -> str:
    """Spells "tomorrow's" and "the 7 one" so that the grammar finds their times."""
    for pattern, spelling in _AN_OWNED_TIME:
        text = pattern.sub(spelling, text)
    return text


def with_plain_places(text: str) -> str:
    """Spells out "the first", which is no date beside several reminders, and "the rest"."""
    return _THE_REST.sub(r"\g<verb> everything, \g<kept>", _A_PLACE.sub(r"\g<0> one", text))


def read_reference(text: str, dialogue: Dialogue) -> Reference:
    plain = _ORDINAL.sub("the", with_owned_times(text))
    tokens = tokenize(plain)
    mentions = find_mentions(tokens, wall_clock(dialogue.now), SHIFT_RULES)
    said = _content(without_mentions(mentions, tokens, plain), dialogue.language)
    keys = {word: _key(word, dialogue.language) for word in said}
    strays = (key for word, key in keys.items() if not _is_filler(word))
    times = tuple(each.spec for each in mentions)
    return Reference(text, frozenset(keys.values()), frozenset(strays), times)


def telling_words(text: str, dialogue: Dialogue) -> str:
    """Its words that could name a task, as they were written."""
    strays, language = read_reference(text, dialogue).strays, dialogue.language
    return " ".join(word for word in _content(text, language) if _key(word, language) in strays)


def placed(text: str, dialogue: Dialogue) -> list[Reminder]:
    """The one of several that "the first one" or the like picks out."""
    text = regex.sub(r"(?i)\bones\b", "one", _BARE_ORDINAL.sub("the ", text))
    if len(dialogue.discussed) < 2 or not _ORDINAL.search(text):
        return []
    return _by_place(read_reference(text, dialogue), list(dialogue.discussed), dialogue)


def keys_of(text: str, language: str) -> list[str]:
    """The words that tell reminders apart, each in one form that its synonyms share."""
    return [_key(word, language) for word in _content(text, language)]


def shared_keys(reference: Reference, reminder: Reminder) -> set[str]:
    own = keys_of(reminder.what, reminder.language)
    return {key for key in reference.keys if any(_is_alike(key, each) for each in own)}


def named(reference: Reference, among: Sequence[Reminder]) -> list[Reminder]:
    """The reminders that share the most telling words with it."""
    scores = [
        sum(WEAK if _is_weak(key) else 1 for key in shared_keys(reference, each) & reference.strays)
        + WEAK * sum(key in _kinds_of_event() for key in shared_keys(reference, each))
        for each in among
    ]
    best = max(scores, default=0)
    return [each for each, score in zip(among, scores, strict=True) if score == best > 0]


def named_plainly(reference: Reference, among: Sequence[Reminder]) -> list[Reminder]:
    """Those that it names by more than a common verb."""
    found = named(reference, among)
    return [each for each in found if not all(map(_is_weak, shared_keys(reference, each)))]


def _is_weak(key: str) -> bool:
    return key.isdigit() or key in _weak_keys()


def find_meant(
    own: Reference,
    dialogue: Dialogue,
    before: Sequence[Reference] = (),
    after: Sequence[Reference] = (),
) -> Meant | None:
    """Finds what a request's object means. The clauses around it may stand in for an "it".

    None if it is about something else, such as "cancel my subscription".
    """
    if one_of := _ONE_OF.search(own.text):
        meant = find_meant(read_reference(own.text[one_of.end() :], dialogue), dialogue)
        return meant and replace(meant, is_all=False)
    if _is_descriptive(own):
        return _described(own, dialogue)
    for each in reversed(before):
        meant = _described(replace(each, strays=_known(each, dialogue)), dialogue)
        if meant and not meant.is_guess and (_known(each, dialogue) or each.names_a_reminder):
            return meant
        if each.strays and regex.fullmatch(r"(?i)(?:the|that) .+ one", each.text):
            return _described(each, dialogue)  # "the chemist one, make it 3"
    if _ALL.search(own.text) or _SEVERAL.search(own.text):
        return _several(own, _of_its_kind(own, dialogue), dialogue)
    kind = _of_its_kind(own, dialogue)
    if dialogue.it in kind and dialogue.it:
        return Meant((dialogue.it,))
    for each in after:
        if found := named(each, kind):
            return Meant(tuple(found), is_sure=own.names_a_reminder)
    if own.names_a_reminder:
        return Meant(tuple(kind or dialogue.standing), is_sure=bool(kind))
    return Meant(dialogue.discussed, is_sure=False) if dialogue.discussed else None


def _is_descriptive(reference: Reference) -> bool:
    is_event = not reference.keys.isdisjoint(_kinds_of_event())
    return bool(reference.strays or reference.times or is_event or _ORDINAL.search(reference.text))


def _known(reference: Reference, dialogue: Dialogue) -> frozenset[str]:
    """Its telling words that some reminder has."""
    known = {key for each in dialogue.standing for key in shared_keys(reference, each)}
    is_a_name = _SAYS_ONE.search(reference.text)  # "the phone one"
    return frozenset(key for key in known & reference.strays if is_a_name or not _is_weak(key))


def _described(own: Reference, dialogue: Dialogue) -> Meant | None:
    nothing = _none_like_it(own, dialogue)
    found, is_sure = named(own, dialogue.standing), True
    if found:
        unexplained = own.strays - {key for each in found for key in shared_keys(own, each)}
        if not own.names_a_reminder and unexplained and not _known(own, dialogue):
            return None
        is_sure = not unexplained or all(_is_plain(own, each, dialogue) for each in found)
        if regex.search(r"(?i)\band\b", own.text) and len(both := _each_named(own, dialogue)) > 1:
            return Meant(both, is_sure=not own.strays - _all_shared(own, both), is_all=True)
    elif own.strays or not (own.times or _ORDINAL.search(own.text)):
        return nothing
    else:
        found = _of_its_kind(own, dialogue) or list(dialogue.standing)
    fitting = [each for each in found if all(fits(time, each, dialogue) for time in own.times)]
    if not fitting:
        return (
            Meant(tuple(found), is_sure=False) if own.strays and own.names_a_reminder else nothing
        )
    days = tuple(day for time in own.times for day in named_days(time, dialogue.now))
    if _ALL.search(own.text) or _SEVERAL.search(own.text):
        return Meant(tuple(fitting), is_sure, is_all=True, days=days)
    if len(fitting) > 1 and dialogue.it in fitting and dialogue.it and days and not own.strays:
        fitting = fitting if own.names_a_reminder else [dialogue.it]
    return Meant(tuple(_by_place(own, fitting, dialogue)), is_sure, days=days)


def _none_like_it(own: Reference, dialogue: Dialogue) -> Meant | None:
    """What to offer when the words fit no reminder. None if they were not about one."""
    akin = dialogue.hints.akin
    is_of_a_person = not own.keys.isdisjoint(keys_of(" ".join(KIN), ENGLISH))  # dad is not mum
    if akin and own.names_a_reminder and len(own.strays) == 1 and not (is_of_a_person or own.times):
        return Meant((akin,), is_sure=akin in dialogue.discussed)
    if _SAYS_REMINDER.search(own.text):
        return Meant(dialogue.discussed or dialogue.standing, is_sure=False, is_guess=True)
    if own.names_a_reminder and dialogue.discussed:
        return Meant(dialogue.discussed, is_sure=False, is_guess=True)
    return None


def _is_plain(own: Reference, reminder: Reminder, dialogue: Dialogue) -> bool:
    """Whether it means that reminder, though it has other words: "the stupid dentist one"."""
    shared = {key for key in shared_keys(own, reminder) if not _is_weak(key)}
    telling = {key for key in keys_of(reminder.what, reminder.language) if not _is_weak(key)}
    is_near = own.names_a_reminder or reminder in dialogue.discussed
    return bool(shared) and is_near and len(shared) >= len(telling)


def _each_named(own: Reference, dialogue: Dialogue) -> tuple[Reminder, ...]:
    parts = (read_reference(part, dialogue) for part in regex.split(r"(?i)\band\b", own.text))
    found = (named(part, dialogue.standing) for part in parts)
    return tuple(dict.fromkeys(each[0] for each in found if len(each) == 1))


def _all_shared(own: Reference, reminders: Sequence[Reminder]) -> set[str]:
    return {key for each in reminders for key in shared_keys(own, each)}


def _several(own: Reference, kind: list[Reminder], dialogue: Dialogue) -> Meant | None:
    discussed = [each for each in dialogue.discussed if each in kind]
    if own.names_a_reminder and not regex.search(r"(?i)\b(?:both|those|these)\b", own.text):
        return Meant(tuple(kind), is_sure=len(discussed) == len(kind), is_all=True)
    if regex.search(r"(?i)\b(?:both|two|2)\b", own.text):
        discussed = discussed[-2:] or (kind if len(kind) == 2 else [])
    return Meant(tuple(discussed), is_all=True) if discussed else None


def _of_its_kind(own: Reference, dialogue: Dialogue) -> list[Reminder]:
    """Those that its noun suits. An alarm has no task, unless it is the one just spoken of."""
    standing = list(dialogue.standing)
    if regex.search(r"(?i)\btimers?\b", own.text):
        return [each for each in standing if each.due.anchor == ELAPSED]
    if regex.search(r"(?i)\b(?:alarms?|wake|waking)\b", own.text) and not _BOTH_KINDS.search(
        own.text
    ):
        return [each for each in standing if not each.what] or [
            each for each in standing if each == dialogue.it
        ]
    return standing


def _by_place(own: Reference, found: list[Reminder], dialogue: Dialogue) -> list[Reminder]:
    """Narrows them by "the first one", "the other one" and the like."""
    if not (ordinal := _ORDINAL.search(own.text)):
        return found
    order = [each for each in dialogue.discussed if each in found] or found
    by_time = sorted(order, key=lambda each: each.due.at)
    places = {"first": order[:1], "second": order[1:2], "third": order[2:3], "last": order[-1:]}
    places |= {"soonest": by_time[:1], "furthest": by_time[-1:]}
    others = [each for each in order if each != dialogue.latest]
    return places.get(ordinal.lastgroup or "", others or [e for e in found if e not in order])


def fits(time: TimeSpec, reminder: Reminder, dialogue: Dialogue) -> bool:
    minute = minute_of(local(reminder.due.at))
    if time.clock and (minute - time.clock.minute) % (NOON if time.clock.is_bare else DAY):
        return False
    if time.part and not time.clock and minute // 60 not in PART_HOURS[time.part]:
        return False
    if time.every and not reminder.due.rule:
        return False
    if time.weekdays and len(time.weekdays) < 7:
        return set(Repeat.read(reminder.due.rule).weekdays or range(7)) <= set(time.weekdays)
    days = named_days(time, dialogue.now)
    is_a_moment = not (time.is_unclear or time.elapsed or time.shifts)
    return is_a_moment and (not days or any(ring_on(reminder.due, day) for day in days))


def _content(text: str, language: str) -> list[str]:
    common = glossary_of(language).common if language != ENGLISH else COMMON
    said = (word.removesuffix("'s") for word in words(text))
    if language != ENGLISH:
        said = (part for word in said for part in word.split("'"))
    return [w for w in said if w not in COMMON and unaccented(w).lstrip(FOREIGN) not in common]


@lru_cache(maxsize=4096)
def _key(word: str, language: str) -> str:
    word = word.lstrip(FOREIGN)
    if language != ENGLISH:
        stemmer = snowballstemmer.stemmer(glossary_of(language).stemmer)
        return _INFLECTED.sub("", unaccented(stemmer.stemWord(word[:40])))
    word = KIN.get(word) or PAST_FORMS.get(word, word)
    return _synonyms().get(stem(word), unaccented(stem(word)))


def _is_alike(key: str, other: str) -> bool:
    """Whether they are one word, but for an ending or two letters that changed places."""
    shorter, longer = sorted((key, other), key=len)
    if len(shorter) < SHORTEST_PREFIX:
        return key == other
    return longer.startswith(shorter) or (key[0] == other[0] and sorted(key) == sorted(other))


def _is_filler(word: str) -> bool:
    return word in _fillers() or bool(regex.fullmatch(r"(?:a?h[ae])+h?|.*(.)\1\1.*|.", word))


@cache
def _fillers() -> frozenset[str]:
    return word_set("reminder-talk")


@cache
def _synonyms() -> dict[str, str]:
    return {stem(word): stem(same[0]) for same in word_lines("tasks") for word in same}


@cache
def _weak_keys() -> frozenset[str]:
    verbs = "call text email send buy pay book take put go make check start finish leave bring see"
    return frozenset(keys_of(verbs, ENGLISH))


@cache
def _kinds_of_event() -> frozenset[str]:
    """These may name a reminder, but "the dentist appointment" needs only "dentist" to match."""
    return frozenset(keys_of("appointment meeting session class", ENGLISH))
