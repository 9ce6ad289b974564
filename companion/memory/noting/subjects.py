"""Finds whom a sentence is about, and names them where a text leaves that out."""

from collections.abc import Sequence

import regex

from companion.core.domain.messages import Message
from companion.core.language.person import is_first_person
from companion.core.language.text import words
from companion.core.language.vocabulary import (
    COMMON,
    KIN,
    PAST_FORMS,
    everyday_words,
    ordinary_words,
)
from companion.memory.noting.cues import Cue
from companion.memory.noting.own_words import Statement, trimmed
from companion.memory.noting.values import Sort, values_in

LOOKS_BACK = 2  # sentences, for whom "he" or "she" means
MIN_WORDS = 2
MAX_CONTEXT = 10  # words

RELATIONS = "|".join([*KIN, "friend", "bestie", "mate", "colleague", "coworker"])
_RELATIVE = regex.compile(
    rf"(?i)(?:(?:my|our|the) (?:\w+ ){{0,2}}?|other )?(?P<relation>{RELATIONS})\b"
    r"(?:(?:'s name is|'s called| is called| is named)? (?P<name>\w+))?"
)
_NAMED = regex.compile(r"(?P<name>\p{L}{2,})(?:'s| and [iI]| is| has| was| got| \w+(?:s|ed))\b")
_SEVERAL = {word for word in KIN if word.endswith(("s", "children"))} - {"sis", "boss", "missus"}
_PRONOUN = regex.compile(r"(?i)s?he(?P<is>'?s)?\b")
_LEANS_ON_CONTEXT = regex.compile(
    r"(?i)(?:it|they|his|her|their|and|which|that|this|when(?! i was)|once|if)(?:'?s|'?re)?\b"
)
_WHEN = r"(?:in|on|at|since|from|for|after|before|starting|last|next|every|these|when|back|most)"
_GOES_ON = r"(?=(?:\S+ ){2})"  # unlike the aside in "in Fiji, i notice"
_SPEAKS_OF_SELF = regex.compile(
    rf"(?i)(?:^(?:\w+ |{_WHEN} (?:\S+ ){{1,7}}{_GOES_ON})?|, {_GOES_ON})(?:i|im|ive|we)\b"
    r"|(?:^(?:\w+ )?|(?:\bis|\bare|\bwas|['’]s) )(?:my|our)\b"
)
_BARE_CONDITION = regex.compile(
    r"(?i)(?:\w+ )?(?<!\b(?:my|his|her|the|an?|no) )\w+ (?:allergy|intolerance)"
)
_OWN_VERB = regex.compile(r"(?i)\w+(?: \w+)? (?:is|was|has|are|were)\b")
_HAS_A_VERB = regex.compile(r"(?i)\b(?:is|was|has|had|are|were|have|got|\w\w+(?<!e)ed)\b|\w['’]s\b")
_PERFECT = regex.compile(r"(?i) (?:got|gone|been|had|\w+ed (?:a|an|the|his|her|up))\b")
_ABOUT_THE_BODY = regex.compile(
    r"(?i)\b(?:allerg|intoleran|vegan|vegetarian|diabet|asthma)|\dmc?g\b"
)


def who_in(text: str) -> str:
    """The name or the relation of the person or pet that a sentence starts with, if any."""
    if found := _RELATIVE.match(text):
        name = found["name"] or ""
        return name.title() if is_a_name(name) else found["relation"].lower()
    if (found := _NAMED.match(text)) and is_a_name(name := found["name"]):
        rest = text[found.end() :]
        is_a_possession = rest.startswith(" my ") and not regex.search(
            rf"\b(?:{RELATIONS})\b", rest
        )
        is_a_thing = is_a_possession or not is_proper(name, starts_sentence=False)
        return "" if is_a_thing or is_first_person(name) else name.title()
    return ""


def names_its_subject(text: str) -> bool:
    """Whether it is about the user or someone named. "Peanut allergy" can only be the user's."""
    who = who_in(text)
    is_a_guess = text.lower().startswith(who.lower()) and who.istitle()  # "Tutor is Anjali"
    is_named = who and (not is_a_guess or is_proper(who, starts_sentence=True))
    return bool(_SPEAKS_OF_SELF.search(text) or is_named or _ABOUT_THE_BODY.search(text))


