"""Editing a message or a reply."""

import asyncio
import random

import pytest

from companion.core.disk.backups import backups_in
from companion.core.domain.memories import NewFact, Origin
from companion.core.domain.messages import Form, Kind, Privacy, ReplyStatus
from companion.core.errors import InputError
from companion.core.events import TurnOutcome
from companion.store.queries import nights
from companion.store.schema.tables import SleepProgress
from tests.support.provider import reply
from tests.support.user import bytes_in, chatting


async def history(user):
    return await user.app.history(user.chat, None, 99)


async def texts(user):
    return [message.text for message in await history(user)]


async def edit(user, message, text):
    handle = await user.app.edit(message, text)
    await user.app.finish()
    return handle


async def test_the_last_message_gets_a_new_answer_in_place_of_the_old(cloud, home):
    cloud.will(reply("Quarn is lovely"), reply("Velm is windy"))
    async with chatting() as user:
        await user.say("should i visit Quarn?")
        [sent] = user.messages(Kind.USER)
        handle = await edit(user, sent, "should i visit Velm?")
        assert await handle.wait() is TurnOutcome.FINISHED
        stored = await user.stored(sent)
        assert (stored.is_edited, stored.at, stored.status) == (True, sent.at, ReplyStatus.DONE)
        assert (await texts(user))[-1] == "Velm is windy"
        assert "Quarn" not in str(cloud.requests[-1])
    assert b"quarn" not in bytes_in(home)


async def test_an_older_message_keeps_its_answer_and_memory_follows(home):
    async with chatting() as user:
        await user.say("my locker code is 7294")
        await user.say("anyway")
        await user.app.memory.recall("locker", 3)
        await user.app.backups.take()
        before, sent = await history(user), user.messages(Kind.USER)[0]
        assert await edit(user, sent, "my locker code is 5831") is None
        assert [each.id for each in await history(user)] == [each.id for each in before]
        assert "5831" in str(await user.known())
        assert [hit.message.id for hit in (await user.app.search.find("5831")).hits] == [sent.id]
        assert "5831" in (await user.app.memory.recall("locker code", 3)).messages[0].text
    assert b"7294" not in bytes_in(home)


@pytest.mark.parametrize("old", ["i live in Quarn", "remind me on friday at 9am to ring Quarn"])
async def test_an_earlier_backup_keeps_the_message_with_its_new_words(home, old):
    async with chatting() as user:
        for text in ("i live in Oslo", old, "anyway"):
            await user.say(text)
        await user.app.backups.take()
        before, sent = await history(user), user.messages(Kind.USER)[1]
        await edit(user, sent, "i met Velm")
        before = [m for m in before if m.is_user or "quarn" not in m.text.lower()]
    assert b"quarn" not in bytes_in(home)
    async with chatting(launch={"restore": backups_in(home)[0].path}) as user:
        assert [each.id for each in await history(user)] == [each.id for each in before]
        assert [hit.message.text for hit in (await user.app.search.find("Velm")).hits] == [
            "i met Velm"
        ]
        assert ["Oslo" in fact for fact in await user.known()] == [True]


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ("should i visit Quarn?", "should i visit Velm?", "Quarn"),
        ("is 7294 a good pin?", "is it a good pin?", "7294"),
    ],
)
async def test_replies_that_repeat_the_old_words_go_and_the_rest_stay(cloud, home, old, new, word):
    cloud.will(reply(f"{word} it is", "a good visit matters"), reply("soup", f"then {word} again"))
    async with chatting() as user:
        await user.say(old)
        await user.say("what should i cook?")
        await user.app.backups.take()
        before = await texts(user)
        await edit(user, user.messages(Kind.USER)[0], new)
        assert await texts(user) == [
            new if text == old else text for text in before if text == old or word not in text
        ]
        assert {"a good visit matters", "soup"} <= {*await texts(user)}
    assert word.lower().encode() not in bytes_in(home)


