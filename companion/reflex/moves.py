"""Chooses the move, and its subject, from their odds. The bolder the move, the surer it must be."""

from companion.core.domain.classification import Move, Subject
from companion.reflex.scorer import Odds

# Chosen on the tuning split: see models/README.md.
SURE_OF_BAD_NEWS, LEANS_BAD = 0.65, 0.45  # the odds of all the moves that suit bad news
TOO_RISKY_TO_CHEER = 0.07  # the odds that the message hurts
SURE_OF_GOOD_NEWS, TOO_RISKY_TO_PITY = 0.5, 0.2  # the odds of all the bright moves
TOO_RISKY_TO_MOURN = 0.12
SURE_OF_SUBJECT, SURE_OF_QUESTION = 0.6, 0.4
# A move that would jar if it were wrong needs these odds, and otherwise gives way to a milder one.
BOLD_MOVES = {
    Move.CHEER: (0.5, Move.LIKE),
    Move.MELT: (0.6, Move.LIKE),
    Move.RELIEF: (0.4, Move.LIKE),
    Move.CONDOLE: (0.55, Move.SYMPATHIZE),
    Move.SIDE: (0.4, Move.GROAN),
    Move.WAIT: (0.4, None),
    Move.LAUGH: (0.45, None),
    Move.APOLOGIZE: (0.4, None),
    Move.FAREWELL: (0.35, None),
    **dict.fromkeys([Move.THANK, Move.REASSURE, Move.ENCOURAGE, Move.GREET], (0.35, None)),
}
# These suit someone who may be hurting.
KIND_MOVES = {Move.GREET, Move.FAREWELL, Move.REASSURE, Move.APOLOGIZE, Move.THANK, Move.WAIT}
GRUMBLES = {Move.GROAN, Move.SIDE}
# Said of anything at all, these would be bland. A subject makes them particular.
LIGHT_MOVES = {Move.LIKE, Move.MARVEL, Move.AGREE, Move.ACKNOWLEDGE}


def choose_move(odds: Odds, hurt: float, *, may_hurt: bool, is_serious: bool) -> Move | None:
    """The likeliest move that is safe, or None where good news cannot be told from bad."""
    pooled = _pooled(odds)
    best = max(pooled, key=pooled.__getitem__)
    sympathetic = [move for move in Move if move.is_sympathetic]
    sympathy = sum(pooled[move] for move in sympathetic)
    bad_news = sympathy + sum(pooled[move] for move in GRUMBLES)
    good_news = sum(odds[move] for move in Move if move.is_bright)
    if best in KIND_MOVES:
        return best
    if best.is_bright:
        is_safe = good_news >= SURE_OF_GOOD_NEWS and hurt < TOO_RISKY_TO_CHEER and not may_hurt
        return best if is_safe else None
    if best.is_sympathetic or best in GRUMBLES or bad_news >= SURE_OF_BAD_NEWS:
        if bad_news < LEANS_BAD or (bad_news < SURE_OF_BAD_NEWS and good_news >= TOO_RISKY_TO_PITY):
            return None
        if best is Move.CONDOLE and good_news >= TOO_RISKY_TO_MOURN:  # "she passed her boards"
            return Move.WORRY if pooled[Move.WORRY] >= good_news else None
        if best in GRUMBLES and not is_serious and pooled[best] > sympathy:
            return best
        return max(sympathetic, key=pooled.__getitem__)
    return None if is_serious or (may_hurt and best is Move.AGREE) else best


def choose_subject(odds: Odds, move: Move) -> Subject | None:
    if move is not Move.THINK and move not in LIGHT_MOVES:
        return None
    fitting = (each for each in Subject if each.is_question or move is not Move.THINK)
    subject = max(fitting, key=odds.__getitem__)
    needed = SURE_OF_QUESTION if move is Move.THINK else SURE_OF_SUBJECT
    return subject if odds[subject] >= needed else None


def _pooled(odds: Odds) -> dict[Move, float]:
    """The odds of each move, once those that are too bold have given way."""
    pooled = {move: odds.get(move, 0) for move in Move}
    for move, (needed, milder) in BOLD_MOVES.items():
        if pooled[move] < needed:
            if milder:
                pooled[milder] += pooled[move]
            pooled[move] = 0
    return pooled
