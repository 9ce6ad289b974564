"""One import: the whole file is checked, and then stored a little at a time."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from companion.app.archive import layout
from companion.app.archive.checking import ExportValidator, settings_in
from companion.app.archive.media_files import attachments_of
from companion.app.archive.reading import ExportFile, InvalidExportError
from companion.app.models.model_loading import OnProgress
from companion.core.config.settings import Settings
from companion.core.disk.paths import Home
from companion.core.errors import InputError
from companion.core.runtime.threads import SerialExecutor
from companion.store.archive import records
from companion.store.archive.leaving_out import ErasedFilter
from companion.store.archive.merging import ExportMerger
from companion.store.database import Database
from companion.store.queries import persona_files

Step = tuple[type[records.Record], Callable[[Sequence[Any]], Awaitable[None]]]


class ImportResult(NamedTuple):
    """What an import brought in."""

    persona: str
    new_messages: int
    erased_messages: int  # which were left out
    settings: Settings  # the file's
    has_accounts: bool


class ExportImporter:
    """Checks one export, and merges it into the home."""

    def __init__(self, database: Database, home: Home, on_progress: OnProgress) -> None:
        self._run = database.run
        self._home = home
        self._on_progress = on_progress
        self._executor = SerialExecutor("import")
        self._open = contextlib.ExitStack()

    async def run(self, path: Path) -> ImportResult:
        try:
            file = await self._executor.run(self._open_file, path)
            return await self._restore(file)
        except InvalidExportError as cause:
            raise InputError(f"Cannot import {path}: {cause}. Nothing was changed.") from cause
        finally:
            await self._executor.finish_with(self._open.close)

    async def _restore(self, file: ExportFile) -> ImportResult:
        aside, check = self._executor.run, ExportValidator(file)
        settings = await aside(settings_in, file)
        steps: list[Step] = [(k, lambda batch: aside(check.rows, batch)) for k in layout.FILES]
        await self._go_through(file, "Checking", (0, 0.15), steps)
        persona = await aside(check.personas)

        await self._add_persona_files(file)  # first: no chat opens without its passport
        erased = ErasedFilter(check.erased)
        merge = ExportMerger(check.chats_with_messages, erased)

        async def add(batch: Sequence[records.Record]) -> None:
            await self._run(merge.add, batch, await aside(attachments_of, file, batch))

        steps = [(kind, add) for kind in records.TABLES]
        # Reminders stay last: none may ring before its chat is open.
        steps.insert(-1, (records.MessageRecord, lambda batch: self._run(merge.link, batch)))
        await self._go_through(file, "Importing", (0.15, 0.99), steps)
        counts = merge.new_messages, erased.messages_left_out
        return ImportResult(persona, *counts, settings, file.size(records.AccountRecord) > 0)

    async def _go_through(
        self, file: ExportFile, doing: str, span: tuple[float, float], steps: Sequence[Step]
    ) -> None:
        done, total = 0, sum(file.size(kind) for kind, _ in steps)
        for kind, use in steps:
            batches = self._open.enter_context(contextlib.closing(file.batches(kind)))
            while read := await self._executor.run(next, batches, None):
                await use(read[0])
                done += read[1]
                fraction = span[0] + (span[1] - span[0]) * done / total
                self._on_progress(f"{doing}: {fraction:.0%}", fraction)

    def _open_file(self, path: Path) -> ExportFile:
        file = self._open.enter_context(contextlib.closing(ExportFile(path)))
        file.check_outside()
        return file

    async def _add_persona_files(self, file: ExportFile) -> None:
        folder = self._home.personas
        for name in set(file.persona_files()) - set(await self._run(persona_files.names, folder)):
            content = await self._executor.run(file.read, f"{layout.PERSONAS}/{name}")
            await self._run(persona_files.write, folder, name, content)
