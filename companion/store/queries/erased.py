"""The record by which an import knows what was erased: its time and its kind, and no words."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Any, Final

from sqlalchemy import literal
from sqlmodel import Session, col, delete, func, insert, select

from companion.store.queries.clauses import among
from companion.store.schema.tables import ChatRow, ErasedImportRow, FactRow, MessageRow, ReminderRow

FACT: Final = "fact"
REMINDER: Final = "gone_reminder"  # "reminder" is the kind of the message that rings

Mark = tuple[datetime, str]


def note_messages(session: Session, ids: Collection[int]) -> None:
    columns = select(MessageRow.chat_id, MessageRow.at, MessageRow.kind)
    _note(session, columns.where(among(MessageRow.id, ids)))


def note_facts(session: Session, ids: Collection[int]) -> None:
    columns = select(FactRow.chat_id, FactRow.said_at, literal(FACT))
    _note(session, columns.where(among(FactRow.id, ids)))


def note_reminders(session: Session, ids: Collection[int]) -> None:
    """A reminder goes by the time of the message that set it, or else by its own."""
    at = func.coalesce(MessageRow.at, ReminderRow.due)
    columns = select(ReminderRow.chat_id, at, literal(REMINDER)).select_from(ReminderRow)
    _note(session, columns.join(MessageRow, isouter=True).where(among(ReminderRow.id, ids)))


def in_chat(session: Session, chat: int) -> Counter[Mark]:
    marks = select(ErasedImportRow.at, ErasedImportRow.kind).where(ErasedImportRow.chat_id == chat)
    return Counter((at, kind) for at, kind in session.exec(marks))


def clear(session: Session, chat: int) -> None:
    session.exec(delete(ErasedImportRow).where(col(ErasedImportRow.chat_id) == chat))


def carry_over(present: Session, past: Session) -> None:
    """Gives a restored backup the marks that it lacks."""
    now = dict(present.exec(select(ChatRow.persona, ChatRow.id)).all())
    for key, chat in past.exec(select(ChatRow.persona, ChatRow.id)).all():
        if key in now:
            lacking = (in_chat(present, now[key]) - in_chat(past, chat)).elements()
            past.add_all(ErasedImportRow(chat_id=chat, at=at, kind=kind) for at, kind in lacking)


def _note(session: Session, marks: Any) -> None:
    session.execute(insert(ErasedImportRow).from_select(["chat_id", "at", "kind"], marks))
