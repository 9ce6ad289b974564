"""Tells whom a text speaks of, and changes whom a fact speaks as: "The user", "i" or "you"."""

import regex

_ADVERBS = r"(?: (?:\w+ly|also|always|never|now|often|still|just|sometimes|once|no longer))*"
_THE_USER = regex.compile(
    r"(?i)\bthe user\b(?: \(with others\))?"
    rf"(?:(?P<owns>'s)|(?P<adverbs>{_ADVERBS}) (?P<verb>[\w']+))?"
)
_LEAD_IN = regex.compile(r"(?i)^the user (?:said|has planned): ")
_FIRST_PERSON = regex.compile(
    r"(?i)\b(?:i(?:'m|'ve|'ll|'d)?|im|ive|my|me|mine|myself|we(?:'re|'ve|'ll|'d)?|our|ours|(?-i:us))"
    r"\b(?![-.]\w)"
)
_SECOND_PERSON = regex.compile(
    r"(?i)\b(?:you|u|(?<=\w )ya|your|ur|yours|yourself|wbu|hbu)\b"
    r"(?P<recalls> (?:remember|know|recall))?"
)
_AS_YOU = {
    **dict.fromkeys(["i", "me"], "you"),
    **dict.fromkeys(["i'm", "im", "we're"], "you're"),
    **dict.fromkeys(["i've", "ive", "we've"], "you've"),
    **dict.fromkeys(["i'll", "we'll"], "you'll"),
    **dict.fromkeys(["i'd", "we'd"], "you'd"),
    **dict.fromkeys(["my", "our"], "your"),
    **dict.fromkeys(["mine", "ours"], "yours"),
    **dict.fromkeys(["we", "us"], "you"),
    "myself": "yourself",
}
_I_AM = regex.compile(rf"(?i)\b(i{_ADVERBS}) (am|was|wasn'?t)\b")
_BE = {"am": "are", "was": "were", "wasn't": "weren't", "wasnt": "weren't"}
_PLAIN_VERBS = {"is": "am", "isn't": "am not", "has": "have", "hasn't": "haven't"} | {
    "does": "do",
    "doesn't": "don't",
    "was": "was",
}
_THIRD_PERSON_ENDING = regex.compile(r"(?<=ss|sh|ch|x|zz|o)es$|(?<=\w\w[^sua'])s$|(?<=\w\w)ies$")


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text.replace("’", "'")))


def addresses_persona(text: str, *, besides_memory: bool = False) -> bool:
    """Whether it says "you". With `besides_memory`, that of "do you remember" does not count."""
    return any(not (besides_memory and you["recalls"]) for you in _SECOND_PERSON.finditer(text))


def in_first_person(fact: str) -> str:
    """Words a fact as the user would say it, which is how their questions are worded too."""
    text = _LEAD_IN.sub("", fact.replace("’", "'"))
    if text.lower().startswith("the user "):
        text = regex.sub(r"\btheir\b", "my", text)
    return _THE_USER.sub(_as_i, text)


def to_user(fact: str) -> str:
    """Words a fact about the user's life as a sentence to them: "You live in Portland"."""
    text = _I_AM.sub(lambda said: f"{said[1]} {_BE[said[2].lower()]}", in_first_person(fact))
    text = _FIRST_PERSON.sub(lambda word: _AS_YOU.get(word[0].lower(), word[0]), text)
    text = regex.sub(r"^(\w+) and you\b", r"you and \1", text)
    return text[:1].upper() + text[1:]


def _as_i(mention: regex.Match[str]) -> str:
    if mention["owns"]:
        return "my"
    if not (verb := mention["verb"]):
        return "me"
    plain = _PLAIN_VERBS.get(verb) or _THIRD_PERSON_ENDING.sub(
        lambda ending: "y" if ending[0] == "ies" else "", verb
    )
    return f"i{mention['adverbs']} {plain}"
