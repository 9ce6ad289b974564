"""A chat as plain text, for people. An import does not read it."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex
from sqlmodel import Session

from companion.core.clock import local
from companion.core.messages import Kind, Privacy
from companion.core.paths import Home
from companion.core.text import without_controls
from companion.persona.library import passport_of
from companion.store.archive_records import Chat

LONGEST_FILE_NAME = 50


def of(
    session: Session, home: Home, chat: Chat, user: str, said: Iterable[Any]
) -> tuple[str, Iterator[str]]:
    """Its file's name, and its lines."""
    names = {key: passport_of(session, home, key).name for key in chat.personas}
    title = chat.title or ", ".join(names.values())
    safe = "-".join(regex.findall(r"\w+", title))[:LONGEST_FILE_NAME] or "chat"
    lines = _lines(title, user or chat.user_name or "You", names, said)
    return f"{chat.id}-{safe}.txt", map(_harmless, lines)


def _lines(title: str, user: str, names: dict[str, str], said: Iterable[Any]) -> Iterator[str]:
    yield f"Chat with {title}"
    last_day = None
    for at, kind, speaker, text, reaction, privacy in said:
        moment = local(at)
        if moment.date() != last_day:
            last_day = moment.date()
            yield ""
            yield f"== {moment:%A %Y-%m-%d} =="
        who = user if kind == Kind.USER else names.get(speaker, speaker) or title
        mark = " (private)" if privacy == Privacy.PRIVATE else ""
        yield f"{moment:%H:%M} {who}{mark}: {text}{f' [{reaction}]' if reaction else ''}"


def _harmless(line: str) -> str:
    """No text can pass for another message, or steer the terminal that shows it."""
    return without_controls("\n      ".join(line.splitlines()))
