"""Queries on facts."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, select, update

from companion.core.domain.memories import Category, Fact, FactKind, FactSubject, NewFact, Origin
from companion.core.domain.messages import Privacy
from companion.core.runtime.clock import local
from companion.store.queries import index, messages, requests
from companion.store.queries.clauses import among
from companion.store.schema.tables import FactRow, SourceRow

_ID, _SAID_AT = col(FactRow.id), col(FactRow.said_at)
_REPLACED_BY = col(FactRow.replaced_by)
_IS_CURRENT = col(FactRow.is_current)
_IS_BOUNDARY = col(FactRow.kind) == FactKind.BOUNDARY
_IS_SUMMARY = col(FactRow.kind) == FactKind.SUMMARY
_IS_FROM_PASSPORT = col(FactRow.origin) == Origin.PASSPORT
_IS_USERS_LIFE = col(FactRow.about).in_([each for each in FactSubject if each.is_users_life])
_IS_SHARED = col(FactRow.privacy) == Privacy.SHARED


def add(
    session: Session, chat: int, new_fact: NewFact, privacy: Privacy | None = None
) -> int | None:
    """Stores a fact, and marks those that it replaces as past. Returns its id.

    By default it is as private as its sources. None if one of them was forgotten meanwhile, or
    is someone else's words.
    """
    sources = messages.by_ids(session, new_fact.sources)
    is_hearsay = new_fact.kind is not FactKind.SUMMARY and any(m.forwarded_from for m in sources)
    if len(sources) < len(set(new_fact.sources)) or is_hearsay:
        return None
    privacy = privacy or Privacy.strictest(source.privacy for source in sources)
    conflicting = _conflicting(session, chat, new_fact)
    row = next((r for r in conflicting if (r.text, r.privacy) == (new_fact.text, privacy)), None)
    if row is None:
        row = _insert(session, chat, new_fact, privacy)
    row.said_at = max(row.said_at, new_fact.said_at)
    for source in sources:
        session.merge(SourceRow(fact_id=row.id, message_id=source.id))
    for other in conflicting:
        if other is not row:
            end_older(other, row)
    return row.id


def end_older(first: FactRow, second: FactRow) -> None:
    """Makes the older of two rivals history. An imported day can be older than what is known."""
    older, newer = (first, second) if first.said_at <= second.said_at else (second, first)
    older.is_current, older.ended_at, older.replaced_by = False, newer.said_at, newer.id


def add_unless_noted(session: Session, chat: int, found: Sequence[NewFact]) -> int:
    """Stores the facts whose messages have yielded none before, and returns how many.

    A message is read both as it is sent and at night, and must yield its facts once.
    """
    new = [new_fact for new_fact in found if not is_noted(session, max(new_fact.sources))]
    return sum(add(session, chat, new_fact) is not None for new_fact in new)


def is_noted(session: Session, message: int) -> bool:
    """Whether a message has yielded a fact, other than as the context of a later message."""
    return any(max(fact.sources) == message for fact in citing(session, [message]))


def withdraw(session: Session, ids: Collection[int]) -> None:
    """Removes facts that were never so. Those that they replaced hold in their place."""
    for fact in by_ids(session, ids):
        state = {name: getattr(fact, name) for name in ("is_current", "ended_at", "replaced_by")}
        session.exec(update(FactRow).where(among(_REPLACED_BY, [fact.id])).values(state))
    remove(session, ids)


def take_place_of(session: Session, new: int, rough: Fact) -> None:
    """Gives a fact the history of the rough one that it rewords, and removes that one."""
    row = session.get_one(FactRow, new)
    row.was_raised |= rough.was_raised
    if not rough.is_current and rough.replaced_by != new:
        row.is_current, row.ended_at, row.replaced_by = False, rough.ended_at, rough.replaced_by
    session.exec(
        update(FactRow)
        .where(among(_REPLACED_BY, [rough.id]), ~among(_ID, [new]))
        .values(replaced_by=new)
    )
    remove(session, [rough.id])


def rewrite(session: Session, fact: int, text: str, slot: str, privacy: Privacy) -> None:
    """Replaces a fact with the user's edit of it, under a new id."""
    if not (old := session.get(FactRow, fact)):
        return
    changes: dict[str, Any] = {
        "text": text,
        "slot": slot,
        "origin": Origin.TYPED,
        "privacy": privacy,
    }
    session.add(new := FactRow(**old.model_dump(exclude={"id", "vector"}) | changes))
    session.flush()
    index.add_fact_words(session, new.id, text)
    session.exec(update(SourceRow).where(col(SourceRow.fact_id) == fact).values(fact_id=new.id))
    session.exec(update(FactRow).where(among(_REPLACED_BY, [fact])).values(replaced_by=new.id))
    requests.follow_edit(session, fact, new.id)
    session.delete(old)


