"""The child process that marks the words of a passage that answer a question."""

import queue
import sys
from pathlib import Path

import msgspec
import numpy as np
from tokenizers import Tokenizer

from companion.local.adapter import Adapter
from companion.local.answer_finder import FindAnswers, Span
from companion.local.child import Parent
from companion.local.sessions import open_encoder_session

MAX_QUESTION_TOKENS, MAX_PASSAGE_TOKENS, MAX_ANSWER_TOKENS = 48, 320, 14
MAX_SPANS = 4
THREADS = 2

_START, _END = 0, 2


class SpanModel:
    """RoBERTa with an adapter for questions on texts, many of which hold no answer."""

    def __init__(self, model: Path, adapter: Path, tokenizer: Path) -> None:
        self._session = open_encoder_session(model, THREADS)
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        tensors = Adapter(adapter).tensors
        self._weight, self._bias = tensors["qa_outputs.weight"], tensors["qa_outputs.bias"]

    def find(self, question: str, passage: str) -> list[Span]:
        """The best spans that do not overlap, best first."""
        asked = [_START, *self._ids(question)[-MAX_QUESTION_TOKENS:], _END, _END]
        told = self._ids(passage)[:MAX_PASSAGE_TOKENS]
        ids = np.array([[*asked, *told, _END]], np.int64)
        inputs = {"input_ids": ids, "is_context": np.zeros((*ids.shape, 1), np.float32)}
        [states], _ = self._session.run(None, inputs)
        starts, ends = np.einsum("ti,oi->ot", states, self._weight) + self._bias[:, None]
        scores = starts[len(asked) : -1, None] + ends[None, len(asked) : -1]
        lengths = -np.subtract.outer(range(len(told)), range(len(told)))
        scores[(lengths < 0) | (lengths >= MAX_ANSWER_TOKENS)] = -np.inf
        found: list[Span] = []
        while len(found) < MAX_SPANS and np.isfinite(scores.max()):
            first, last = np.unravel_index(scores.argmax(), scores.shape)
            start, end = (len(self._tokenizer.decode(told[:at])) for at in (first, last + 1))
            # The first token stands for "there is no answer".
            found.append(Span(start, end, float(scores[first, last] - starts[0] - ends[0])))
            scores[: last + 1, first:] = -np.inf
        return found

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, encode_special_tokens=True).ids[1:-1])


def main() -> None:
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    parent, model = Parent(inbox.put), SpanModel(*map(Path, sys.argv[1:]))
    while True:
        if request := msgspec.json.decode(inbox.get(), type=FindAnswers | None):
            parent.send([model.find(request.question, each) for each in request.passages])


if __name__ == "__main__":
    main()
