"""The app as a face sees it. A face calls nothing else."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from companion.app.api.attachments import Attachments
from companion.app.api.inbox import Inbox
from companion.app.api.insights import Insights
from companion.app.api.lock import Lock, unlock
from companion.app.api.memories import MemoryBook
from companion.app.api.personas import Personas
from companion.app.api.reminders import Reminders
from companion.app.api.reply_model import ReplyModelSetup
from companion.app.api.search import Search
from companion.app.archive import Archive
from companion.app.friends import as_friend
from companion.app.home import claim
from companion.app.http.relay import HttpRelay
from companion.app.importing.cards import CardImporter
from companion.app.importing.histories import HistoryImporter
from companion.app.importing.importer import Importer
from companion.app.importing.indexing import finish_index
from companion.app.jobs.jobs import keep_time
from companion.app.launch import Launch
from companion.app.models.model_loading import OnProgress
from companion.app.parts import PROBLEM, Parts
from companion.app.settings_store import SettingsStore
from companion.app.telegram.relay import Relay
from companion.conversation.handle import TurnHandle
from companion.conversation.preview import Previewer
from companion.conversation.room import Room
from companion.conversation.safety.helplines import helplines
from companion.core.config.settings import Settings, changed, load_settings
from companion.core.disk.cipher import Key
from companion.core.domain.imports import ImportChoice
from companion.core.domain.life import Day, MonthOutline, Presence
from companion.core.domain.media import Attachment
from companion.core.domain.messages import Alternatives, Message
from companion.core.domain.status import Answerer, Friend, JobStatus, Status
from companion.core.events import StatusChanged
from companion.core.runtime.threads import off_thread
from companion.store.queries import messages, requests
from companion.store.vault.restoring import start_afresh

_ENDPOINT_SETTINGS = ("provider", "model", "base_url")


class App:
    """One open home. Call `open`, listen to `events`, call `start`, and `aclose` at the end."""

    def __init__(
        self, launch: Launch, settings: Settings, key: Key | None, closing: AsyncExitStack
    ) -> None:
        self._parts = parts = Parts(launch, settings, key, closing)
        self._closing = closing
        self._settings_store = SettingsStore(launch.home.settings, parts.database)
        self._has_started = False
        self._friends, self._database = friends, database = parts.friends, parts.database
        clock, rng, memory, models = parts.clock, parts.rng, parts.memory, parts.models
        events, offers, get_settings = parts.events, parts.offers, parts.get_settings

        self.events, self.offers, self.tasks, self.home = events, offers, parts.tasks, launch.home
        self.contacts, self.pairing = parts.network_log, parts.pairing
        self.accounts, self.backups = parts.connections, parts.backups
        self.memory = MemoryBook(friends, memory, clock, events, models.privacy_now)
        previewer = Previewer(parts.reflex, models, parts.shared.writer, clock, rng, get_settings)
        self.personas = Personas(
            friends, previewer, memory, parts.scrubber, clock, events, offers, self.home
        )
        self.inbox = Inbox(database, events)
        self.attachments = Attachments(parts.speech, database)
        self.insights = Insights(database, clock, events, self.tasks)
        self.archive = Archive(
            friends,
            parts.vault,
            memory,
            parts.toolbox.accounts,
            clock=clock,
            rng=rng,
            events=events,
            settings=get_settings,
            home=self.home,
            change_settings=self.change_settings,
        )
        self.imports = Importer(
            CardImporter(friends, database, self.home),
            HistoryImporter(friends, memory, clock, events, models.privacy_now),
            self.archive,
            self._take_in_history,
        )
        self.lock = Lock(parts.vault, events, get_settings, self.change_settings)
        self.reply_model = ReplyModelSetup(
            parts.reply_files,
            parts.local_replies,
            events,
            offers,
            self.tasks,
            get_settings,
            change_settings=self.change_settings,
            small_models_loaded=parts.local_models.loaded,
            downloads=launch.downloads,
        )
        self.search = Search(database)
        self.reminders = Reminders(parts.toolbox.reminders, clock, models.privacy_now)
        new_room = partial(Room, parts.reflex, models, clock, rng, events, get_settings)
        self.relay = Relay(friends, database, clock, events, new_room)
        self.http_access = parts.http_access
        self.http_relay = HttpRelay(friends, database, events, offers, self.tasks)
        closing.push_async_callback(self._let_actions_finish)
        closing.push_async_callback(parts.scheduler.save)

    @classmethod
    async def open(cls, launch: Launch) -> Self:
        """Opens the home, or raises a `CompanionError` and leaves it as it was."""
        closing, home = AsyncExitStack(), launch.home
        try:
            closing.callback((await off_thread(claim, home)).release)
            settings = await off_thread(load_settings, home.settings)
            if launch.afresh:
                await off_thread(start_afresh, home, launch.clock.now())
            key = await unlock(
                home, launch.ask_passphrase, is_remembered=settings.remember_passphrase
            )
            app = cls(launch, settings, key, closing)
            await app._load(launch.restore)
        except BaseException:
            await closing.aclose()
            raise
        return app

    async def _load(self, backup: Path | None) -> None:
        await self._parts.vault.open(backup)
        self._parts.settings = await self._settings_store.complete(self.settings)
        self.contacts.start()
        await self._database.run(requests.prune, self._parts.clock.now())
        await self._friends.load()
        await self._parts.toolbox.accounts.load()
        await self.pairing.load()
        self._parts.providers.choose()
        await self._parts.local_replies.apply_settings()

    async def warm_up(self, *, with_reply_model: bool = True) -> None:
        """Loads the models and the provider's SDK. The app can be used meanwhile.

        Without `with_reply_model`, that one is left for `attend_to` or the first message to load.
        """
        self._parts.local_models.load()
        await self._parts.providers.warm_up()
        await self._parts.local_models.loaded()
        await self._parts.local_replies.checked()
        if with_reply_model:
            self.attend_to(max(self._friends.chats(), key=lambda chat: chat.active_at).id)
            await self._parts.shared.reader.finish()
            await self._parts.local_replies.checked()  # if loading failed, until the cause is known

    def attend_to(self, chat: int) -> None:
        """Gets the local reply model ready for a chat. Call it when the user turns to one."""
        self._friends[chat].warm_up()

    async def start(self) -> None:
        self._has_started = True
        await self._parts.clock_watch.check()
        await self._parts.budget.recount()
        await self._friends.start()
        await self._parts.providers.ask_about_earlier_chat()
        indexer = self._parts.memory.indexer
        indexer.wake()
        self.tasks.spawn(indexer.keep_up(lambda: [chat.id for chat in self._friends.chats()]))
        self.tasks.spawn(self._parts.ringer.run())
        self.tasks.spawn(keep_time(self._friends, self._parts.clock_watch, self._parts.clock))
        await self._parts.scheduler.start()

    async def finish(self) -> None:
        """Waits until no turn is under way."""
        for conversation in self._friends:
            await conversation.finish()

    async def finish_jobs(self) -> None:
        await self._parts.ringer.ring_what_is_due()
        await self._parts.scheduler.finish()

    async def import_file(self, path: Path, on_progress: OnProgress) -> tuple[str, int]:
        """Imports all of a file, with nobody asked. `imports` can preview it and take a part."""
        return await self.imports.add_file(path, ImportChoice(), on_progress)

    async def _take_in_history(self) -> None:
        if self._has_started:  # otherwise nobody is there to ask, and the next start does both
            self._parts.scheduler.restart_job("sleep")  # or its facts would wait for midnight
            await self._parts.providers.ask_about_earlier_chat()

    async def finish_index(self, on_progress: OnProgress) -> None:
        """Completes the index for a command. With no models, only words are indexed."""
        await self._parts.local_models.load_embedder_alone(on_progress)
        await finish_index(self._parts.memory, on_progress)

    async def aclose(self) -> None:
        try:
            await self._closing.aclose()
        finally:
            await self.archive.finish_deleting()

    async def _let_actions_finish(self) -> None:
        """Gives a mail that is on its way a moment more. Past that, the next start reports it."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.settings.tool_deadline):
                for conversation in self._friends:
                    await conversation.finish_actions()

    @property
    def settings(self) -> Settings:
        return self._parts.settings

    @property
    def status(self) -> Status:
        provider = self._parts.models.provider
        return Status(
            provider=provider.name if provider else None,
            is_from_environment=self._parts.providers.from_environment is not None,
            tokens_today=self._parts.budget.used_today,
            has_local_model=self._parts.models.local is not None,
        )

    def answerer(self, chat: int) -> Answerer:
        """Who writes that chat's replies. The local model stands in while the provider fails."""
        models = self._parts.models
        is_failing = any(each.is_provider_failing for each in self._friends if each.chat.id == chat)
        if models.local and (is_failing or not models.cloud):
            return Answerer.THIS_COMPUTER
        return Answerer.PROVIDER if models.cloud else Answerer.NOBODY

    @property
    def friends(self) -> list[Friend]:
        return self._friends.listed()

    def friend_named(self, name: str) -> Friend:
        return as_friend(self._friends.named(name))

    @property
    def helpline_regions(self) -> dict[str, str]:
        """Each country's name by its code, in the order of the names."""
        names = {code: entry["country"] for code, entry in helplines().items()}
        return dict(sorted(names.items(), key=lambda item: item[1]))

    async def send(
        self,
        chat: int,
        text: str,
        reply_to: Message | None = None,
        attachment: Attachment | None = None,
    ) -> TurnHandle:
        """Stores the message and begins its answer. If it raises, the face keeps the text."""
        self.offers.withdraw(PROBLEM)
        return await self._friends[chat].send(text, reply_to=reply_to, attachment=attachment)

    def draft(self, chat: int, text: str) -> None:
        """Lets the models work ahead. Call it at each keystroke."""
        self._friends[chat].draft(text)

    async def edit(self, message: Message, text: str) -> TurnHandle | None:
        """Gives a message, a caption or a transcript new words, and erases the old ones.

        Returns a handle if it gets a new answer, as the user's last message does. The same words
        again change nothing. If it raises, the face keeps the text.
        """
        return await self._friends[message.chat].edit(message, text)

    async def delete(self, message: Message) -> None:
        await self._friends[message.chat].delete(message)

    async def try_again(self, chat: int) -> None:
        await self._friends[chat].try_again()

    async def alternatives(self, chat: int) -> Alternatives:
        """The replies to the latest message that `try_again` has given, or the greetings."""
        return await self._friends[chat].alternatives()

    async def show_alternative(self, chat: int, number: int) -> None:
        await self._friends[chat].show_alternative(number)

    async def reject(self, reaction: Message) -> None:
        """Removes a first reaction that was off. The persona never says that line again."""
        await self._friends[reaction.chat].reject(reaction)

    async def retry(self, message: Message) -> None:
        """Sends on a message that is waiting for the cloud, even a private one."""
        await self._friends[message.chat].share_and_answer([message])

    def speaker_of(self, message: Message) -> Friend:
        """In a group, who wrote that bubble. Otherwise the chat's persona."""
        friend = next(each for each in self.friends if each.chat == message.chat)
        return next((each for each in friend.members if each.key == message.speaker), friend)

    def presence(self, chat: int) -> Presence:
        return self._friends[chat].chat.presence.current

    async def wake(self, chat: int) -> None:
        await self._friends[chat].wake()

    def now(self) -> datetime:
        return self._parts.clock.now()

    def day(self, chat: int, when: date) -> Day:
        return self._friends[chat].chat.character.schedule.day(when)

    def outline(self, chat: int, when: date) -> MonthOutline:
        return self._friends[chat].chat.character.schedule.outline(when)

    @property
    def jobs(self) -> list[JobStatus]:
        return self._parts.scheduler.status

    async def history(self, chat: int, before: Message | None, limit: int) -> list[Message]:
        return await self._database.run(messages.page_before, chat, before, limit)

    async def history_after(self, after: Message, limit: int) -> list[Message]:
        return await self._database.run(messages.page_after, after, limit)

    async def cloud_requests(self, limit: int) -> list[dict[str, Any]]:
        return await self._database.run(requests.newest, limit)

    def report(self, problem: str) -> None:
        """Shows a line in every chat, until the next message is sent."""
        self.tasks.report(problem)

    async def test_provider(self, changes: Mapping[str, Any], key: str | None = None) -> None:
        await self._parts.providers.test(changed(self.settings, changes), key)

    async def sign_in(
        self, changes: Mapping[str, Any], open_browser: Callable[[str], bool]
    ) -> None:
        await self._parts.providers.sign_in(changed(self.settings, changes), open_browser)

    async def list_models(self, changes: Mapping[str, Any], key: str | None = None) -> list[str]:
        return await self._parts.providers.list_models(changed(self.settings, changes), key)

    async def change_settings(self, changes: Mapping[str, Any], key: str | None = None) -> None:
        """Applies the changes and then saves them, so a full disk cannot delay offline mode."""
        if key:
            await self._parts.providers.keep_key(changed(self.settings, changes), key)
        old = self.settings
        new = self._parts.settings = changed(old, changes)
        moved = bool(key) or any(getattr(old, n) != getattr(new, n) for n in _ENDPOINT_SETTINGS)
        if moved:
            self._parts.providers.choose()
        self.events.emit(StatusChanged())
        if new.offline != old.offline:
            self.reply_model.on_connection_changed()
        if new.local_model != old.local_model:
            self._parts.local_models.load()
        elif new.offline != old.offline:
            self._parts.local_models.on_connection_changed()
        if (new.local_replies, new.reply_model) != (old.local_replies, old.reply_model):
            await self._parts.local_replies.apply_settings()
        if moved or new.offline != old.offline:
            await self._on_connection_changed()
        if new.always_available != old.always_available:
            await self._friends.keep_time()
        await self._settings_store.save(new, changes)

    async def _on_connection_changed(self) -> None:
        self._parts.scheduler.restart()
        self._parts.speech.on_connection_changed()
        for conversation in self._friends:
            await conversation.on_connection_changed()
        await self._parts.providers.ask_about_earlier_chat()
        self.tasks.spawn(self._parts.providers.warm_up())
