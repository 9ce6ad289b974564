"""The reply model on this computer, which runs only while it is wanted."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from companion.conversation.reply_models.reply_model import ReplyModel
from companion.core.domain.messages import Privacy
from companion.core.errors import LocalModelError
from companion.core.runtime.idle_gate import IdleGate
from companion.core.runtime.tasks import Tasks
from companion.local.llama import ReplyClient
from companion.local.replies import hardware
from companion.local.replies.protocol import (
    ChatPrompt,
    ReadAhead,
    Request,
    WriteLine,
    WriteText,
    WrittenLine,
)

IDLE_SECONDS = 20 * 60
QUIET_SECONDS = 120  # since the chat last used it, before background work may


class LocalReplyModel(ReplyModel):
    """Starts its process for the first request, and ends it when it has been idle.

    `on_death` is called if the process ends by itself, and `on_refusal` if it cannot be started.
    """

    def __init__(
        self,
        path: Path,
        size: int,
        tasks: Tasks,
        on_death: Callable[[], object],
        on_refusal: Callable[[LocalModelError], object],
        *,
        on_gpu: bool = False,
    ) -> None:
        self.erasures = 0
        self._path, self._size, self._on_gpu = path, size, on_gpu
        self._tasks = tasks
        self._on_death, self._on_refusal = on_death, on_refusal
        self._client: ReplyClient | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._is_closed = False
        self._idle_timer: asyncio.TimerHandle | None = None
        self._reading: asyncio.Task[None] | None = None
        self._writers = 0
        self._chat_is_quiet = IdleGate(QUIET_SECONDS)
        self._background_turn = asyncio.Lock()
        self._background: asyncio.Task[WrittenLine | None] | None = None

    @property
    def name(self) -> str:
        return "this computer"

    @property
    def clearance(self) -> Privacy:
        return Privacy.PRIVATE

    @property
    def is_loaded(self) -> bool:
        return self._client is not None

    def read_ahead(self, prompt: ChatPrompt) -> None:
        """Has the prompt evaluated in the background, unless a line is being written."""
        self.give_way()
        if not (self._writers or self._is_closed):
            self._stop_reading()  # what it has read of the last one is kept
            self._reading = self._tasks.spawn(self._read(prompt))

    async def finish_reading(self) -> None:
        if self._reading:
            await asyncio.wait([self._reading])

    async def write(self, request: WriteLine | WriteText) -> WrittenLine:
        """Returns what it wrote, or raises `LocalModelError`. Cancelling stops the work at once."""
        self.give_way()
        self._stop_reading()
        self._writers += 1
        try:
            return await self._ask(request) or WrittenLine()  # if it was unloaded meanwhile
        finally:
            self._writers -= 1
            self._chat_is_quiet.disturb()

    async def write_when_idle(self, request: WriteText) -> str:
        """Returns a text for a background job, once the chat has been quiet for a while.

        If the chat needs the model, the work stops at once and is taken up again later. It raises
        `LocalModelError` if the model fails, or if something was erased that the prompt may hold.
        """
        erasures = self.erasures
        async with self._background_turn:
            while True:
                await self._chat_is_quiet.wait()
                if self.erasures != erasures:
                    raise LocalModelError("Something was forgotten meanwhile.")
                if self._writers:
                    self._chat_is_quiet.disturb()
                elif written := await self._write_until_disturbed(request):
                    return written.text

    def give_way(self) -> None:
        """Stops background work, and holds it back until the chat is quiet again."""
        self._chat_is_quiet.disturb()
        if self._background:
            self._background.cancel()

    def forget(self) -> None:
        """Leaves nothing of its prompts. Whoever still holds one must check `erasures`."""
        self.erasures += 1
        self.unload()

    def unload(self) -> None:
        """Ends the process, which frees its memory."""
        self._stop_reading()
        if self._idle_timer:
            self._idle_timer.cancel()
        if client := self._client:
            self._client = None
            self._closing.add(closing := asyncio.create_task(client.close()))
            closing.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        self._is_closed = True
        self.unload()
        if self._closing:
            await asyncio.wait(self._closing)

    async def _write_until_disturbed(self, request: WriteText) -> WrittenLine | None:
        if not self._client:  # for a job, a shortage is no reason to turn the model off
            hardware.check_free_memory(self._size)
        work = self._background = asyncio.create_task(self._ask(request))
        try:
            await asyncio.wait([work])
        finally:
            work.cancel()
        return None if work.cancelled() else work.result()

    async def _read(self, prompt: ChatPrompt) -> None:
        with contextlib.suppress(LocalModelError):  # its owner has been told
            await self._ask(ReadAhead(prompt))

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()
            self._reading = None

    async def _make_room(self) -> None:
        """Waits for the last process to end, and raises if memory is short even so."""
        if self._closing:
            await asyncio.wait(self._closing)
        try:
            hardware.check_free_memory(self._size)
        except LocalModelError as fault:
            self._on_refusal(fault)
            raise

    async def _ask(self, request: Request) -> WrittenLine | None:
        if not self._client:
            await self._make_room()
        if self._is_closed:
            raise LocalModelError("The reply model has been turned off.")
        client = self._client = self._client or ReplyClient(self._path, on_gpu=self._on_gpu)
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.unload)
        try:
            return await client.ask(request)
        except LocalModelError:
            self.unload()
            self._on_death()
            raise
