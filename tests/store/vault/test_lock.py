import random
import re
import unicodedata
import zipfile

import pytest

from companion.core.config.settings import load_settings
from companion.core.disk import cipher
from companion.core.disk.backups import backups_in
from companion.core.domain.profile import Profile
from companion.core.errors import DamagedError, InputError, LockedError, StorageError
from companion.store.vault import relocking
from tests.support.archives import files_in
from tests.support.locks import PASSPHRASE, newest_backup, stored_texts, typing
from tests.support.user import bytes_in, chatting

OTHER = "another one entirely"


def unlocked(*passphrases, **launch):
    return chatting(launch={"ask_passphrase": typing(*passphrases), **launch})


async def lived_in(user):
    await user.say("my cat is called Quillfeather")
    await user.app.personas.save(None, Profile("Bramblewick", tagline="a beekeeper"), b"\x89PNG!")
    await user.app.backups.take()


async def test_the_lock_hides_chats_personas_and_backups_and_turning_it_off_returns_them(home):
    async with chatting() as user:
        await lived_in(user)
        files = {path.name: path.read_bytes() for path in home.personas.iterdir()}
        assert b"quillfeather" in bytes_in(home)
        await user.app.lock.set(PASSPHRASE)
        await user.say("and my dog is called Marzipanda")
        await user.app.personas.save(None, Profile("Thistledown"), None)
        await user.app.backups.take()
        for word in (b"quillfeather", b"marzipanda", b"beekeeper", b"thistledown", b"wet socks"):
            assert word not in bytes_in(home)
        assert not list(home.personas.iterdir())

    async with unlocked(PASSPHRASE) as user:
        assert [f.name for f in user.app.friends] == ["Sage", "Bramblewick", "Thistledown"]
        assert user.app.friends[1].avatar == b"\x89PNG!"
        await user.app.lock.turn_off(PASSPHRASE)
        assert files.items() < {p.name: p.read_bytes() for p in home.personas.iterdir()}.items()
    async with chatting() as user:
        found = await user.app.memory.recall("Marzipanda", 5)
        assert "and my dog is called Marzipanda" in [each.text for each in found.messages]
    assert all(stored_texts(backup.path) for backup in backups_in(home))


async def test_the_lock_hides_the_personal_settings_and_they_keep_working(home, tmp_path_factory):
    export = tmp_path_factory.mktemp("exports") / "all.zip"
    async with chatting(name="Ottoline", recent_emoji="🦦", region="NZ") as user:
        await user.app.lock.set(PASSPHRASE)
        await user.app.backups.take()
        assert b"ottoline" not in bytes_in(home)
        assert not re.search('🦦|region = "NZ"', home.settings.read_text("utf-8"))
        await user.app.change_settings({"name": "Marigold"})
        assert b"marigold" not in bytes_in(home)
    async with unlocked(PASSPHRASE, restore=newest_backup(home)) as user:
        assert (user.app.settings.name, user.app.settings.recent_emoji) == ("Marigold", "🦦")

    home.settings.write_text('name = "Winifred"')
    async with unlocked(PASSPHRASE) as user:
        assert (user.app.settings.name, user.app.settings.region) == ("Winifred", "NZ")
        assert b"winifred" not in bytes_in(home)
        await user.app.archive.export(export, lambda *_: None)
        assert b'name = "Winifred"' in files_in(export)["settings.toml"]
        await user.app.lock.turn_off(PASSPHRASE)
    assert load_settings(home.settings) == user.app.settings

    home.settings.write_text("")
    async with chatting() as user:
        assert user.app.settings.name == ""


async def test_after_a_change_every_file_is_standard_sqlcipher_under_the_new_passphrase(home):
    async with chatting() as user:
        await lived_in(user)
        await user.app.lock.set(PASSPHRASE)
        with pytest.raises(LockedError):
            await user.app.lock.set(OTHER, "a wrong guess")
        with pytest.raises(LockedError):
            await user.app.lock.turn_off("")
        await user.app.lock.set(OTHER, PASSPHRASE)
    for path in (home.database, newest_backup(home)):
        assert "my cat is called Quillfeather" in stored_texts(path, OTHER)
    with pytest.raises(LockedError):
        async with unlocked(PASSPHRASE):
            pass
    async with unlocked(PASSPHRASE, OTHER) as user:
        assert await user.say("hello")