def standing_alone(
    text: str, before: Sequence[Statement], *, follows: bool = False
) -> tuple[str, tuple[Message, ...]] | None:
    """A sentence with a name for its "he" or "she", and the messages that the name is from.

    It `follows` if the sentence before it is in the same message.
    """
    # After "Mom fell", the next sentence with no subject is hers too.
    last = trimmed(before[-1].text) if before else ""
    is_of_another = not is_first_person(last) and not KIN.keys().isdisjoint(words(last)[:1])
    if is_of_another and with_dropped_subject(text) != text and not is_first_person(text):
        return f"my {words(last)[0]} {text[0].lower()}{text[1:]}", before[-1].sources
    if with_dropped_subject(text) != text and follows and _is_about_another(last):
        return None  # "Glenys helped me. Retired music teacher"
    if not (pronoun := _PRONOUN.match(text)):
        return None if _LEANS_ON_CONTEXT.match(text) else (with_dropped_subject(text), ())
    for earlier in reversed(before[-LOOKS_BACK:]):
        lead = trimmed(earlier.text)
        if who := lead if lead.istitle() and is_a_name(lead) else who_in(lead):
            if who in _SEVERAL or sum(word in KIN for word in words(lead)) > 1:
                break
            subject, rest = who if who.istitle() else f"my {who}", text[pronoun.end() :]
            verb = " has" if _PERFECT.match(rest) else " is"
            return f"{subject}{verb if pronoun['is'] else ''}{rest}", earlier.sources
        if is_first_person(lead) or regex.search(r"\b\p{Lu}\p{Ll}", lead):
            break  # it may be anyone in that sentence
    return None


def with_its_context(piece: str, sentence: str, previous: str) -> str:
    """A piece of a sentence, with the words before it if it only describes what they name.

    So it is for "lunch with Bev, my oldest friend", and "bowling night. wednesdays with Marco".
    `previous` is the sentence before, if that is in the same message.
    """
    lead, is_found, _ = sentence.partition(piece)
    if not is_found or _HAS_A_VERB.search(piece.partition(",")[0]):
        return piece
    if not lead:
        is_adrift = previous and not names_its_subject(piece)
        return (
            f"{previous}. {piece}" if is_adrift and len(previous.split()) <= MAX_CONTEXT else piece
        )
    is_nameless = _RELATIVE.match(piece) and not who_in(piece).istitle()
    return lead + piece if is_nameless and lead.endswith(", ") and _has_a_name(lead) else piece


def _has_a_name(text: str) -> bool:
    found = regex.finditer(r"\p{L}+", text)
    return any(is_proper(each[0], starts_sentence=not each.start()) for each in found)


def _is_about_another(text: str) -> bool:
    if _SPEAKS_OF_SELF.search(with_dropped_subject(text)):
        return bool(who_in(text))
    return _has_a_name(text) or bool(who_in(text) or _PRONOUN.match(text))


def with_dropped_subject(text: str) -> str:
    """Puts back the "i" of "moved to Portland"."""
    first, *rest = text.lower().split() or [""]
    if is_a_bare_condition(text):
        return f"i have {'an' if first[0] in 'aeiou' else 'a'} {text[0].lower()}{text[1:]}"
    if first == "been":
        return f"i've {text[0].lower()}{text[1:]}"
    is_past = first in PAST_FORMS.keys() - {"was", "were"} or regex.fullmatch(
        r"\w{3,}(?<!e)ed", first
    )
    is_verb = (is_past and len(rest) >= MIN_WORDS) or (rest and Cue.HABIT.pattern.match(text))
    has_its_own = _OWN_VERB.match(text)  # "work callum is off to canada"
    return f"i {first}{text[len(first) :]}" if is_verb and not has_its_own else text


def is_a_bare_condition(text: str) -> bool:
    """Whether it is only the likes of "peanut allergy"."""
    return bool(_BARE_CONDITION.fullmatch(text)) and not is_first_person(text)


def is_proper(word: str, *, starts_sentence: bool) -> bool:
    """Whether a word is surely a name. At the start of a sentence, a capital shows nothing."""
    plain = word.lower()
    if plain in COMMON or plain in KIN or values_in(word):
        return False
    is_ordinary = not ordinary_words().isdisjoint({plain, plain.removesuffix("s")})
    return (word.istitle() and not starts_sentence) or not (is_ordinary or plain.endswith("ed"))


def is_a_name(word: str) -> bool:
    plain = word.lower()
    is_known = plain in COMMON or plain in KIN or plain in PAST_FORMS or Cue.FILLER.is_in(plain)
    if is_known or not word.isalpha() or any(v.sort is Sort.AMOUNT for v in values_in(word)):
        return False
    is_ordinary = plain in everyday_words() or plain.endswith(("s", "ed", "ing", "ly"))
    return word.istitle() or not is_ordinary
