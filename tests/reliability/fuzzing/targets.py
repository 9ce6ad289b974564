"""Each parser, followed by what the app next does with whatever it accepts."""

import dataclasses
import json
import math
import random
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import msgspec
import sqlcipher3
from sqlmodel import Session, create_engine

from companion.app.archive import layout
from companion.app.archive.checking import ExportValidator
from companion.app.archive.media_files import is_voice_note
from companion.app.archive.reading import ExportFile
from companion.cli.script import read_script
from companion.cloud.faults import CloudError
from companion.conversation.delivery.splitting import split_bubble
from companion.conversation.prompt.reply_format import Bubble, ReplyReader
from companion.conversation.reply_models.cloud import MAX_REPLY_CHARACTERS
from companion.core.domain.accounts import Account, AccountError, AccountKind
from companion.core.domain.life import Day
from companion.core.domain.memories import Memories
from companion.core.domain.messages import MAX_CHARACTERS, Form, Kind, Message, Privacy
from companion.core.domain.reminders import Due, Reminder
from companion.core.domain.search import LONGEST_QUERY, SearchQuery
from companion.core.errors import InputError
from companion.core.language.hours import DAY, Hours
from companion.core.language.person import to_user
from companion.core.language.times.prose import find_dates, find_time, speaks_of_time
from companion.core.runtime.clock import local
from companion.life.plan_repair import outline_in, plans_in
from companion.media.audio import read_audio
from companion.media.pictures import for_provider, read_picture, thumbnail_of
from companion.memory.answering.question import parse_question
from companion.memory.chat_logs.conversation import MAX_MESSAGE_LENGTH
from companion.memory.chat_logs.reading import SOURCES, read_conversations, source_of
from companion.memory.noting.own_words import statements_in
from companion.memory.noting.slots import slot_of
from companion.memory.sleep_prompt import parse_facts
from companion.persona.cards.document import LONGEST_FIELD
from companion.persona.cards.reading import is_card, read_card
from companion.persona.cards.writing import card_png
from companion.persona.lore import lore_for
from companion.persona.lore_keys import LONGEST_PATTERN
from companion.persona.macros import greetings_of
from companion.persona.passport import load_passport
from companion.persona.prompt_text import describe_persona
from companion.persona.seeds import seed_facts
from companion.store.archive import records
from companion.store.archive.leaving_out import ErasedFilter
from companion.store.archive.merging import ExportMerger
from companion.store.queries import search
from companion.store.queries.calendars import CacheState, Span
from companion.store.schema.upgrade import migrate
from companion.tools.calendar.entries import Owner
from companion.tools.calendar.expansion import expand_all
from companion.tools.calendar.sources import read_file
from companion.tools.reminders.formatting import say_due
from companion.tools.reminders.inference.reader import understand
from companion.tools.reminders.languages.translation import language_of, translate
from companion.tools.reminders.parsing.answers import time_in_answer
from companion.tools.reminders.parsing.dialogue import Dialogue
from companion.tools.reminders.recurrence import following
from companion.tools.reminders.timing.reader import LONGEST_REQUEST, read_timing
from tests.reliability.fuzzing import seeds
from tests.reliability.fuzzing.mutation import (
    decode,
    encode,
    mutate_bytes,
    mutate_container,
    mutate_json,
    mutate_text,
)
from tests.support import cards, ics
from tests.support.pictures import metadata_of
from tests.support.user import EVENING

NOW = datetime(2027, 3, 1, 18, tzinfo=UTC)
# In London: the hours before the clocks go forward and back, a year's last minute, a leap day.
_NOWS = ["2027-03-28T00:45Z", "2027-10-31T00:30Z", "2027-12-31T23:59Z", "2028-02-29T12:00Z"]
_RUNS = [*" \n.,-#a1({\"'😴🇬\u0301", "a ", ". ", "1 ", ", ", "\n ", "映", "a'"]
_FILE = Path("input")  # in the worker's own folder
_RECENT = ["the goat is on the rock by the lighthouse 7", "a" * 40 + "!"]


