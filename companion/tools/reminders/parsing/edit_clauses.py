"""Splits a message into the clauses in which a change to a reminder may be asked for."""

from dataclasses import dataclass
from functools import cache

import regex

from companion.core.language.text import EMOJI
from companion.core.language.vocabulary import everyday_words
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.parsing.politeness import caseless, plain
from companion.tools.reminders.parsing.references import (
    Reference,
    find_meant,
    named,
    read_reference,
)
from companion.tools.reminders.parsing.requests import Meant

MAX_CLAUSES = 12

_OFTEN_MISTYPED = ("cancel", "delete", "remove", "move", "change", "instead", "actually", "already")
_TICK = regex.compile("[✅✔☑]")
_CROSS = regex.compile("[❌✖🚫🗑]\N{VARIATION SELECTOR-16}?")
_BREAK = caseless(
    r"((?:[!?]|(?<!\b(?:[ap]\.m|mrs?|ms|dr|st))\.)+(?: |$)|,(?!\d{3}) ?|; ?|: | [–—-]+ |[()]"
    r"| (?=(?:because|cos|coz|cuz|cause|bc|since|so|but|except|apart from|as (?:i|we|the|my|it))\b)"
    r"|(?<!\b(?:and|so|but|just|actually|maybe|no|oh|ok|please|pls|you|u|we|i|to|n't|cant)) "
    r"(?=(?:can|could|shall) (?:we|you|u|it)\b|let'?s\b|make (?:it|that)\b|how about\b|in case\b)"
    r"|(?<!\b(?:can|could|shall|should|do|did|have|that|if|when|and|what|so|now|think|actually|wait"
    r"|no|oh|ok|sorry|maybe|guess|but|said|the|my)) "
    r"(?=(?:i|im|ive|ill|we|he|hes|she|shes|they|theyre|theyve|its|it's)\b(?! meant?\b)))"
)
_IS_JUST_IT = caseless(
    r"\W*(?:it|(?:that|this)(?! \w)|(?:that|this)(?= (?:one|i|s?he|they|we)\b))\b(?!')"
)


@dataclass(frozen=True)
class Clause:
    """One clause of a message, with those on each side of it."""

    text: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    ending: str  # its punctuation; a space if the next clause runs on from it

    @property
    def is_question(self) -> bool:
        return "?" in self.ending


def clauses_of(text: str) -> list[Clause]:
    text = regex.sub(r"[a-z]{3,}", _corrected, plain(_without_emoji(text)))
    pieces = _BREAK.split(text, maxsplit=MAX_CLAUSES)
    ended = zip(pieces[::2], [*pieces[1::2], ""], strict=True)
    texts = [(piece.strip(), ending) for piece, ending in ended if piece.strip()]
    alone = tuple(text for text, _ in texts)
    return [Clause(text, alone[:n], alone[n + 1 :], end) for n, (text, end) in enumerate(texts)]


def meant_by(lead: str, own: str, clause: Clause, dialogue: Dialogue) -> Meant | None:
    """Finds what a verb's object means. `lead` is what stands before the verb in its clause."""
    reference = read_reference(own, dialogue)
    before, after = (_references(each, dialogue) for each in ((*clause.before, lead), clause.after))
    meant = find_meant(reference, dialogue, before, after)
    if not meant and _IS_JUST_IT.match(own):  # "scrap it bruv"
        return find_meant(read_reference("it", dialogue), dialogue, before, after)
    return meant


def is_named(meant: Meant, clause: Clause, dialogue: Dialogue) -> bool:
    """Whether the message has so far spoken of it by a word of its own, or as a reminder."""
    said = read_reference(" , ".join([*clause.before, clause.text]), dialogue)
    return said.names_a_reminder or bool(named(said, meant.reminders))


def _without_emoji(text: str) -> str:
    """A tick or a cross is a word. Any other emoji ends a clause."""
    return EMOJI.sub(", ", _CROSS.sub(" cancel ", _TICK.sub(" done, ", text)))


def _corrected(found: regex.Match[str]) -> str:
    return _typos().get(found[0], found[0])


@cache
def _typos() -> dict[str, str]:
    """The words that ask for a change, each with a letter left out or two letters swapped."""
    typos = {}
    for word in _OFTEN_MISTYPED:
        for at in range(1, len(word)):
            typos[word[:at] + word[at + 1 :]] = word
            typos[word[:at] + word[at : at + 2][::-1] + word[at + 2 :]] = word
    return {typo: word for typo, word in typos.items() if typo not in everyday_words()}


def _references(texts: tuple[str, ...], dialogue: Dialogue) -> list[Reference]:
    return [read_reference(text, dialogue) for text in texts if text.strip()]
