"""The work that is killed, and what must hold afterwards.

`work` runs in the process that is killed. `check` gets what that had acknowledged, starts the app
again, and returns a few words on how far the work had got.
"""

import asyncio
import contextlib
import time
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from companion.core.disk import files as disk_files
from companion.core.disk import unnamed
from companion.core.disk.backups import BackupReason, backups_in
from companion.core.disk.cipher import Key
from companion.core.disk.paths import Home, default_home, models_folder
from companion.core.errors import LockedError
from companion.core.events import Posted
from companion.local.catalogue import load_catalogue
from companion.local.preparation import prepare
from tests.reliability import marks, old_homes, phones
from tests.reliability.lived_in import CODES, Files, move_in, opened, small_talk, stretching_once
from tests.support import pictures
from tests.support.albums import is_on_disk, picture, post, voice
from tests.support.archives import files_in, quietly
from tests.support.cards import write_card
from tests.support.logs import entry, import_log, write_log
from tests.support.reply_model import is_reply_model_running, small_instruct_model
from tests.support.user import EVENING

LATER = EVENING + timedelta(minutes=10)
NEW_PASSPHRASE = "a different one entirely"


@dataclass
class Trial:
    """One kind of work to kill. A subclass gives `work` and `check`."""

    scratch: Path
    passphrase: str | None = None

    async def prepare(self):
        """Makes the home that each killed process gets a copy of."""
        await move_in(self.passphrase)

    def opened(self, **launch):
        return opened(self.passphrase, LATER, **launch)

    def files(self):
        files = Files(self.passphrase)
        files.check()
        return files

    async def restart(self):
        async with self.opened() as user:
            await user.app.start()
            await user.app.finish()
            await user.app.finish_jobs()
        return self.files()


class Chat(Trial):
    """A few turns of chat."""

    LINES = (
        "my sister is called Imogen",
        "what should i cook tonight?",
        "remind me to stretch tomorrow at 9am",
        "i hate olives",
        "dentist on friday at 3pm",
        "which film should i watch?",
    )
    loads_models = has_reply_model = False

    async def work(self, reporter):
        def show(event):
            if isinstance(event, Posted):
                reporter.tell((event.message.id, event.message.text))

        async with self.opened() as user:
            if self.loads_models:
                await user.app.warm_up()
            await user.app.start()
            await user.app.finish_jobs()
            await user.say("are you there?")  # the first turn is mostly the SDK's imports
            assert not self.has_reply_model or is_reply_model_running()
            user.app.events.listen(show)
            with reporter:
                for number, line in enumerate(self.LINES):
                    await (user.type(line, then_wait=1) if number % 2 else user.say(line))
                await user.app.finish()

    async def check(self, shown):
        files = await self.restart()
        assert set(shown) <= set(files.query("SELECT id, text FROM message"))
        said = [text for text in files.said() if text in self.LINES]
        assert said == list(self.LINES[: len(said)])
        assert files.query("SELECT id FROM message WHERE answer = 'open'") == []
        assert len(files.query("SELECT id FROM reminder")) == sum("remind" in each for each in said)
        return f"{len(said)} sent"


class ChatWithModels(Chat):
    """The same turns, with the local models running in a child process."""

    loads_models = True


class ChatWithReplyModel(ChatWithModels):
    """Two turns in offline mode, so that the local reply model answers from its own process."""

    LINES = ("what should i cook tonight?", "which film should i watch?")
    has_reply_model = True

    async def prepare(self):
        await super().prepare()
        model = str(small_instruct_model(models_folder()))
        async with self.opened() as user:
            changes = {"offline": True, "local_replies": True, "reply_model": model}
            await user.app.change_settings(changes)


