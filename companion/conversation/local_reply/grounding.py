"""Checks what a bubble says of the user against what the user has said."""

from collections.abc import Sequence
from functools import cache

import regex

from companion.conversation.local_reply.prompts import LocalPrompt
from companion.core.domain.classification import ENGLISH, Classification
from companion.core.domain.memories import FactSubject
from companion.core.language.person import addresses_persona
from companion.core.language.text import fold, stem, words
from companion.core.language.vocabulary import KIN, everyday_words, terms

_REMEMBERS = regex.compile(
    r"\b(?:you(?:'ve| have)? (?:said|told me|mentioned)|i remember|remember when"
    r"|last time (?:we|you))\b"
)
_NAME_OR_NUMBER = regex.compile(r"(?<=\w,? )\p{Lu}\p{Ll}+|\d+")
_FIRST_PERSON = regex.compile(r"\b(?:my|i)\b(?! (?:think|believe|remember))")
_ASKS_FOR_MORE = regex.compile(r"\b(?:wh(?:at|en|ere|ich|o|y)|how)\b")
_SECOND_PERSON = regex.compile(r"^you|\byou(?:'re| are| like| love| live| work)\b")
_TELLS_OF_A_DEATH = regex.compile(
    r"\b(?:die[ds]?|dead|death|passed|funeral|late|los[st]|grave|widow\w*)\b"
)
_MOURNS = regex.compile(
    r"\b(?:your loss|passing|passed away|grie[fv]\w*|rest in|fondly"
    r"|was (?:such )?an? (?:good|great|lovely|wonderful|special) (?!day|time|idea|thing)\w+)\b"
)
_OWN_LOSS = regex.compile(r"\bmy (?:\w+ ){1,2}(?:died|passed away)\b|\bi(?:'ve)? lost my (\w+)")
IN_FOCUS = 4  # turns, the message's own included
_FRAMES_AN_ANSWER = "called named name told said mentioned think believe remember right earlier"


class Grounding:
    """Knows which words of a prompt came from the user, and which describe the persona."""

    def __init__(self, prompt: LocalPrompt, message: str, meaning: Classification) -> None:
        facts = prompt.quoted.facts
        of_persona = [fact.text for fact in facts if fact.about is FactSubject.PERSONA]
        of_user = [fact.text for fact in facts if fact.about is not FactSubject.PERSONA]
        turns = (turn.text for turn in prompt.turns if turn.role == "user")
        typed = [line for text in turns for line in text.splitlines() if not line.startswith("(")]
        said = [each.text for each in prompt.quoted.messages if each.is_user]
        self.user_said = "\n".join([*typed, *said, *of_user])
        self._language = meaning.language
        self._is_request = meaning.wants_an_answer(message)
        self._addresses_persona = addresses_persona(message)
        self._in_focus = _keys(" ".join(turn.text for turn in prompt.turns[-IN_FOCUS:]))
        self._message, self._asked = message, _keys(message)
        self._of_user = _keys(self.user_said)
        self._persona_said = fold("\n".join([prompt.system, *of_persona]))
        self._of_persona = _keys(self._persona_said)

    def swaps_speakers(self, text: str, *, is_answer: bool) -> bool:
        """Whether it takes the user's life for the persona's own, or the other way round."""
        theirs = _owned("my", fold(self.user_said)) - self._of_persona
        ours = set(map(_key, terms(text))) & self._of_persona - self._of_user - _everyday()
        gives_away = (
            len(ours) > 1 and _SECOND_PERSON.search(text) and not _FIRST_PERSON.search(text)
        )
        takes_answer = is_answer and _FIRST_PERSON.search(text)
        return bool(_owned("my", text) & theirs or gives_away or takes_answer)

    def strays(self, text: str) -> bool:
        """Whether it answers with a detail of an old subject, or of the persona's life, unasked."""
        stated = set(map(_key, terms(text)))
        details = stated - self._in_focus - _everyday()
        is_old = details & self._of_user and not stated & self._asked
        is_own = details & self._of_persona - self._of_user and not _FIRST_PERSON.search(text)
        return bool(is_old or is_own) and not self._addresses_persona

    def only_echoes(self, text: str) -> bool:
        """Whether it hands the message's own words back, and adds none."""
        stated = set(map(_key, terms(text))) - _keys("eh huh right")
        is_tag = regex.search(r", (?:huh|eh)\?$", text)
        return (
            (len(stated) > 1 or bool(is_tag))
            and stated <= self._asked
            and not _ASKS_FOR_MORE.search(text)
        )

    def supports(self, bubble: str, *, is_answer: bool) -> bool:
        """Whether all that it says of the user is something that they said.

        An answer to a question about them must be in their words.
        """
        text = fold(bubble)
        stated = set(map(_key, terms(text))) - _keys(_FRAMES_AN_ANSWER)
        if is_answer and self._language == ENGLISH:
            return is_drawn_from(bubble, [self.user_said], self._message)
        particulars = _keys(" ".join(_NAME_OR_NUMBER.findall(bubble)))
        if is_answer:  # in a language whose common words are not known
            return particulars <= self._of_user and bool((stated - self._asked) & self._of_user)
        if _MOURNS.search(text) and not _TELLS_OF_A_DEATH.search(fold(self.user_said)):
            return False
        if self._invents_own_loss(text):
            return False
        unheard = stated - self._of_user - _everyday()
        if _REMEMBERS.search(text) and (unheard or particulars - self._of_user):
            return False
        if _owned("your", text) & _relatives() - self._of_user:
            return False
        return "?" in text or len(unheard) < 2 or not self._is_about_their_people(text)

    def _invents_own_loss(self, text: str) -> bool:
        """Whether it gives the persona a bereavement, which a grieving user would take to heart."""
        loss = _OWN_LOSS.search(text)
        is_of_someone = loss and (not loss[1] or loss[1] in KIN)
        return bool(is_of_someone) and not _TELLS_OF_A_DEATH.search(self._persona_said)

    def _is_about_their_people(self, text: str) -> bool:
        """Whether its subject is someone that only the user knows."""
        subject = next((word for word in words(text) if word not in {"but", "and", "your"}), "")
        names = _keys(" ".join(_NAME_OR_NUMBER.findall(self.user_said))) | _relatives()
        is_theirs = _key(subject) in (names - self._of_persona) | {"he", "she"}
        return is_theirs and not self._is_request


def is_drawn_from(answer: str, told: Sequence[str], question: str) -> bool:
    """Whether an answer adds something to the question, and all of that is in those texts."""
    added = set(map(_key, terms(answer))) - _keys(f"{_FRAMES_AN_ANSWER} {question}")
    return bool(added) and added <= _keys(" ".join(told))


def _owned(pronoun: str, text: str) -> set[str]:
    """What comes straight after "my" or "your"."""
    return {_key(word) for word in regex.findall(rf"\b{pronoun} (\w+)", text)}


def _key(word: str) -> str:
    bare = word.removesuffix("'s")
    return stem(KIN.get(bare, bare))


def _keys(text: str) -> set[str]:
    return set(map(_key, [*words(text), *terms(text)]))


@cache
def _relatives() -> set[str]:
    return set(map(_key, KIN))


@cache
def _everyday() -> set[str]:
    return set(map(_key, everyday_words()))
