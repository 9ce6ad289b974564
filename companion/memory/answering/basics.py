"""Picks the facts that answer a bare question about the user's home, work, age or allergies."""

import regex
from sqlmodel import Session

from companion.core.domain.memories import Category, Fact, FactSubject
from companion.core.language.person import in_first_person
from companion.memory.answering.question import Question
from companion.memory.answering.wording import clause_at
from companion.memory.noting.slots import HOME, slot_of
from companion.store.queries import facts

MAX_ANSWERS, MAX_READ = 3, 30

# Texts state these in words that the answer finder does not connect with the question.
_BASICS = [
    (regex.compile(asks, regex.IGNORECASE), category, regex.compile(states, regex.IGNORECASE))
    for asks, category, states in [
        (r"wh.* (?:do I live|am I living)(?: in| now)?\?", Category.HOME, r"liv|moved"),
        (
            r"what(?:'s| is) my job\?|what do I do(?: for (?:work|a living))?\?",
            Category.WORK,
            r"\bi(?:'?m| am) an? |\bi (?:also )?work",
        ),
        (
            r"how old am I(?: now)?\?|what(?:'s| is) my age\?",
            Category.AGE,
            r"turn\w+ \d|\d\d years",
        ),
        (
            r".*\b(?:am I|I'm|my|I have any) allerg\w+(?: to)?(?: any\w*(?: \w+)?)?\?",
            Category.HEALTH,
            r"allergy|allergic to",
        ),
    ]
]


def answering(session: Session, chat: int, question: Question) -> list[tuple[Fact, str]]:
    """The facts that answer a bare question about a basic, oldest first, each with its clause."""
    for asks, category, states in _BASICS:
        if asks.fullmatch(question.text):
            known = facts.in_category(session, chat, category, MAX_READ)[::-1]
            if category is Category.HOME:
                known = [each for each in known if slot_of(each.text) == HOME]
            own = ((f, in_first_person(f.text)) for f in known if f.about is FactSubject.USER)
            marked = ((f, text, states.search(text)) for f, text in own if "; " not in text)
            return [(f, clause_at(text, at.start())) for f, text, at in marked if at][-MAX_ANSWERS:]
    return []
