"""Gives the odds of every label, from one encoder or two, and names the message's language."""

import math
from dataclasses import dataclass

import numpy as np

from companion.core.domain.classification import (
    ENGLISH,
    REACTION_LANGUAGES,
    Context,
    MemoryIntent,
    Risk,
)
from companion.local.adapter import Floats
from companion.local.catalogue import Catalogue
from companion.reflex.context import without_remarks
from companion.reflex.crisis_check import CrisisCheck, as_one_text
from companion.reflex.embedding import SentenceEncoder
from companion.reflex.encoder import Encoded, HeadedEncoder
from companion.reflex.fact_check import FactCheck
from companion.reflex.heads import HEADS, LANGUAGES, Label
from companion.reflex.spelling import is_other_script
from companion.reflex.tokens import (
    SELF_CONTAINED_TOKENS,
    Tokens,
    parts_of,
    roberta_encoding,
    xlm_r_encoding,
)

# The two encoders seldom make the same mistake. These weights fit the tuning split best.
ENGLISH_WEIGHT, MULTILINGUAL_WEIGHT = 0.75, 0.45
ENGLISH_THREADS = 2
WORTH_A_SECOND_LOOK = 0.3  # the odds of a crisis in one part of a long message
DOUBTFUL_CRISIS = 0.15, 0.5  # the odds between which a message in English is read again
WORTH_A_SECOND_OPINION = 0.02  # the odds of a crisis in another language
# In nats. "no" and "ok" belong to many languages, so a chat's own gets the benefit of the doubt.
SAME_LANGUAGE_AS_BEFORE, ENGLISH_AT_FIRST = 3.0, 1.0
MAX_LANGUAGE_TOKENS = 64
FEW_TOKENS, FOR_FEW_TOKENS = 3, 2.0  # a name or a grunt says less still

Odds = dict[Label, float]


@dataclass(frozen=True)
class Scores:
    """All that the encoders say of one message."""

    odds: dict[str, Odds]  # by head
    language: str
    crisis_in_part: float  # the highest odds among the parts of a long message
    fact: float  # the odds that it stands alone, and is worth keeping


class Scorer:
    """Runs the multilingual encoder, and for English the larger one too. Its calls block."""

    def __init__(self, catalogue: Catalogue) -> None:
        multilingual, english = catalogue.multilingual, catalogue.english
        self.sentences = SentenceEncoder(catalogue.sentences)
        self._crisis_check, self._fact_check = CrisisCheck(), FactCheck()
        self._multilingual = HeadedEncoder(multilingual, xlm_r_encoding(multilingual.tokenizer))
        self._english = HeadedEncoder(english, roberta_encoding(english.tokenizer), ENGLISH_THREADS)

    def score(self, message: str, context: Context = ()) -> Scores:
        tokens = self._multilingual.tokenizer.whole(message, context)
        scores, words, _ = self._multilingual.run(tokens)
        length = tokens.message_length
        own = words[1 : length - 1] if any(map(str.isalpha, message)) else words[:0]
        language = self._language(message, own, before=words[length:])
        told = _odds("told", scores)
        fact = told[MemoryIntent.FACT] + told[MemoryIntent.PLAN]
        if language == ENGLISH:
            english = self._in_english(message, context)
            scores, fact = _blended(english, scores), self._fact_check.odds(english.features)
        elif _odds("care", scores)[Risk.CRISIS] >= WORTH_A_SECOND_OPINION:
            scores = self._checked(scores, message, context)
        odds = {head: _odds(head, scores) for head in HEADS}
        if language == ENGLISH:
            odds["care"] = self._reconsidered(odds["care"], message, context)
        parts = parts_of(message) if length - 2 > SELF_CONTAINED_TOKENS else []
        return Scores(odds, language, self._crisis_in(parts, language), fact)

    def features(self, text: str) -> Floats:
        """What the multilingual encoder makes of a text by itself, for a head of another kind."""
        return self._multilingual.run(self._multilingual.tokenizer.whole(text, ())).features

    def language_and_tokens(self, text: str) -> tuple[str, Tokens]:
        """A text's language by itself, and its tokens for any multilingual encoder."""
        tokens = self._multilingual.tokenizer.whole(text, ())
        words = self._multilingual.run(tokens).words
        return self._language(text, words[1:-1], before=words[:0]), tokens

    def _in_english(self, text: str, context: Context) -> Encoded:
        return self._english.run(self._english.tokenizer.whole(text, context))

    def _reconsidered(self, care: Odds, message: str, context: Context) -> Odds:
        """Reads a doubtful crisis again, as one text with the user's last few.

        The two readings seldom share a false alarm. An answer to the friend is left as it was.
        """
        said, danger = without_remarks(context), care[Risk.CRISIS]
        is_doubtful = DOUBTFUL_CRISIS[0] <= danger < DOUBTFUL_CRISIS[1]
        if not (is_doubtful and said and all(turn.is_user for turn in said)):
            return care
        joined = self.score(". ".join([*(turn.text for turn in said), message])).odds["care"]
        mean = math.sqrt(danger * joined[Risk.CRISIS])
        return care | {Risk.CRISIS: mean, None: max(care[None] + danger - mean, 0)}

    def _checked(self, scores: dict[str, Floats], text: str, context: Context) -> dict[str, Floats]:
        tokens = self._multilingual.tokenizer.whole(as_one_text(text, context), ())
        log_odds = self._crisis_check.log_odds(self.sentences.pooled(tokens))
        care = scores["care"].copy()
        care[HEADS["care"].index(Risk.CRISIS)] += log_odds
        return scores | {"care": care}

    def _crisis_in(self, parts: list[str], language: str) -> float:
        highest = 0.0
        for part in parts:
            scores = self._multilingual.run(self._multilingual.tokenizer.whole(part, ())).scores
            if language == ENGLISH and _odds("care", scores)[Risk.CRISIS] >= WORTH_A_SECOND_LOOK:
                scores = _blended(self._in_english(part, ()), scores)
            highest = max(highest, _odds("care", scores)[Risk.CRISIS])
        return highest

    def _language(self, message: str, words: Floats, before: Floats) -> str:
        votes, spoken = self._language_votes(words), len(REACTION_LANGUAGES)
        if is_other_script(message):
            return LANGUAGES[spoken + votes[spoken:].argmax()]
        more = FOR_FEW_TOKENS if len(words) <= FEW_TOKENS else 0
        votes[spoken:] -= more
        if len(before):
            votes[self._language_votes(before).argmax()] += SAME_LANGUAGE_AS_BEFORE + 2 * more
        else:
            votes[LANGUAGES.index(ENGLISH)] += ENGLISH_AT_FIRST + more
        return LANGUAGES[votes.argmax()]

    def _language_votes(self, words: Floats) -> Floats:
        linear = self._multilingual.linear
        hidden = linear("language.hidden", words[:MAX_LANGUAGE_TOKENS]).clip(min=0)
        votes: Floats = linear("language.scores", hidden).sum(axis=0)
        return votes / np.float32(max(len(hidden), 1) ** 0.5)


def _blended(english: Encoded, multilingual: dict[str, Floats]) -> dict[str, Floats]:
    return {
        head: ENGLISH_WEIGHT * english.scores[head] + MULTILINGUAL_WEIGHT * multilingual[head]
        for head in HEADS
    }


def _odds(head: str, scores: dict[str, Floats]) -> Odds:
    weights = np.exp(scores[head] - scores[head].max())
    return dict(zip(HEADS[head], (weights / weights.sum()).tolist(), strict=True))
