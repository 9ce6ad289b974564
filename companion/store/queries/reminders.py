"""Queries on reminders."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlmodel import Session, col, delete, select

from companion.core.domain.messages import Privacy
from companion.core.domain.reminders import ELAPSED, Due, Reminder
from companion.core.runtime.clock import local, local_moment
from companion.store.queries import erased
from companion.store.queries.clauses import among
from companion.store.schema.tables import MessageRow, ReminderRow


def add(
    session: Session,
    chat: int,
    what: str,
    due: Due,
    privacy: Privacy,
    source: int | None,
    language: str,
) -> Reminder:
    columns: dict[str, Any] = {**_columns(due), "language": language}
    row = ReminderRow(chat_id=chat, message_id=source, what=what, privacy=privacy, **columns)
    session.add(row)
    session.flush()
    return _reminder(row, None)


def every(session: Session) -> list[Reminder]:
    """All reminders, soonest first."""
    with_source = select(ReminderRow, MessageRow.privacy).join(MessageRow, isouter=True)
    found = (_reminder(row, privacy) for row, privacy in session.exec(with_source))
    return sorted(found, key=lambda reminder: (reminder.due.at, reminder.id))


def move(session: Session, reminder: int, due: Due | None) -> None:
    """Gives a reminder a new time, or deletes it if `due` is None."""
    if due is None:
        remove(session, [reminder])
    elif row := session.get(ReminderRow, reminder):
        row.sqlmodel_update(_columns(due))


def shift(session: Session, after: int, by: timedelta) -> None:
    """Moves the reminders whose id is above `after`. Each keeps its time of day, if it has one."""
    for row in session.exec(select(ReminderRow).where(col(ReminderRow.id) > after)).all():
        due = _due(row)
        day = local(due.at).date() + timedelta(round(by / timedelta(1)))
        at = due.at + by if due.anchor == ELAPSED else local_moment(day, local(due.at).time())
        row.sqlmodel_update(_columns(replace(due, at=at)))


def snapshot(session: Session, reminder: int) -> dict[str, Any]:
    """A reminder's row in JSON's types, for `restore`."""
    return session.get_one(ReminderRow, reminder).model_dump(mode="json")


def restore(session: Session, saved: dict[str, Any]) -> None:
    """Takes back a ring. One that repeats and was cancelled since stays cancelled."""
    before = ReminderRow.model_validate(saved)
    if row := session.get(ReminderRow, before.id):
        row.sqlmodel_update(_columns(_due(before)))
    elif not before.rule:
        session.add(before)


def withhold(session: Session, reminder: int) -> None:
    """Makes a reminder private."""
    session.get_one(ReminderRow, reminder).privacy = Privacy.PRIVATE


def detach(session: Session, ids: Collection[int], message_ids: Collection[int]) -> None:
    """Lets these reminders outlast those messages. Each keeps the privacy that it had from one."""
    chosen = among(ReminderRow.id, ids) & among(ReminderRow.message_id, message_ids)
    with_source = select(ReminderRow, MessageRow.privacy).join(MessageRow).where(chosen)
    for row, of_source in session.exec(with_source).all():
        row.privacy, row.message_id = _reminder(row, of_source).privacy, None
    session.flush()


def remove(session: Session, ids: list[int]) -> None:
    erased.note_reminders(session, ids)
    session.exec(delete(ReminderRow).where(among(ReminderRow.id, ids)))


def _columns(due: Due) -> dict[str, Any]:
    when = {"due": due.at, "wall": _wall(due.at), "anchor": due.anchor}
    return when | {"rule": due.rule, "skipped": " ".join(map(str, due.skipped))}


def _wall(moment: datetime) -> str:
    return local(moment).replace(tzinfo=None).isoformat()


def _due(row: ReminderRow) -> Due:
    """When it rings. A time of day follows the user into another zone, unless it named its own."""
    due = Due(row.due, row.rule, row.anchor, tuple(map(date.fromisoformat, row.skipped.split())))
    is_fixed = row.anchor or any(unit in row.rule for unit in ("MINUTELY", "HOURLY"))
    if is_fixed or _wall(row.due) == row.wall:
        return due
    wall = datetime.fromisoformat(row.wall)
    return replace(due, at=local_moment(wall.date(), wall.time()))


def _reminder(row: ReminderRow, of_source: str | None) -> Reminder:
    # Unless it is private itself, it follows its message, which may be shared or withheld since.
    privacy = Privacy(row.privacy if row.privacy == Privacy.PRIVATE else of_source or row.privacy)
    return Reminder(row.id, row.chat_id, row.what, _due(row), privacy, row.message_id, row.language)
