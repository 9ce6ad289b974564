"""Reads a picture's task while painting, which can neither wait nor raise."""

import asyncio
from typing import TypeVar

T = TypeVar("T")


def result_of(task: asyncio.Task[T]) -> T | None:
    """None while it runs, and once it has failed or been cancelled."""
    return task.result() if task.done() and not task.cancelled() and not task.exception() else None
