"""Decides whether a model's reaction may be shown."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from companion.core.domain.classification import Move
from companion.core.language.questions import is_question
from companion.core.language.text import fold, sentences, stem, stems, words
from companion.reflex.promises import promises_more
from companion.reflex.prompts import Cue

MAX_WORDS = 8
MAX_CHARACTERS = 60

_TEXTING = regex.compile(r"[\p{Latin}\d ,.!?'’\"…:&%$£€+-]+")
_CHEERFUL = regex.compile(
    r"!|\b(?:lo+l|lmao|(?:ha)+h?|ya+y|yess+|woo+|ooh+|nice|cool|great|good|amazing|awesome"
    r"|brilliant|wonderful|lovely|congrat\w+|happy|glad|(?<!no )fun|funny|hilarious|exciting|enjoy"
    r"|iconic|legend\w*|classic|rip|best|perfect|sweet|cute|well done|love (?:that|it|this)|finally"
    r"|lucky|relief|splendid|look at you|generous|dream)\b"
)
_SORROWFUL = regex.compile(r"\b(?:sorry|awful|horrible|terrible|heartbreaking|oh no|that hurts)\b")
_CLAIM = regex.compile(
    r"\b(?:last (?:time|week|year)|you (?:said|told me|mentioned)|i remember|me too|same here"
    r"|i (?:had|went|saw|was|did)(?! no idea| not)"
    r"|(?:all|it's|that's) (?:set|done|booked|sent))\b|^(?:done|same)\b"
)
# Common enough in reactions to pass for harmless, and plainly wrong if the user did not say them.
_PARTICULARS = regex.compile(
    r"\b(?:\d+|mum|mom|dad|mother|father|sister|brother|son|daughter|gran|grandma|grandad|nan|wife"
    r"|husband|baby|kids?|dog|cat|boss|birthday|wedding|\w+day(?<!today|holiday)|he|she|him|her|his"
    r"|again|morning|evening|tonight|two(?! ticks)|three|four|five|six|seven|eight|nine|ten|twenty"
    r"|hundred)\b"
)
_OF_A_DEATH = regex.compile(r"\b(?:loss|lost|lose|gone|died?|death|passing|grie\w+|condolences)\b")
_OF_A_QUESTION = regex.compile(r"\b(?:question|ask(?:ed|ing)?)\b")
_TELLS_OF_A_DEATH = regex.compile(r"\b(?:died|passed away|funeral)\b")


def objection(reaction: str, cue: Cue, *, tender: bool, recent: Sequence[str]) -> str | None:
    """Why the reaction must not be shown, if so."""
    said, text = words(reaction), fold(reaction)
    is_short = len(reaction.split()) <= MAX_WORDS and len(reaction) <= MAX_CHARACTERS
    if not (said and is_short and _TEXTING.fullmatch(reaction)):
        return "form"
    if cue.move not in {Move.GREET, Move.FAREWELL} and _is_echo(said, words(cue.message)):
        return "echo"
    if is_repeat(reaction, recent) or len(set(said)) <= len(said) - 3:
        return "repeat"
    if _clashes(text, cue.move, tender):
        return "mood"
    if promises_more(text) and cue.move is not Move.WAIT:
        return "promise"
    if _invents(text, cue):
        return "invented"
    return None


def is_repeat(line: str, recent: Sequence[str]) -> bool:
    return _wording(line) in map(_wording, recent)


@lru_cache(maxsize=256)  # every line of a phrasebook is held against the same few
def _wording(line: str) -> str:
    return " ".join(words(line)) or line


def _is_echo(said: list[str], heard: list[str]) -> bool:
    is_quote = f" {' '.join(said)} " in f" {' '.join(heard)} "
    return is_quote and (len(said) == len(heard) or len(said) > 2 or bool({"i", "my"} & {*said}))


def _clashes(text: str, move: Move, tender: bool) -> bool:
    if tender or move.is_sympathetic:
        return bool(_CHEERFUL.search(text))
    return move.is_bright and bool(_SORROWFUL.search(text))


def _invents(text: str, cue: Cue) -> bool:
    """Whether it claims what was not said, as "so sorry she's gone" would of a biopsy."""
    claims_death = _OF_A_DEATH.search(text) and not _TELLS_OF_A_DEATH.search(cue.message)
    is_unasked = _OF_A_QUESTION.search(text) and not _asks(cue.message)
    particulars = set(map(stem, _PARTICULARS.findall(text)))
    is_made_up = particulars and particulars - stems(cue.message)
    return bool(claims_death or is_unasked or is_made_up or _CLAIM.search(text))


def _asks(message: str) -> bool:
    return "?" in message or any(map(is_question, sentences(message)))
