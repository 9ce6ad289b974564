"""Adding rows to a table that may hold some of them already."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Select
from sqlmodel import Session, SQLModel, func, insert, select

from companion.store.archive import records
from companion.store.schema.tables import AttachmentRow, MediaFileRow, MessageRow

Values = Mapping[Any, Any]
RowKey = Callable[[Values], Hashable]

_FILE_SIZE = func.coalesce(
    select(MediaFileRow.size).where(MediaFileRow.id == MessageRow.id).scalar_subquery(),
    select(func.length(AttachmentRow.content))
    .where(AttachmentRow.id == MessageRow.id)
    .scalar_subquery(),
).label("file_size")


class Placement(NamedTuple):
    """Where an imported row is stored."""

    id: int
    found: Values | None  # the row that was here already


class RowMatcher:
    """Adds one import's rows to a table, except those that it already holds.

    Each stored row matches only one imported row, since "ok" can be said twice.
    """

    def __init__(self, kind: type[records.Record], key: RowKey, *look_up_by: str) -> None:
        self._table = SQLModel.metadata.tables[str(records.TABLES[kind].__tablename__)]
        self._query: Any = Select(self._table, *[_FILE_SIZE] * (kind is records.MessageRecord))
        self._key = key
        self._look_up_by = look_up_by
        self._last_before: int | None = None
        self._taken: set[int] = set()

    def find(self, session: Session, rows: Sequence[Values]) -> list[Values | None]:
        """The stored row that matches each, if any does. Follow this with `place`."""
        stored = self._stored(session, rows)
        found = [same.popleft() if (same := stored.get(self._key(row))) else None for row in rows]
        left = (old for same in stored.values() for old in same)
        if "is_edited" in self._table.c:
            _match_edited(rows, found, left)
        elif "message_id" in self._table.c:
            _match_by_source(rows, found, left)
        self._taken.update(old["id"] for old in found if old)
        return found

    def place(
        self, session: Session, rows: Sequence[Values], found: Sequence[Values | None]
    ) -> list[Placement]:
        """Inserts the rows that have no match, and returns where each row is."""
        if new := [row for row, old in zip(rows, found, strict=True) if not old]:
            session.execute(insert(self._table), new)
        last = self._last(session)
        new_ids = iter(range(last - len(new) + 1, last + 1))
        return [Placement(old["id"] if old else next(new_ids), old) for old in found]

    def is_only_here(self, row: int) -> bool:
        """Whether a row was stored before the import, and nothing imported has matched it yet."""
        return row <= (self._last_before or 0) and row not in self._taken

    def was_added(self, row: int) -> bool:
        return row > (self._last_before or 0)

    def _stored(self, session: Session, rows: Sequence[Values]) -> dict[Hashable, deque[Values]]:
        if self._last_before is None:
            self._last_before = self._last(session)
        column = self._table.c
        near = (column[name].in_({row[name] for row in rows}) for name in self._look_up_by)
        # Plus nothing, so that SQLite does not walk the whole table by its ids.
        query = self._query.where(column.id + 0 <= self._last_before, *near)
        stored: dict[Hashable, deque[Values]] = defaultdict(deque)
        for old in sorted(session.execute(query).mappings(), key=lambda old: old["id"]):
            if old["id"] not in self._taken:
                stored[self._key(old)].append(old)
        return stored

    def _last(self, session: Session) -> int:
        return int(session.exec(select(func.max(self._table.c.id))).one() or 0)


def matchers() -> dict[type[records.Record], RowMatcher]:
    """A matcher for each kind of record: what makes two rows equal, and the columns to search."""
    sameness: dict[type[records.Record], tuple[RowKey, list[str]]] = {
        records.MessageRecord: (_message_key, ["chat_id", "at"]),
        records.FactRecord: (itemgetter("chat_id", "text", "kind", "origin", "due"), ["text"]),
        records.RequestRecord: (itemgetter("at", "purpose", "url"), ["at"]),
        records.ErasedImportRecord: (itemgetter("chat_id", "at", "kind"), ["at"]),
        records.PingRecord: (itemgetter("at"), ["at"]),
        records.InterruptionRecord: (itemgetter("at"), ["at"]),
        records.AccountRecord: (_account_key, []),
        records.ReminderRecord: (_reminder_key, []),
    }
    return {kind: RowMatcher(kind, key, *columns) for kind, (key, columns) in sameness.items()}


def _match_edited(
    rows: Sequence[Values], found: list[Values | None], left: Iterable[Values]
) -> None:
    """Fills in the matches that differ in their words, because one of the two was edited."""
    place = itemgetter("chat_id", "at", "kind", "speaker")
    in_place: dict[Hashable, list[Values]] = defaultdict(list)
    for old in left:
        in_place[place(old)].append(old)
    for index, row in enumerate(rows):
        rivals = [] if found[index] else in_place[place(row)]
        if same := next((old for old in rivals if old["is_edited"] or row["is_edited"]), None):
            rivals.remove(same)
            found[index] = same


def _match_by_source(
    rows: Sequence[Values], found: list[Values | None], left: Iterable[Values]
) -> None:
    """Fills in the matches among reminders that have been moved or reworded."""
    set_by: dict[int | None, list[Values]] = defaultdict(list)
    for old in left:
        set_by[old["message_id"]].append(old)
    for index, row in enumerate(rows):
        if not found[index] and row["message_id"] and (same := set_by[row["message_id"]]):
            found[index] = same.pop(0)


def _message_key(row: Values) -> Hashable:
    """Identifies a message. One with a file goes by that, as a transcript can be corrected."""
    return row["chat_id"], row["at"], row["kind"], row["speaker"], row["file_size"] or row["text"]


def _account_key(row: Values) -> Hashable:
    return row["kind"], row["name"], records.without_password(row["address"]), row["user"]


def _reminder_key(row: Values) -> Hashable:
    """Identifies a reminder.

    One that repeats may have moved on since: by whole days, unless it repeats more often.
    """
    rule, time_of_day = row["rule"], row["wall"].partition("T")[2]
    keeps_its_hour = not ("MINUTELY" in rule or "HOURLY" in rule)
    return (
        row["chat_id"],
        row["what"],
        rule,
        (keeps_its_hour and time_of_day) if rule else row["due"],
    )
