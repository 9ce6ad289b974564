"""What was erased after an export was made stays out when that is imported."""

from datetime import timedelta

import pytest

from companion.core.disk.backups import backups_in
from companion.core.domain.messages import Kind
from companion.store.queries import erasure
from tests.support.archives import quietly
from tests.support.provider import reply
from tests.support.user import EVENING, bytes_in, chatting

SECRET = "my locker code is 7294"


@pytest.fixture
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("exports") / "all.zip"


async def forget(user, said):
    await user.say("forget my locker code")
    await user.press("Forget it")


async def delete(user, said):
    await user.app.delete(said)


async def edit(user, said):
    await user.app.edit(said, "my locker is blue")


async def replace_the_answer_and_delete(user, said):
    await user.app.try_again(user.chat)
    await user.app.finish()
    await user.app.delete(said)


@pytest.mark.parametrize("erase", [forget, delete, edit, replace_the_answer_and_delete])
async def test_an_erased_secret_stays_out(cloud, home, file, erase):
    cloud.will(reply("7294, got it"))
    async with chatting() as user:
        await user.app.inbox.keep_draft(user.chat, SECRET)
        await user.say(SECRET)
        assert "7294" in str(await user.known())
        await user.app.archive.export(file, quietly)
        await user.app.inbox.keep_draft(user.chat, "")
        await erase(user, user.messages(Kind.USER)[0])
        await user.app.finish()
        told = []
        _, added = await user.app.archive.restore(file, lambda step, _: told.append(step))
        assert added == 0
        assert "that you erased here" in told[-1]
    assert b"7294" not in bytes_in(home)


async def test_it_stays_out_after_a_restore_that_the_export_makes_up_for(home, file):
    async with chatting() as user:
        await user.app.backups.take()
        early = backups_in(home)[0].path
        await user.say(SECRET)
        await user.say("my cat is called Pip")
        await user.app.archive.export(file, quietly)
        await user.app.delete(user.messages(Kind.USER)[0])
    async with chatting(EVENING + timedelta(hours=1), launch={"restore": early}) as user:
        await user.app.archive.restore(file, quietly)
        assert "Pip" in str(await user.known())
    assert b"7294" not in bytes_in(home)


async def test_a_fact_that_was_deleted_alone_stays_out(file):
    async with chatting() as user:
        await user.say("my cat is called Pip")
        await user.app.archive.export(file, quietly)
        doomed = [fact.id for fact in await user.facts()]
        await user.app._parts.database.run(erasure.erase, user.chat, (), doomed)
        await user.app.archive.restore(file, quietly)
        assert doomed
        assert await user.known() == []


async def test_reminders_stay_cancelled_and_moved(file):
    async with chatting() as user:
        await user.say("remind me on friday at 2pm to see the dentist")
        await user.say("remind me every day at 8am to feed the fish")
        await user.app.archive.export(file, quietly)
        await user.say("cancel the fish reminder")
        await user.say("move the dentist reminder to friday at 4pm")
        await user.app.archive.restore(file, quietly)
        standing = await user.app.reminders.every()
        assert [(each.what, each.due.at.hour) for each in standing] == [("see the dentist", 16)]


async def test_a_chat_that_was_emptied_takes_the_whole_export(file):
    async with chatting() as user:
        await user.say("my cat is called Pip")
        await user.app.archive.export(file, quietly)
        await user.say("forget everything")
        await user.press(user.buttons[0])
        assert await user.known() == []
        await user.app.archive.restore(file, quietly)
        assert "Pip" in str(await user.known())
