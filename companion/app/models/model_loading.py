"""From files on disk to a classifier and a writer that are ready."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from companion.core.domain.classification import Move, Voice
from companion.core.errors import InputError, LocalModelError
from companion.core.runtime.threads import off_thread
from companion.local.catalogue import Catalogue, load_catalogue
from companion.local.llama import LlamaClient
from companion.local.preparation import MISSING, prepare
from companion.media.speech import Speech
from companion.memory.indexer import Embedder
from companion.reflex.prompts import Cue
from companion.reflex.writer import FewShotWriter, TrainedWriter, Writer

if TYPE_CHECKING:
    from companion.reflex.classifier import Classifier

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


async def load_classifier(catalogue: Catalogue) -> "Classifier":
    def load() -> "Classifier":
        from companion.reflex.classifier import Classifier  # onnxruntime is slow to import
        from companion.reflex.scorer import Scorer

        classifier = Classifier(Scorer(catalogue))
        classifier.classify("the first call is the slowest")
        return classifier

    return await off_thread(load)


async def load_embedder(catalogue: Catalogue, classifier: "Classifier") -> Embedder:
    def load() -> Embedder:
        from companion.local.encoder import TextEncoder
        from companion.reflex.embedding import MultilingualEmbedder

        english = TextEncoder(catalogue.embedder.path, catalogue.embedder.tokenizer)
        return MultilingualEmbedder(english, classifier.sentences, classifier.language_and_tokens)

    return await off_thread(load)


async def start_built_in_writer(catalogue: Catalogue) -> Writer:
    return await _started(TrainedWriter(LlamaClient(catalogue.writer.path)))


async def start_own_writer(path: str) -> Writer:
    model = Path(path).expanduser()
    if not await off_thread(model.is_file):
        raise InputError(f"There is no model at {model}. Pick another in Settings.")
    try:
        return await _started(FewShotWriter(LlamaClient(model)))
    except LocalModelError:
        message = f"{model.name} is not a GGUF model that loads. Pick another in Settings."
        raise InputError(message) from None


async def time_own_writer(path: str) -> float:
    """The median seconds that a reaction takes."""
    writer, seconds = await start_own_writer(path), []
    try:
        for message in _TIMING_MESSAGES:
            started = time.perf_counter()
            await _try_out(writer, message)
            seconds.append(time.perf_counter() - started)
    finally:
        await writer.llama.close()
    return statistics.median(seconds)


async def _try_out(writer: Writer, message: str) -> None:
    await writer.write(Cue(Voice.PLAYFUL, message, Move.CURIOUS), lambda line: True, (), Random(0))


async def _started(writer: Writer) -> Writer:
    try:
        await _try_out(writer, "hi")
    except BaseException:
        await writer.llama.close()
        raise
    return writer