def replace_passport_facts(session: Session, chat: int, wanted: Sequence[NewFact]) -> None:
    """Makes the chat's facts from its persona's passport match `wanted`."""
    stored = {row.text: row for row in _rows(session, chat, _IS_FROM_PASSPORT)}
    for fact in {fact.text: fact for fact in wanted}.values():
        if not stored.pop(fact.text, None):
            _insert(session, chat, fact, Privacy.SHARED)
    remove(session, [row.id for row in stored.values()])


def remove(session: Session, ids: Iterable[int]) -> None:
    session.exec(delete(FactRow).where(among(_ID, ids)))


def pin(session: Session, fact: int, pinned: bool) -> None:
    session.exec(update(FactRow).where(among(_ID, [fact])).values(pinned=pinned))


def mark_raised(session: Session, ids: Iterable[int]) -> None:
    """Records that the persona has asked about these events."""
    session.exec(update(FactRow).where(among(_ID, ids)).values(was_raised=True))


def by_ids(session: Session, ids: Iterable[int], chat: int | None = None) -> list[Fact]:
    found = _facts(session, select(FactRow).where(among(_ID, ids)).order_by(_ID))
    return [fact for fact in found if chat in {fact.chat, None}]


def citing(
    session: Session, message_ids: Iterable[int], *, with_summaries: bool = False
) -> list[Fact]:
    """The facts that were learnt from any of the messages."""
    cited = select(SourceRow.fact_id).where(among(SourceRow.message_id, message_ids))
    kinds = [] if with_summaries else [~_IS_SUMMARY]
    return _facts(session, select(FactRow).where(_ID.in_(cited), *kinds).order_by(_ID))


def history(session: Session, fact: int) -> list[Fact]:
    """The facts that a fact replaced, and those that they replaced, newest first."""
    found: dict[int, Fact] = {}
    newer = {fact}
    while newer:
        older = _facts(session, select(FactRow).where(among(_REPLACED_BY, newer)))
        newer = {each.id for each in older} - {fact, *found}
        found |= {each.id: each for each in older if each.id in newer}
    return sorted(found.values(), key=lambda each: (each.said_at, each.id), reverse=True)


def in_category(session: Session, chat: int, category: Category, limit: int) -> list[Fact]:
    """The current facts of one category about the user and those in their life, newest first."""
    only = (FactRow.category == category, _IS_CURRENT, _IS_USERS_LIFE, ~_IS_BOUNDARY)
    return _newest(session, chat, limit, *only)


def boundaries(session: Session, chat: int) -> list[Fact]:
    """The subjects that the user has asked not to be brought up."""
    return _newest(session, chat, None, _IS_BOUNDARY, _IS_CURRENT)


def about_others(session: Session, chat: int) -> list[tuple[str, str]]:
    """Each fact about a person or a pet, as whom it is about and its text."""
    only = (FactRow.chat_id == chat, FactRow.about == FactSubject.OTHER)
    return list(session.exec(select(FactRow.who, FactRow.text).where(*only)))


def pinned(session: Session, chat: int, limit: int) -> list[Fact]:
    return _newest(session, chat, limit, col(FactRow.pinned), _IS_CURRENT, _IS_SHARED)


def events(session: Session, chat: int, start: datetime, end: datetime) -> list[Fact]:
    """The events due in a period that the persona has yet to ask about, soonest first."""
    due = (col(FactRow.kind) == FactKind.EVENT) & col(FactRow.due).between(start, end)
    query = _in_chat(chat, due, _IS_CURRENT, ~col(FactRow.was_raised))
    return _facts(session, query.order_by(col(FactRow.due)))


def raised_between(session: Session, chat: int, start: datetime, end: datetime) -> list[Fact]:
    due = (col(FactRow.kind) == FactKind.EVENT) & col(FactRow.due).between(start, end)
    return _facts(session, _in_chat(chat, due, col(FactRow.was_raised)))


