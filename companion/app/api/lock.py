"""The passphrase: asking for it at a start, and setting, changing and removing it."""

import contextlib
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from companion.cloud.keys import UNLOCK_SECONDS, KeyringError, Keys
from companion.core.config.settings import PERSONAL, GetSettings
from companion.core.disk.cipher import Key
from companion.core.disk.paths import Home
from companion.core.errors import InputError, LockedError, StorageError
from companion.core.events import Events, StatusChanged
from companion.core.runtime.threads import off_thread
from companion.store.vault.unlocking import KeyFinder
from companion.store.vault.vault import Vault

SHORTEST, LONGEST = 8, 1000
WRONG = "That is not the passphrase."

# It is told how many tries have failed, and raises to give up.
AskPassphrase = Callable[[int], Awaitable[str]]


def keyring_entry(salt: bytes) -> str:
    """The name of the entry for a key. The passphrase may be used elsewhere, so it is not kept."""
    return f"lock:{salt.hex()}"


async def unlock(home: Home, ask: AskPassphrase | None, *, is_remembered: bool) -> Key | None:
    """Gets the home's key from the keyring or the user. None if the home is not locked."""
    finder = await off_thread(KeyFinder, home)
    if not finder.salts:
        return None
    key = await _remembered(finder) if is_remembered else None
    failures = 0
    while not key:
        if not ask:
            raise LockedError(f"The home {home.folder} is locked, and needs its passphrase.")
        key = await off_thread(finder.key_from, await ask(failures))
        failures += 1
    return key


async def _remembered(finder: KeyFinder) -> Key | None:
    for salt in finder.salts:
        with contextlib.suppress(KeyringError, ValueError):  # the passphrase is asked for instead
            if secret := await Keys().find(keyring_entry(salt), UNLOCK_SECONDS):
                key = Key(salt, bytes.fromhex(secret))
                return key if await off_thread(finder.fits, key) else None
    return None


class Lock:
    """Sets, changes, remembers and removes the passphrase of an open home."""

    def __init__(
        self,
        vault: Vault,
        events: Events,
        settings: GetSettings,
        change_settings: Callable[[Mapping[str, Any]], Awaitable[None]],
    ) -> None:
        self._events = events
        self._settings = settings
        self._vault = vault
        self._change_settings = change_settings

    @property
    def is_on(self) -> bool:
        return self._vault.key is not None

    async def accepts(self, passphrase: str) -> bool:
        if not (key := self._vault.key):
            return True
        typed = await off_thread(Key.derive, passphrase, key.salt)
        return secrets.compare_digest(typed.secret, key.secret)

    async def set(self, new: str, current: str = "") -> None:
        """Turns the lock on, or changes its passphrase."""
        if not SHORTEST <= len(new) <= LONGEST or not new.strip():
            raise InputError(f"A passphrase needs from {SHORTEST} to {LONGEST:,} characters.")
        await self._relock(await off_thread(Key.new, new), current)

    async def turn_off(self, current: str) -> None:
        await self._relock(None, current)

    async def remember(self, is_wanted: bool) -> None:
        if not (key := self._vault.key):
            return
        try:
            if is_wanted:
                await Keys().store(keyring_entry(key.salt), key.secret.hex())
            else:
                await Keys().erase(keyring_entry(key.salt))
        except KeyringError as error:
            raise InputError(error.fault.explain("this could not be changed")) from error
        await self._change_settings({"remember_passphrase": is_wanted})

    async def _relock(self, key: Key | None, current: str) -> None:
        if not await self.accepts(current):
            raise LockedError(WRONG)
        was_remembered = self.is_on and self._settings().remember_passphrase
        if self._settings().remember_passphrase:
            with contextlib.suppress(InputError):  # first: quitting midway must leave no old key
                await self.remember(False)
            await self._change_settings({"remember_passphrase": False})
        await self._vault.relock(key)
        self._events.emit(StatusChanged())
        with contextlib.suppress(StorageError):  # the lock did change, and a start moves them too
            await self._change_settings({key: getattr(self._settings(), key) for key in PERSONAL})
        if was_remembered:
            with contextlib.suppress(InputError):  # the switch shows it, and the lock did change
                await self.remember(True)