async def test_a_locked_home_without_its_passphrase_is_left_as_it_was(home):
    async with chatting() as user:
        await user.app.lock.set(PASSPHRASE)
    before = bytes_in(home)
    with pytest.raises(LockedError, match="needs its passphrase"):
        async with chatting():
            pass
    assert bytes_in(home) == before


@pytest.mark.parametrize("passphrase", ["short", " " * 9, "x" * 1001])
async def test_a_passphrase_that_will_not_do_is_refused(passphrase):
    async with chatting() as user:
        with pytest.raises(InputError, match="from 8 to 1,000"):
            await user.app.lock.set(passphrase)
        assert not user.app.lock.is_on


async def test_any_characters_do_however_a_keyboard_spells_them():
    passphrase = 'café\'; "DROP" 鍵 🔑 '
    async with chatting() as user:
        await user.app.lock.set(passphrase)
    async with unlocked(unicodedata.normalize("NFD", passphrase)) as user:
        assert user.app.lock.is_on


async def test_a_change_that_fails_at_the_last_step_leaves_all_as_it_was(home, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Permission denied", str(target))

    async with chatting() as user:
        await lived_in(user)
        files = sorted(home.personas.iterdir())
        monkeypatch.setattr(relocking, "move", refuse)
        with pytest.raises(StorageError, match="Permission denied"):
            await user.app.lock.set(PASSPHRASE)
        assert not user.app.lock.is_on
        assert await user.say("still there?")
    assert sorted(home.personas.iterdir()) == files
    assert not list(home.folder.rglob("*.next*"))
    assert stored_texts(newest_backup(home))


@pytest.mark.parametrize("offset", [0, 9, 200], ids=["mark", "salt", "first page"])
async def test_damage_to_a_locked_database_is_not_taken_for_a_wrong_passphrase(home, offset):
    async with chatting() as user:
        await lived_in(user)
        await user.app.lock.set(PASSPHRASE)
    with home.database.open("r+b") as file:
        file.seek(offset)
        file.write(random.Random(0).randbytes(40))
    with pytest.raises(DamagedError):
        async with unlocked(PASSPHRASE):
            pass
    async with unlocked(PASSPHRASE, restore=newest_backup(home)) as user:
        assert [friend.name for friend in user.app.friends] == ["Sage", "Bramblewick"]
    assert "my cat is called Quillfeather" in stored_texts(home.database, PASSPHRASE)


async def test_with_a_lost_passphrase_one_starts_again_and_the_locked_files_are_kept(home):
    async with chatting() as user:
        await lived_in(user)
        await user.app.lock.set(PASSPHRASE)
    async with chatting(launch={"afresh": True}) as user:
        assert not user.app.lock.is_on
        assert await user.say("hello")
    [kept] = home.set_aside.glob("*/companion.db")
    assert "my cat is called Quillfeather" in stored_texts(kept, PASSPHRASE)
    assert {cipher.header(backup.path) for backup in backups_in(home)} == {cipher.PLAIN}


async def test_a_locked_home_exports_and_imports_its_personas_and_warns(
    home, tmp_path, monkeypatch
):
    said = []
    async with chatting() as user:
        await lived_in(user)
        await user.app.lock.set(PASSPHRASE)
        await user.app.archive.export(tmp_path / "all.zip", lambda step, _: said.append(step))
    assert "not encrypted" in said[-1]
    with zipfile.ZipFile(tmp_path / "all.zip") as export:
        assert sum(name.startswith("personas/bramblewick") for name in export.namelist()) == 2

    monkeypatch.setenv("COMPANION_HOME", str(tmp_path / "second"))
    async with chatting() as user:
        await user.app.lock.set(OTHER)
        await user.app.import_file(tmp_path / "all.zip", lambda *_: None)
        assert user.app.friends[1].tagline == "a beekeeper"
        assert b"beekeeper" not in bytes_in(user.app.home)


async def test_a_message_sent_during_a_change_is_kept(home):
    async with chatting() as user:
        changing = user.app.tasks.spawn(user.app.lock.set(PASSPHRASE))
        sent = []
        while not changing.done():
            sent.append(f"note {len(sent)}")
            await user.type(sent[-1])
        await changing
    assert [t for t in stored_texts(home.database, PASSPHRASE) if t.startswith("note ")] == sent
