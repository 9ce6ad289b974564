"""Tells a question from a statement, which texts often leave unmarked."""

import regex

from companion.core.language.text import fold, without_emoji

_ASKS = regex.compile(
    r"(?:(?:btw|lol|omg|ugh|anyway|oh|ok|okay|so|and|but|also|well|um|hey|wait|actually)\b\W*+)*+"
    r"(?:wh(?:at|en|ere|o|y|ose)(?:'?s|(?: \w+){0,3}? (?:is|was|are|do|does|did|am|has|have))\b"
    r"(?<!\bwhen (?:\w+ )+\w+)|which\b|how \w+\b"
    r"|(?:do|did|does|am|is|are|can|could|should|have) (?:i|we|my|you|u)\b)"
)
_REMINISCES = regex.compile(
    r"\W*(?:(?:do|don'?t) (?:you|u) )?remember (?:(?:that|the) (?:\w+ )?(?:time|day|night)"
    r" (?:when|we|i|you|u|at)|when|how (?:we|i|you|u))\b"
)


def reminisces(text: str) -> bool:
    """Whether a "remember…" asks after the past, and so holds nothing to keep."""
    return bool(_REMINISCES.match(fold(text)))


def is_question(text: str) -> bool:
    """Whether a text asks something, with or without a question mark."""
    return without_emoji(text).endswith("?") or bool(_ASKS.match(fold(text)))


def holds_a_question(text: str) -> bool:
    """Whether it asks something anywhere, even before more words."""
    return "?" in text or is_question(text)
