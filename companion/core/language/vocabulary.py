"""Picks the words of a text that are worth searching for, and loads the word lists."""

from functools import cache

import regex

from companion.core.disk.paths import ASSETS
from companion.core.language.text import words

MAX_TERMS = 16


def word_lines(name: str) -> list[list[str]]:
    """Reads a file in `assets/words/` as the words of each line, without its comments."""
    lines = (ASSETS / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def word_set(name: str) -> frozenset[str]:
    return frozenset(word for line in word_lines(name) for word in line)


COMMON = word_set("common")
KIN = {word: same[0] for same in word_lines("kin") for word in same}
PAST_FORMS = {form: verb for verb, *forms in word_lines("verbs") for form in forms}

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}]")
_RUN = regex.compile(rf"[{UNSPACED}]+|[^{UNSPACED}]+")


@cache
def everyday_words() -> frozenset[str]:
    return word_set("everyday")


@cache
def ordinary_words() -> frozenset[str]:
    """A far longer list than `everyday_words`, in six languages. It holds no names."""
    return word_set("ordinary")


def for_index(text: str) -> str:
    """Spells a text as the search index holds it.

    Where a script has no spaces, each character is a word, and a search is for a phrase.
    """
    return _UNSPACED_LETTER.sub(r" \g<0> ", " ".join(map(_plain, words(text))))


def terms(text: str) -> list[str]:
    """Returns a text's distinct uncommon words, in its order, spelt as the index has them."""
    found = []
    for word in words(text):
        for run in _RUN.findall(_plain(word)):
            if _UNSPACED_LETTER.match(run):
                found += [" ".join(run[at : at + 2]) for at in range(max(len(run) - 1, 1))]
            elif run not in COMMON:
                found.append(run)
    return list(dict.fromkeys(found))


def search_terms(text: str) -> list[str]:
    """Returns at most `MAX_TERMS` terms: the longest, which tend to be the rarest."""
    return sorted(terms(text), key=len, reverse=True)[:MAX_TERMS]


def _plain(word: str) -> str:
    bare = word.removesuffix("'s")
    return PAST_FORMS.get(bare, bare)
