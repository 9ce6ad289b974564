"""Strips the polite words and fillers around a request, such as "hey, could you" and "thanks"."""

import regex

from companion.core.language.text import without_emoji

REMIND = r"(?:remind|remid|remnd|rmind|remined|remimd|reming|remidn|remnid|reimnd|remmind|rmd)"
NOUN = rf"(?:{REMIND}e?r|alarm|alram|alam|timer)"
PLEASE = r"(?:pleas+e+|pl[sz]+|plea[sz]|kindly)"
ASKING = (
    rf"(?:{PLEASE}|(?:can|could|would|will|might(?! i)|cud|cn|wud)"
    r" (?:you|u|ya|i|we)(?: maybe| be able to)?"
    r"|i(?:'?d| would)? (?:need|want|like) (?:you|u) to|(?:make|be) sure (?:to|you|u)"
    r"|(?:don'?t forget|remember) to(?= remind| wake me)"
    r"|(?:(?:would|could) you be )?(?:so (?:kind|good) as|(?:kind|good) enough) to|may i"
    r"|(?:(?:would|is) it (?:be )?possible|are you able|(?:ask|trouble|get) you) to"
    r"|(?:i (?:wonder|was wondering) )?(?:(?:if|whether) )?(?:you|u) (?:could"
    r"|can|might|would|better)"
    r"|(?:you|u)(?:'ll| will)? (?:have|need) to|(?:would|do) you mind|i(?:'?d| would) like(?: to)?"
    r"|(?:need|want) to(?= set)|(?:you|u)'d(?: better)?|(?:can|could) i (?:please|pls))"
)
_FILLER = (
    r"(?:hey|hi|yo|oh|ah|ok|okay|k|so|and|also|just|now|then|btw|actually|well|um+|hm+|ugh|right"
    r"|alright|yeah|yes|yep|sorry|thanks|wait|lol|oops|cool|great|babe|mate"
    r"|dude|let'?s|anyway|hiya|hello|bro|omg)"
)
_OPENING = regex.compile(rf"(?i)^(?:\W*+(?:{ASKING}|{_FILLER})\b)*+[^\w@£$€#]*+")
# Matched backwards from the end, as a search would start again at every word.
_CLOSING = regex.compile(
    rf"(?ir)(?:[\s,.!?…;:–—-]|(?<=^|[\s,.!?])(?:{PLEASE}|thanks|thank (?:you|u)"
    r"|thx|ty|cheers|lol|ta"
    r"|(?:many )?thanks(?: (?:so much|a lot|love|dear|mate))?|thank you (?:so|very) much|dear"
    r"|if (?:you|u) (?:can|could|would|don'?t mind)|mate|bro|yeah|so|and"
    r"|for me|ok|okay|x{1,3}|instead|(?:will|would|can|could) (?:you|u)|:\)))*$"
)


def plain(text: str) -> str:
    """Removes emoji, and straightens apostrophes."""
    return without_emoji(text).replace("’", "'")


def without_opening(text: str) -> str:
    return _OPENING.sub("", text, 1)


def without_closing(text: str) -> str:
    closing = _CLOSING.match(text)
    return text[: closing.start()] if closing else text


def trimmed(text: str) -> str:
    """The text without its emoji, and without the politeness at each end."""
    return without_closing(without_opening(plain(text)))


def caseless(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE)
