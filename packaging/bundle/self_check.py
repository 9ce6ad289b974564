"""Runs inside each new bundle, so that what PyInstaller missed fails the build, not a user."""

import importlib
import importlib.metadata
import pkgutil
import zoneinfo

import companion
from companion.local.llama_worker import load_backends


def main() -> None:
    for module in pkgutil.walk_packages(companion.__path__, "companion."):
        if module.name != "companion.__main__" and ".migrations." not in module.name:
            importlib.import_module(module.name)
    zoneinfo.reset_tzpath([])  # as on Windows, which has no zones of its own
    zoneinfo.ZoneInfo("America/Santiago")
    if not [point.load() for point in importlib.metadata.entry_points(group="keyring.backends")]:
        raise SystemExit("The keyring has no backends.")
    if not load_backends():
        raise SystemExit("llama.cpp has no backend for this processor.")


if __name__ == "__main__":
    main()
