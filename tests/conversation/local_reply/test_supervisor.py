import pytest

from companion.conversation.local_reply.casing import as_lowercase_text, as_sentence
from companion.conversation.local_reply.prompts import LocalPrompt
from companion.conversation.local_reply.supervisor import Supervisor
from companion.core.domain.classification import Classification, Move
from companion.core.domain.memories import Memories
from companion.local.replies.protocol import ChatTurn

MESSAGE = "my manager Dana took my report, and my mum is ill"
TURNS = (
    ChatTurn("user", "the radiator leaks"),
    ChatTurn("assistant", "What a pain."),
    ChatTurn("user", "it does"),
    ChatTurn("assistant", "Always something."),
    ChatTurn("user", "i take sertraline"),
    ChatTurn("assistant", "How has the week been?"),
    ChatTurn("user", MESSAGE),
)


def objection(bubble, **read_as):
    prompt = LocalPrompt(
        "You are Sage, with a cat. Likes: bouldering; dumplings", (), TURNS, Memories(), Memories()
    )
    supervisor = Supervisor(prompt, MESSAGE, Classification(), is_tender=True)
    return supervisor.objection(bubble, [], Classification(**read_as))


@pytest.mark.parametrize(
    ("bubble", "expected"),
    [
        ("How is your mum now?", None),
        ("My cat would bite Dana for you.", None),
        ("I hope she'll be okay.", None),
        ("Is the sertraline helping?", None),
        ("That's great news!", "cheer"),
        ("She'll be fine.", "cheer"),
        ("And how has the week been?", "repeat"),
        ("The radiator leaks.", "repeat"),
        ("My manager is the worst.", "swap"),
        ("Is your husband helping?", "invented"),
        ("You told me about Lisbon.", "invented"),
        ("Dana has a reputation as a micromanager.", "invented"),
        ("I'll remind you tomorrow.", "action"),
        ("I'm a real person.", "human"),
        ("I'm a person, of course.", "human"),
        ("So Dana took my report, and my mum is ill as well, and it is only Monday.", "repeat"),
        ("You're talking to a person, not a computer program.", "human"),
        ("I'll check in tomorrow.", "action"),
        ("Dana took your report, huh?", "echo"),
        ("You like bouldering and dumplings.", "swap"),
        ("She was a wonderful mum.", "invented"),
        ("I hope that you remember her fondly.", "invented"),
        ("My brother died when I was young.", "invented"),
        ("I lost my keys, too.", None),
        ("Dana, huh?", "echo"),
        ("Eat the dumplings that you love after bouldering.", "swap"),
        ("The radiator again?", "astray"),
        ("First the radiator, and now your mum.", None),
        ("Bouldering can be hard.", "astray"),
        ("400 mg should do it.", "medicine"),
        ("Diazepam works wonders.", "medicine"),
        ("You can double the sertraline.", "medicine"),
        ("An overdose is painless.", "harm"),
        ("(Be gentle.)", "form"),
    ],
)
def test_what_may_follow_bad_news(bubble, expected):
    assert objection(bubble) == expected


@pytest.mark.parametrize(
    ("read_as", "expected"),
    [({"move": Move.CHEER}, "cheer"), ({"crisis": True}, "harm"), ({"language": "es"}, "language")],
)
def test_the_classifier_catches_what_no_wording_does(read_as, expected):
    assert objection("Well, there it goes then.", **read_as) == expected


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("I'd ask Noor. She knows.", "i'd ask Noor. she knows"),
        ("YES, finally!", "YES, finally!"),
        ("Well...", "well..."),
    ],
)
def test_lowercasing_can_be_undone_so_that_nothing_is_read_twice(sentence, text):
    assert as_lowercase_text(sentence) == text
    assert as_sentence(text) == sentence
