"""Reactions that no model writes."""

from collections.abc import Callable

from companion.core.domain.classification import ENGLISH, Classification, Move
from companion.reflex.guard import is_repeat
from companion.reflex.prompts import Cue
from companion.reflex.reflex_context import ReflexContext

Allows = Callable[[str], bool]

_HOLDING = {Move.CURIOUS, Move.THINK}
_OWED = {Move.GREET, Move.FAREWELL, Move.APOLOGIZE, Move.WAIT}
_WHEN_SUBDUED = {
    Move.GREET: "tender_greeting",
    Move.FAREWELL: "tender_farewell",
    Move.ACKNOWLEDGE: "tender_ack",
}


def fixed_line(
    classification: Classification, reacting: ReflexContext, allows: Allows
) -> str | None:
    """The set line for a message whose answer must not be left to a model or a passport."""
    situations = {
        "crisis": classification.crisis,
        "okay": classification.says_okay and (reacting.in_care or reacting.is_tender),
        "identity": classification.asks_identity,
    }
    if situation := next((name for name, applies in situations.items() if applies), None):
        return reacting.repertoire.line(situation, allows, classification.language)
    return None


def holding_line(
    cue: Cue, classification: Classification, reacting: ReflexContext, allows: Allows
) -> str | None:
    """A word that invites nothing, for doubt when a reply model is about to answer.

    A question gets one too where the answer is a moment away: a whole line would only be padding.
    """
    is_brief = reacting.is_subdued(classification) or reacting.model_is_local
    is_unsure = cue.move is Move.LISTEN or (cue.move in _HOLDING and is_brief)
    # A feeling about the words that lead up to a question is too often the wrong one.
    has_question = classification.intent.is_request or "?" in cue.message
    is_big_news = cue.move in {Move.CHEER, Move.CONDOLE} or classification.mood.hurts
    is_unsure |= reacting.model_is_local and has_question and not (is_big_news or cue.move in _OWED)
    is_followed = reacting.model_follows and classification.needs_followup and not reacting.in_care
    if not (is_unsure and is_followed) or classification.language != ENGLISH:
        return None
    situation = "holding_tender" if reacting.is_tender or classification.may_grieve else "holding"
    if has_question:
        situation = "pondering"
    return reacting.repertoire.first_allowed([situation], _fresh(reacting, allows))


def own_line(
    cue: Cue, classification: Classification, reacting: ReflexContext, allows: Allows
) -> str | None:
    """A line from the persona's passport, unless they have just said them all."""
    is_too_light = reacting.is_subdued(classification) and not cue.move.is_sympathetic
    if is_too_light or classification.may_grieve or classification.language != ENGLISH:
        return None
    return reacting.repertoire.first_allowed([f"own/{cue.move}"], _fresh(reacting, allows))


def stock_line(
    cue: Cue, classification: Classification, reacting: ReflexContext, allows: Allows
) -> str:
    repertoire = reacting.repertoire
    situations = [f"{cue.voice}/{cue.move}", f"{reacting.voice}/{Move.LISTEN}", "tender_ack"]
    if reacting.is_subdued(classification) and cue.move in _WHEN_SUBDUED:
        situations.insert(0, _WHEN_SUBDUED[cue.move])
    fresh = repertoire.first_allowed(situations, _fresh(reacting, allows), classification.language)
    return fresh or repertoire.line(situations[0], allows, classification.language)


def _fresh(reacting: ReflexContext, allows: Allows) -> Allows:
    return lambda line: allows(line) and not is_repeat(line, reacting.recent)
