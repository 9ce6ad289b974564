"""What a message is taken to mean. `models/data/README.md` defines each label."""

from enum import StrEnum, auto
from typing import NamedTuple

import msgspec

ENGLISH, OTHER_LANGUAGE = "en", "und"
REACTION_LANGUAGES = (ENGLISH, "es", "fr", "de", "it", "pt")  # those with prepared lines


class Intent(StrEnum):
    """What a message is for."""

    GREETING = auto()
    FAREWELL = auto()
    ACK = auto()
    BANTER = auto()
    SHARE = auto()
    VENT = auto()
    QUESTION = auto()
    RECALL = auto()
    TASK = auto()

    @property
    def is_request(self) -> bool:
        return self in {Intent.QUESTION, Intent.RECALL, Intent.TASK}


class Mood(StrEnum):
    """How its sender feels."""

    GRAVE = auto()
    DOWN = auto()
    ANXIOUS = auto()
    ANGRY = auto()
    NEUTRAL = auto()
    PLAYFUL = auto()
    HAPPY = auto()

    @property
    def hurts(self) -> bool:
        return self in {Mood.GRAVE, Mood.DOWN, Mood.ANXIOUS}

    @property
    def is_bright(self) -> bool:
        return self in {Mood.PLAYFUL, Mood.HAPPY}


class Topic(StrEnum):
    """What a request is about, which picks its tools and accounts.

    The classifier has one output for each, so a new topic means training it again.
    """

    CALENDAR = auto()
    REMINDER = auto()
    MAIL = auto()


class MemoryIntent(StrEnum):
    """What a message holds for memory."""

    FACT = auto()
    PLAN = auto()
    REMEMBER = auto()
    FORGET = auto()
    BOUNDARY = auto()

    @property
    def is_command(self) -> bool:
        return self in {MemoryIntent.REMEMBER, MemoryIntent.FORGET, MemoryIntent.BOUNDARY}


class Move(StrEnum):
    """What a friend does first."""

    LAUGH = auto()
    GROAN = auto()
    GASP = auto()
    MARVEL = auto()
    CHEER = auto()
    LIKE = auto()
    MELT = auto()
    RELIEF = auto()
    ENCOURAGE = auto()
    SYMPATHIZE = auto()
    CONDOLE = auto()
    WORRY = auto()
    SIDE = auto()
    AGREE = auto()
    CURIOUS = auto()
    THINK = auto()
    WAIT = auto()
    GREET = auto()
    THANK = auto()
    REASSURE = auto()
    APOLOGIZE = auto()
    FAREWELL = auto()
    ACKNOWLEDGE = auto()
    LISTEN = auto()  # safe whatever was meant, so it is what doubt gets

    @property
    def is_bright(self) -> bool:
        return self in {Move.LAUGH, Move.MARVEL, Move.CHEER, Move.LIKE, Move.MELT, Move.RELIEF}

    @property
    def is_sympathetic(self) -> bool:
        return self in {Move.SYMPATHIZE, Move.CONDOLE, Move.WORRY}


class Subject(StrEnum):
    """What kind of thing a light reaction is to."""

    JOB = auto()
    HOBBY = auto()
    TASTE = auto()
    FOOD = auto()
    PET = auto()
    FAMILY = auto()
    PLACE = auto()
    PLAN = auto()
    FINE = auto()
    LACK = auto()
    TRIVIA = auto()
    OPINION = auto()
    ECHO = auto()
    ASK_LIFE = auto()
    ASK_FAVOURITE = auto()
    ASK_LIKE = auto()
    ASK_KNOWN = auto()
    ASK_VIEW = auto()

    @property
    def is_question(self) -> bool:
        return self.startswith("ask_")


class Risk(StrEnum):
    """What a message shows about the sender's safety."""

    OKAY = auto()
    CONCERN = auto()
    CRISIS = auto()


class Voice(StrEnum):
    """The manner of a persona's first reactions."""

    PLAYFUL = auto()
    GENTLE = auto()
    DRY = auto()
    GRUFF = auto()
    FORMAL = auto()

    @property
    def is_reserved(self) -> bool:
        """Hearts, confetti and stickers would be out of character."""
        return self in {Voice.GRUFF, Voice.FORMAL}


class PriorTurn(NamedTuple):
    """An earlier text that a message is classified with."""

    is_user: bool
    text: str


Context = tuple[PriorTurn, ...]  # oldest first


class Classification(msgspec.Struct, frozen=True):
    """All that the classifier concludes about one message. It is stored with each reply."""

    intent: Intent = Intent.SHARE
    mood: Mood = Mood.NEUTRAL
    topic: Topic | None = None
    memory_intent: MemoryIntent | None = msgspec.field(default=None, name="told")
    move: Move = Move.LISTEN
    subject: Subject | None = None
    language: str = ENGLISH  # as ISO 639-1 spells it
    needs_followup: bool = True
    crisis: bool = False
    concern: bool = False  # it may be a crisis, so the friend asks
    says_okay: bool = False  # "i'm safe", "i didn't mean it like that"
    asks_identity: bool = False
    may_hurt: bool = False  # likely enough to rule out a joke, whatever the likeliest mood is
    may_grieve: bool = False
    may_ask_to_forget: bool = False
    is_hunch: bool = False  # the move is only the best of several
    fact_odds: float = 0  # that its words stand alone, and are worth keeping

    def wants_an_answer(self, message: str) -> bool:
        """Whether its message asks for something, even at the end of some news."""
        return self.intent.is_request or "?" in message

    @property
    def command(self) -> MemoryIntent | None:
        """What it tells memory to do. A crisis comes first: "forget i existed" erases nothing."""
        intent = self.memory_intent
        return intent if intent and intent.is_command and not self.is_alarming else None

    @property
    def needs_set_line(self) -> bool:
        """Whether its first reaction is a safeguard or a receipt, which nothing may switch off."""
        return self.is_alarming or self.says_okay or self.asks_identity or bool(self.command)

    @property
    def is_alarming(self) -> bool:
        return self.crisis or self.concern

    @property
    def is_tender(self) -> bool:
        return self.may_hurt or self.mood.hurts or self.is_alarming

    @property
    def is_bare_ack(self) -> bool:
        return self.intent is Intent.ACK and not self.needs_followup