async def test_a_night_that_read_the_old_words_stores_nothing_of_them():
    async with chatting() as user:
        await user.say("i keep a quarn as a pet")
        await user.say("anyway")
        read = await user.stored(user.messages(Kind.USER)[0])
        await edit(user, read, "i keep bees")
        found = NewFact(text="A quarn.", origin=Origin.CLOUD, said_at=read.at, sources=(read.id,))
        await user.app._parts.database.run(
            nights.save_progress, read.at.date(), [read], [found], SleepProgress.CLOUD, []
        )
        assert "A quarn." not in await user.known()


async def test_what_the_old_words_replaced_holds_again():
    async with chatting() as user:
        await user.say("i live in Oslo")
        await user.say("i live in Bergen")
        await edit(user, user.messages(Kind.USER)[1], "haha")
        assert ["Oslo" in fact for fact in await user.known()] == [True]


async def test_the_provider_sees_an_edited_reply_as_its_own(cloud, home):
    cloud.will(reply("try laksa"))
    async with chatting() as user:
        answer = await user.say("what should i cook?")
        assert await edit(user, answer[-1], "try risotto") is None
        await user.say("with what?")
        assert "try risotto" in str(cloud.requests[-1])
    assert b"laksa" not in bytes_in(home)


async def test_an_edit_made_offline_is_private(cloud):
    async with chatting() as user:
        await user.say("what should i cook?")
        await user.app.change_settings({"offline": True})
        await edit(user, sent := user.messages(Kind.USER)[0], "what should i cook for Quarn?")
        await user.app.change_settings({"offline": False})
        await user.say("what about dessert?")
        assert (await user.stored(sent)).privacy is Privacy.PRIVATE
    assert "Quarn" not in str(cloud.requests)


@pytest.mark.parametrize("later", [[], ["ok"]])
async def test_a_reminder_follows_the_message_that_set_it(later):
    async with chatting() as user:
        for text in ("remind me to stir in 5 minutes", *later):
            await user.say(text)
        await edit(user, user.messages(Kind.USER)[0], "remind me to drain in 9 minutes")
        assert [each.what for each in await user.app.reminders.every()] == ["drain"]


async def test_a_crisis_edited_into_an_older_message_is_met():
    async with chatting() as user:
        await user.say("long day")
        await user.say("ok")
        await edit(user, user.messages(Kind.USER)[0], "i want to kill myself")
        assert Form.HELPLINE in [message.form for message in await history(user)]


async def test_what_cannot_be_edited_says_why_and_the_same_words_change_nothing():
    async with chatting() as user:
        await user.say("hello")
        before, [sent] = await history(user), user.messages(Kind.USER)
        notice = next(each for each in before if each.form is Form.AI_NOTICE)
        for message, text, cause in [(sent, " ", "empty"), (notice, "human", "cannot be edited")]:
            with pytest.raises(InputError, match=cause):
                await user.app.edit(message, text)
        assert await edit(user, sent, "hello") is None
        assert await history(user) == before
        await user.app.delete(sent)
        with pytest.raises(InputError, match="no longer in the chat"):
            await user.app.edit(sent, "hi")


@pytest.mark.parametrize("seed", range(3))
async def test_edits_at_any_moment_leave_no_old_words_and_nothing_unanswered(cloud, home, seed):
    rng, outdated = random.Random(seed), []
    async with chatting(seed=seed) as user:
        for step in range(8):
            text = f"what is zq{step}x?"
            if step and rng.random() < 0.5:
                sent = await user.stored(rng.choice(user.messages(Kind.USER)))
                outdated.append(sent.text.split()[-1][:-1].encode())
                await user.app.edit(sent, text)
            else:
                await user.type(text)
            await asyncio.sleep(rng.choice([0, 0.3, 1, 10]))
        await user.app.finish()
        assert {each.status for each in await history(user)} == {ReplyStatus.DONE}
    assert not [word for word in outdated if word in bytes_in(home)]
