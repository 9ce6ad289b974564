"""Notes the people and pets that the user names in passing, in a sentence that is not kept."""

import regex

from companion.core.language.dates import MONTHS, WEEKDAYS
from companion.core.language.vocabulary import KIN, word_lines
from companion.memory.noting.subjects import RELATIONS, is_a_name

_SPECIES = {breed: line[0] for line in word_lines("pets") for breed in line}
_LOOKED_AFTER = regex.compile(
    r"(?i)\b(?:walk(?:ing|ed)?|fe(?:e)?d(?:ing)?) (?P<name>\w+)"
    r"|\bt(?:ake|aking|ook) (?P<name>\w+) (?:to the (?:vets?|groomers?)|for (?:a|his|her) walk)"
)
_SOMEONE_ELSES = regex.compile(r"(?i)\w['’]s \w|\b(?:their|for my|sitting)\b")
_INTRODUCED = regex.compile(
    r"(?i)\bmy (?P<who>(?:(?:little|big|older|younger|best|twin|oldest|youngest) )?"
    rf"(?P<relation>{RELATIONS})) (?P<name>\p{{L}}{{2,}})(?![\w'’-])"
)
_ENDS_A_NAME = regex.compile(r"(?i)[,.!]|$| (?:is|was|and|came|got|\w+(?:ed|s))\b")
# Without its capital, the next word is seldom a name: "my baby shower", "my mum kinda".
_NEEDS_A_CAPITAL = {"baby", "kids", "dog", "cat", "friend", "ex", "mother", "father", "parents"}


def relative_in(text: str) -> str | None:
    """A sentence that says who someone is, if a text has the likes of "my niece Ada"."""
    for found in _INTRODUCED.finditer(text):
        name, relation = found["name"], found["relation"].lower()
        is_plain = KIN.get(relation, relation) not in _NEEDS_A_CAPITAL and text.islower()
        is_clear = name.istitle() or (is_plain and _ENDS_A_NAME.match(text, found.end()))
        if is_clear and is_a_name(name) and name.lower() not in (*WEEKDAYS, *MONTHS):
            return f"my {found['who'].lower()} is called {name.title()}"
    return None


def pet_in(text: str) -> str | None:
    """A sentence that names the pet and its kind, if a text gives both and no other owner."""
    kinds = {word.removesuffix("s") for word in regex.findall(r"\w+", text.lower())} & {*_SPECIES}
    cared = _LOOKED_AFTER.search(text)
    if not cared or len(kinds) != 1 or _SOMEONE_ELSES.search(text):
        return None
    [kind], name = kinds, cared["name"]
    if not is_a_name(name) or name.lower().removesuffix("s") in _SPECIES:
        return None
    named = f"my {_SPECIES[kind]} is called {name.title()}"
    article = "an" if kind[0] in "aeiou" else "a"
    return named if kind == _SPECIES[kind] else f"{named}, and is {article} {kind}"
