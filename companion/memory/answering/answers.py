"""Answers a question about the user's life with no reply model.

It gives the bare answer where it is sure, and the user's own sentence where that is only likely.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from companion.core.domain.classification import Classification, Intent, MemoryIntent
from companion.core.domain.memories import Memories, Participants
from companion.core.domain.messages import Message
from companion.core.errors import LocalModelError
from companion.core.language.questions import is_question
from companion.core.language.text import sentences, words
from companion.core.language.vocabulary import terms
from companion.memory.answering import basics
from companion.memory.answering.candidates import (
    LIKELY,
    Candidate,
    best_candidate,
    is_about_the_same,
)
from companion.memory.answering.evidence import (
    Evidence,
    Passage,
    Remark,
    as_sentence,
    names_subject,
    word_share,
)
from companion.memory.answering.question import Question, Wanted, parse_question
from companion.memory.answering.updates import Updates, last_part
from companion.memory.answering.wording import answer_in, as_quote, said_back, sentence_of
from companion.memory.memory import Memory
from companion.memory.noting.cues import Cue, key_of, revises

MAX_READ = 6  # passages
MIN_RELEVANCE, NEARLY_AS_GOOD = 0.25, 0.3
POSSIBLE = -2.0  # the score from which a candidate can bear out the reply model
CLEAR_LEAD = 5.0  # in score, short of which a later answer supersedes a better one
STORY_LENGTH = 3  # sentences
SAME_MEANING = 0.5  # the cosine from which a remark answers a yes or a no in other words

_ANOTHER = regex.compile(r"(?i)\b(?:other|another|second) ")


@dataclass(frozen=True)
class MemoryAnswer:
    """A few words that answer a question, and the memories that they are from.

    It has no words if the user gave an answer once, and may have changed it since.
    """

    words: str
    used: Memories
    confirms: bool = False  # they are a "yes"
    has_changed: bool = False  # something else was said before
    is_quote: bool = False  # they are the user's own sentence, which may only bear on the question
    is_loose: bool = False  # and it lacks some of the question's words, so it may be a coincidence


class Answerer:
    """Finds the remark that answers one question, and then whatever has changed it since."""

    def __init__(
        self, memory: Memory, chat: Participants, asked: Message, *, facts_only: bool = False
    ) -> None:
        self._memory, self._chat = memory, chat.chat
        self._question = question = parse_question(asked.text)
        self._evidence = Evidence(
            memory, chat, asked, facts_only=facts_only, with_wishes=question.is_of_a_wish
        )
        self._updates = Updates(question, self._evidence, self._candidates)

    async def answer(self) -> MemoryAnswer | None:
        near = await self._near()
        if self._question.wanted is Wanted.NEWS:
            return await self._from_news(near)
        if self._question.wanted is Wanted.STATEMENT or not self._memory.answer_finder:
            return await self._from_basics() or await self._from_statement(near)
        with contextlib.suppress(LocalModelError):
            return await self._from_basics() or await self._from_spans(near)
        return await self._from_statement(near)

    async def evidence(self, limit: int) -> list[Remark]:
        """The few things that a reply model should see to answer, with what changed the first."""
        passages = await self._evidence.passages(self._question)
        least = max([MIN_RELEVANCE, *(each.relevance - NEARLY_AS_GOOD for each in passages)])
        near = [each for each in passages if each.relevance >= least][:MAX_READ]
        found = [await self._evidence.successor(each.nearest) or each.excerpt for each in near]
        if near:
            sequels = await self._evidence.sequels(near[0].nearest, self._question)
            later = [each for each in sequels if each.share or each.takes_back]
            news = [each for each in sequels if each.is_near and revises(each.remark.text)]
            found[1:1] = [each.passage.excerpt for each in (news or later)[-1:]]
        new = (r for at, r in enumerate(found) if not any(r.text in e.text for e in found[:at]))
        return list(new)[:limit]

    async def bears_out(self, answer: str) -> bool:
        """Whether the answer finder marks some of another reader's answer, however faintly."""
        if not self._memory.answer_finder:
            return True
        said = set(map(key_of, terms(answer))) - self._question.keys
        with contextlib.suppress(LocalModelError):
            found = await self._candidates(await self._near())
            return any(each.score >= POSSIBLE and word_share(said, each.words) for each in found)
        return False

    async def _near(self) -> list[Passage]:
        passages = await self._evidence.passages(self._question)
        named = (each for each in passages if names_subject(self._question, each))
        return [each for each in named if each.relevance >= MIN_RELEVANCE][:MAX_READ]

    async def _from_basics(self) -> MemoryAnswer | None:
        known = await self._memory.database.run(basics.answering, self._chat, self._question)
        for fact, clause in known:  # a change that noting missed is left for the longer search
            stated = Remark(clause, fact.said_at, Memories((fact,)))
            for each in await self._evidence.sequels(stated, self._question):
                is_news = each.takes_back or (each.share and revises(each.remark.text))
                if is_news and each.remark.at > known[-1][0].said_at:
                    return None
        clauses = dict.fromkeys(said_back(clause) for _, clause in known)
        used = Memories(tuple(fact for fact, _ in known))
        return MemoryAnswer(", and ".join(clauses), used) if known else None

    async def _from_spans(self, passages: Sequence[Passage]) -> MemoryAnswer | None:
        found = sorted(await self._candidates(passages), key=lambda c: c.score, reverse=True)
        likely = [c for c in found if c.score >= LIKELY and await self._is_told(c.remark)]
        if not likely:
            return None
        best = likely[0]
        if best.is_sure and (second := await self._second_of_its_kind(best, passages)):
            both = sorted((best, second), key=lambda each: each.remark.at)
            told = ", and ".join(said_back(each.remark.text) for each in both)
            return MemoryAnswer(told, best.remark.used + second.remark.used)
        close = [each for each in likely if best.score - each.score < CLEAR_LEAD]
        rivals = [each for each in close if not each.agrees_with(best)]
        if rivals and self._question.is_of_several:
            return _quoted([each.remark for each in (best, rivals[0])])
        if not self._question.is_of_the_past:
            peers = (each for each in rivals if each.passage.word_share >= best.passage.word_share)
            best = max([best, *peers], key=lambda each: each.remark.at)
            if rivals and self._question.wanted is Wanted.NAME and not best.is_sure:
                return MemoryAnswer("", best.remark.used)
            latest = await self._updates.of_answer(best, found)
            if latest.has_changed or not latest.words:
                return MemoryAnswer(latest.words, latest.used, has_changed=latest.has_changed)
        if best.is_sure and not (rivals or self._question.is_of_namesakes):
            return MemoryAnswer(answer_in(best), best.remark.used)
        used = best.remark.used + best.passage.nearest.used
        if self._question.is_of_namesakes:  # what tells them apart is beside the name
            return _quoted([each for each in best.passage.remarks if each.at == best.remark.at])
        is_loose = best.passage.word_share < 1 and not best.is_sure
        return MemoryAnswer(sentence_of(best), used, is_quote=True, is_loose=is_loose)

    async def _from_news(self, passages: Sequence[Passage]) -> MemoryAnswer | None:
        """Quotes the gravest or else the latest that was said on a subject, and what followed."""
        stories = [
            each.remarks[at : at + STORY_LENGTH]
            for each in passages
            if word_share(self._question.keys, each.nearest.text) == 1
            and is_about_the_same(self._question, each.nearest, each)
            and await self._is_told(each.nearest)
            for at in [each.remarks.index(each.nearest)]
        ]
        if not stories:
            return None
        latest = max(stories, key=lambda story: story[0].at)
        grave = [each for each in stories if any(Cue.UPHEAVAL.is_in(r.text) for r in each)]
        story = grave[0] if grave and "happened" in self._question.text else latest
        return _quoted([each for each in story if each.sources & story[0].sources])

    async def _second_of_its_kind(
        self, best: Candidate, passages: Sequence[Passage]
    ) -> Candidate | None:
        """The same answer for "my other sister", where the question fits both of them."""
        keys, others = self._question.keys, []
        for passage in passages if word_share(keys, best.remark.text) == 1 else ():
            for remark in passage.remarks:
                later = max(remark, best.remark, key=lambda each: each.at).text
                is_added = _ANOTHER.search(later) and not revises(later)
                if is_added and remark.at != best.remark.at and word_share(keys, remark.text) == 1:
                    others.append(replace(passage, remarks=(remark,)))
        found = await self._candidates(others[:1])
        sure = (each for each in found if each.is_sure)
        return next((each for each in sure if not each.agrees_with(best)), None)

    async def _from_statement(self, passages: Sequence[Passage]) -> MemoryAnswer | None:
        """Says back the remark that holds all that was asked about, or the latest news of it."""
        question = self._question
        for passage in passages:
            remark = passage.nearest
            has_all = word_share(question.keys - question.choices, remark.text) == 1
            has_all &= not question.choices or word_share(question.choices, remark.text) > 0
            is_alike = question.wanted is Wanted.STATEMENT and passage.cosine >= SAME_MEANING
            fits = (has_all or is_alike) and is_about_the_same(question, remark, passage)
            if fits and await self._is_told(remark):
                if latest := await self._updates.of_remark(remark):
                    told = said_back(last_part(latest).text)
                    return MemoryAnswer(told, latest.used, has_changed=True)
                confirms = has_all and _confirms(question, remark)
                return MemoryAnswer(said_back(last_part(remark).text), remark.used, confirms)
        return None

    async def _candidates(self, passages: Sequence[Passage]) -> list[Candidate]:
        if not (passages and (finder := self._memory.answer_finder)):
            return []
        spans = await finder.find(self._question.text, [each.text for each in passages])
        marked = zip(passages, spans, strict=False)
        found = (best_candidate(self._question, *each) for each in marked)
        return [each for each in found if each]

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
    said = " ".join(map(as_sentence, dict.fromkeys(remarks)))
    used = sum((each.used for each in remarks), Memories())
    return MemoryAnswer(as_quote(said), used, is_quote=True)


def _confirms(question: Question, remark: Remark) -> bool:
    """Whether a remark makes the very claim that a yes-or-no question asks about."""
    claim = words(question.text)[1:]
    has_doubt = any(cue.is_in(remark.text) for cue in (Cue.NEGATION, Cue.QUALIFIER, Cue.SPEECH))
    is_said = {*claim} <= {*words(remark.text)}
    return question.wanted is Wanted.STATEMENT and is_said and not has_doubt
