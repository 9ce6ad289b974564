"""The database's tables. A change here needs a migration, and a test fails until it has one."""

from datetime import date, datetime
from enum import StrEnum, auto

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from companion.store.schema.safety_facts import IS_ABOUT_SAFETY


class SleepProgress(StrEnum):
    """Which pass of sleep memory, the nightly search for facts, has read a message."""

    NO = auto()
    EARLY = auto()  # the local reply model, before the day's night
    LOCAL = auto()  # the classifier
    MODEL = auto()  # the local reply model
    CLOUD = auto()
    NEVER = auto()  # it is forwarded, or retells mail or a calendar: not the user's word


class ChatRow(SQLModel, table=True):
    """A chat with one persona, or with a group of them."""

    __tablename__ = "chat"

    id: int = Field(default=None, primary_key=True)
    persona: str = Field(unique=True)
    user_name: str = ""  # as an imported log has it
    started_at: datetime | None = None  # when the persona's life first ran
    seed: int | None = None  # of the variety in their routine
    title: str = ""  # of a group, whose `persona` is only a key of its own
    members: str = "[]"  # JSON: the keys of a group's personas
    draft: str = ""  # what is in the composer
    read_up_to: int = 0  # a message's id
    was_refused: bool = False  # the provider refused its last turn
    history_starts_at: int = 0  # the id of the oldest message that a provider's history may hold


class MessageRow(SQLModel, table=True):
    """A message in a chat, from the user, a persona or the app.

    Where a column has both, its `key` is what the code calls it, and its `name` is what is stored.
    """

    __tablename__ = "message"
    __table_args__ = (
        Index("ix_message_chat_at", "chat_id", "at", "id"),
        Index("ix_message_answer", "chat_id", "reply_status"),
        Index("ix_message_kind", "chat_id", "kind", "at", "id"),
        Index("ix_message_form", "chat_id", "form", "at"),
        Index("ix_message_privacy", "chat_id", "privacy", "at", "id"),
        Index("ix_message_slept", "chat_id", "slept", "at", "id"),
        {"sqlite_autoincrement": True},  # an id in a trace never comes to mean another message
    )

    id: int = Field(default=None, primary_key=True)
    chat_id: int = Field(foreign_key="chat.id")
    at: datetime
    kind: str
    form: str
    privacy: str
    reply_status: str = Field(sa_column_kwargs={"key": "reply_status", "name": "answer"})
    text: str
    slept: str = SleepProgress.NO
    why: str = "{}"
    speaker: str = ""  # in a group, the persona's key
    reply_to: int | None = None  # which may have been forgotten since
    emoji_reaction: str = Field(
        default="", sa_column_kwargs={"key": "emoji_reaction", "name": "reaction"}
    )
    media: str = "null"  # JSON: a `Media`
    face: str = "desk"
    is_edited: bool = False
    forwarded_from: str = ""


class ExternalIdRow(SQLModel, table=True):
    """The id by which another face knows a message of the user's. It holds no words."""

    __tablename__ = "external_id"

    id: str = Field(primary_key=True)
    message_id: int = Field(foreign_key="message.id", ondelete="CASCADE", index=True)


class AlternativeRow(SQLModel, table=True):
    """A bubble of an answer that was set aside for another, under the message that it answers.

    It is in no index and no prompt. The next message drops it, and so does any erasure.
    """

    __tablename__ = "alternative"

    id: int = Field(default=None, primary_key=True)
    message_id: int = Field(foreign_key="message.id", ondelete="CASCADE", index=True)
    number: int  # of its answer, from 1. The one that is in the chat has the number left out
    at: datetime
    kind: str
    form: str
    privacy: str
    text: str
    speaker: str
    why: str
    media: str  # JSON: a sticker, if any


