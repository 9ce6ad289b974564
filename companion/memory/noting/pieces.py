"""Cuts a sentence at its joints, since a fact can hide in chatter."""

import itertools

import regex

from companion.memory.noting.own_words import trimmed

MAX_CLAUSES = 4  # any more stay with the last
MIN_WORDS = 2

_JOINT = regex.compile(r"(?i),? (?:so|but|and|which|because|cos|cuz|bc) |[,;:] | - ")


def pieces_of(sentence: str) -> list[str]:
    """The sentence, and then each shorter run of its clauses."""
    joints = list(itertools.islice(_JOINT.finditer(sentence), MAX_CLAUSES - 1))
    starts = [0, *(each.end() for each in joints)]
    ends = [*(each.start() for each in joints), len(sentence)]
    runs = (trimmed(sentence[start:end]) for start in starts for end in ends if start < end)
    long_enough = dict.fromkeys(each for each in runs if len(each.split()) >= MIN_WORDS)
    return sorted(long_enough, key=len, reverse=True)
