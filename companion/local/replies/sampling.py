"""Samples one short line of text from a model, without the phrases that are banned."""

import itertools
import operator
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Protocol

import numpy as np
import regex

from companion.local.adapter import Floats
from companion.local.logits import log_softmax
from companion.local.replies.protocol import WriteLine, WriteText, WrittenLine

Tokens = tuple[int, ...]

MAX_TOKENS, MAX_STEPS = 48, 64  # the steps include those that are taken back
MIN_P = 0.1
AVOID_PENALTY = 1.0  # in nats, for each token that is shared with an avoided line
LONGEST_PENALISED = 3
ENOUGH_WORDS = 3  # a sentence of this length is a bubble by itself, and is shown at once

_SENTENCE = regex.compile(r"(?i).*(?<!\b(?:mrs?|ms|dr|st|vs|\w))[.!?](?= \w)")


class Vocabulary(Protocol):
    """Converts between text and tokens."""

    def tokenize(self, text: str) -> list[int]: ...

    def spell(self, tokens: Sequence[int]) -> str: ...

    def ends_turn(self, token: int) -> bool: ...


def sample_line(
    request: WriteLine, vocabulary: Vocabulary, logits_after: Callable[[Tokens], Floats]
) -> WrittenLine:
    """Writes until the line, the turn or a long enough sentence ends.

    A banned phrase is taken back, and its first token ruled out there: that costs a few tokens,
    where rejecting the whole line would cost them all.
    """
    rng = np.random.default_rng(request.seed)
    avoided = [tuple(vocabulary.tokenize(line)) for line in request.avoid]
    ruled_out: defaultdict[Tokens, list[int]] = defaultdict(list)
    log_probs_after = cache(lambda tokens: log_softmax(logits_after(tokens)))
    written: Tokens = ()

    def finished(text: str, *, is_last: bool) -> WrittenLine:
        steps = [float(log_probs_after(written[:at])[each]) for at, each in enumerate(written)]
        return WrittenLine(text.strip(), is_last, confidence=statistics.fmean(steps or [0]))

    for _ in range(MAX_STEPS):
        scores = _penalised(log_probs_after(written), written, avoided)
        scores[ruled_out[written]] = -np.inf
        token = _draw(scores, request.temperature, rng)
        text, is_end = vocabulary.spell((*written, token)), vocabulary.ends_turn(token)
        if not text.strip():  # it may neither stay silent nor leave a line blank
            ruled_out[written].append(token)
        elif (start := _banned_start(text, request.banned)) is not None:
            written = (*written, token)
            while len(vocabulary.spell(written)) > start:
                written, token = written[:-1], written[-1]
            ruled_out[written].append(token)
        elif is_end or "\n" in text:
            return finished(text.partition("\n")[0], is_last=is_end)
        elif (sentence := _SENTENCE.match(text)) and _stands_alone(sentence[0]):
            return finished(sentence[0], is_last=False)
        elif len(written := (*written, token)) >= MAX_TOKENS:
            break
    return WrittenLine()


def likeliest_text(
    request: WriteText, vocabulary: Vocabulary, logits_after: Callable[[Tokens], Floats]
) -> WrittenLine:
    """Writes until the turn ends. If the tokens run out first, the unfinished line is left off."""
    written: Tokens = ()
    while len(written) < request.max_tokens:
        if vocabulary.ends_turn(token := int(np.argmax(logits_after(written)))):
            return WrittenLine(vocabulary.spell(written).strip())
        written = (*written, token)
    return WrittenLine(vocabulary.spell(written).rpartition("\n")[0].strip(), is_last=False)


def _stands_alone(sentence: str) -> bool:
    is_in_quote = len(regex.findall('["“”]', sentence)) % 2
    return len(sentence.split()) >= ENOUGH_WORDS and not is_in_quote


def _penalised(log_probs: Floats, written: Tokens, avoided: Sequence[Tokens]) -> Floats:
    """Lowers each token that would open as an avoided line does, or carry on a phrase of one."""
    shared: dict[int, int] = {}
    for line in avoided:
        for at, token in enumerate(line):
            same = map(operator.eq, reversed(line[:at]), reversed(written))
            run = sum(itertools.takewhile(bool, same))
            length = run if run == at == len(written) else run - 1
            shared[token] = max(shared.get(token, 0), min(length, LONGEST_PENALISED))
    scores = log_probs.copy()
    scores[list(shared)] -= AVOID_PENALTY * np.array(list(shared.values()), np.float32)
    return scores


def _draw(logits: Floats, temperature: float, rng: np.random.Generator) -> int:
    likely = np.flatnonzero(logits >= logits.max() + np.log(MIN_P))
    return int(likely[np.argmax(logits[likely] + temperature * rng.gumbel(size=len(likely)))])


def _banned_start(text: str, banned: Sequence[str]) -> int | None:
    """Where the first banned phrase starts, if the text holds one."""
    plain = f" {text.lower().replace('’', chr(39))}"
    return min((at for phrase in banned if (at := plain.find(f" {phrase}")) >= 0), default=None)
