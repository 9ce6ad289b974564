import random
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from companion.core.domain.messages import Form, Kind, Message, Privacy
from companion.memory.noting.dating import dated, rescheduled
from companion.memory.noting.own_words import statements_in
from companion.memory.noting.requests import requested_words
from companion.memory.noting.slots import slot_of
from companion.memory.noting.subjects import (
    names_its_subject,
    standing_alone,
    who_in,
    with_its_context,
)

TUESDAY = datetime(2027, 3, 2, 18, tzinfo=UTC)


def exchange(*texts):
    return [
        Message(n, 1, TUESDAY + timedelta(minutes=n), Kind.USER, Form.PLAIN, Privacy.SHARED, text)
        for n, text in enumerate(texts, 1)
    ]


def stated(*texts):
    return [each.text for each in statements_in(exchange(*texts))]


@pytest.mark.parametrize(
    "texts",
    [
        ["let's pretend for a story. I am a pirate captain.", "I live in Tortuga."],
        ["Jonas texted me: I live in Tortuga and I'm allergic to nuts"],
        ['dani was all "i moved to Tortuga"'],
        ["mum messaged i'm in Tortuga"],
        ["wish i lived in Tortuga"],
        ["if i won the lottery i'd live in Tortuga"],
        ["do i live in Tortuga"],
        ["who drove me to Tortuga"],
        ["dreamt i was married and we lived in Tortuga"],
        ["i want to move to Tortuga"],
        ["i am a pirate captain", "i live in Tortuga"],
        ["i live in Tortuga", "jk"],
        ["i live in Tortuga, just kidding"],
        ["*i sail home to Tortuga*"],
    ],
)
def test_stories_wishes_jokes_questions_and_other_peoples_words_are_not_statements(texts):
    assert "Tortuga" not in " ".join(stated(*texts))


@pytest.mark.parametrize("text", ["Tuesday evenings", "Tutor is Anjali", "In Fiji, I notice"])
def test_a_capital_or_an_aside_does_not_make_a_subject(text):
    assert not names_its_subject(text)


def test_a_fragment_after_news_of_someone_else_is_not_about_the_user():
    *before, last = statements_in(exchange("A woman, Glenys, helped. Retired music teacher"))
    assert standing_alone(last.text, before, follows=True) is None


@pytest.mark.parametrize(
    ("piece", "sentence", "previous", "kept"),
    [
        (
            "my oldest friend",
            "tea with Una, my oldest friend",
            "",
            "tea with Una, my oldest friend",
        ),
        ("mondays with Raj", "mondays with Raj", "squash night", "squash night. mondays with Raj"),
        ("my aunt is a vet", "tea with Una, my aunt is a vet", "", "my aunt is a vet"),
        ("the exam is in May", "the exam is in May", "so tired", "the exam is in May"),
        ("i keep bees", "i keep bees", "got stung", "i keep bees"),
    ],
)
def test_words_that_only_describe_are_kept_with_what_they_describe(piece, sentence, previous, kept):
    assert with_its_context(piece, sentence, previous) == kept


@pytest.mark.parametrize(("then", "word"), [("sorry, the cat", "flat"), ("*cat", "cat")])
def test_an_apology_alone_does_not_swap_one_everyday_word_for_another(then, word):
    assert stated("i love my flat", then)[0] == f"i love my {word}"


def test_a_story_ends_when_the_user_is_in_earnest_again():
    said = stated("pretend i'm a duke", "i own a castle", "ok for real i rent a flat")
    assert said == ["ok for real i rent a flat"]


@pytest.mark.parametrize(
    ("texts", "meant"),
    [
        (["my dog is called Rex", "sorry typo, Max"], "my dog is called Max"),
        (["my brother is 23", "*25 omg"], "my brother is 25"),
        (["it's 80 euro a go", "cheap", "sorry 90"], "it's 90 euro a go"),
        (["upstairs is mrs kowalski", "kowalczyk. just checked"], "upstairs is mrs kowalczyk"),
        (["choir is on monday", "tuesday not monday"], "choir is on tuesday"),
        (["i have a peanut allergy", "not peanuts, it's cashews"], "i have a cashew allergy"),
        (["jo is at uni in leeds", "sheffield!! not leeds"], "jo is at uni in sheffield"),
        (["my aunt is 87", "78 o! Not 87"], "my aunt is 78"),
        (["my final is april 19", "no, the 22nd"], "my final is april 22"),
        (["gym on mondays", "i said mondays but it says fridays"], "gym on fridays"),
        (["he is seven", "he got five dollars", "my mistake. he is six"], "he is six"),
        (["my dog is 3", "no idea why he ate 4 socks"], "my dog is 3"),
        (["my dog is 3", "sorry, tired"], "my dog is 3"),
        (["my dog is 3", "sorry i was out with 2 old school friends"], "my dog is 3"),
    ],
)
def test_a_correction_mends_the_sentence_that_it_is_for(texts, meant):
    assert stated(*texts)[0] == meant


