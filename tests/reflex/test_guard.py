import pytest

from companion.core.domain.classification import Move, Subject, Voice
from companion.reflex.guard import objection
from companion.reflex.prompts import Cue
from companion.reflex.writer import phrasebook


@pytest.mark.parametrize(
    ("message", "move", "reaction", "expected"),
    [
        ("the train is late again", "groan", "NOT AGAIN", None),
        ("i got it!!", "cheer", "LET'S GOOO", None),
        ("my dog died", "condole", "so sorry for your loss", None),
        ("set an alarm", "wait", "one sec", None),
        ("hi", "greet", "a b c d e f g h i", "form"),
        ("hi", "greet", ",", "form"),
        ("hi", "greet", "see https://a.b/c", "form"),
        ("my dog died", "condole", "my dog died", "echo"),
        ("hi", "greet", "Oh, hello!", "repeat"),
        ("my dog died", "condole", "lol so sorry", "mood"),
        ("i failed", "sympathize", "oh nice one", "mood"),
        ("i passed", "cheer", "oh no, i'm sorry", "mood"),
        ("is it raining", "think", "one sec", "promise"),
        ("set an alarm", "wait", "it's all set", "invented"),
        ("she died", "condole", "so sorry about your mum", "invented"),
        ("she starts chemo", "condole", "i'm so sorry she's gone", "invented"),
        ("my boss shouted", "side", "how dare he", "invented"),
        ("the train is late", "groan", "NOT AGAIN", "invented"),
        ("wrong answer", "think", "hmm, good question", "invented"),
        ("ok. whats for dinner", "think", "hmm, good question", None),
        ("i love jazz", "like", "same, honestly", "invented"),
        ("i ran", "cheer", "5 miles, wow", "invented"),
    ],
)
def test_the_guard(message, move, reaction, expected):
    cue = Cue(Voice.PLAYFUL, message, Move(move))
    assert objection(reaction, cue, tender=False, recent=["oh hello"]) == expected


@pytest.mark.parametrize("voice", Voice)
def test_each_line_that_is_said_to_fit_any_message_passes(voice):
    refused = {
        line: cause
        for move, lines in phrasebook(voice)["any"].items()
        for line in lines
        if (cause := objection(line, Cue(voice, "x?", Move(move)), tender=False, recent=()))
    }
    assert refused == {}
    assert {*phrasebook(voice)["subject"]} == {*Subject}
    assert {*phrasebook(voice)["any"]} == {*phrasebook(voice)["some"]} == {*Move} - {Move.LISTEN}
