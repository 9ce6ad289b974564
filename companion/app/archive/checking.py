"""Validates all of an export before any of it is used."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from companion.app.archive import layout
from companion.app.archive.media_files import attachment_of
from companion.app.archive.reading import ExportFile, InvalidExportError, bad_line, one_line
from companion.core.config import settings
from companion.core.disk.decoding import decode
from companion.core.domain.classification import REACTION_LANGUAGES
from companion.core.domain.life import ScheduleEntry
from companion.core.domain.reminders import ELAPSED, Due
from companion.core.errors import InputError
from companion.core.language.hours import DAY, read_hours
from companion.core.runtime.clock import YEARS, zone_names
from companion.persona.library import passport_from
from companion.store.archive import records
from companion.store.queries.erased import Mark
from companion.store.queries.persona_files import PASSPORT, is_persona_file
from companion.tools.accounts import MAX_ACCOUNTS
from companion.tools.reminders.recurrence import following

MAX_ROWS: dict[type, int] = {
    records.ChatRecord: 5000,
    records.AccountRecord: MAX_ACCOUNTS,
    records.ReminderRecord: 10_000,
}

_WEEKDAY = "(-1|[1-5])?(MO|TU|WE|TH|FR|SA|SU)"
_RULE = re.compile(
    r"FREQ=(MINUTE|HOUR|DAI|WEEK|MONTH|YEAR)LY(;INTERVAL=[1-9][0-9]{0,5})?"
    rf"(;BYDAY={_WEEKDAY}(,{_WEEKDAY}){{0,6}})?(;BYMONTH=([1-9]|1[0-2]))?"
    r"(;BYMONTHDAY=(-1|[1-9]|[12][0-9]|3[01]))?(;BYHOUR=[0-9]{1,2};BYMINUTE=[0-9]{1,2})?"
)


class ExportValidator:
    """Checks an export's records and personas, and raises `InvalidExportError` at a bad one.

    Give it the kinds of record in the order of `layout.FILES`.
    """

    def __init__(self, file: ExportFile) -> None:
        self._file = file
        self.chats: dict[int, records.ChatRecord] = {}
        self.chats_with_messages: set[int] = set()
        self.erased: dict[int, Counter[Mark]] = defaultdict(Counter)
        self._keys: set[str] = set()
        self._lines: Counter[type] = Counter()
        self._last_ids: Counter[type] = Counter()

    def rows(self, batch: Sequence[records.Record]) -> None:
        """Checks a batch of records."""
        for record in batch:
            self._lines[kind := type(record)] += 1
            try:
                self._check_place(record)
                self._check_meaning(record)
            except (ValueError, InputError, RecursionError) as error:
                raise bad_line(kind, self._lines[kind], error) from error

    def personas(self) -> str:
        """Checks that each chat's personas can be loaded, and returns the name of the first."""
        keys = dict.fromkeys(key for chat in self.chats.values() for key in chat.personas)
        _require(keys, "it holds no chat", InvalidExportError)
        passports: dict[str, bytes | None] = dict.fromkeys(keys)
        for name in self._file.persona_files():
            content = self._file.read(f"{layout.PERSONAS}/{name}")
            if (key := name.removesuffix(PASSPORT)) in keys:
                passports[key] = content
        try:
            folder = Path(layout.PERSONAS)
            names = [passport_from(key, own, folder).name for key, own in passports.items()]
        except InputError as error:
            raise InvalidExportError(
                f"a persona is missing or damaged: {one_line(str(error))}"
            ) from error
        return names[0]

    def _check_place(self, record: Any) -> None:
        kind = type(record)
        if limit := MAX_ROWS.get(kind):
            _require(self._lines[kind] <= limit, f"the limit is {limit:,} lines")
        if hasattr(record, "id"):
            _require(record.id > self._last_ids[kind], "its id is not above the one before")
            self._last_ids[kind] = record.id
        if hasattr(record, "chat_id"):
            _require(record.chat_id in self.chats, "its chat is not in the export")
        for name in ("at", "said_at", "due", "started_at", "day", "first_day"):
            _check_year(getattr(record, name, None))

    def _check_meaning(self, record: records.Record) -> None:
        match record:
            case records.MessageRecord():
                attachment_of(self._file, record)
                self.chats_with_messages.add(record.chat_id)
            case records.ChatRecord():
                _require(record.persona not in self._keys, "an earlier chat has the same key")
                for key in record.personas:
                    _require(is_persona_file(f"{key}.json"), "a key is not a file's name")
                self.chats[record.id] = record
                self._keys.add(record.persona)
            case records.ErasedImportRecord():
                self.erased[record.chat_id][record.at, record.kind] += 1
            case records.RequestRecord():
                _require(isinstance(json.loads(record.body), dict), "its body is not an object")
            case records.DayRecord():
                read_hours(record.sleep)
                _check_entries(record.plans)
            case records.MonthRecord():
                _check_entries(occasion.entry for occasion in record.outline.occasions)
            case records.ReminderRecord():
                _check_year(datetime.fromisoformat(record.wall))
                for day in record.skipped.split():
                    _check_year(date.fromisoformat(day))
                is_known = record.anchor in {"", ELAPSED} or record.anchor in zone_names()
                _require(is_known, "its time zone is unknown")
                _require(record.language in REACTION_LANGUAGES, "its language is unknown")
                _require(not record.rule or _repeats(record), "its rule is not one that can ring")


def settings_in(file: ExportFile) -> settings.Settings:
    """The export's settings, or the defaults if it has none."""
    if not file.has(layout.SETTINGS):
        return settings.Settings()
    content = file.read(layout.SETTINGS, settings.MAX_BYTES)
    try:
        written = settings.parse_toml(decode(content), layout.SETTINGS)
        return settings.changed(settings.Settings(), written)
    except (ValueError, InputError) as error:
        raise InvalidExportError(f"its {layout.SETTINGS} is wrong: {one_line(error)}") from error


def _repeats(reminder: records.ReminderRecord) -> bool:
    try:
        due = Due(reminder.due, reminder.rule)
        return bool(_RULE.fullmatch(due.rule) and following(due, due.at))
    except (StopIteration, OverflowError):
        return False


def _check_year(when: date | None) -> None:
    # A year's slack below, for a first moment that is still in the year before in another zone.
    if when and not YEARS.start - 1 <= when.year <= YEARS.stop:
        raise ValueError(f"the year {when.year} is out of range")


def _check_entries(entries: Iterable[ScheduleEntry]) -> None:
    for entry in entries:
        _require(0 <= entry.start <= DAY and 0 <= entry.end <= DAY, "a plan is outside its day")


def _require(truth: object, cause: str, error: type[Exception] = ValueError) -> None:
    if not truth:
        raise error(cause)
