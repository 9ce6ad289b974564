"""Splits a clause into the new time that it gives, and the words that say which reminder."""

from dataclasses import dataclass
from datetime import datetime

import regex

from companion.core.language.times.duration_rules import ANY_DURATION, SHIFT_RULES
from companion.core.language.times.mentions import Mention, find_mentions, names_a_thing
from companion.core.language.times.tokens import Token, joined, tokenize
from companion.tools.reminders.parsing.politeness import NOUN, caseless
from companion.tools.reminders.parsing.references import with_owned_times
from companion.tools.reminders.recurrence import wall_clock
from companion.tools.reminders.timing.reader import without_mentions

ONCE = caseless(
    r"\b(?:(?:just|only) (?:the |this )?once|one[- ]?off|one[- ]time|not (?:every|each) \w+"
    r"|not (?:daily|weekly|recurring|repeating)|(?:don'?t|not|no) repeat\w*"
    r"|stop (?:it )?repeating)\b"
)
_NUMBER = r"(?:\d{1,4}(?:[.:]\d\d)?|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_BARE_HOUR = caseless(
    r"(?<=\b(?:(?<!\b(?:quarter|five|ten|twenty|[12]?[05]|minutes|mins) )to|till?|until|it|that"
    r"|say|do|maybe|be|is|its|meant?|try|with|now|actually|not|no|nah|sorry|wait|rather|hm+|um+"
    r"|oops|one|reminder|ok|so|thats|about|like|fine|said)\W+|'s |\*|^)"
    rf"(?={_NUMBER}(?:ish)?(?: (?:thirty|fifteen|forty\S*|[0-5]\d))?"
    r"(?:\W*$|\*| (?:is|would|works|instead|then|not|pls|please|actually|now|i|to be|tomorrow"
    r"|tonight|today|on|this|in the|\w+ time|"
    r"their|my|your|his|her|lol|sorry|thanks|and|from now)\b))"
)
_ANY_HOUR = caseless(
    r"(?<!\b(?:at|the|in|on|an?|half|past|to|by|number|room|year|of|all|got|only) |[\d:./£$€-])\b"
    r"(?=(?:1[0-2]|[1-9]|\d\d?[:.]\d\d)\b(?![:./%-]\d)"
    r"(?! ?(?:of|more|people|past|to \d|min|h(?:ou)?r|day|week|month|year|[ap]m)"
    r"| [a-z]+s\b(?<!pls|works|is|suits|sounds|thanks|cheers|its)))"
)
_SPELLINGS = [
    (caseless(r"(?<=\b(?:take|knock|shave) )(\d\d?) off\b"), r"\1 minutes earlier"),
    (caseless(r"(?<=\b(?:back|earlier|forward|later|by) )[1-9][05](?=\W*$)"), r"\g<0> minutes"),
    (
        caseless(
            r"(?<=\b(?:it|that|them) )(?:on|out|along)(?= (?:by )?\S+ (?:an )?(?:min|h|day|week))"
        ),
        "back",
    ),
    (caseless(r"(\S+ (?:an )?(?:min|h)\w*) off\b"), r"\1 earlier"),
    (
        caseless(
            r"(?<!\b(?:and|also|again|another|one) .*)(?<=\b(?:min|h(?:ou)?r)\w* )"
            r"before (?:that|then)\b(?!.* (?:too|as well))"
        ),
        "earlier",
    ),
    (caseless(r"(?:\bthe |^)(day|week) before\b"), r"a \1 earlier"),
    (caseless(r"(?:\bthe |^)(day|week) after\b(?! (?!would|is|inst|ple|pls)\w)"), r"a \1 later"),
    (caseless(r"\ban? (daily|weekly|monthly) \w+"), r"\1"),
    (caseless(r"\b(?:after that|from (?:then|now) on|going forward)\b"), ""),
    (caseless(r"\b(?:an extra|another) (\S+ (?:an )?(?:min|h)\w*)"), r"\1 later"),
    (caseless(r"\bfrom (?!now)(.{1,30}?) (?:to|till?|until) "), r"the \1 one to "),
    (caseless(r"\b(?:their|his|her|your) time\b"), ""),
    (caseless(r"\b(?:to|for) (?:the )?(?=(?:morning|afternoon|evening)\b)"), "to in the "),
    (caseless(r"(?<=\b(?:it|that|do) )(?=the (?:morning|afternoon|evening)\b)"), "in "),
    (caseless(r"(?<=^|\*|\b(?:meant?|sorry|oops|no|actually) )(?=\d\d?[snrt][tdh]\W*$)"), "the "),
    (
        caseless(
            r"(?<=\b(?:it|that|do|say) )(?=(?:\d+|an?|half an|\w+ty|ten|fifteen) ?(?:min|h))"
            r"(?!.*(?:later|earlier|sooner))"
        ),
        "in ",
    ),
]
_HAS_A_WAY = caseless(r"\b(?:back|later|earlier|forward|up|by|in|to (?!it|th))\b")
_WAY_FIRST = caseless(r"\b(back|forwards?|earlier|up) ((?:the|my) .+?) (by .+)")
_HALF = caseless(r"(?<!\bnot |\d ?)\bpm\b|(?<=\bmeant? )am\b|\bam(?= not pm)")
_TOWARDS = {"to", "till", "til", "until"}
_OLD = {"not", "of", "than"}


