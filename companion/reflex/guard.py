"""Decides whether a model's reaction may be shown."""

from collections.abc import Collection, Sequence

import regex

from companion.core.reading import Intent, Mood
from companion.core.text import fold, stem, words
from companion.core.vocabulary import KIN
from companion.reflex.promises import promises_more
from companion.reflex.prompts import Cue

MOST_WORDS = 8
MOST_CHARACTERS = 60

_TEXTING = regex.compile(r"[\p{Latin}\d ,.!?'’\"…:&%$£€+-]+")
_CHEERFUL = regex.compile(
    r"!|\b(?:lo+l|lmao|(?:ha)+h?|ya+y|yes+|woo+|ooh+|nice|cool|great|good|amazing|awesome"
    r"|brilliant|wonderful|lovely|congrat\w+|happy|glad|fun|funny|hilarious|exciting|enjoy|iconic"
    r"|legend\w*|classic|rip|best|perfect|sweet|cute|well done|love (?:that|it|this)|finally"
    r"|lucky|relief|strikes again|rude|audacity|look at you|kind|generous|dream)\b"
)
_SORROWFUL = regex.compile(r"\b(?:sorry|awful|horrible|terrible|heartbreaking|oh no|that hurts)\b")
_SYMPATHY = regex.compile(
    r"\b(?:sorry|here|with you|awful|hard|heavy|hurts?|a lot|shock|devastating|heartbreaking"
    r"|painful|terrible|horrible|sad)\b"
)
_YOURS = regex.compile(r"\b(?:your (?:poor )?(\w+)|about you$)")
_MINE = regex.compile(r"\b(?:my|our) (?=(\w+)(?: (\w+))?)")
_CLAIM = regex.compile(
    r"\b(?:last (?:time|week|year)|you (?:said|told me|mentioned)|i remember|me too|same here"
    r"|i (?:had|went|saw|was|did)|(?:all|it's|that's) (?:set|done|booked|sent)|^done)\b"
)
_DENIED = regex.compile(r"\byou (?:never|didn't|did not|haven't) (\w+)")
_NEGATIVE = regex.compile(r"\b(?:no|not|never|forgot|\w+n't|didnt|havent)\b")
# Common enough in reactions to pass for harmless, and plainly wrong if the user did not say them.
_PARTICULARS = regex.compile(
    r"\d+|mum|mom|dad|mother|father|sister|brother|son|daughter|gran|grandma|grandad|nan|wife"
    r"|husband|baby|kids?|dog|cat|boss|birthday|wedding|job|\w+day(?<!today|holiday)"
    r"|two|three|four|five|six|seven|eight|nine|ten|twenty|hundred"
)


def objection(
    reaction: str, cue: Cue, *, tender: bool, recent: Sequence[str], lexicon: Collection[str] | None
) -> str | None:
    """Why the reaction must not be shown, if so. Without a lexicon, it may use any plain word."""
    said, heard, text = words(reaction), words(cue.message), fold(reaction)
    is_short = len(reaction.split()) <= MOST_WORDS and len(reaction) <= MOST_CHARACTERS
    if not (said and is_short and _TEXTING.fullmatch(reaction)):
        return "form"
    if cue.intent not in {Intent.GREETING, Intent.FAREWELL} and _is_echo(said, heard):
        return "echo"
    if said in map(words, recent) or len(set(said)) <= len(said) - 3:
        return "repeat"
    if _clashes(text, cue.mood, tender):
        return "mood"
    if promises_more(text) and not cue.asks_to_wait:
        return "promise"
    if _CLAIM.search(text) or any(_is_invented(word, heard, lexicon) for word in said):
        return "invented"
    if _denies(text, cue.message):
        return "invented"
    if cue.mood is Mood.GRAVE and _misplaces(text, cue.message):
        return "invented"
    return None


def mended(reaction: str, cue: Cue, *, tender: bool) -> str:
    """Two slips that spoil an otherwise good line: a bright "ooh", and an empty "one sec"."""
    start, _, end = reaction.rpartition(", ")
    if start and promises_more(end) and not cue.asks_to_wait:
        reaction = f"ah, {start}" if "," not in start else start
    return regex.sub(r"^ooh+\b", "oh", reaction) if tender else reaction


def _misplaces(text: str, message: str) -> bool:
    """ "picking out a coffin" must not get "oh, your coffin"."""
    own = {stem(word) for phrase in _MINE.findall(fold(message)) for word in phrase if word}
    return any(word not in KIN and stem(word) not in own for word in _YOURS.findall(text))


def _denies(text: str, message: str) -> bool:
    """ "i got the job" must not get "you never got the job"."""
    heard = set(map(stem, words(message)))
    denied = any(stem(word) in heard for word in _DENIED.findall(text))
    return denied and not _NEGATIVE.search(fold(message))


def _is_echo(said: list[str], heard: list[str]) -> bool:
    """Picking up a few words is the point. Handing back the sentence is not."""
    is_quote = f" {' '.join(said)} " in f" {' '.join(heard)} "
    return is_quote and (len(said) == len(heard) or len(said) > 4 or bool({"i", "my"} & {*said}))


def _clashes(text: str, mood: Mood, tender: bool) -> bool:
    if mood is Mood.GRAVE and not _SYMPATHY.search(text):
        return True
    if tender or mood.hurts:
        return bool(_CHEERFUL.search(text))
    return mood is Mood.HAPPY and bool(_SORROWFUL.search(text))


def _is_invented(word: str, heard: list[str], lexicon: Collection[str] | None) -> bool:
    if stem(word) in map(stem, heard):
        return False
    plain = word.removesuffix("'s")
    return bool(_PARTICULARS.fullmatch(plain)) or (lexicon is not None and word not in lexicon)
