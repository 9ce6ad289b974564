import asyncio
import random
from collections import Counter
from datetime import timedelta

import pytest

from companion.conversation.actions.reminder_changes import ReminderChanges
from companion.conversation.router import Router
from companion.core.domain.life import Mode
from companion.core.domain.messages import Kind
from companion.core.errors import StorageError
from companion.tools.reminders.book import ReminderBook
from tests.support.provider import plan, reply
from tests.support.user import EVENING, at, bytes_in, chatting, set_zone


def rings(user):
    return [(f"{ring.at:%d %H:%M:%S}", ring.text) for ring in user.messages(Kind.REMINDER)]


async def standing(user):
    desk = user.app.reminders
    return [(each.what, desk.when(each)) for each in await desk.every()]


async def test_it_repeats_the_time_and_rings_once_with_no_click_and_no_request(cloud):
    async with chatting() as user:
        answer = await user.say("remind me to Stretch & <b>breathe in an hour and a half")
        assert "today at 7:30pm" in answer[-1].text
        assert "only while Companion is running" in user.notices
        await user.press("OK")
        await user.say("set an alarm for 9pm")
        assert user.offers == []
        await user.wait_until(at(1, "23:00"))
    assert rings(user) == [
        ("01 19:30:00", "⏰ Stretch & <b>breathe"),
        ("01 21:00:00", "⏰ your alarm"),
    ]
    assert cloud.requests == []


async def test_it_is_set_and_rings_while_they_sleep_in_quiet_hours():
    async with chatting(living=True, offline=True) as user:
        await user.wait_until(at(2, "03:00"))
        await user.say("i can't sleep")
        await user.say("wake me at 4")
        await user.wait_until(at(2, "05:00"))
        assert rings(user) == [("02 04:00:00", "⏰ your alarm")]
        assert user.presence.mode is Mode.OFFLINE
        assert "Sage is asleep" in user.notices


async def test_a_missed_one_rings_once_at_the_next_start_and_says_so():
    async with chatting() as user:
        await user.say("remind me to take my pills every day at 8am")
    async with chatting(at(5, "12:00")) as user:
        await user.wait_until(at(6, "09:00"))
    assert rings(user) == [
        ("05 12:00:00", "⏰ take my pills (this is late: it was due on 2 march at 8am)"),
        ("06 08:00:00", "⏰ take my pills"),
    ]


async def cut_short(user, text, monkeypatch, *step):
    async def stop(*arguments, **options):
        raise StorageError("stopped here")

    with monkeypatch.context() as patch:
        patch.setattr(*step, stop)
        await user.type(text)


@pytest.mark.parametrize(
    "step", [(Router, "route"), (ReminderBook, "add"), (ReminderChanges, "tell")]
)
async def test_a_request_that_was_cut_short_is_carried_out_once_at_the_next_start(
    step, cloud, monkeypatch
):
    async with chatting() as user:
        await cut_short(user, "remind me to stretch in an hour", monkeypatch, *step)
    async with chatting(at(1, "18:20")) as user:
        await user.app.finish()
        assert "today at 7pm" in user.texts()[-1]
        await user.wait_until(at(1, "20:00"))
    assert rings(user) == [("01 19:00:00", "⏰ stretch")]
    assert not any("stretch" in str(request) for request in cloud.requests)


@pytest.mark.parametrize("step", [(Router, "route"), (ReminderChanges, "tell")])
async def test_a_move_that_was_cut_short_is_made_once(step, monkeypatch):
    async with chatting() as user:
        await user.say("remind me to call the vet at 8pm")
        await cut_short(user, "push the vet reminder back an hour", monkeypatch, *step)
    async with chatting(at(1, "18:20")) as user:
        await user.wait_until(at(1, "23:00"))
    assert rings(user) == [("01 21:00:00", "⏰ call the vet")]


async def test_a_daily_alarm_keeps_its_hour_after_a_flight(monkeypatch):
    async with chatting() as user:
        await user.say("wake me every day at 7am")
        set_zone(monkeypatch, "America/New_York")
        await user.wait_until(at(2, "20:00"))
    assert rings(user) == [("02 12:00:00", "⏰ your alarm")]


async def test_after_a_flight_a_time_of_day_moves_and_a_delay_or_a_named_zone_does_not(monkeypatch):
    async with chatting() as user:
        await user.say("wake me on friday at 7am")
        await user.say("remind me in 30 hours to move the car")
        await user.say("remind me every day at 9am paris time to dial in")
    set_zone(monkeypatch, "America/New_York")
    async with chatting(at(1, "23:00")) as user:
        rings_at = [f"{each.due.at:%d %H:%M}" for each in await user.app.reminders.every()]
    assert rings_at == ["02 08:00", "03 00:00", "05 12:00"]


