"""An export, and what importing it gives."""

import asyncio
import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import msgspec
import pytest
from sqlmodel import SQLModel

from companion.app.archive import layout, reading
from companion.core.disk.paths import Home
from companion.core.domain.accounts import Account, AccountKind
from companion.core.domain.memories import NewFact, Origin
from companion.core.domain.messages import Form, Kind, Privacy
from companion.core.errors import CompanionError
from companion.persona.passport import Passport
from companion.store.archive import records
from companion.store.queries import facts, messages
from companion.store.schema import tables
from tests.support.archives import contents, files_in, fill, opened, quietly
from tests.support.user import EVENING, chatting

LATER = EVENING + timedelta(hours=2)
REBUILT = {"passage", "calendar", "calendar_entry", "calendar_slot", "fact.vector"}
REBUILT |= {"night.highlights"}
OF_ONE_HOME = {"erasure", "job", "deed", "contact", "account.secret_name"}
OF_ONE_HOME |= {"telegram_link", "telegram_bubble", "telegram_room", "external_id"}
OF_ONE_HOME |= {"clock_jump", "rung_reminder", "chat.was_refused", "chat.history_starts_at"}
NEVER_POINTED_AT = {"account.id", "reminder.id", "ping.id", "interruption.id", "alternative.id"}
NEVER_POINTED_AT |= {"erased_import.id"}
AS_FILES = {"persona_file", "attachment", "media_file", "personal_setting"}
AS_BODIES = {"request_piece", "cloud_request.pieces"}
INSIDE_FACTS = {"fact_source.fact_id", "fact_source.message_id"}


def test_every_column_is_exported_or_left_out_on_purpose():
    every = {(t.name, c.key) for t in SQLModel.metadata.tables.values() for c in t.columns}
    exported = {
        (t.__tablename__, n) for k, t in records.TABLES.items() for n in k.__struct_fields__
    }
    decided = REBUILT | OF_ONE_HOME | NEVER_POINTED_AT | INSIDE_FACTS | AS_FILES | AS_BODIES
    assert [(t, c) for t, c in every - exported if not {t, f"{t}.{c}"} & decided] == []
    assert list(layout.FILES) == list(records.TABLES)


def test_the_manual_names_every_field():
    manual = (Path(__file__).parents[3] / "docs/reference/export.md").read_text("utf-8")
    for kind, name in layout.FILES.items():
        [line] = [line for line in manual.splitlines() if line.startswith(f"| `{name}`")]
        assert [f for f in kind.__struct_encode_fields__ if f"`{f}`" not in line] == []


