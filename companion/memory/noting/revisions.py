"""Finds the fact that a later statement corrects or changes, and words the fact that follows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import regex

from companion.core.domain.memories import LONGEST_FACT, Fact, NewFact, Origin
from companion.core.language.person import in_first_person, is_first_person
from companion.core.language.text import shortened
from companion.memory.indexer import Indexer
from companion.memory.noting.cues import Cue, revises, topic_keys
from companion.memory.noting.dating import rescheduled
from companion.memory.noting.repairs import contrasted
from companion.memory.noting.subjects import names_its_subject, who_in
from companion.memory.noting.values import contradicting, values_in

RELATED, SAME_SUBJECT = 0.35, 0.6  # cosines

_NAME = regex.compile(r"\b\p{Lu}\p{Ll}+")
_HIM_OR_HER = regex.compile(r"(?i)\b(?:him|her(?= (?:again|any ?more|now)|$))\b")
_CLAUSE_END = regex.compile(r"[.!;,] | (?:and|but|so) ")
_DENIAL = regex.compile(r"(?i), not (?:the |an? )?\w+$")  # "older, not younger"
_JUST_THIS_ONCE = regex.compile(r"(?i)\b(?:no|not) (?:\w+ ){0,3}(?:today|tonight|this week)\b")
_POINTS_BACK = regex.compile(r"(?i)\b(?:it|that|him|her|them|s?he|they)(?:'?s)?\b")


class Reviser:
    """Weighs the words and the meaning that a statement shares with each earlier fact."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    async def revised(
        self, news: NewFact, said: str, known: Sequence[Fact], just_before: Collection[int]
    ) -> NewFact | None:
        """The fact that replaces the one which `news` revises, or None if it revises none.

        `said` is the news as it was typed, and `just_before` the messages that "it" could mean.
        """
        weighed = [(await self._link(said, fact, just_before), fact) for fact in known]
        strength, old = max(weighed, key=lambda each: (each[0], each[1].id), default=(0, None))
        if not (old and strength):
            return None
        news = replace(news, replaces=(old.id,))
        opening = topic_keys(news.text.partition(" is ")[0])  # "pottery is on mondays now"
        is_of_the_same = opening and " is " in news.text and opening <= topic_keys(old.text)
        has_subject = is_of_the_same or names_its_subject(news.text)
        stands_alone = has_subject and not _POINTS_BACK.search(said)
        is_whole = stands_alone and (strength >= SAME_SUBJECT or Cue.REPAIR.is_in(said))
        if old.origin is Origin.TYPED:  # its words are not its sources', so they are not copied
            return news if is_whole else None
        text = in_first_person(old.text).rstrip(".")
        joined = replace(news, sources=(*old.sources, *news.sources))
        is_coming = old.due and old.due > news.said_at and not Cue.ENDING.is_in(said)
        if old.due and revises(said) and (moved := rescheduled(text, said, news.said_at)):
            return replace(joined, text=moved.text, due=moved.due)
        due = news.due or (old.due if is_coming else None)
        if corrected := contrasted(text, said):
            return replace(joined, text=corrected, due=due)
        if is_whole:
            return replace(news, text=_DENIAL.sub("", news.text))
        if substituted := _with_new_value(text, said):
            return replace(joined, text=substituted, due=old.due and due)
        if not (clause := _changing_clause(said, text)):
            return None
        names = {name for name in _NAME.findall(text, pos=1) if not values_in(name)}
        if len(names) == 1 and _HIM_OR_HER.search(clause) and is_first_person(clause):
            return replace(joined, text=_HIM_OR_HER.sub(names.pop(), clause, count=1))
        first = shortened(text.partition("; ")[0], LONGEST_FACT // 2)
        return replace(
            joined, text=shortened(f"{first}; {news.text}", LONGEST_FACT), due=old.due and due
        )

    async def _link(self, said: str, fact: Fact, just_before: Collection[int]) -> float:
        """How surely a statement is about the same thing as a fact, and changes it. 0 if not."""
        text = in_first_person(fact.text)
        new, old = topic_keys(said), topic_keys(text)
        shared = new & old
        is_denial = Cue.NEGATION.is_in(said) and not Cue.NEGATION.is_in(text)
        if contrasted(text, said) and (revises(said) or len(shared) > 1):
            return 1
        if _JUST_THIS_ONCE.search(said) and not (fact.due or Cue.ENDING.is_in(said)):
            return 0
        if Cue.ADDITION.is_in(said) and not (revises(said) and len(shared) > 1):
            return 0
        if not (revises(said) or (is_denial and (len(shared) > 1 or new == old))):
            return 0
        is_final = Cue.ENDING.is_in(said) or Cue.REPAIR.is_in(said)
        whose, who = who_in(text), who_in(said)
        is_of_another = who.istitle() and not topic_keys(who) <= old
        is_only_of_them = whose.istitle() and shared == topic_keys(whose) != new
        if is_of_another or (is_only_of_them and not is_final):
            return 0
        one, other = await self._indexer.embed(said), await self._indexer.embed(text)
        cosine = 0.0 if one is None or other is None else float(one @ other)
        if shared and shared in (new, old):
            return max(cosine, SAME_SUBJECT) + cosine / 10
        is_only_a_name = shared <= topic_keys(" ".join(_NAME.findall(said)))
        if (len(shared) > 1 and revises(said)) or (cosine >= RELATED and not is_only_a_name):
            return max(cosine, RELATED)
        is_next = not set(fact.sources).isdisjoint(just_before) and _POINTS_BACK.search(said)
        return RELATED / 2 if is_next and _with_new_value(text, said) else 0


def _with_new_value(fact: str, said: str) -> str | None:
    """A fact with its one day or amount changed, by "the doctor upped it to 100"."""
    known = values_in(fact)
    if len(known) != 1 or len(new := contradicting(known, said)) != 1:
        return None
    old, value = known[0].found, new[0].found
    before = _CLAUSE_END.split(said[: value.start()])[-1]
    if not (_POINTS_BACK.search(before) or topic_keys(before) & topic_keys(fact)):
        return None
    spelt = value[0] if old[0].endswith("s") else regex.sub(r"(?<=day)s$", "", value[0])
    return f"{fact[: old.start()]}{spelt}{fact[old.end() :]}"


def _changing_clause(said: str, fact: str) -> str | None:
    """The clause that tells of a change, if it is itself about what the fact is about."""
    for clause in _CLAUSE_END.split(said):
        is_change = revises(clause) or Cue.NEGATION.is_in(clause)
        is_about_it = topic_keys(clause) & topic_keys(fact) or (
            Cue.ENDING.is_in(clause) and _POINTS_BACK.search(clause)
        )
        if is_change and is_about_it:
            return clause
    return None
