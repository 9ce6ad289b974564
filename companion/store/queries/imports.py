"""Adding a chat that was held elsewhere."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlmodel import Session, col, insert, select

from companion.core.domain.messages import Form, LoggedMessage, Privacy, ReplyStatus
from companion.core.domain.why import Author, Why
from companion.store.queries.privacy import share
from companion.store.schema.tables import ErasedImportRow, MessageRow, SleepProgress

_IS_UNEDITED = col(MessageRow.is_edited).is_(False)


class Destination(NamedTuple):
    """The chat that imported messages go to, and how they are marked there."""

    chat: int
    privacy: Privacy
    is_undated: bool = False


class Stored(NamedTuple):
    """The messages that were added, and how many were left out as erased or edited here."""

    new: list[LoggedMessage]
    erased: int


def add_missing(session: Session, to: Destination, log: Sequence[LoggedMessage]) -> Stored:
    """Stores the messages that the chat has never had. Sharing covers those that it has too.

    Equal messages are counted, since "ok" can be said twice in the minute that a log gives as its
    time. So one call must have all the messages of one moment.
    """
    moments = {said.at for said in log}
    is_then = (col(MessageRow.chat_id) == to.chat) & col(MessageRow.at).in_(moments)
    columns = select(MessageRow.id, MessageRow.at, MessageRow.kind, MessageRow.text)
    stored: dict[tuple[datetime, str, str], deque[int]] = defaultdict(deque)
    for row, at, kind, text in session.exec(columns.where(is_then, _IS_UNEDITED)):
        stored[at, kind, text].append(row)
    edited = select(MessageRow.at, MessageRow.kind).where(is_then, ~_IS_UNEDITED)
    erased = select(ErasedImportRow.at, ErasedImportRow.kind).where(
        ErasedImportRow.chat_id == to.chat, col(ErasedImportRow.at).in_(moments)
    )
    gone = Counter((at, kind) for at, kind in [*session.exec(edited), *session.exec(erased)])
    new, found, left_out = [], [], 0
    for said in log:
        if same := stored.get((said.at, said.kind, said.text)):
            found += [same.popleft()] * (said.form is not Form.HIDDEN)
        elif gone[said.at, said.kind]:  # its words are unknown, but what a log gains comes later
            gone[said.at, said.kind] -= 1
            left_out += 1
        else:
            new.append(said)
    if found and to.privacy is Privacy.SHARED:
        share(session, found)
    add(session, to, new)
    return Stored(new, left_out)


def add(session: Session, to: Destination, log: Sequence[LoggedMessage]) -> None:
    common = {"chat_id": to.chat, "reply_status": ReplyStatus.DONE, "why": _why(to.is_undated)}
    shown = common | {"privacy": to.privacy, "slept": SleepProgress.NO}
    hidden = common | {"privacy": Privacy.PRIVATE, "slept": SleepProgress.NEVER}
    if rows := [(hidden if said.form is Form.HIDDEN else shown) | said._asdict() for said in log]:
        session.execute(insert(MessageRow), rows)


def time_given_to(session: Session, chat: int, log: Sequence[LoggedMessage]) -> datetime | None:
    """The time under which an undated conversation was imported before, if it was.

    It may have grown in the other app since, or lost messages here.
    """
    columns = select(MessageRow.at, MessageRow.kind, MessageRow.text)
    stored: dict[datetime, Counter[tuple[str, str]]] = defaultdict(Counter)
    is_undated = MessageRow.why == _why(is_undated=True)
    as_imported = columns.where(MessageRow.chat_id == chat, is_undated, _IS_UNEDITED)
    for at, kind, text in session.exec(as_imported):
        stored[at][kind, text] += 1
    said = Counter[tuple[str, str]]((each.kind, each.text) for each in log)
    same = {at: (old & said).total() for at, old in stored.items() if old <= said or said <= old}
    return max(same, key=same.__getitem__, default=None)


def _why(is_undated: bool) -> str:
    return msgspec.json.encode(Why(Author.IMPORT, undated=is_undated)).decode()