def learnt(session: Session, chat: int, about: FactSubject, limit: int) -> list[Fact]:
    """The current facts learnt about the user's life or the persona's, newest first."""
    whose = _IS_USERS_LIFE if about.is_users_life else FactRow.about == about
    return _newest(session, chat, limit, whose, _IS_CURRENT, ~_IS_FROM_PASSPORT, ~_IS_BOUNDARY)


def learnt_at(session: Session, chat: int, moments: Iterable[datetime]) -> list[Fact]:
    """The facts that were learnt at exactly one of these moments."""
    wanted = set(moments)
    dated = session.exec(
        select(FactRow.id, FactRow.said_at).where(FactRow.chat_id == chat, ~_IS_FROM_PASSPORT)
    )
    return by_ids(session, [fact for fact, said_at in dated if said_at in wanted])


def of_day(session: Session, chat: int, day: date) -> list[Fact]:
    query = _in_chat(chat, col(FactRow.day) == day, ~_IS_BOUNDARY, ~_IS_SUMMARY)
    return _facts(session, query.order_by(_ID))


def listed(session: Session, chat: int, limit: int) -> list[Fact]:
    """A chat's facts as they are shown: pinned, newest, past, and then the passport's."""
    order = (
        _IS_FROM_PASSPORT,
        _IS_CURRENT.desc(),
        col(FactRow.pinned).desc(),
        _SAID_AT.desc(),
        _ID.desc(),
    )
    return _facts(
        session, _in_chat(chat, ~_IS_BOUNDARY, ~_IS_SUMMARY).order_by(*order).limit(limit)
    )


def count_private(session: Session, chat: int) -> int:
    return session.exec(select(func.count()).where(FactRow.chat_id == chat, ~_IS_SHARED)).one()


def _conflicting(session: Session, chat: int, new_fact: NewFact) -> Sequence[FactRow]:
    # Plus nothing, so that SQLite looks up those ids rather than walking the chat's facts.
    replaced = select(FactRow).where(
        among(_ID, new_fact.replaces), col(FactRow.chat_id) + 0 == chat
    )
    named = session.exec(replaced.where(~_IS_FROM_PASSPORT, ~_IS_BOUNDARY)).all()
    slotted = _rows(session, chat, col(FactRow.slot) == new_fact.slot) if new_fact.slot else []
    return [row for row in (*named, *slotted) if row.is_current]


def _insert(session: Session, chat: int, new_fact: NewFact, privacy: Privacy) -> FactRow:
    row = FactRow(
        chat_id=chat,
        text=new_fact.text,
        origin=new_fact.origin,
        about=new_fact.about,
        who=new_fact.who,
        kind=new_fact.kind,
        category=new_fact.category,
        privacy=privacy,
        said_at=new_fact.said_at,
        day=local(new_fact.said_at).date() if new_fact.sources else None,
        due=new_fact.due,
        slot=new_fact.slot,
        pinned=False,
    )
    session.add(row)
    session.flush()
    index.add_fact_words(session, row.id, row.text)
    return row


def _in_chat(chat: int, *only: Any) -> Any:
    return select(FactRow).where(FactRow.chat_id == chat, *only)


def _rows(session: Session, chat: int, *only: ColumnElement[bool]) -> Sequence[FactRow]:
    return list(session.exec(_in_chat(chat, *only)))


def _newest(session: Session, chat: int, limit: int | None, *only: Any) -> list[Fact]:
    query = _in_chat(chat, *only).order_by(_SAID_AT.desc(), _ID.desc())
    return _facts(session, query.limit(limit))


def _facts(session: Session, query: Any) -> list[Fact]:
    rows: Sequence[FactRow] = session.exec(query).all()
    sources: dict[int, list[int]] = {row.id: [] for row in rows}
    if rows:
        for source in session.exec(select(SourceRow).where(among(SourceRow.fact_id, sources))):
            sources[source.fact_id].append(source.message_id)
    return [
        Fact(
            id=row.id,
            chat=row.chat_id,
            text=row.text,
            origin=Origin(row.origin),
            said_at=row.said_at,
            about=FactSubject(row.about),
            kind=FactKind(row.kind),
            sources=tuple(sorted(sources[row.id])),
            due=row.due,
            pinned=row.pinned,
            privacy=Privacy(row.privacy),
            is_current=row.is_current,
            was_raised=row.was_raised,
            who=row.who,
            category=Category(row.category),
            ended_at=row.ended_at,
            replaced_by=row.replaced_by,
        )
        for row in rows
    ]
