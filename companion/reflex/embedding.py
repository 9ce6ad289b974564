"""Embeds text in other languages for recall, whose own encoder reads only English."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from onnxruntime import InferenceSession

from companion.core.domain.classification import ENGLISH
from companion.core.language.text import words
from companion.core.language.vocabulary import COMMON, everyday_words
from companion.local.adapter import Adapter, Floats
from companion.local.catalogue import PreparedModel
from companion.local.encoder import TextEncoder
from companion.local.sessions import open_encoder_session
from companion.reflex.tokens import Tokens

PLAINLY_ENGLISH = 0.7  # the share of a text's words that are everyday English
MAX_CHARACTERS = 600

ReadLanguage = Callable[[str], tuple[str, Tokens]]


class SentenceEncoder:
    """The multilingual MiniLM as published. The classifier's copy has lost its sense of subject.

    It is loaded by the first text that needs it.
    """

    def __init__(self, model: PreparedModel) -> None:
        self._path = model.path
        self._map = Adapter(model.adapter).tensors

    def pooled(self, tokens: Tokens) -> Floats:
        """The mean of the tokens' vectors, at length one."""
        ids = np.array([tokens.ids], np.int64)
        inputs = {"input_ids": ids, "is_context": np.zeros((*ids.shape, 1), np.float32)}
        [states], _ = self._session.run(None, inputs)
        mean: Floats = states.mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype(np.float32)

    def embed(self, tokens: Tokens) -> Floats:
        """The vector that the English encoder would give a translation, as nearly as may be."""
        # Not `@`, which would wake BLAS's threads.
        mapped: Floats = np.einsum("oi,i", self._map["weight"], self.pooled(tokens))
        return mapped + self._map["bias"]

    @cached_property
    def _session(self) -> InferenceSession:
        return open_encoder_session(self._path)


class MultilingualEmbedder:
    """Embeds every language in one space, so a question finds its answer in another. It blocks."""

    def __init__(self, english: TextEncoder, others: SentenceEncoder, read: ReadLanguage) -> None:
        self._english = english
        self._others = others
        self._read = read

    def embed(self, text: str) -> Floats:
        """Returns a text's vector, not normalised."""
        if not _is_plainly_english(start := text[:MAX_CHARACTERS]):
            language, tokens = self._read(start)
            if language != ENGLISH:
                return self._others.embed(tokens)
        return self._english.embed(text)


def _is_plainly_english(text: str) -> bool:
    """A quick check, which spares most English messages the classifier."""
    said = words(text)
    known = sum(word in COMMON or word in everyday_words() for word in said)
    return known >= PLAINLY_ENGLISH * len(said)