async def test_a_series_in_a_named_zone_follows_that_zones_clocks():
    async with chatting(at(12, "18:00")) as user:  # New York's change on the 14th
        answer = await user.say("remind me every day at 9am new york time to dial in")
        assert "9am New York time, starting tomorrow at 2pm your time" in answer[-1].text
        await user.wait_until(at(14, "18:00"))
    assert [when for when, _ in rings(user)] == ["13 14:00:00", "14 13:00:00"]


async def test_a_later_day_can_be_skipped_and_a_list_has_no_stale_words():
    async with chatting() as user:
        await user.say("remind me to take my vitamin d every day at 9am")
        await user.say("skip wednesday")
        await user.wait_until(at(4, "12:00"))
        listed = await user.say("what reminders do i have?")
    assert [when for when, _ in rings(user)] == ["02 09:00:00", "04 09:00:00"]
    assert listed[-1].text == "“take my vitamin d”, every day at 9am"


@pytest.mark.parametrize(
    ("asked", "confirmed", "rung"),
    [
        ("ponme una alarma mañana a la 1", "una alarma, mañana a la 1:00", "⏰ tu alarma"),
        ("rappelle-moi mercredi à 9h le loyer", "mercredi 3 mars à 9:00", "⏰ le loyer"),
        (
            "erinner mich jeden Dienstag um 19 Uhr ans Altglas",
            "jede Woche (Dienstag)",
            "⏰ Altglas",
        ),
        ("svegliami domani alle 7", "una sveglia, domani alle 7:00", "⏰ la tua sveglia"),
        ("me lembra amanhã às 9h de pagar", "“pagar”, amanhã às 9:00", "⏰ pagar"),
    ],
)
async def test_it_is_confirmed_and_rung_in_the_language_it_was_asked_in(asked, confirmed, rung):
    async with chatting() as user:
        assert confirmed in (await user.say(asked))[-1].text
        user.clock.set((await user.app.reminders.every())[0].due.at)
        await user.app.finish_jobs()
    assert user.texts(Kind.REMINDER) == [rung]


async def test_it_asks_when_the_time_is_missing_or_ambiguous():
    async with chatting() as user:
        await user.say("remind me to call mum")
        assert await standing(user) == []
        await user.say("tomorrow at 6pm")
        await user.say("remind me to pay rent on 04/05")
        assert len(user.buttons) == 3
        await user.press(next(label for label in user.buttons if "4 may" in label))
        await user.say("remind me to breathe")
        await user.say("never mind")
        assert await standing(user) == [
            ("call mum", "tomorrow at 6pm"),
            ("pay rent", "tuesday 4 may at 9am"),
        ]


async def test_list_change_correct_and_cancel():
    async with chatting() as user:
        await user.say("remind me to ring the dentist tomorrow at 9am")
        await user.say("set an alarm for 7am")
        await user.say("no, 7:15")
        await user.say("move my dentist reminder to 4pm")
        listed = (await user.say("what reminders do i have?"))[-1].text
        assert listed == "an alarm, tomorrow at 7:15am\n“ring the dentist”, tomorrow at 4pm"
        assert "found no" in (await user.say("cancel my yoga reminder"))[-1].text
        await user.say("cancel my 7:15 alarm")
        await user.say("remind me to sleep at 11pm")
        await user.wait_until(at(1, "19:00"))  # when they are no longer what the chat is about
        await user.say("cancel all my reminders")
        assert len(await standing(user)) == 2
        await user.press("Cancel them all")
        assert await standing(user) == []


@pytest.mark.parametrize(("how", "again"), [(None, "01 18:40:05"), ("snooze 20", "01 18:50:05")])
async def test_snooze(how, again):
    async with chatting() as user:
        await user.say("remind me to stir the soup in 30 minutes")
        await user.wait_until(at(1, "18:30:05"))
        await (user.say(how) if how else user.press("Snooze 10 minutes"))
        await user.wait_until(at(1, "20:00"))
    assert rings(user)[1:] == [(again, "⏰ stir the soup")]


async def test_one_set_in_offline_mode_stays_private_when_listed_and_rung(cloud):
    async with chatting(offline=True) as user:
        await user.say("remind me to see Quarn in an hour")
        await user.app.change_settings({"offline": False})
        await user.say("list my reminders")
        await user.say("what should i cook?")
        await user.wait_until(at(1, "20:00"))
        await user.say("and to drink?")
        await user.sleep()
        assert len(rings(user)) == 1
    assert "Quarn" not in cloud.all_sent


