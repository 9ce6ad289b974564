"""The sticker that the persona now and then adds to a first reaction."""

import random
from collections.abc import Sequence

import regex

from companion.conversation.chat.classified import ClassifiedMessage
from companion.core.domain.classification import Move
from companion.core.domain.media import Sticker, StickerName
from companion.core.domain.messages import Message

CHANCE = 0.4
FEWEST_BEFORE, FEWEST_BETWEEN = 12, 30  # bubbles

EMOJI_FOR = {
    StickerName.LAUGH: "😂",
    StickerName.HEART: "❤️",
    StickerName.PARTY: "🎉",
    StickerName.WAVE: "👋",
    StickerName.SLEEPY: "😴",
    StickerName.THUMBS_UP: "👍",
    StickerName.WOW: "😮",
}

_FOR_MOVE = {
    Move.GREET: [StickerName.WAVE],
    Move.FAREWELL: [StickerName.WAVE],
    Move.ACKNOWLEDGE: [StickerName.THUMBS_UP],
    Move.CHEER: [StickerName.PARTY],
    Move.MARVEL: [StickerName.WOW],
    Move.MELT: [StickerName.HEART],
    Move.THANK: [StickerName.HEART],
    Move.LAUGH: [StickerName.LAUGH],
}
_BEDTIME = regex.compile(r"(?i)\b(?:(?:good|g'?)?ni(?:ght|te)|gn|sleep|bed)\b")


def sticker_for(
    incoming: ClassifiedMessage, recent: Sequence[Message], rng: random.Random
) -> Sticker | None:
    is_too_soon = len(recent) < FEWEST_BEFORE or any(
        isinstance(each.media, Sticker) for each in recent[-FEWEST_BETWEEN:]
    )
    fitting = () if is_too_soon else _fitting(incoming)
    return Sticker(rng.choice(fitting)) if fitting and rng.random() < CHANCE else None


def _fitting(incoming: ClassifiedMessage) -> Sequence[StickerName]:
    classification = incoming.classification
    is_mere_statement = classification.move is Move.ACKNOWLEDGE and not classification.is_bare_ack
    if classification.is_tender or is_mere_statement or incoming.message.is_unseen_picture:
        return ()
    if classification.move is Move.FAREWELL and _BEDTIME.search(incoming.message.text):
        return [StickerName.SLEEPY]
    return _FOR_MOVE.get(classification.move, ())
