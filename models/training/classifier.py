"""Teaches the encoder, and a linear head for each question, to read a message in its context."""

import random
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from companion.local.manifest import load_manifest
from companion.reflex.heads import HEADS
from companion.reflex.tokens import Tokenizer, Tokens
from models.training import lora
from models.training.examples import Example
from models.training.language import train_language_head
from models.training.mixture import Mixture

RANK = 32
FROZEN_LAYERS = 4
EPOCHS = 3
BATCH = 32
LEARNING_RATE = 1e-3
LATER_STAGES = {Mixture.care_epoch: 7e-4, Mixture.request_epoch: 4e-4, Mixture.last_steps: 3e-4}
SMOOTHING = 0.01
WEIGHTS = {"care": 2.0, "identity": 0.5, "followup": 0.5}

Batch = list[tuple[Tokens, Example]]


class Model(torch.nn.Module):  # type: ignore[misc]
    """The same arithmetic as `companion.reflex.scorer`."""

    def __init__(self) -> None:
        super().__init__()
        base = load_manifest().classifier
        vocabulary = hf_hub_download(base.repository, base.tokenizer, revision=base.revision)
        self.tokenizer = Tokenizer(Path(vocabulary))
        self.encoder = transformers.AutoModel.from_pretrained(
            base.repository,
            revision=base.revision,
            add_pooling_layer=False,
            attn_implementation="eager",  # twice as fast as the default, for short texts on a CPU
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=0,
        )
        adapted = [
            name
            for name, module in self.encoder.named_modules()
            if isinstance(module, torch.nn.Linear) and int(name.split(".")[2]) >= FROZEN_LAYERS
        ]
        lora.add_adapter(self.encoder, adapted, RANK)
        width = 2 * self.encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict({n: torch.nn.Linear(width, len(HEADS[n])) for n in HEADS})
        # Added to the context's tokens above the frozen layers, to tell them from the message's.
        self.context_mark = torch.nn.Parameter(0.1 * torch.randn(width // 2))

    def forward(self, batch: list[Tokens]) -> dict[str, Any]:
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in batch], True)
        places = torch.arange(ids.shape[1])
        is_token = places < torch.tensor([[len(row.ids)] for row in batch])
        is_message = (places < torch.tensor([[row.message_length] for row in batch]))[..., None]
        mask = (~is_token * -1e9)[:, None, None]
        states = self.encoder.embeddings(input_ids=ids)
        for number, layer in enumerate(self.encoder.encoder.layer):
            if number == FROZEN_LAYERS:
                states = states + ~is_message * self.context_mark
            states = layer(states, mask)
        mean = (states * is_message).sum(1) / is_message.sum(1)
        highest = states.masked_fill(~is_message, -torch.inf).amax(1)
        return {name: head(torch.cat([mean, highest], -1)) for name, head in self.heads.items()}

    def loss(self, batch: Batch) -> Any:
        logits, examples = self([tokens for tokens, _ in batch]), [each for _, each in batch]
        return sum(WEIGHTS.get(n, 1) * _head_loss(n, logits[n], examples) for n in HEADS)

    def batches(self, examples: list[Example], rng: random.Random) -> list[Batch]:
        rows = [(self.tokenizer.whole(each.message, each.context), each) for each in examples]
        return lora.batches_by_length(rows, lambda row: len(row[0].ids), BATCH, rng)

    def save(self, path: Path, language_head: dict[str, Any]) -> None:
        extra = dict(self.heads.state_dict(prefix="heads."))
        extra[f"encoder.layer.{FROZEN_LAYERS}.context_mark"] = self.context_mark
        lora.save_adapter(self.encoder, path, extra | language_head)


def train_classifier(public: Path, out: Path) -> None:
    rng, model, mixture = random.Random(lora.SEED), Model(), Mixture(public)
    table = model.encoder.embeddings.word_embeddings.weight
    language_head = train_language_head(mixture, model.tokenizer, table, rng)
    epochs = [model.batches(mixture.epoch(rng), rng) for _ in range(EPOCHS)]
    tuning = model.batches([each for pool in mixture.tuning.values() for each in pool], rng)

    def save() -> None:
        model.save(out / "classifier.safetensors", language_head)

    lora.fit(model, epochs, model.loss, tuning, LEARNING_RATE, save)
    for draw, rate in LATER_STAGES.items():
        lora.fit(model, [model.batches(draw(mixture, rng), rng)], model.loss, tuning, rate, save)


def _head_loss(name: str, logits: Any, batch: list[Example]) -> Any:
    """Rewards probability on any right label. A head that an example is silent on costs nothing."""
    labels = HEADS[name]
    known = torch.tensor([name in example.labels for example in batch])
    right = torch.tensor(
        [[label in example.labels.get(name, labels) for label in labels] for example in batch]
    )
    scores = logits.float().log_softmax(-1)
    missed = -scores.masked_fill(~right, -torch.inf).logsumexp(-1)
    return ((missed - SMOOTHING * scores.mean(-1)) * known).mean()