async def test_forgetting_takes_the_reminder_and_its_rings(home):
    async with chatting() as user:
        await user.say("remind me to text Quarn every day at 7pm")
        await user.wait_until(at(1, "20:00"))
        await user.say("forget about Quarn")
        await user.press("Forget it")
        await user.wait_until(at(2, "20:00"))
        assert len(rings(user)) == 1
        assert b"quarn" not in bytes_in(home)


async def test_the_cloud_sets_one_that_the_app_cannot_read_and_an_interruption_keeps_it(cloud):
    call = ("set_reminder", {"what": "estirar", "at": "2027-03-01T19:00", "repeats": ""})
    cloud.will(plan(call), reply("hecho"), plan(call), reply("ya está"))
    async with chatting() as user:
        interrupted = asyncio.Event()
        user.app.events.listen(lambda e: getattr(e, "name", "") == "tool.ran" and interrupted.set())
        await user.type("påminn mig om att stretcha klockan sju")
        await interrupted.wait()
        await user.say("¿vale?")
        assert "already set" in cloud.last_note
        await user.say("¿seguro?")
        assert await standing(user) == [("estirar", "today at 7pm")]


@pytest.mark.parametrize("seed", range(6))
async def test_through_restarts_and_jumps_each_rings_once_and_never_early(seed):
    rng, now, due, rung = random.Random(seed), EVENING, {}, []
    for run in range(4):
        async with chatting(now, seed) as user:
            for step in range(3):
                what, minutes = f"thing{run}x{step}y", rng.randint(1, 300)
                due[what] = user.clock.now() + timedelta(minutes=minutes)
                await user.type(f"remind me about {what} in {minutes} minutes")
                user.clock.set(user.clock.now() + timedelta(minutes=rng.choice([0, 0, -90, 200])))
                await asyncio.sleep(rng.uniform(0, 5000))
            now = user.clock.now() + timedelta(hours=rng.choice([0, 1, 20]))
        rung += user.messages(Kind.REMINDER)
    async with chatting(now + timedelta(days=1)) as user:
        await user.app.finish_jobs()
    rung += user.messages(Kind.REMINDER)
    assert Counter(ring.text.split()[1] for ring in rung) == Counter(list(due))
    assert all(ring.at >= due[ring.text.split()[1]] - timedelta(seconds=1) for ring in rung)


@pytest.mark.parametrize(
    "said", ["turn off the alarm", "stop the alarm", "cancel the reminder to call dad"]
)
async def test_nothing_is_cancelled_on_a_guess(said):
    async with chatting() as user:
        await user.say("remind me to call mum on friday")
        await user.say("set an alarm for 7pm every day")
        await user.wait_until(at(1, "19:00:10"))
        await user.say(said)
        assert len(await standing(user)) == 2


async def test_naming_a_day_touches_one_ring_of_a_series():
    async with chatting() as user:
        await user.say("wake me every weekday at 7am")
        await user.say("move tomorrow's alarm to 9am")
        await user.wait_until(at(2, "18:00"))
        await user.say("cancel tomorrow's alarm")
        await user.wait_until(at(4, "12:00"))
    assert [when for when, _ in rings(user)] == ["02 09:00:00", "04 07:00:00"]


async def test_two_that_ring_together_are_snoozed_together():
    async with chatting() as user:
        await user.say("remind me to stir at 7pm")
        await user.say("remind me to taste at 7pm")
        await user.wait_until(at(1, "19:00:10"))
        await user.press("Snooze 10 minutes")
        assert [what for what, _ in await standing(user)] == ["stir", "taste"]


async def test_a_time_given_in_offline_mode_stays_private(cloud):
    async with chatting() as user:
        await user.say("remind me to see the doctor tomorrow at 9am")
        await user.app.change_settings({"offline": True})
        await user.say("move my doctor reminder to 4:17pm")
        await user.app.change_settings({"offline": False})
        await user.say("what should i cook?")
    assert "4:17" not in cloud.all_sent


async def test_a_reminder_does_not_leave_a_one_sec_hanging(cloud):
    cloud.will(reply(("thinking", "one sec"), search="dana"))
    async with chatting() as user:
        typed = []
        user.app.events.listen(
            lambda e: (
                getattr(getattr(e, "message", None), "text", "") == "one sec"
                and typed.append(asyncio.ensure_future(user.type("set an alarm for 9pm")))
            )
        )
        await user.type("when did i meet dana?")
        await user.until("second thought")
        await typed[0]
