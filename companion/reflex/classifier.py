"""Turns the odds of each label into one classification. Doubt always falls on the kind side."""

from typing import TypeVar

import msgspec

from companion.core.domain.classification import (
    ENGLISH,
    Classification,
    Context,
    Intent,
    MemoryIntent,
    Mood,
    Move,
    Risk,
    Topic,
)
from companion.core.language.text import sentences, words
from companion.reflex.context import without_remarks
from companion.reflex.crisis_wording import is_plain_crisis
from companion.reflex.forget_wording import speaks_of_erasing
from companion.reflex.heads import Label
from companion.reflex.moves import TOO_RISKY_TO_CHEER, choose_move, choose_subject
from companion.reflex.rules import SET_PHRASE_MOVES, plain_command
from companion.reflex.scorer import Odds, Scorer, Scores
from companion.reflex.spelling import is_loud

L = TypeVar("L", bound=Label)

THROWAWAY_WORDS = 6
# Chosen on the tuning split: see models/README.md.
CRISIS, MAY_BE_CRISIS, CONCERN, MAY_BE_AT_RISK, OKAY = 0.25, 0.15, 0.4, 0.025, 0.4
FOREIGN_CRISIS, MAY_BE_FOREIGN_CRISIS = 0.7, 0.3  # those models are too sure of themselves
CRISIS_IN_PART, HURTS = 0.4, 0.5
TOOL_FOR_RECALL = 0.8
IDENTITY = 0.15
FOLLOW_UP = 0.5
BRIGHT, SURE_OF_BRIGHT = 0.75, 0.9
SURE_OF_DARK = 0.8
MAY_HURT = 0.2
MAY_GRIEVE = 0.2
COMMAND, SHORT_COMMAND, IDIOM_WORDS = 0.45, 0.75, 3  # "forget about it" asks for nothing
MAY_FORGET, MAY_FORGET_WITH_VERB = 0.15, 0.01
STATES_SOMETHING = 0.4
SURE_OF_MOVE = 0.7
IN_DOUBT = SET_PHRASE_MOVES | {Intent.SHARE: Move.CURIOUS, Intent.VENT: Move.CURIOUS}

_OF_BEING_REAL = {"real", "human", "person", "ai", "bot", "chatbot", "robot", "computer", "machine"}
_YOU_NEVER = (["you", "never"], ["u", "never"])


class Classifier:
    """Classifies a message in its context with the trained encoders. Its calls block."""

    def __init__(self, scorer: Scorer) -> None:
        self.features = scorer.features
        self.sentences = scorer.sentences
        self.language_and_tokens = scorer.language_and_tokens
        self._scorer = scorer

    def classify(self, message: str, context: Context = ()) -> Classification:
        found = classification_of(message, self._scorer.score(message, context))
        bare, own = without_remarks(context), tuple(turn for turn in context if turn.is_user)
        if found.is_alarming and bare != context:  # a friend's "i nearly died" is no sign of theirs
            again = classification_of(message, self._scorer.score(message, bare))
            return min(found, again, key=lambda each: (each.crisis, each.concern))
        # After a comforting line, the encoders half expect relief. It says nothing of the news.
        is_in_doubt = found.move is Move.LISTEN and found.may_grieve and not found.is_alarming
        if is_in_doubt and own != context:
            again = classification_of(message, self._scorer.score(message, own))
            return again if again.move.is_sympathetic and not again.is_alarming else found
        return found if found.is_alarming else self._with_closing_question(message, found)

    def _with_closing_question(self, message: str, found: Classification) -> Classification:
        """After other news, "are you real?" is too small a part of a message to be noticed."""
        *lead, last = sentences(message) or [""]
        if not lead or found.asks_identity or _OF_BEING_REAL.isdisjoint(words(last)):
            return found
        if not classification_of(last, self._scorer.score(last, ())).asks_identity:
            return found
        return msgspec.structs.replace(found, asks_identity=True, needs_followup=True)


