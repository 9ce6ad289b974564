"""Deleting a message in a large home beside a small one, and how long the chat waits meanwhile."""

import asyncio
import gc
import shutil
import time
from datetime import timedelta
from statistics import median

import psutil
from sqlmodel import col, func, select, update

from benchmarks.common import report
from companion.core.disk.backups import BackupReason, backup_path, backups_in
from companion.core.disk.paths import default_home
from companion.store.queries import index, messages
from companion.store.schema.tables import FactRow, MessageRow, PassageRow
from tests.support.archives import fill, opened

DELETIONS = 9
_MEASURES = [("time", "ms"), ("processor time", "ms"), ("written", "kB")]


def run(count, backups):
    asyncio.run(_compare(count, backups))


async def _compare(count, backups):
    costs = []
    for size in (count // 10, count):
        folder = default_home().folder / str(size)
        async with opened(folder) as app:
            await app._database.run(_fill, size)
        async with opened(folder) as app:
            doomed = await app._database.run(_spread, DELETIONS + 2)
            await _delete(app, doomed.pop())  # the first compiles the statements
            gc.freeze()  # as each face does once it has started
            measured = [await _cost(app, doomed.pop()) for _ in range(DELETIONS)]
            costs.append([median(each) for each in zip(*measured, strict=True)])
            for (name, unit), value in zip(_MEASURES, costs[-1], strict=True):
                report(f"Among {size:,}: {name}", value, unit)
            if size == count:
                for (name, _), small, large in zip(_MEASURES, *costs, strict=True):
                    report(f"Large beside small: {name}", large / small, "×", at_most=2)
                await _with_backups(app, doomed.pop(), backups)


async def _cost(app, message):
    def read():
        written = psutil.Process().io_counters().write_chars
        return time.perf_counter() * 1000, time.process_time() * 1000, written / 1000

    before = read()
    await _delete(app, message)
    return [late - early for early, late in zip(before, read(), strict=True)]


async def _with_backups(app, message, count):
    await _watch("A backup", app, app.backups.take())
    [newest] = backups_in(app.home)
    for days in range(1, count):
        older = backup_path(app.home, newest.at - timedelta(days), BackupReason.MANUAL)
        shutil.copy(newest.path, older)
    await _watch(f"Deleting a message that is in {count} backups", app, _delete(app, message))


async def _watch(name, app, work):
    """Takes the chat's lock, reads a page and writes a draft, as sending does, again and again."""
    started, waits, task = time.perf_counter(), [], asyncio.ensure_future(work)
    while not task.done():
        await asyncio.wait([task], timeout=0.02)
        asked = time.perf_counter()
        async with app._friends[1].chat.write_lock:
            await app.history(1, None, 20)
            await app.inbox.keep_draft(1, str(asked))
        waits.append(time.perf_counter() - asked)
    await task
    report(name, time.perf_counter() - started, "s")
    report("  the chat's longest wait meanwhile", max(waits) * 1000, "ms", at_most=100)


async def _delete(app, message):
    await app.delete(message)
    await app._parts.vault.scrub()  # waits for what goes on in the background


def _fill(session, count):
    """The vectors are random ones, of the real size. Only about ten facts are boundaries."""
    fill(session, count)
    session.exec(update(FactRow).where(col(FactRow.id) > 540).values(kind="detail"))
    while index.add_passages(session, 1000):
        pass
    session.exec(update(PassageRow).values(vector=func.randomblob(384)))


def _spread(session, count):
    """That many messages, from all through the chat."""
    ids = session.exec(select(MessageRow.id)).all()
    return messages.by_ids(session, sorted(ids)[:: len(ids) // count][:count])
