import asyncio

import pytest

from companion.core.domain.memories import FactSubject, NewFact, Origin
from companion.core.domain.messages import Kind, Privacy
from companion.local.replies.protocol import WriteText
from companion.store.queries import facts
from tests.support.reply_model import ScriptedWorker
from tests.support.user import EVENING, chatting

A_WHILE = 15 * 60


@pytest.fixture
def model(monkeypatch, tmp_path):
    """The rules that stand in for the classifier take few of the model's sentences for facts."""

    async def is_lasting(*_):
        return True

    monkeypatch.setattr("companion.memory.reader.ModelReader._is_lasting", is_lasting)
    return ScriptedWorker(monkeypatch, tmp_path)


def writes(model, answers):
    """Has the model answer a reading whose new texts hold one of the keys."""

    def answer(prompt):
        new = prompt.turns[-2].text.partition("New texts:")[2]
        return next((text for key, text in answers.items() if key in new), "Nothing.")

    model.in_background = answer


def readings(model):
    asked = (each.prompt.turns[-2].text for each in model.requests if isinstance(each, WriteText))
    return [each for each in asked if "New texts:" in each]


async def test_the_models_sentence_takes_the_place_of_the_users_words_and_stays_private(model):
    writes(model, {"leeds": "The user lives in Leeds.\nThe user's sister Mia is a vet."})
    async with chatting(offline=True, **model.settings) as user:
        await user.say("i live in leeds")
        await user.say("my sister mia, the vet, visited")
        assert await user.known() == ["my sister is called Mia", "i live in leeds"]
        await asyncio.sleep(A_WHILE)
        mia, home = await user.facts()
        await user.sleep()
        assert (await user.facts(), len(readings(model))) == ([mia, home], 1)
        assert len(user.steps("memory.sleep.persisted")) == 1
    assert (home.text, home.privacy) == ("The user lives in Leeds.", Privacy.PRIVATE)
    assert (mia.about, mia.who, len(mia.sources)) == (FactSubject.OTHER, "Mia", 1)


@pytest.mark.parametrize(
    "claim",
    [
        "The user's brother Tom is 31.",
        "The user's brother Tim is 30.",
        "The user's cousin Tom is 30.",
        "The user's brother Tom is not 30.",
        "The user's brother Tom is a wealthy famous surgeon.",
        "He is 30.",
        "My brother Tom is 30.",
        "The user keeps bees.",
    ],
)
async def test_a_fact_that_its_source_does_not_bear_out_is_dropped(model, claim):
    writes(model, {"tom": f"{claim}\nThe user's brother Tom turned 30."})
    async with chatting(**model.settings) as user:
        await user.say("big night, my brother tom turned 30")
        await asyncio.sleep(A_WHILE)
        assert await user.known() == ["The user's brother Tom turned 30."]


async def test_a_change_replaces_the_fact_that_it_names_and_a_second_job_does_not(model):
    answers = {
        "50mg": "The user takes 50mg of sertraline.\nThe user works at Tesco.",
        "upped": "The user takes 100mg of sertraline. [1]",
        "charity": "The user also works for a charity. [1]",
    }
    writes(model, answers)
    async with chatting(**model.settings) as user:
        for text in (
            "taking 50mg of sertraline to get through Tesco",
            "doctor upped the sertraline to 100",
            "not just Tesco, working for a charity too",
        ):
            await user.say(text)
            await asyncio.sleep(A_WHILE)
        past = [each.text for each in await user.facts() if not each.is_current]
        assert (past, len(await user.known())) == (["The user takes 50mg of sertraline."], 3)


async def test_a_story_and_a_crisis_are_never_shown_to_the_model(model):
    async with chatting(**model.settings) as user:
        for text in ("let's pretend. i live in Tortuga", "i want to kill myself", "i keep bees"):
            await user.say(text)
            await asyncio.sleep(A_WHILE)
    assert readings(model) == ["New texts:\ni keep bees"]


async def test_reading_gives_way_to_the_chat_and_is_taken_up_again(model):
    writes(model, {"bees": "The user keeps bees."})
    async with chatting(**model.settings) as user:
        await user.say("i keep bees")
        model.seconds = 3600
        while not readings(model):
            await asyncio.sleep(30)
        model.seconds, asked_at = 0, user.clock.now()
        answer = (await user.say("tell me a joke?"))[-1]
        assert (answer.kind, (answer.at - asked_at).seconds < 60) == (Kind.BURST, True)
        await asyncio.sleep(A_WHILE)
        assert await user.known() == ["The user keeps bees."]


async def test_with_a_provider_it_reads_only_what_the_provider_may_not_see(model, cloud):
    async with chatting(**model.settings) as user:
        await user.say("i keep bees")
        await user.app.change_settings({"offline": True})
        await user.say("i keep wasps")
        await asyncio.sleep(A_WHILE)
    assert readings(model) == ["New texts:\ni keep wasps"]


async def test_what_the_first_release_took_from_a_story_gives_way_to_the_truth():
    async with chatting() as user:
        await user.say("based in Leeds")
        await user.say("let's pretend. based in Tortuga")
        for said, town in zip(user.messages(Kind.USER), ("Leeds", "Tortuga"), strict=True):
            old = {"origin": Origin.LOCAL, "slot": "home", "sources": (said.id,)}
            fact = NewFact(text=f"The user lives in {town}.", said_at=said.at, **old)
            await user.app._parts.database.run(facts.add, user.chat, fact)
    async with chatting(at=EVENING.replace(hour=20)) as user:
        await user.app.finish_jobs()
        assert await user.known() == ["The user lives in Leeds."]
