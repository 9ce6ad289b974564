"""From files on disk to a reader and a writer that are ready."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from companion.core.errors import InputError, LocalModelError
from companion.core.reading import Intent, Mood, Voice
from companion.core.threads import off_thread
from companion.local.catalogue import Catalogue, load_catalogue
from companion.local.preparation import MISSING, prepare
from companion.media.speech import Speech
from companion.reflex.prompts import Cue
from companion.reflex.writer import Writer, few_shot_writer, trained_writer

if TYPE_CHECKING:
    from companion.local.encoder import Encoder
    from companion.reflex.reader import Reader

OnProgress = Callable[[str, float], None]

_TIMING_MESSAGES = [
    "the bus left without me again",
    "thinking of painting the kitchen green this weekend",
    "my sister just rang to say that she's moving back next month",
]


async def ready_models(folder: Path, on_progress: OnProgress, *, may_download: bool) -> Catalogue:
    catalogue = await off_thread(load_catalogue, folder)
    if broken := await off_thread(catalogue.broken):
        if not (may_download or all(model.source.is_dir() for model in broken)):
            raise LocalModelError(MISSING)
        await prepare(folder, on_progress, may_download=may_download)
    return catalogue


async def ready_speech(folder: Path, on_progress: OnProgress, *, may_download: bool) -> None:
    """Ahead of their first use, for someone who will be offline by then."""
    speech = Speech(folder, lambda step, done: None if done is None else on_progress(step, done))
    try:
        await speech.prepare_to_listen(may_download=may_download)
        for voice in Voice:
            await speech.prepare_to_speak(voice, may_download=may_download)
    finally:
        await speech.close()


async def load_reader(catalogue: Catalogue) -> "Reader":
    def load() -> "Reader":
        from companion.reflex.reader import Reader  # onnxruntime is slow to import

        reader = Reader(catalogue.reader)
        reader.read("the first reading is the slowest")
        return reader

    return await off_thread(load)


async def load_embedder(catalogue: Catalogue) -> "Encoder":
    def load() -> "Encoder":
        from companion.local.encoder import Encoder

        return Encoder(catalogue.embedder.path, catalogue.embedder.tokenizer)

    return await off_thread(load)


async def start_built_in_writer(catalogue: Catalogue) -> Writer:
    return await _started(await off_thread(trained_writer, catalogue.writer.path))


async def start_own_writer(path: str) -> Writer:
    model = Path(path).expanduser()
    if not await off_thread(model.is_file):
        raise InputError(f"There is no model at {model}. Pick another in Settings.")
    try:
        return await _started(few_shot_writer(model))
    except LocalModelError:
        message = f"{model.name} is not a GGUF model that loads. Pick another in Settings."
        raise InputError(message) from None


async def time_own_writer(path: str) -> float:
    """The median seconds that a reaction takes."""
    writer, seconds = await start_own_writer(path), []
    try:
        for message in _TIMING_MESSAGES:
            started = time.perf_counter()
            await writer.attempt(Cue(Voice.PLAYFUL, message, Mood.NEUTRAL, Intent.SHARE, False))
            seconds.append(time.perf_counter() - started)
    finally:
        await writer.llama.close()
    return statistics.median(seconds)


async def _started(writer: Writer) -> Writer:
    try:
        await writer.attempt(Cue(Voice.PLAYFUL, "hi", Mood.NEUTRAL, Intent.GREETING, False))
    except BaseException:
        await writer.llama.close()
        raise
    return writer
