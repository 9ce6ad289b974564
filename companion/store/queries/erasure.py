"""Queries that delete messages and facts for good, and record it for the backups."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from enum import StrEnum, auto

import msgspec
from sqlalchemy import text
from sqlmodel import Session, col, delete, func, select

from companion.core.domain.memories import Origin
from companion.store.queries import erased as marks
from companion.store.queries import facts, index, reminders, requests, schedules
from companion.store.queries.clauses import among, json_holds_any
from companion.store.schema.tables import (
    AlternativeRow,
    ChatRow,
    ErasureRow,
    FactRow,
    MessageRow,
    NightRow,
    RejectedLineRow,
    ReminderRow,
    RequestRow,
)


class Extent(StrEnum):
    """How much of a chat an erasure takes."""

    SOME = auto()
    HISTORY = auto()  # all that was said and learnt
    CHAT = auto()  # and the chat itself, with its persona


class Extras(msgspec.Struct, frozen=True):
    """What an erasure takes besides messages and facts, and what the user chose to keep."""

    reminders: frozenset[int] = frozenset()
    requests: frozenset[int] = frozenset()  # besides those that quote what is erased
    days: frozenset[date] = frozenset()  # of the persona's schedule
    months: frozenset[date] = frozenset()
    kept_messages: frozenset[int] = frozenset()
    kept_facts: frozenset[int] = frozenset()
    kept_reminders: frozenset[int] = frozenset()


NO_EXTRAS = Extras()


class Erasure(msgspec.Struct, frozen=True):
    """A record of what was erased, so that the backups can lose it too. It holds no words."""

    id: int
    chat: str  # its key
    extent: Extent
    messages: tuple[int, ...]
    facts: tuple[int, ...]
    # An edit or an import gives a new id, and keeps the time.
    sent_at: tuple[datetime, ...]
    learnt_at: tuple[datetime, ...]
    extras: Extras = NO_EXTRAS
    edited: int | None = None  # the one of its messages that only lost its old words


def everything(session: Session, chat: int) -> tuple[list[int], list[int]]:
    """The ids of a chat's messages, and of its facts but for the passport's."""
    learnt = select(FactRow.id).where(FactRow.chat_id == chat, FactRow.origin != Origin.PASSPORT)
    said = select(MessageRow.id).where(MessageRow.chat_id == chat)
    return list(session.exec(said)), list(session.exec(learnt))


def erase(
    session: Session,
    chat: int,
    message_ids: Collection[int],
    fact_ids: Collection[int],
    extent: Extent = Extent.SOME,
    extras: Extras = NO_EXTRAS,
    *,
    edited: int | None = None,
) -> None:
    """Deletes messages and facts, and blanks the logged requests that quote them.

    Follow this with `Vault.scrub`. The index and the vectors go with their rows. The one of
    `message_ids` that was `edited` has its new words already, so it keeps its row.
    """
    derived = {fact.id for fact in facts.citing(session, message_ids, with_summaries=True)}
    fact_ids = {*fact_ids, *derived} - extras.kept_facts
    sent_at = session.exec(select(MessageRow.at).where(among(MessageRow.id, message_ids))).all()
    learnt_at = session.exec(select(FactRow.said_at).where(among(FactRow.id, fact_ids))).all()
    key = session.get_one(ChatRow, chat).persona
    ids, times = (tuple(message_ids), tuple(fact_ids)), ((*sent_at,), (*learnt_at,))
    record(session, Erasure(0, key, extent, *ids, *times, extras, edited))
    reminders.detach(session, extras.kept_reminders, message_ids)
    reminders.remove(session, list(extras.reminders))
    schedules.remove(session, chat, extras.days, extras.months)

    wrote = func.json_each(MessageRow.why, "$.requests").table_valued("value")
    authors = select(wrote.c.value).select_from(MessageRow).join(wrote, text("true"))
    holds_it = (
        json_holds_any(RequestRow.messages, message_ids)
        | json_holds_any(RequestRow.facts, fact_ids)
        | among(RequestRow.id, extras.requests)
        | col(RequestRow.id).in_(authors.where(among(MessageRow.id, message_ids)))
    )
    requests.blank(session, holds_it)
    deleted = [each for each in message_ids if each != edited]
    if extent is Extent.SOME:
        marks.note_messages(session, deleted)
        marks.note_facts(session, fact_ids)
    else:  # an empty chat takes all that is imported, as that of a new home does
        marks.clear(session, chat)
    with index.erasing(session, len(message_ids) + len(fact_ids)):
        facts.remove(session, fact_ids)
        session.exec(delete(MessageRow).where(among(MessageRow.id, deleted)))
    session.exec(delete(AlternativeRow))  # they are in no index, so any may repeat what is erased
    if not session.exec(select(MessageRow.id).where(MessageRow.chat_id == chat).limit(1)).first():
        session.exec(delete(NightRow).where(col(NightRow.chat_id) == chat))
        session.exec(delete(RejectedLineRow).where(col(RejectedLineRow.chat_id) == chat))


def record(session: Session, erased: Erasure) -> None:
    """Notes an erasure for the backups. Its chat need not be in this database."""
    session.add(ErasureRow(what=msgspec.json.encode(erased).decode()))


def holds_extras(session: Session, chat: int, extras: Extras) -> bool:
    """Whether any of those reminders, requests or plans is there to be erased."""
    is_whole = col(RequestRow.outcome) != requests.ERASED
    return bool(
        session.exec(select(ReminderRow.id).where(among(ReminderRow.id, extras.reminders))).first()
        or session.exec(
            select(RequestRow.id).where(among(RequestRow.id, extras.requests), is_whole)
        ).first()
        or (extras.days and extras.days & schedules.days(session, chat).keys())
        or (extras.months and extras.months & schedules.months(session, chat).keys())
    )


def sent_when(session: Session, chat: int, erased: Erasure) -> list[int]:
    """The ids of a chat's messages that have the time of an erased one."""
    if not (moments := set(erased.sent_at)):
        return []
    span = col(MessageRow.at).between(min(moments), max(moments))
    dated = select(MessageRow.id, MessageRow.at).where(MessageRow.chat_id == chat, span)
    return [message for message, at in session.exec(dated) if at in moments]


def pending(session: Session) -> list[Erasure]:
    """The erasures that have yet to be scrubbed from the files."""
    return [
        msgspec.structs.replace(msgspec.json.decode(row.what, type=Erasure), id=row.id)
        for row in session.exec(select(ErasureRow).order_by(col(ErasureRow.id)))
    ]


def clear(session: Session, done: Iterable[Erasure]) -> None:
    """Deletes the records of erasures that have been scrubbed."""
    session.exec(delete(ErasureRow).where(among(ErasureRow.id, (each.id for each in done))))
