"""Tells when a message asks about the persona's own day."""

from typing import Literal

import regex

from companion.core.language.text import fold

Tense = Literal["past", "ahead"]

_YOU = r"(?:you|u|ya)"
# What may follow the question. Anything else makes it another: "what are you doing with my data".
_WHEN = (
    r"(?= *(?:$|[^\w ]|(?:today|toni|tom|tmr|yester|later|earlier|then|again|rn|now|right now|atm"
    r"|all day|on|this|next|last|over the|at the|for the|\w+day|lol|been\b|so far|going)))"
)
_ASKS_PAST = regex.compile(
    rf"\b(?:what(?: did|'?d) {_YOU} (?:do|get up to)|what were {_YOU} (?:doing|up to)"
    rf"|where were {_YOU}|wh(?:at|ere)(?: have|'?ve) {_YOU} (?:done|been(?: up to| doing)?)"
    r"|how(?:'?s| is| was| has) (?:your|ur) (?:morning|afternoon|evening|night|weekend|\w*day))"
    + _WHEN
)
_ASKS_AHEAD = regex.compile(
    rf"(?:\b(?:wyd|wuu2|(?:wh?at?cha|what(?:'?re| are| r)? {_YOU}) (?:up ?to|doing?)"
    rf"|where (?:are|r) {_YOU}|(?:are|r) {_YOU} (?:busy|free)|what(?:'re| are) (?:your|ur) plans)"
    rf"|(?:^|[,.?!] |\b{_YOU} )(?:got |have )?any plans){_WHEN}"
)


def tense_asked(message: str) -> Tense | None:
    """None if it is no such question. "Ahead" includes now."""
    text = fold(message[:300])
    return "past" if _ASKS_PAST.search(text) else "ahead" if _ASKS_AHEAD.search(text) else None
