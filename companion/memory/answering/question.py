"""Works out what a question about the user's life asks for."""

from dataclasses import dataclass
from enum import Enum, auto

import regex

from companion.core.language.questions import is_question
from companion.core.language.text import sentences, without_emoji, words
from companion.core.language.vocabulary import KIN, everyday_words, terms
from companion.memory.noting.cues import Cue, key_of, topic_keys
from companion.memory.noting.subjects import is_proper

MAX_LENGTH = 300

_WH = r"wh(?:at|en|ere|ich|o|ose|y)|how"
_LEAD_IN = regex.compile(
    r"(?i)^.{0,40}?\b(?:remember|recall|know|tell me|tell you|told you|remind me"
    r"|quiz|test|question|quick)\b[ ,:]+"
    rf"(?=(?:{_WH}|if|whether|my)(?:'?s)?\b)"
    r"|^(?:(?:and|so|ok|okay|hey|wait|btw|also|right)\b[ ,]*)+"
)
_INDIRECT = regex.compile(rf"(?i)^({_WH}) (my [\w' ]{{1,40}}) (is|are|was)$")  # "what my job is"
_TAIL = regex.compile(r"(?ri)(?:\b(?:again|lol|haha|btw|then|please|pls)|[\s,.!?])++$")
_POLAR = regex.compile(
    r"(?i)(?:if|whether|(?:do|does|did|am|is|are|was|were|have|has|can)(?:n'?t)?)\b"
)
_ABOUT_ME = regex.compile(
    r"(?i)\b(?:know|remember|learn(?:t|ed)|tell me|got|have|noted)\b.{0,20}\b(?:about|of|on) "
    r"(?:me|myself)\W*(?:so far\W*)?$|^(?:who am i|describe me|what do (?:you|u) remember)\W*$"
)
_SUBJECT = regex.compile(
    r"(?i)\b(?:does|has) (?P<who>\p{L}+)|(?:'s|\bis|\bwas) (?P<who>\p{L}+?)'?s \w"
    r"|\b(?:old|age|where) is (?:(?:mrs?|ms|dr)\.? )?(?P<who>\p{L}+)"
)
_OCCUPATION = regex.compile(
    r"(?i)^what (?:does (?P<who>.{1,30}?) do(?: for (?:work|a \w+))?"
    r"|(?P<past>did) (?P<who>.{1,30}?) (?:do (?:for (?:work|a \w+)|before \w+ retired)|use to do)"
    r"|(?:is|(?P<past>was)) (?P<who>.{1,30}?)'s (?:trade|profession|occupation))$"
)
_NEWS = regex.compile(
    r"(?i)^(?:what(?:'s| is) (?:going on|happening|up|new|the (?:latest|news|deal|story))"
    r"|what(?:'s| has)? happened|(?:is there )?any (?:news|updates?)|where (?:am I|are we))"
    r" (?:with|on|about|to|at) "
)
_OF_A_WISH = regex.compile(
    r"(?i)\b(?:i'?d (?:love|like)|would i|wish|want|dream|hop(?:e|ing)|think)"
)
_OF_THE_PAST = regex.compile(r"(?i)\b(?:before|used? to|first|previous|former|original|my old)")
_CHOICE = regex.compile(r"(?i)(\w+) or (?:an? |the )?(\w+)")
_NAME_THEM = regex.compile(r"(?i)^(?:(?:can|could) you )?(?:name|list) (?=my|our)")
_SEVERAL = regex.compile(r"(?i)^who are\b|\b(?:names|both|all)\b")
_SPELT_OUT = {"i": "I", "im": "I'm", "ive": "I've", "u": "you", "w": "with", "abt": "about"} | {
    **dict.fromkeys(["fave", "fav"], "favorite"),
    "bday": "birthday",
    **{f"{word}s": f"{word}'s" for word in ("what", "when", "where", "who", "how")},
}
# They say what sort of answer is wanted, and the answer itself need not hold them.
_FRAMING = (
    "kind sort many long old age month year exactly supposed favorite deal live happen turn id use"
)


class Wanted(Enum):
    """The sort of words that would answer a question."""

    NUMBER = auto()
    TIME = auto()
    NAME = auto()
    PLACE = auto()
    THING = auto()
    JOB = auto()
    REASON = auto()  # or a manner
    STATEMENT = auto()  # for a yes or a no
    NEWS = auto()  # the latest on a subject


