"""What the local model is told about the message that it is to answer, and what it is spared."""

from collections.abc import Sequence

import regex

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.local_reply.character_sheet import WORDING
from companion.conversation.local_reply.high_stakes import is_high_stakes, medicines_in
from companion.conversation.local_reply.notes import Note, direction
from companion.core.domain.classification import ENGLISH, Intent, Move
from companion.core.domain.messages import Face, Message, Privacy
from companion.core.language.person import addresses_persona
from companion.core.language.text import fold
from companion.memory.answering.question import parse_question

_ASKS_TO_REMEMBER = regex.compile(
    r"\b(?:you|u) (?:remember|recall) (?:wh|how|my|the\b)|\bdid i (?:just )?(?:say|tell|mention)\b"
)
_FACT_OF_THEIRS = regex.compile(
    r"^(?:\w+ )?(?:wh(?:at|en|ere|ich|o)'?s?|how (?:many|much|long|old))\b"
    r".*\b(?:my|our|(?:did|was|am|have) i|do(?:n'?t)? i)\b"
)
_WANTS_A_VIEW = regex.compile(
    r"\b(?:should|shall|could|would|can|if|think|best|going to|how .* do i|wrong|doing"
    r"|do i (?:even )?(?:do|say|tell|ask|text|write|get|make|cook|wear|buy|bring|start|go|need))\b"
)


def directions_for(asked: Sequence[ClassifiedMessage], *, is_tender: bool) -> list[Note]:
    """A few words each, since they are read after Enter, while the user waits."""
    names = [_manner(asked[-1], is_tender=is_tender)]
    names += ["picture"] * any(each.message.is_unseen_picture for each in asked)
    notes = [direction(name) for name in names if name]
    return notes + in_language(asked[-1].classification.language)


def in_language(language: str) -> list[Note]:
    names = WORDING["languages"]
    return [] if language == ENGLISH else [Note(names.get(language, names["other"]))]


def prepared_situation(asked: Sequence[ClassifiedMessage]) -> str | None:
    """The prepared line that answers in the model's place, where a guess could do harm."""
    requests = [e for e in asked if e.classification.intent in {Intent.QUESTION, Intent.TASK}]
    if any(each.classification.topic and not each.asks_of_day for each in requests):
        return "errand_unclear"
    names_a_medicine = any(medicines_in(each.message.text) for each in asked)
    return "ask_a_pharmacist" if requests and names_a_medicine else None


def clearance_for(chat: Chat, answered: Sequence[Message]) -> Privacy:
    """The most private text that a prompt may hold. A private answer could not reach a phone."""
    is_remote = any(each.face is not Face.DESK for each in answered)
    is_offline = chat.privacy() is Privacy.PRIVATE
    return Privacy.UNASKED if is_remote and not is_offline else Privacy.PRIVATE


def asks_about_user(incoming: ClassifiedMessage) -> bool:
    """Whether it asks what the persona remembers of the user, which must never be guessed."""
    meaning, text = incoming.classification, fold(incoming.message.text)
    if addresses_persona(text, besides_memory=True) and not regex.search(r"\b(?:my|i)\b", text):
        return False
    if _ASKS_TO_REMEMBER.search(text):
        return True
    question = parse_question(text).text
    is_factual = _FACT_OF_THEIRS.search(question) and not _WANTS_A_VIEW.search(text)
    is_calm_question = meaning.intent.is_request and not meaning.mood.hurts
    return meaning.intent is Intent.RECALL or bool(is_factual and is_calm_question)


def _manner(incoming: ClassifiedMessage, *, is_tender: bool) -> str | None:
    meaning, text = incoming.classification, incoming.message.text
    if asks_about_user(incoming):
        return "remember"
    if meaning.intent.is_request and is_high_stakes(text):
        return "expert"
    is_a_nod = meaning.intent is Intent.ACK and meaning.move is Move.ACKNOWLEDGE
    if is_a_nod and not (is_tender or "?" in text):
        return "carry_on"  # or it only says "thanks" back
    if meaning.wants_an_answer(text):
        return None if meaning.may_grieve or meaning.mood.hurts else "answer"
    return "gentle" if is_tender else None
