"""Which earlier turns a message is read with."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

MAX_USER_TURNS = 3


class Utterance(Protocol):
    """Anything that has a sender and a text."""

    @property
    def is_user(self) -> bool: ...

    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=Utterance)


def latest_turns(earlier: Sequence[T]) -> tuple[T, ...]:
    """The user's last few, and one of the friend's: a whole burst would crowd the user out.

    That one is the question which the user may be answering, or else the last.
    """
    users = [at for at, turn in enumerate(earlier) if turn.is_user][-MAX_USER_TURNS:]
    friends = [at for at, turn in enumerate(earlier) if not turn.is_user]
    questions = [at for at in friends if at > max(users, default=-1) and "?" in earlier[at].text]
    return tuple(earlier[at] for at in sorted(users + (questions or friends)[-1:]))


def without_remarks(context: Sequence[T]) -> tuple[T, ...]:
    """The user's turns, and a question of the friend's that they may be answering."""
    return tuple(turn for turn in context if turn.is_user or "?" in turn.text)
