"""Applies a correction to the text that it corrects: "sorry typo, Max", "tuesday not monday"."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

from companion.core.language.text import stem, words
from companion.core.language.vocabulary import COMMON, KIN, everyday_words
from companion.memory.noting.cues import Cue, corrects, topic_keys
from companion.memory.noting.values import Sort, contradicting, values_in

ALIKE, MISSPELT = 0.5, 0.7  # the share of letters that two words have in common
MAX_WORDS = 5  # in the clause that gives the right value

_WORD = regex.compile(r"\w[\w-]*")
_ARTICLE = r"(?:(?:the|an?|my|his|her|in|on|at) )?"
_IS = r"(?:(?:it|s?he)(?:'?s| is| was)|but|i meant?)"
_CONTRASTS = (
    regex.compile(
        rf"(?i)\bnot {_ARTICLE}(?P<old>[\w-]+)\b[^.]{{0,40}}?\b{_IS} {_ARTICLE}(?P<new>[\w-]+)"
    ),
    regex.compile(rf"(?i)\b(?<!')(?P<new>[\w-]++)[,.!]* not {_ARTICLE}(?P<old>[\w-]+)"),
)
_RESPELLS = regex.compile(r"(?i)\*|\b(?:typo|autocorrect|meant?|fat (?:finger|thumb)s)\b")
_CLAUSE_END = regex.compile(r"[,.!;](?!\d)|\bomg\b|\blol\b")


def contrasted(earlier: str, correction: str) -> str | None:
    """`earlier` with the word changed that the correction denies, if it has that word."""
    for found in filter(None, (each.search(correction) for each in _CONTRASTS)):
        old, new = found["old"].lower(), found["new"]
        if {old, new.lower().removesuffix("s")} & COMMON or bool(values_in(old)) != bool(
            values_in(new)
        ):
            continue
        for word in _WORD.finditer(earlier):
            if stem(word[0].lower()) == stem(old):
                is_singular = old == f"{word[0].lower()}s"
                return _put(new.removesuffix("s") if is_singular else new, word)
    return None


def repaired(earlier: Sequence[str], correction: str) -> tuple[int, str] | None:
    """Which of the texts just before a correction it is for, and that text put right."""
    newest_first = list(enumerate(earlier))[::-1]
    for at, text in newest_first:
        if changed := contrasted(text, correction):
            return at, changed
    said = {*words(correction)}
    by_words = sorted(newest_first, key=lambda each: -len(said & {*words(each[1])}))
    if found := _slightest([(at, text, _with_value(text, correction)) for at, text in by_words]):
        return found
    bare = Cue.REPAIR.pattern.sub(" ", correction.replace("*", " "))
    clauses = (_WORD.findall(each) and each for each in _CLAUSE_END.split(bare))
    value = next((each for each in clauses if each and _meant_words(each)), "")
    if not 0 < len(value.split()) <= MAX_WORDS:
        return None
    last = len(earlier) - 1
    return _slightest(
        [
            (at, text, _with_word(text, value, correction, is_last=at == last))
            for at, text in newest_first
        ]
    )


def _with_value(text: str, correction: str) -> str | None:
    """`text` with the day or the amount that a correction gives in place of its own."""
    known, said = values_in(text), values_in(correction)
    named = [old for old in known if any(map(old.equals, said))]
    is_denied = any(each.is_denied and any(map(each.equals, known)) for each in said)
    if not (is_denied or corrects(correction)):
        return None
    for new in contradicting(known, correction) or (each for each in said if not named):
        olds = [old for old in known if old.sort is new.sort]
        olds = [old for old in olds if old in named] or olds
        before, after = correction[: new.found.start()], correction[new.found.end() :]
        clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
        is_bare = len(topic_keys(clause) - topic_keys(text)) < 2
        if olds and not new.is_denied and (is_bare or olds[0] in named):
            old = min(reversed(olds), key=lambda each: abs(len(each.key) - len(new.key)))
            is_ordinal = new.sort is Sort.DAY and old.found[0].isdigit()
            return _put(new.key if is_ordinal else new.found[0], old.found)
    return None


def _slightest(repairs: Sequence[tuple[int, str, str | None]]) -> tuple[int, str] | None:
    """The repair that mends what looks like a slip, as 1968 is for 1966. Or else the first."""

    def slip(repair: tuple[int, str, str]) -> float:
        old, new = ({*words(text)} for text in repair[1:])
        likeness = _likeness(" ".join(sorted(old - new)), " ".join(sorted(new - old)))
        return likeness if likeness >= MISSPELT else 0

    made = [(at, text, changed) for at, text, changed in repairs if changed]
    return max(made, key=slip)[::2] if made else None


def _with_word(text: str, value: str, correction: str, *, is_last: bool) -> str | None:
    is_respelt = bool(_RESPELLS.search(correction))
    is_marked = is_respelt or Cue.REPAIR.is_in(correction)
    meant = _meant_words(value)
    said = [word for word in _WORD.finditer(text) if _meant_words(word[0])]
    if len(meant) != 1 or not said or meant[0].lower() in {word[0].lower() for word in said}:
        return None
    [word] = meant
    if values_in(word):
        return None
    is_name = word.lower() not in everyday_words()
    alike = max(said, key=lambda each: _likeness(each[0], word))
    # After a mere "sorry" or "wait", "cat" is no correction of "flat".
    if _likeness(alike[0], word) >= (ALIKE if is_respelt or (is_marked and is_name) else MISSPELT):
        is_inflected = stem(alike[0].lower()) == stem(word.lower())
        return _put(word, alike) if is_marked or (is_name and not is_inflected) else None
    if not (is_marked and is_last):
        return None
    if word.lower() in KIN:
        rivals = [each for each in said if each[0].lower() in KIN]
    elif word[0].isupper():
        rivals = [each for each in said if each[0][0].isupper() and each.start()]
    else:  # "sorry, tired" corrects nothing, so a plain word takes a plain sign
        rivals = said if regex.search(r"(?i)called|named|name", text) and is_name else []
    return _put(word, rivals[-1]) if rivals else None


def _meant_words(text: str) -> list[str]:
    plain = Cue.FILLER.pattern.sub(" ", regex.sub(r"['’]\w+", "", text))
    return [word for word in _WORD.findall(plain) if word.lower() not in COMMON]


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _put(new: str, old: regex.Match[str]) -> str:
    return f"{old.string[: old.start()]}{new}{old.string[old.end() :]}"
