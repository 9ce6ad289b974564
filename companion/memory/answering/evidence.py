"""Gathers what the user has said on a subject, each remark with those beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import regex

from companion.core.domain.memories import Fact, Memories, Origin, Participants
from companion.core.domain.messages import Message, Privacy
from companion.core.language.person import in_first_person
from companion.core.language.vocabulary import terms
from companion.memory.answering.prose import laid_out
from companion.memory.answering.question import Question
from companion.memory.memory import Memory
from companion.memory.noting.cues import revises
from companion.memory.noting.dating import with_absolute_dates
from companion.memory.noting.own_words import Statement, exchanges, statements_in
from companion.memory.profile import profile_facts
from companion.memory.vectors import Floats
from companion.store.queries import facts, messages

MAX_HITS = 10  # of each kind that recall finds
READS_AROUND = 18  # stored messages on each side of a hit
BEFORE, AFTER = 1, 2  # of the user's messages, that are read with a hit
MAX_EXCERPT_LENGTH, MAX_PASSAGE_LENGTH = 400, 700
SHARED_WORDS, LIKE_THE_NEAREST = 0.4, 0.7  # beside the cosine to the question
MAX_CHAIN = 20  # of facts that replaced each other
AFTER_ANY = 1000  # sentence of a message
SHORT_REPLY = 3  # words, up to which a message is read with the question that it answers

_YOUR = regex.compile(r"(?i)\b(?:your|ur)\b(?=.*\?)")


@dataclass(frozen=True, order=True)
class Remark:
    """One thing that the user said, in the first person: a sentence of theirs, or a fact.

    Remarks sort in the order that they were said.
    """

    at: datetime
    place: tuple[int, int]  # its message's id and its number in that, where facts come last
    text: str
    used: Memories = field(compare=False)


Excerpt = tuple[Remark, ...]  # remarks that were said one after another


class Passage:
    """Excerpts as one text, oldest first. It takes the first of them that there is room for."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self.excerpts: list[Excerpt] = []
        held: set[Remark] = set()
        for excerpt in excerpts:
            if held and sum(len(each.text) for each in held.union(excerpt)) > MAX_PASSAGE_LENGTH:
                break
            self.excerpts.append(excerpt)
            held.update(excerpt)
        following = {each for excerpt in self.excerpts for each in excerpt[1:]}
        self.remarks = sorted(held)
        self.text, self._starts = laid_out((r.text, r in following) for r in self.remarks)

    def locate(self, offset: int) -> tuple[Remark, int]:
        """The remark at an offset in the text, and the offset within it."""
        at = sum(start <= offset for start in self._starts) - 1
        return self.remarks[at], offset - self._starts[at]

    def around(self, remark: Remark) -> Excerpt:
        return next(each for each in self.excerpts if remark in each)


