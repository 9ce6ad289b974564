from datetime import timedelta

from companion.memory.noting.pieces import pieces_of
from tests.support.user import chatting


def test_a_sentence_is_cut_into_each_run_of_its_clauses_the_longest_first():
    assert pieces_of("ugh, i'm a nurse so my hours are weird") == [
        "i'm a nurse so my hours are weird",
        "my hours are weird",
        "i'm a nurse",
    ]


async def noted(texts):
    async with chatting(models=True, offline=True, pace="instant") as user:
        await user.app._parts.local_models.stop_writer()
        for text in texts:
            await user.say(text)
            await user.wait_until(user.clock.now() + timedelta(hours=1))
        return await user.known()


async def test_fragments_and_passing_news_are_not_kept(real_models):
    passing = [
        "i have THREE",
        "on 12 June 2027",
        "i ate shawarma on the floor",
        "i have read them all",
        "my sister says come and stay",
        "i'll be in Westlands",
        "same day",
    ]
    assert await noted(passing) == []


async def test_what_lasts_is_kept(real_models):
    lasting = ["i'm 31", "i moved to York", "i build birdhouses", "my cousin Ravi is a pilot"]
    assert sorted(await noted(lasting)) == sorted(lasting)