@dataclass
class Telegram(Trial):
    """Taking in a phone's messages and a photo, and sending the answers to it."""

    LINES = ("my sister is called Imogen", "look at this hill", "which film should i watch?")
    phone: object = None

    def __getstate__(self):
        return vars(self) | {"phone": None}  # the server stays in this process

    async def prepare(self):
        await super().prepare()
        async with self.opened() as user:
            await phones.pair(user.app)
        self._write()

    async def work(self, reporter):
        with phones.token_in_keyring():
            async with self.opened() as user:
                await user.app.warm_up()
                with reporter:
                    await phones.start_bridged(user.app)
                    await phones.until_answered(user.app, self.LINES[-1])

    async def check(self, told):
        async with self.opened():
            pass
        taken_in = sum(text in self.LINES for text in Files(self.passphrase).said())
        with phones.token_in_keyring():
            async with self.opened() as user:
                await phones.start_bridged(user.app)
                await phones.until_answered(user.app, self.LINES[-1])
        files = await self.restart()
        assert [text for text in files.said() if text in self.LINES] == list(self.LINES)
        assert len(files.attachments()) == 3
        answers = files.query("SELECT text FROM message WHERE face = 'telegram' AND kind != 'user'")
        stored, shown = Counter(text for (text,) in answers), Counter(self.phone.texts())
        assert stored
        assert shown == stored
        assert self.phone.breaches == []
        self._write()
        return f"{taken_in} taken in"

    def _write(self):
        phone, (first, caption, last) = self.phone, self.LINES
        phone.updates.clear()
        phone.bubbles.clear()
        phone.write(first)
        photo = phone.file(pictures.photo((640, 480)), width=640, height=480)
        phone.write(photo=[photo], caption=caption)
        phone.write(last)


class Media(Trial):
    """Storing photos and a voice note, moving them to their files, and deleting one."""

    async def prepare(self):
        await super().prepare()
        self._files = [picture(1, (400, 300)), voice(1), picture(2, (300, 300))]

    async def work(self, reporter):
        async with self.opened() as user:
            with reporter:
                posted = []
                for file in self._files:
                    posted.append(await post(user.app, file))
                    reporter.tell(posted[-1].id)
                await user.app.backups.take()
                reporter.tell("deleting")
                await user.app.delete(posted[0])
                reporter.tell("deleted")

    async def check(self, told):
        home, first = default_home(), self._files[0]
        assert not ("deleted" in told and is_on_disk(first, home))
        files = await self.restart()
        stored = files.attachments()
        for message, file in zip(told, self._files, strict=False):
            if file is first and "deleting" in told and message not in stored:
                assert not is_on_disk(first, home)
            else:
                assert stored[message] == file.content
        return told[-1] if len(told) > len(self._files) else f"{len(told)} stored"


class Export(Trial):
    """Exporting twice to one name. Only a whole export may be left."""

    async def work(self, reporter):
        (self.scratch / "out").mkdir()
        async with self.opened() as user:
            with reporter:
                for number in range(2):
                    await user.app.archive.export(self.scratch / "out" / "all.zip", quietly)
                    reporter.tell(number)

    async def check(self, exported):
        left = list((self.scratch / "out").iterdir())
        for path in left:
            assert path.name == "all.zip"
            assert "settings.toml" in files_in(path)
            path.unlink()
        await self.restart()
        (self.scratch / "out").rmdir()
        assert left or not exported
        return f"{len(exported)} exported"


class StalledCopy(Trial):
    """An export to a disk that cannot name an unnamed file, which stalls before its rename."""

    async def work(self, reporter):
        def stall(source, target):
            if target.name == "all.zip":
                with reporter:
                    assert source.stat().st_size
            rename(source, target)

        rename, disk_files.move = disk_files.move, stall
        unnamed._open_linkable = lambda folder: None
        async with self.opened() as user:
            await user.app.archive.export(self.scratch / "out" / "all.zip", quietly)


class Preparation(Trial):
    """Preparing the local models from downloads that are already there."""

    async def prepare(self):
        self._folder.mkdir()
        for source in filter(Path.is_dir, models_folder().iterdir()):
            (self._folder / source.name).symlink_to(source)
        default_home().folder.mkdir()

    @property
    def _folder(self):
        return self.scratch / "models"

    async def work(self, reporter):
        for made in filter(Path.is_file, self._folder.iterdir()):
            made.unlink()
        with reporter:
            await prepare(self._folder, quietly, may_download=False)

    async def check(self, told):
        ours, real = load_catalogue(self._folder), load_catalogue(models_folder())
        pairs = [
            (getattr(ours, n), getattr(real, n))
            for n in ("multilingual", "sentences", "english", "writer")
        ]
        trusted = [(made.path, whole.path) for made, whole in pairs if made.is_intact()]
        assert all(made.stat().st_size == whole.stat().st_size for made, whole in trusted)
        return f"{len(trusted)} made"


