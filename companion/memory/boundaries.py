"""Turns requests such as "don't call me bestie" into checks on what the persona says.

What cannot be checked by its words is left to the prompt.
"""

from collections.abc import Iterable
from dataclasses import replace

import regex

from companion.core.language.boundaries import Boundaries
from companion.core.language.text import fold, stem, stems, words
from companion.core.language.vocabulary import COMMON, KIN, everyday_words, terms, word_set

MAX_PHRASE_WORDS = 4
_PET_NAMES = word_set("pet-names")
_OF_TALK = frozenset(map(stem, word_set("manner")))

_END = (
    r"(?=$|[,.;:!?\"“”(]| (?:again|any ?more|ever|please|pls|plz|ok|okay|lol|lmao|lah|thanks|tho"
    r"|though|because|cos|cause|after|its|it's|it|i|im|i'm|when|whenever|while|if|unless|but|so|just|all"
    r"|every|from|for|with|to me|in|is|was|feels|by you|at all|going forward"
    r"|here|like|don'?t)\b)"
)
_QUOTED = regex.compile(r"[\"“]([^\"“”]{2,40})[\"”]|(?<!\w)'([^']{2,40})'(?!\w)")
_BANNED_NAME = regex.compile(
    r"(?:\bcall?(?:in'?g?|s|ed)? me|(?:be|being) called|(?:refer\w* to|address\w*) me as|answer to"
    r"|(?<!(?:i|i'm|im) )\bsay(?:ing)?|the (?:word|name|nickname)|not your) (?:anything but |an? )?"
    rf"(?P<phrase>[^,.;:!?\"“]+?){_END}"
)
_WANTED_NAME = regex.compile(
    r"(?:^|[,.;!] ?|just |and )(?:just |please )?call me (?!anything but)\w+"
)
_BANNED_SUBJECT = regex.compile(
    r"(?:\bbring(?:ing|in)? (?P<phrase>(?:(?!up\b)[\w']+ ){1,4})up\b"
    r"|(?:\bbring(?:ing|in)? up|\bmention(?:ing|ed)?|\bdiscuss?(?:ing)?|\babo?u?t|\breferenc\w+"
    r"|\b(?:subject|topic|matter) of|\boff limits:|\bget into) "
    rf"(?P<phrase>[^,.;:!?\"“]+?){_END}"
    r"|\bno (?:more )?(?P<phrase>\w+(?: \w+)?) (?:talk|chat|questions)\b"
    r"|(?<![\w'])(?P<phrase>[\w']++(?: \w++)?) "  # whole words, or a long one is slow
    r"(?:is|are) (?:off limits|off the table|a banned|not up for))"
)
# For wordings that put the subject anywhere: "my acne isn't something i want you mentioning".
_MY_SOMETHING = regex.compile(r"\bmy (?P<phrase>(?:\w+'s )?\w+)")
_OF_A_SUBJECT = regex.compile(r"\b(?:mention|topic|subject|bring|c[ao]me up|comment|out of it)")
_WORKS_A_THING = regex.compile(
    r"\b(?:cancel|delete|remove|disable|deactivate|unsubscribe|scrap|pause|mute|unplug|disconnect"
    r"|(?:turn|switch|shut|power)\b.* (?:off|down)|get rid of"
    r"|(?:stop|don'?t|do not) (?:play|record|track|charg|clean|vacuum|order|buy|pay|wak|sync|power"
    r"|download|stream|shar)\w*"
    r"|(?:stop|end|skip|kill|silence|no more) (?!\w+ing )(?:\S+ ){0,4}"
    r"(?:music|song|track|radio|podcast|video"
    r"|alarm|timer|reminder|notification|download|order|payment|subscription|light|one)s?)\b"
)
_VAGUE = frozenset({"stuff", "whole", "subject", "topic", "situation", "one", "name", "time"})
_ALL_PET_NAMES = regex.compile(r"\b(?:pet ?names|nick ?names|cute names|terms of endearment)\b")
_NAME_IS = regex.compile(r"'s (?=name|called|my\b)")
_INTRODUCING = frozenset({"my", "the", "user's", "is", "was", "name", "named", "called"})
_ALL_EMOJI = regex.compile(r"\b(?:no|more|the|use|using|sending|send|me|any|many) emojis?\b")


