import random

import pytest

from companion.cloud.faults import CloudError
from companion.conversation.delivery.splitting import split_bubble
from companion.conversation.prompt.reply_format import Bubble, Buttons, ReplyReader
from tests.support.provider import reply

TEXTS = ['she said "no" {twice}', "映画 😭", "</think> is a tag"]
WHOLE = reply(*TEXTS[:2], options=["a", "b", "a", "c", "d"])


def read(text, seed=0):
    rng, reader, parts = random.Random(seed), ReplyReader(), []
    while text:
        size = rng.randint(1, 12)
        parts += reader.feed(text[:size])
        text = text[size:]
    return parts + reader.finish()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "```json\n{}\n```",
        "weighing it up</think>{}",
        '<think>maybe {{"bubbles": ["no"]}}</think>\n{}',
        "<think>never closed {}",
        "Sure! {} Hope that helps.",
    ],
)
def test_only_the_answer_is_read_however_it_is_wrapped_and_cut(wrapping, seed):
    *bubbles, buttons = read(wrapping.format(WHOLE), seed)
    assert [bubble.text for bubble in bubbles] == TEXTS[:2]
    assert buttons == Buttons(("a", "b", "c"))


def test_a_bubble_is_handed_over_as_soon_as_it_is_whole():
    reader, end = ReplyReader(), WHOLE.index("}", WHOLE.index("twice}") + 6)
    assert reader.feed(WHOLE[: end - 2]) == []
    assert reader.feed(WHOLE[end - 2 : end + 1]) == [Bubble("banter", TEXTS[0])]


@pytest.mark.parametrize("seed", range(12))
def test_bubbles_past_the_fifth_join_it_and_a_tag_inside_one_is_text(seed):
    written = (TEXTS * 4)[: seed + 1]
    shown = [bubble.text for bubble in read(reply(*written), seed)]
    assert len(shown) == min(len(written), 5)
    assert "\n".join(shown).split("\n") == written


@pytest.mark.parametrize(
    "text",
    [
        "one\n\ntwo",
        "<think>hm</think>one\ntwo\n<app>It is noon</app>",
        '["one", "two"]',
        '{"bubbles": "one\\ntwo"}',
        '{"messages": [{"content": "one"}, {"message": "two"}]}',
        '{"response": {"bubbles": [{"text": "one"}, "two"]}}',
        '```json\n{"reply": "one\\ntwo"}\n```',
        '{"bubbles": [{"type": "info", "text": "one"}, {"type": "info", "text": "two"},],}',
        "{'bubbles': ['one', 'two']}",
    ],
)
def test_an_answer_that_ignores_the_schema_is_read(text):
    assert [bubble.text for bubble in read(text)] == ["one", "two"]


def test_prose_keeps_its_code_whole_and_may_begin_with_a_bracket():
    code = '```py\nx = {"a": 1}\n\ny = 2\n```'
    assert [bubble.text for bubble in read(f"[grins] so:\n{code}")] == ["[grins] so:", code]


@pytest.mark.parametrize(
    "text",
    ["", "<think>only musing", '{"tone": "warm"}', '{"a": ' * 2000, WHOLE[:-20]],
    ids=range(5),
)
def test_anything_else_is_a_fault(text):
    with pytest.raises(CloudError):
        read(text)


def test_a_long_bubble_is_split_at_sentence_ends():
    sentences = [
        "it was 18.5°C when i left the house this morning and i still took the big winter coat.",
        "the forecast at https://example.com/a.b?c=1.5 says that it gets worse after lunch!",
        "so i am staying in with soup and a film, which is frankly the plan i wanted (´・ω・｀)",
    ]
    assert split_bubble(" ".join(sentences)) == sentences


@pytest.mark.parametrize("seed", range(30))
def test_splitting_loses_nothing_and_cuts_no_word(seed):
    rng = random.Random(seed)
    tokens = rng.choices(["so", "well,", "end.", "18.5°C", "dr.", "http://a.b/" + "c" * 150], k=90)
    pieces = split_bubble(" ".join(tokens))
    assert " ".join(pieces).split() == tokens
    assert all(len(piece) <= 140 or " " not in piece for piece in pieces)


@pytest.mark.parametrize("whole", ['"{}"', "```\n{}\n```"])
def test_a_draft_or_code_stays_whole(whole):
    text = whole.format("Dear Dana. " * 30)
    assert split_bubble(text) == [text]


def test_a_long_text_is_cut_between_its_quotations_and_not_inside_one():
    first = f"you told me “{'we walked by the river and ' * 3}home”."
    second = "also “Thanks. We live in Bristol, near the Downs. It was a thorn!”"
    assert split_bubble(f"{first} {second}") == [first, second]
