"""Spotting a reaction that says that more is on its way."""

import regex

_PROMISE = regex.compile(
    r"\b(?:(?:one|a|two|just a) (?:sec|second|moment|min|minute|tick|mo)s?|on it|brb|i'll|gimme"
    r"|(?:hang|hold) on(?!,? what)|hang tight|hold tight|lemme|let me|let's(?! go)|bear with"
    r"|stand by|coming (?:right )?up|give me|looking now|checking|leave it with me|right away)\b",
    regex.IGNORECASE,
)


def promises_more(reaction: str) -> bool:
    return bool(_PROMISE.search(reaction))
