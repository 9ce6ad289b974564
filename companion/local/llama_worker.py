"""The child process that runs llama.cpp, which can abort on a bad file and is not thread-safe."""

import queue
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import llama_cpp
import msgspec
import numpy as np
from llama_cpp._ctypes_extensions import load_shared_library

from companion.local.child import Parent
from companion.local.completion import Completed, Completion
from companion.local.crowding import Crowding

CONTEXT_TOKENS = 1024
# llama.cpp cannot be stopped inside a batch, so a long prompt goes in by short ones.
BATCH_TOKENS = 64


class Worker:
    def __init__(self, model_path: str, inbox: queue.SimpleQueue[bytes]) -> None:
        self._crowding = Crowding()
        self._inbox = inbox
        self._model = llama_cpp.Llama(
            model_path,
            n_ctx=CONTEXT_TOKENS,
            n_batch=BATCH_TOKENS,
            flash_attn=True,
            n_gpu_layers=-1,  # no effect in a build without a GPU
            verbose=False,
        )
        self._vocabulary = llama_cpp.llama_model_get_vocab(self._model.model)

    def complete(self, request: Completion) -> str | None:
        prompt = self._model.tokenize(request.prompt.encode(), special=False)
        if len(prompt) + request.max_tokens > CONTEXT_TOKENS:
            return None
        self._model.set_seed(request.seed)
        tokens = self._generate(prompt, request.temperature)
        line, surprise = b"", 0.0
        for _, token in zip(range(request.max_tokens), tokens, strict=False):
            if not self._inbox.empty():
                return None  # anything newer makes this stale
            surprise += self._surprise(token)
            if request.most_surprise and surprise > request.most_surprise:
                return None
            line += self._model.detokenize([token])
            if b"\n" in line or llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                return line.partition(b"\n")[0].decode(errors="ignore").strip()
        return None

    def _generate(self, prompt: list[int], temperature: float) -> Iterator[int]:
        tokens, read = self._model.generate(prompt, temp=temperature, top_k=20), len(prompt)
        while True:
            threads, started = self._crowding.threads, time.perf_counter()
            llama_cpp.llama_set_n_threads(self._model.ctx, threads, threads)
            token = next(tokens)
            self._crowding.note(time.perf_counter() - started, read)
            read = 0
            yield token

    def _surprise(self, token: int) -> float:
        pointer = llama_cpp.llama_get_logits_ith(self._model.ctx, -1)
        logits = np.ctypeslib.as_array(pointer, (self._model.n_vocab(),))
        return float(np.log(np.exp(logits - logits[token]).sum()))


def load_backends() -> int:
    """A portable build has one for each kind of processor. Returns how many can be used.

    Left to itself, llama.cpp would miss them, and run any that it found in the working directory.
    """
    folder = Path(llama_cpp.__file__).with_name("lib")
    # The wheel's libggml.so is a second copy. Through libllama, we reach the one that it uses.
    ggml = load_shared_library("ggml" if sys.platform == "win32" else "llama", folder)
    ggml.ggml_backend_load_all_from_path(bytes(folder))
    return int(ggml.ggml_backend_reg_count())


def main() -> None:
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    parent = Parent(inbox.put)
    if not load_backends():
        sys.exit("llama.cpp has no backend for this processor.")
    worker = Worker(sys.argv[1], inbox)
    while True:
        if request := msgspec.json.decode(inbox.get(), type=Completion | None):
            parent.send(Completed(worker.complete(request)))


if __name__ == "__main__":
    main()
