"""Saves the settings: in their file, but for the personal ones of a locked home."""

import asyncio
import contextlib
from collections.abc import Iterable
from pathlib import Path

from companion.core.config.settings import (
    PERSONAL,
    Settings,
    changed,
    normalized_key,
    save_settings,
)
from companion.core.errors import StorageError
from companion.core.runtime.threads import off_thread
from companion.store.database import Database
from companion.store.queries import personal_settings


class SettingsStore:
    """A personal setting is written to its new place before it leaves the old one."""

    def __init__(self, path: Path, database: Database) -> None:
        self._path = path
        self._database = database
        self._saving = asyncio.Lock()

    async def complete(self, from_file: Settings) -> Settings:
        """Adds those in the database, and moves any that are in the wrong place.

        One in the file counts for more: the user may have just written it there.
        """
        stored, written = await self._database.run(personal_settings.read), _personal(from_file)
        settings = changed(from_file, stored | written)
        if written if self._is_locked else stored:
            with contextlib.suppress(StorageError):  # a full disk must not lock the user out
                await self.save(settings, PERSONAL)
        return settings

    async def save(self, settings: Settings, keys: Iterable[str]) -> None:
        """Saves those keys."""
        keys = [normalized_key(key) for key in keys]
        is_personal = any(key in PERSONAL for key in keys)
        async with self._saving:
            if is_personal and self._is_locked:
                await self._database.run(personal_settings.replace, _personal(settings))
                blanked = changed(settings, dict.fromkeys(PERSONAL, ""))
                await off_thread(save_settings, self._path, blanked, keys)
                return
            stored = await self._database.run(personal_settings.read) if is_personal else {}
            await off_thread(save_settings, self._path, settings, [*keys, *stored])
            if stored:
                await self._database.run(personal_settings.replace, {})

    @property
    def _is_locked(self) -> bool:
        return self._database.file.key is not None


def _personal(settings: Settings) -> dict[str, str]:
    return {name: value for name in PERSONAL if (value := getattr(settings, name))}
