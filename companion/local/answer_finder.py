"""The app's handle on the model that finds the answer to a question in a passage."""

import asyncio
from collections.abc import Sequence

import msgspec

from companion.local.catalogue import PreparedModel
from companion.local.llama import WorkerClient

IDLE_SECONDS = 90
HUNG_SECONDS = 60


class FindAnswers(msgspec.Struct, frozen=True):
    """Asks for the best answers in each passage. No passage may be empty."""

    question: str
    passages: Sequence[str]


class Span(msgspec.Struct, frozen=True):
    """The characters of a passage that may answer a question."""

    start: int
    end: int
    margin: float  # the log-odds of this answer against there being none


class AnswerFinder:
    """Starts the model's process for a question, and ends it soon after to free its memory."""

    def __init__(self, model: PreparedModel) -> None:
        self._files = str(model.path), str(model.adapter), str(model.tokenizer)
        self._client: WorkerClient[list[list[Span]]] | None = None
        self._unloading: asyncio.Task[None] | None = None

    async def find(self, question: str, passages: Sequence[str]) -> list[list[Span]]:
        """Returns each passage's spans, or none if it was closed. Raises `LocalModelError`."""
        client = self._client = self._client or WorkerClient(
            list[list[Span]], HUNG_SECONDS, "companion.local.answer_worker", *self._files
        )
        if self._unloading:
            self._unloading.cancel()
        self._unloading = asyncio.create_task(self._unload_when_idle())
        return await client.ask(FindAnswers(question, passages)) or []

    async def close(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        await self._unload()

    async def _unload_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await asyncio.shield(self._unload())

    async def _unload(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()
