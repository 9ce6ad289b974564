"""Answers a question about the user's life with no reply model.

It gives the bare answer where it is sure, and the user's own sentence where that is only likely.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from companion.core.domain.classification import Classification, Intent, MemoryIntent
from companion.core.domain.memories import Memories, Participants
from companion.core.domain.messages import Message
from companion.core.errors import LocalModelError
from companion.core.language.questions import is_question
from companion.core.language.text import sentences, words
from companion.memory.answering.candidates import Candidate, find_candidates
from companion.memory.answering.evidence import Evidence, Excerpt, Remark
from companion.memory.answering.question import Question, parse_question
from companion.memory.answering.wording import answer_in, as_quote, clause_at, said_back
from companion.memory.memory import Memory
from companion.memory.noting.cues import Cue, revises

# A candidate's odds. Chosen on the tuning lives: see docs/development/facts.md.
SURE, LIKELY = 0.76, 0.66
ON_THE_SUBJECT = 0.5  # the share of a question's words that a quote must have
TORN = 0.3  # between the odds of two

_ANOTHER = regex.compile(r"(?i)\b(?:other|another|second) ")


@dataclass(frozen=True)
class MemoryAnswer:
    """A few words that answer a question, and the memories that they are from.

    It has no words if the user gave two answers, and it is not clear which holds.
    """

    words: str
    used: Memories
    confirms: bool = False  # they are a "yes"
    is_news: bool = False  # they say how things last stood
    is_quote: bool = False  # they are the user's own sentence, which may only bear on the question


class Answerer:
    """Reads what bears on one question once, for an answer of its own or a reply model's."""

    def __init__(
        self, memory: Memory, chat: Participants, asked: Message, *, facts_only: bool = False
    ) -> None:
        self._memory = memory
        self._question = question = parse_question(asked.text)
        self._evidence = Evidence(
            memory, chat, asked, facts_only=facts_only, with_wishes=question.is_of_a_wish
        )
        self._candidates: list[Candidate] | None = None

    async def answer(self) -> MemoryAnswer | None:
        if (found := await self.candidates()) is None:
            return await self._by_shared_words()
        if not found:
            return None
        best, marked = found[0], sorted(each.remark for each in found[:2] if each.margin > 0)
        if best.odds >= LIKELY and (news := await self._news_of(best.remark, best.words)):
            return news
        if len(marked) > 1 and self._are_both_true(*marked):
            return _quoted(marked)
        is_on_the_subject = self._question.share_in(best.remark.text) >= ON_THE_SUBJECT
        if best.odds >= (LIKELY if is_on_the_subject else SURE):
            return self._worded(best)
        is_torn = len(marked) > 1 and best.odds - found[1].odds < TORN
        may_have_changed = is_torn and revises(marked[-1].text)
        return MemoryAnswer("", best.remark.used) if may_have_changed else None

    async def candidates(self) -> list[Candidate] | None:
        """What the answer finder marks, the likeliest first. None if it cannot be asked."""
        if self._candidates is None and (finder := self._memory.answer_finder):
            with contextlib.suppress(LocalModelError):
                found = await find_candidates(finder, self._evidence, self._question)
                self._candidates = [each for each in found if await self._is_told(each.remark)]
        return self._candidates

    async def nearest(self) -> list[Excerpt]:
        """What recall finds, for a question that the answer finder cannot read."""
        return await self._evidence.bearing_on(self._question)

    def _worded(self, best: Candidate) -> MemoryAnswer:
        question, remark = self._question, best.remark
        if question.is_open or best.odds < SURE:
            return _quoted([r for r in best.excerpt if r.place[0] == remark.place[0]])
        if question.is_polar:
            return _statement(question, clause_at(remark.text, best.offset), remark)
        return MemoryAnswer(answer_in(best), remark.used)

    def _are_both_true(self, earlier: Remark, later: Remark) -> bool:
        """Whether one answer adds to the other, as that for "my other sister" does."""
        question = self._question
        fit_alike = question.share_in(earlier.text) == question.share_in(later.text) == 1
        is_added = fit_alike and _ANOTHER.search(later.text)
        return bool(is_added or question.is_of_several) and not revises(later.text)

    async def _by_shared_words(self) -> MemoryAnswer | None:
        """Says back the latest remark that holds all that was asked about, or news of that."""
        question = self._question
        said = (remark for excerpt in await self.nearest() for remark in excerpt)
        remarks = sorted([*said, *await self._evidence.known(question.text)], reverse=True)
        whole = [each for each in remarks if question.share_in(each.text) == 1]
        for remark in remarks if whole else ():
            is_news = revises(remark.text) and 2 * question.share_in(remark.text) >= 1
            if (is_news or remark in whole) and await self._is_told(remark):
                news = await self._news_of(remark, remark.text)
                return news or _statement(question, remark.text, remark)
        return None

    async def _news_of(self, remark: Remark, answer: str) -> MemoryAnswer | None:
        """What has been noted in an answer's place, which the finder may have passed over."""
        if self._question.is_of_the_past:
            return None
        latest = await self._evidence.successor(remark, answer)
        return MemoryAnswer(said_back(latest.text), latest.used, is_news=True) if latest else None

    async def _is_told(self, remark: Remark) -> bool:
        for message in remark.used.messages:
            if message.is_user and not await states_something(self._memory, message.text):
                return False
        return True


async def states_something(memory: Memory, message: str) -> bool:
    """Whether a message holds a statement, and is no alarm or request to forget or stop.

    People leave the question mark off, and an old question is no answer. But they also give a fact
    on the way to a question: "my dog Rex is limping. what should i do?"
    """
    meaning = await memory.classify(message)
    if meaning.is_alarming or meaning.memory_intent in {MemoryIntent.FORGET, MemoryIntent.BOUNDARY}:
        return False
    if not _only_asks(meaning):
        return True
    rest = " ".join(each for each in sentences(message) if not is_question(each))
    return (
        bool(rest) and words(rest) != words(message) and not _only_asks(await memory.classify(rest))
    )


def _only_asks(meaning: Classification) -> bool:
    is_errand = meaning.intent is Intent.TASK and meaning.topic
    asks = meaning.intent in {Intent.QUESTION, Intent.RECALL} or is_errand
    return bool(asks) and not meaning.memory_intent


def _quoted(remarks: Sequence[Remark]) -> MemoryAnswer:
    once = dict.fromkeys(remarks)
    used = sum((each.used for each in once), Memories())
    return MemoryAnswer(as_quote([each.text for each in once]), used, is_quote=True)


def _statement(question: Question, text: str, remark: Remark) -> MemoryAnswer:
    """Those words of a remark, said back. They are a "yes" if they make the question's claim."""
    has_doubt = any(cue.is_in(remark.text) for cue in (Cue.NEGATION, Cue.QUALIFIER, Cue.SPEECH))
    is_claimed = {*words(question.text)[1:]} - {"still"} <= {*words(text)}
    confirms = question.is_polar and is_claimed and not has_doubt
    return MemoryAnswer(said_back(text), remark.used, confirms, is_news=revises(remark.text))
