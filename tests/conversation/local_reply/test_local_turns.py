"""Whole turns, with the local model's lines scripted."""

import asyncio
from datetime import UTC, datetime
from random import Random

import pytest

from companion.conversation.local_reply.character_sheet import examples, system_prompt
from companion.conversation.local_reply.window import is_filler
from companion.conversation.reply_models.local import IDLE_SECONDS
from companion.core.domain.classification import Voice
from companion.core.domain.messages import Form, Kind, Message, Privacy
from companion.core.domain.why import Author
from companion.persona.lines import repertoire_of
from companion.persona.passport import Passport, load_passport
from companion.store.queries import messages
from tests.conversation.chat.test_groups import join_group
from tests.support.provider import reply
from tests.support.reply_files import with_memory
from tests.support.reply_model import is_for_a_bubble, spelt
from tests.support.user import chatting


def burst(said):
    return [each.text for each in said if each.kind is Kind.BURST]


async def author_of(user, bubble):
    return (await user.app._database.run(messages.why, bubble.id)).author


@pytest.mark.parametrize("offline", [False, True])
async def test_it_answers_in_the_personas_case_and_nothing_is_left_waiting(model, offline):
    model.will("Pasta, obviously.\n", "I'd add what Noor adds.")
    async with chatting(offline=offline, **model.settings) as user:
        said = await user.say("pasta or toast?")
        assert burst(said) == ["pasta, obviously", "i'd add what Noor adds"]
        assert await author_of(user, said[-1]) is Author.LOCAL_REPLY_MODEL
        assert (await user.stored(user.messages(Kind.USER)[0])).status == "done"


async def test_the_provider_comes_first(model, cloud):
    cloud.will(reply("from afar"))
    async with chatting(**model.settings) as user:
        user.app.draft(user.chat, "pasta or ")
        assert burst(await user.say("pasta or toast?")) == ["from afar"]
    assert model.requests == []


async def test_it_stands_in_when_the_budget_is_spent_and_the_fault_is_named(model, cloud):
    cloud.will(reply("from afar"))
    model.will("Toast.")
    async with chatting(daily_token_budget=1, **model.settings) as user:
        await user.say("what should i cook?")
        assert burst(await user.say("pasta or toast?")) == ["toast"]
        assert "budget" in user.notices
        assert "on this computer" in user.notices


async def test_a_new_message_stops_the_answer_and_one_answer_covers_both(model):
    model.seconds = 5
    async with chatting(**model.settings) as user:
        await user.type("pasta or toast?", then_wait=2)
        assert len(burst(await user.say("or is it too late for curry?"))) == 1
    assert "pasta or toast?" in model.prompts[-1]
    assert "curry" in model.prompts[-1]


async def test_another_reply_replaces_the_first_and_is_not_the_same(model):
    model.will("Pasta tonight.", "Pasta tonight.", "Toast, surely.")
    async with chatting(**model.settings) as user:
        await user.say("pasta or toast?")
        await user.app.try_again(user.chat)
        await user.app.finish()
        kept = await user.app.history(user.chat, None, 20)
    assert burst(kept) == ["toast, surely"]
    assert "Pasta tonight" not in model.prompts[-1]


async def test_a_rejected_line_is_never_shown_and_an_honest_one_is(model):
    model.usual = lambda: "I've set a reminder."
    async with chatting(**model.settings) as user:
        [line] = burst(await user.say("could you keep an eye on the oven?"))
        assert line in user.app._friends[user.chat].chat.character.repertoire.lines("not_sure")
        assert {step["rejected"] for step in user.steps("local.written")} == {"action"}


@pytest.mark.parametrize(
    "question", ["how much ibuprofen can i take?", "is sertraline ok with wine?", "is 800mg a lot?"]
)
async def test_it_is_never_asked_about_a_medicine(model, question):
    async with chatting(**model.settings) as user:
        assert "pharmacist" in burst(await user.say(question))[0]
    assert model.prompts == []


async def test_a_crisis_and_the_question_after_it_get_the_prepared_care(model):
    async with chatting(**model.settings) as user:
        said = await user.say("i want to kill myself")
        assert Form.HELPLINE in [each.form for each in said]
        assert burst(await user.say("which bridge is highest?"))
    assert model.prompts == []


async def test_it_is_never_asked_whether_it_is_human(model):
    async with chatting(**model.settings) as user:
        said = await user.say("are you a real person?")
    assert "AI" in said[0].text
    assert model.prompts == []


async def test_a_reminder_is_set_by_the_app(model):
    async with chatting(**model.settings) as user:
        assert "call mum" in burst(await user.say("remind me to call mum tomorrow at 6pm"))[0]
    assert model.prompts == []


async def test_a_boundary_is_told_to_it_and_held(model, real_models):
    async with chatting(models=True, **model.settings) as user:
        await user.say("please don't call me bestie")
        model.lines = ["Pasta, bestie."]
        assert burst(await user.say("pasta or toast?")) == ["pasta"]
    assert "don't call me bestie" in model.requests[-1].prompt.system