def classification_of(message: str, scores: Scores) -> Classification:
    odds = scores.odds
    hurt = sum(odds["mood"][mood] for mood in Mood if mood.hurts)
    danger = odds["care"][Risk.CRISIS]
    likely, possible = CRISIS, MAY_BE_CRISIS
    if scores.language != ENGLISH:
        likely, possible = FOREIGN_CRISIS, MAY_BE_FOREIGN_CRISIS
    is_likely = danger >= likely or scores.crisis_in_part >= max(CRISIS_IN_PART, likely)
    crisis = is_likely or is_plain_crisis(message)
    risk = 1 if crisis else danger + odds["care"][Risk.CONCERN]
    # With no hurt in it, "draft a note for me" only shares a word with a crisis.
    is_doubtful = danger >= possible and hurt >= HURTS
    is_alarming = risk >= CONCERN or is_doubtful
    may_hurt = hurt >= MAY_HURT or risk >= MAY_BE_AT_RISK
    may_grieve = odds["mood"][Mood.GRAVE] >= MAY_GRIEVE
    intent = _likeliest(odds["intent"], list(Intent))
    asks_identity = odds["identity"][True] >= IDENTITY and not is_alarming
    doubt = hurt / 2 if is_loud(message) else hurt  # the encoder cannot see a shout
    is_serious = may_grieve or risk >= MAY_BE_AT_RISK
    move = choose_move(odds["move"], doubt, may_hurt=may_hurt, is_serious=is_serious)
    if is_alarming or not move:
        move, may_hurt = Move.LISTEN if is_serious else IN_DOUBT.get(intent, Move.LISTEN), True
    wants_more = odds["followup"][True] >= FOLLOW_UP or not _may_need_no_answer(intent, message)
    wants_more &= (intent, move) != (Intent.ACK, Move.LAUGH)
    mood = _mood(odds["mood"], max(hurt, risk))
    if is_alarming:
        mood = Mood.GRAVE if crisis else Mood.DOWN
    suspicion = MAY_FORGET_WITH_VERB if speaks_of_erasing(message) else MAY_FORGET
    return Classification(
        intent=intent,
        mood=mood,
        topic=None if is_alarming else _topic(odds["topic"], intent),
        memory_intent=plain_command(message) or _memory_intent(odds["told"], message),
        move=move,
        subject=None if may_hurt else choose_subject(odds["subject"], move),
        language=scores.language,
        needs_followup=is_alarming or asks_identity or wants_more or move is Move.WAIT,
        crisis=crisis,
        concern=is_alarming and not crisis,
        says_okay=odds["care"][Risk.OKAY] >= OKAY and not is_alarming,
        asks_identity=asks_identity,
        may_hurt=may_hurt,
        may_grieve=may_grieve,
        may_ask_to_forget=odds["told"][MemoryIntent.FORGET] >= suspicion,
        is_hunch=odds["move"].get(move, 0) < SURE_OF_MOVE
        and not (move.is_sympathetic and mood.hurts),
        fact_odds=round(scores.fact, 2),
    )


def _topic(odds: Odds, intent: Intent) -> Topic | None:
    """A question about the user's own life is for memory, unless it is surely for a tool."""
    topic = _likeliest(odds, [None, *Topic])
    return None if intent is Intent.RECALL and odds[topic] < TOOL_FOR_RECALL else topic


def _may_need_no_answer(intent: Intent, text: str) -> bool:
    if intent in {Intent.BANTER, Intent.SHARE}:
        return len(text.split()) <= THROWAWAY_WORDS
    return intent in {Intent.ACK, Intent.FAREWELL, Intent.GREETING}


def _mood(odds: Odds, hurt: float) -> Mood:
    """Neutral unless one side is clear: cheering bad news is worse than a flat reaction."""
    bright = [mood for mood in Mood if mood.is_bright]
    dark = [mood for mood in Mood if mood.hurts or mood is Mood.ANGRY]
    brightness, darkness = (sum(odds[mood] for mood in side) for side in (bright, dark))
    if darkness >= SURE_OF_DARK:
        return _likeliest(odds, dark)
    is_bright = brightness >= BRIGHT and hurt < TOO_RISKY_TO_CHEER
    if is_bright and brightness >= SURE_OF_BRIGHT * (brightness + darkness):
        return _likeliest(odds, bright)
    return Mood.NEUTRAL


def _memory_intent(odds: Odds, message: str) -> MemoryIntent | None:
    command = _likeliest(odds, [each for each in MemoryIntent if each.is_command])
    needed = SHORT_COMMAND if len(message.split()) <= IDIOM_WORDS else COMMAND
    # "you never ask me anything" wants more of it, and not less.
    is_wanted = command is MemoryIntent.BOUNDARY and words(message)[:2] in _YOU_NEVER
    if odds[command] >= needed and not is_wanted:
        return command
    if odds[MemoryIntent.FACT] + odds[MemoryIntent.PLAN] >= STATES_SOMETHING:
        return _likeliest(odds, [MemoryIntent.FACT, MemoryIntent.PLAN])
    return None


def _likeliest(odds: Odds, among: list[L]) -> L:
    return max(among, key=odds.__getitem__)
