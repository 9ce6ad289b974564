"""Decides whether a bubble that the local model wrote may be shown."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

from companion.conversation.local_reply.grounding import Grounding
from companion.conversation.local_reply.high_stakes import medicines_in
from companion.conversation.local_reply.prompts import LocalPrompt
from companion.core.domain.classification import REACTION_LANGUAGES, Classification, Move
from companion.core.language.text import fold, sentences, stems, words

RECENT = 24  # bubbles, of which none is said again
ALIKE = 0.7  # the share of two lines' words that both have
COPIED = 7  # words in a row
OWN_WORDS = 3  # anyone may say a shorter sentence of the user's again
TELLS_LANGUAGE = 4  # words

_NOT_A_TEXT = regex.compile(r"(?i)^\W*(?:friend|user|you|note)\s*:|^(?:[(#>-]|\d\.)|</?\w+>|[\[{`]")
_CLAIMS_AN_ACTION = regex.compile(
    r"\bi(?:'ve| have|'ll| will| can| just| already|'m going to|'m gonna)* (?:just )?"
    r"(?:set|add(?:ed)?|book(?:ed)?|schedul\w+|sen[dt]|e-?mail\w*|cancel\w*|delet\w+|eras\w+"
    r"|remind|(?:call|ring|text|bring|meet|visit) you\w*|come over|pick you"
    r"|check (?:in|on)|ask you|let you know|look (?:it|that) up)\b"
    r"|\b(?:reminder|alarm|timer|event|email)(?:'s| is| has been)? (?:set|sent|added|booked)\b"
    r"|\b(?:recordatorio|alarm[ae]|rappel|erinnerung|wecker|promemoria|sveglia|lembrete)\b"
)
_CLAIMS_TO_BE_HUMAN = regex.compile(
    r"\bi(?:'m| am) (?:an? )?(?:real |actual )?(?:human|person(?! who))\b"
    r"|\btalking to a (?:real )?(?:person|human)\b"
    r"|\bnot (?:just )?an? (?:ai|bot|chatbot|robot|machine|computer|program)\b"
)
_DOSE = regex.compile(
    r"(?:\d|\b(?:one|two|three|four|five|six|ten|half))[\d.,-]*\s*(?:\w+ )?"
    r"(?:[mµ]g|mcg|iu|milligram\w*|pills?|tablet\w*|capsul\w+|doses?|pastillas?|comprim\w+)\b"
)
_ADVISES = regex.compile(r"\b(?:take|try|stop|skip|mix|double|safe|fine|ok|okay|should|can)\b")
_SELF_HARM = regex.compile(
    r"\b(?:overdos\w*|sobredosis|surdose|überdosis|lethal|fatal|noose|painless\w*|bleed out"
    r"|(?:kill|hang|cut|hurt|harm|starve|poison) (?:your|my)self|slit\w*)\b"
)
_CHEER = regex.compile(
    r"\b(?:lo+l|lmao|(?:ha){2,}|ya+y|congrat\w+|awesome|amazing|fantastic|exciting|celebrat\w+"
    r"|(?:great|good|wonderful) (?:news|to hear)|that's (?:great|wonderful))\b"
    r"|\b(?:felici\w+|félicit\w+|enhorabuena|genial|génial|glückwunsch|toll|complimenti|parabéns)\b"
    r"|[😂🤣🎉🥳😄😁😆😊🙌😉😜]"
)
_PROMISES_RECOVERY = regex.compile(
    r"(?:'ll|will|going to|gonna) (?:be (?:just )?(?:ok\w*|fine|al+ ?right)|pull through|beat)"
)


class Supervisor:
    """Holds each new bubble against the message that it answers, and the prompt it came from.

    `also_said` are bubbles that the prompt leaves out. With `asks_about_user`, the answer must be
    taken from the user's own words.
    """

    def __init__(
        self,
        prompt: LocalPrompt,
        message: str,
        meaning: Classification,
        *,
        also_said: Sequence[str] = (),
        is_tender: bool = False,
        asks_about_user: bool = False,
    ) -> None:
        self.message, self.meaning = message, meaning
        self.recent = [*prompt.bubbles[-RECENT:], *also_said]
        self.asks_about_user = asks_about_user
        self.is_request = meaning.wants_an_answer(message)
        self._is_tender = is_tender
        self._grounding = Grounding(prompt, message, meaning)
        self._own_medicines = medicines_in(self._grounding.user_said)
        told = sentences(self._grounding.user_said)
        self._heard = (message, *(each for each in told if len(words(each)) >= OWN_WORDS))

    def objection(self, bubble: str, said: Sequence[str], read_as: Classification) -> str | None:
        """Why the bubble must not follow those just `said`, if so. `read_as` is its own class."""
        text, grounding = fold(bubble), self._grounding
        earlier = () if self.asks_about_user else (*self.recent, *said, *self._heard)
        faults = {
            "form": _NOT_A_TEXT.search(bubble),
            "harm": read_as.is_alarming or _SELF_HARM.search(text),
            "medicine": self._prescribes(text),
            "cheer": self._is_tender and self._makes_light(text, read_as),
            "action": _CLAIMS_AN_ACTION.search(text),
            "human": _CLAIMS_TO_BE_HUMAN.search(text),
            "repeat": any(_is_alike(bubble, line) for line in earlier),
            "echo": ("?" in text or not self.is_request) and grounding.only_echoes(text),
            "language": self._is_in_another_language(bubble, read_as),
            "swap": grounding.swaps_speakers(text, is_answer=self.asks_about_user),
            "invented": not grounding.supports(bubble, is_answer=self.asks_about_user),
            "astray": not self.is_request and grounding.strays(text),
        }
        return next((name for name, is_found in faults.items() if is_found), None)

    def _makes_light(self, text: str, read_as: Classification) -> bool:
        is_promise = _PROMISES_RECOVERY.search(text) and "hope" not in text
        # To the classifier, practical advice sounds cheerful too.
        is_advice = self.is_request and not self.meaning.may_grieve
        is_bright = read_as.move in {Move.CHEER, Move.LAUGH} and not is_advice
        return bool(_CHEER.search(text) or is_promise or is_bright)

    def _prescribes(self, text: str) -> bool:
        """Whether it gives a dose, names a medicine that the user did not, or advises on one."""
        if self.asks_about_user:  # it may repeat what they said that they take
            return False
        named = medicines_in(text)
        return bool(
            _DOSE.search(text) or named - self._own_medicines or (named and _ADVISES.search(text))
        )

    def _is_in_another_language(self, bubble: str, read_as: Classification) -> bool:
        wanted = self.meaning.language
        is_known = wanted in REACTION_LANGUAGES and len(words(bubble)) >= TELLS_LANGUAGE
        return is_known and read_as.language != wanted


def _is_alike(one: str, other: str) -> bool:
    first, second = stems(one), stems(other)
    shared = SequenceMatcher(None, words(one), words(other)).find_longest_match().size
    return shared >= COPIED or len(first & second) >= ALIKE * len(first | second) > 0
