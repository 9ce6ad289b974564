"""Blocking operations on one SQLite file, plain or locked."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy
import sqlcipher3
from sqlalchemy import URL, Dialect, Engine, StaticPool, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.util import LRUCache
from sqlmodel import Session, create_engine

from companion.core.disk.cipher import Key
from companion.core.disk.paths import Home
from companion.core.errors import DamagedError, StorageError
from companion.store import pages
from companion.store.connection import Connection, log_size

_BUSY = "is in use by another program. Close that program"
# By SQLite's primary result code.
_CAUSES = {
    sqlcipher3.SQLITE_FULL: "cannot be saved, because the disk is full. Free some space",
    sqlcipher3.SQLITE_IOERR: "cannot be read or written. The disk may be full or failing",
    sqlcipher3.SQLITE_READONLY: "is read-only. Check its permissions",
    sqlcipher3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions",
    sqlcipher3.SQLITE_BUSY: _BUSY,
}
SYNCHRONOUS = "FULL"  # a stored message outlasts a power cut
_DAMAGE = {sqlcipher3.SQLITE_CORRUPT, sqlcipher3.SQLITE_NOTADB}
# The driver and `sqlcipher_export` tell these in words alone.
_UNCODED = {
    "Could not decode to UTF-8": sqlcipher3.SQLITE_CORRUPT,
    "database disk image is malformed": sqlcipher3.SQLITE_CORRUPT,
    "database or disk is full": sqlcipher3.SQLITE_FULL,
    "disk I/O error": sqlcipher3.SQLITE_IOERR,
    "attempt to write a readonly database": sqlcipher3.SQLITE_READONLY,
    "not a writable directory": sqlcipher3.SQLITE_READONLY,
    "unable to open database file": sqlcipher3.SQLITE_CANTOPEN,
}
# Each backup and long read has an engine of its own, and would compile its statements again.
_COMPILED: LRUCache[Any, Any] = LRUCache(500)


def with_journals(path: Path) -> list[Path]:
    """A database's path, and those of the files that SQLite keeps beside it."""
    return [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


def home_of(session: Session) -> Home:
    """The home in whose folder a session's database lies."""
    return Home(session.info["folder"])


@cache
def _dialect() -> Dialect:
    """The dialect of every engine. A compiled statement is reused only under the same one."""
    engine = create_engine("sqlite://", module=sqlcipher3.dbapi2, poolclass=StaticPool)
    engine.connect().close()  # the first connection tells it what this SQLite can do
    engine.dispose()
    return engine.dialect


@dataclass(frozen=True)
class DatabaseFile:
    """One SQLite file and its key: the live database, a backup or a working copy."""

    path: Path
    key: Key | None = None
    is_temporary: bool = False  # then nothing waits for the disk

    def engine(self) -> Engine:
        """Makes an engine of one connection, which opens when it is first needed."""
        engine = Engine(
            StaticPool(lambda: self._connect(), dialect=_dialect()),
            _dialect(),
            URL.create("sqlite"),
            execution_options={"compiled_cache": _COMPILED},
            hide_parameters=True,  # the user's words stay out of error messages
        )

        @event.listens_for(engine, "begin")
        def begin(connection: sqlalchemy.Connection) -> None:
            connection.exec_driver_sql("BEGIN")

        return engine

    @contextlib.contextmanager
    def session(self) -> Iterator[Session]:
        """Runs one transaction, on a connection of its own."""
        engine = self.engine()
        try:
            with self.transaction(engine) as session:
                yield session
        finally:
            engine.dispose()

    @contextlib.contextmanager
    def transaction(self, engine: Engine) -> Iterator[Session]:
        """Runs one transaction on `engine`, and checks the file for damage if that fails."""
        try:
            info = {"folder": self.path.parent}
            with self.named_failures(), Session(engine, info=info) as session, session.begin():
                yield session
        except StorageError:
            raise
        except Exception:  # a damaged row looks like a bug, or like a badly written passport
            self.check()
            raise

    @contextlib.contextmanager
    def connected(self) -> Iterator[Connection]:
        """Yields a connection of its own, for plain SQL."""
        with self.named_failures(), contextlib.closing(self._connect()) as connection:
            yield connection

    def execute(self, statement: str) -> list[Any]:
        """Runs one statement outside any transaction, on a connection of its own."""
        with self.connected() as connection:
            return list(connection.execute(statement))

    def has_table(self, name: str) -> bool:
        return bool(self.execute(f'PRAGMA table_info("{name}")'))

    def create(self) -> None:
        """Makes an empty file that only its owner can read, unless there is one."""
        with self.named_failures():
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its other files the same mode

    def opens(self) -> bool:
        """Whether the first page can be read. False if the key is wrong, or the page damaged."""
        # Under a wrong key, closing must not move a crash's log into the file.
        is_read_only = log_size(self.path) > 0
        try:
            with self.named_failures(), contextlib.closing(self._connect(is_read_only)) as reading:
                return bool(reading.execute("PRAGMA schema_version").fetchall())
        except DamagedError:
            return False

    def check(self) -> None:
        """Reads every page, and raises `DamagedError` if one is bad.

        A plain page has no checksum, so its rows are compared with the indexes too.
        """
        if self.execute(f"PRAGMA {'quick' if self.key else 'integrity'}_check(1)") != [("ok",)]:
            raise self.damaged()

    def copy_to(self, other: "DatabaseFile", *, shrinks: bool = False) -> None:
        """Copies one moment's state to `other`, which is new or empty and may have any key.

        This file is checked before, and the copy after. With `shrinks`, it is as after `vacuum`.
        """
        self.check()
        other.create()
        with other.named_failures(), contextlib.closing(self._connect()) as connection:
            key = other.key.literal if other.key else ""
            connection.execute("PRAGMA foreign_keys = OFF")  # tables are copied in any order
            connection.execute("ATTACH ? AS other KEY ?", (str(other.path), key))
            connection.execute("PRAGMA other.auto_vacuum = " + ("FULL" if shrinks else "NONE"))
            connection.execute(f"PRAGMA other.synchronous = {other._synchronous}")
            connection.executescript("BEGIN; SELECT sqlcipher_export('other'); COMMIT")
        if shrinks:
            with other.named_failures(), other.path.open("r+b") as file:
                count = other.path.stat().st_size // pages.PAGE_SIZE
                pages.zero_unused(file, other.key, range(1, count + 1))
        other.check()

    def shrinks(self) -> bool:
        """Whether the file gives space back as rows are deleted, which it does after `vacuum`."""
        return self.execute("PRAGMA auto_vacuum") == [(1,)]

    def vacuum(self) -> None:
        """Rewrites the whole file, so that no deleted bytes are left in it.

        SQLite's temporary copy goes beside it, under its key: memory cannot hold years of chat.
        """
        self.check()  # VACUUM would write over damage, and SQLCipher call it a lack of memory
        folder = str(self.path.parent).replace("'", "''")
        with self.connected() as connection:
            # The folder holds for the whole process, but no other connection has temporary files.
            connection.execute(f"PRAGMA temp_store_directory = '{folder}'")
            connection.executescript("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = FULL; VACUUM")

    def empty_log(self) -> None:
        """Moves the write-ahead log into the file. No other connection may be open."""
        if log_size(self.path):
            self.execute("PRAGMA schema_version")  # closing does it
        if log_size(self.path):
            self.execute("PRAGMA wal_checkpoint(PASSIVE)")  # names the cause, if it is the disk
            with self.named_failures():
                self.path.open("r+b").close()
            raise StorageError(f"The database {self.path} {_BUSY}.")

    def delete(self) -> None:
        with self.named_failures():
            for path in filter(Path.exists, reversed(with_journals(self.path))):
                path.unlink()

    @contextlib.contextmanager
    def named_failures(self) -> Iterator[None]:
        """Turns errors of the disk and of SQLite into a `StorageError` that the user can act on."""
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"Cannot write {error.filename or self.path}: {error.strerror}."
            ) from error
        except (DBAPIError, sqlcipher3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            code = next((c for words, c in _UNCODED.items() if str(cause).startswith(words)), code)
            if code in _DAMAGE:
                raise self.damaged() from error
            if code not in _CAUSES:
                raise
            raise StorageError(f"The database {self.path} {_CAUSES[code]}.") from error

    def damaged(self) -> DamagedError:
        return DamagedError(f"The database {self.path} is damaged")

    @property
    def _synchronous(self) -> str:
        return "OFF" if self.is_temporary else SYNCHRONOUS

    def _connect(self, is_read_only: bool = False) -> Any:
        return Connection(
            self.path, self.key, synchronous=self._synchronous, is_read_only=is_read_only
        )
