"""How much a model can read at once, and which form of a prompt fits in that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from companion.cloud.adapter import Prompt
from companion.cloud.faults import CloudError, Fault
from companion.core.language.vocabulary import COMMON, everyday_words

TOKENS_PER_PICTURE = 1500
TOKENS_PER_MESSAGE = 6  # the marks that a chat template puts around it
TEMPLATE_TOKENS = 40  # some templates add a preamble, such as the date
SMALL_TOKENS = 8192
REPLY_SHARE = 1 / 8
FOREIGN_FACTOR = 1.4  # tokenizers cut the words of other languages into shorter pieces
ENGLISH_SHARE = 1 / 3  # of a line's words, which are then among the commonest

# Each match is about one token. A single space is free, since it joins the word after it.
_TOKEN = regex.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|\d|[[:punct:]]{1,2}|\s\s|[^ ]", regex.A)
_WORD = regex.compile(r"\p{L}+")
_BEYOND_ASCII = regex.compile(r"[^\x00-\x7f]")


@dataclass(frozen=True)
class ContextWindow:
    """The tokens that a prompt and its reply must share. None is more than any prompt needs."""

    tokens: int | None = None
    advice: str = ""  # how the user can raise it

    @property
    def is_small(self) -> bool:
        """Whether a usual turn would crowd it."""
        return self.tokens is not None and self.tokens <= SMALL_TOKENS

    def fitted(self, prompt: Prompt) -> Prompt | None:
        """The prompt, with its reply held to the room left. None if that is too little."""
        if self.tokens is None:
            return prompt
        left = self.tokens - prompt_tokens(prompt)
        wanted = max(prompt.reply_tokens, int(self.tokens * REPLY_SHARE))
        if left < min(wanted, prompt.max_tokens):
            return None
        return replace(prompt, max_tokens=min(prompt.max_tokens, left))

    def first_fitting(self, drafts: Iterable[Prompt]) -> Prompt:
        """The first of the drafts that fits, or raises `CloudError`."""
        if prompt := next(filter(None, map(self.fitted, drafts)), None):
            return prompt
        raise self.overflow()

    def overflow(self) -> CloudError:
        return CloudError(Fault.CONTEXT, self.advice)


def prompt_tokens(prompt: Prompt) -> int:
    """Estimates what a prompt takes up. The tokenizer is unknown, so it errs high."""
    texts = [prompt.system, *(turn.text for turn in prompt.turns)]
    written = sum(_text_tokens(text) + TOKENS_PER_MESSAGE for text in texts)
    return TEMPLATE_TOKENS + written + TOKENS_PER_PICTURE * len(prompt.pictures)


def halving(count: int, least: int = 0) -> Iterator[int]:
    """Yields `count`, and then half as much each time, down to `least`."""
    yield count
    while count > least:
        yield (count := max(count // 2, least))


def _text_tokens(text: str) -> int:
    # A rare character is spelt in bytes, so it may take several tokens.
    wide = "".join(_BEYOND_ASCII.findall(text))
    extra = len(wide.encode(errors="replace")) - 2 * len(wide)
    foreign = sum(len(_TOKEN.findall(line)) for line in text.splitlines() if _is_foreign(line))
    return len(_TOKEN.findall(text)) + max(extra, 0) + round(foreign * (FOREIGN_FACTOR - 1))


def _is_foreign(line: str) -> bool:
    """Whether most of its words are in Latin letters, and not English."""
    latin = [word for word in _WORD.findall(line.lower()) if word[0].isascii()]
    english = sum(word in COMMON or word in everyday_words() for word in latin)
    return english < ENGLISH_SHARE * len(latin)
