"""Turns the dictionary's American sounds into the British ones that the voices learnt to read.

The voices sound American all the same: they were only trained on that notation.
"""

import re

_STRESS = "[ˈˌ]?"
_VOWEL = f"{_STRESS}[aeiouæɐɑɒɔəɚɛɜɪʊʌᵻ]"
_RULES = [
    (re.compile(pattern), british)
    for pattern, british in [
        ("ʔn̩", "tən"),
        ("[ɾʔ]", "t"),
        ("ɑː(?!ɹ|$)", "ɒ"),
        ("ɔ(?![ːɪ])", "ɒ"),
        ("oʊ", "əʊ"),
        ("oː", "ɔː"),
        ("æ", "a"),
        ("ᵻ", "ɪ"),
        ("ɛɹ(?![aeiouɐɑɒɔəɚɛɜɪʊʌ])", "eəɹ"),
        ("(?<![aeɔ])ɪɹ(?![aeiouɐɑɒɔəɚɛɜɪʊʌˈˌ])", "iəɹ"),
        ("ʊɹ", "ʊəɹ"),
        ("ɚɹ?", "əɹ"),
        (f"ɹ(?!{_VOWEL})", ""),
    ]
]


def british(american: str) -> str:
    for pattern, replacement in _RULES:
        american = pattern.sub(replacement, american)
    return american
