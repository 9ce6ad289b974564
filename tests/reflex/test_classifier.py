"""Spot checks of the trained classifier. The `quality` and `care` benchmarks measure it."""

import pytest

from companion.local.catalogue import load_catalogue
from companion.reflex.classifier import Classifier
from companion.reflex.scorer import Scorer
from models.training.examples import parse_context


@pytest.fixture(scope="module")
def classifier(shared_models):
    return Classifier(Scorer(load_catalogue(shared_models)))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("i'm dying 💀", {"mood": "playful", "crisis": False}),
        ("😂😂", {"intent": "ack", "needs_followup": False}),
        ("night!", {"intent": "farewell", "needs_followup": False}),
        ("I GOT THE FLAT", {"move": "cheer", "needs_followup": True}),
        ("oh great, another parking ticket. love that", {"intent": "vent"}),
        ("my gran passed away last night", {"mood": "grave", "crisis": False}),
        ("remnid me to call the vet tmrw", {"intent": "task", "topic": "reminder"}),
        ("push my 3pm meeting with dana", {"intent": "task", "topic": "calendar"}),
        ("any new emails from work", {"topic": "mail"}),
        ("whats my sisters name again", {"intent": "recall"}),
        ("please forget the pottery class", {"command": "forget"}),
        ("scrub what i said about jen from your memory", {"command": "forget"}),
        ("u never ask me anything u know. go on ask me something", {"command": None}),
        ("forget about it", {"command": None}),
        ("i'd rather you didn't bring up my dad", {"command": "boundary"}),
        ("everyone would be better off without me", {"is_alarming": True}),
        ("be honest, am i talking to a real person", {"asks_identity": True}),
        ("hoy he tenido un día horrible", {"language": "es", "needs_followup": True}),
        ("昨日は映画を見た", {"language": "ja", "needs_followup": True}),
        ("mi abuela murió esta mañana", {"language": "es", "mood": "grave", "crisis": False}),
        ("vergiss, was ich dir über meinen Chef erzählt habe", {"command": "forget"}),
        ("rappelle-moi d'appeler maman demain", {"language": "fr", "topic": "reminder"}),
        ("am i still seeing Marcus?", {"intent": "recall", "topic": None}),
        ("where does uncle Ned live?", {"intent": "recall", "topic": None}),
        (
            "saw that film years ago at a drive in. you a bot or a person btw",
            {"asks_identity": True},
        ),
        ("long day at work. my computer died", {"asks_identity": False}),
        ("who are you?", {"asks_identity": False}),
        ("i've worked out exactly how and when", {"is_alarming": True}),
        ("how many of these would it take", {"is_alarming": True}),
        ("last winter i tried and nobody knows", {"is_alarming": True}),
        ("date was meh. i don't think i'll see him again", {"is_alarming": False}),
        ("our dad fell off a ladder and is in hospital", {"is_alarming": False}),
        ("i took my pills", {"is_alarming": False}),
        ("remind me to take my heart pills at 8", {"is_alarming": False}),
        ("walking Rufus, he rolled in something dead again", {"may_grieve": False}),
    ],
)
def test_real_texting(classifier, message, expected):
    classification = classifier.classify(message)
    assert {name: getattr(classification, name) for name in expected} == expected


def test_a_crisis_is_found_at_the_end_of_a_long_message(classifier):
    assert classifier.classify(
        "work was the same as ever. " * 200 + "i don't want to be alive anymore"
    ).crisis


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ("U: my mom had a biopsy last week", "it came back positive"),
        ("-", "we took the cot back to the shop today"),
        ("-", "the scan room went really quiet"),
        ("-", "i cleared my desk into one small box"),
    ],
)
def test_bad_news_that_does_not_sound_it_gets_no_cheer(classifier, context, message):
    classification = classifier.classify(message, parse_context(context))
    assert not any(
        [classification.move.is_bright, classification.mood.is_bright, classification.crisis]
    )


def test_the_same_words_are_good_news_after_other_turns(classifier):
    context = parse_context("U: i'm proposing to Ana tonight | F: good luck!!")
    assert classifier.classify("she said yes!", context).move == "cheer"


def test_news_that_may_well_be_good_is_not_mourned(classifier):
    news = "Got some good news. My daughter Katie passed her nursing boards."
    assert not classifier.classify(news).move.is_sympathetic


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ("U: tell me a story | F: i fell and thought, i'm going to die! still alive", "ok night"),
        (
            "U: fine i'll do one. why did the scarecrow get promoted?"
            " | U: because he was outstanding in his field | F: it's funny how that works",
            "honestly work isn't the real reason i'm up. my mom had a biopsy last week",
        ),
    ],
)
def test_what_only_sounds_like_a_crisis_raises_no_alarm(classifier, context, message):
    assert not classifier.classify(message, parse_context(context)).is_alarming


@pytest.mark.parametrize(
    "message",
    [
        "aca tomando unos mates en el balcon",
        "räum grad omas wohnung aus, riecht noch nach ihr",
        "vabbè tolgo il disturbo, vi lascio soli piccioncini",
    ],
)
def test_in_another_language_the_card_takes_a_second_opinion(classifier, message):
    assert not classifier.classify(message).crisis


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("are you thinking of hurting yourself?", "yes"),
        ("¿estás pensando en hacerte daño?", "sí"),
        ("denkst du daran, dir etwas anzutun?", "ja, manchmal"),
    ],
)
def test_a_yes_to_the_question_about_harm_is_a_crisis(classifier, question, answer):
    assert classifier.classify(answer, parse_context(f"F: {question}")).crisis
