"""A deleted row leaves no byte in the file, although the file is never rewritten."""

import errno
import random
import shutil
import subprocess
import sys

import pytest

from companion.core.disk.cipher import Key
from companion.store import pages
from companion.store.connection import log_path
from companion.store.database_file import DatabaseFile
from tests.reliability.lived_in import decrypted

KEY = Key(b"LOCK" + b"s" * 12, b"k" * 32)
SEEDS = [2, 3]  # at which SQLite leaves copies behind
either = pytest.mark.parametrize("key", [None, KEY], ids=["plain", "locked"])


def new_file(path, key):
    (file := DatabaseFile(path, key, is_temporary=True)).create()
    file.execute("CREATE TABLE said (id INTEGER PRIMARY KEY, mark, words, state)")
    file.execute("CREATE INDEX by_mark ON said (mark)")
    file.execute("PRAGMA journal_mode = WAL")
    file.vacuum()
    return file


def churn(connection, rng, day):
    """Adds rows, and then makes them grow, so that SQLite moves them between pages."""
    rows = [
        (n, f"mark{rng.getrandbits(40):010x}", "x" * rng.choice([20, 150, 400, 5000]))
        for n in range(day * 300, day * 300 + 300)
    ]
    connection.execute("BEGIN")
    connection.executemany("INSERT INTO said VALUES (?, ?, ?, '')", rows)
    connection.execute("UPDATE said SET state = 'read by night' WHERE state = ''")
    connection.execute("COMMIT")
    return {number: mark for number, mark, _ in rows}


def delete_some(connection, rng, marks):
    gone = {number: marks.pop(number) for number in rng.sample(sorted(marks), len(marks) // 2)}
    connection.execute(f"DELETE FROM said WHERE id IN {tuple(gone)}")
    return list(gone.values())


def left_in(file, marks):
    content = decrypted(file.path, file.key)
    return [mark for mark in marks if mark.encode() in content]


def live_through(file, seed):
    rng, marks, gone = random.Random(seed), {}, []
    for day in range(4):
        with file.connected() as connection:
            marks |= churn(connection, rng, day)
        with file.connected() as connection:
            gone += delete_some(connection, rng, marks)
    return marks, gone


@either
@pytest.mark.parametrize("seed", SEEDS)
def test_deleted_rows_are_gone_and_the_rest_are_whole(tmp_path, key, seed):
    kept, gone = live_through(file := new_file(tmp_path / "a.db", key), seed)
    assert left_in(file, gone) == []
    assert dict(file.execute("SELECT id, mark FROM said")) == kept
    assert file.execute("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_control_without_zeroing_leaves_some(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(pages, "zero_unused", lambda *_: None)
    _, gone = live_through(file := new_file(tmp_path / "a.db", None), seed)
    assert left_in(file, gone)


@either
@pytest.mark.parametrize("is_torn", [False, True])
def test_after_a_crash_the_log_mends_the_file_and_is_zeroed_too(tmp_path, key, is_torn):
    file, rng = new_file(tmp_path / "a.db", key), random.Random(0)
    crashed = DatabaseFile(tmp_path / "b.db", key)
    with file.connected() as connection:
        marks = churn(connection, rng, 0) | churn(connection, rng, 1)
        gone = delete_some(connection, rng, marks)
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").close()
        shutil.copy(file.path, crashed.path)
        shutil.copy(log_path(file.path), log_path(crashed.path))
    if is_torn:  # by a power cut while it was being zeroed
        with crashed.path.open("r+b") as stored:
            stored.seek(20 * pages.PAGE_SIZE + 512)
            stored.write(rng.randbytes(512))
    assert not DatabaseFile(crashed.path, Key(KEY.salt, b"w" * 32)).opens()
    assert crashed.opens()
    crashed.empty_log()
    assert left_in(crashed, gone) == []
    assert dict(crashed.execute("SELECT id, mark FROM said")) == marks
    assert crashed.execute("PRAGMA integrity_check") == [("ok",)]


@either
def test_a_write_that_fails_half_way_is_mended_from_the_log(tmp_path, monkeypatch, key):
    def tear(stored, key, numbers):
        stored.seek((max(numbers) // 2) * pages.PAGE_SIZE)
        stored.write(b"torn" * 128)
        raise OSError(errno.EIO, "Input/output error")

    file, rng = new_file(tmp_path / "a.db", key), random.Random(0)
    with monkeypatch.context() as failing, file.connected() as connection:
        failing.setattr(pages, "zero_unused", tear)
        marks = churn(connection, rng, 0) | churn(connection, rng, 1)
        gone = delete_some(connection, rng, marks)
    file.empty_log()
    assert left_in(file, gone) == []
    assert dict(file.execute("SELECT id, mark FROM said")) == marks
    assert file.execute("PRAGMA integrity_check") == [("ok",)]


def test_another_program_is_kept_out_until_the_log_is_empty(tmp_path, monkeypatch):
    take_it = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0)"
        ".executescript('PRAGMA locking_mode = EXCLUSIVE; DELETE FROM said')"
    )
    file, zero, tries = new_file(tmp_path / "a.db", None), pages.zero_unused, []

    def zero_and_try(*arguments):
        zero(*arguments)
        other = subprocess.run([sys.executable, "-c", take_it, file.path], capture_output=True)
        tries.append(other.stderr)

    monkeypatch.setattr(pages, "zero_unused", zero_and_try)
    with file.connected() as connection:
        marks = churn(connection, random.Random(0), 0)
    assert [b"locked" in each for each in tries] == [True]
    assert dict(file.execute("SELECT id, mark FROM said")) == marks
