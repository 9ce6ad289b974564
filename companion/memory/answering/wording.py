"""Words an answer as a friend would: the thing itself, or the user's own clause said back."""

from collections.abc import Sequence

import regex

from companion.core.language.person import to_user
from companion.core.language.text import shortened
from companion.memory.answering.candidates import Candidate
from companion.memory.noting.cues import Cue
from companion.memory.noting.own_words import trimmed, without_apology

MAX_LENGTH = 120
NEGATION_REACH = 5  # words

_CLAUSE_END = regex.compile(
    r"[;!?]+ |(?<!\b(?:[Dd]r|[Mm]rs?|[Ss]t))\. |, (?!not\b|but\b)"
    r"| (?:so|but|bc|cos|cuz|because|(?<=\w \w+ \w+ )and(?= (?:i|im|still)\b)) "
)


def answer_in(found: Candidate) -> str:
    """The marked words, or their clause if that has a "not" or a "will" that they would lose."""
    clause = clause_at(found.remark.text, found.offset)
    before = " ".join(clause.partition(found.words)[0].split()[-NEGATION_REACH:])
    needs_clause = Cue.QUALIFIER.is_in(before) or Cue.NEGATION.is_in(before)
    is_ended = Cue.ENDING.is_in(before)
    return said_back(clause if needs_clause or is_ended else found.words)


def as_quote(said: Sequence[str]) -> str:
    text = " ".join(each if each[-1] in ".!?" else f"{each}." for each in said)
    return shortened(without_apology(trimmed(text)) or text, 2 * MAX_LENGTH)


def clause_at(text: str, offset: int) -> str:
    ends = list(_CLAUSE_END.finditer(text))
    start = max((each.end() for each in ends if each.end() <= offset), default=0)
    return text[start : min((each.start() for each in ends if each.start() > offset), default=None)]


def said_back(words: str) -> str:
    """The user's words with "you" for "i", and the case that they had."""
    text = without_apology(trimmed(words)) or words
    turned = to_user(text)
    keeps_capital = text[0].isupper() and turned[1:3] == text[1:3] and turned[0] == text[0]
    return shortened(turned if keeps_capital else turned[0].lower() + turned[1:], MAX_LENGTH)
