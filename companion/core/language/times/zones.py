"""Finds the time zones that a request names: "3pm EST", "9am tomorrow, Tokyo time", "UTC+2"."""

import re
from functools import cache

from companion.core.language.dates import MONTHS, WEEKDAYS
from companion.core.language.vocabulary import word_lines
from companion.core.runtime.clock import local_zone, zone_names

ZONE = "zone:"  # begins the one token that stands for a zone's words
LONGEST_NAME = 3  # words

_OWN, _THEIRS = {"my", "our", "local"}, {"their", "her", "his"}
_ALSO_A_WORD = {"christmas", "easter", "wake", "reunion", "center", "midway", "turkey", "jersey"}
_OFFSET = re.compile(r"(?:utc|gmt) ?([+-])0?([0-9]|1[0-2])(?::00)?")
_CLOCK = re.compile(r"[0-9][0-9:.]*|am|pm|oclock|noon|midnight")
_DAY = re.compile(rf"today|tomorrow|tonight|morning|afternoon|evening|night|{'|'.join(WEEKDAYS)}")
# What may follow a bare name, which "at 5 central station" lacks.
_GOES_ON = re.compile(
    rf"|{_DAY.pattern}|{'|'.join(MONTHS)}|[0-9].*|to|about|for|re|that|so|and|on|at|in|i|this|next"
    r"|every|daily|week(?:day|end)s|please|pls|remind|ping|can|could|not|instead|actually|sorry|\W.*"
    r"|(?:s?he|they|it)(?:'\w+)?|btw|tho(?:ugh)?|then|now|lol|obviously|is|but|because|thanks"
)
_IST = {"Europe/Dublin", "Asia/Jerusalem"}  # where "IST" is the local time, and not India's


def zone_at(words: list[str], at: int) -> tuple[str, int] | None:
    """The zone that is named from that word on, and how many words name it.

    The zone is empty for the user's own.
    """
    if offset := _OFFSET.fullmatch(words[at]):  # the database's signs are the other way round
        return f"Etc/GMT{'-' if offset[1] == '+' else '+'}{offset[2]}", 1
    earlier = [word for word in " ".join(words[max(at - 2, 0) : at]).split() if word != "in"]
    before = earlier[-1] if earlier else ""
    for length in range(min(LONGEST_NAME, len(words) - at), 0, -1):
        name = " ".join(words[at : at + length])
        after, then = [*words[at + length : at + length + 2], "", ""][:2]
        if after in {"time", "timezone"} and (zone := _before_time(name, before, then)) is not None:
            return zone, length + 1
        if name in _THEIRS and after == "time" and (zone := _any_place(words)):
            return zone, 2
        is_where = words[at - 1] == "in" and _CLOCK.fullmatch(before) and words[at] != "the"
        if is_where and name not in _ALSO_A_WORD and (zone := _zone_named(name)):
            return zone, length
        is_beside = before in {"am", "pm"} and words[at - 1] != "in" and _GOES_ON.fullmatch(after)
        if is_beside and name not in _ALSO_A_WORD and (zone := _places().get(name)):
            return zone, length
        is_initials = len(name) in {3, 4} and name[-1] in "tc"
        is_placed = _CLOCK.fullmatch(before) or is_initials
        if is_placed and name.upper() in _names() and (is_initials or _GOES_ON.fullmatch(after)):
            return _zone_named(name), length
    return None


def _before_time(name: str, before: str, then: str) -> str | None:
    """The zone that a name means before the word "time", which it does not in "dinner time"."""
    is_after_clock = _CLOCK.fullmatch(before)
    if name in _OWN:
        return "" if is_after_clock else None
    is_beside_a_time = _DAY.fullmatch(before) or _GOES_ON.fullmatch(then)
    if is_after_clock or (is_beside_a_time and name not in _ALSO_A_WORD):
        return _zone_named(name) or None
    return None


def _any_place(words: list[str]) -> str:
    """The one zone that the words name anywhere, which "her time" then means."""
    spans = ((at, at + n) for at in range(len(words)) for n in range(1, LONGEST_NAME + 1))
    names = {" ".join(words[start:end]) for start, end in spans} - _ALSO_A_WORD
    zones = set(filter(None, map(_zone_named, names)))
    return zones.pop() if len(zones) == 1 else ""


def city_of(zone: str) -> str:
    """The name by which to show a zone: "New York", "UTC+2"."""
    if zone.startswith("Etc/GMT"):
        return f"UTC{-int(zone.removeprefix('Etc/GMT') or 0):+}"
    return zone.rpartition("/")[2].replace("_", " ")


def _zone_named(name: str) -> str:
    if name == "ist" and str(local_zone()) in _IST:
        return str(local_zone())
    return _names().get(name.upper()) or _names().get(name) or _places().get(name, "")


@cache
def _names() -> dict[str, str]:
    return {name.replace("_", " "): zone for zone, *names in word_lines("zones") for name in names}


@cache
def _places() -> dict[str, str]:
    """The zones by their cities, and by the countries that have only one."""
    from babel import Locale
    from babel.core import get_global

    countries = Locale("en").territories
    cities = {city_of(zone).lower(): zone for zone in sorted(zone_names()) if "/" in zone}
    return cities | {
        countries[code].lower(): zones[0]
        for code, zones in get_global("territory_zones").items()
        if len(zones) == 1 and code in countries and zones[0] in zone_names()
    }
