import asyncio
from datetime import timedelta

import pytest

from companion.core.disk.backups import backups_in
from companion.core.domain.messages import Kind
from companion.core.domain.profile import Profile
from tests.support.user import EVENING, at, bytes_in, chatting

YEAR, MINUTE = timedelta(days=366), timedelta(minutes=1)
SET = [("take my insulin", at(2, "08:00")), ("the dentist", at(10, "14:00"))]


async def set_two(user):
    await user.say("remind me every day at 8am to take my insulin")
    await user.say("remind me on 10 march at 2pm about the dentist")
    await user.app.finish_jobs()


async def standing(user):
    return [(each.what, each.due.at) for each in await user.app.reminders.every()]


async def dates(user):
    return [message.at for message in await user.app.history(user.chat, None, 100)]


@pytest.mark.parametrize(
    ("days", "is_new_home"), [(366, False), (40, True), (-365, False), (-365, True)]
)
async def test_one_start_with_a_wrong_clock_costs_nothing(home, days, is_new_home):
    if not is_new_home:
        async with chatting(EVENING - timedelta(30)) as user:
            await user.app.backups.take()
    async with chatting() as user:
        await set_two(user)
        for _ in range(0 if is_new_home else 2):
            await user.app.backups.take()
    backups = {each.path for each in backups_in(home)}
    async with chatting(EVENING + timedelta(days) + 10 * MINUTE) as user:
        await user.say("remind me tomorrow at 9am to ring the vet")
        await user.app.finish_jobs()
        await user.app.backups.take()
        assert user.messages(Kind.REMINDER) == []
    assert len(backups_in(home)) > len(backups)
    async with chatting(EVENING + 20 * MINUTE) as user:
        assert backups <= {each.path for each in backups_in(home)}
        await user.say("my cat is called Pip")
        assert await standing(user) == [SET[0], ("ring the vet", at(2, "09:00")), SET[1]]
        stamps = [*await dates(user), *(each.at for each in backups_in(home))]
        assert EVENING - timedelta(30) <= min(stamps) <= max(stamps) < EVENING + 21 * MINUTE
        assert user.messages(Kind.REMINDER) == []


async def test_a_clock_that_is_put_right_while_the_app_runs():
    async with chatting() as user:
        await set_two(user)
        user.clock.set(EVENING + YEAR + 10 * MINUTE)
        await asyncio.sleep(120)
        await user.say("hi")
        assert "1 March 2028" in user.notices
        user.clock.set(EVENING + 20 * MINUTE)
        await asyncio.sleep(120)
        assert "clock" not in user.notices
        assert user.messages(Kind.REMINDER) == []
        await user.say("hello again")
        assert await standing(user) == SET
        assert max(await dates(user)) < EVENING + 23 * MINUTE


async def test_a_home_that_was_begun_a_year_ahead():
    async with chatting(EVENING + YEAR) as user:
        await set_two(user)
    async with chatting(EVENING + 20 * MINUTE) as user:
        await user.say("hi")
        assert await standing(user) == SET
        assert max(await dates(user)) < EVENING + 21 * MINUTE


async def test_after_a_real_year_away_they_ring_when_the_date_is_confirmed():
    async with chatting() as user:
        await set_two(user)
    async with chatting(EVENING + YEAR) as user:
        await user.app.finish_jobs()
        await user.press("The date is right")
        await asyncio.sleep(1)
        assert len(user.messages(Kind.REMINDER)) == 2


async def test_with_no_answer_a_daily_one_keeps_its_time_and_the_rest_ring_after_a_day():
    async with chatting() as user:
        await set_two(user)
    async with chatting(EVENING + YEAR) as user:
        await user.sleep(1.01)
        rung = [each.at - (EVENING + YEAR) for each in user.messages(Kind.REMINDER)]
        assert [each // timedelta(hours=1) for each in rung] == [14, 24]
        assert "clock" not in user.notices


async def test_after_a_holiday_they_ring_at_once():
    async with chatting() as user:
        await set_two(user)
    async with chatting(EVENING + timedelta(21)) as user:
        await user.app.finish_jobs()
        assert len(user.messages(Kind.REMINDER)) == 2


async def test_what_a_second_wrong_start_rang_is_put_back():
    async with chatting() as user:
        await set_two(user)
    for later, rings in ((YEAR, 0), (YEAR + 10 * MINUTE, 2), (YEAR + 20 * MINUTE, 0)):
        async with chatting(EVENING + later) as user:
            await user.app.finish_jobs()
            assert len(user.messages(Kind.REMINDER)) == rings
    async with chatting(EVENING + 30 * MINUTE) as user:
        assert await standing(user) == SET


async def test_what_was_forgotten_under_the_wrong_clock_does_not_come_back(home):
    async with chatting() as user:
        await user.say("remind me on friday at 2pm to see Quarn")
    async with chatting(EVENING + YEAR) as user:
        await user.app.finish_jobs()
        await user.press("The date is right")
        await user.app.finish_jobs()
        await user.say("forget about Quarn")
        await user.press("Forget it")
    async with chatting(EVENING + 20 * MINUTE) as user:
        assert await standing(user) == []
    assert b"quarn" not in bytes_in(home)


async def test_a_deleted_persona_leaves_a_backup_that_has_the_wrong_dates(home):
    async with chatting(EVENING + YEAR) as user:
        user.chat = (await user.app.personas.save(None, Profile("Rex"), None)).chat
        await user.say("i met Quarn")
        await user.app.backups.take()
    async with chatting(EVENING + 20 * MINUTE) as user:
        await user.say("hi")
        await user.app.personas.remove(await user.app.personas.named("Rex"))
    assert b"quarn" not in bytes_in(home)


async def test_no_reminder_comes_back_from_words_that_were_edited_away(home):
    async with chatting() as user:
        await user.say("remind me on 10 march at 2pm to ring Quarn")
        sent = user.messages(Kind.USER)[0]
    async with chatting(EVENING + YEAR) as user:
        await user.app.finish_jobs()
        await user.press("The date is right")
        await user.app.finish_jobs()
        await user.app.edit(sent, "hello")
        await user.app.finish()
    async with chatting(EVENING + 20 * MINUTE) as user:
        await user.say("hi")
        assert await standing(user) == []
