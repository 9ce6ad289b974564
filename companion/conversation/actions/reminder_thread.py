"""What one chat has lately said about reminders."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from companion.conversation.chat.chat import Chat
from companion.core.domain.classification import ENGLISH
from companion.core.domain.messages import Message
from companion.core.domain.reminders import Due, Reminder
from companion.tools.reminders.parsing.dialogue import IT_LASTS, Dialogue

LASTS = timedelta(minutes=30)

Step = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class TimeQuestion:
    """A "when?", or a choice between times, that awaits its answer."""

    options: Sequence[Due]
    read: Callable[[str, datetime], Sequence[Due]]  # what an answer's time words may mean
    then: Callable[[Due, str], Awaitable[None]]  # with any task that the answer names
    is_for_new: bool
    is_offer: bool = False  # it is not known that they want it at all


@dataclass(frozen=True)
class WhichQuestion:
    """A "which one?" or "this one?" that awaits its answer."""

    reminders: Sequence[Reminder]
    then: Callable[[Sequence[Reminder]], Awaitable[None]]
    is_of_all: bool = False


@dataclass(frozen=True)
class WordsQuestion:
    """A "what should it say?" that awaits its answer."""

    then: Callable[[str], Awaitable[None]]


Question = TimeQuestion | WhichQuestion | WordsQuestion


@dataclass
class ReminderThread:
    """The reminders that came up, and any open question. It holds only for `LASTS`."""

    asked: Message | None = None  # the last message that was about reminders
    asked_at: datetime | None = None
    language: str = ENGLISH
    messages_since: int = 0
    discussed: list[int] = field(default_factory=list)
    latest: int | None = None
    question: Question | None = None
    undo: Step | None = None
    ended: Reminder | None = None

    def is_over(self, now: datetime) -> bool:
        return self.asked_at is not None and abs(now - self.asked_at) > LASTS

    def discuss(self, *reminders: Reminder) -> None:
        self.discussed += [each.id for each in reminders if each.id not in self.discussed]
        self.latest = reminders[0].id if len(reminders) == 1 else None
        self.ended = None

    def dialogue(
        self, chat: Chat, standing: Sequence[Reminder], message: Message, now: datetime
    ) -> Dialogue:
        """What a new message is read against."""
        by_id, first = {each.id: each for each in standing}, self.asked.id if self.asked else 0
        if isinstance(self.question, TimeQuestion) and self.question.is_offer:
            first -= 1  # that message asked for nothing
        earlier = [
            each
            for each in reversed(chat.history.from_user)
            if first < each.id < message.id and message.at - each.at < LASTS
        ]
        return Dialogue(
            now,
            tuple(standing),
            tuple(by_id[each] for each in self.discussed if each in by_id),
            by_id.get(self.latest or 0),
            self.messages_since,
            tuple(chat.recent_rings.lately),
            bool(self.undo) and self.messages_since <= IT_LASTS,
            self.ended if self.messages_since <= 1 else None,
            tuple(earlier[:IT_LASTS]),
        )