class RejectedLineRow(SQLModel, table=True):
    """A first reaction that the user said was off. It holds a checksum, and no words."""

    __tablename__ = "rejected_line"

    chat_id: int = Field(foreign_key="chat.id", primary_key=True)
    checksum: int = Field(primary_key=True)


class ErasedImportRow(SQLModel, table=True):
    """The time and kind of something erased, which no later import may bring back."""

    __tablename__ = "erased_import"

    id: int = Field(default=None, primary_key=True)
    chat_id: int = Field(foreign_key="chat.id")
    at: datetime = Field(index=True)
    kind: str  # a message's, "fact" or "gone_reminder"


class AttachmentRow(SQLModel, table=True):
    """The file of a picture or a voice note, until it moves to the media folder."""

    __tablename__ = "attachment"

    id: int = Field(foreign_key="message.id", ondelete="CASCADE", primary_key=True)
    thumbnail: bytes  # first, so that reading it does not walk the pages of the rest
    content: bytes


class MediaFileRow(SQLModel, table=True):
    """The key to a message's files in the media folder, which also gives their name."""

    __tablename__ = "media_file"

    id: int = Field(foreign_key="message.id", ondelete="CASCADE", primary_key=True)
    key: bytes
    size: int


class RequestRow(SQLModel, table=True):
    """A request that was sent to a provider, with its reply and token counts."""

    __tablename__ = "cloud_request"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    at: datetime = Field(index=True)
    purpose: str
    url: str
    reply: str
    outcome: str
    input_tokens: int
    output_tokens: int
    # What the body quotes, as JSON lists of ids, so that forgetting can find it.
    messages: str
    facts: str
    pieces: str = "[]"  # JSON: the ids of its body's pieces, in order


class RequestPieceRow(SQLModel, table=True):
    """A piece of text that is in the body of one request or more."""

    __tablename__ = "request_piece"

    id: int = Field(default=None, primary_key=True)
    digest: int = Field(index=True)  # its CRC-32
    uses: int
    text: str


