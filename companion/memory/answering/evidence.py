"""Gathers what the user has said on a subject: each remark in its context, and what came of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import regex

from companion.core.domain.memories import Fact, Memories, Origin, Participants
from companion.core.domain.messages import Message
from companion.core.language.person import in_first_person
from companion.core.language.vocabulary import KIN, ordinary_words, terms
from companion.memory.answering.question import Question
from companion.memory.memory import Memory
from companion.memory.noting.cues import corrects, key_of, revises, topic_keys
from companion.memory.noting.dating import with_absolute_dates
from companion.memory.noting.own_words import Statement, exchanges, statements_in
from companion.memory.vectors import Floats
from companion.store.queries import facts, messages

MAX_HITS = 8  # of each kind that recall finds
READS_AROUND = 18  # stored messages on each side of a hit
CONTEXT = 2  # of the user's messages on each side, that a passage holds
MAX_PASSAGE_LENGTH = 600
MAX_CHAIN = 20  # of facts that replaced each other
SHARED_WORDS = 0.35  # what holding all of a question's words adds to a cosine
RELATED = 0.3  # the cosine from which a change may be to a remark that shares no word with it
# The messages after a remark that may correct it without naming its subject.
FOLLOWING, FOLLOWING_TIME = 3, timedelta(hours=3)
SHORTEST_ROOT = 4  # letters, from which "teach" stands for "teacher" and "Bron" for "Bronwyn"
SHORT_REPLY = 3  # words, up to which a message is read with the question that it answers

_LOWER_I = regex.compile(r"\bi\b|\bi(?=m\b|ve\b)")
_YOUR = regex.compile(r"(?i)\b(?:your|ur)\b(?=.*\?)")


@dataclass(frozen=True)
class Remark:
    """One thing that the user said, in the first person: a sentence of theirs, or a fact."""

    text: str
    at: datetime
    used: Memories
    undated: str = field(default="", compare=False)

    @property
    def typed(self) -> str:
        """Its text with "today" and the like as they were typed, and not as dates."""
        return self.undated or self.text

    @property
    def message_text(self) -> str:
        return self.used.messages[-1].wording if self.used.messages else self.text

    @property
    def sources(self) -> set[int]:
        cited = (source for fact in self.used.facts for source in fact.sources)
        return {*cited, *(message.id for message in self.used.messages)}


@dataclass(frozen=True)
class Passage:
    """Remarks that belong together, and how near the nearest of them is to a question."""

    remarks: tuple[Remark, ...]
    nearest: Remark
    cosine: float
    word_share: float  # of the question's words, that it holds

    @property
    def text(self) -> str:
        """It has the capitals of formal prose, which the answer finder was trained on."""
        told = (_LOWER_I.sub("I", as_sentence(each)) for each in self.remarks)
        return " ".join(regex.sub(r"^[a-z]", lambda first: first[0].upper(), each) for each in told)

    @property
    def relevance(self) -> float:
        return self.cosine + SHARED_WORDS * self.word_share

    @property
    def excerpt(self) -> Remark:
        """The nearest remark with those beside it, as one."""
        at = self.remarks.index(self.nearest)
        near = self.remarks[max(at - 1, 0) : at + 3]
        used = sum((each.used for each in near), Memories())
        return Remark(" ".join(map(as_sentence, near)).removesuffix("."), near[-1].at, used)

    def locate(self, offset: int) -> tuple[Remark, int]:
        """The remark at an offset in the text, and the offset within it."""
        for remark in self.remarks[:-1]:
            if offset < (length := len(as_sentence(remark))):
                return remark, max(offset, 0)
            offset -= length + 1
        return self.remarks[-1], max(offset, 0)


@dataclass(frozen=True)
class Sequel:
    """A remark that came after another, and how closely it keeps to that one's subject."""

    passage: Passage
    share: float  # of the question's words, that it holds
    is_only_of_subject: bool  # all that it shares with the question is whom that is about
    is_near: bool  # by its meaning, or by the words of it and its neighbours
    follows: bool  # straight after, in a message of its own

    @property
    def remark(self) -> Remark:
        return self.passage.nearest

    @property
    def takes_back(self) -> bool:
        """Whether it comes straight after and says that something was wrong."""
        return self.follows and corrects(self.remark.typed)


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
        self._memory, self._run = memory, memory.database.run
        self._chat, self._asked = chat, asked
        self._facts_only, self._with_wishes = facts_only, with_wishes
        self._searched: dict[str, list[tuple[Remark, ...]]] = {}
        self._vectors: dict[str, Floats | None] = {}

    async def passages(self, question: Question) -> list[Passage]:
        """Those that may hold the answer, most relevant first."""
        windows = await self._near(question.text)
        if name := next((w for w in terms(question.text) if key_of(w) == question.subject), None):
            windows = [*windows, *await self._near(name)]
        found = [await self._weighed(each, question) for each in windows]
        distinct: list[Passage] = []
        for passage in sorted(found, key=lambda each: each.relevance, reverse=True):
            if not any(passage.nearest in each.remarks for each in distinct):
                distinct.append(passage)
        return distinct

    async def successor(self, remark: Remark) -> Remark | None:
        """The current fact that has taken a remark's place, or the user's edit of it."""
        said = topic_keys(remark.text)
        for fact in await self._run(facts.citing, [each.id for each in remark.used.messages]):
            noted = topic_keys(fact.text)
            if fact.origin is Origin.TYPED and fact.is_current:
                return _of_fact(fact)
            if not fact.is_current and 3 * len(said & noted) >= 2 * min(len(said), len(noted), 3):
                return _of_fact(latest) if (latest := await self._latest(fact)) else None
        return None

    async def sequels(self, remark: Remark, question: Question, answer: str = "") -> list[Sequel]:
        """What recall finds of a remark's subject that was said after it, oldest first."""
        texts = filter(None, (remark.text, question.text, answer))
        windows = [window for text in texts for window in await self._near(text)]
        after = await self._following(remark)
        said, named = topic_keys(remark.text), question.keys | topic_keys(answer)
        found: dict[Remark, Sequel] = {}
        for window in (after, *windows):
            later = tuple(r for r in window if r.at > remark.at and not r.used.facts)
            for at, each in enumerate(later):
                if each in found and found[each].is_near:
                    continue
                around = later[max(at - CONTEXT, 0) : at + CONTEXT]
                context = " ".join(r.text for r in around)
                is_near = word_share(named, context) or len(topic_keys(each.text) & said) > 1
                cosine = await self._cosine(question.text, each) if revises(each.text) else 0
                found[each] = Sequel(
                    Passage(around, each, cosine, word_share(question.keys, context)),
                    share=word_share(question.keys, each.text),
                    is_only_of_subject=len(question.keys) > 1
                    and not word_share(question.keys - {question.subject}, each.text),
                    is_near=bool(is_near) or await self._may_change(each, remark),
                    follows=each in after,
                )
        return sorted(found.values(), key=lambda each: each.remark.at)

    async def _following(self, remark: Remark) -> tuple[Remark, ...]:
        sources = [] if self._facts_only else sorted(remark.sources)[-1:]
        for source in await self._run(messages.by_ids, sources):
            stored = [source, *await self._run(messages.page_after, source, READS_AROUND)]
            said = [each for each in stored[1:] if each.is_user and each != self._asked]
            soon = [each for each in said[:FOLLOWING] if each.at - source.at <= FOLLOWING_TIME]
            return tuple(_of_statement(each, stored) for each in statements_in(soon))
        return ()

    async def _may_change(self, later: Remark, remark: Remark) -> bool:
        is_cued = revises(later.message_text) or corrects(later.message_text)
        return is_cued and await self._cosine(remark.text, later) >= RELATED

    async def _near(self, text: str) -> list[tuple[Remark, ...]]:
        if text not in self._searched:
            self._searched[text] = await self._search(text)
        return self._searched[text]

    async def _search(self, text: str) -> list[tuple[Remark, ...]]:
        found = await self._memory.recall.closest(self._chat, text, MAX_HITS, {self._asked.id})
        hits = [] if self._facts_only else [each for each in found.messages if each.is_user]
        windows = list(dict.fromkeys(filter(None, [await self._around(each) for each in hits])))
        known = (each for each in found.facts if each.about.is_users_life and each.is_current)
        others = (each for each in known if not any(_quotes(each, w) for w in windows))
        return [*((_of_fact(each),) for each in others), *windows]

    async def _around(self, hit: Message) -> tuple[Remark, ...]:
        before = await self._run(messages.page_before, hit.chat, hit, READS_AROUND)
        stored = [*before, hit, *await self._run(messages.page_after, hit, READS_AROUND)]
        said = [each for each in stored if each.is_user and each != self._asked]
        exchange = next(each for each in exchanges(said) if hit in each)
        statements = statements_in(exchange, with_wishes=self._with_wishes)
        at = exchange.index(hit)
        if not any(hit in each.sources for each in statements):
            return ()
        for reach in range(CONTEXT, -1, -1):
            shown = exchange[max(at - reach, 0) : at + reach + 1]
            near = [each for each in statements if any(m in shown for m in each.sources)]
            if sum(len(each.text) for each in near) <= MAX_PASSAGE_LENGTH:
                break
        return tuple(_of_statement(each, stored) for each in near)

    async def _weighed(self, remarks: tuple[Remark, ...], question: Question) -> Passage:
        cosines = {each: await self._cosine(question.text, each) for each in remarks}
        nearness = {
            each: cosine + SHARED_WORDS * word_share(question.keys, each.text)
            for each, cosine in cosines.items()
        }
        share = word_share(question.keys, " ".join(each.text for each in remarks))
        return Passage(
            remarks, max(remarks, key=nearness.__getitem__), max(cosines.values()), share
        )

    async def _cosine(self, text: str, remark: Remark) -> float:
        for each in {text, remark.text} - self._vectors.keys():
            self._vectors[each] = await self._memory.indexer.embed(each)
        one, other = self._vectors[text], self._vectors[remark.text]
        return 0 if one is None or other is None else float(one @ other)

    async def _latest(self, fact: Fact) -> Fact | None:
        for _ in range(MAX_CHAIN):
            if not (newer := await self._run(facts.by_ids, [fact.replaced_by or 0])):
                break
            if (fact := newer[0]).is_current:
                return fact
        return None


