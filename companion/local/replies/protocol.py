"""The messages that the app and the reply model's process exchange."""

from collections.abc import Awaitable, Callable
from typing import Literal

import msgspec

CONTEXT_TOKENS = 2560
ON_GPU = "--gpu"  # an argument of the process


class ChatTurn(msgspec.Struct, frozen=True):
    """One message of a prompt. Control tokens in its text are read as plain text."""

    role: Literal["user", "assistant"]
    text: str


class ChatPrompt(msgspec.Struct, frozen=True):
    """A conversation whose turns alternate, from the user's. The last turn is left unfinished.

    Whatever it shares with the start of the previous prompt is not evaluated again.
    """

    system: str
    turns: tuple[ChatTurn, ...]


class ReadAhead(msgspec.Struct, frozen=True, tag=True):
    """Asks for a prompt to be evaluated, so that a later one which starts with it is quicker."""

    prompt: ChatPrompt


class WriteLine(msgspec.Struct, frozen=True, tag=True):
    """Asks for one more line of the prompt's last turn, which is the assistant's."""

    prompt: ChatPrompt
    temperature: float
    seed: int
    avoid: tuple[str, ...] = ()  # the line is steered away from repeating these
    banned: tuple[str, ...] = ()  # phrases, in lowercase, that it never holds


class WriteText(msgspec.Struct, frozen=True, tag=True):
    """Asks for the likeliest end of the prompt's last turn, which is the assistant's.

    The chat's cache is set aside meanwhile, and each system prompt has a cache of its own, so a
    fixed start is read once.
    """

    prompt: ChatPrompt
    max_tokens: int


class WrittenLine(msgspec.Struct, frozen=True):
    """The answer to any request. The text is empty unless a whole line was written."""

    text: str = ""
    is_last: bool = True  # the model ended its turn with it
    confidence: float = 0  # the mean log probability of its tokens
    evaluated: int = 0  # tokens of the prompt that were not in the cache


Request = ReadAhead | WriteLine | WriteText
# Returns the whole lines that the model wrote, or raises `LocalModelError`.
WriteWhenIdle = Callable[[WriteText], Awaitable[str]]
