"""Finds the words that ask for a reminder, such as "remind me" or "set an alarm"."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from companion.tools.reminders.parsing.politeness import (
    ASKING,
    NOUN,
    REMIND,
    caseless,
    without_opening,
)
from companion.tools.reminders.timing.reader import LONGEST_REQUEST

_MODIFIER = (
    r"(?P<modifier>(?:(?!(?:the|my|to|off|you|i|we|fire|smoke|car|burglar)\b)[^\s,]+ ){0,6}?)"
)
NUDGE = r"nudge|ping|buzz|poke|prod|prompt|alert|notification|shout|holler|yell|heads[ -]?up"
NUDGE += r"|kick(?: (?:up|in) the \w+)?"
# The surest kind first. Some of them take a time to be a request at all.
_KINDS = {
    "remind": r"(?<=(?:you|u) mind )(?!waking|remind)\w+ing me|remember me(?= .*\d)"
    rf"|(?:{REMIND}|(?<=(?:you|u) mind )reminding) ?(?:me|em|m|mee|us)|jog my memory"
    r"|(?:don'?t|do not) let (?:me|us) (?:forget|miss)|help me (?:to )?remember"
    r"|make sure (?:that )?(?:i|we) (?:remember|(?:don'?t|do not) forget)"
    r"|(?:i(?:'?d| would| should|'ll)? )?(?:need|want|like) (?:reminding|to be reminded)"
    rf"|^{REMIND}(?! [a-z]+ (?:to|about|that)\b)",
    "wake": r"(?:wake|(?<=(?:you|u) mind )waking) (?:me|em|us)(?: up)?|(?:get|knock) (?:me|us) up"
    r"|get me out of bed|make sure (?:i'?m|i am|i get|i wake) (?:up|awake)|to be woken(?: up)?"
    r"|(?:don'?t|do not) let me (?:sleep|nap) (?:past|beyond)",
    "set": r"(?:set|add|create|make|start|put|pop|stick|chuck|bung|whack|schedule|run|do|leave)"
    rf"(?: me)?(?: up| on| in)? (?:(?:an?|my|the|another) )?(?:new )?"
    rf"{_MODIFIER}(?P<noun>{NOUN}|alert)"
    r"(?: (?:on|in|up|going)(?= for|$|[,.?!]))?",
    "wish": r"(?:(?:i )?(?:need|want|could do with|could use)|i(?:'?d| would"
    r"| should) (?:like|love|appreciate)"
    r"|(?:give|send) me|gimme|get|have) (?:an?"
    rf"|another) {_MODIFIER}(?P<noun>{NOUN}|wake[ -]?up call)",
    "nudge": r"(?:ping|nudge|buzz|poke|prod|prompt|alert|notify|nag|bug|pester|hassle|badger|chase"
    r"|warn|beep|spam|(?:shout|holler|yell|scream)(?: at| for)?) (?:me|us)(?: up)?"
    r"|(?:(?:give|send|drop|shoot) (?:me|us)|gimme|get|have|(?:i )?(?:need|could use)|like)"
    rf" an? (?:\w+ )?(?:{NUDGE})"
    r"|give (?:me|us) (?=(?:\S+ ){2,3}(?:warning|notice))",
    "talk": r"(?:text|txt|message|msg|tell|call|ring|ask|get|make|stop|hit|kick) me(?: up| off)?"
    r"|(?:let (?:me|us)|lemme) know|lmk|(?:give|send|drop|shoot) me an? (?:text|message"
    r"|call|bell|ring|kick|line|note)"
    r"|check (?:in )?(?:on|with) me|flag (?:it|this) (?:to|for) me|shout|holler"
    r"|heads[ -]?up|nudge|ping",
    "ensure": r"make sure (?:that )?(?:i|we)(?:'ve| have)?|note to self"
    r"|(?:(?:i )?(?:need to|have to|must|gotta) )?remember(?= to\b)"
    r"|(?:don'?t|mustn'?t) forget(?= to\b)",
    "count": r"(?P<noun>time)(?: me| this| it)?(?= (?:for )?\S+ (?:min|sec|h(?:ou)?r))|count ?down"
    r"|(?P<noun>time) (?:it|me|this|that)(?=\W*(?:$|please|pls|for me))",
    "noun": rf"(?P<noun>{NOUN}|wake[ -]?up(?: call)?)",
    "rise": r"(?:i |we )?(?:need|have|got|must|gotta|want)(?: to)? (?:be|get|wake) (?:up|awake)",
}
_PLAIN_KINDS = {"remind", "wake", "set", "wish", "nudge"}
_TRIGGERS = {kind: caseless(rf"\b(?:{words})\b(?!')") for kind, words in _KINDS.items()}
# These three are matched backwards from the trigger.
_ASKED = regex.compile(rf"(?ir)\b{ASKING}(?: (?:also|just|maybe|possibly|perhaps|like|ever))*,? ?$")
_NOT_ASKED = regex.compile(
    r"(?ir)(?:\b(?<!thank |please )(?:i|you|u|they|we|he|she|to|not|never|always|will"
    r"|would|can|could|did|should|might"
    r"|must|that|which|who|these|those|things|people|gonna|dont|didnt|wont|cant|ive|said|says?"
    r"|already|have|has|had|usually|often|sometimes)|n't|'ll|'d|'ve|[\"“‘]|(?<!\w)'"
    r"|(?:^|[,.!?] )(?:(?:my|the|our|these|those) (?:\w+ )?\w+s|\w+(?:days|ings)|(?:my|our) \w+))"
    r"(?: (?:just|really|also|even|still|all|both|only|ever))* ?$"
)
_OWNED = regex.compile(
    r"(?ir)\b(?:my|the|your|his|her|their|that|this|no|(?<!^)an?|fire|smoke|car|burglar|false|old"
    r"|first|set|\w+'s|stupid|damn|bloody|without|through|i|you|to|\w+n't|dont"
    r"|didnt)(?: [^\s,.!?]+){0,2} $"
)


@dataclass(frozen=True)
class Trigger:
    """Words that ask for a reminder, and the text on each side of them."""

    kind: str
    words: str  # in lowercase
    before: str
    after: str
    noun: str  # such as "timer", if it was named
    modifier: str  # the "20 min pasta" of such a timer
    is_addressed: bool  # it opens a clause, or follows "could you"

    @property
    def is_waking(self) -> bool:
        return self.kind in {"wake", "rise"} or self.noun.startswith("wake")

    @property
    def is_timer(self) -> bool:
        return self.kind == "count" or self.noun == "timer"

    @property
    def is_alarm(self) -> bool:
        return self.is_waking or self.is_timer or self.noun.startswith(("ala", "alr"))


def asks_for_reminder(text: str) -> bool:
    """Whether a text plainly asks for a reminder or an alarm, with a time or without."""
    found = find_triggers(text[:LONGEST_REQUEST])
    return any(each.is_addressed and each.kind in _PLAIN_KINDS for each in found)


def find_triggers(text: str) -> Iterator[Trigger]:
    """Finds triggers, the surest kind first, but none that is negated, past or somebody else's."""
    for kind, pattern in _TRIGGERS.items():
        for match in pattern.finditer(text):
            before, parts = text[: match.start()], match.groupdict()
            asked = _ASKED.match(before)
            if not asked and _NOT_ASKED.match(before):
                continue
            if kind == "noun" and _OWNED.match(before):
                continue
            opens = not without_opening(regex.split(r"(?i)[.!?,;:–—-]|\bthen\b", before)[-1])
            before = before[: asked.start()] if asked else before
            noun, modifier = (parts.get("noun") or "").lower(), parts.get("modifier") or ""
            after, is_addressed = text[match.end() :], opens or bool(asked)
            yield Trigger(kind, match[0].lower(), before, after, noun, modifier, is_addressed)
