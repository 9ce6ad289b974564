"""Marked secrets, searched for in every file: while it runs, after a kill, and after quitting."""

import asyncio
import base64
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path

import keyring
import pytest

from companion.core.disk.paths import models_folder
from companion.core.domain.accounts import Account, AccountKind
from companion.core.errors import CompanionError
from companion.core.runtime.logs import keep_words_out_of_logs
from tests.reliability import marks, phones
from tests.reliability.killed_process import kill_during
from tests.reliability.lived_in import PASSPHRASE, Files, opened
from tests.support import bot_api, ics
from tests.support.accounts import event
from tests.support.albums import picture, post, voice
from tests.support.archives import MemoryKeyring, quietly
from tests.support.cards import write_card
from tests.support.provider import Failure, plan, reply
from tests.support.reply_model import is_reply_model_running, small_instruct_model

KEY, TOKEN, WRONG_PASSWORD = "sk-markedkey4417", "markedtoken8802", "marked wrong wörd"
PLACES = ["chat", "reply", "draft", "fact", "reminder", "card", "event", "mail", "group"]
PLACES += ["caption", "phone", "local", "name"]
WORDS = {each: f"marked{each}73" for each in PLACES}
IN_PHOTO = "markedphoto73"
MODELS = models_folder()  # the machine's, before a test is given its own


@dataclass
class Evening:
    """A session that uses all that can hold a secret, with the failures that could echo one."""

    is_locked: bool
    machine: Path
    card: Path
    provider: dict
    accounts: list
    reply_model: Path | None

    async def work(self, reporter):
        os.dup2(os.open(self.machine / "stderr", os.O_WRONLY | os.O_CREAT), 2)
        keep_words_out_of_logs()
        keyring.set_keyring(MemoryKeyring())
        async with opened() as user:
            with reporter:
                await self._use(user, user.app)

    async def _use(self, user, app):
        if self.is_locked:
            await app.lock.set(PASSPHRASE)
            await app.lock.remember(True)
        await app.change_settings({"always_available": True, "pings": "off"})
        await app.change_settings({"name": WORDS["name"]})
        await phones.pair(app)
        await app.pairing.connect(bot_api.TOKEN)
        await phones.start_bridged(app)
        await phones.until_answered(app, WORDS["phone"])
        with pytest.raises(CompanionError, match="key"):
            await app.test_provider(self.provider, KEY)
        await app.change_settings(self.provider, KEY)
        for account, secret in self.accounts:
            await app.accounts.connect(account, secret)
        for account, _ in self.accounts[:2]:
            with pytest.raises(CompanionError):
                await app.accounts.test(account, WRONG_PASSWORD)
        await app.accounts.refresh_calendars()
        for question in ("is it so?", "is it really?", "any mail for me?"):
            await user.say(f"{WORDS['chat']}, {question}")
        await user.say(f"remind me to {WORDS['reminder']} tomorrow at 9am")
        await self._talk_offline(user, app)
        photo = picture()
        marked = replace(photo, content=photo.content + IN_PHOTO.encode())
        await post(app, marked, WORDS["caption"])
        await post(app, voice())
        await app.memory.add(user.chat, WORDS["fact"])
        await app.inbox.keep_draft(user.chat, WORDS["draft"])
        await app.import_file(self.card, quietly)
        await app.personas.save_group(None, WORDS["group"], app.friends)
        await app.backups.take()
        await app.archive.export(self.machine / "export.zip", quietly)
        await app.import_file(self.machine / "export.zip", quietly)
        await asyncio.wait([app.tasks.spawn(self._bug(KEY + WORDS["chat"]))])
        assert "bug (KeyError)" in user.notices

    async def _talk_offline(self, user, app):
        model = {"local_replies": True, "reply_model": str(self.reply_model)}
        await app.change_settings({"offline": True} | (model if self.reply_model else {}))
        await user.say(f"what is the capital of France, {WORDS['local']}?")
        assert not self.reply_model or is_reply_model_running()
        await app.change_settings({"offline": False, "local_replies": False})

    async def _bug(self, words):
        return {}[words]


