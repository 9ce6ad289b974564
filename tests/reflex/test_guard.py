import pytest

from companion.core.reading import Intent, Mood, Voice
from companion.reflex.guard import mended, objection
from companion.reflex.prompts import Cue


@pytest.mark.parametrize(
    ("message", "mood", "reaction", "expected"),
    [
        ("i'm moving to a cabin", "playful", "not the cabin again", None),
        ("my dog died", "grave", "i'm so sorry about your dog", None),
        ("hi", "neutral", "a b c d e f g h i", "form"),
        ("hi", "neutral", ",", "form"),
        ("hi", "neutral", "see https://a.b/c", "form"),
        ("my dog died", "grave", "my dog died", "echo"),
        ("hi", "neutral", "Oh, hello!", "repeat"),
        ("my dog died", "grave", "lol so sorry", "mood"),
        ("my dog died", "grave", "not the dog again", "mood"),
        ("i failed", "down", "oh nice one", "mood"),
        ("i passed", "happy", "oh no, i'm sorry", "mood"),
        ("set an alarm", "neutral", "one sec", "promise"),
        ("set an alarm", "neutral", "it's all set", "invented"),
        ("she died", "grave", "so sorry about your mum", "invented"),
        ("picking out a coffin", "grave", "oh, your coffin. i'm so sorry", "invented"),
        ("my kidneys are failing", "grave", "your kidneys. i'm so sorry", None),
        ("my twin died", "grave", "oh no, how frightening", "mood"),
        ("i finally sold the car", "happy", "you NEVER sold the car", "invented"),
        ("i never sold the car", "playful", "you NEVER sold it", None),
        ("i ran", "happy", "5 miles, wow", "invented"),
    ],
)
def test_the_guard(message, mood, reaction, expected):
    cue = Cue(Voice.PLAYFUL, message, Mood(mood), Intent.SHARE, asks_to_wait=False)
    assert objection(reaction, cue, tender=False, recent=["oh hello"], lexicon=None) == expected


def test_a_small_slip_is_mended():
    cue = Cue(Voice.GENTLE, "water the figs", Mood.NEUTRAL, Intent.TASK, asks_to_wait=False)
    assert mended("the figs, one sec", cue, tender=False) == "ah, the figs"
    assert mended("ooh, the figs", cue, tender=True) == "oh, the figs"
