"""Teaches the answer finder to read texts: sideways facts, corrections and later changes."""

import random
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from safetensors.numpy import load_file, save_file

from companion.core.language.text import stems
from companion.local.manifest import load_manifest
from companion.memory.answering.prose import as_question, laid_out
from models.training import lora
from models.training.lives import Life, Question, read_lives
from models.training.squad import squad_changes

ADAPTED_LAYERS, RANK = range(5, 12), 16
LEARNING_RATE, BATCH_SIZE = 5e-4, 8
PASSAGE_LENGTHS = (250, 350, 450, 650)  # characters
SHARED_WORDS, LIKE_THE_ANSWER = 0.4, 0.7  # beside the cosine to the question
SHARE_KEPT = 0.6  # with all that it learnt, it favours the latest text whatever that is about
FOR_TUNING = 2  # lives
SEARCHER = "sentence-transformers/all-MiniLM-L6-v2"


class Case(NamedTuple):
    """A question with a passage, and the answer's first and last token. Both are 0 for none."""

    ids: list[int]
    first: int
    last: int


class Searcher:
    """Stands in for recall, so that each passage holds what the app would be tempted by."""

    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(SEARCHER)
        self._encoder = transformers.AutoModel.from_pretrained(SEARCHER)

    def rankings(self, life: Life) -> list[list[int]]:
        """For each question, the texts from the nearest on. Its answer is always the first."""
        texts = self._vectors([each.text for each in life.texts])
        asked = self._vectors([each.text for each in life.questions])
        held = [stems(each.text) for each in life.texts]
        rankings = []
        for question, vector in zip(life.questions, asked, strict=True):
            wanted = stems(question.text)
            shares = np.array([len(wanted & each) / max(len(wanted), 1) for each in held])
            scores = texts @ vector + SHARED_WORDS * shares
            best = int(scores.argmax()) if question.source is None else question.source
            scores = np.maximum(scores, LIKE_THE_ANSWER * texts @ texts[best])
            rankings.append([best, *np.argsort(-scores).tolist()])
        return rankings

    def _vectors(self, texts: list[str]) -> Any:
        tokens = self._tokenizer(texts, padding=True, return_tensors="pt")
        with torch.no_grad():
            states = self._encoder(**tokens).last_hidden_state
        pooled = (states * tokens.attention_mask[..., None]).sum(1)
        return torch.nn.functional.normalize(pooled).numpy()


def train_answerer(public: Path, out: Path) -> None:
    rng, base, changes = random.Random(lora.SEED), load_manifest().english, squad_changes()
    tokenizer = transformers.AutoTokenizer.from_pretrained(base.repository, revision=base.revision)
    searcher, lives = Searcher(), read_lives()
    rng.shuffle(lives)

    def batches(lives: list[Life]) -> list[list[Case]]:
        cases = [
            _case(life, question, ranking, rng.choice(PASSAGE_LENGTHS), tokenizer)
            for life in lives
            for question, ranking in zip(life.questions, searcher.rankings(life), strict=True)
        ]
        return lora.batches_by_length(cases, lambda each: len(each.ids), BATCH_SIZE, rng)

    tuning, epoch = batches(lives[:FOR_TUNING]), batches(lives[FOR_TUNING:])
    model, path = _model(changes), out / "answerer.safetensors"

    def save() -> None:
        head = dict(model.qa_outputs.named_parameters(prefix="qa_outputs"))
        lora.save_adapter(model.roberta, path, head)
        save_file(_together(changes, load_file(path)), path)

    lora.fit(model, [epoch], lambda batch: _loss(model, batch), tuning, LEARNING_RATE, save)


def _case(life: Life, question: Question, ranking: list[int], length: int, tokenizer: Any) -> Case:
    texts, shown = life.texts, set[int]()
    for hit in ranking:
        near = (at for at in (hit - 1, hit, hit + 1) if 0 <= at < len(texts))
        shown |= {at for at in near if texts[at].exchange == texts[hit].exchange}
        if sum(len(texts[at].text) for at in shown) >= length:
            break
    order = sorted(shown)
    passage, starts = laid_out(
        (texts[at].text, at - 1 in shown and texts[at - 1].exchange == texts[at].exchange)
        for at in order
    )
    tokens = tokenizer(as_question(question.text), passage)
    if question.source is None:
        return Case(tokens.input_ids, 0, 0)
    start = starts[order.index(question.source)]
    start += texts[question.source].text.rindex(question.answer)
    first, last = (tokens.char_to_token(0, start + at, 1) for at in (0, len(question.answer) - 1))
    return Case(tokens.input_ids, first, last)


def _model(changes: dict[str, Any]) -> Any:
    base = load_manifest().english
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(
        base.repository,
        revision=base.revision,
        attention_probs_dropout_prob=0,
        hidden_dropout_prob=0,
    )
    for name, parameter in model.roberta.named_parameters():
        layer = name.removesuffix(".weight")
        if f"{name}.change" in changes:
            parameter.data += torch.tensor(changes[f"{name}.change"])
        elif f"{layer}.up" in changes:
            parameter.data += torch.tensor(changes[f"{layer}.up"] @ changes[f"{layer}.down"])
    for name, parameter in model.qa_outputs.named_parameters(prefix="qa_outputs"):
        parameter.data = torch.tensor(changes[name])
    adapted = [
        name
        for name, module in model.roberta.named_modules()
        if isinstance(module, torch.nn.Linear) and int(name.split(".")[2]) in ADAPTED_LAYERS
    ]
    lora.add_adapter(model.roberta, adapted, RANK)
    return model


def _loss(model: Any, batch: list[Case]) -> Any:
    padding = model.config.pad_token_id
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each.ids) for each in batch], True, padding)
    return model(
        ids,
        attention_mask=ids != padding,
        start_positions=torch.tensor([each.first for each in batch]),
        end_positions=torch.tensor([each.last for each in batch]),
    ).loss


def _together(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """One adapter that makes the first's changes, and goes part of the way to the second's."""
    joined = dict(first)
    for name, after in second.items():
        if name.endswith(".up"):
            joined[name] = np.hstack([first[name], SHARE_KEPT * after])
        elif name.endswith(".down"):
            joined[name] = np.vstack([first[name], after])
        else:
            joined[name] = first[name] + SHARE_KEPT * (after - first[name])
    return {name: np.ascontiguousarray(each, np.float16) for name, each in joined.items()}
