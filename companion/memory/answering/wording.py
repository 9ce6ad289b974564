"""Words an answer as a friend would: the thing itself, or the user's own clause said back."""

import regex

from companion.core.language.person import to_user
from companion.core.language.text import shortened
from companion.memory.answering.candidates import Candidate
from companion.memory.answering.evidence import as_sentence
from companion.memory.noting.cues import Cue
from companion.memory.noting.own_words import trimmed, without_apology

MAX_LENGTH = 120
FRAGMENT = 3  # words, up to which a sentence is quoted with the one that it leans on

_CLAUSE_END = regex.compile(
    r"[;!?]+ |(?<!\b(?:[Dd]r|[Mm]rs?|[Ss]t))\. |, (?!not\b|but\b)"
    r"| (?:so|but|bc|cos|cuz|because|(?<=\w \w+ \w+ )and(?= (?:i|im|still)\b)) "
)


def answer_in(found: Candidate) -> str:
    """The marked words, or their clause if that has a "not" or a "will" that they would lose."""
    clause = clause_at(found.remark.text, found.offset)
    before = clause.partition(found.words)[0]
    needs_clause = Cue.QUALIFIER.is_in(before) or Cue.NEGATION.is_in(before)
    is_ended = Cue.ENDING.is_in(before)
    return said_back(clause if needs_clause or is_ended else found.words)


def sentence_of(found: Candidate) -> str:
    """The user's own sentence that holds the marked words, or its clause if that is long."""
    text, remarks = found.remark.text, found.passage.remarks
    pair = sorted({remarks.index(found.remark), remarks.index(found.passage.nearest)})
    is_beside = pair[-1] - pair[0] == 1 and found.remark.at == found.passage.nearest.at
    if is_beside and len(text.split()) <= FRAGMENT:
        return as_quote(" ".join(as_sentence(remarks[at]) for at in pair))
    return as_quote(text if len(text) <= MAX_LENGTH else clause_at(text, found.offset))


def as_quote(text: str) -> str:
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