_WANTED = {
    Wanted.TIME: r"^when\b|^(?:what|which)(?:'s the)? (?:day|date|time|night|month|year)\b",
    Wanted.NUMBER: r"^how (?:old|many|much|long|tall|far)\b|^what (?:age|dose|size|number|floor)\b"
    r"|^what .*\b(?:pay|paid|cost|weigh|earn)\b",
    Wanted.REASON: r"^(?:why|how)\b",
    Wanted.JOB: r"^what.{1,40}\b(?:job|do for (?:work|a living))$",
    Wanted.NAME: r"\b(?:names?|called|calling|named|naming)\b|^who\b",
    Wanted.PLACE: r"^where|\b(?:town|city|country|area|street|neighbou?rhood)\b",
}


@dataclass(frozen=True)
class Question:
    """A question without its lead-in, and spelt as the answer finder's training had them."""

    text: str
    wanted: Wanted
    keys: frozenset[str]  # of the words that say what it is about
    kin: frozenset[str]
    subject: str  # the key of the person whom it names, if it is not about the user

    @property
    def is_of_several(self) -> bool:
        """Whether one answer would be only a part of it, as for "who are my sisters?"."""
        return bool(_SEVERAL.search(self.text))

    @property
    def is_of_a_wish(self) -> bool:
        return bool(_OF_A_WISH.search(self.text))

    @property
    def is_of_the_past(self) -> bool:
        """Whether a later answer is no better than an earlier one."""
        return bool(_OF_THE_PAST.search(self.text))

    @property
    def expects_change(self) -> bool:
        """Whether it hints that the first answer no longer holds."""
        return Cue.CHANGE.is_in(self.text)

    @property
    def names(self) -> set[str]:
        """The keys of its names and other rare words, for which no other word will do."""
        rare = (word for word in terms(self.text) if is_proper(word, starts_sentence=True))
        return set(map(key_of, rare)) & self.keys

    @property
    def is_of_namesakes(self) -> bool:
        """Whether it asks "which Brian?", to which a name is no answer."""
        first, second, *_ = *words(self.text), "", ""
        return first == "which" and key_of(second) in self.names

    @property
    def choices(self) -> frozenset[str]:
        """The keys of the two answers that it offers, as "is it a boy or a girl?" does."""
        offered = _CHOICE.search(self.text)
        return frozenset(topic_keys(" ".join(offered.groups())) if offered else ())


def parse_question(message: str) -> Question:
    parts = sentences(without_emoji(message[-MAX_LENGTH:]).replace("’", "'")) or [""]
    asking = [part for part in parts if is_question(part) or regex.match(rf"(?i){_WH}", part)]
    bare = _TAIL.sub("", _LEAD_IN.sub("", (asking or parts)[-1])).replace(" still ", " ")
    text = regex.sub(r"[\w']+", lambda word: _SPELT_OUT.get(word[0].lower(), word[0]), bare)
    text = _INDIRECT.sub(r"\1 \3 \2", text)
    text = _OCCUPATION.sub(_as_job, text)
    text = _NAME_THEM.sub("who are ", text)
    asked = regex.sub(rf"^.*?\b(?={_WH})", "", text.lower(), count=1)
    wanted = next((w for w, sign in _WANTED.items() if regex.search(sign, asked)), None)
    if news := _NEWS.match(text):
        wanted = Wanted.NEWS
    return Question(
        f"{text[:1].upper()}{text[1:]}?",
        Wanted.STATEMENT if _POLAR.match(text) and not news else wanted or Wanted.THING,
        frozenset(_keys(text[news.end() :] if news else text)),
        frozenset(kin_in(text)),
        _subject(text),
    )


def asks_for_profile(message: str) -> bool:
    """Whether it asks for all that is known of the user."""
    return bool(_ABOUT_ME.search(without_emoji(message[-MAX_LENGTH:])))


def _keys(question: str) -> set[str]:
    """A word of change is what it is about only where no other is: "where am i moving?"."""
    keys = topic_keys(regex.sub(r"(?i)\b(?:what|which)(?:'s the)? date\b", "", question))
    return keys - topic_keys(_FRAMING) or keys or set(map(key_of, terms(question)))


def _as_job(asked: regex.Match[str]) -> str:
    whose = "my" if asked["who"] == "I" else f"{asked['who']}'s"
    return f"what {'was' if asked['past'] else 'is'} {whose} job"


def _subject(question: str) -> str:
    for found in _SUBJECT.finditer(question):
        word = found["who"].lower()
        if (
            terms(word)
            and word not in KIN
            and (word not in everyday_words() or found["who"].istitle())
        ):
            return key_of(word)
    return ""


def kin_in(text: str) -> set[str]:
    bare = (word if word in KIN else word.removesuffix("s").rstrip("'") for word in words(text))
    return {KIN[word] for word in bare if word in KIN}
