"""Turns a backup of any schema into a database that today's queries can use."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from sqlmodel import Session

from companion.core.disk.paths import Home
from companion.core.errors import DamagedError
from companion.store.database_file import DatabaseFile
from companion.store.queries import erasure, index
from companion.store.schema import upgrade
from companion.store.vault import media, packing
from companion.store.vault.copying import require_room, size_of, working_copy

_COPY_INDEX = """
BEGIN;
INSERT INTO passage SELECT passage.* FROM live.passage
    JOIN live.message AS present USING (id) JOIN main.message AS past USING (id)
    WHERE (past.text, past.media) = (present.text, present.media);
INSERT INTO message_words (rowid, words)
    SELECT rowid, words FROM live.message_words WHERE +rowid IN (SELECT id FROM main.passage);
UPDATE fact SET vector = present.vector FROM live.fact AS present
    WHERE (present.id, present.text) = (fact.id, fact.text);
COMMIT;
"""


def unpacked_path(home: Home) -> Path:
    return home.folder / "unpacked.db"


def unpack(home: Home, backup: DatabaseFile, live: DatabaseFile | None, copy: DatabaseFile) -> None:
    """Writes a backup to `copy` at today's schema, with its search index.

    The home lends what it has of the index and the media. The indexer can make the rest.
    """
    _unpack_rows(home, backup, live, copy)
    with contextlib.suppress(DamagedError):
        if live and is_current(live) and packing.is_packed(backup):
            _copy_index(live, copy)
    with copy.session() as session:
        index.fill_gaps(session)


@contextlib.contextmanager
def reading(home: Home, backup: DatabaseFile, live: DatabaseFile) -> Iterator[Session]:
    """Yields a session on a backup at its own schema, to look for what the home has lost.

    Unless it has such messages or facts, its long tables stay packed, and so look empty.
    """
    if packing.has_blocks(backup) and has_more_than(backup, live):
        with _temporary(home, backup) as copy:
            packing.unpack(backup, copy)
            with copy.session() as session:
                yield session
    else:
        with backup.session() as session:
            yield session


def rewrite(
    home: Home, backup: DatabaseFile, live: DatabaseFile, change: Callable[[Session], bool]
) -> None:
    """Replaces a backup with one in today's format, after `change` has worked on a copy of it.

    That copy has no search index. If the backup has today's format already and `change` returns
    False, it is left as it is.
    """
    with _temporary(home, backup) as copy:
        _unpack_rows(home, backup, live, copy)
        with copy.session() as session:
            is_changed = change(session)
        if is_changed or not is_in_todays_format(backup):
            with working_copy(home, backup, backup.path) as packed:
                packing.pack(copy, packed)


def has_more_than(backup: DatabaseFile, live: DatabaseFile) -> bool:
    """Whether a backup has messages or facts that the home lacks, without unpacking it."""
    held = {table: packing.values(backup, table, "id") for table in ("message", "fact")}
    try:
        return any(ids - packing.values(live, table, "id") for table, ids in held.items())
    except DamagedError:
        return True


def is_in_todays_format(backup: DatabaseFile) -> bool:
    return is_current(backup) and packing.is_packed(backup)


def is_current(file: DatabaseFile) -> bool:
    """Whether a database has today's schema."""
    with file.session() as session:
        return upgrade.is_current(session, file.path)


def _unpack_rows(
    home: Home, backup: DatabaseFile, live: DatabaseFile | None, copy: DatabaseFile
) -> None:
    packing.unpack(backup, copy)
    with copy.session() as session:
        upgrade.migrate(session, backup.path)
        erasure.clear(session, erasure.pending(session))  # they were applied long since
    with contextlib.suppress(DamagedError):
        if live and is_current(live):
            media.share_files(home, live, copy)


@contextlib.contextmanager
def _temporary(home: Home, backup: DatabaseFile) -> Iterator[DatabaseFile]:
    copy = DatabaseFile(unpacked_path(home), backup.key, is_temporary=True)
    try:
        copy.delete()
        require_room(home, size_of(backup))
        yield copy
    finally:
        copy.delete()


def _copy_index(live: DatabaseFile, copy: DatabaseFile) -> None:
    # The first connection is counted as open, which an attached file is not.
    with live.connected(), copy.connected() as connection:
        key = live.key.literal if live.key else ""
        connection.execute("ATTACH ? AS live KEY ?", (str(live.path), key))
        connection.executescript(_COPY_INDEX)
