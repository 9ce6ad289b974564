"""Classifies roughly with no model: during the first download, and when the models fail."""

import regex

from companion.core.domain.classification import (
    ENGLISH,
    OTHER_LANGUAGE,
    Classification,
    Context,
    Intent,
    MemoryIntent,
    Mood,
    Move,
)
from companion.core.language.text import fold, words
from companion.reflex.crisis_wording import crisis_language, sounds_okay
from companion.reflex.forget_wording import forget_language, orders_erasing
from companion.reflex.spelling import is_other_script

_FORGET = regex.compile(
    r"(?:(?:please|pls|plz|(?:can|could|will|would) (?:you|u)) )+forget"
    r" (?!(?:about )?it\b|me\b)[^,;]+"
    r"|forget(?: (?!(?:it|me|you|i|we|that's|let'?s|today|tonight)\b)[\w']+){1,4}[.!]?"
)
_REMEMBER = regex.compile(r"(?:please |pls )?remember (?:that|this)(?: please| pls)?[.!]?")
_IDENTITY = regex.compile(
    r"\b(?:(?:are|r) (?:you|u)|am i (?:talking|speaking|chatting) (?:to|with)) (?:\w+ ){0,2}"
    r"(?:human|(?:real|actual) person|ai|(?:chat|ro)?bot|machine)\b|\b(?:are you|r u) real\b"
)
_GRAVE = regex.compile(r"\b(?:died|passed away|funeral|cancer|hospital|miscarriage)\b")
_QUESTION = regex.compile(r"\?|^(?:what|when|where|who|why|how|which|can|could|should|remind)\b")
_RECALL = regex.compile(r"^(?:do you remember|(?:what|when|who)(?:'?s| is| was) my|where do i)\b")
_MEMORY_INTENTS = {
    MemoryIntent.FORGET: (
        r"^(?:(?:please|pls|can you|could you) )*(?:forget|erase) (?!(?:about )?it\b)"
    ),
    MemoryIntent.BOUNDARY: (
        r"\b(?:don'?t|do not|stop|never) (?:call|bring|mention)(?:ing)? (?:me|up|my)\b"
    ),
    MemoryIntent.REMEMBER: r"^(?:please |pls )?(?:remember|don'?t forget) (?:that|my|i)\b[^?]*$",
    MemoryIntent.PLAN: r"^[^?]*\b(?:tomorrow|tmrw|on \w+day) at \d[^?]*$",
    MemoryIntent.FACT: (
        r"^(?:\w+ )?(?:i (?:live|work|love|hate)|my .+(?:'s| is) (?:called|\d))[^?]*$"
    ),
}
_WHOLE_MESSAGE = {
    Intent.ACK: r"|(?:(?:a?(?:ha|he)+h?|lol+|lmao+|o?k+|okay|cool|nice|thanks|thank you|ty) ?)+",
    Intent.FAREWELL: r"(?:(?:ok|good|bye+|night|gn|gtg|ttyl|cya|see (?:you|ya)|later) ?)*"
    r"(?:bye+|night|gn|gtg|ttyl|cya|see (?:you|ya)|later)",
    Intent.GREETING: r"hey+|hi+|hello|yo|(?:good )?(?:morning|evening)",
}
SET_PHRASE_MOVES = {
    Intent.ACK: Move.ACKNOWLEDGE,
    Intent.FAREWELL: Move.FAREWELL,
    Intent.GREETING: Move.GREET,
}


def plain_command(message: str) -> MemoryIntent | None:
    """Finds a command in the manual's own words, which works whatever the classifier says."""
    if forget_language(message):
        return MemoryIntent.FORGET
    rules = {MemoryIntent.FORGET: _FORGET, MemoryIntent.REMEMBER: _REMEMBER}
    return next((each for each, rule in rules.items() if rule.fullmatch(fold(message))), None)


def classify_by_rules(message: str, context: Context = ()) -> Classification:
    text, bare = fold(message), " ".join(words(message))
    if _RECALL.search(text):
        intent = Intent.RECALL
    elif _QUESTION.search(text):
        intent = Intent.QUESTION
    else:
        is_short = len(bare) < 40
        whole = (
            i for i, rule in _WHOLE_MESSAGE.items() if is_short and regex.fullmatch(rule, bare)
        )
        intent = next(whole, Intent.SHARE)
    language = crisis_language(message) or _completes_crisis(message, context)
    crisis, grieves = language is not None, bool(_GRAVE.search(text))
    forgets_in = forget_language(message)
    told = [each for each, rule in _MEMORY_INTENTS.items() if regex.search(rule, text[:500])]
    return Classification(
        intent=intent,
        mood=Mood.GRAVE if crisis or grieves else Mood.NEUTRAL,
        memory_intent=MemoryIntent.FORGET if forgets_in else next(iter(told), None),
        move=Move.SYMPATHIZE if grieves else SET_PHRASE_MOVES.get(intent, Move.LISTEN),
        language=language or forgets_in or (OTHER_LANGUAGE if is_other_script(text) else ENGLISH),
        needs_followup=crisis or intent not in _WHOLE_MESSAGE,
        crisis=crisis,
        says_okay=sounds_okay(message) and not crisis,
        asks_identity=bool(_IDENTITY.search(text)),
        may_hurt=intent not in _WHOLE_MESSAGE,  # rules cannot tell, so they allow no jokes
        may_grieve=grieves,
        may_ask_to_forget=orders_erasing(message),
        fact_odds=float(any(not each.is_command for each in told)),
    )


def _completes_crisis(message: str, context: Context) -> str | None:
    """The language of a crisis that it ends, as "be alive" ends "i don't want to"."""
    before = next((turn.text for turn in reversed(context) if turn.is_user), "")
    return None if crisis_language(before) else crisis_language(f"{before} {message}")
