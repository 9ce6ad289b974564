"""Decides what an import leaves out, because this home has erased it since the export."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from sqlmodel import Session

from companion.core.domain.memories import Origin
from companion.core.domain.messages import Kind
from companion.core.runtime.clock import local
from companion.store.archive import records
from companion.store.archive.matching import Values
from companion.store.queries import erased


class ErasedFilter:
    """Judges an export's records in the order that they are stored. All ids are the export's.

    `erased_before` holds the export's own marks, by chat. It lacks what they stand for already.
    """

    def __init__(self, erased_before: Mapping[int, Counter[erased.Mark]]) -> None:
        self._erased_before = erased_before
        self.messages_left_out = 0
        self._marks: dict[int, Counter[erased.Mark]] = {}
        self._outdated: set[int] = set()  # messages that were erased or reworded
        self._set_reminders: set[int] = set()  # messages that set one which is gone
        self._outdated_chats: set[int] = set()

    def open_chat(self, session: Session, chat: int, here: int) -> None:
        self._marks[chat] = erased.in_chat(session, here) - self._erased_before.get(chat, Counter())

    def has_erased_in(self, chat: int) -> bool:
        return bool(self._marks[chat])

    def takes(self, record: records.Record, found: Values | None) -> bool:
        """Whether to keep a record. `found` is its match in this home."""
        match record:
            case records.MessageRecord():
                return self._takes_message(record, found)
            case _ if found:
                return True
            case records.FactRecord():
                return self._takes_fact(record)
            case records.ReminderRecord():
                return self._takes_reminder(record)
            # Nothing says what these repeat.
            case records.DayRecord() | records.MonthRecord():
                return record.chat_id not in self._outdated_chats
            case records.RequestRecord() | records.AlternativeRecord():
                return not self._outdated_chats
        return True

    def _takes_message(self, message: records.MessageRecord, found: Values | None) -> bool:
        marks, mark = self._marks[message.chat_id], (message.at, message.kind)
        if marks[message.at, erased.REMINDER]:
            self._set_reminders.add(message.id)
        if found:
            is_outdated = found["is_edited"] and found["text"] != message.text
        elif is_outdated := marks[mark] > 0:
            marks[mark] -= 1  # others may have been said at the same moment
        elif message.kind is not Kind.USER:  # a reply that was replaced before the erasure
            is_outdated = not self._outdated.isdisjoint(message.why.answers)
        if is_outdated:
            self._outdated.add(message.id)
            self._outdated_chats.add(message.chat_id)
            self.messages_left_out += not found
        return bool(found) or not is_outdated

    def _takes_fact(self, fact: records.FactRecord) -> bool:
        is_marked = self._marks[fact.chat_id][fact.said_at, erased.FACT] > 0
        if fact.origin is Origin.PASSPORT or (
            not is_marked and self._outdated.isdisjoint(fact.sources)
        ):
            return True
        self._outdated_chats.add(fact.chat_id)
        return False

    def _takes_reminder(self, reminder: records.ReminderRecord) -> bool:
        if source := reminder.message_id:
            return source not in self._set_reminders and source not in self._outdated
        gone = (at for at, kind in self._marks[reminder.chat_id] if kind == erased.REMINDER)
        return not any(_is_a_time_of(reminder, at) for at in gone)


def _is_a_time_of(reminder: records.ReminderRecord, at: datetime) -> bool:
    if not reminder.rule:
        return at == reminder.due
    return at >= reminder.due and local(at).time() == local(reminder.due).time()
