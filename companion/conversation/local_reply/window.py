"""The part of a chat that a local prompt holds. It grows only at its end, until it is full."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from companion.conversation.local_reply.casing import as_sentence
from companion.conversation.local_reply.notes import Note
from companion.core.domain.media import Sticker
from companion.core.domain.memories import Fact, Memories
from companion.core.domain.messages import Form, Kind, Message, Privacy
from companion.core.language.questions import holds_a_question
from companion.core.language.text import shortened, words
from companion.local.replies.protocol import ChatTurn

# In bytes, of which a token has about four. Each turn's markup counts as `PER_MESSAGE` more.
# With a longer chat in view, the model drifts back to old subjects.
FULL, WHEN_REBUILT, PER_MESSAGE = 4200, 1300, 14
LONGEST_MESSAGE = 1000  # characters

_PAUSES = {"oh", "ohh", "ah", "ahh", "mm", "mhm", "okay", "right", "alright"}


@dataclass(frozen=True)
class Annotation:
    """The notes around one message. Memories come before it, and directions after."""

    before: tuple[Note, ...] = ()
    after: tuple[Note, ...] = ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.before, *self.after)

    def around(self, text: str) -> str:
        return "\n".join([*(n.text for n in self.before), text, *(n.text for n in self.after)])


@dataclass
class PromptWindow:
    """Where a chat's prompt starts, and the notes that its messages were read with."""

    first: int | None = None  # the id of its oldest message
    annotations: dict[int, Annotation] = field(default_factory=dict)
    profile: tuple[Fact, ...] = ()  # the basics that its messages do not tell, which precede them

    def shown(self, history: Sequence[Message], *, is_idle: bool) -> list[Message]:
        """The messages that the prompt holds.

        Moving the start makes the model read all of them again, so that waits for an idle moment.
        """
        said = _worth_reading(history)
        start = next((at for at, each in enumerate(said) if each.id == self.first), None)
        limit = FULL if is_idle else FULL + WHEN_REBUILT
        if start is None or sum(map(self._size, said[start:])) > limit:
            self.annotations.clear()
            sizes = itertools.accumulate(map(self._size, reversed(said)))
            start = len(said) - max(sum(size <= WHEN_REBUILT for size in sizes), 1)
            self.first = said[start].id if said else None
        return said[start:]

    def keep_only(self, true: set[Note]) -> None:
        self.annotations = {
            key: each for key, each in self.annotations.items() if true.issuperset(each.notes)
        }

    def notes_of(self, shown: Sequence[Message]) -> list[Note]:
        return [note for each in shown for note in self._annotation(each).notes]

    def quoted(self, shown: Sequence[Message]) -> Memories:
        return sum((note.used for note in self.notes_of(shown)), Memories((), tuple(shown)))

    def turns(self, shown: Sequence[Message], names: Mapping[str, str]) -> list[ChatTurn]:
        """Lays the messages out, a line for each. In a group, `names` has the members by key."""
        runs = itertools.groupby(shown, lambda each: each.kind is Kind.USER)
        return [
            ChatTurn(
                "user" if is_user else "assistant",
                "\n".join(self._line(each, names) for each in run),
            )
            for is_user, run in runs
        ]

    def _line(self, message: Message, names: Mapping[str, str]) -> str:
        text = clipped(message.spelt_out)
        if message.is_user:
            return self._annotation(message).around(text)
        text = as_sentence(text)
        return f"{names.get(message.speaker, 'Someone')}: {text}" if names else text

    def _annotation(self, message: Message) -> Annotation:
        return self.annotations.get(message.id, Annotation())

    def _size(self, message: Message) -> int:
        return len(self._line(message, {}).encode()) + PER_MESSAGE


def _worth_reading(history: Sequence[Message]) -> list[Message]:
    """Leaves out stickers, what tools reported, and the filler before an answer.

    A quoted mail would pass for the persona's own words. A small model that sees itself open with
    "good question" writes a whole answer of such lines.
    """
    said = [each for each in history if not (isinstance(each.media, Sticker) or _is_report(each))]
    return [
        each
        for at, each in enumerate(said)
        if not (at + 1 < len(said) and said[at + 1].kind is Kind.BURST and is_filler(said, at))
    ]


def is_filler(messages: Sequence[Message], at: int) -> bool:
    """Whether it is a first reaction that only plays for time: "oh", or any after a question."""
    return messages[at].kind is Kind.REFLEX and (
        at == 0
        or holds_a_question(messages[at - 1].text)
        or _PAUSES.issuperset(words(messages[at].text))
    )


def _is_report(message: Message) -> bool:
    return message.form is Form.INFO and message.privacy is Privacy.PRIVATE


def clipped(text: str) -> str:
    """A long text keeps its start and its end, where a question usually is."""
    if len(text) <= LONGEST_MESSAGE:
        return text.strip()
    return f"{shortened(text, LONGEST_MESSAGE // 2)} {text[-LONGEST_MESSAGE // 2 :]}".strip()
