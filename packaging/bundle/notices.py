"""The licences of everything that a bundle carries, in one file."""

import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from bundle.contents import ROOT, libraries

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = """Companion uses Qt and PySide6 unchanged, under the GNU LGPL version 3, which follows with
the GPL that it refers to. They are separate files in the folder named PySide6, and you may replace
them with your own builds. Their source is at https://download.qt.io/official_releases/ and the
notices of the code inside Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html"""


def notices(of_system: Iterable[tuple[str, Path]] = ()) -> str:
    python = [
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
    ]
    sections = [
        ("Companion", _read([ROOT / "LICENSE"])),
        ("Qt", f"{_QT}\n\n{_read(Path(__file__).with_name('licences').iterdir())}"),
        (f"Python {sys.version.split()[0]}", _read(filter(Path.exists, python))),
        *((name, _read([path])) for name, path in of_system),
        *sorted(_libraries()),
    ]
    return "\n\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}" for title, text in sections)


def _libraries() -> Iterator[tuple[str, str]]:
    for library in libraries().values():
        about = library.metadata
        named = about.get_all("License-Expression") or about.get_all("License") or []
        files = [
            Path(file.locate())
            for file in library.files or []
            if _LICENCE.search(file.name) and file.suffix not in {".py", ".pyc"}
        ]
        yield f"{library.name} {library.version}", "\n\n".join([*named, _read(files)])


def _read(paths: Iterable[Path]) -> str:
    return "\n\n".join(path.read_text("utf-8", "replace") for path in sorted(paths))
