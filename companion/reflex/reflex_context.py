"""What the reflex knows of the persona and the chat, apart from the message."""

from dataclasses import dataclass, field

from companion.core.domain.classification import ENGLISH, Classification, Intent, Mood, Move, Voice
from companion.core.domain.relationship import Habits
from companion.core.language.boundaries import Boundaries
from companion.core.language.repertoire import Repertoire
from companion.reflex.prompts import Cue
from companion.reflex.spelling import for_writer, is_loud

RECENT_REACTIONS = 15  # none of these is said again

_IN_CARE = {Move.GREET, Move.FAREWELL, Move.REASSURE, Move.APOLOGIZE, Move.ACKNOWLEDGE, Move.WAIT}
_FOR_TROUBLE = {Move.GROAN, Move.SIDE, Move.SYMPATHIZE, Move.WORRY}
_OWED = {Move.GREET, Move.FAREWELL, Move.APOLOGIZE, Move.WAIT}
_WITHOUT_FEELING = {Move.LIKE, Move.AGREE, Move.ACKNOWLEDGE, Move.CURIOUS, Move.THINK, Move.LISTEN}


@dataclass(frozen=True)
class ReflexContext:
    """The state of a chat, which can soften the move that a message calls for."""

    voice: Voice
    repertoire: Repertoire
    recent: tuple[str, ...] = ()  # their last reactions
    uses_emoji: bool = True
    model_follows: bool = False
    model_is_local: bool = False
    is_tender: bool = False  # something hurt a moment ago
    follows_cheer: bool = False  # the last reaction was to good news
    in_care: bool = False  # there were signs of a crisis, and no word that they are okay
    boundaries: Boundaries = field(default_factory=Boundaries)
    habits: Habits | None = None
    has_unseen_picture: bool = False  # about a picture, of which the model would have an opinion

    def is_subdued(self, classification: Classification) -> bool:
        return classification.is_tender or self.is_tender or self.in_care

    def only_pauses(self, message: str, classification: Classification) -> bool:
        """Whether to leave the feeling to the local model, which reads it better, in a moment."""
        move = self._move(classification)
        is_free = not (self.in_care or classification.needs_set_line or move in _OWED)
        if not (self.model_is_local and is_free and classification.language == ENGLISH):
            return False
        is_big_news = move in {Move.CHEER, Move.CONDOLE} or classification.mood.hurts
        # A feeling about the words that lead up to a question is too often the wrong one.
        is_a_lead_up = classification.wants_an_answer(message) and not is_big_news
        return is_a_lead_up or classification.is_hunch or move in _WITHOUT_FEELING

    def cue(self, message: str, classification: Classification) -> Cue:
        move, is_subdued = self._move(classification), self.is_subdued(classification)
        # The other voices are never loud, and the playful one knows how to be sorry or take sides.
        is_too_loud = self.voice is Voice.PLAYFUL and not (move.is_sympathetic or move is Move.SIDE)
        voice = Voice.GENTLE if is_subdued and is_too_loud else self.voice
        if is_subdued or move is not classification.move:
            return Cue(voice, for_writer(message), move)
        return Cue(voice, for_writer(message), move, is_loud(message), classification.subject)

    def _move(self, classification: Classification) -> Move:
        move = classification.move
        if self.in_care and not (move in _IN_CARE or move.is_sympathetic):
            return Move.LISTEN
        if self.is_tender and move is Move.LAUGH:
            return Move.ACKNOWLEDGE if classification.intent is Intent.ACK else Move.LISTEN
        is_sure_of_trouble = classification.mood.hurts or classification.mood is Mood.ANGRY
        is_sure_of_trouble |= classification.may_grieve
        if self.follows_cheer and move in _FOR_TROUBLE and not is_sure_of_trouble:
            return Move.LISTEN  # it is likelier to be more of the good news
        if move is Move.CURIOUS and any(line.endswith("?") for line in self.recent[-1:]):
            # Two questions in a row would be an interview.
            return Move.LISTEN
        if self.has_unseen_picture and not (move in _IN_CARE or move.is_sympathetic):
            return Move.THINK if classification.intent.is_request else Move.LISTEN
        is_answerable = (
            self.model_follows or classification.topic or classification.intent is Intent.RECALL
        )
        if move is Move.WAIT and not is_answerable:
            return Move.LISTEN if self.is_subdued(classification) else Move.THINK
        return move
