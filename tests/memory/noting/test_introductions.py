import pytest

from companion.memory.noting.introductions import pet_in, relative_in


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("back from walking Biscuit. beagles man", "my dog is called Biscuit, and is a beagle"),
        ("took Miso to the vet, angriest cat alive", "my cat is called Miso"),
        ("walking Rex, my neighbour's dog", None),
        ("walking home past a beagle", None),
        ("fed Theo and put him to bed", None),
    ],
)
def test_a_pet_is_noted_only_with_its_name_and_kind_and_no_other_owner(text, fact):
    assert pet_in(text) == fact


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("My brother Colin phoned about his gout", "my brother is called Colin"),
        ("my big sister eilidh says hi", "my big sister is called Eilidh"),
        ("my baby shower is soon", None),
        ("seeing my mum Tuesday", None),
    ],
)
def test_a_relative_who_is_named_in_passing_is_noted(text, fact):
    assert relative_in(text) == fact