@contextlib.contextmanager
def watching(sought, folder):
    """Searches a folder again and again, so that short-lived files count too."""
    found, stop = {}, threading.Event()

    def watch():
        while not stop.wait(0.2):
            found.update(marks.find(sought, folder))

    (thread := threading.Thread(target=watch)).start()
    try:
        yield found
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def reply_model():
    """Only for `bench marks`: it runs at low priority, so a busy machine would hold it up."""
    return small_instruct_model(MODELS) if "TRIAL_WITH_REPLY_MODEL" in os.environ else None


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Puts every folder that the app might write to inside one."""
    folder = tmp_path / "machine"
    for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        (folder / name).mkdir(parents=True)
        monkeypatch.setenv(name, str(folder / name))
    monkeypatch.setenv("COMPANION_HOME", str(folder / "home"))
    monkeypatch.setenv("COMPANION_MODELS", str(folder / "models"))
    monkeypatch.setenv("OPENAI_LOG", "debug")
    return folder


@pytest.mark.parametrize("is_locked", [True, False], ids=["locked", "plain"])
def test_no_secret_is_in_any_file(
    is_locked, reply_model, machine, provider, calendar, mail, hub, tmp_path
):
    dentist = event("a", WORDS["event"], "20270302T150000", "20270302T160000")
    calendar.put("a", dentist)
    hub.files[TOKEN], hub.resumes = ics.calendar(dentist).encode(), False
    mail.deliver(subject=WORDS["mail"])
    echo = f"Incorrect key {KEY}, for {WORDS['chat']}"
    provider.will(Failure(401, message=echo), Failure(500, message=echo), reply(WORDS["reply"]))
    provider.will(plan(("search_mail", {"query": ""})))
    caldav = Account(kind=AccountKind.CALDAV, name="Work", address=calendar.url, user=calendar.user)
    accounts = [
        (caldav, calendar.password),
        (replace(mail.account, id=0, is_shared=True), mail.password),
        (Account(kind=AccountKind.SUBSCRIPTION, name="Club"), f"{hub.url}/{TOKEN}"),
    ]
    card = write_card(tmp_path / "card.png", name="Marlo", description=WORDS["card"])
    settings = {"provider": "custom", "base_url": f"{provider.url}/v1", "model": "m"}
    keys = {KEY, TOKEN, WRONG_PASSWORD, PASSPHRASE, calendar.password, mail.password}
    keys.add(bot_api.TOKEN.partition(":")[2])
    sought = keys | {*WORDS.values(), IN_PHOTO}

    with watching(sought, machine) as while_running, phones.telegram_server() as phone:
        phone.write(WORDS["phone"])
        evening = Evening(is_locked, machine, card, settings, accounts, reply_model)
        assert kill_during(evening.work).seconds
    after_a_kill = marks.find(sought, machine)
    assert provider.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert "KeyError" in (machine / "stderr").read_text("utf-8")

    provider.will(Failure(401, message=echo))
    with (machine / "stderr").open("a") as errors:
        subprocess.run(
            [sys.executable, "-m", "companion", "chat"],
            input=f"{PASSPHRASE}\n" * is_locked + f"/wake\n{WORDS['chat']}, and now?\n",
            env=os.environ
            | {"COMPANION_CLOUD_URL": settings["base_url"], "COMPANION_CLOUD_KEY": KEY},
            stdout=subprocess.DEVNULL,
            stderr=errors,
            encoding="utf-8",
            check=True,
        )
    after_quitting = marks.find(sought, machine)

    for found in (while_running, after_a_kill, after_quitting):
        assert not keys & set().union(*found.values())
        open_to_all = (
            r"export\.zip.*"
            if is_locked
            else r"export\.zip.*|home/(.*\.db.*|personas/.*|settings.*)"
        )
        assert [name for name in found if not re.fullmatch(open_to_all, name)] == []
    # The control: all of it was stored, and the search does find it.
    files = Files(PASSPHRASE if is_locked else None)
    assert marks.marks_in(files.decrypted(files.home.database), sought) == {*WORDS.values()}
    assert {WORDS["chat"], WORDS["card"], IN_PHOTO} <= after_quitting["export.zip"]


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.upper().encode("utf-16"),
        lambda text: base64.b64encode(text.encode()),
        lambda text: json.dumps(text).encode(),
    ],
)
@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_the_search_sees_through_encodings(encode, before):
    assert marks.marks_in(encode(f"{before}{KEY}é."), [f"{KEY}", TOKEN]) == {KEY}
