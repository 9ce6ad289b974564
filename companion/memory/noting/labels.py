"""Says whom a fact is about, and which part of their life."""

import tomllib
from dataclasses import replace

import numpy as np
import regex

from companion.core.disk.paths import ASSETS
from companion.core.domain.memories import Category, FactKind, FactSubject, NewFact
from companion.core.language.person import in_first_person
from companion.core.language.text import words
from companion.core.language.vocabulary import word_set
from companion.memory.indexer import Indexer
from companion.memory.noting.slots import HOME, slot_of
from companion.memory.noting.subjects import who_in
from companion.memory.vectors import Floats

NEAR = 0.35  # the cosine to an example, from which a fact is of its category
HOLDS_A_WORD = 0.35  # beside that cosine

_TABLES = tomllib.loads((ASSETS / "words" / "categories.toml").read_text("utf-8"))
_ANIMALS = word_set("pets") | {*_TABLES["pets"]["words"].split()}
_OF_AGE = regex.compile(r"(?i)\b(?:b(?:irth|-)?day|born|turn|old\b)|(?:m|is|are) \d\d?\b")
_SLOT_CATEGORIES = {HOME: Category.HOME, "age": Category.AGE, "own: nam": Category.NAME}


class Labeller:
    """Fills in a fact's subject, category, kind and slot from its text."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._examples: dict[str, Floats] = {}

    async def labelled(self, fact: NewFact) -> NewFact:
        text, slot = in_first_person(fact.text), slot_of(fact.text)
        who = who_in(text)
        category = _SLOT_CATEGORIES.get(slot) or await self._category(text, is_users=not who)
        is_coming = fact.due and category is not Category.AGE
        kind = FactKind.PREFERENCE if category is Category.TASTES else fact.kind
        return replace(
            fact,
            about=FactSubject.OTHER if who else FactSubject.USER,
            who=who,
            kind=FactKind.EVENT if fact.due else kind,
            category=Category.PLANS if is_coming else category,
            slot=slot,
        )

    async def _category(self, text: str, *, is_users: bool) -> Category:
        said, vector = set(words(regex.sub(r"\d", " ", text))), await self._indexer.embed(text)
        scores = {}
        for name, table in _TABLES.items():
            cosine = 0.0 if vector is None else float(max(await self._vectors(name) @ vector))
            scores[name] = cosine + HOLDS_A_WORD * (not said.isdisjoint(table["words"].split()))
        if not _OF_AGE.search(text):  # or any date would pass for a birthday
            del scores[Category.AGE]
        if _ANIMALS.isdisjoint({*said, *(word.removesuffix("s") for word in said)}):
            del scores[Category.PETS]
        best = Category(max(scores, key=scores.__getitem__))
        if scores[best] >= NEAR and (is_users or best is not Category.NAME):
            return best
        return Category.OTHER if is_users else Category.PEOPLE

    async def _vectors(self, name: str) -> Floats:
        if name not in self._examples:
            examples = _TABLES[name]["examples"]
            self._examples[name] = np.array([await self._indexer.embed(each) for each in examples])
        return self._examples[name]
