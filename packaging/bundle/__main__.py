"""Freezes the app, checks it, and packs it for this system."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bundle import linux, macos, windows
from bundle.contents import DIST, ICON, ROOT, WORK
from bundle.notices import notices

FROZEN = WORK / "frozen"
HEIC = ROOT / "tests" / "support" / "samples" / "sideways.heic"
SYSTEMS = {  # how each is packed, and its program for a terminal
    "linux": (linux.package, "Companion/companion"),
    "darwin": (macos.package, "Companion.app/Contents/MacOS/companion"),
    "win32": (windows.package, "Companion/companion-cli.exe"),
}


def prepare() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        windows.require_compiler()
    if sys.platform == "linux":
        linux.require_packages()
    of_system = linux.licences() if sys.platform == "linux" else []
    (WORK / "NOTICES.txt").write_text(notices(of_system), "utf-8")
    draw_icon(WORK / "icon.png")


def draw_icon(picture: Path) -> None:
    """PyInstaller makes the .ico or .icns from it."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(str(picture)):
        raise SystemExit(f"companion: Cannot draw {ICON}: {reader.errorString()}")


def freeze() -> None:
    recipe = Path(__file__).with_name("companion.spec")
    options = ["--noconfirm", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={FROZEN}"]
    subprocess.run([sys.executable, "-P", "-m", "PyInstaller", *options, recipe], check=True)


def check(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"COMPANION_HOME": folder, "COMPANION_MODELS": folder}
        # The second makes a database, which takes every migration.
        for arguments in (
            ["-P", "-m", "bundle.self_check", str(HEIC)],
            ["export", f"{folder}/export.zip"],
        ):
            subprocess.run([program, *arguments], env=environment, cwd=folder, check=True)


def main() -> None:
    argparse.ArgumentParser(prog="launch.py bundle", description=__doc__).parse_args()
    if sys.platform not in SYSTEMS:
        raise SystemExit(f"companion: There is no bundle for {sys.platform}.")
    package, program = SYSTEMS[sys.platform]
    os.umask(0o022)  # other users have to read what is installed
    prepare()
    print("\n== Freezing", flush=True)
    freeze()
    print("\n== Checking", flush=True)
    check(FROZEN / program)
    print("\n== Packing", flush=True)
    DIST.mkdir(exist_ok=True)
    package(FROZEN, DIST)
    for made in sorted(DIST.iterdir()):
        print(f"{made}  {made.stat().st_size / 1e6:.0f} MB")


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"companion: {Path(error.cmd[0]).name} failed; its reason is above.")
