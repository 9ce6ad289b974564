"""Picks out what the user says in earnest and in their own voice, with their typos put right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import regex

from companion.core.domain.memories import LONGEST_FACT
from companion.core.domain.messages import Form, Message
from companion.core.language.person import is_first_person
from companion.core.language.questions import is_question
from companion.core.language.text import sentences, without_emoji
from companion.memory.noting.cues import Cue
from companion.memory.noting.repairs import repaired
from companion.store.database import Database
from companion.store.queries import messages

EXCHANGE_GAP = timedelta(minutes=40)
GAME_GAP = timedelta(minutes=10)  # a pause that ends a game, though a correction may come later
LOOKS_BACK = 24  # stored messages
MAX_SENTENCES = 12  # that are read of a message
REPAIRS_REACH = 2  # messages back
REPAIR_SENTENCES = 2  # that a correction may take

_QUOTATION = regex.compile(r"[\"“][^\"“”]*+[\"”]?")
_ACTED = regex.compile(r"\*[^* ]++ [^*]++\*")
_I_AM = regex.compile(r"(?i)\bi(?:['’]?m| am) (?:(?:an?|the) (?:\w+ )?)?$")
_OPENS_A_QUESTION = regex.compile(r"(?i)(?:what(?! an? )|which|who|whose|where)(?:'?s)? ")
_FACE = regex.compile(r"(?<!\S)[:;]-?[()DP/]+(?!\S)")
_TO_THE_FRIEND = regex.compile(
    r"(?i)(?:,| -| so) (?:so )?(?:what|how|where|any|can|could|should|do you|is that)\b.*"
)


@dataclass(frozen=True)
class Statement:
    """One sentence of the user's. Its sources are its message, and then any that corrected it."""

    text: str
    sources: tuple[Message, ...]

    @property
    def message(self) -> Message:
        return self.sources[0]

    @property
    def at(self) -> datetime:
        return self.sources[-1].at


def exchanges(said: Sequence[Message]) -> list[list[Message]]:
    """Splits messages into the runs that have no long pause in them."""
    runs: list[list[Message]] = []
    for message in said:
        if not runs or message.at - runs[-1][-1].at > EXCHANGE_GAP:
            runs.append([])
        runs[-1].append(message)
    return runs


async def exchange_before(database: Database, message: Message) -> list[Message]:
    """The user's messages that lead up to one, with no long pause between them."""
    earlier = await database.run(messages.page_before, message.chat, message, LOOKS_BACK)
    return exchanges([*(each for each in earlier if each.is_user), message])[-1][:-1]


def statements_in(exchange: Sequence[Message], *, with_wishes: bool = False) -> list[Statement]:
    """The sentences of an exchange, less its questions, stories, wishes, jokes and quotations."""
    found: list[Statement] = []
    is_pretending = False
    said = [each for each in exchange if each.is_users_word and each.form is not Form.HIDDEN]
    for at, message in enumerate(said):
        is_pretending = is_pretending and message.at - said[at - 1].at <= GAME_GAP
        text = message.text if message.is_unseen_picture else message.wording
        parts = [p for p in sentences(_unquoted(text))[:MAX_SENTENCES] if len(p) <= LONGEST_FACT]
        recent = [each for each in found if each.message in said[max(at - REPAIRS_REACH, 0) : at]]
        if parts and not is_pretending and (repair := _repair(recent, parts)):
            wrong, meant, parts = repair
            found[found.index(wrong)] = Statement(meant, (*wrong.sources, message))
        for part in parts:
            is_pretending = _starts_a_game(part) or (is_pretending and not Cue.EARNEST.is_in(part))
            if Cue.JOKE.is_in(part):
                found = _without_joke(found, part, said[max(at - 1, 0) : at + 1])
            elif not is_pretending:
                found += [Statement(each, (message,)) for each in _asserted(part, with_wishes)]
    return found


def trimmed(text: str) -> str:
    """A sentence without the words at its ends that only keep a chat going."""
    filler = Cue.FILLER.pattern.pattern.removeprefix("(?i)")
    text = regex.sub(r"(?i),? (?:btw|fyi|tbh|ngl|lol|lmao)\b", "", text)
    text = regex.sub(rf"(?i)^(?:{filler}[\s,:!.-]*+)+", "", text)
    return regex.sub(rf"(?ri)(?:{filler}(?<!\bso|well)|[\s,.!?…])++$", "", text)


def without_apology(text: str) -> str:
    """A correction without its "sorry, i meant"."""
    while cue := Cue.REPAIR.pattern.match(text):
        text = trimmed(text[cue.end() :].lstrip(" ,:"))
    return text


def _starts_a_game(sentence: str) -> bool:
    roles = (sentence[: role.start()] for role in Cue.MAKE_BELIEVE.pattern.finditer(sentence))
    return Cue.PRETENCE.is_in(sentence) or any(map(_I_AM.search, roles))


def _repair(
    recent: Sequence[Statement], parts: list[str]
) -> tuple[Statement, str, list[str]] | None:
    """The sentence that a message's opening corrects, its right form, and the message's rest."""
    for length in range(1, min(len(parts), REPAIR_SENTENCES) + 1):
        if found := repaired([each.text for each in recent], " ".join(parts[:length])):
            return recent[found[0]], found[1], parts[length:]
    return None


def _unquoted(text: str) -> str:
    """A message without the words in it that are someone else's, or a character's."""
    text = _ACTED.sub(" ", text[: MAX_SENTENCES * LONGEST_FACT])
    text = _QUOTATION.sub(
        lambda quote: ". " if is_first_person(quote[0]) else quote[0].strip('"“”'), text
    )
    for cue in (Cue.DIRECT_SPEECH, Cue.SPEECH):
        for verb in cue.pattern.finditer(text):
            speaker, rest = text[: verb.start()].split()[-1:], text[verb.end() :]
            is_marked = regex.match(r"(?: \w+){0,2}:", rest)
            is_direct = cue is Cue.DIRECT_SPEECH and regex.match(r"(?i)\W*(?:i|im|my|we)\b", rest)
            if (is_marked or is_direct) and speaker not in (["i"], ["I"]):
                return text[: verb.start()]
    return text


def _asserted(sentence: str, with_wishes: bool) -> Iterator[str]:
    text = _TO_THE_FRIEND.sub("", _FACE.sub("", without_emoji(sentence))).strip()
    if is_question(text.removesuffix("??")) or _OPENS_A_QUESTION.match(text):
        return
    if not with_wishes and (wish := Cue.SUPPOSITION.pattern.search(text)):
        before = regex.match(r"(.*)(?:,| but| and| so) ", text[: wish.start()])
        text = before[1] if before else ""
    if regex.search(r"\w", text):
        yield text


def _without_joke(found: list[Statement], part: str, latest: Sequence[Message]) -> list[Statement]:
    """Takes back the sentence before a "jk" that stands by itself."""
    joke = Cue.JOKE.pattern.search(part)
    stands_alone = joke and not trimmed(part[: joke.start()])
    return found[:-1] if stands_alone and found and found[-1].message in latest else found
