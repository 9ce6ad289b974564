"""Keeps the user's own words as facts, at once and with no reply model."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from companion.core.domain.classification import Classification, Intent, MemoryIntent
from companion.core.domain.memories import LONGEST_FACT, Fact, NewFact, Origin, Participants
from companion.core.domain.messages import Message
from companion.core.language.person import addresses_persona
from companion.core.language.text import shortened
from companion.core.language.vocabulary import COMMON, PAST_FORMS, everyday_words, terms
from companion.memory.noting.cues import Cue, revises, topic_keys
from companion.memory.noting.dating import dated
from companion.memory.noting.introductions import pet_in, relative_in
from companion.memory.noting.labels import Labeller
from companion.memory.noting.own_words import (
    Statement,
    exchange_before,
    statements_in,
    trimmed,
    without_apology,
)
from companion.memory.noting.pieces import pieces_of
from companion.memory.noting.revisions import Reviser
from companion.memory.noting.slots import is_a_basic, slot_of
from companion.memory.noting.subjects import (
    is_a_bare_condition,
    names_its_subject,
    standing_alone,
    with_dropped_subject,
    with_its_context,
)
from companion.memory.noting.values import values_in
from companion.memory.recall import Recall
from companion.store.database import Database
from companion.store.queries import facts, readings

Classify = Callable[[str], Awaitable[Classification]]

MAX_WORDS, MAX_RIVALS = 40, 6
# Odds, chosen on the tuning lives. Words that name nobody are more often a fragment.
WORTH_KEEPING, WITHOUT_A_SUBJECT, CLEARLY_BETTER = 0.65, 0.85, 0.08
LONGEST_ACRONYM = 5
SHORT_MESSAGE = 16  # words, up to which a change is kept with the rest of its message

_IS_OWN = regex.compile(r"(?i)(?:i|im|ive)\b")
_A_START = regex.compile(r"(?i)(?:i )?(?:start|begin)s? ")
_SHOUTED = regex.compile(r"\b\p{Lu}{3,}\b")


class _Verdict(NamedTuple):
    """What the classifier makes of a sentence. `words` is the part that states a fact, if any."""

    statement: Statement
    meaning: Classification
    words: str = ""
    context: tuple[Message, ...] = ()  # the messages that name its "he" or "she"

    @property
    def is_errand(self) -> bool:
        """Whether it asks for something that is not so yet, such as "put lunch in for friday"."""
        return self.meaning.intent is Intent.TASK and bool(self.meaning.topic)


class QuoteNoter:
    """Stores the sentences that the classifier takes for facts, and those that revise a fact."""

    def __init__(
        self, database: Database, recall: Recall, labeller: Labeller, reviser: Reviser
    ) -> None:
        self._database, self._run = database, database.run
        self._recall = recall
        self._labeller = labeller
        self._reviser = reviser

    async def note(self, message: Message, classify: Classify) -> int:
        """Stores a message's facts unless that has been done, and returns how many."""
        if not message.is_users_word or await self._run(facts.is_noted, message.id):
            return 0
        earlier = await exchange_before(self._database, message)
        before, after = statements_in(earlier), statements_in([*earlier, message])
        verdicts = [
            await _judge(each, after[:at], classify)
            for at, each in enumerate(after)
            if message in each.sources
        ]
        if any(each.meaning.crisis or each.meaning.command for each in verdicts):
            return 0
        cited = await self._run(facts.citing, [each.id for each in earlier])
        recent = [each for each in cited if each.is_current and each.origin.is_rough]
        if before and len(after) < len(before):  # "just kidding"
            await self._run(facts.withdraw, _ids(_quoting(before[-1], recent)))
        verdicts = [each for each in verdicts if not each.is_errand]
        found: list[NewFact] = []
        revising = _revising([each for each in verdicts if each.statement.message == message])
        if revising and (revision := await self._revision(revising, earlier)):
            found.append(revision)
            verdicts = [each for each in verdicts if each not in revising]
        for verdict in verdicts:
            at = after.index(verdict.statement)
            corrected = _quoting(before[at], recent) if verdict.statement.message != message else []
            if fact := _quote_of(verdict, after[:at], corrected):
                found.append(fact)
            elif at and (continued := _continued(verdict, _quoting(after[at - 1], recent))):
                found.append(continued)
            elif relative := relative_in(verdict.statement.text):
                fact = quote(relative, verdict.statement.sources, is_plan=False)
                found.append(replace(fact, replaces=_ids(corrected)))
        told = " ".join(each.statement.text for each in verdicts)
        if not found and (pet := pet_in(told)):
            found.append(quote(pet, [message], is_plan=False))
        labelled = [await self._labeller.labelled(each) for each in found]
        return await self._run(readings.save_quotes, [*earlier, message], labelled)

    async def revision(
        self, news: NewFact, said: str, chat: int, after: Sequence[int] = ()
    ) -> NewFact | None:
        """What `news` makes of an older fact that it revises, if there is one."""
        near = await self._recall.facts(Participants(chat, ""), said, MAX_RIVALS)
        known = [
            each
            for each in (*near, *await self._run(facts.citing, after))
            if each.is_current and each.about.is_users_life and each.said_at <= news.said_at
        ]
        return await self._reviser.revised(news, said, known, after)

    async def _revision(
        self, revising: Sequence[_Verdict], earlier: Sequence[Message]
    ) -> NewFact | None:
        said = trimmed(" ".join(each.statement.text for each in revising))
        is_plan = any(each.meaning.memory_intent is MemoryIntent.PLAN for each in revising)
        words = with_dropped_subject(without_apology(said))
        statement = revising[0].statement
        news = quote(words, statement.sources, is_plan=is_plan)
        return await self.revision(news, said, statement.message.chat, [m.id for m in earlier[-1:]])


