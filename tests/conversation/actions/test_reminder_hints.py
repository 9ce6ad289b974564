"""Wordings that the grammar does not know, read with the help of the local models."""

from datetime import timedelta

import pytest

from tests.conversation.actions.test_reminder_chats import START, is_as_expected, play
from tests.support.user import chatting

CHATS = [
    "pls remind in 45min take out the dye => dye@3 11:45",
    "need a kick at 3 to start the essay => essay@3 15:00",
    "i need to be up for the 7am train tomorrow, sort me out => ?",
    "i need to be up for the 7am train tomorrow, sort me out|6 => @4 06:00",
    "I told Graham to remind me at 5 about the keys so that's covered =>",
    "remind me at 6pm to pay the bill|Please prepone it to 4 pm => bill@3 16:00",
    "remind me at 1pm to ring the bank|Disregard the above. =>",
    "remind me at 6 to walk the dog|and at 7 to pay the gas|lose the puppy one => gas@3 19:00",
    "remind me at 4 to ring the bank|the bank charged me twice => bank@3 16:00",
    "eye drops at 9pm every day. can you keep me on track => drops@3 21:00*",
    "mon frère doit me rappeler à 18h, il m'énerve =>",
    "remind me at 4 to post it|ok done with emails, going for a walk => post@3 16:00",
    "remind me at 4 to post it|Haha caught red handed! => post@3 16:00",
    "remind me at 4 to ring Al|i have a meeting at 2 as well, ugh => Al@3 16:00",
    "remind me at 3 to pay Lena|you spelt her name wrong|can it say pay Lina => Lina@3 15:00",
    "remind me at 3 to buy stamps|change the wording|buy envelopes => envelopes@3 15:00",
    "ricordami alle 19 di chiamare lo zio|non lo zio, la nonna. e alle 19:30 => nonna@3 19:30",
]


async def test_new_wordings_are_inferred_and_doubt_is_asked_about_with_buttons(real_models):
    async with chatting(START, models=True) as user:
        for turn, chat in enumerate(CHATS, 1):
            texts, expected = chat.split(" =>")
            assert is_as_expected(expected, *await play(user, texts.split("|"))), chat
            user.clock.set(START + timedelta(minutes=40 * turn))  # which ends the conversation
            await user.say("ok")

        user.clock.set(START)
        await user.say("in 25 minutes I need to take the bread out, don't let it burn")
        assert not await user.app.reminders.every()
        await user.press("today at 11:25am")
        assert len(await user.app.reminders.every()) == 1

        await user.say("bit earlier pls")
        assert user.buttons == ["Change the time", "Cancel it", "Never mind"]
        await user.press("Cancel it")
        assert not await user.app.reminders.every()


@pytest.mark.parametrize(
    "text",
    [
        "Sent Ellie for it, she can walk. Now my manager's just texted asking me to cover Saturday."
        " It's my first one off in five weeks. Should I say no?",
        "right. remind me what I've got to tell Tom in the morning, my brain's gone",
        "night then. wish Poppy luck, first rehearsal tomorrow x",
    ],
)
async def test_a_question_or_a_goodbye_with_a_day_in_it_changes_nothing(real_models, text):
    async with chatting(models=True) as user:
        await user.say("remind me on friday at 6pm to ring the bank")
        before = await user.app.reminders.every()
        await user.say(text)
        assert await user.app.reminders.every() == before
