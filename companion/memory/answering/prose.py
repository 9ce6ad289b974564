"""Lays out texts as the answer finder reads them, in training and in use alike."""

from collections.abc import Iterable

import regex

BETWEEN_EXCHANGES = "\n"

_LOWER_I = regex.compile(r"\bi\b|\bi(?=m\b|ve\b)")


def as_prose(text: str) -> str:
    """With the capitals and the stop of formal prose. No character changes its place."""
    text = regex.sub(r"^[a-z]", lambda first: first[0].upper(), _LOWER_I.sub("I", text))
    return text if text[-1] in ".!?" else f"{text}."


def as_question(text: str) -> str:
    return f"{as_prose(text).rstrip('.!?')}?"


def laid_out(texts: Iterable[tuple[str, bool]]) -> tuple[str, list[int]]:
    """One passage, and where each text starts in it.

    Each text comes with whether it carries on from the one before.
    """
    passage, starts = "", []
    for text, carries_on in texts:
        if passage:
            passage += " " if carries_on else f"{BETWEEN_EXCHANGES} "
        starts.append(len(passage))
        passage += as_prose(text)
    return passage, starts
