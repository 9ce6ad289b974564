"""What a message can ask of the reminders."""

from dataclasses import dataclass
from datetime import date, timedelta

from companion.core.domain.messages import Message
from companion.core.domain.reminders import Due, Reminder
from companion.tools.reminders.timing.reader import Timing


@dataclass(frozen=True)
class Meant:
    """The reminders that some words refer to. Of several, the user must pick, unless `is_all`."""

    reminders: tuple[Reminder, ...]
    is_sure: bool = True
    is_all: bool = False
    is_guess: bool = False  # none fits the words, and these are the likeliest
    days: tuple[date, ...] = ()  # of one that repeats, only the rings on these


@dataclass(frozen=True)
class SetReminder:
    """Asks for a new reminder, alarm or timer."""

    what: str
    timing: Timing
    is_alarm: bool
    names_task: bool = True  # `what` is in the request itself, and not in the talk around it
    time_words: str = ""  # which an answer to "when?" completes
    source: Message | None = None  # an earlier message, if `what` is from that
    copies: Reminder | None = None  # another reminder, if `what` is from that
    is_inferred: bool = False  # no words that the grammar knows asked for it
    is_sure: bool = True  # that a reminder is wanted then. If not, it is offered


@dataclass(frozen=True)
class ListReminders:
    """Asks which reminders are set, or when those that it names will ring."""

    only: tuple[Reminder, ...] = ()


@dataclass(frozen=True)
class CancelReminder:
    """Asks to cancel reminders, or says that they are not needed."""

    meant: Meant
    is_done: bool = False
    is_implied: bool = False  # by news, such as "squash is off"


@dataclass(frozen=True)
class ChangeReminder:
    """Asks to move a reminder to the time words `to`."""

    meant: Meant
    to: str
    stops_repeating: bool = False
    is_implied: bool = False  # by news, such as "the dentist is at 4 now"


@dataclass(frozen=True)
class RenameReminder:
    """Asks for a reminder to say something else."""

    reminder: Reminder
    what: str  # empty if that must be asked
    due: Due | None = None  # if its time changes too


@dataclass(frozen=True)
class Unclear:
    """Probably asks for something to be done about a reminder, but it is not known what."""

    reminder: Reminder


@dataclass(frozen=True)
class Undo:
    """Asks to take back the last cancelling or change."""


@dataclass(frozen=True)
class Snooze:
    """Asks for the reminder that has just rung to ring again."""

    delay: timedelta


@dataclass(frozen=True)
class Silence:
    """Asks to stop a ring, which has ended by itself."""


Request = (
    SetReminder
    | ListReminders
    | CancelReminder
    | ChangeReminder
    | RenameReminder
    | Unclear
    | Undo
    | Snooze
    | Silence
)