class Evidence:
    """Searches one chat for what bears on one question."""

    def __init__(
        self,
        memory: Memory,
        chat: Participants,
        asked: Message,
        *,
        facts_only: bool,
        with_wishes: bool,
    ) -> None:
        self._recall, self._run = memory.recall, memory.database.run
        self._chat, self._asked = chat, asked
        self._facts_only, self._with_wishes = facts_only, with_wishes
        self._embed = memory.indexer.embed
        self._vectors: dict[str, Floats | None] = {}
        self._excerpts: dict[int, Excerpt] = {}  # by the id of the message that each is around

    async def bearing_on(self, question: Question) -> list[Excerpt]:
        """The nearest first. What is like the very nearest may change it, so comes early too."""
        if not (near := await self._near(question.text)):
            return []
        relevance = {r: await self.relevance(question, r) for excerpt in near for r in excerpt}
        best = max(relevance, key=relevance.__getitem__)
        pooled = dict.fromkeys([*near, *await self._near(best.text)])
        for remark in {each for excerpt in pooled for each in excerpt}:
            likeness = LIKE_THE_NEAREST * await self._cosine(best.text, remark.text)
            own = await self.relevance(question, remark)
            relevance[remark] = max(own, likeness) + (remark == best)
        return sorted(pooled, key=lambda each: max(map(relevance.__getitem__, each)), reverse=True)

    async def relevance(self, question: Question, remark: Remark) -> float:
        share = question.share_in(remark.text)
        return await self._cosine(question.text, remark.text) + SHARED_WORDS * share

    async def _cosine(self, one: str, other: str) -> float:
        for each in {one, other} - self._vectors.keys():
            self._vectors[each] = await self._embed(each)
        first, second = self._vectors[one], self._vectors[other]
        return 0 if first is None or second is None else float(first @ second)

    async def _near(self, text: str) -> list[Excerpt]:
        """What recall finds for a text. A fact leads to the messages that told it."""
        found = await self._recall.closest(self._chat, text, MAX_HITS, {self._asked.id})
        known = [each for each in found.facts if each.about.is_users_life and each.is_current]
        if self._facts_only:
            return [(of_fact(each),) for each in known]
        said = [await self._around(each) for each in found.messages if each.is_user]
        noted = [await self._of_fact(each) for each in known]
        return list(dict.fromkeys(filter(None, [*said, *noted])))

    async def known(self, text: str) -> list[Remark]:
        """The basics, and the facts that are near a text, outdated ones too."""
        near = await self._recall.facts(self._chat, text, MAX_HITS)
        basics = await self._run(profile_facts, [self._chat.chat], Privacy.PRIVATE)
        return [of_fact(each) for each in (*near, *basics) if each.about.is_users_life]

    async def successor(self, remark: Remark, answer: str) -> Remark | None:
        """The user's edit of a remark, or the fact that has replaced that answer in it."""
        cited = await self._run(facts.citing, [each.id for each in remark.used.messages])
        for fact in (*remark.used.facts, *cited):
            if fact.origin is Origin.TYPED and fact.is_current and fact not in remark.used.facts:
                return of_fact(fact)
            is_changed = not fact.is_current or "; " in fact.text
            latest = await self._latest(fact) if is_changed and _holds(fact.text, answer) else None
            # A change that cannot stand alone is joined to its fact: "what was said; what changed".
            news = of_fact(latest).text.rpartition("; ")[2] if latest else ""
            if latest and news != remark.text and (revises(news) or not _holds(news, answer)):
                return replace(of_fact(latest), text=news)
        return None

    async def _latest(self, fact: Fact) -> Fact | None:
        for _ in range(MAX_CHAIN):
            if fact.is_current:
                return fact
            if not (newer := await self._run(facts.by_ids, [fact.replaced_by or 0])):
                break
            [fact] = newer
        return None

    async def _of_fact(self, fact: Fact) -> Excerpt:
        """A fact that only repeats the user's words is better read where they said them."""
        if fact.origin is Origin.QUOTED:
            for source in await self._run(messages.by_ids, fact.sources[-1:]):
                if _holds(with_absolute_dates(source.text, source.at), fact.text):
                    return await self._around(source) or (of_fact(fact),)
        return (of_fact(fact),)

    async def _around(self, hit: Message) -> Excerpt:
        if hit.id not in self._excerpts:
            self._excerpts[hit.id] = await self._read_around(hit)
        return self._excerpts[hit.id]

    async def _read_around(self, hit: Message) -> Excerpt:
        before = await self._run(messages.page_before, hit.chat, hit, READS_AROUND)
        stored = [*before, hit, *await self._run(messages.page_after, hit, READS_AROUND)]
        said = [each for each in stored if each.is_user and each != self._asked]
        exchange = next((each for each in exchanges(said) if hit in each), [])
        statements = statements_in(exchange, with_wishes=self._with_wishes)
        if not any(hit in each.sources for each in statements):
            return ()
        at = exchange.index(hit)
        for start, stop in ((at - BEFORE, at + 1 + AFTER), (at, at + 2), (at, at + 1)):
            shown = set(exchange[max(start, 0) : stop])
            near = [each for each in statements if shown.intersection(each.sources)]
            if sum(len(each.text) for each in near) <= MAX_EXCERPT_LENGTH:
                break
        return tuple(_of_statement(each, statements, stored) for each in near)


def _holds(text: str, answer: str) -> bool:
    return {*terms(answer)} <= {*terms(text)}


def of_fact(fact: Fact) -> Remark:
    return Remark(
        fact.said_at,
        (max(fact.sources, default=0), AFTER_ANY + fact.id),
        in_first_person(fact.text),
        Memories((fact,)),
    )


def _of_statement(
    statement: Statement, others: Sequence[Statement], stored: Sequence[Message]
) -> Remark:
    message = statement.message
    text, used = with_absolute_dates(statement.text, message.at), statement.sources
    asked = stored[max(stored.index(message) - 1, 0)]
    is_reply = len(message.text.split()) <= SHORT_REPLY and not asked.is_user
    if is_reply and _YOUR.search(asked.text):
        text = f"{_YOUR.sub('my', asked.text)} {text}"
        used = (asked, *used)
    number = [each for each in others if each.message == message].index(statement)
    return Remark(message.at, (message.id, number), text, Memories((), used))
