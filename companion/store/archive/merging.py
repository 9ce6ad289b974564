"""Merging an export into the database. Each step can be run again, and then adds nothing."""

import uuid
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, func, insert, select, update

from companion.core.domain.media import Attachment
from companion.core.domain.memories import Category, Origin
from companion.core.domain.messages import Face, Kind, Privacy, ReplyStatus
from companion.core.domain.why import Why
from companion.store.archive import records
from companion.store.archive.leaving_out import ErasedFilter
from companion.store.archive.matching import Placement, Values, matchers
from companion.store.archive.records import columns
from companion.store.queries import chats, facts, index, request_bodies
from companion.store.schema import old_facts, tables
from companion.store.schema.tables import AttachmentRow, ChatRow, FactRow, MessageRow

R = TypeVar("R", bound=records.Record)
Files = Mapping[int, Attachment]  # by their message's id in the export

FORGOTTEN = -1  # what a reply points at once its message is gone: no message ever has this id


class ExportMerger:
    """Stores an export's records, and translates their ids into this home's.

    Give it the kinds of record in the order of `records.TABLES`.
    """

    def __init__(self, chats_with_messages: Collection[int], erased: ErasedFilter) -> None:
        self._chats: dict[int, int] = {}
        self.new_messages = 0
        self._with_messages = chats_with_messages
        self._read_up_to: dict[int, int] = {}
        self._messages: dict[int, int] = {}
        self._facts: dict[int, int] = {}
        self._replaced_by: dict[int, list[int]] = {}  # an id in the file, and the rows it replaced
        self._old_facts: list[int] = []
        self._requests: dict[int, int] = {}
        self._withheld: set[int] = set()  # private here, though not in the file
        self._matchers = matchers()
        self._erased = erased

    def add(self, session: Session, batch: Sequence[Any], files: Files) -> None:
        """Stores a batch of records, which are all of one kind."""
        match batch[0]:
            case records.ChatRecord():
                for chat in batch:
                    self._add_chat(session, chat)
            case records.MessageRecord():
                self._add_messages(session, batch, files)
            case records.FactRecord():
                self._add_facts(session, batch)
            case records.RequestRecord():
                self._add_requests(session, batch)
            case records.AlternativeRecord():
                self._add_alternatives(session, batch)
            case records.ReminderRecord():
                self._add_reminders(session, batch)
            case records.PingRecord():
                self._add_pings(session, batch)
            case records.AccountRecord():
                self._place(session, [replace(a, is_shared=False) for a in batch])
            case records.InterruptionRecord() | records.ErasedImportRecord():
                self._place(session, batch)
            case _:  # one a day or a month, and this home's own stays
                table = records.TABLES[type(batch[0])]
                if rows := [self._row(each) for each in batch if self._erased.takes(each, None)]:
                    session.execute(insert(table).prefix_with("OR IGNORE"), rows)

    def link(self, session: Session, batch: Sequence[records.MessageRecord]) -> None:
        """Fills in the ids that stored messages point at.

        Call it after the facts and requests, which point at messages as messages point at them.
        """
        rows = [
            {
                "row": self._messages[message.id],
                "bare": _json(bare),
                "full": _json(self._why(message.why)),
                "to": message.reply_to and self._messages.get(message.reply_to, FORGOTTEN),
            }
            for message in batch
            if message.id in self._messages
            if (bare := _without_ids(message.why)) != message.why or message.reply_to
        ]
        is_bare = (col(MessageRow.id) == bindparam("row")) & (MessageRow.why == bindparam("bare"))
        reply_to = func.coalesce(MessageRow.reply_to, bindparam("to"))
        linking = update(MessageRow).where(is_bare).values(why=bindparam("full"), reply_to=reply_to)
        if rows:
            session.connection().execute(linking, rows)

    def _add_chat(self, session: Session, chat: records.ChatRecord) -> None:
        row = session.get_one(ChatRow, chats.find_or_add(session, chat.persona))
        self._chats[chat.id], self._read_up_to[chat.id] = row.id, chat.read_up_to
        is_another_life = (row.started_at, row.seed) != (chat.started_at, chat.seed)
        if is_another_life and chat.id in self._with_messages and _only_greets(session, row.id):
            _start_over(session, row.id)
            row.started_at, row.seed = chat.started_at, chat.seed
        self._erased.open_chat(session, chat.id, row.id)
        draft = "" if self._erased.has_erased_in(chat.id) else chat.draft  # it may have been sent
        for name, value in columns(replace(chat, read_up_to=0, draft=draft)).items():
            if getattr(row, name) in {None, "", "[]"}:
                setattr(row, name, value)

    def _add_messages(
        self, session: Session, batch: Sequence[records.MessageRecord], files: Files
    ) -> None:
        sizes = {message: len(file.content) for message, file in files.items()}
        rows = [self._row(_inert(m)) | {"file_size": sizes.get(m.id)} for m in batch]
        read: dict[int, int] = {}
        for message, (row, found) in self._place(session, batch, rows):
            self._messages[message.id] = row
            self.new_messages += not found
            if not found and (file := files.get(message.id)):
                session.add(AttachmentRow(id=row, thumbnail=file.thumbnail, content=file.content))
            if found and found["privacy"] == Privacy.PRIVATE != message.privacy:
                self._withheld.add(message.id)
            if message.id <= self._read_up_to[message.chat_id]:
                read[message.chat_id] = max(row, read.get(message.chat_id, 0))
        for chat, last in read.items():
            stored = session.get_one(ChatRow, self._chats[chat])
            stored.read_up_to = max(stored.read_up_to, last)

    def _add_facts(self, session: Session, batch: Sequence[records.FactRecord]) -> None:
        batch = [
            fact
            if self._withheld.isdisjoint(fact.sources)
            else replace(fact, privacy=Privacy.PRIVATE)
            for fact in batch
        ]
        bare = [replace(f, replaced_by=None, category=f.category or Category.OTHER) for f in batch]
        for fact, (row, found) in self._place(session, batch, [*map(self._row, bare)]):
            self._facts[fact.id] = row
            if found:
                continue
            if not fact.category:
                self._old_facts.append(row)
            if fact.replaced_by:
                self._replaced_by.setdefault(fact.replaced_by, []).append(row)
            index.add_fact_words(session, row, fact.text)
            for source in set(_known(self._messages, fact.sources)):
                session.add(tables.SourceRow(fact_id=row, message_id=source))
            if fact.slot and fact.is_current:
                self._keep_newer(session, session.get_one(FactRow, row))
        for newer in self._replaced_by.keys() & self._facts.keys():
            for older in self._replaced_by.pop(newer):
                session.get_one(FactRow, older).replaced_by = self._facts[newer]
        session.flush()
        old_facts.complete(session.connection(), self._old_facts)

    def _keep_newer(self, session: Session, new: FactRow) -> None:
        """Where the two homes know different things, the older becomes history."""
        same_slot = select(FactRow).where(FactRow.chat_id == new.chat_id, FactRow.slot == new.slot)
        for other in session.exec(same_slot.where(col(FactRow.is_current))).all():
            if self._matchers[records.FactRecord].is_only_here(other.id):
                facts.end_older(new, other)

    def _add_requests(self, session: Session, batch: Sequence[records.RequestRecord]) -> None:
        batch = [
            replace(
                r, messages=_known(self._messages, r.messages), facts=_known(self._facts, r.facts)
            )
            for r in batch
        ]
        for request, (row, found) in self._place(session, batch):
            self._requests[request.id] = row
            if not found:
                pieces = request_bodies.store(session, request.body)
                session.get_one(tables.RequestRow, row).pieces = pieces

    def _add_alternatives(
        self, session: Session, batch: Sequence[records.AlternativeRecord]
    ) -> None:
        """A message that this home had already keeps the answers that it has here."""
        for each in batch:
            answered = self._messages.get(each.message_id, FORGOTTEN)
            is_new = self._matchers[records.MessageRecord].was_added(answered)
            if is_new and self._erased.takes(each, None):
                moved = replace(each, message_id=answered, why=self._why(each.why))
                session.add(tables.AlternativeRow(**columns(moved)))

    def _add_reminders(self, session: Session, batch: Sequence[records.ReminderRecord]) -> None:
        standing = [
            reminder
            for reminder in batch
            if reminder.rule or not _has_rung(session, self._chats[reminder.chat_id], reminder)
        ]
        rows = [
            self._row(replace(each, message_id=self._messages.get(each.message_id or FORGOTTEN)))
            for each in standing
        ]
        if standing:
            self._place(session, standing, rows)

    def _add_pings(self, session: Session, batch: Sequence[records.PingRecord]) -> None:
        old, new = list(self._messages), [0, *self._messages.values()]
        moved = [replace(p, after_message=new[bisect_right(old, p.after_message)]) for p in batch]
        self._place(session, moved)

    def _place(
        self, session: Session, batch: Sequence[R], rows: Sequence[Values] = ()
    ) -> list[tuple[R, Placement]]:
        """Stores the records as those rows, but for what was erased. Returns where each is."""
        matcher, rows = self._matchers[type(batch[0])], rows or [*map(self._row, batch)]
        found = matcher.find(session, rows)
        taken = [n for n, record in enumerate(batch) if self._erased.takes(record, found[n])]
        placed = matcher.place(session, [rows[n] for n in taken], [found[n] for n in taken])
        return [(batch[n], place) for n, place in zip(taken, placed, strict=True)]

    def _row(self, record: records.Record) -> dict[str, Any]:
        row = columns(record)
        if "chat_id" in row:
            row["chat_id"] = self._chats[row["chat_id"]]
        if isinstance(
            record, records.AccountRecord
        ):  # a new name, so that no file can claim a password
            row["secret_name"] = f"account {uuid.uuid4()}"
        return row

    def _why(self, why: Why) -> Why:
        return replace(
            why,
            answers=_known(self._messages, why.answers),
            recalled=_known(self._messages, why.recalled),
            facts=_known(self._facts, why.facts),
            requests=_known(self._requests, why.requests),
        )


