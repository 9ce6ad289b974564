"""A connection to SQLite that leaves no copy of a deleted row in the database's file.

Every changed page passes through the write-ahead log. Only the last connection to close moves the
log into the file, and it zeroes the unused space of those pages before it lets the log go. So the
cost follows what was changed, and after a crash the log is played, and the work done, again.
"""

import contextlib
import threading
from collections import Counter
from pathlib import Path

import sqlcipher3

from companion.core.disk.cipher import Key
from companion.store import pages

_open: Counter[Path] = Counter()
_counting = threading.RLock()


def log_path(path: Path) -> Path:
    return Path(f"{path}-wal")


def log_size(path: Path) -> int:
    try:
        return log_path(path).stat().st_size
    except OSError:
        return 0


def count_open(path: Path) -> int:
    """How many connections this process has to a database."""
    return _open[path]


class Connection(sqlcipher3.Connection):  # type: ignore[misc]  # the driver has no types
    """A connection with the app's key and settings, and no transactions of the driver's own."""

    def __init__(
        self, path: Path, key: Key | None, *, synchronous: str, is_read_only: bool = False
    ) -> None:
        address = f"{path.absolute().as_uri()}?mode=ro" if is_read_only else path
        # No isolation level: the driver's own transactions would leave schema changes out.
        super().__init__(address, isolation_level=None, check_same_thread=False, uri=is_read_only)
        self._path, self._key, self._is_read_only, self._is_open = path, key, is_read_only, True
        with _counting:
            _open[path] += 1
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.execute("PRAGMA cipher_log_level = NONE")  # or a wrong key fills stderr
            if key:
                self.execute(f'PRAGMA key = "{key.literal}"')
            for pragma in (
                "foreign_keys = ON",
                f"synchronous = {synchronous}",
                "secure_delete = ON",
                "wal_autocheckpoint = 0",
                f"max_page_count = {pages.MAX_PAGES}",
            ):
                self.execute(f"PRAGMA {pragma}").close()
            on_failure.pop_all()

    def close(self) -> None:
        with _counting, contextlib.ExitStack() as afterwards:
            if not self._is_open:
                return
            self._is_open = False
            _open[self._path] -= 1
            if not _open[self._path]:
                del _open[self._path]
                try:
                    if not self._is_read_only and log_size(self._path):
                        self._empty_log(afterwards)
                except (sqlcipher3.Error, OSError):
                    self._keep_log(afterwards)
            super().close()

    def _empty_log(self, afterwards: contextlib.ExitStack) -> None:
        self.rollback()
        self.execute("PRAGMA busy_timeout = 0").close()
        version = self.execute("PRAGMA data_version").fetchall()
        [(is_busy, frames, moved)] = self.execute("PRAGMA wal_checkpoint(PASSIVE)")
        if is_busy or moved < frames:  # another program is reading
            return
        self.execute("BEGIN IMMEDIATE")  # and none may write, or have written since
        if self.execute("PRAGMA data_version").fetchall() != version:
            return
        # Closing any descriptor of a file drops the POSIX locks that SQLite holds on it.
        file = afterwards.enter_context(self._path.open("r+b", buffering=0))
        pages.zero_unused(file, self._key, pages.in_log(log_path(self._path), frames))
        self.execute("ROLLBACK")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def _keep_log(self, afterwards: contextlib.ExitStack) -> None:
        """Leaves the log for the next connection to play. It may be all that mends a torn page.

        SQLite deletes it as the last connection closes, unless that one is read-only.
        """
        with contextlib.suppress(sqlcipher3.Error):
            last = Connection(self._path, self._key, synchronous="OFF", is_read_only=True)
            afterwards.callback(last.close)
            last.execute("PRAGMA schema_version").fetchall()