@pytest.mark.parametrize("seed", range(20))
def test_any_exchange_gives_only_words_that_were_typed(seed):
    pieces = ["sorry", "not", "*", '"', "jk", "Max", "3", ",", ".", "i", "said:", "if i", "?", "😀"]
    rng = random.Random(seed)
    texts = [" ".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(30)]
    for text in stated(*texts):
        assert text.strip()
        assert set(text) <= set(" ".join(texts))


@pytest.mark.parametrize(
    ("texts", "whole"),
    [
        (["my brother Beto has a moustache. he's 25"], "Beto is 25"),
        (["moved to York"], "i moved to York"),
        (["i saw Ann with Bea. she's a vet"], None),
        (["it was fine"], None),
    ],
)
def test_a_sentence_gets_its_subject_or_is_left_out(texts, whole):
    *before, last = statements_in(exchange(*texts))
    found = standing_alone(last.text, before)
    assert (found and found[0]) == whole


@pytest.mark.parametrize(
    ("text", "who"),
    [
        ("my little brother Theo is coming", "Theo"),
        ("my sister's birthday is 3 May", "sister"),
        ("Anna and i broke up", "Anna"),
        ("i live with my sister", ""),
        ("Guinness is my drink", ""),
    ],
)
def test_the_subject_is_named(text, who):
    assert who_in(text) == who


@pytest.mark.parametrize(
    ("text", "words", "due"),
    [
        ("dentist tomorrow at 3", "on 3 March 2027 at 15:00", (3, 16)),
        ("my interview is on friday at 10", "on 5 March 2027 at 10:00", (5, 11)),
        ("interview friday at 2 at St Vincent's", "on 5 March 2027 at 14:00", (5, 15)),
        ("we're moving on the 14th", "on 14 March 2027", (14, 18)),
        ("new job starts Monday 15th", "starts on 15 March 2027", (15, 18)),
        ("first date tonight at 8", "on 2 March 2027 at 20:00", (2, 21)),
    ],
)
def test_a_plan_gets_its_date_and_the_time_to_ask_after_it(text, words, due):
    plan = dated(text, TUESDAY, is_plan=True)
    assert words in plan.text
    assert (plan.due.day, plan.due.hour) == due


@pytest.mark.parametrize(
    ("text", "lasting"),
    [
        ("grandma passed two years ago today", "grandma passed on 2 March 2025"),
        ("my day off is friday", "my day off is friday"),
        ("i switched pottery to wednesday nights", "i switched pottery to wednesday nights"),
        ("my birthday is 9 november", "my birthday is 9 november"),
    ],
)
def test_a_date_is_spelt_out_only_where_it_means_one_day(text, lasting):
    assert dated(text, TUESDAY, is_plan=False) == (lasting, None)


@pytest.mark.parametrize(
    ("news", "moved"),
    [
        ("it's tuesday not monday", "flight on 13 July 2027 at 09:00"),
        ("they moved it to the 17th", "flight on 17 July 2027 at 09:00"),
        ("it's at 11am now", "flight on 12 July 2027 at 11:00"),
    ],
)
def test_a_plan_is_moved_near_its_old_day(news, moved):
    assert rescheduled("flight on 12 July 2027 at 09:00", news, TUESDAY).text == moved


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Remember that I keep kosher", "I keep kosher"),
        ("can you save that i like figs", "i like figs"),
        ("my pronouns are they/them, remember that", "my pronouns are they/them"),
        ("save this: bike lock 4471", "bike lock 4471"),
        ("please remember that", ""),
    ],
)
def test_a_request_to_remember_keeps_only_what_it_is_about(text, wanted):
    assert requested_words(text) == wanted


@pytest.mark.parametrize(
    ("earlier", "later", "contradicts"),
    [
        ("i love olives", "i hate olives now, had a bad one", True),
        ("The user lives in Leeds.", "i just moved to york", True),
        ("my favourite film is alien", "my fave film is heat now", True),
        ("i love olives", "i love figs", False),
        ("i live in Leeds", "i live in fear of my landlord", False),
        ("i work at Tesco", "i work for a charity", False),
        ("my sister's birthday is 3 May", "my other sister's birthday is 9 October", False),
    ],
)
def test_only_what_has_one_value_at_a_time_shares_a_slot(earlier, later, contradicts):
    assert (slot_of(earlier) == slot_of(later)) == contradicts


@pytest.mark.parametrize(
    ("fact", "stored"),
    [
        ("The user hates running.", "taste: runn"),
        ("The user loves spicy curries.", "taste: curr spic"),
        ("The user's favourite movies are thrillers.", "own: favourit mov"),
        ("The user lives in Leeds.", "home"),
    ],
)
def test_a_slot_is_spelt_as_it_is_in_existing_homes_and_exports(fact, stored):
    assert slot_of(fact) == stored


@pytest.mark.parametrize(
    ("before", "expected"),
    [("Mom fell", "my mom broke her hip"), ("i slipped", "i broke her hip")],
)
def test_a_dropped_subject_is_whoever_was_just_spoken_of(before, expected):
    earlier = SimpleNamespace(text=before, sources=())
    assert standing_alone("Broke her hip", [earlier]) == (expected, ())
