"""The sticker that the persona now and then adds to a first reaction."""

import random
from collections.abc import Sequence

import regex

from companion.conversation.heard import Heard
from companion.core.media import Sticker, StickerName
from companion.core.messages import Message
from companion.core.reading import Move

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
    Move.CHEER: [StickerName.PARTY, StickerName.WOW],
    Move.MELT: [StickerName.HEART],
    Move.THANK: [StickerName.HEART],
    Move.LAUGH: [StickerName.LAUGH],
}
_BEDTIME = regex.compile(r"(?i)\b(?:(?:good|g'?)?ni(?:ght|te)|gn|sleep|bed)\b")


def sticker_for(heard: Heard, recent: Sequence[Message], rng: random.Random) -> Sticker | None:
    is_too_soon = len(recent) < FEWEST_BEFORE or any(
        isinstance(each.media, Sticker) for each in recent[-FEWEST_BETWEEN:]
    )
    fitting = () if is_too_soon else _fitting(heard)
    return Sticker(rng.choice(fitting)) if fitting and rng.random() < CHANCE else None


def _fitting(heard: Heard) -> Sequence[StickerName]:
    reading = heard.reading
    is_mere_statement = reading.move is Move.ACKNOWLEDGE and not reading.is_bare_ack
    if reading.is_tender or is_mere_statement or heard.message.is_unseen_picture:
        return ()
    if reading.move is Move.FAREWELL and _BEDTIME.search(heard.message.text):
        return [StickerName.SLEEPY]
    return _FOR_MOVE.get(reading.move, ())
