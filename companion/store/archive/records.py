"""The records of an export, one for each line of its JSON Lines files.

`docs/reference/export.md` describes them. An attribute is named as in its row, and `rename`
gives the name in the file, which never changes. A field that is added later needs a default, so
that older exports can still be read.
"""

import re
from datetime import date, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from sqlmodel import SQLModel

from companion.core.domain.accounts import AccountKind
from companion.core.domain.life import MonthOutline, ScheduleEntry
from companion.core.domain.media import Media, Sticker
from companion.core.domain.memories import Category, FactKind, FactSubject, Origin
from companion.core.domain.messages import Face, Form, Kind, Privacy, ReplyStatus
from companion.core.domain.why import Why
from companion.store.schema import tables

Number = Annotated[int, Meta(ge=0, lt=2**53)]
Tokens = Annotated[int, Meta(ge=0, lt=2**32)]
Moment = Annotated[datetime, Meta(tz=True)]

_IN_CHAT = {"chat_id": "chat"}


class Record(msgspec.Struct):
    """One line of an export. `TABLES` gives the table of each kind."""


class ChatRecord(Record, rename={"persona": "key", "seed": "routine_seed"}):
    """A chat with a persona or a group."""

    id: Number
    persona: str
    title: str
    members: tuple[str, ...]
    user_name: str
    draft: str
    read_up_to: Number
    started_at: Moment | None
    seed: Number | None

    @property
    def personas(self) -> tuple[str, ...]:
        """The keys of the chat's personas. A group's own key is not one."""
        return self.members if self.members or self.title else (self.persona,)


class MessageRecord(
    Record,
    rename=_IN_CHAT
    | {"emoji_reaction": "reaction", "reply_status": "answer", "is_edited": "edited"},
):
    """A message. Its picture or voice note is a separate file in the export."""

    id: Number
    chat_id: Number
    at: Moment
    kind: Kind
    form: Form
    speaker: str
    text: str
    reply_to: int | None
    emoji_reaction: str
    privacy: Privacy
    reply_status: ReplyStatus
    slept: tables.SleepProgress
    why: Why
    media: Media | None = None
    face: Face = Face.DESK
    is_edited: bool = False
    forwarded_from: str = ""


class AlternativeRecord(Record, rename={"message_id": "answers"}):
    """A bubble of an answer that was set aside for another."""

    message_id: Number
    number: Number
    at: Moment
    kind: Kind
    form: Form
    speaker: str
    text: str
    privacy: Privacy
    why: Why
    media: Sticker | None


class RejectedLineRecord(Record, rename=_IN_CHAT):
    """The checksum of a first reaction that the user said was off."""

    chat_id: Number
    checksum: Number


class ErasedImportRecord(Record, rename=_IN_CHAT):
    """The time and kind of a message, fact or reminder that was erased."""

    chat_id: Number
    at: Moment
    kind: Annotated[str, Meta(max_length=20)]


class FactRecord(Record, rename=_IN_CHAT | {"is_current": "current", "was_raised": "raised"}):
    """A fact, with the ids of the messages that it was learnt from."""

    id: Number
    chat_id: Number
    text: str
    kind: FactKind
    about: FactSubject
    origin: Origin
    privacy: Privacy
    said_at: Moment
    day: date | None
    due: Moment | None
    slot: str
    pinned: bool
    is_current: bool
    was_raised: bool
    sources: tuple[int, ...]
    who: str = ""
    category: Category | None = None  # in an export of the first release
    ended_at: Moment | None = None
    replaced_by: int | None = None


class NightRecord(Record, rename=_IN_CHAT):
    """A day that sleep memory has read."""

    chat_id: Number
    day: date
    by_cloud: bool


class ReminderRecord(Record, rename=_IN_CHAT | {"message_id": "source", "wall": "local_time"}):
    """A reminder that has yet to ring, or that repeats."""

    chat_id: Number
    message_id: int | None
    what: str
    due: Moment
    wall: str
    rule: str
    privacy: Privacy
    anchor: str = ""
    skipped: str = ""
    language: str = "en"


class DayRecord(Record, rename=_IN_CHAT):
    """A persona's schedule for one day."""

    chat_id: Number
    day: date
    plans: tuple[ScheduleEntry, ...]
    sleep: str


class MonthRecord(Record, rename=_IN_CHAT):
    """The outline of a persona's month."""

    chat_id: Number
    first_day: date
    outline: MonthOutline


class PingRecord(Record):
    """A time when a persona wrote first."""

    at: Moment
    after_message: Number


class InterruptionRecord(Record):
    """A time when a new message cut a reply short."""

    at: Moment


class RequestRecord(Record):
    """A request that was sent to a provider."""

    id: Number
    at: Moment
    purpose: str
    url: str
    body: str
    reply: str
    outcome: str
    input_tokens: Tokens
    output_tokens: Tokens
    messages: tuple[int, ...]
    facts: tuple[int, ...]


class AccountRecord(Record, rename={"is_shared": "shared"}):
    """A mail or calendar account, without its password."""

    kind: AccountKind
    name: str
    address: str
    user: str
    smtp: str
    sender: str
    is_shared: bool

    def __post_init__(self) -> None:
        self.address = without_password(self.address)


# Each comes after those that it cannot be stored without.
TABLES: dict[type[Record], type[SQLModel]] = {
    ChatRecord: tables.ChatRow,
    MessageRecord: tables.MessageRow,
    FactRecord: tables.FactRow,
    RequestRecord: tables.RequestRow,
    AlternativeRecord: tables.AlternativeRow,
    RejectedLineRecord: tables.RejectedLineRow,
    ErasedImportRecord: tables.ErasedImportRow,
    NightRecord: tables.NightRow,
    DayRecord: tables.DayRow,
    MonthRecord: tables.MonthRow,
    PingRecord: tables.PingRow,
    InterruptionRecord: tables.InterruptionRow,
    AccountRecord: tables.AccountRow,
    ReminderRecord: tables.ReminderRow,
}
HELD_AS_JSON = frozenset(
    {"members", "why", "media", "plans", "outline", "messages", "facts", "sources"}
)


def columns(record: Record) -> dict[str, Any]:
    """A record's values as its table holds them, but for the id, which each home gives itself."""
    values = msgspec.structs.asdict(record)
    values.pop("id", None)
    values.pop("sources", None)
    return values | {n: msgspec.json.encode(values[n]).decode() for n in HELD_AS_JSON & {*values}}


def without_password(address: str) -> str:
    """Removes a password that was pasted in as part of a server's address."""
    return re.sub(r"^([^/]*//[^/:]*):[^/]*@", r"\1@", address)
