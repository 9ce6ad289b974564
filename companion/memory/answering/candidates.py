"""Has the answer finder read what the user said, and weighs the words that it marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from companion.core.language.vocabulary import terms
from companion.local.answer_finder import AnswerFinder, Span
from companion.memory.answering.evidence import Evidence, Excerpt, Passage, Remark
from companion.memory.answering.prose import as_question
from companion.memory.answering.question import Question
from companion.memory.noting.cues import key_of

MAX_CANDIDATES = 3
# A logistic regression, fitted on the tuning lives: see docs/development/facts.md.
BIAS, PER_MARGIN, PER_LEAD, PER_MARGIN_ALONE, PER_RELEVANCE = -1.95, 0.11, 0.25, 0.16, 1.16
MAX_MARGIN, MAX_LEAD = 8, 6


@dataclass(frozen=True)
class Candidate:
    """Words that may answer a question, and where they were said."""

    words: str
    remark: Remark
    offset: int  # of the words in the remark
    excerpt: Excerpt
    margin: float  # the log-odds of these words against there being no answer
    odds: float = 0  # that they are right, from 0 to 1

    def overlaps(self, answer: str) -> bool:
        """Whether another reader's answer has any of its words."""
        return not {*map(key_of, terms(answer))}.isdisjoint(map(key_of, terms(self.words)))

    def agrees_with(self, other: "Candidate") -> bool:
        """Whether one has all of the other's words, as "the 2nd of May" and "2 May 2027" do."""
        one, two = ({*regex.findall(r"\d+|\p{L}{3}", each.words.lower())} for each in (self, other))
        return one - {"the"} <= two or two - {"the"} <= one


async def find_candidates(
    finder: AnswerFinder, evidence: Evidence, question: Question
) -> list[Candidate]:
    """Distinct answers, the likeliest first. It may raise `LocalModelError`.

    Only in the whole passage can the finder tell which answer holds now. But it leans to whatever
    came last, so each answer is read again with nothing else in view.
    """
    if not (excerpts := await evidence.bearing_on(question)):
        return []
    [marked] = await _marked(finder, question, [Passage(excerpts)])
    found = [
        each
        for at, each in enumerate(marked)
        if each.margin > -MAX_MARGIN and not any(map(each.agrees_with, marked[:at]))
    ][:MAX_CANDIDATES]
    alone = await _marked(finder, question, [Passage([each.excerpt]) for each in found])
    weighed = []
    for each, again in zip(found, alone, strict=True):
        relevance = max([await evidence.relevance(question, remark) for remark in each.excerpt])
        weighed.append(replace(each, odds=_odds(each, found, again, relevance)))
    return sorted(weighed, key=lambda each: each.odds, reverse=True)


def _odds(
    one: Candidate, every: Sequence[Candidate], alone: Sequence[Candidate], relevance: float
) -> float:
    rival = max((each.margin for each in every if each is not one), default=-math.inf)
    same = (each.margin for each in alone if each.remark == one.remark and each.agrees_with(one))
    log_odds = (
        BIAS
        + PER_MARGIN * _within(one.margin, MAX_MARGIN)
        + PER_LEAD * _within(one.margin - rival, MAX_LEAD)
        + PER_MARGIN_ALONE * _within(max(same, default=-math.inf), MAX_MARGIN)
        + PER_RELEVANCE * relevance
    )
    return 1 / (1 + math.exp(-log_odds))


def _within(value: float, most: float) -> float:
    return max(-most, min(value, most))


async def _marked(
    finder: AnswerFinder, question: Question, read: Sequence[Passage]
) -> list[list[Candidate]]:
    """For each passage, what the finder marks in it, best first."""
    texts = [each.text for each in read]
    spans = await finder.find(as_question(question.text), texts) if texts else []
    marked = (
        [_candidate(passage, each) for each in own]
        for passage, own in zip(read, spans or [[]] * len(read), strict=True)  # if it was closed
    )
    return [[each for each in own if _adds_to(question, each.words)] for own in marked]


def _candidate(passage: Passage, span: Span) -> Candidate:
    length = len(passage.text[span.start : span.end].lstrip())
    remark, offset = passage.locate(span.end - length)
    words = remark.text[offset : offset + length].strip(" .,;!?")
    return Candidate(words, remark, offset, passage.around(remark), span.margin)


def _adds_to(question: Question, words: str) -> bool:
    """Whether they tell something new. A yes, or a choice, is given in the question's words."""
    is_offered = words and (question.is_polar or " or " in question.text)
    return bool(is_offered or {*map(key_of, terms(words))} - {*map(key_of, terms(question.text))})
