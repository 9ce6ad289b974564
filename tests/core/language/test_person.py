import pytest

from companion.core.language.person import addresses_persona, in_first_person, to_user


@pytest.mark.parametrize(
    ("fact", "said"),
    [
        ("The user lives in Portland.", "You live in Portland."),
        ("The user is allergic to cashews.", "You are allergic to cashews."),
        ("The user no longer studies law.", "You no longer study law."),
        ("The user teaches their son chess.", "You teach your son chess."),
        ("The user doesn't eat meat.", "You don't eat meat."),
        ("The user was born in Cork.", "You were born in Cork."),
        ("The user moved to the US.", "You moved to the US."),
        ("Theo is the user's older brother.", "Theo is your older brother."),
        ("Grandma raised the user.", "Grandma raised you."),
        ("The user said: im off gluten", "You're off gluten"),
        ("i'm a nurse and my hours are weird", "You're a nurse and your hours are weird"),
        ("i really was scared", "You really were scared"),
    ],
)
def test_a_fact_is_worded_to_the_user(fact, said):
    assert to_user(fact) == said


def test_a_fact_is_worded_as_the_user_would_ask_about_it():
    assert in_first_person("The user has a dog.") == "i have a dog."


@pytest.mark.parametrize(
    ("text", "says_you", "besides_memory"),
    [
        ("What's YOUR job?", True, True),
        ("how are ya", True, True),
        ("do u remember my dog?", True, False),
        ("do you remember your first pet?", True, True),
        ("ya i live in Utah", False, False),
    ],
)
def test_it_tells_when_a_text_says_you(text, says_you, besides_memory):
    assert addresses_persona(text) == says_you
    assert addresses_persona(text, besides_memory=True) == besides_memory
