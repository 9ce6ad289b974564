"""The sticker that the persona now and then adds to a first reaction."""

import random
from collections.abc import Sequence

import regex

from companion.conversation.heard import Heard
from companion.core.media import Sticker, StickerName
from companion.core.messages import Message
from companion.core.reading import Intent, Mood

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

_BEDTIME = regex.compile(r"(?i)\b(?:(?:good|g'?)?ni(?:ght|te)|gn|sleep|bed)\b")


def sticker_for(heard: Heard, recent: Sequence[Message], rng: random.Random) -> Sticker | None:
    is_too_soon = len(recent) < FEWEST_BEFORE or any(
        isinstance(each.media, Sticker) for each in recent[-FEWEST_BETWEEN:]
    )
    fitting = () if is_too_soon else _fitting(heard)
    return Sticker(rng.choice(fitting)) if fitting and rng.random() < CHANCE else None


def _fitting(heard: Heard) -> Sequence[StickerName]:
    reading = heard.reading
    is_serious = reading.may_hurt or reading.mood.hurts or reading.mood is Mood.ANGRY
    if is_serious or reading.foreign or heard.message.is_unseen_picture:
        return ()
    match reading.intent, reading.mood:
        case Intent.FAREWELL, _:
            return [StickerName.SLEEPY if _BEDTIME.search(heard.message.text) else StickerName.WAVE]
        case Intent.GREETING, _:
            return [StickerName.WAVE]
        case Intent.ACK, Mood.NEUTRAL:
            return [StickerName.THUMBS_UP]
        case Intent.SHARE, Mood.HAPPY if "!" in heard.message.text:
            return [StickerName.PARTY, StickerName.WOW]
        case Intent.SHARE | Intent.BANTER | Intent.ACK, Mood.HAPPY:
            return [StickerName.HEART]
        case Intent.SHARE | Intent.BANTER | Intent.ACK, Mood.PLAYFUL:
            return [StickerName.LAUGH]
    return ()
