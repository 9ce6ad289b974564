"""Notices when the computer's clock jumps, and puts the home right when it jumps back."""

import asyncio
import contextlib
from datetime import datetime, timedelta

from companion.app.friends import Friends
from companion.core.errors import StorageError
from companion.core.events import Erased, Events, RemindersChanged
from companion.core.runtime.clock import Clock, is_within
from companion.core.runtime.clock_jumps import SHORTEST_JUMP, Jump
from companion.store.database import Database
from companion.store.queries import clock_jumps
from companion.store.vault.vault import Vault

STORES_EVERY = timedelta(hours=1)


class ClockWatch:
    """Compares each reading of the clock with the last one, in this run or an earlier one."""

    def __init__(
        self, friends: Friends, database: Database, vault: Vault, clock: Clock, events: Events
    ) -> None:
        self._friends = friends
        self._run = database.run
        self._vault = vault
        self._clock = clock
        self._events = events
        self._checking = asyncio.Lock()
        self._read_at: datetime | None = None
        self._stored_at: datetime | None = None
        self._suspect: Jump | None = None

    async def check(self) -> Jump | None:
        """Call it at the start, each minute, and before a reminder rings.

        Returns the suspect jump that this run has seen, unless the clock has come back from it.
        """
        with contextlib.suppress(StorageError):  # the next check finds the same jump
            async with self._checking:
                await self._check(self._clock.now())
        return self._suspect

    async def save(self) -> None:
        if self._read_at:
            with contextlib.suppress(StorageError):
                await self._run(clock_jumps.store_reading, self._read_at)

    async def _check(self, now: datetime) -> None:
        last = self._read_at or await self._run(clock_jumps.last_reading) or now
        jump, has_jumped = Jump(last, now), abs(now - last) >= SHORTEST_JUMP
        corrections = await self._run(clock_jumps.follow, jump) if has_jumped else []
        self._read_at = now
        if has_jumped:
            self._suspect = jump if jump.is_suspect and not corrections else None
        if corrections:
            await self._reload()
            await self._vault.redate_backups(corrections)
        if not is_within(self._stored_at, STORES_EVERY, now):
            self._stored_at = now
            await self._run(clock_jumps.store_reading, now)

    async def _reload(self) -> None:
        await self._friends.load()
        for chat in self._friends.chats():
            self._events.emit(Erased(chat.id))
        self._events.emit(RemindersChanged())
