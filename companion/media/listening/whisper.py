"""Runs Whisper on one passage, and keeps only what it seems to have really heard."""

import re
from pathlib import Path

import msgspec
import numpy as np
from tokenizers import Tokenizer

from companion.local.sessions import open_session
from companion.media.audio import Samples
from companion.media.listening.spectrogram import spectrogram

MOST_TOKENS = 224
_SOUND_LABEL = re.compile(r"\[.*?(\]|$)|\(.*?(\)|$)|\*.*?\*|[♪♫].*[♪♫]|[♪♫]")


class _Config(msgspec.Struct):
    decoder_start_token_id: int
    eos_token_id: int
    no_timestamps_token_id: int
    lang_to_id: dict[str, int]
    task_to_id: dict[str, int]


class Whisper:
    def __init__(self, config: Path, tokenizer: Path, encoder: Path, decoder: Path) -> None:
        self._config = msgspec.json.decode(config.read_bytes(), type=_Config)
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._encoder, self._decoder = open_session(encoder), open_session(decoder)

    def hear(self, passage: Samples) -> str:
        config = self._config
        (sound,) = self._encoder.run(None, {"input_features": spectrogram(passage)[np.newaxis]})
        decoding = _Decoding(self._decoder, sound)
        odds = decoding.after(config.decoder_start_token_id)
        no_speech = np.exp(odds[config.no_timestamps_token_id - 1])
        language = max(config.lang_to_id.values(), key=lambda token: odds[token])
        sure = np.exp(odds[language])
        for token in (language, config.task_to_id["transcribe"], config.no_timestamps_token_id):
            odds = decoding.after(token)
        tokens: list[int] = []
        likelihoods = []
        while len(tokens) < MOST_TOKENS:
            token = int(odds[: config.eos_token_id + 1].argmax())
            likelihoods.append(odds[token])
            if token == config.eos_token_id:
                break
            tokens.append(token)
            odds = decoding.after(token)
        raw = self._tokenizer.decode(tokens)
        self.debug = (float(no_speech), float(sure), float(np.mean(likelihoods)), raw)
        text = " ".join(_SOUND_LABEL.sub("", raw).split())
        return text if no_speech < 0.6 and any(map(str.isalnum, text)) else ""


class _Decoding:
    """Feeds the decoder one token at a time, with what it worked out from the earlier ones."""

    def __init__(self, decoder: object, sound: Samples) -> None:
        self._run = decoder.run  # type: ignore[attr-defined]
        past = [each for each in decoder.get_inputs() if each.name.startswith("past")]  # type: ignore[attr-defined]
        self._past = [each.name for each in past]
        self._inputs = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32) for each in past
        } | {"encoder_hidden_states": sound, "use_cache_branch": np.array([False])}

    def after(self, token: int) -> Samples:
        """The logarithm of each token's chance of coming next."""
        logits, *present = self._run(None, self._inputs | {"input_ids": np.array([[token]])})
        self._inputs["use_cache_branch"] = np.array([True])
        # What it worked out from the sound is returned only once.
        self._inputs |= {n: new for n, new in zip(self._past, present, strict=True) if new.size}
        scores = logits[0, -1] - logits.max()
        odds: Samples = scores - np.log(np.exp(scores).sum())
        return odds
