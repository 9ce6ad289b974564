"""Tries each thing that a user does on a disk that is full, read-only or damaged."""

import asyncio
import contextlib
import re
import shutil
from datetime import timedelta

from companion.core.disk.paths import default_home
from companion.core.errors import CompanionError
from companion.core.events import OfferMade
from tests.reliability import marks, phones
from tests.reliability.lived_in import CODES, PAGE, Files, opened
from tests.support.albums import picture, post, voice
from tests.support.archives import files_in, quietly
from tests.support.cards import write_card
from tests.support.reply_model import is_reply_model_running
from tests.support.user import EVENING

LATER = EVENING + timedelta(minutes=10)
NEW_PASSPHRASE = "a different one entirely"
FULL = re.compile(r"full|No space|too large")
READ_ONLY = re.compile(r"read-only|[Pp]ermission")
LINE = "my sister is called Imogen, what should i get her?"


class Visit:
    """Does one thing in the app, and keeps each complaint that the user would read."""

    def __init__(self, passphrase):
        self.passphrase = passphrase
        self.complaints = []
        self.sent = 0
        self.media = {}
        self._export = default_home().folder.parent / "export.zip"

    @contextlib.asynccontextmanager
    async def running(self, **launch):
        async with opened(self.passphrase, LATER, **launch) as user:
            await self.start(user)
            yield user

    @contextlib.contextmanager
    def listening(self):
        try:
            yield
        except CompanionError as error:
            self.complaints.append(str(error))

    def check_complaints(self, cause):
        assert all(cause.search(each) and "\n" not in each for each in self.complaints), (
            self.complaints
        )

    async def start(self, user):
        user.app.events.listen(self.hear)
        await user.app.start()
        await user.app.finish_jobs()

    async def chat(self, user):
        await user.type(LINE)
        self.sent += 1  # the window gives back the text of one that fails
        await user.app.finish()

    async def send_media(self, user):
        """A backup then moves them to their files."""
        for make in (picture, voice):
            file = make(len(self.media) + 1)
            self.media[(await post(user.app, file)).id] = file.content
        await user.app.backups.take()

    async def forget(self, user):
        await user.type("forget my locker code")
        if "Forget it" in user.buttons:
            await user.press("Forget it")

    async def back_up(self, user):
        await user.app.backups.take()

    async def relock(self, user):
        await user.app.lock.set(NEW_PASSPHRASE, self.passphrase or "")
        self.passphrase = NEW_PASSPHRASE

    async def export(self, user):
        await user.app.archive.export(self._export, quietly)
        assert "messages.jsonl" in files_in(self._export)

    async def change_settings(self, user):
        await user.app.change_settings({"name": "Ana"})

    async def import_card(self, user):
        await user.app.import_file(self._export.with_name("pia.png"), quietly)

    def hear(self, event):
        if isinstance(event, OfferMade) and event.offer.subject in {"problem", "backups"}:
            self.complaints.append(event.offer.text)


ACTS = [
    Visit.chat,
    Visit.send_media,
    Visit.forget,
    Visit.back_up,
    Visit.relock,
    Visit.export,
    Visit.change_settings,
    Visit.import_card,
]


async def endure(act, trouble, cause, passphrase, *, from_the_start):
    """Does one act on a bad disk and again on a good one, and checks that nothing is lost.

    `trouble` is a context that mends the disk as it ends. Returns the complaints.
    """
    visit, home = Visit(passphrase), default_home()
    said, settings = Files(passphrase).said(), home.settings.read_text("utf-8")
    media = Files(passphrase).attachments()
    write_card(home.folder.parent / "pia.png", name="Pia")
    if from_the_start:
        with trouble, visit.listening():
            async with visit.running() as user:
                await act(visit, user)
    async with visit.running() as user:
        if not from_the_start:
            with trouble, visit.listening():
                await act(visit, user)
                await user.app.finish()
        visit.check_complaints(cause)
        complaints, visit.complaints = visit.complaints, []
        await act(visit, user)
        assert await user.say("are you still there?")
    async with visit.running():
        assert visit.complaints == []
    (files := Files(visit.passphrase)).check()
    is_forgotten = act is Visit.forget
    assert {text for text in said if not (is_forgotten and "locker" in text)} <= set(files.said())
    assert files.said().count(LINE) == visit.sent
    assert (media | visit.media) == files.attachments()
    assert not (is_forgotten and marks.find([CODES["locker"]], home.folder))
    assert act is Visit.change_settings or home.settings.read_text("utf-8") == settings
    assert list(home.folder.parent.glob("*.new")) == []
    return complaints


