"""Tells what kind of question about the user's life a message asks."""

from dataclasses import dataclass
from functools import cached_property

import regex

from companion.core.language.questions import is_question
from companion.core.language.text import sentences, without_emoji, words
from companion.core.language.vocabulary import terms
from companion.memory.noting.cues import key_of, topic_keys

MAX_LENGTH = 300
ROOT = 5  # letters, which "allergy" shares with "allergic", and "teacher" with "teach"

_WH = r"wh(?:at|en|ere|ich|o|ose|y)|how"
_LEAD_IN = regex.compile(
    r"(?i)^.{0,40}?\b(?:remember|recall|know|tell me|tell you|told you|remind me"
    r"|quiz|test|question|quick)\b[ ,:.]+"
    rf"(?=(?:{_WH}|if|whether|my)(?:'?s)?\b)"
    r"|^(?:(?:and|so|ok|okay|hey|wait|btw|also|right)\b[ ,]*)+"
)
_POLAR = regex.compile(
    r"(?i)(?:if|whether|(?:do|does|did|am|is|are|was|were|have|has|can)(?:n'?t)?)\b"
)
_OPEN = regex.compile(
    r"(?i)why\b|(?:what(?:'?s| is| has)?|(?:is there )?any) "
    r"(?:going on|happen\w+|up|new|(?:the )?(?:latest|news|updates?|deal|story|score))\b"
)
_ABOUT_ME = regex.compile(
    r"(?i)\b(?:know|remember|learn(?:t|ed)|tell me|got|have|noted)\b.{0,20}\b(?:about|of|on) "
    r"(?:me|myself)\W*(?:so far\W*)?$|^(?:who am i|describe me|what do (?:you|u) remember)\W*$"
)
_OF_A_WISH = regex.compile(
    r"(?i)\b(?:i'?d (?:love|like)|would i|wish|want|dream|hop(?:e|ing)|think)"
)
_OF_THE_PAST = regex.compile(r"(?i)\b(?:before|used? to|first|previous|former|original|my old)")
_SEVERAL = regex.compile(r"(?i)^(?:who are|name|list)\b|\b(?:names|both|all)\b")
# They say what sort of answer is wanted, and the answer itself need not hold them.
_FRAMING = "kind sort many long old age date month year exactly favorite still again"


@dataclass(frozen=True)
class Question:
    """A question, without the words that lead up to it."""

    text: str

    @cached_property
    def keys(self) -> set[str]:
        """Of the words that say what it is about."""
        keys = topic_keys(self.text)
        return keys - topic_keys(_FRAMING) or keys or set(map(key_of, terms(self.text)))

    def share_in(self, text: str) -> float:
        """The share of its keys that a text holds."""
        held = {key_of(word)[:ROOT] for word in words(text)}
        return sum(key[:ROOT] in held for key in self.keys) / max(len(self.keys), 1)

    @property
    def is_polar(self) -> bool:
        return bool(_POLAR.match(self.text))

    @property
    def is_open(self) -> bool:
        """Whether it asks for a story or a reason, which a few words would not tell."""
        return bool(_OPEN.match(self.text))

    @property
    def is_of_several(self) -> bool:
        """Whether one answer would be only a part of it, as for "who are my sisters?"."""
        return bool(_SEVERAL.search(self.text))

    @property
    def is_of_the_past(self) -> bool:
        """Whether a later answer is no better than an earlier one."""
        return bool(_OF_THE_PAST.search(self.text))

    @property
    def is_of_a_wish(self) -> bool:
        return bool(_OF_A_WISH.search(self.text))


def parse_question(message: str) -> Question:
    """Keeps what follows the question in its message, which may say whom it is about."""
    parts = sentences(without_emoji(message[-MAX_LENGTH:]).replace("’", "'"))
    asks = (at for at, part in enumerate(parts) if is_question(part))
    return Question(_LEAD_IN.sub("", " ".join(parts[max(asks, default=0) :])) or "?")


def asks_for_profile(message: str) -> bool:
    """Whether it asks for all that is known of the user."""
    return bool(_ABOUT_ME.search(without_emoji(message[-MAX_LENGTH:])))
