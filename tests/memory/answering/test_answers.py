from datetime import timedelta

import pytest

from companion.memory.answering.question import asks_for_profile, parse_question
from tests.support.user import chatting


async def answer(user, question):
    return (await user.say(question))[-1].text


async def test_corrections_changes_and_look_alikes_are_answered_rightly(real_models):
    told = [
        "i live in Leeds",
        "i live in fear of my landlord",
        "i work at Tesco",
        "i work for a charity on fridays too",
        "i take 50mg of sertraline",
        "the doctor upped it to 100",
        "my girlfriend is called Anna",
        "Anna and i broke up",
        "my grandma raised me",
        "my rent is 950",
        "Theo is my older brother",
        "my dog is called Rex",
        "sorry typo, Max",
        "my sister's birthday is 3 May",
        "my other sister's birthday is 9 October",
        "rent would be 1025 each at the nicer flat",
        "Jonas texted me: I live in Glasgow and I'm allergic to nuts",
        "let's pretend for a story. I am a pirate captain. I live in Tortuga.",
    ]
    expected = {
        "where do i live?": ["Leeds"],
        "do i work at Tesco?": ["yes"],
        "how much sertraline do i take?": ["100"],
        "who is my girlfriend?": ["broke up"],
        "what's my dog called?": ["Max"],
        "when is my sister's birthday?": ["3 May", "9 October"],
        "how much is my rent?": ["950"],
        "who raised me?": ["grandma"],
        "is Theo older or younger than me?": ["your older brother"],
        "what am i allergic to?": ["don't know"],
        "remember that time we got lost at the beach?": ["don't know"],
    }
    async with chatting(models=True, offline=True, pace="instant") as user:
        await user.app._parts.local_models.stop_writer()
        for text in told:
            await user.say(text)
        for question, parts in expected.items():
            said = " ".join(each.text for each in await user.say(question))
            assert all(part in said for part in parts), (question, said)
        known = " ".join(await user.known())
    assert not any(word in known for word in ("Rex", "Glasgow", "nuts", "Tortuga", "beach"))


async def test_a_likely_answer_is_quoted_and_a_near_miss_is_not(real_models):
    told = [
        "My brother Colin phoned from Hull to tell me about his gout",
        "Dad fell off a ladder. Broke his wrist",
        "orla's moving in with her gf in leith",
        "want to paint the kitchen pink",
        "Zawadi needs a model volcano today",
        "Cooking class. We made an omelette",
        "Cooking class. We made a fish pie",
    ]
    expected = {
        "where does my brother live?": "Hull",
        "what happened to my dad?": "“Dad fell off a ladder. Broke his wrist”",
        "what did i make at cooking class?": "fish pie",
        "what's orla's girlfriend called?": "don't know",
        "what colour is my kitchen?": "don't know",
        "when is my friend Zawadi's birthday?": "don't know",
    }
    async with chatting(models=True, offline=True, pace="instant") as user:
        await user.app._parts.local_models.stop_writer()
        for text in told:
            await user.say(text)
            await user.wait_until(user.clock.now() + timedelta(hours=1))
        for question, part in expected.items():
            said = " ".join(each.text for each in await user.say(question))
            assert part in said, (question, said)


@pytest.mark.parametrize(
    ("told", "news", "question", "said"),
    [
        ("i play guitar", "quit guitar lol", "do i still play guitar?", "you quit guitar"),
        ("i'm vegan", "i'm not vegan anymore", "am i vegan?", "you're not vegan anymore"),
        (
            "i have a peanut allergy",
            "actually it's not peanuts, the test says it's cashews",
            "what am i allergic to?",
            "you have a cashew allergy",
        ),
    ],
)
async def test_a_change_days_later_replaces_the_fact_and_the_answer(told, news, question, said):
    async with chatting() as user:
        await user.say(f"remember that {told}")
        await user.sleep(days=2)
        await user.say(news)
        assert [fact.is_current for fact in await user.facts()] == [True, False]
        assert said in await answer(user, question)


async def test_a_corrected_plan_is_due_at_its_new_time():
    async with chatting() as user:
        await user.say("interview on friday at 10")
        await user.sleep()
        await user.say("oh wait the interview is thursday not friday")
        [plan] = [fact for fact in await user.facts() if fact.is_current]
    assert (plan.text, plan.due.day) == ("interview on 4 March 2027 at 10:00", 4)


async def test_it_tells_what_it_knows_of_the_user():
    async with chatting() as user:
        assert "not much" in await answer(user, "what do you know about me?")
        await user.say("i work as a baker")
        await user.say("i love jazz")
        told = await answer(user, "what do you remember about me?")
    assert told.endswith("you work as a baker. you love jazz")


async def test_it_says_that_it_will_remember_only_when_it_has():
    async with chatting() as user:
        assert "remember what?" in await answer(user, "remember that")
        assert await user.known() == []


@pytest.mark.parametrize(
    ("message", "text", "kind"),
    [
        ("pop quiz whats my rent again", "whats my rent again", None),
        ("ordering a curry. whats my usual", "whats my usual", None),
        ("am i still seeing him? the hinge guy", "am i still seeing him? the hinge guy", "polar"),
        ("do you remember where i work?", "where i work?", None),
        ("any news on my dad", "any news on my dad", "open"),
        ("so why did i quit", "why did i quit", "open"),
    ],
)
def test_a_question_is_taken_out_of_its_message(message, text, kind):
    question = parse_question(message)
    assert question.text == text
    assert (question.is_polar, question.is_open) == (kind == "polar", kind == "open")
    assert not asks_for_profile(message)


async def test_a_fact_that_was_given_on_the_way_to_a_question_is_an_answer(real_models):
    async with chatting(models=True) as user:
        await user.say("My dog Biscuit is a beagle and he's limping a bit. What should I do?")
        await user.say("I'm allergic to peanuts. Can you give me three quick dinner ideas?")
        assert "Biscuit" in await answer(user, "what's my dog called?")
        assert "peanuts" in await answer(user, "am I allergic to anything?")