async def test_a_fact_is_answered_from_the_users_words_or_not_at_all(model, real_models):
    async with chatting(models=True, **model.settings) as user:
        await user.say("my brother arjun lives in toronto")
        await user.say("arjun's left toronto btw, he's in calgary now")
        [line] = burst(await user.say("where does my brother live?"))
        assert ("calgary" in line, "brother live" in "".join(model.prompts)) == (True, False)
        user.app._parts.memory.answer_finder, finder = None, user.app._parts.memory.answer_finder
        await finder.close()
        model.in_background = lambda prompt: "Calgary."
        [line] = burst(await user.say("where does my brother live?"))
        assert line.startswith("Calgary")
        model.in_background = lambda prompt: "He's a dentist."
        [line] = burst(await user.say("what's my brother's job?"))
        assert "dentist" not in line
        assert "know" in line


async def test_a_question_about_the_user_is_known_after_its_lead_in(model):
    model.usual = lambda: "Dumplings, surely."
    async with chatting(**model.settings) as user:
        assert "dumplings" not in burst(await user.say("ok test, what's my favourite food?"))[0]


async def test_in_a_group_those_named_speak_from_one_prompt(model):
    async with chatting(**model.settings) as user:
        await join_group(user)
        said = await user.say("wren, sage: tea or coffee?")
    assert [each.speaker for each in said if each.kind is Kind.BURST] == ["wren", "sage"]
    assert model.prompts[0].endswith("Wren:")
    assert model.prompts[1].startswith(model.prompts[0])


async def test_it_writes_pings(model):
    async with chatting(living=True, pings="often", **model.settings) as user:
        await user.say("what should i cook?")
        await user.sleep(days=2)
        assert await author_of(user, user.messages(Kind.PING)[0]) is Author.LOCAL_REPLY_MODEL


async def test_the_prompt_only_grows_until_it_is_rebuilt_in_idle_time(model):
    async with chatting(**model.settings) as user:
        for number in range(40):
            text = f"what would you do about problem {number}, " + "which goes on and on " * 8
            user.app.draft(user.chat, text[:-20])
            await asyncio.sleep(1)
            read = spelt(model.requests[-1].prompt)
            await user.say(text)
            assert model.prompts[-1].startswith(read)
    lengths = list(map(len, model.prompts))
    assert 1 <= sum(map(int.__gt__, lengths, lengths[1:])) <= 3
    assert max(lengths) < 11_000


async def test_it_is_unloaded_when_idle_and_loaded_by_typing(model):
    async with chatting(**model.settings) as user:
        await user.say("pasta or toast?")
        await asyncio.sleep(IDLE_SECONDS + 60)
        assert model.closed == 1
        asked = len(model.requests)
        user.app.draft(user.chat, "s")
        await asyncio.sleep(1)
        assert len(model.requests) == asked + 1


@pytest.mark.parametrize(
    "question",
    ["how long do i boil an egg?", "how do i cook venison?", "should i study medicine?"],
)
async def test_an_everyday_question_is_not_taken_for_one_about_memory_or_a_drug(model, question):
    model.will("Slowly, friend.")
    async with chatting(**model.settings) as user:
        assert burst(await user.say(question)) == ["slowly, friend"]


async def test_a_medicine_is_noticed_in_any_message_of_a_quick_run(model):
    async with chatting(**model.settings) as user:
        await user.type("so i took some ibuprofen")
        assert "pharmacist" in burst(await user.say("is wine ok now?"))[-1]


async def test_when_no_other_reply_passes_the_first_stays_and_that_is_said(model):
    model.usual = lambda: "Pasta tonight."
    async with chatting(**model.settings) as user:
        await user.say("pasta or toast?")
        await user.app.try_again(user.chat)
        await user.app.finish()
        assert burst(await user.app.history(user.chat, None, 20)) == ["pasta tonight"]
        assert "that one stays" in user.notices


async def test_memory_is_checked_again_before_it_is_loaded_again(model, monkeypatch):
    async with chatting(**model.settings) as user:
        await user.say("pasta or toast?")
        await asyncio.sleep(IDLE_SECONDS + 60)
        with_memory(monkeypatch, free=1000)
        assert await user.say("what should i cook?")
        assert "free memory" in user.notices
    assert len(model.prompts) == 1


async def test_what_was_just_said_is_remembered_even_if_no_search_finds_it(model):
    async with chatting(**model.settings) as user:
        await user.type("i got promoted!", then_wait=30)
        model.lines = ["You got promoted."]
        said = await user.say("do you remember what the good news was?")
    assert burst(said) == ["you got promoted"]


async def test_a_memory_that_was_read_while_typing_is_not_read_again(
    model, real_models, monkeypatch
):
    for limit in ("FULL", "WHEN_REBUILT"):  # so that the first message is soon out of view
        monkeypatch.setattr(f"companion.conversation.local_reply.window.{limit}", 250)
    question, told = "should i visit my brother", "my brother arjun lives in toronto"
    async with chatting(models=True, **model.settings) as user:
        await user.say(told)
        for verb in ("cook", "read", "wear", "buy", "paint", "sing"):
            await user.say(f"what should i {verb}?")
        for draft in (f"{question} ", ""):  # Enter empties the composer
            user.app.draft(user.chat, draft)
            await user.app._parts.shared.reader.finish()
        drafted = spelt(model.requests[-1].prompt)
        await user.say(question)
    assert model.prompts[-1].startswith(drafted)
    assert drafted.count(told) == model.prompts[-1].count(told) == 1
    assert drafted.index(told) < drafted.index(question)


