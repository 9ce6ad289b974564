"""Writes an export's zip, a line at a time."""

import io
import stat
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec
from sqlmodel import Session

from companion import __version__
from companion.app.archive import layout, transcript
from companion.core.config.settings import text_with
from companion.core.disk.files import temporary_path
from companion.core.disk.paths import Home
from companion.core.disk.unnamed import unnamed_until_whole
from companion.core.errors import InputError, StorageError
from companion.core.runtime.clock import local
from companion.local.child import Child
from companion.store.archive import reading as stored
from companion.store.archive import records
from companion.store.queries import attachments, persona_files, personal_settings
from companion.store.schema.tables import MessageRow

LINES_PER_REPORT = 1000  # lines
LINES_PER_ATTACHMENT = 100  # a picture or a voice note takes about as long to write
_FIRST_ZIP_TIME = (1980, 1, 1, 0, 0, 0)


def write_export(
    session: Session,
    home: Home,
    path: Path,
    now: datetime,
    user: str,
    report: Callable[[float], None],
) -> int:
    """Exports one moment's state to `path`, and calls `report` with the fraction done.

    Returns how many pictures and voice notes were lost from the home, and so left out. If it
    fails or is killed, no part of it is left, and a file that was at `path` stays as it was.
    """
    try:
        _check_target(home, path)
        with (
            closing(Child("companion.core.disk.sweeper", str(temporary_path(path)))),
            unnamed_until_whole(path, home.export_note) as file,
            ZipFile(file, "w") as archive,
        ):
            return _Writer(session, archive, now, report).write(home, user)
    except OSError as error:
        raise StorageError(f"Cannot export to {path}: {error.strerror}.") from error


class _Writer:
    def __init__(
        self, session: Session, archive: ZipFile, now: datetime, report: Callable[[float], None]
    ) -> None:
        self._session, self._archive, self._now, self._report = session, archive, now, report
        self._written = self._next_report = 0
        self._total = 2 * stored.count(session, MessageRow) + 1  # as data, and in a transcript
        self._with_files = stored.with_files(session)
        self._total += LINES_PER_ATTACHMENT * len(self._with_files)

    def write(self, home: Home, user: str) -> int:
        manifest = {
            "format": layout.FORMAT,
            "version": layout.VERSION,
            "app_version": __version__,
            "exported_at": self._now,
        }
        # First, so that an export is still known for one when its end is cut off.
        self._add(layout.MANIFEST, [msgspec.json.format(msgspec.json.encode(manifest))], b"\n")
        lost = self._add_media()
        for kind, name in layout.FILES.items():
            self._add(name, stored.lines(self._session, kind, lost), b"\n")
        for line in list(stored.lines(self._session, records.ChatRecord)):
            chat = msgspec.json.decode(line, type=records.ChatRecord)
            said = stored.chat_messages(self._session, chat.id)
            name, lines = transcript.render(self._session, home, chat, user, said)
            self._add(f"{layout.TRANSCRIPTS}/{name}", map(str.encode, lines), b"\n")
        if personal := personal_settings.read(self._session):
            self._add(layout.SETTINGS, [text_with(home.settings, personal).encode()])
        elif home.settings.exists():
            self._add(layout.SETTINGS, [home.settings.read_bytes()])
        for name in persona_files.names(self._session, home.personas):
            content = persona_files.read(self._session, home.personas, name)
            self._add(f"{layout.PERSONAS}/{name}", [content or b""])
        return len(lost)

    def _add_media(self) -> list[int]:
        """Returns the messages whose files are missing or damaged."""
        lost = []
        for message in self._with_files:
            if path := layout.media_file(message.id, message.media):
                if content := attachments.content(self._session, message.id):
                    self._archive.writestr(self._entry(path, ZIP_STORED), content)
                else:
                    lost.append(message.id)
                self._count(LINES_PER_ATTACHMENT)
        return lost

    def _add(self, name: str, parts: Iterable[bytes], end: bytes = b"") -> None:
        entry = self._entry(name, ZIP_DEFLATED)
        raw = self._archive.open(entry, "w", force_zip64=name.endswith(".jsonl"))
        with io.BufferedWriter(raw) as file:
            for part in parts:
                self._count(1)
                file.write(part + end)

    def _entry(self, name: str, packing: int) -> ZipInfo:
        entry = ZipInfo(name, max(local(self._now).timetuple()[:6], _FIRST_ZIP_TIME))
        entry.compress_type, entry.external_attr = packing, (stat.S_IFREG | 0o600) << 16
        return entry

    def _count(self, lines: int) -> None:
        if self._written >= self._next_report:
            self._report(min(self._written / self._total, 0.99))
            self._next_report += LINES_PER_REPORT
        self._written += lines


def _check_target(home: Home, path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name one, such as companion.zip.")
    if path.resolve() in {own.resolve() for own in [*layout.own_files(home), home.lock]}:
        raise InputError(f"{path} is one of Companion's own files. Choose another name.")