def as_sentence(remark: Remark) -> str:
    return remark.text if remark.text[-1] in ".!?" else f"{remark.text}."


def names_subject(question: Question, passage: Passage) -> bool:
    """Whether a passage names the person whom a question is about, if it is about one."""
    return not question.subject or bool(word_share([question.subject], passage.text))


def word_share(keys: Collection[str], text: str) -> float:
    held = {key_of(word) for word in regex.findall(r"[\w']+", text.lower())} | topic_keys(text)
    return sum(any(_are_akin(key, each) for each in held) for key in keys) / max(len(keys), 1)


def _are_akin(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_root = len(short) >= SHORTEST_ROOT and long.startswith(short)
    is_clipped = is_root and short not in ordinary_words() and short not in KIN
    return one == other or is_clipped or (is_root and long[len(short) :] in {"er", "or", "ian"})


def _quotes(fact: Fact, window: Sequence[Remark]) -> bool:
    """Whether a fact only repeats remarks, which are better read in their context."""
    is_within = {*fact.sources} <= {source for each in window for source in each.sources}
    said = {*terms(" ".join(each.text for each in window))}
    return fact.origin is Origin.QUOTED and is_within and {*terms(fact.text)} <= said


def _of_fact(fact: Fact) -> Remark:
    return Remark(in_first_person(fact.text), fact.said_at, Memories((fact,)))


def _of_statement(statement: Statement, stored: Sequence[Message]) -> Remark:
    text, used = with_absolute_dates(statement.text, statement.message.at), statement.sources
    asked = stored[max(stored.index(statement.message) - 1, 0)]
    is_reply = len(statement.message.text.split()) <= SHORT_REPLY and not asked.is_user
    if is_reply and _YOUR.search(asked.text):
        text = f"{_YOUR.sub('my', asked.text)} {text}"
        used = (asked, *used)
    return Remark(text, statement.at, Memories((), used), statement.text)
