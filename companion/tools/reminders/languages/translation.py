"""Puts a request into the English of the grammar, and finds the user's own words again."""

import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from companion.core.domain.classification import ENGLISH, REACTION_LANGUAGES
from companion.core.language.text import unaccented, words
from companion.core.language.vocabulary import COMMON, everyday_words
from companion.tools.reminders.languages.glossary import Glossary, glossary_of

# A letter of none of the languages. Before a word, it keeps "mon" from passing for English.
FOREIGN = "ǂ"
OTHER_LANGUAGES = [each for each in REACTION_LANGUAGES if each != ENGLISH]
HINT_COUNTS = 1.5  # as much as so many words

_WORD = regex.compile(r"[\p{L}\p{N}]+")


class _Piece(NamedTuple):
    start: int
    end: int
    english: str


@dataclass(frozen=True)
class Translation:
    """A text as the grammar can read it. For English, that is the text itself."""

    original: str
    language: str = ENGLISH
    pieces: tuple[_Piece, ...] = ()

    @property
    def text(self) -> str:
        text = self.original
        for start, end, english in reversed(self.pieces):
            text = f"{text[:start]} {english} {text[end:]}"
        if self.pieces:
            text = regex.sub(r" (?=[,.!?;:])", "", " ".join(regex.sub("[¿¡'’]", " ", text).split()))
        return text

    def own_words(self, part: str) -> str:
        """The user's own words for a part of `text`."""
        if not self.pieces:
            return part
        said = [(word, each) for each in self.pieces for word in _WORD.findall(each.english)]
        matcher = SequenceMatcher(None, [word for word, _ in said], _WORD.findall(part), False)
        runs = (said[at : at + size] for at, _, size in matcher.get_matching_blocks() if size)
        own = " ".join(self.original[run[0][1].start : run[-1][1].end] for run in runs)
        return glossary_of(self.language).lead.sub("", own)


def language_of(text: str, *hints: str) -> str:
    """The language with most words in the text. A hint settles it where there are few."""
    said = _WORD.findall(unaccented(text))
    english = sum(word in COMMON or word in everyday_words() for word in words(text))
    counts = {ENGLISH: english + 1.0}
    for language in OTHER_LANGUAGES:
        glossary = glossary_of(language)
        counts[language] = sum((w in glossary.common) + 2 * (w in glossary.telling) for w in said)
        if counts[language] or not any(map(str.isalpha, text)):
            counts[language] += HINT_COUNTS * hints.count(language)
    return max(counts, key=counts.__getitem__)


def translate(text: str, language: str) -> Translation:
    if language == ENGLISH:
        return Translation(text)
    text = unicodedata.normalize("NFC", text)
    glossary = glossary_of(language)
    whole = "".join(unaccented(each)[:1] or " " for each in text)  # each letter keeps its place
    pieces, claimed = [], set[int]()
    for pattern, english in glossary.phrases:
        for match in pattern.finditer(whole, overlapped=True):
            if claimed.isdisjoint(span := range(*match.span())):
                claimed.update(span)
                pieces.append(_Piece(*match.span(), _filled(english, match, glossary)))
    left = "".join(" " if at in claimed else each for at, each in enumerate(text))
    for word in regex.finditer(
        r"\d[\d:./]*(?<=\d)(?:[ap]m)?(?!\p{L})|(?P<word>[\p{L}\p{N}]+)", left
    ):
        pieces.append(_Piece(*word.span(), FOREIGN * bool(word["word"]) + word[0]))
    # Small words before the first phrase, such as "oye" and "also", only open the message.
    opening = whole[: min(claimed, default=0)]
    is_filler = glossary.common.issuperset(_WORD.findall(opening))
    pieces = [p._replace(english="") if is_filler and p.end <= len(opening) else p for p in pieces]
    return Translation(text, language, tuple(sorted(pieces)))


def _filled(english: str, match: regex.Match[str], glossary: Glossary) -> str:
    found = match.groupdict()
    return regex.sub(r"\{(\w+)\}", lambda s: glossary.english(s[1], found.get(s[1])), english)