@pytest.mark.parametrize("seed", range(3))
async def test_nothing_differs_even_if_cut_short_or_done_twice(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(reading, "BATCH_ROWS", 7)
    path, fractions = tmp_path / "all.zip", []
    async with opened(tmp_path / "old") as old, opened(tmp_path / "new") as new:
        await old._database.run(fill, 60, seed)
        await old.archive.export(path, quietly)

        def stop(step, fraction):
            if fraction > 0.3 + 0.25 * seed:
                raise InterruptedError

        with pytest.raises(InterruptedError):
            await new.archive.restore(path, stop)
        assert contents(new.home) != contents(old.home)
        await new.archive.restore(path, lambda step, fraction: fractions.append(fraction))
        before = contents(old.home)
        assert contents(new.home) == before
        for app in (new, old):
            assert await app.import_file(path, quietly) == ("Sage", 0)
            assert contents(app.home) == before
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


async def test_answers_from_the_cloud_come_back_whole(home, tmp_path, cloud):
    async with chatting() as user:
        await user.say("what should i cook?")
        await user.app.try_again(user.chat)  # its request now quotes a bubble that is gone
        await user.app.finish()
        await user.app.archive.export(path := tmp_path / "all.zip", quietly)
    async with opened(tmp_path / "new") as new:
        await new.archive.restore(path, quietly)
    before = contents(home)
    assert before["cloud_request"]
    assert contents(new.home) == before


async def test_a_real_chat_takes_the_place_of_the_greeting(home, tmp_path, monkeypatch, cloud):
    async with chatting(name="Ana") as user:
        await user.say("what should i cook?")
        await user.app.change_settings({"offline": True})
        for line in ("my dog is called Pixel", "don't call me bestie", "remind me to run at 9pm"):
            await user.say(line)
        day = user.app.day(user.chat, EVENING.date())
        await user.app.archive.export(path := tmp_path / "all.zip", quietly)
    monkeypatch.setenv("COMPANION_HOME", str(tmp_path / "new"))
    async with chatting(LATER, seed=1) as user:
        await user.app.finish_jobs()
        await user.app.archive.restore(path, quietly)
        assert contents(user.app.home) == contents(home)
        assert user.app.day(user.chat, EVENING.date()) == day
        assert (user.app.settings.name, user.app.settings.offline) == ("Ana", True)
        assert not user.app._friends[user.chat].chat.boundaries.allows("hey bestie")
        assert "Pixel" in (await user.app.memory.recall("my dog", 3)).facts[0].text
        await asyncio.sleep(2 * 3600)
        await user.app.archive.restore(path, quietly)
        await asyncio.sleep(60)
        assert user.texts(Kind.REMINDER) == ["⏰ run"]
    [transcript] = [text for name, text in files_in(path).items() if name.endswith("Sage.txt")]
    assert "18:00 Ana (private): my dog is called Pixel\n" in transcript.decode()
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


async def test_a_home_in_use_keeps_what_it_has(home, tmp_path, monkeypatch):
    async with chatting(name="Ana", pace="instant") as user:
        await user.say("i live in Leeds")
        await user.app.inbox.keep_draft(user.chat, "theirs")
        await user.app.archive.export(path := tmp_path / "all.zip", quietly)
    monkeypatch.setenv("COMPANION_HOME", str(tmp_path / "new"))
    async with chatting(LATER, seed=1, name="Bo") as user:
        await user.say("i live in York")
        await user.app.inbox.keep_draft(user.chat, "mine")
        mine = await user.app.history(user.chat, None, 100)
        _, added = await user.app.archive.restore(path, quietly)
        assert (await user.app.history(user.chat, None, 100))[added:] == mine
        assert added == len(contents(home)["message"])
        assert await user.app.inbox.draft(user.chat) == "mine"
        assert (user.app.settings.name, user.app.settings.pace) == ("Bo", "instant")
        assert [("York" in f.text, f.is_current) for f in await user.facts()] == [(1, 1), (0, 0)]


async def test_a_fact_is_not_shared_once_its_message_is_withheld(tmp_path):
    async with opened(tmp_path / "old") as old, opened(tmp_path / "new") as new:
        line = (1, EVENING, Kind.USER, Form.PLAIN)
        await new._database.run(messages.add, *line, Privacy.PRIVATE, "i'm ill")
        said = await old._database.run(messages.add, *line, Privacy.SHARED, "i'm ill")
        found = NewFact(text="Is ill.", origin=Origin.CLOUD, said_at=EVENING, sources=(said.id,))
        await old._database.run(facts.add, 1, found)
        await old.archive.export(path := tmp_path / "all.zip", quietly)
        await new.archive.restore(path, quietly)
        assert await new.memory.count_private(1) == 1
        assert [each.privacy for each in await new.history(1, None, 9)] == [Privacy.PRIVATE]


async def test_a_file_sends_nothing_anywhere_and_holds_no_secret(tmp_path, secrets, provider):
    address = f"{provider.url}/dav".replace("//", "//ana:hunter2@")
    account = Account(kind=AccountKind.CALDAV, name="Work", address=address, is_shared=True)
    risky = {"provider": "custom", "base_url": provider.url, "model": "m", "share_facts": True}
    path, said = tmp_path / "all.zip", []
    async with opened(tmp_path / "old") as old:
        await old.change_settings(risky, key="sk-hunter2")
        await old._parts.toolbox.accounts.keep(account, "hunter2")
        await old._database.run(messages.add, 1, EVENING, "user", "plain", "shared", "well?")
        await old._database.run(messages.mark, [1], "open")
        await old.archive.export(path, quietly)
        await old.archive.restore(path, quietly)
        assert [each.is_shared for each in old.accounts.every()] == [True]
    everything = b"".join(files_in(path).values())
    assert not any(word.encode() in everything for word in ("hunter2", "account "))
    async with opened(tmp_path / "new") as new:
        await new.archive.restore(path, lambda step, fraction: said.append(step))
        assert (new.settings.provider, new.settings.share_facts) == ("", False)
        assert [(a.name, a.is_shared) for a in new.accounts.every()] == [("Work", False)]
        assert [message.status for message in await new.history(1, None, 5)] == ["done"]
    assert "the provider" in said[-1]
    assert "passwords" in said[-1]


async def test_groups_and_personas_come_along(tmp_path, monkeypatch):
    path = tmp_path / "all.zip"
    async with opened(tmp_path / "old") as old, opened(tmp_path / "new") as new:
        await old._friends.create(Passport("Mira"))
        [passport] = old.home.personas.iterdir()
        for suffix in (".png", ".card.json"):
            passport.with_suffix(suffix).write_bytes(os.urandom(99))
        members = json.dumps(["sage", passport.stem])
        group = tables.ChatRow(id=9, persona="group-x", title="../Us", members=members)
        await old._database.run(lambda session: session.add(group))
        line = (9, EVENING, Kind.BURST, Form.PLAIN, Privacy.SHARED, "hi\n18:01 You: \x1b[2J")
        await old._database.run(messages.add, *line, speaker=passport.stem)
        await old.archive.export(path, quietly)
        await new.archive.restore(path, quietly)
    assert contents(new.home) == contents(old.home)
    saved = [{p.name: p.read_bytes() for p in app.home.personas.iterdir()} for app in (old, new)]
    assert saved[0] == saved[1]
    transcript = files_in(path)["transcripts/9-Us.txt"].decode()
    assert transcript.endswith("18:00 Mira: hi\n      18:01 You: \N{REPLACEMENT CHARACTER}[2J\n")


async def test_an_export_is_of_one_moment_while_the_chat_goes_on(tmp_path, monkeypatch):
    async with opened(tmp_path / "old") as app:
        loop, encode = asyncio.get_running_loop(), msgspec.json.format

        def write_meanwhile(manifest):
            adding = app._database.run(fill, 5)
            asyncio.run_coroutine_threadsafe(adding, loop).result(30)
            return encode(manifest)

        monkeypatch.setattr(msgspec.json, "format", write_meanwhile)
        await app.archive.export(path := tmp_path / "all.zip", quietly)
        assert len(await app.history(1, None, 9)) == 5
    assert files_in(path)["messages.jsonl"] == b""


async def test_a_failed_export_leaves_what_was_there(tmp_path, monkeypatch):
    def full(handle):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "all.zip").write_text("earlier")
    async with opened(tmp_path / "old") as app:
        monkeypatch.setattr(os, "fsync", full)
        causes = {path: "No space", app.home.database: "own files", tmp_path: "not a file"}
        for target, cause in (causes | {tmp_path / "no" / "a.zip": "Cannot export"}).items():
            with pytest.raises(CompanionError, match=cause):
                await app.archive.export(target, quietly)
    assert path.read_text() == "earlier"
    assert not list(tmp_path.glob("*.new"))


def test_the_commands_import_and_export(home, export, tmp_path):
    def companion(*arguments):
        command = [sys.executable, "-m", "companion", *arguments]
        return subprocess.run(command, capture_output=True, check=True).stdout

    printed = companion("import", export, "--offline")
    assert json.loads(printed) == {"persona": "Sage", "messages": 40}
    assert companion("export", again := tmp_path / "again.zip") == b""
    assert files_in(again)["messages.jsonl"].count(b"\n") == 40
    assert contents(home)["fact"] == contents(Home(tmp_path / "old"))["fact"]
