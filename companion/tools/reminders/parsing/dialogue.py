"""What a chat has established about reminders, against which a new message is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from math import sqrt

from companion.core.domain.classification import ENGLISH
from companion.core.domain.messages import Message
from companion.core.domain.reminders import Reminder

IT_LASTS = 3  # messages about other things, after which "it" is no longer the reminder
FEW_WORDS = 13
# The odds of an act from which it is asked about, counts as a sign, and may be acted on.
POSSIBLE, LIKELY, SURE = 0.25, 0.5, 0.8
UNLIKELY, CERTAIN = 0.1, 0.92  # the second is enough with no other sign


class Act(StrEnum):
    """What a clause can do about a reminder. `models/data/reminder_acts/` has examples."""

    SET = auto()
    MOVE = auto()
    ADD = auto()  # one more, with no words that ask
    CANCEL = auto()
    DONE = auto()
    REWORD = auto()
    CHAT = auto()


@dataclass(frozen=True)
class Hints:
    """What the local models make of a message."""

    is_errand: bool = False  # it wants something done
    is_of_reminders: bool = False
    is_of_another_tool: bool = False
    is_small_talk: bool = False
    tells_a_plan: bool = False
    is_off_limits: bool = False  # a crisis, or a request to forget
    akin: Reminder | None = None  # the one whose words are clearly nearest in meaning
    # The odds of each act, for each clause and then the whole. Empty until the models have loaded.
    acts: Mapping[str, Mapping[Act, float]] = field(default_factory=dict)

    def odds(self, *acts: Act) -> float:
        """The odds that it does one of these, in the clause where they are highest.

        Out of its sentence, a clause of chat can sound like an order. So in a long message that is
        no errand, the odds for the whole of it count as much.
        """
        odds = [sum(each[act] for act in acts) for each in self.acts.values()] or [0]
        is_long = any(len(text.split()) > FEW_WORDS for text in self.acts)
        return max(odds) if self.is_errand or not is_long else sqrt(max(odds) * odds[-1])

    def clause_of(self, *acts: Act) -> str:
        """The first clause that likely does one of these, or else the likeliest."""
        odds = {text: sum(each[act] for act in acts) for text, each in self.acts.items()}
        return max(odds, key=lambda text: min(odds[text], SURE), default="")

    def of_clause(self, clause: str) -> "Hints":
        """The hints for one clause, with the odds of the shortest part that holds it."""
        holding = [text for text in self.acts if clause.lower().strip(" .!") in text]
        return replace(self, acts={text: self.acts[text] for text in sorted(holding, key=len)[:1]})

    @property
    def any_odds(self) -> float:
        """The odds that it does anything at all about a reminder."""
        return self.odds(*set(Act) - {Act.CHAT})

    @property
    def is_only_small_talk(self) -> bool:
        """Whether it is a question or a goodbye that, read whole, is not surely any act."""
        whole = [*self.acts.values()][-1:]
        is_an_act = any(odds[act] >= SURE for odds in whole for act in set(Act) - {Act.CHAT})
        return self.is_small_talk and bool(whole) and not (is_an_act or self.is_of_reminders)

    @property
    def is_chat(self) -> bool:
        """Whether the models have read it, and no part of it seems to be about a reminder."""
        return bool(self.acts) and self.any_odds < UNLIKELY


@dataclass(frozen=True)
class Dialogue:
    """The reminders that are set, and those of them that the last half hour was about."""

    now: datetime  # when the message was sent
    standing: tuple[Reminder, ...] = ()
    discussed: tuple[Reminder, ...] = ()  # in the order that they came up
    latest: Reminder | None = None  # the last to be set, changed or asked about
    messages_since: int = 0  # of the user's, on other things
    rung: tuple[Reminder, ...] = ()
    can_undo: bool = False
    ended: Reminder | None = None  # the one that the last request cancelled or ticked off
    earlier: tuple[Message, ...] = ()  # the user's latest that asked for nothing, newest first
    language: str = ENGLISH
    was_asked: bool = False  # a reply model has just put a question of its own
    hints: Hints = field(default_factory=Hints)

    @property
    def it(self) -> Reminder | None:
        """The reminder that "it" means."""
        return self.latest if self.messages_since <= IT_LASTS else None

    @property
    def is_free_to_correct(self) -> bool:
        """Whether a time alone, such as "7", can only be a correction."""
        return self.messages_since == 0 or (self.messages_since == 1 and not self.was_asked)