def _known(ids: dict[int, int], old: Iterable[int]) -> tuple[int, ...]:
    return tuple(ids[each] for each in old if each in ids)


def _without_ids(why: Why) -> Why:
    return replace(why, answers=(), recalled=(), facts=(), requests=())


def _json(why: Why) -> str:
    return msgspec.json.encode(why).decode()


def _inert(message: records.MessageRecord) -> records.MessageRecord:
    """The message with no ids in it, and not to be answered at a start or sent to a phone."""
    is_waiting = message.reply_status is ReplyStatus.WAITING
    status = ReplyStatus.WAITING if is_waiting else ReplyStatus.DONE
    face = message.face if message.kind is Kind.USER else Face.DESK
    return replace(
        message, why=_without_ids(message.why), reply_to=None, reply_status=status, face=face
    )


def _only_greets(session: Session, chat: int) -> bool:
    said = select(MessageRow.id).where(MessageRow.chat_id == chat, MessageRow.kind != Kind.NOTICE)
    return session.exec(said.limit(1)).first() is None


def _start_over(session: Session, chat: int) -> None:
    """Drops what the persona made alone, so that the file's chat takes its place."""
    for table in (MessageRow, tables.DayRow, tables.MonthRow):
        session.exec(delete(table).where(col(table.chat_id) == chat))
    is_from_passport = (col(FactRow.origin) == Origin.PASSPORT) & ~col(FactRow.pinned)
    session.exec(delete(FactRow).where(col(FactRow.chat_id) == chat, is_from_passport))


def _has_rung(session: Session, chat: int, reminder: records.ReminderRecord) -> bool:
    rings = select(MessageRow.text).where(
        MessageRow.chat_id == chat, MessageRow.kind == Kind.REMINDER, MessageRow.at >= reminder.due
    )
    return any(reminder.what in text for text in session.exec(rings).all())