class Resumed(Trial):
    """Work that is done again after a kill, and must end as if it had never been cut short."""

    expected = None  # the first run is not cut short

    async def work(self, reporter):
        async with self.opened() as user:
            with reporter:
                await self.do(user)

    async def check(self, told):
        async with self.opened():
            pass
        [(progress,)] = self.files().query(self.PROGRESS)
        async with self.opened() as user:
            await self.do(user)
        files = self.files()
        found = [sorted(files.query(sql)) for sql in self.RESULTS]
        self.expected = self.expected or (progress, found)
        assert found == self.expected[1]
        return (
            "all stored" if progress == self.expected[0] else "some stored" if progress else "none"
        )


class Sleep(Resumed):
    """The nightly review of memory."""

    PROGRESS = "SELECT count(*) FROM message WHERE text LIKE '%tram%' AND slept != 'no'"
    RESULTS = (
        "SELECT text, origin, is_current, message_id FROM fact JOIN fact_source ON id = fact_id",
        "SELECT * FROM night",
    )

    async def prepare(self):
        await super().prepare()
        lines = [(who, text.replace("bus", "tram")) for who, text in small_talk(6)]
        async with self.opened() as user:
            await import_log(user, lines, days_apart=0.25)

    async def do(self, user):
        await user.app.start()
        await user.app.finish_jobs()


class Import(Resumed):
    """Importing a file, which a subclass names and writes."""

    PROGRESS = "SELECT count(*) FROM message JOIN chat ON chat.id = chat_id WHERE persona LIKE 'p%'"
    RESULTS = (
        "SELECT persona, at, kind, text FROM message JOIN chat ON chat.id = chat_id",
        "SELECT persona, text FROM fact JOIN chat ON chat.id = chat_id",
        "SELECT what, due FROM reminder",
    )

    async def do(self, user):
        await user.app.import_file(self.scratch / self.FILE, quietly)
        assert sorted(friend.name for friend in user.app.friends) == ["Marlo", "Pia", "Sage"]


class ImportLog(Import):
    """Importing a long chat log."""

    FILE = "log.jsonl"

    async def prepare(self):
        await super().prepare()
        write_long_log(self.scratch / self.FILE, 1050)  # more lines than are stored at once


class ImportExport(Import):
    """Importing another home's export."""

    FILE = "export.zip"

    async def prepare(self):
        await super().prepare()
        async with opened(home=Home(self.scratch / "other")) as user:
            app = user.app
            await app.import_file(write_card(self.scratch / "pia.png", name="Pia"), quietly)
            await app.import_file(write_long_log(self.scratch / "log.jsonl", 200), quietly)
            await app.memory.add(user.chat, "The user plays the oboe")
            await app.reminders.add(user.chat, "stretch tomorrow at 9am")
            await app.archive.export(self.scratch / self.FILE, quietly)


class Forget(Trial):
    """Forgetting two secrets, which must then be in no file."""

    async def work(self, reporter):
        async with self.opened() as user:
            await user.app.start()
            await user.app.finish_jobs()
            with reporter:
                for thing, code in CODES.items():
                    await user.type(f"forget my {thing} code")
                    await user.press("Forget it")
                    reporter.tell(code)

    async def check(self, forgotten):
        folder = default_home().folder
        assert marks.find(forgotten, folder) == {}  # before any start could tidy up
        files = await self.restart()
        gone = [code for code in CODES.values() if code not in str(files.said())]
        assert set(forgotten) <= set(gone)
        assert marks.find(gone, folder) == {}
        for path in files.databases:
            assert not marks.marks_in(files.decrypted(path), gone), path
        assert "that is all for today" in files.said()
        return f"{len(gone)} gone"