def quote(words: str, sources: Sequence[Message], *, is_plan: bool) -> NewFact:
    """A fact in the user's words, with the dates that they meant when they said them."""
    text, due = dated(_SHOUTED.sub(_calmed, words), sources[0].at, is_plan=is_plan)
    return NewFact(
        text=shortened(text, LONGEST_FACT),
        origin=Origin.QUOTED,
        said_at=sources[-1].at,
        sources=tuple(each.id for each in sources),
        due=due,
    )


def _calmed(shouted: regex.Match[str]) -> str:
    """A word in lowercase, unless it may be the likes of "NHS"."""
    word = shouted[0].lower()
    is_a_word = word in COMMON or word in PAST_FORMS or word in everyday_words()
    return word if is_a_word or len(word) > LONGEST_ACRONYM else shouted[0]


async def _judge(statement: Statement, before: Sequence[Statement], classify: Classify) -> _Verdict:
    """Finds the part of a sentence that is best kept. Of two as good, it takes the longer."""
    text = trimmed(statement.text)
    if not 1 < len(text.split()) <= MAX_WORDS:
        return _Verdict(statement, Classification())
    whole = await classify(text)
    best, needed = _Verdict(statement, whole), WORTH_KEEPING
    if whole.crisis or whole.command or best.is_errand:
        return best
    for words, context in _wordings(statement, before):
        meaning = whole if words == text else await classify(words)
        odds = max(meaning.fact_odds, WORTH_KEEPING * is_a_basic(words))
        is_clear = names_its_subject(words) or meaning.memory_intent is MemoryIntent.PLAN
        if odds >= needed and (is_clear or odds >= WITHOUT_A_SUBJECT) and _has_a_topic(words):
            best, needed = _Verdict(statement, meaning, words, context), odds + CLEARLY_BETTER
    if not best.words or best.meaning.memory_intent is MemoryIntent.PLAN:
        return best
    previous = "".join(trimmed(s.text) for s in before[-1:] if s.message == statement.message)
    return best._replace(words=with_its_context(best.words, text, previous))


def _has_a_topic(words: str) -> bool:
    """Whether it says more than a number or a date, as "i have three" does not. An age does."""
    spelt = " ".join(each.found[0] for each in values_in(words))
    return bool(topic_keys(words) - topic_keys(spelt)) or slot_of(words) == "age"


def _wordings(
    statement: Statement, before: Sequence[Statement]
) -> Iterator[tuple[str, tuple[Message, ...]]]:
    """Each piece of a sentence as it could stand alone, and the messages that it borrows from."""
    text = trimmed(statement.text)
    follows = bool(before) and before[-1].message == statement.message
    for piece in pieces_of(text):
        lead = text[: text.find(piece)]
        if addresses_persona(piece) or Cue.SPEECH.is_in(lead):
            continue
        if not lead:
            yield from filter(None, [standing_alone(piece, before, follows=follows)])
        elif _IS_OWN.match(with_dropped_subject(text)) and names_its_subject(
            own := with_dropped_subject(piece)
        ):
            yield own, ()
        elif names_its_subject(piece) and not is_a_bare_condition(piece):
            yield piece, ()


def _revising(verdicts: Sequence[_Verdict]) -> list[_Verdict]:
    """The sentences of a message that may revise a fact."""
    texts = [each.statement.text for each in verdicts]
    cued = [each for each, text in zip(verdicts, texts, strict=True) if revises(text)]
    cued = cued or [each for each in verdicts if Cue.NEGATION.is_in(each.statement.text)]
    if cued and len(" ".join(texts).split()) <= SHORT_MESSAGE:
        return list(verdicts[: verdicts.index(cued[-1]) + 1])
    return cued[:1]


def _quote_of(
    verdict: _Verdict, before: Sequence[Statement], corrected: Sequence[Fact]
) -> NewFact | None:
    """A sentence's fact, if it states one. One that has been corrected is kept whole."""
    statement, meaning, words, context = verdict
    if corrected and not words:
        words, context = standing_alone(trimmed(statement.text), before) or ("", ())
    if not words:
        return None
    fact = quote(words, statement.sources, is_plan=meaning.memory_intent is MemoryIntent.PLAN)
    sources = (*(each.id for each in context), *fact.sources)
    return replace(fact, sources=sources, replaces=_ids(corrected))


def _continued(verdict: _Verdict, previous: Sequence[Fact]) -> NewFact | None:
    """The fact just before, with the day that a fragment such as "start on jan 11" gives it."""
    text = trimmed(verdict.statement.text)
    if not (previous and _A_START.match(text)) or topic_keys(text) or previous[0].due:
        return None
    [old], fragment = previous, quote(text, verdict.statement.sources, is_plan=True)
    joined = shortened(
        f"{old.text}, and {fragment.text[0].lower()}{fragment.text[1:]}", LONGEST_FACT
    )
    sources = (*old.sources, *fragment.sources)
    whole = replace(fragment, text=joined, sources=sources, replaces=(old.id,))
    return whole if fragment.due else None


def _quoting(statement: Statement, recent: Sequence[Fact]) -> list[Fact]:
    """The fact that was made of a sentence."""
    said = set(terms(statement.text))
    cited = (each for each in recent if statement.message.id in each.sources)
    shares = {each: len(said & set(terms(each.text))) for each in cited}
    best = max(shares, key=shares.__getitem__, default=None)
    return [best] if best and 2 * shares[best] >= min(len(said), len(terms(best.text))) > 0 else []


def _ids(known: Sequence[Fact]) -> tuple[int, ...]:
    return tuple(each.id for each in known)
