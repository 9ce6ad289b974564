"""All that a face can do with the user's data as a whole."""

import asyncio
import random
import threading
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from companion.app.archive import deleting
from companion.app.archive.restoring import ExportImporter
from companion.app.archive.writing import write_export
from companion.app.autostart import start_at_login
from companion.app.friends import Friends
from companion.app.models.model_loading import OnProgress
from companion.conversation.chat.chat import Chat
from companion.core.config.settings import GetSettings, Settings
from companion.core.disk.paths import Home
from companion.core.errors import StorageError
from companion.core.events import Erased, Events, MemoryChanged, RemindersChanged
from companion.core.language.text import counted
from companion.core.runtime.clock import Clock
from companion.core.runtime.threads import off_thread
from companion.memory.memory import Memory
from companion.store.vault.vault import Vault
from companion.tools.accounts import Accounts

# No file may choose these: they decide who sees what, what it costs, and what code is run.
LEFT_TO_THE_USER = {
    "provider": "the provider",
    "base_url": "the provider",
    "model": "the provider",
    "daily_token_budget": "the daily limit",
    "local_model": "the local model",
    "local_replies": "the reply model",
    "reply_model": "the reply model",
    "http_api": "chatting over HTTP",
    "share_facts": "sharing facts between personas",
}
OF_THE_LOCK = ("remember_passphrase", "lock_after")
NOT_ENCRYPTED = "It is not encrypted: anyone who gets the file can read it."
KEYS_LEFT = (
    "Your files are deleted, but the keyring is locked or refused. "
    'Open it, and remove the entries named "Companion".'
)


class Archive:
    """Exports, imports and deletes a whole home, one job at a time."""

    def __init__(
        self,
        friends: Friends,
        vault: Vault,
        memory: Memory,
        accounts: Accounts,
        *,
        clock: Clock,
        rng: random.Random,
        events: Events,
        settings: GetSettings,
        home: Home,
        change_settings: Callable[[Mapping[str, Any]], Awaitable[None]],
    ) -> None:
        self._vault = vault
        self._memory = memory
        self._accounts = accounts
        self._clock = clock
        self._rng = rng
        self._events = events
        self._settings = settings
        self._database = memory.database
        self.is_deleted = False
        self._friends = friends
        self._home = home
        self._change_settings = change_settings
        self._busy = asyncio.Lock()

    async def export(self, path: Path, on_progress: OnProgress) -> None:
        loop, stopped = asyncio.get_running_loop(), threading.Event()

        def tell(fraction: float) -> None:
            if stopped.is_set():
                raise asyncio.CancelledError
            loop.call_soon_threadsafe(on_progress, f"Exporting: {fraction:.0%}", fraction)

        now, user = self._clock.now(), self._settings().name
        async with self._busy:
            try:
                lost = await self._vault.read_aside(write_export, self._home, path, now, user, tell)
            finally:
                stopped.set()
        left_out = f" Pictures or voice notes that could not be read: {lost:,}." if lost else ""
        on_progress(f"Exported to {path}.{left_out} {NOT_ENCRYPTED}", 1)

    async def restore(self, path: Path, on_progress: OnProgress) -> tuple[str, int]:
        """The first persona's name, and how many messages were new. If cut short, run it again.

        The last word of progress says what is left for the user to do.
        """
        async with self._busy:
            restored = await ExportImporter(self._database, self._home, on_progress).run(path)
            await self._accounts.load()
            await self._friends.load()
            for chat in self._friends.chats():
                await self._clear_caches(chat)
            self._events.emit(RemindersChanged())
            left = await self._adopt(restored.settings)
        left += ["your accounts' passwords and sharing"] * restored.has_accounts
        count = restored.new_messages
        advice = f" Set these yourself in Settings: {', '.join(left)}." if left else ""
        erased = counted(restored.erased_messages, "message")
        skipped = f" Left out {erased} that you erased here." if restored.erased_messages else ""
        on_progress(f"Imported {counted(count, 'new message')}.{skipped}{advice}", 1)
        return restored.persona, count

    async def delete_everything(self) -> None:
        """Close the app once `is_deleted` is set, which it is even if the keyring refuses."""
        async with self._busy:
            names = await deleting.secret_names(
                self._database, self._settings(), self._vault.key, self._home
            )
            await off_thread(start_at_login, False)
            are_keys_gone = await deleting.drop_secrets(names)
            await off_thread(deleting.remove_while_open, self._home)
            self.is_deleted = True
        if not are_keys_gone:
            raise StorageError(KEYS_LEFT)

    async def finish_deleting(self) -> None:
        """Once all else has closed: whatever was written on the way out goes too."""
        if self.is_deleted:
            await off_thread(deleting.remove_once_closed, self._home)

    async def _clear_caches(self, chat: Chat) -> None:
        if chat.character.schedule.started_at:
            await chat.character.schedule.open(self._clock.now(), self._rng.getrandbits(31))
        await self._memory.indexer.drop(chat.id)
        self._events.emit(Erased(chat.id))
        self._events.emit(MemoryChanged(chat.id))

    async def _adopt(self, theirs: Settings) -> list[str]:
        """Takes those that were never changed here. Returns what it left to the user."""
        here, usual = asdict(self._settings()), asdict(Settings())
        new = {name: v for name, v in asdict(theirs).items() if v != here[name] == usual[name]}
        not_taken = {*LEFT_TO_THE_USER, *OF_THE_LOCK}
        if harmless := {name: v for name, v in new.items() if name not in not_taken}:
            await self._change_settings(harmless)
        return list(dict.fromkeys(words for name, words in LEFT_TO_THE_USER.items() if name in new))
