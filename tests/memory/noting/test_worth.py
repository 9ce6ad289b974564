import pytest

from companion.memory.noting.worth import is_worth_keeping


@pytest.mark.parametrize(
    "text",
    [
        "i have THREE",
        "on 12 June 2027",
        "i ate shawarma on the floor",
        "i have read them all",
        "my sister says come and stay",
        "Philippa has arrived for Easter",
        "i'll be in Westlands",
    ],
)
def test_fragments_and_passing_news_are_not_kept(text):
    assert not is_worth_keeping(text, is_plan=False)


@pytest.mark.parametrize(
    "text", ["i'm 31", "i moved to York", "i build birdhouses", "my grandson Owen lost a tooth"]
)
def test_what_lasts_is_kept(text):
    assert is_worth_keeping(text, is_plan=False)
