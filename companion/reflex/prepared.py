"""Reactions that no model writes."""

from collections.abc import Callable

from companion.core.domain.classification import ENGLISH, Classification, Intent, Move
from companion.reflex.guard import is_repeat
from companion.reflex.prompts import Cue
from companion.reflex.reflex_context import ReflexContext

Allows = Callable[[str], bool]

_HOLDING = {Move.CURIOUS, Move.THINK}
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
    """A word that invites nothing, for doubt when a reply model is about to answer."""
    asks = classification.wants_an_answer(cue.message)
    if reacting.only_pauses(cue.message, classification):
        pause = "pause_ack" if classification.intent is Intent.ACK else "pause"
        return reacting.repertoire.line("pondering" if asks else pause, allows)
    is_subdued = reacting.is_subdued(classification)
    is_unsure = cue.move is Move.LISTEN or (cue.move in _HOLDING and is_subdued)
    is_followed = reacting.model_follows and classification.needs_followup and not reacting.in_care
    if not (is_unsure and is_followed) or classification.language != ENGLISH:
        return None
    situation = "holding_tender" if reacting.is_tender or classification.may_grieve else "holding"
    return reacting.repertoire.first_allowed(
        ["pondering" if asks else situation], _fresh(reacting, allows)
    )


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