@dataclasses.dataclass(frozen=True)
class Target:
    """A parser to fuzz, with its seeds and the way to mutate them."""

    name: str
    read: Callable[[bytes], object]
    refusal: type[Exception] | tuple[()]  # the only error that may come out
    seeds: Sequence[str | bytes]
    mutate: Callable = mutate_json
    longest: int = 0  # characters
    frames: Sequence[str] = ()  # a long run goes in place of the "…"
    runs: Sequence[str] = ()  # that mean something to this parser

    @property
    def seed_bytes(self):
        return [seed if isinstance(seed, bytes) else encode(seed) for seed in self.seeds]

    def long_input(self, frame, run):
        """Fills the frame with the run, to the length that the parser's limit allows."""
        is_quoted = frame.partition("…")[0].count('"') % 2
        unit = json.dumps(run, ensure_ascii=False)[1:-1] if is_quoted else run
        return encode(frame.replace("…", unit * ((self.longest - len(frame)) // len(run))))

    def long_inputs(self):
        return (self.long_input(f, run) for f in self.frames for run in (*self.runs, *_RUNS))

    def accepts(self, data):
        """Whether the parser takes the input. Any error but a proper refusal is raised."""
        try:
            result = self.read(data)
        except self.refusal as error:
            check_message(str(error))
            return False
        check_storable(result)
        return True


def check_message(message):
    assert len(message.encode().splitlines()) == 1, "an error is one line"
    assert len(message) < 1000, "an error is short"


def check_storable(value):
    match value:
        case str():
            value.encode()
        case int():
            assert -(2**63) <= value < 2**63, "a number fits SQLite"
        case float():
            assert math.isfinite(value), "a number is finite"
        case datetime():
            local(value - timedelta(366)), local(value + timedelta(366))
        case dict():
            check_storable(list(value.items()))
        case msgspec.Struct():
            check_storable(msgspec.structs.astuple(value))
        case list() | tuple():
            for each in value:
                check_storable(each)
        case _ if dataclasses.is_dataclass(value):
            check_storable([getattr(value, field.name) for field in dataclasses.fields(value)])


def _reply(data):
    text, rng = decode(data), _rng(data)
    reader, parts, at, widest = ReplyReader(), [], 0, rng.choice([1, 4, 12, 400])
    while at < len(text):
        parts += reader.feed(text[at : (at := at + rng.randint(1, widest))])
    parts += reader.finish()
    for bubble in (part.text for part in parts if isinstance(part, Bubble)):
        assert "".join("".join(split_bubble(bubble)).split()) == "".join(bubble.split())
    return parts


def _chat_logs(data):
    source = source_of(path := _saved(data))
    found = read_conversations(path, source) if source in SOURCES else ()
    return [(each.summary, each.messages(EVENING)) for each, _ in found]


def _card(data):
    is_card(path := _saved(data))
    card = read_card(path)
    passport = card.passport
    assert load_passport(_saved(msgspec.json.encode(passport))) == passport
    card_png(passport, card.original, card.picture or cards.picture())
    told = (
        describe_persona(passport, "Ana"),
        seed_facts(passport),
        lore_for(passport, _RECENT, "Ana"),
    )
    return passport, told, greetings_of(passport, "Ana", _rng(data))


def _macros(data):
    text = decode(data)
    book = {"recursive_scanning": True, "entries": [{"content": text, "constant": True}]}
    fields = dict.fromkeys(["description", "first_mes", "mes_example"], text)
    return _card(cards.card_json(**fields, personality="", character_book=book))


def _lore_key(data):
    entry = {"content": "It rains.", "keys": [decode(data), f"/{decode(data)}/"]}
    return _card(cards.card_json(character_book={"entries": [entry]}))


def _script(data):
    lines = read_script(_saved(data))
    return [(line.at, line.say) for line in lines]  # its numbers are never stored as written


def _time_phrase(data):
    text, now = _typed(data), _now(data)
    standing = Due(now + timedelta(hours=3), _rng(data).choice(["", "FREQ=WEEKLY;BYDAY=MO"]))
    tea = Reminder(1, 1, "tea", standing, Privacy.SHARED)
    said = translate(start := text[: LONGEST_REQUEST + 1], language_of(start))
    dialogue = Dialogue(now, (tea,), (tea,), tea, language=said.language)
    requests = understand(said.text, dialogue)
    dues = [*read_timing(text, now, base=standing).options]
    dues += [due for each in requests if hasattr(each, "timing") for due in each.timing.options]
    rings = [(due, say_due(due, now, said.language), following(due, due.at)) for due in dues]
    return requests, rings, time_in_answer(said.text[:LONGEST_REQUEST], dialogue)


def _own_words(data):
    texts, now = _typed(data).split("|")[:6], _now(data)
    said = [
        Message(n, 1, now, Kind.USER, Form.PLAIN, Privacy.SHARED, t) for n, t in enumerate(texts)
    ]
    stated = [each.text for each in statements_in(said)]
    return [(slot_of(each), to_user(each)) for each in stated], parse_question(texts[0])


def _dates(data):
    text, today = _typed(data), _now(data).date()
    found = [*find_dates(text, today, past=True), *find_dates(text, today, past=False)]
    return [(str(when), when.last) for when in found], find_time(text), speaks_of_time(text)


def _schedule(data):
    outline = outline_in(decode(data), NOW.date())
    plans = plans_in(decode(data), [occasion.entry for occasion in outline.occasions[:1]])
    timeline = Day(NOW.date(), plans, Hours(30, 480)).timeline
    assert sum(entry.end - entry.start for entry in timeline) == DAY
    return outline, timeline


def _sleep_answer(data):
    said = (_message(1, Kind.USER, "exam on friday"), _message(2, Kind.BURST, "good luck"))
    return parse_facts(decode(data), Memories((), said))


def _search(data):
    if not (query := SearchQuery(decode(data))):
        return None
    with Session(_database()) as session:
        found = search.newest(session, query, None, 10)
    return found, query.hit(_message(1, Kind.USER, _typed(data)))


def _calendar(data):
    account = Account(kind=AccountKind.FILE, name="Home", address=str(_saved(data)))
    fresh = read_file(account, CacheState("", {})).fresh
    span = Span(int(NOW.timestamp()), int((NOW + timedelta(30)).timestamp()))
    return expand_all([(1, resource) for resource in fresh], span, Owner(), for_cache=True)


def _export(data):
    """Imports an export whose rows the input lists.

    Any other input is taken as the file of chats.
    """
    files = dict.fromkeys(layout.FILES.values(), "")
    try:
        listed = json.loads(data)
        files = {name: "\n".join(map(json.dumps, listed.get(name, []))) for name in files}
    except (ValueError, RecursionError, AttributeError, TypeError):
        files["chats.jsonl"] = data
    files[layout.MANIFEST] = json.dumps({"format": layout.FORMAT, "version": layout.VERSION})
    with closing(ExportFile(_saved(cards.zip_of(files)))) as file:
        file.check_outside()
        check, batches = ExportValidator(file), []
        for kind in records.TABLES:
            for batch, _ in file.batches(kind):
                check.rows(batch)
                batches.append(batch)
        check.personas()
    merge = ExportMerger(check.chats_with_messages, ErasedFilter(check.erased))
    with Session(_database()) as session:  # which is rolled back
        for batch in batches:
            merge.add(session, batch, {})
        for batch in batches:
            if isinstance(batch[0], records.MessageRecord):
                merge.link(session, batch)


def _picture(data):
    read = read_picture(data)
    assert metadata_of(for_provider(read.content)) == []
    return read, thumbnail_of(read.content, read.media)


def _audio(data):
    read = read_audio(data)
    assert is_voice_note(read.content, read.media), "its export can be imported"
    return read


@cache
def _database():
    engine = create_engine("sqlite://", module=sqlcipher3.dbapi2)
    with Session(engine) as session, session.begin():
        migrate(session, _FILE)
    return engine


def _saved(data):
    _FILE.write_bytes(data)
    return _FILE


def _typed(data):
    """Decodes without lone surrogates: the app refuses those before any parser sees them."""
    return data.decode(errors="replace")


def _rng(data):
    return random.Random(zlib.crc32(data))


def _now(data):
    return _rng(data).choice([NOW, *map(datetime.fromisoformat, _NOWS)])


def _message(number, kind, text):
    return Message(number, 1, NOW, kind, Form.PLAIN, Privacy.SHARED, text)


_LOG_LINE = '{"name": "W", "send_date": "2024-06-19", "mes": "hi"}\n'
_EVENT = ics.event("Tea", "DTSTART:20270302T090000Z")
_MEGABYTE = 1_000_000

TARGETS = [
    Target(
        "streamed replies",
        _reply,
        CloudError,
        seeds.REPLIES,
        longest=MAX_REPLY_CHARACTERS,
        frames=["…", '{"bubbles": ["…"]}', '{"tool_plan": […0], "bubbles": ["a"]}'],
        runs=['{"a":', "{},", "0,", "</think>", "```", "mr. "],
    ),
    Target(
        "cards as JSON",
        _card,
        InputError,
        seeds.CARDS,
        longest=_MEGABYTE,
        frames=['{"name": "…", "scenario": ""}', '{"scenario": […0]}', "{}…"],
        runs=["[],", '"",', "}\n"],
    ),
    Target("cards as PNG and CHARX", _card, InputError, seeds.CARD_FILES, mutate_container),
    Target(
        "macros",
        _macros,
        InputError,
        seeds.MACROS,
        mutate_text,
        longest=LONGEST_FIELD,
        frames=["x…x", "{{a…b}}"],
        runs=["{{", "{{char}}", "{{roll:20d9}}", "<START>", "you:", "personality(", "= ", "@@"],
    ),
    Target(
        "lorebook keys",
        _lore_key,
        InputError,
        seeds.LORE_KEYS,
        mutate_text,
        longest=LONGEST_PATTERN,
        frames=["x…x"],
        runs=["a?", "a*", "(a|a)", ".*", "[a-z]", "/", r"\b", "(?=a)"],
    ),
    Target(
        "chat logs",
        _chat_logs,
        InputError,
        seeds.CHAT_LOGS,
        longest=MAX_MESSAGE_LENGTH,
        frames=["…", _LOG_LINE.replace("hi", "…"), _LOG_LINE.replace("2024-06-19", "…")],
        runs=[_LOG_LINE, "["],
    ),
    Target(
        "time phrases",
        _time_phrase,
        (),
        seeds.TIME_PHRASES,
        mutate_text,
        longest=LONGEST_REQUEST,
        frames=["remind me …x", "…wake me at 7", "cancel my …alarm"],
        runs=[
            "at 5 ",
            "every monday ",
            "in 1 hour ",
            "and ",
            "no, ",
            "please ",
            "remind me ",
            "1:",
        ],
    ),
    Target(
        "own words",
        _own_words,
        (),
        seeds.OWN_WORDS,
        mutate_text,
        longest=MAX_CHARACTERS,
        frames=["i live in …|sorry …"],
        runs=["not a ", "* a ", '" ', "lol ", "said "],
    ),
    Target(
        "dates",
        _dates,
        (),
        seeds.DATES,
        mutate_text,
        longest=MAX_CHARACTERS,
        frames=["at …x"],
        runs=["tmw ", "on friday ", "1 may ", "1.", "1:"],
    ),
    Target(
        "replay scripts",
        _script,
        InputError,
        seeds.SCRIPTS,
        longest=_MEGABYTE // 10,
        frames=["…", '{"at": "…"}', '{"at": "2027-03-01", "set": {"…": 1}}'],
        runs=['{"at": "2027-03-01"}\n', "["],
    ),
    Target(
        "schedules",
        _schedule,
        CloudError,
        seeds.SCHEDULES,
        longest=MAX_REPLY_CHARACTERS,
        frames=[seeds.SCHEDULES[0].replace(each, "…") for each in ("a wedding", "1pm", "painting")],
    ),
    Target(
        "sleep memory's answers",
        _sleep_answer,
        CloudError,
        seeds.SLEEP_ANSWERS,
        longest=MAX_REPLY_CHARACTERS,
        frames=['{"facts": [{"text": "…", "sources": [1]}]}'],
    ),
    Target("searches", _search, (), seeds.SEARCHES, mutate_text, LONGEST_QUERY, ["…"], ["every "]),
    Target(
        "calendar files",
        _calendar,
        AccountError,
        seeds.CALENDARS,
        mutate_text,
        longest=_MEGABYTE // 10,
        frames=[ics.calendar("…"), ics.calendar(_EVENT.replace("SUMMARY:Tea", "SUMMARY:x…x"))],
        runs=["\r", ";TZID=", "BEGIN:A\n", f"{_EVENT}\n"],
    ),
    Target("exports", _export, InputError, seeds.EXPORTS),
    Target("pictures", _picture, InputError, seeds.PICTURES, mutate_container),
    Target("audio", _audio, InputError, seeds.SOUNDS, mutate_bytes),
]
