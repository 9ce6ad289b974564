"""Follows an answer forward in time, to whatever has corrected it, changed it or ended it.

A slight sign of a change is enough to doubt an answer, but it takes several to give a new one.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

import regex

from companion.core.domain.memories import Memories
from companion.core.language.text import fold
from companion.memory.answering.candidates import Candidate
from companion.memory.answering.evidence import (
    Evidence,
    Passage,
    Remark,
    Sequel,
    names_subject,
    word_share,
)
from companion.memory.answering.question import Question
from companion.memory.answering.wording import answer_in, clause_at, said_back
from companion.memory.noting.cues import Cue, corrects, key_of, revises, topic_keys
from companion.memory.noting.repairs import contrasted
from companion.memory.noting.values import Sort, contradicting, values_in

FindCandidates = Callable[[Sequence[Passage]], Awaitable[list[Candidate]]]

SHORT_NEWS = 60  # characters, up to which the rest of a sentence may say what came instead
MAX_NEWS = 3  # passages that are read
POSSIBLE, PROBABLE = -4.0, 1.5  # scores of an answer in a later remark

_TO_AN_AMOUNT = regex.compile(r"(?i)\b(?:it|me|that) (?:up |down )?to \W?\d")
_INSTEAD = regex.compile(r"(?i)\b(?:instead|new|now)\b")
_DENIAL = regex.compile(r"(?i)\b(?:not|no more|instead of) ((?:(?:the|an?|in|at) )?[\w']+)")


@dataclass(frozen=True)
class Latest:
    """The last word on a question. It has no words if that is in doubt."""

    words: str
    used: Memories
    has_changed: bool = False
    has_ended: bool = False


class Updates:
    """Looks for the latest word on the answer to one question."""

    def __init__(self, question: Question, evidence: Evidence, find: FindCandidates) -> None:
        self._question = question
        self._evidence = evidence
        self._find = find

    async def of_answer(self, old: Candidate, rivals: Sequence[Candidate]) -> Latest:
        """Reads what was said after an answer in order. `rivals` are the other answers found."""
        sequels = await self._evidence.sequels(old.remark, self._question, old.words)
        read = {each.remark for each in rivals}
        news = [e for e in sequels if e.remark not in read and e.share and revises(e.remark.text)]
        rivals = [*rivals, *await self._find([each.passage for each in news[-MAX_NEWS:]])]
        latest, held = await self._noted(old), old.words
        is_doubted = not latest.words
        noted = {source for fact in latest.used.facts for source in fact.sources}
        for sequel in sequels:
            is_of_another = not (sequel.follows or names_subject(self._question, sequel.passage))
            if is_of_another or (latest.has_changed and sequel.remark.sources <= noted):
                continue
            marked = [c for c in rivals if c.remark == sequel.remark and c.score >= POSSIBLE]
            rival = max(marked, key=lambda each: each.score, default=None)
            weigh = self._of_value if values_in(held) else self._of_words
            if (found := weigh(held, sequel, rival)) and found.words:
                latest, is_doubted = replace(found, used=latest.used + found.used), False
                held = held if found.has_ended else found.words
            elif found or (
                latest.has_ended and sequel.is_near and _INSTEAD.search(sequel.remark.text)
            ):
                is_doubted = True
        return replace(latest, words="") if is_doubted else latest

    async def of_remark(self, remark: Remark) -> Remark | None:
        """The latest remark that says otherwise of what is asked about, if there is one."""
        if successor := await self._evidence.successor(remark):
            return successor
        for sequel in reversed(await self._evidence.sequels(remark, self._question)):
            text = sequel.remark.text
            is_denial = Cue.NEGATION.is_in(text) and sequel.share == 1
            if is_denial or (revises(text) and 2 * sequel.share >= 1):
                return sequel.remark
        return None

    async def _noted(self, old: Candidate) -> Latest:
        """The answer, or the fact that has been stored in its place."""
        successor = await self._evidence.successor(old.remark)
        fact = successor or old.remark
        last = last_part(fact) if fact.used.facts else fact
        if not (successor or last != fact) or (fold(old.words) in fold(last.text) and last == fact):
            return Latest(answer_in(old), old.remark.used)
        known, used = values_in(old.words), old.remark.used + fact.used
        has_ended = not known and Cue.ENDING.is_in(last.text)
        if last == fact or has_ended or contradicting(known, last.text):
            return Latest(said_back(last.text), used, has_changed=True, has_ended=has_ended)
        return _doubt(fact) if known else Latest(answer_in(old), old.remark.used)

    def _of_value(self, held: str, sequel: Sequel, rival: Candidate | None) -> Latest | None:
        """What a later remark makes of a day or an amount. None if it leaves it standing."""
        known, remark = values_in(held), sequel.remark
        is_cued = revises(remark.typed) or corrects(remark.message_text)
        denied = (each for each in values_in(remark.typed) if each.is_denied)
        is_denied = any(each.equals(value) for each in denied for value in known)
        if not (others := contradicting(known, remark.typed)):
            is_news = Cue.ENDING.is_in(remark.typed) or len(self._question.keys) > 1
            is_news = is_news and sequel.share == 1 and revises(remark.typed)
            is_repeated = fold(held) in fold(remark.text)
            is_doubted = is_denied or ((is_news or sequel.takes_back) and not is_repeated)
            return _doubt(remark) if is_doubted else None
        is_marked = bool(rival and contradicting(known, rival.words))
        is_linked = sequel.is_near or sequel.follows
        if is_cued and is_linked and rival and is_marked:
            return Latest(said_back(rival.words), remark.used, has_changed=True)
        is_plain = len({each.sort for each in others}) == len(others)
        is_on_it = sequel.share and not sequel.is_only_of_subject
        is_change = is_cued and is_on_it and 2 * sequel.share >= 1
        is_raised = is_cued and sequel.follows and _TO_AN_AMOUNT.search(remark.typed)
        if is_plain and (is_change or is_raised or (is_denied and is_linked)):
            start, end = others[0].found.start(), others[-1].found.end()
            is_a_day = others[0].sort is Sort.DAY and len(others) == 1
            words = clause_at(remark.typed, start) if is_a_day else remark.typed[start:end]
            return Latest(said_back(words), remark.used, has_changed=True)
        is_bare = sequel.follows and topic_keys(remark.typed) <= self._question.keys
        is_doubted = is_marked or is_denied or is_bare or is_on_it or (is_cued and is_linked)
        return _doubt(remark) if is_doubted else None

    def _of_words(self, held: str, sequel: Sequel, rival: Candidate | None) -> Latest | None:
        """What a later remark makes of a name or a thing. None if it leaves it standing."""
        remark, keys = sequel.remark, topic_keys(held)
        text, is_on_it = remark.text, sequel.share and not sequel.is_only_of_subject
        if rival and topic_keys(rival.words) & keys:
            rival = None
        if corrected := contrasted(held, text):
            return Latest(said_back(corrected), remark.used, has_changed=True)
        if rival and rival.is_sure and is_on_it and revises(remark.message_text):
            return Latest(answer_in(rival), remark.used, has_changed=True)
        if cue := Cue.ENDING.pattern.search(text):
            clause = clause_at(text, cue.start())
            if word_share(keys, clause) == 1 or word_share(self._question.keys, clause) == 1:
                told = said_back(text if len(text) <= SHORT_NEWS else clause)
                return Latest(told, remark.used, has_changed=True, has_ended=True)
        is_denied = any(word_share(keys, each) for each in _DENIAL.findall(text))
        signs = [Cue.CHANGE, Cue.ENDING, *[Cue.NEGATION] * self._question.expects_change]
        cues = (found for cue in signs for found in cue.pattern.finditer(text))
        is_named = any(2 * word_share(keys, clause_at(text, each.start())) >= 1 for each in cues)
        is_rivalled = rival and (sequel.is_near or rival.score >= PROBABLE)
        has_all = sequel.share == 1 and self._question.keys != set(map(key_of, self._question.kin))
        is_changed = revises(text) and (is_rivalled or (is_on_it and has_all))
        return _doubt(remark) if is_denied or is_named or is_changed or sequel.takes_back else None


def _doubt(remark: Remark) -> Latest:
    return Latest("", remark.used)


def last_part(fact: Remark) -> Remark:
    """Of a fact in the form "what was said; what changed", the change. Otherwise all of it."""
    last = fact.text.rpartition("; ")[2]
    return replace(fact, text=last) if revises(last) or Cue.NEGATION.is_in(last) else fact