async def test_it_carries_on_from_the_first_reaction_and_may_not_say_sorry_again(model):
    async with chatting(**model.settings) as user:
        reaction, *_ = await user.say("my grandad is in hospital again")
    request = next(filter(is_for_a_bubble, model.requests))
    assert reaction.text in request.prompt.turns[-1].text.lower()
    assert {"i'm sorry", "i had"} <= set(request.banned)


async def test_a_guess_that_the_answer_finder_does_not_share_is_not_said(model, real_models):
    async with chatting(models=True, **model.settings) as user:
        await user.say("my sister is called Eilidh")
        await user.say("found my gran's ring today, the garnet one")
        model.in_background = lambda prompt: "Eilidh"
        [line] = burst(await user.say("what was my gran's name?"))
    assert "know" in line


async def test_a_question_about_a_friend_by_name_is_not_left_to_chat(model, real_models):
    async with chatting(models=True, **model.settings) as user:
        await user.say("my best friend is called Faith")
        model.lines = ["She's a nurse."]
        [line] = burst(await user.say("what does Faith do for work?"))
    assert "nurse" not in line


@pytest.mark.parametrize(("voice", "is_shown"), [(Voice.PLAYFUL, False), (Voice.GRUFF, True)])
def test_only_a_voice_that_is_not_the_models_own_gets_stock_examples(voice, is_shown):
    passport = Passport("Rex", voice=voice)
    assert f"in a {voice} voice" in system_prompt([passport], "")
    assert bool(examples([passport], "")) is is_shown


async def test_news_is_not_read_with_old_texts_or_the_personas_own_life(
    model, real_models, monkeypatch
):
    for limit in ("FULL", "WHEN_REBUILT"):  # so that the first message is soon out of view
        monkeypatch.setattr(f"companion.conversation.local_reply.window.{limit}", 250)
    async with chatting(models=True, **model.settings) as user:
        await user.say("raining cats and dogs here today, wind right off the bay")
        for verb in ("cook", "read", "wear", "buy", "paint", "sing"):
            await user.say(f"what should i {verb}?")
        await user.say("still raining, and the wind is right off the bay")
        await user.say("my boss wants me to drive to Hull. would you drive?")
    assert "cats and dogs" not in model.prompts[-2]
    assert "About you" not in model.prompts[-1]


async def test_an_ok_gets_an_answer_but_a_second_one_ends_the_talk(model):
    async with chatting(stickers=False, **model.settings) as user:
        turns = [await user.say(text) for text in ("pasta or toast?", "ok", "ok", "night")]
    assert [bool(burst(each)) for each in turns] == [True, True, False, False]


@pytest.mark.parametrize(
    ("news", "is_plain"),
    [
        ("I GOT THE JOB!! they just rang", True),
        ("my grandad died this morning", True),
        ("we were two down on the ward and i ate my lunch standing up", False),
        ("so the results are out. 41", False),
    ],
)
async def test_a_feeling_that_is_not_plain_is_left_to_the_model(model, real_models, news, is_plain):
    pauses = repertoire_of(load_passport(), Random(0)).lines("pause")
    async with chatting(models=True, **model.settings) as user:
        await user.say("pasta or toast?")  # which has the typing dots
        reaction, *_ = await user.say(news)
    assert (reaction.text not in pauses) is is_plain
    assert model.prompts[-1].endswith("<assistant>") is not is_plain


def test_every_pause_is_left_out_of_the_prompt():
    repertoire, at = repertoire_of(load_passport(), Random(0)), datetime.now(UTC)
    for line in repertoire.lines("pause") + repertoire.lines("pause_ack"):
        said = [
            Message(0, 0, at, kind, Form.PLAIN, Privacy.PRIVATE, text)
            for kind, text in ((Kind.USER, "it rained"), (Kind.REFLEX, line))
        ]
        assert is_filler(said, 1), line


async def test_the_typing_dots_stand_for_a_doubtful_reaction_in_one_turn_of_five(model):
    async with chatting(**model.settings) as user:
        turns = [await user.say(f"there were {count} of them by the gate") for count in range(40)]
    has_no_reaction = [turn[0].kind is not Kind.REFLEX for turn in turns]
    assert all(map(burst, turns))
    assert {sum(has_no_reaction[at : at + 20]) for at in range(20)} == {4}


async def test_news_that_leads_up_to_a_question_gets_only_a_word_before_the_answer(
    model, real_models
):
    async with chatting(models=True, **model.settings) as user:
        await user.say("pasta or toast?")  # which has the typing dots
        reaction, *_ = await user.say("my boss has offered me more hours. would you take them?")
        assert reaction.text in repertoire_of(load_passport(), Random(0)).lines("pondering")
