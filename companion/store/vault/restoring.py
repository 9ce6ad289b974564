"""Putting a backup in the database's place, while nothing has the database open."""

import contextlib
from datetime import datetime
from pathlib import Path

from sqlmodel import select, update

from companion.core.disk.backups import BackupReason, backups_in
from companion.core.disk.paths import Home
from companion.core.errors import DamagedError, StorageError
from companion.store.database_file import DatabaseFile, with_journals
from companion.store.media_folder import MediaFolder
from companion.store.queries import (
    erased,
    erasure,
    messages,
    persona_files,
    personal_settings,
    reminders,
    requests,
    telegram,
)
from companion.store.schema import upgrade
from companion.store.schema.tables import ContactRow, TelegramLinkRow
from companion.store.vault import backing_up, packing, unpacking
from companion.store.vault.copying import working_copy
from companion.store.vault.scrubbing import BackupScrubber, FindRelated
from companion.store.vault.setting_aside import set_aside


def restore(
    home: Home, live: DatabaseFile, backup: Path, find_related: FindRelated, now: datetime
) -> None:
    """Replaces the live database with a backup.

    What it replaces becomes a backup itself or, if it is damaged, is set aside.
    """
    if not is_database_missing(home):
        _finish_pending_scrubs(home, live, find_related, now)
    if not backup.exists():
        raise DamagedError(f"The backup {backup} is gone")
    packing.check(source := DatabaseFile(backup, live.key))
    if is_sound := _is_sound(home, live):
        backing_up.take(home, live, now, BackupReason.RESTORE)
    with working_copy(home, source, live.path) as copy:
        unpacking.unpack(home, source, live if is_sound else None, copy)
        with copy.session() as session:  # that phone may be lost by now
            session.exec(update(TelegramLinkRow).values(owner=None))
        if is_sound:
            _keep_what_has_happened(live, copy, now)
        _continue_ids(home, copy)
        if is_sound:
            persona_files.move_in(live, home.personas)  # the backup brings its own
            live.empty_log()  # or SQLite would play it over the backup
        else:
            set_aside(home, _database_and_personas(home), now)


def start_afresh(home: Home, now: datetime) -> None:
    """Sets the database, personas, media and backups aside. It needs no key, and loses nothing."""
    backups = [backup.path for backup in backups_in(home)]
    set_aside(
        home, [*_database_and_personas(home), *backups, *MediaFolder(home.media).files()], now
    )


def is_database_missing(home: Home) -> bool:
    """Whether there are backups but no database. A new, empty one must not take its place."""
    is_there = home.database.exists() and home.database.stat().st_size > 0
    return not is_there and bool(backups_in(home))


def _is_sound(home: Home, live: DatabaseFile) -> bool:
    with contextlib.suppress(DamagedError):
        if not is_database_missing(home):
            live.check()
            return True
    return False


def _finish_pending_scrubs(
    home: Home, live: DatabaseFile, find_related: FindRelated, now: datetime
) -> None:
    with contextlib.suppress(DamagedError):
        with live.session() as session:
            pending = erasure.pending(session) if upgrade.is_current(session, live.path) else []
        if pending:
            BackupScrubber(home, live, find_related).run(pending, now)


def _continue_ids(home: Home, copy: DatabaseFile) -> None:
    """Has the copy's ids go on from the highest in any backup, so that none means two things."""
    highest: dict[str, int] = {}
    for path in [copy.path, *(each.path for each in backups_in(home))]:
        with contextlib.suppress(StorageError):
            for table, last in backing_up.last_ids(DatabaseFile(path, copy.key)).items():
                highest[table] = max(last, highest.get(table, 0))
    with copy.session() as session:
        execute = session.connection().exec_driver_sql
        for table, last in highest.items():
            execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
            execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))


def _keep_what_has_happened(live: DatabaseFile, copy: DatabaseFile, now: datetime) -> None:
    """Carries over to the copy what a restore does not turn back.

    It must not ring a reminder twice, hide that a server was contacted, change phones or settings,
    or let an import bring back what was erased.
    """
    with live.session() as present, copy.session() as past:
        if not upgrade.is_current(present, live.path):
            return
        standing = {each.id: each.due for each in reminders.every(present)}
        for reminder in reminders.every(past):
            # One that an earlier restore took back, with its message, has not rung.
            is_known = reminder.id in standing or messages.by_ids(present, [reminder.source or 0])
            if is_known and reminder.due.at <= now:
                reminders.move(past, reminder.id, standing.get(reminder.id))
        for contact in present.exec(select(ContactRow)):
            past.merge(ContactRow(**contact.model_dump()))
        requests.carry_over(present, past)
        telegram.carry_over(present, past)
        erased.carry_over(present, past)
        personal_settings.replace(past, personal_settings.read(present))


def _database_and_personas(home: Home) -> list[Path]:
    return [*with_journals(home.database), *persona_files.in_folder(home.personas)]
