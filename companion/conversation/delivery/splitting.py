"""Turns an overlong text into bubbles, losing nothing."""

from collections.abc import Sequence

import regex

from companion.core.language.emphasis import rebalanced

LONGEST_BUBBLE, LONGEST_IN_GREETING = 140, 280
MAX_GREETING_BUBBLES = 30

# Best first. Each matches the space between two pieces, so a number or a link is never cut.
_BREAKS = [
    regex.compile(
        r"(?<=[.!?…][\"”')*_]{0,3})(?<!\b(?:mrs?|ms|dr|st|vs|e\.g|i\.e|[ap]\.m)\.)\s+(?=[\w\"“*])"
        r"|(?<=[。！？])(?![」』）。！？*])",
        regex.IGNORECASE,
    ),
    regex.compile(r"(?<=[,;:—])\s+|(?<=[、，；])"),
    regex.compile(r"\s+"),
]
_BETWEEN_QUOTES = regex.compile(r"(?<=”\.)\s+")
_LINE_BREAK = regex.compile(r"\n")
_DRAFT_OR_CODE = regex.compile(r'\n|```|^["“].*["”]$')


def split_bubble(text: str) -> list[str]:
    if _DRAFT_OR_CODE.search(text):
        return [text]
    return rebalanced(_split(text, LONGEST_BUBBLE, [_BETWEEN_QUOTES, *_BREAKS]))


def split_greeting(paragraphs: Sequence[str]) -> list[str]:
    """Cuts long paragraphs at lines and sentences. A very long greeting gets longer bubbles."""
    if len(paragraphs) >= MAX_GREETING_BUBBLES:
        return list(paragraphs)
    longest = max(LONGEST_IN_GREETING, 2 * sum(map(len, paragraphs)) // MAX_GREETING_BUBBLES)
    breaks = [_LINE_BREAK, *_BREAKS]
    return rebalanced([piece for each in paragraphs for piece in _split(each, longest, breaks)])


def _split(text: str, longest: int, breaks: Sequence[regex.Pattern[str]]) -> list[str]:
    if len(text) <= longest or not breaks:
        return [text]
    pieces = []
    start = end = 0
    for cut in [*(gap.start() for gap in breaks[0].finditer(text)), len(text)]:
        if end > start and len(text[start:cut].strip()) > longest:
            pieces.append(text[start:end])
            start = end
        end = cut
    pieces.append(text[start:])
    stripped = filter(None, map(str.strip, pieces))
    return [part for piece in stripped for part in _split(piece, longest, breaks[1:])]