def read_boundaries(wordings: Iterable[str]) -> Boundaries:
    """Finds the names, subjects and emoji that the user's requests rule out."""
    names: dict[str, None] = {}
    subjects: dict[frozenset[str], None] = {}
    no_emoji = False
    for text in map(fold, wordings):
        wording = _WANTED_NAME.sub("", text)
        raised = _phrases(_BANNED_SUBJECT, wording)
        if not any(map(_subject, raised)) and _OF_A_SUBJECT.search(wording):
            raised = _phrases(_MY_SOMETHING, wording)[:1]
        subjects |= dict.fromkeys(filter(None, map(_subject, raised)))
        names |= dict.fromkeys(_names(wording, is_about_a_subject=bool(raised)))
        no_emoji = no_emoji or bool(_ALL_EMOJI.search(wording))
    return Boundaries(tuple(names), tuple(subjects), no_emoji)


def with_names(boundaries: Boundaries, facts: Iterable[tuple[str, str]]) -> Boundaries:
    """Has "my ex" cover Jake too, given facts as whom each is about and its text.

    A name that is also an everyday word, such as Will, would rule out too much.
    """
    aliases = {
        (subject, stem(name)): None
        for who, text in facts
        for name in words(who)[:1]
        if name not in KIN and name not in COMMON and name not in everyday_words()
        for subject in boundaries.subjects
        if _introduces(text, subject, name)
    }
    return replace(boundaries, aliases=tuple(aliases))


def _introduces(text: str, subject: frozenset[str], name: str) -> bool:
    """Whether it says that the subject has that name, and not that they merely know each other."""
    said = [each for each in words(_NAME_IS.sub(" ", fold(text))) if each not in _INTRODUCING]
    starts = (said[: len(subject) + 1], said[: len(subject) + 2])  # "ex boyfriend Jake"
    return any(
        not any("'" in word for word in start)
        and name in start
        and subject <= {stem(word) for word in start}
        and all(word in KIN or word == name or stem(word) in subject for word in start)
        for start in starts
    )


def is_an_errand(text: str) -> bool:
    """Whether a request to stop is about a thing, as in "stop the music", and not about talk."""
    is_of_talk = read_boundaries([text]) != Boundaries() or not _OF_TALK.isdisjoint(stems(text))
    return bool(_WORKS_A_THING.search(fold(text))) and not is_of_talk


def pet_names_in(text: str) -> list[str]:
    return [
        word
        for word in words(regex.sub(r"\b(?:i|i'?d|would) love", "", text))
        if word in _PET_NAMES
    ]


def _names(wording: str, *, is_about_a_subject: bool) -> list[str]:
    if _ALL_PET_NAMES.search(wording):
        return sorted(_PET_NAMES)
    quoted = [" ".join(words("".join(groups))) for groups in _QUOTED.findall(wording)]
    named = [
        name for name in (*quoted, *_phrases(_BANNED_NAME, wording)) if set(terms(name)) - _VAGUE
    ]
    return named or ([] if is_about_a_subject else pet_names_in(wording))


def _phrases(pattern: regex.Pattern[str], wording: str) -> list[str]:
    found = (match["phrase"] for match in pattern.finditer(wording))
    parts = (words(part) for phrase in found for part in regex.split(r" (?:or|and) ", phrase))
    return [" ".join(part) for part in parts if 0 < len(part) <= MAX_PHRASE_WORDS]


def _subject(phrase: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(phrase) if set(terms(word)) - _VAGUE)
