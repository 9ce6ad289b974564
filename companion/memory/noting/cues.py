"""Finds the words that mark a sentence as a correction, a change, a joke and so on."""

import tomllib
from enum import StrEnum, auto
from functools import cache

import regex

from companion.core.disk.paths import ASSETS
from companion.core.language.dates import MONTHS
from companion.core.language.text import stem
from companion.core.language.vocabulary import KIN, terms, word_lines

_LISTS: dict[str, str] = tomllib.loads((ASSETS / "words" / "cues.toml").read_text("utf-8"))
_SAME = {word: same[0] for same in word_lines("synonyms") for word in same}
_TAKES_BACK = regex.compile(
    r"(?i)^(?:\w+,? )?(?:no+|nope|nah)(?:\W*$|[,.!]| (?:that|it|the|i|s?he|they)['’]?[sm]?\b)"
    r"|^i said .* but |^\*+\w[^*]*$|^[^*]*\w\*+(?!\w)"
)


class Cue(StrEnum):
    """A list of phrases in `cues.toml`."""

    REPAIR = auto()
    CHANGE = auto()
    ENDING = auto()
    ADDITION = auto()
    NEGATION = auto()
    QUALIFIER = auto()
    PRETENCE = auto()
    EARNEST = auto()
    SUPPOSITION = auto()
    JOKE = auto()
    DIRECT_SPEECH = auto()
    SPEECH = auto()
    FILLER = auto()
    HABIT = auto()
    MAKE_BELIEVE = auto()

    @property
    def pattern(self) -> regex.Pattern[str]:
        return _compiled(self)

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))


def revises(text: str) -> bool:
    """Whether a text says that something was wrong, has changed or is over."""
    return any(cue.is_in(text) for cue in (Cue.REPAIR, Cue.CHANGE, Cue.ENDING))


def corrects(text: str) -> bool:
    """Whether a text says that what came just before it was wrong."""
    return Cue.REPAIR.is_in(text) or bool(_TAKES_BACK.search(text))


def key_of(word: str) -> str:
    """What a word shares with its other forms, as "mum" does with "mother's"."""
    bare = word.removesuffix("'s")
    bare = _SAME.get(bare, bare)
    return stem(KIN.get(bare) or KIN.get(bare.removesuffix("s"), bare)).removesuffix("ic")


def topic_keys(text: str) -> set[str]:
    """The keys of the words that say what a text is about. Numbers, dates and cues do not."""
    for cue in (Cue.REPAIR, Cue.CHANGE, Cue.ENDING, Cue.NEGATION, Cue.FILLER):
        text = cue.pattern.sub(" ", text)
    keys = {key_of(term) for term in terms(text) if not term[0].isdigit()}
    return keys - _light_keys()


@cache
def _light_keys() -> set[str]:
    return set(map(key_of, [*_LISTS["light"].split(), *MONTHS]))


@cache
def _compiled(cue: Cue) -> regex.Pattern[str]:
    phrases = sorted((" ".join(each.split()) for each in _LISTS[cue].split(",")), key=len)
    spelt = ("['’]?".join(map(regex.escape, phrase)) for phrase in reversed(phrases))
    return regex.compile(rf"(?i)(?<![\w'’])(?:{'|'.join(spelt)})(?![\w'’])")