async def endure_on_phone(phone, trouble, cause, passphrase):
    """A message comes from Telegram while the disk is bad. It must be stored once, and answered."""
    visit = Visit(passphrase)
    phone.bubbles.clear()
    with phones.token_in_keyring():
        async with opened(passphrase, LATER) as user:
            await phones.pair(user.app)
            user.app.events.listen(visit.hear)
            await phones.start_bridged(user.app)
            await user.app.finish_jobs()
            with trouble:
                phone.write(LINE)
                await asyncio.sleep(20)
            phone.write("are you still there?")
            await phones.until_answered(user.app, "are you still there?")
    visit.check_complaints(cause)
    (files := Files(passphrase)).check()
    assert files.said().count(LINE) == 1
    assert phone.texts()
    return visit.complaints


async def endure_with_reply_model(model, trouble, cause, passphrase):
    async with opened(passphrase, LATER) as user:
        await user.app.change_settings({"local_replies": True, "reply_model": str(model)})
    loaded = []

    async def chat(visit, user):
        await visit.chat(user)
        loaded.append(is_reply_model_running())

    complaints = await endure(chat, trouble, cause, passphrase, from_the_start=False)
    assert loaded[-1]
    return complaints


async def endure_restoring(trouble, cause, passphrase):
    visit, files = Visit(passphrase), Files(passphrase)
    backup = files.databases[-1]
    before, after = files.said(), files.said(backup)
    with trouble, visit.listening():
        async with opened(passphrase, LATER, restore=backup):
            pass
    visit.check_complaints(cause)
    assert files.said() == after or (visit.complaints and files.said() == before)
    async with visit.running(restore=backup) as user:
        assert [friend.name for friend in user.app.friends] == ["Sage", "Marlo"]
    files.check()
    assert files.said() == after
    assert before in map(files.said, files.databases)
    return visit.complaints


def spoil(start, rubbish):
    with default_home().database.open("r+b") as file:
        file.seek(start)
        file.write(rubbish)


def place_of(part, passphrase):
    """The first byte and the length of the header, the schema, or a table's or index's root."""
    if part in {"header", "schema"}:
        return (0, 100) if part == "header" else (100, PAGE - 100)
    [(page,)] = Files(passphrase).query(f"SELECT rootpage FROM sqlite_master WHERE name = '{part}'")
    return (page - 1) * PAGE, PAGE


async def endure_damage(start, rubbish, passphrase, *, from_the_start):
    """Tries everything on a damaged home, and then restores its newest backup."""
    visit, home, files = Visit(passphrase), default_home(), Files(passphrase)
    kept = {path: files.said(path) for path in files.databases[1:]}
    write_card(home.folder.parent / "pia.png", name="Pia")
    if from_the_start:
        spoil(start, rubbish)
    with visit.listening():
        async with opened(passphrase, LATER) as user:
            if not from_the_start:
                spoil(start, rubbish)
            for act in (
                Visit.start,
                Visit.back_up,
                Visit.relock,
                Visit.export,
                Visit.chat,
                Visit.forget,
            ):
                with visit.listening():
                    await act(visit, user)
    visit.check_complaints(re.compile("damaged"))
    if visit.complaints:
        assert visit.passphrase == passphrase
        assert files.databases[1:] == list(kept)  # damage is never backed up
        is_in_place = rubbish in home.database.read_bytes()
        async with visit.running(restore=files.databases[1]) as user:
            assert await user.say("are you still there?")
            assert [friend.name for friend in user.app.friends] == ["Sage", "Marlo"]
        aside = [path.read_bytes() for path in home.set_aside.rglob("companion.db")]
        assert any(rubbish in content for content in aside) or not is_in_place
        shutil.rmtree(home.set_aside, ignore_errors=True)
    (files := Files(visit.passphrase)).check()
    for path, said in kept.items():
        assert not path.exists() or {text for text in said if "locker" not in text} <= set(
            files.said(path)
        )
    assert f"my bike code is {CODES['bike']}" in files.said()
    return visit.complaints