class FactRow(SQLModel, table=True):
    """Something remembered about the user or a persona.

    Its text never changes: an edit is a new row. Its words are in the FTS5 table `fact_words`.
    """

    __tablename__ = "fact"
    __table_args__ = (
        Index("ix_fact_slot", "chat_id", "slot"),
        Index("ix_fact_day", "chat_id", "day"),
        Index("ix_fact_kind", "chat_id", "kind", "due"),
        Index("ix_fact_pinned", "chat_id", "pinned"),
        Index("ix_fact_category", "chat_id", "category", "is_current", "said_at"),
        Index("ix_fact_about", "chat_id", "about", "said_at"),
        Index("ix_fact_safety", "id", sqlite_where=text(IS_ABOUT_SAFETY)),
        Index("ix_fact_replaced_by", "replaced_by"),
        Index("ix_fact_unembedded", "id", sqlite_where=text("vector IS NULL")),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    chat_id: int = Field(foreign_key="chat.id")
    text: str
    origin: str
    about: str
    kind: str
    privacy: str
    said_at: datetime
    day: date | None  # the local day of its messages
    due: datetime | None
    slot: str
    pinned: bool
    is_current: bool = True
    was_raised: bool = False
    vector: bytes | None = None
    who: str = ""
    category: str = "other"
    ended_at: datetime | None = None
    replaced_by: int | None = None  # which may have been forgotten since


class SourceRow(SQLModel, table=True):
    """Links a fact to a message that it was learnt from."""

    __tablename__ = "fact_source"

    fact_id: int = Field(foreign_key="fact.id", ondelete="CASCADE", primary_key=True)
    message_id: int = Field(
        foreign_key="message.id", ondelete="CASCADE", primary_key=True, index=True
    )


class PassageRow(SQLModel, table=True):
    """A message's entry in the search index. Its words are in the FTS5 table `message_words`."""

    __tablename__ = "passage"
    __table_args__ = (Index("ix_passage_unembedded", "id", sqlite_where=text("vector IS NULL")),)

    id: int = Field(foreign_key="message.id", ondelete="CASCADE", primary_key=True)
    length: int
    asks: bool
    is_dated: bool
    vector: bytes | None = None


class NightRow(SQLModel, table=True):
    """A day of a chat that sleep memory has finished reading."""

    __tablename__ = "night"

    chat_id: int = Field(foreign_key="chat.id", primary_key=True)
    day: date = Field(primary_key=True)
    by_cloud: bool
    highlights: str | None = None  # JSON: the ids of its most telling messages, once picked


class ErasureRow(SQLModel, table=True):
    """A deletion whose bytes may still be in the files. It lets the next start finish the job."""

    __tablename__ = "erasure"

    id: int = Field(default=None, primary_key=True)
    what: str  # JSON: an `Erasure`


class PersonaFileRow(SQLModel, table=True):
    """A persona's passport, picture or card, in a locked home or a backup."""

    __tablename__ = "persona_file"

    name: str = Field(primary_key=True)
    content: bytes


class PersonalSettingRow(SQLModel, table=True):
    """A setting that tells of the user, in a locked home."""

    __tablename__ = "personal_setting"

    name: str = Field(primary_key=True)
    value: str


class DayRow(SQLModel, table=True):
    """A persona's schedule for one day."""

    __tablename__ = "schedule_day"

    chat_id: int = Field(foreign_key="chat.id", primary_key=True)
    day: date = Field(primary_key=True)
    plans: str  # JSON
    sleep: str


class MonthRow(SQLModel, table=True):
    """The outline of a persona's month."""

    __tablename__ = "schedule_month"

    chat_id: int = Field(foreign_key="chat.id", primary_key=True)
    first_day: date = Field(primary_key=True)
    outline: str  # JSON


class PingRow(SQLModel, table=True):
    """Records that a persona wrote first. It holds no words, so a forgotten ping still counts."""

    __tablename__ = "ping"

    id: int = Field(default=None, primary_key=True)
    at: datetime = Field(index=True)
    after_message: int = Field(index=True)


class JobRow(SQLModel, table=True):
    """The time and outcome of a background job's last run."""

    __tablename__ = "job"

    name: str = Field(primary_key=True)
    ran_at: datetime
    outcome: str


class AccountRow(SQLModel, table=True):
    """A connected mail or calendar account. Its password is in the keyring."""

    __tablename__ = "account"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    kind: str
    name: str
    address: str
    user: str
    smtp: str
    sender: str
    is_shared: bool
    secret_name: str  # what its secret is filed under in the keyring


class ReminderRow(SQLModel, table=True):
    """A reminder that has yet to ring, or that repeats."""

    __tablename__ = "reminder"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    chat_id: int = Field(foreign_key="chat.id")
    message_id: int | None = Field(foreign_key="message.id", ondelete="CASCADE", index=True)
    what: str
    due: datetime
    rule: str
    wall: str  # `due` on the user's clock: an alarm keeps its hour in another zone
    privacy: str
    anchor: str = ""
    skipped: str = ""  # ISO dates, with spaces between
    language: str = "en"


class ClockJumpRow(SQLModel, table=True):
    """A recent jump of the computer's clock, which may yet prove to be a mistake."""

    __tablename__ = "clock_jump"

    id: int = Field(default=None, primary_key=True)
    left_at: datetime
    arrived_at: datetime
    last_reminder: int  # those with a higher id were set by the clock after the jump
    moved_all: bool  # every date in the home was moved along with it


class RungReminderRow(SQLModel, table=True):
    """A reminder as it was before it rang after a jump, under the id of its ring's message."""

    __tablename__ = "rung_reminder"

    id: int = Field(foreign_key="message.id", ondelete="CASCADE", primary_key=True)
    jump_id: int = Field(foreign_key="clock_jump.id", ondelete="CASCADE")
    message_id: int | None = Field(foreign_key="message.id", ondelete="CASCADE")  # that set it
    reminder: str  # JSON: its `ReminderRow`


class ActionRow(SQLModel, table=True):
    """A confirmed action whose result is not yet in the chat. One that remains shows a crash."""

    __tablename__ = "deed"

    id: int = Field(default=None, primary_key=True)
    chat_id: int = Field(foreign_key="chat.id")
    tool: str


class InterruptionRow(SQLModel, table=True):
    """Records that a new message cut a reply short. Nothing else in the history shows that."""

    __tablename__ = "interruption"

    id: int = Field(default=None, primary_key=True)
    at: datetime = Field(index=True)


class ContactRow(SQLModel, table=True):
    """A host that was contacted for one reason. It never holds more of an address than that."""

    __tablename__ = "contact"

    host: str = Field(primary_key=True)
    reason: str = Field(primary_key=True)
    is_proxy: bool = Field(primary_key=True)
    first_at: datetime
    last_at: datetime
    times: int


class TelegramLinkRow(SQLModel, table=True):
    """The bot, and whom it is paired with. There is one row at most."""

    __tablename__ = "telegram_link"

    bot: int = Field(primary_key=True)  # the part of its token that is no secret
    secret_name: str  # what the token is filed under in the keyring
    bot_name: str = ""
    owner: int | None = None  # Telegram's id of the user, and of their chat with the bot
    owner_name: str = ""
    last_update: int | None = None  # the last that was taken in
    sent_up_to: int = 0  # a message's id
    chosen_chat: int | None = None  # by a command or a ping. It may have been deleted since
    chosen_at: datetime | None = None
    sending: str = ""  # names the last thing whose sending began
    sending_after: int = 0  # the highest of Telegram's ids that was known by then


class TelegramBubbleRow(SQLModel, table=True):
    """Links a bubble on the phone to its message, so that a reply to it can be understood."""

    __tablename__ = "telegram_bubble"

    id: int = Field(primary_key=True)  # Telegram's
    message_id: int = Field(foreign_key="message.id", ondelete="CASCADE", index=True)


class TelegramRoomRow(SQLModel, table=True):
    """A Telegram group that the owner added the bot to. Nothing said there is stored."""

    __tablename__ = "telegram_room"

    id: int = Field(primary_key=True)  # Telegram's


class CalendarRow(SQLModel, table=True):
    """When a calendar account's cache was last refreshed."""

    __tablename__ = "calendar"

    account_id: int = Field(foreign_key="account.id", ondelete="CASCADE", primary_key=True)
    refreshed_at: datetime
    stamp: str  # changes whenever anything in the account does
    format: int = 0  # of its entries


class EntryRow(SQLModel, table=True):
    """A cached calendar event, or a series with its exceptions."""

    __tablename__ = "calendar_entry"
    __table_args__ = (Index("ix_calendar_entry_key", "account_id", "key", unique=True),)

    id: int = Field(default=None, primary_key=True)
    account_id: int = Field(foreign_key="account.id", ondelete="CASCADE")
    key: str
    version: str
    # The span in which a series has its slots. A single event has no need of one.
    slots_from: int | None
    slots_until: int | None
    skipped: str  # titles, one a line
    words: str
    details: str  # JSON
    source: str  # a series' times as iCalendar text, for days outside that span


class SlotRow(SQLModel, table=True):
    """One occurrence of a calendar entry.

    `earliest` and `latest` are seconds since 1970, and hold in whichever zone the user is.
    """

    __tablename__ = "calendar_slot"
    __table_args__ = (Index("ix_calendar_slot_span", "latest", "earliest"),)

    id: int = Field(default=None, primary_key=True)
    entry_id: int = Field(foreign_key="calendar_entry.id", ondelete="CASCADE", index=True)
    earliest: int
    latest: int
    start: str
    end: str
    instance: str
    detail: int  # which of the entry's details
