"""Spells out numbers, times, prices and measures."""

import re

from unicode_rbnf import FormatPurpose, RbnfEngine

from companion.media.speaking.tables import TABLES

_ENGLISH = RbnfEngine.for_language("en")
_NUMBER = r"\d+(?:\.\d+)?"
_UNIT = "|".join(map(re.escape, sorted(TABLES.units, key=len, reverse=True)))
_FRACTIONS = {"1/2": "a half", "1/3": "a third", "1/4": "a quarter", "3/4": "three quarters"}


def spell_numbers(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text


def _words(number: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    if re.match(r"0\d", number):
        return " ".join("oh" if digit == "0" else _words(digit) for digit in number if digit != ".")
    return _ENGLISH.format_number(number, purpose).text


def _time(match: re.Match[str]) -> str:
    hour, minutes, half = str(int(match[1])), match[2], match[3]
    if minutes == "00":
        minutes = "" if half else "o'clock"
    return f"{hour} {minutes} {'.'.join(half or '')}"


def _price(match: re.Match[str]) -> str:
    sign, amount, cents, scale = match.groups("")
    if scale:
        scale = {"k": "thousand", "m": "million"}.get(scale.strip().lower(), scale)
        return f"{amount}{cents} {scale} {TABLES.units[sign][1]}"
    cents = cents[1:].ljust(2, "0") if cents.strip(".0") else ""
    return f"{amount} {TABLES.units[sign][amount != '1']} {cents}"


def _measure(match: re.Match[str]) -> str:
    return f"{match[1]} {TABLES.units[match[2].lower()][match[1] != '1']}"


def _decade(match: re.Match[str]) -> str:
    return re.sub("ys$", "ies", f"{_words(match[1], FormatPurpose.YEAR)}s")


_RULES = [
    (re.compile(pattern, re.IGNORECASE | re.ASCII), replacement)
    for pattern, replacement in [
        (r"(?<=\d),(?=\d{3}\b)", lambda _: ""),
        (r"(?<=\d) ?([ap])\.m\.?", lambda match: f"{match[1]}m"),
        (r"(?<=\d)[-–](?=[$£€]?\d)", lambda _: " to "),
        (r"(?<![\w-])-(?=\d)", lambda _: "minus "),
        (r"#(?=\d)", lambda _: "number "),
        (r"\b(\d\d?)(?::|\.(?=\d\d ?[ap]m\b))([0-5]\d)(?: ?([ap]m))?\b", _time),
        (r"([$£€])(\d+)(\.\d+)?([km]\b| [mb]illion\b)?", _price),
        (r"\b24/7\b", lambda _: "24 7"),
        (rf"\b({'|'.join(_FRACTIONS)})\b", lambda match: _FRACTIONS[match[0]]),
        (r"(?<=\d)/(?=(5|10|100)\b)", lambda _: " out of "),
        (rf"\b({_NUMBER}) ?({_UNIT})(?!\w)", _measure),
        (r"\b(\d+)(?:st|nd|rd|th)\b", lambda match: _words(match[1], FormatPurpose.ORDINAL)),
        (r"\b((?:19|20)?[1-9]0)'?s\b", _decade),
        (r"\b(1[6-9]|20)\d\d\b(?!\.\d)", lambda match: _words(match[0], FormatPurpose.YEAR)),
        (_NUMBER, lambda match: f" {_words(match[0])} "),
    ]
]
