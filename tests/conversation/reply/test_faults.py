import asyncio

import pytest

from companion.core.domain.messages import Kind
from tests.support.provider import Failure, Provider, Stream, reply
from tests.support.user import chatting, kinds

WHOLE = reply("one", "two")
HALF = WHOLE[: WHOLE.index("two")]
FAULTS = {
    "key": (Failure(401, "authentication_error"), "didn't accept your key"),
    "credit": (Failure(429, "insufficient_quota"), "credit"),
    "payment": (Failure(402), "credit"),
    "rate": (Failure(429, "rate_limit_error"), "rate limit"),
    "server": (Failure(500), "server error"),
    "model": (Failure(404, "not_found_error"), "model"),
    "stall": (Stream([HALF, 30]), "too long"),
    "no text": (Stream([]), "empty reply"),
    "drop": (Stream([HALF], "drop"), "broke half way"),
    "close": (Stream([HALF], "close"), "broke half way"),
    "truncated": (Stream([HALF], "length"), "cut short"),
    "malformed": ('{"bubbles": [oops', "malformed"),
    "empty": (reply(), "malformed"),
    "only a promise": (reply(("thinking", "let me look")), "malformed"),
    "refusal": (Stream([], "content_filter"), "refused"),
}


async def connect(user, provider, name):
    url = provider.url + ("/v1" if name == "openai" else "")
    await user.app.change_settings({"provider": name, "base_url": url}, key="sk-secret")
    await user.press("OK")


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_ends_in_a_line_a_notice_and_a_retry(provider, sdk, fault):
    answer, cause = FAULTS[fault]
    provider.will(answer, reply("here it is"))
    async with chatting(cloud_deadline=1 if fault == "stall" else 60, pace="instant") as user:
        await connect(user, provider, sdk)
        said = await user.say("what's a good film?")
        assert said[-1].kind is Kind.NOTICE
        assert cause in user.notices
        await user.app.change_settings({"cloud_deadline": 60})
        await user.press("Retry")
        assert user.texts()[-1] == "here it is"
        assert user.offers == []
    assert "a good film?" in str(provider.requests[-1]["messages"][-1])


async def test_no_network_is_named(monkeypatch):
    with Provider() as gone:
        monkeypatch.setenv("COMPANION_CLOUD_URL", gone.url)
    async with chatting() as user:
        assert kinds(await user.say("what's a good film?")) == [Kind.REFLEX, Kind.NOTICE]
        assert "Can't reach" in user.notices


async def test_an_outage_is_apologised_for_once_and_caught_up_on_afterwards(cloud):
    cloud.will(Failure(500), Failure(500))
    async with chatting() as user:
        await user.say("what's a good film?")
        assert Kind.NOTICE not in kinds(await user.say("i made popcorn and everything"))
        await user.say("are you back now?")
        assert user.offers == []
    assert "what's a good film?" in cloud.requests[-1]["messages"][-1]["content"]


async def test_the_budget_stops_requests_until_midnight(cloud):
    async with chatting(daily_token_budget=1000) as user:
        await user.say("what's a good film?")
        assert user.app.status.tokens_today == 1050
        await user.say("and a good book?")
        assert "budget" in user.notices
        assert len(cloud.requests) == 1
        await asyncio.sleep(7 * 3600)
        await user.press("Retry")
    assert len(cloud.requests) == 2


async def test_a_picky_server_is_asked_more_plainly_and_that_is_remembered(cloud):
    cloud.will(Failure(400), Failure(400))
    async with chatting() as user:
        await user.say("what's a good film?")
        await user.say("and a good book?")
    modes = [request["response_format"]["type"] for request in cloud.requests]
    assert modes == ["json_schema", "json_schema", "json_object", "json_object"]
    assert len(user.messages(Kind.BURST)) == 4


async def test_a_refused_message_is_not_sent_with_later_ones(cloud):
    cloud.will(Stream([], "content_filter"))
    async with chatting() as user:
        await user.say("how do marmosets pick locks?")
        await user.say("what's a good film?")
    assert "marmoset" not in str(cloud.requests[-1])


async def test_something_refused_in_the_earlier_chat_stops_blocking_turns(cloud, monkeypatch):
    async with chatting() as user:
        await user.say("my marmoset can pick locks")
        usual = cloud._answer_to

        def answer(request):
            return Stream([], "content_filter") if "marmoset" in str(request) else usual(request)

        monkeypatch.setattr(cloud, "_answer_to", answer)
        await user.say("what's a good film?")
        for text in ("and a good book?", "which marmoset was that?", "and a good song?"):
            said = await user.say(text)
            assert (said[-1].text == "second thought") == ("marmoset" not in text)
    assert "a good book" in str(cloud.requests[-1])


async def test_refusals_are_remembered_across_restarts(cloud, monkeypatch):
    async with chatting() as user:
        await user.say("my marmoset can pick locks")
    usual, refused = cloud._answer_to, []

    def answer(request):
        if "marmoset" not in str(request):
            return usual(request)
        refused.append(request)
        return Stream([], "content_filter")

    monkeypatch.setattr(cloud, "_answer_to", answer)
    for thing, is_answered, refusals in (("film", False, 1), ("book", True, 2), ("song", True, 2)):
        async with chatting(user.clock.now()) as user:
            said = await user.say(f"what's a good {thing}?")
            assert (said[-1].text == "second thought", len(refused)) == (is_answered, refusals)


async def test_each_question_in_an_outage_is_told_that_the_answer_did_not_come(cloud):
    cloud.will(*[Failure(402)] * 3)
    async with chatting() as user:
        for thing in ("film", "book", "song"):
            assert kinds(await user.say(f"what's a good {thing}?"))[-1] is Kind.NOTICE
            assert "credit" in user.notices


async def test_leaving_what_waited_leaves_all_of_it(provider):
    async with chatting() as user:
        for number in range(13):
            await user.say(f"what is zebra number {number}?")
        await connect(user, provider, "openai")
        await user.press("Share it")
        assert "Older ones waiting: 3." in user.notices
        await user.press("Leave it")
        await user.say("what's a good film?")
        assert user.offers == []
    assert "zebra" not in provider.all_sent


async def test_opening_the_settings_leaves_the_retry(cloud):
    cloud.will(Failure(401))
    async with chatting() as user:
        await user.say("what's a good film?")
        await user.press("Open settings")
        await user.press("Retry")
    assert user.texts()[-1] == "second thought"


async def test_the_notice_goes_with_the_first_bubble_that_gets_through(cloud):
    cloud.will(Failure(500))
    async with chatting() as user:
        await user.say("what's a good film?")
        await user.type("are you back?")
        await user.until("first thought")
        assert user.offers == []


async def test_an_unusable_proxy_is_named(cloud, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", cloud.url.replace("http", "nonsense"))
    async with chatting(models=True) as user:
        await user.say("what's a good film?")
        assert "proxy" in user.notices