class BackUp(Trial):
    """Taking several backups."""

    async def work(self, reporter):
        async with self.opened() as user:
            with reporter:
                for number in range(3):
                    await user.app.memory.add(user.chat, f"The user has {number} cats")
                    await user.app.backups.take()
                    reporter.tell(number)

    async def check(self, taken):
        async with self.opened():
            pass
        files = self.files()
        cats = "SELECT count(*) FROM fact WHERE text LIKE '%cats'"
        (live,), (newest,) = (files.query(cats, path)[0] for path in files.databases[:2])
        assert len(taken) <= newest <= live
        assert len(files.databases) > 3
        return f"{newest} taken"


class Migration(Trial):
    """Upgrades the newest stored release with a migration that the trial adds."""

    async def prepare(self):
        home = default_home()
        old_homes.lay_out(old_homes.RELEASES[-1], home)
        self._before = old_homes.rows_in(home.database)
        self._revision = old_homes.revision_of(home.database)

    async def work(self, reporter):
        with old_homes.next_migration(scratch=self.scratch), reporter:
            async with self.opened(offline=True):
                pass

    async def check(self, told):
        home = default_home()
        revision = old_homes.revision_of(home.database)
        assert revision in {self._revision, old_homes.NEXT_REVISION}
        was_backed_up = bool(backups_in(home))
        with old_homes.next_migration():
            async with self.opened(offline=True):
                pass
        live, *backups = self.files().databases
        old_homes.check_whole(live, self._before)
        assert backups
        for path in backups:
            old_homes.check_whole(path, old_homes.as_backed_up(self._before))
        if revision == old_homes.NEXT_REVISION:
            return "migrated"
        return "backed up" if was_backed_up else "none"


class Restore(Trial):
    """Restoring the oldest backup."""

    async def prepare(self):
        await super().prepare()
        files = self.files()
        self._backup = files.databases[-1]
        self._before, self._after = files.said(), files.said(self._backup)

    async def work(self, reporter):
        with stretching_once():
            Files(self.passphrase)  # first, or most kills would land in finding the key
            with reporter:
                async with self.opened(restore=self._backup):
                    pass

    async def check(self, told):
        async with self.opened() as user:
            assert [friend.name for friend in user.app.friends] == ["Sage", "Marlo"]
        files = self.files()
        if files.said() == self._before:
            return "as before"
        assert files.said() == self._after
        [undo] = [each for each in backups_in(files.home) if each.reason is BackupReason.RESTORE]
        assert files.said(undo.path) == self._before
        return "restored"


@dataclass
class Relock(Trial):
    """Changing the passphrase, while the user adds to memory."""

    new: str | None = NEW_PASSPHRASE

    async def prepare(self):
        await super().prepare()
        files = self.files()
        self._before = {path: files.said(path) for path in files.databases}

    async def work(self, reporter):
        async with self.opened() as user:
            key = self.new and Key.new(self.new)  # first, or most kills would land in this
            with reporter:
                change = asyncio.ensure_future(user.app._parts.vault.relock(key))
                while not change.done():
                    await user.app.memory.add(
                        user.chat, text := f"The user counts {time.monotonic()}"
                    )
                    reporter.tell(text)
                    await asyncio.to_thread(time.sleep, 0.02)
                await change

    async def check(self, noted):
        fitting = []
        for passphrase in (self.passphrase, self.new):
            with contextlib.suppress(LockedError):
                async with opened(passphrase, LATER) as user:
                    assert [friend.name for friend in user.app.friends] == ["Sage", "Marlo"]
                    fitting += [passphrase] * (user.app.lock.is_on == bool(passphrase))
        [passphrase] = fitting
        (files := Files(passphrase)).check()
        assert {path: files.said(path) for path in files.databases} == self._before
        assert set(noted) <= {text for (text,) in files.query("SELECT text FROM fact")}
        if passphrase:
            assert marks.find([*CODES.values(), "lighthouse"], files.home.folder) == {}
        return "new key" if passphrase == self.new else "old key"


def write_long_log(path, count):
    lines = enumerate(small_talk(count, "Pia"))
    start = EVENING - timedelta(days=9)
    entries = [
        entry(who, text, start + timedelta(minutes=n), is_user=who == "user")
        for n, (who, text) in lines
    ]
    return write_log(path, entries)
