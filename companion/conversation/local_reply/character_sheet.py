"""The start of a local prompt. A small model reads slowly, so a persona gets few words."""

import tomllib
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

from companion.conversation.local_reply.casing import as_sentence
from companion.core.disk.paths import ASSETS
from companion.core.domain.classification import Voice
from companion.core.language.repertoire import fill
from companion.core.language.text import sentences, shortened
from companion.local.replies.protocol import ChatTurn
from companion.persona.passport import Passport
from companion.persona.prompt_text import fair_share, for_prompt

MAX_CHARACTERS, MAX_IN_GROUP = 1150, 1400
MAX_LIKES = 4  # the rest are recalled when they come up
MAX_EXAMPLES, LONGEST_EXAMPLE = 2, 260
# A chat model talks so by itself. Shown examples, it has less to say.
NATIVE_VOICES = {Voice.PLAYFUL, Voice.GENTLE}

WORDING: dict[str, Any] = tomllib.loads((ASSETS / "prompts" / "local.toml").read_text("utf-8"))


def system_prompt(speakers: Sequence[Passport], user: str) -> str:
    """Describes one persona, or every member of a group, so that they share one cached prompt."""
    if len(speakers) > 1:
        room = MAX_IN_GROUP // len(speakers)
        sheets = [f"{each.name}: {_described(each, user, room)}" for each in speakers]
        return fill(WORDING["group"], user=user or "a friend", personas="\n\n".join(sheets))
    [passport] = speakers
    return fill(
        WORDING["alone"],
        name=passport.name,
        user=f"your friend {user}" if user else "a friend",
        voice=passport.voice,
        persona=_described(passport, user, MAX_CHARACTERS),
    )


def examples(speakers: Sequence[Passport], user: str) -> tuple[ChatTurn, ...]:
    """Sample exchanges: a passport's own, and stock ones for a group or a voice that needs them."""
    stock, is_group = WORDING["examples"], len(speakers) > 1
    pairs = [] if is_group else _own_examples(speakers[0], user)
    if is_group or speakers[0].voice not in NATIVE_VOICES:
        for number, (asked, speaker) in enumerate(zip(stock["asked"], cycle(speakers))):
            name, lines = f"{speaker.name}: " * is_group, stock[speaker.voice][number].splitlines()
            pairs.append((asked, "\n".join(name + line for line in lines)))
    return tuple(
        turn
        for asked, said in pairs
        for turn in (ChatTurn("user", asked), ChatTurn("assistant", said))
    )


def _own_examples(passport: Passport, user: str) -> list[tuple[str, str]]:
    cleaned = partial(for_prompt, passport=passport, user=user)
    pairs = (
        (cleaned(each.user), "\n".join(as_sentence(cleaned(line)) for line in each.burst))
        for each in passport.examples
        if not each.reflex  # a burst that carries on from one makes no sense alone
    )
    return [pair for pair in pairs if all(pair) and len("".join(pair)) <= LONGEST_EXAMPLE][
        :MAX_EXAMPLES
    ]


def _described(passport: Passport, user: str, room: int) -> str:
    fields = {
        "Life": passport.history,
        "Setting": passport.scenario,
        "People": "; ".join(passport.people),
        "Likes": "; ".join(passport.likes[:MAX_LIKES]),
        "Character": passport.personality or passport.tagline,
    }
    lines = [
        f"{title}: {' '.join(for_prompt(text[: 4 * room], passport, user).split())}"
        for title, text in fields.items()
        if text
    ]
    longest = fair_share(list(map(len, lines)), room)
    return "\n".join(_cut(line, longest) for line in lines)


def _cut(text: str, most: int) -> str:
    """Keeps the sentences that fit, unless that would be under half of what there is room for."""
    kept = sentences(text)
    while len(" ".join(kept)) > most:
        kept.pop()
    return whole if len(whole := " ".join(kept)) >= most / 2 else shortened(text, most)