@dataclass(frozen=True)
class NewTime:
    """The time words of a clause that give a new time, and all its other words."""

    to: str
    rest: str
    is_pointed: bool  # it comes after "to" or "by", and so is not when an errand will be done


def split_new_time(text: str, now: datetime) -> NewTime:
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    text = with_bare_hours(with_owned_times(ONCE.sub("", text))).replace("*", " ")
    tokens = tokenize(text)
    mentions = find_mentions(tokens, wall_clock(now), SHIFT_RULES)
    old = [each for each in mentions if _word_before(each, tokens) in _OLD]
    new = [each for each in mentions if each not in old and not _says_which(each, tokens)]
    pointed = [each for each in new if _word_before(each, tokens) in _TOWARDS or each.spec.shifts]
    new = [each for each in new if not pointed or each.first >= pointed[-1].first]
    to = " ".join(text[tokens[each.first].start : tokens[each.end - 1].end] for each in new)
    if not to and (half := _HALF.search(text)):
        return NewTime(half[0], regex.sub(r"(?i)\b[ap]m\b", "", text), is_pointed=False)
    rest = without_mentions(sorted(old + new, key=lambda each: each.first), tokens, text)
    return NewTime(to, rest, bool(pointed) or any(tokens[each.first].text == "for" for each in new))


def is_a_shift(text: str, now: datetime) -> bool:
    """Whether it moves a time by so much, as "an hour later" does."""
    mentions = find_mentions(tokenize(text), wall_clock(now), SHIFT_RULES)
    return any(each.spec.shifts for each in mentions)


def with_bare_hours(text: str) -> str:
    """Puts "at" before each number that stands alone as an hour, as in "make it 9"."""
    return _BARE_HOUR.sub("at ", text)


def with_any_hour(text: str) -> str:
    """Puts "at" before each number that counts nothing, where a time is likely to be meant."""
    return _ANY_HOUR.sub("at ", text)


def with_direction(text: str, *, is_earlier: bool, is_later: bool) -> str:
    """Makes plain which way "bring it forward an hour" and "push it 10 minutes" go."""
    if is_earlier:
        text = regex.sub(r"(?i)\b(?:forwards?|fwd|up)\b", "earlier", text)
    text = regex.sub(r"(?i)\b(?:another|an extra|more)\b ?", "", text)
    if is_later and not _HAS_A_WAY.search(text):
        tokens = tokenize(text)
        for at, token in enumerate(tokens):
            if regex.match(rf"{ANY_DURATION}\b", joined(tokens[at:])):
                return f"{text[: token.start]}back {text[token.start :]}"
    return _WAY_FIRST.sub(r"\2 \1 \3", text)


def _word_before(mention: Mention, tokens: list[Token]) -> str:
    return tokens[mention.first - 1].text if mention.first else ""


def _says_which(mention: Mention, tokens: list[Token]) -> bool:
    after = tokens[mention.end].text if mention.end < len(tokens) else ""
    is_owned = names_a_thing(mention, tokens) and _word_before(mention, tokens) != "a"
    return is_owned or bool(regex.fullmatch(NOUN, after))
