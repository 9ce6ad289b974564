"""Tells the sentences that are worth keeping as facts from fragments and passing news."""

import regex

from companion.core.language.vocabulary import KIN, PAST_FORMS
from companion.memory.noting.cues import Cue, topic_keys
from companion.memory.noting.subjects import who_in
from companion.memory.noting.values import values_in

_POINTS_OUTSIDE = regex.compile(
    r"(?i)\b(?:them|him|her name|there|it|another(?= (?:on|in|at)))\b(?!['’]s| is| was)"
)
_HELPERS = regex.compile(
    r"(?i)\b(?:i|we)(?:['’]?ve| have| had)|\b(?:has|is|are|am)\b|['’](?:s|m|re)\b"
)
_AN_OUTING = regex.compile(r"(?i)(?:ve|s) (?:just )?been to (?:the|see|my)\b")
_A_PROMISE = regex.compile(r"(?i)(?:i|we)(?:['’]ll| will) ")
_A_THING = regex.compile(r"(?i)\b(?:an?|the|my|our) \w")
_UNDER_WAY = regex.compile(
    r"(?i)(?:\bis|['’]s) (?!study|work|liv|mov|dat|expect|learn|train)\w+ing\b|\bha(?:s|ve) \w+ed\b"
)
_FIRST_CLAUSE = regex.compile(r", | (?:and|but|so) ")
_VERB_REACH = 3  # words from the start


def is_worth_keeping(text: str, *, is_plan: bool) -> bool:
    """Whether a sentence will still mean something, by itself, in a month."""
    opening = _FIRST_CLAUSE.split(text)[0]
    pointer = _POINTS_OUTSIDE.search(opening)
    if pointer and not _A_THING.search(opening[: pointer.start()]):
        return False
    if _reports_speech(opening):
        return False
    spelt = {each.found[0].lower() for each in values_in(text)}
    if not topic_keys(text) - topic_keys(" ".join(spelt)):
        return not is_plan and bool(regex.search(r"(?i)\b(?:i['’]?m|i am|turned) \d", text))
    introduces = who_in(text).istitle() and not KIN.keys().isdisjoint(opening.lower().split())
    is_milestone = Cue.MILESTONE.is_in(text) or Cue.UPHEAVAL.is_in(text)
    return is_plan or introduces or is_milestone or not _tells_of_the_day(opening)


def _reports_speech(clause: str) -> bool:
    """Whether it tells what someone said, unless that is of the user: "the doctor says i'm..."."""
    verb = Cue.SPEECH.pattern.search(clause)
    return bool(verb and not regex.match(r"(?i) (?:that )?(?:i|im|ive|my)\b", clause[verb.end() :]))


def _tells_of_the_day(clause: str) -> bool:
    """Whether it tells what has just happened: "we got dumplings", "i've been to the bank"."""
    if (
        _A_PROMISE.match(clause)
        or _AN_OUTING.search(clause)
        or (who_in(clause) and _UNDER_WAY.search(clause))
    ):
        return True
    said = clause.lower().split()[:_VERB_REACH]
    for at, word in enumerate(said[1:], 1):
        if word in PAST_FORMS or regex.fullmatch(r"\w{3,}(?<!e)ed", word):
            return word not in {"was", "were"} and not _HELPERS.search(" ".join(said[:at]))
    return False
