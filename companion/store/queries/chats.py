"""Queries on chats."""

import json
import uuid
from typing import NamedTuple

from sqlmodel import Session, SQLModel, col, select

from companion.store.queries import erasure
from companion.store.schema.tables import ChatRow, FactRow


class ChatListing(NamedTuple):
    """A chat's id and key, with its title and members if it is a group."""

    id: int
    key: str
    title: str
    members: list[str]  # if it is a group


def find(session: Session, key: str) -> int | None:
    return session.exec(select(ChatRow.id).where(ChatRow.persona == key)).first()


def key_of(session: Session, chat: int) -> str:
    return session.get_one(ChatRow, chat).persona


def find_or_add(session: Session, key: str) -> int:
    if found := find(session, key):
        return found
    session.add(chat := ChatRow(persona=key))
    session.flush()
    return chat.id


def every(session: Session) -> list[ChatListing]:
    rows = session.exec(select(ChatRow).order_by(col(ChatRow.id)))
    return [ChatListing(row.id, row.persona, row.title, json.loads(row.members)) for row in rows]


def save_group(session: Session, chat: int | None, title: str, members: list[str]) -> int:
    """Updates a group, or adds one if `chat` is None. Returns its id."""
    row = session.get_one(ChatRow, chat or find_or_add(session, f"group-{uuid.uuid4().hex}"))
    row.title, row.members = title, json.dumps(members)
    return row.id


def remove(session: Session, chat: int) -> None:
    """Deletes a chat with all that is filed under it. Follow this with `Vault.scrub`."""
    said, _ = erasure.everything(session, chat)
    known = session.exec(select(FactRow.id).where(FactRow.chat_id == chat)).all()
    erasure.erase(session, chat, said, known, erasure.Extent.CHAT)
    for table in reversed(SQLModel.metadata.sorted_tables):
        if "chat_id" in table.columns:
            session.execute(table.delete().where(table.columns.chat_id == chat))
    session.delete(gone := session.get_one(ChatRow, chat))
    listed = every(session)
    for group in listed:  # in a backup, they may still be in one
        if gone.persona in group.members:
            others = [key for key in group.members if key != gone.persona]
            save_group(session, group.id, group.title, others or [listed[0].key])


def user_name(session: Session, chat: int) -> str:
    """The user's name in this chat, as an imported log gave it."""
    return session.get_one(ChatRow, chat).user_name


def set_user_name(session: Session, chat: int, name: str) -> None:
    session.get_one(ChatRow, chat).user_name = name


def refusals(session: Session, chat: int) -> tuple[bool, int]:
    """Whether the provider refused the last turn, and the first message that it may be sent."""
    row = session.get(ChatRow, chat)
    return (row.was_refused, row.history_starts_at) if row else (False, 0)


def set_refusals(session: Session, chat: int, was_refused: bool, history_starts_at: int) -> None:
    if row := session.get(ChatRow, chat):
        row.was_refused, row.history_starts_at = was_refused, history_starts_at
