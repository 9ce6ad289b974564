"""The format of a backup: a database without what can be made again, and with long tables packed.

It works on any schema. A long table's rows are in `packed_rows`, in compressed blocks.
"""

import lzma
from collections.abc import Sequence
from typing import Any

import msgspec

from companion.store.connection import Connection
from companion.store.database_file import DatabaseFile

MIN_PACKED_ROWS, BLOCK_ROWS = 2000, 10_000

_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 4, "dict_size": 2**20}]
_LEFT_OUT = {"cloud_request", "request_piece", "passage"} | {
    f"{index}_{part}"
    for index in ("message_words", "fact_words")
    for part in ("content", "data", "docsize", "idx")
}
# Forgetting could not find unsent text in a backup.
_BLANKED = {("chat", "draft"): "''", ("fact", "vector"): "NULL"}
_HOLD_FILES = {"attachment", "persona_file"}
_SCHEMA = """
SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
ORDER BY type != 'table', rowid
"""
_TABLES = """
SELECT name, type FROM pragma_table_list
WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT GLOB 'sqlite_*'
"""
_TRIGGERS = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid"

# Each column is compressed apart, since like values pack much better side by side.
Block = dict[str, bytes]


def pack(source: DatabaseFile, target: DatabaseFile) -> None:
    """Writes one moment's state to `target`, which is new. Both are checked."""
    source.check()
    target.create()
    with source.connected() as reading, target.connected() as writing:
        reading.execute("BEGIN")
        writing.executescript("PRAGMA foreign_keys = OFF; BEGIN")  # tables come in any order
        schema = reading.execute(_SCHEMA).fetchall()
        for kind, _, sql in schema:
            if kind != "trigger":
                writing.execute(sql)
        writing.execute("CREATE TABLE packed_rows (name TEXT NOT NULL, block BLOB NOT NULL)")
        for table, kind in reading.execute(_TABLES).fetchall():
            if table not in _LEFT_OUT:
                _copy(reading, writing, table, may_pack=kind == "table")
        writing.execute("DELETE FROM sqlite_sequence")
        _copy(reading, writing, "sqlite_sequence", may_pack=False)
        for _, sql in reading.execute(_TRIGGERS).fetchall():
            writing.execute(sql)
        writing.execute("COMMIT")
    check(target)


def unpack(source: DatabaseFile, target: DatabaseFile) -> None:
    """Copies a backup, packed or not, to `target`, which is new. Every row is then in its table."""
    source.copy_to(target)
    if not is_packed(source):
        return
    with target.connected() as writing:
        writing.executescript("PRAGMA foreign_keys = OFF; BEGIN; DROP TABLE packed_rows")
        triggers = writing.execute(_TRIGGERS).fetchall()
        for name, _ in triggers:
            writing.execute(f'DROP TRIGGER "{name}"')
        for table, block in _blocks(source):
            columns = (_decoded(source, column) for column in block.values())
            writing.executemany(_insertion(table, [*block]), zip(*columns, strict=True))
        for _, sql in triggers:
            writing.execute(sql)
        writing.execute("COMMIT")


def is_packed(file: DatabaseFile) -> bool:
    return file.has_table("packed_rows")


def has_blocks(file: DatabaseFile) -> bool:
    return is_packed(file) and bool(file.execute("SELECT 1 FROM packed_rows LIMIT 1"))


def check(file: DatabaseFile) -> None:
    """Reads every page and block, and raises `DamagedError` if one is bad."""
    file.check()
    for _, block in _blocks(file):
        for column in block.values():
            _decoded(file, column)


def values(file: DatabaseFile, table: str, column: str) -> set[Any]:
    """What a column holds, without unpacking the file. Empty if its schema lacks the table."""
    if not file.has_table(table):
        return set()
    found = {value for (value,) in file.execute(f'SELECT "{column}" FROM "{table}"')}
    return found.union(*(_decoded(file, block[column]) for _, block in _blocks(file, table)))


def _copy(reading: Connection, writing: Connection, table: str, *, may_pack: bool) -> None:
    columns = [name for _, name, *_ in reading.execute(f'PRAGMA table_info("{table}")')]
    wanted = ", ".join(_BLANKED.get((table, name), f'"{name}"') for name in columns)
    [(count,)] = reading.execute(f'SELECT count(*) FROM "{table}"')
    rows = reading.execute(f'SELECT {wanted} FROM "{table}"')
    if count < MIN_PACKED_ROWS or table in _HOLD_FILES or not may_pack:
        writing.executemany(_insertion(table, columns), rows)
        return
    while some := rows.fetchmany(BLOCK_ROWS):
        # `zip` would make an iterator for each row, and so set off full garbage collections,
        # which stop every thread.
        encoded = (msgspec.msgpack.encode([row[n] for row in some]) for n in range(len(columns)))
        packed = (lzma.compress(column, filters=_FILTERS) for column in encoded)
        block = msgspec.msgpack.encode(dict(zip(columns, packed, strict=True)))
        writing.execute("INSERT INTO packed_rows VALUES (?, ?)", (table, block))


def _blocks(file: DatabaseFile, table: str | None = None) -> list[tuple[str, Block]]:
    """The packed blocks of one table or of all, in order."""
    if not is_packed(file):
        return []
    query = "SELECT name, block FROM packed_rows WHERE name = coalesce(?, name) ORDER BY rowid"
    with file.connected() as reading:
        rows = reading.execute(query, (table,)).fetchall()
    try:
        return [(name, msgspec.msgpack.decode(block, type=Block)) for name, block in rows]
    except (msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
        raise file.damaged() from error


def _decoded(file: DatabaseFile, column: bytes) -> list[Any]:
    try:
        return msgspec.msgpack.decode(lzma.decompress(column), type=list)
    except lzma.LZMAError as error:
        raise file.damaged() from error


def _insertion(table: str, columns: Sequence[str]) -> str:
    names, marks = ", ".join(f'"{name}"' for name in columns), ", ".join("?" * len(columns))
    # A new FTS5 table already has rows in the tables behind it.
    return f'INSERT OR REPLACE INTO "{table}" ({names}) VALUES ({marks})'
