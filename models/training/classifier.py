"""Teaches an encoder, and a linear head for each question, to read a message in its context."""

import random
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from companion.core.domain.classification import ENGLISH
from companion.local.manifest import BaseModel, load_manifest
from companion.reflex.heads import HEADS
from companion.reflex.tokens import Tokenizer, Tokens, xlm_r_encoding
from models.training import lora
from models.training.examples import Example
from models.training.language import train_language_head
from models.training.mixture import DRAWN_IN_ENGLISH, DRAWN_IN_ENGLISH_AGAIN, Mixture

EPOCHS = 3
LEARNING_RATE = 1e-3
LATER_STAGES = {
    Mixture.care_epoch: 7e-4,
    Mixture.request_epoch: 4e-4,
    Mixture.last_steps: 3e-4,
    Mixture.foreign_epoch: 4e-4,
    Mixture.foreign_chat_epoch: 4e-4,
}
ENGLISH_RATES = (6e-4, 3e-4, 4e-4)  # of each epoch
LAST_EPOCH_KEPT = 0.65  # with all of it, the encoder hears sadness in too much
SMOOTHING = 0.01
WEIGHTS = {"care": 2.0, "identity": 0.5, "followup": 0.5}

Batch = list[tuple[Tokens, Example]]


class Model(torch.nn.Module):  # type: ignore[misc]
    """The same arithmetic as `companion.reflex.encoder`."""

    def __init__(self, base: BaseModel, adapted_layers: range, rank: int, batch_size: int) -> None:
        """The layers below `adapted_layers` are frozen, and those above are dropped."""
        super().__init__()
        self._first_adapted, self._batch_size = adapted_layers.start, batch_size
        self.tokenizer = _tokenizer(base)
        self.encoder = transformers.AutoModel.from_pretrained(
            base.repository,
            revision=base.revision,
            num_hidden_layers=adapted_layers.stop,
            add_pooling_layer=False,
            attn_implementation="eager",  # twice as fast as the default, for short texts on a CPU
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=0,
        )
        adapted = [
            name
            for name, module in self.encoder.named_modules()
            if isinstance(module, torch.nn.Linear) and int(name.split(".")[2]) in adapted_layers
        ]
        lora.add_adapter(self.encoder, adapted, rank)
        width = 2 * self.encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict({n: torch.nn.Linear(width, len(HEADS[n])) for n in HEADS})
        # Added to the context's tokens above the frozen layers, to tell them from the message's.
        self.context_mark = torch.nn.Parameter(0.1 * torch.randn(width // 2))
        self.centre = torch.zeros(width)

    def centre_on(self, batches: list[Batch]) -> None:
        """A few of RoBERTa's features are huge in every text, and would swamp the heads' steps."""
        with torch.no_grad():
            features = [self.features([tokens for tokens, _ in batch]) for batch in batches]
        self.centre = torch.cat(features).mean(0)

    def forward(self, batch: list[Tokens]) -> dict[str, Any]:
        features = self.features(batch) - self.centre
        return {name: head(features) for name, head in self.heads.items()}

    def features(self, batch: list[Tokens]) -> Any:
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in batch], True)
        places = torch.arange(ids.shape[1])
        is_token = places < torch.tensor([[len(row.ids)] for row in batch])
        is_message = (places < torch.tensor([[row.message_length] for row in batch]))[..., None]
        mask = (~is_token * -1e9)[:, None, None]
        states = self.encoder.embeddings(input_ids=ids)
        for number, layer in enumerate(self.encoder.encoder.layer):
            if number == self._first_adapted:
                states = states + ~is_message * self.context_mark
            states = layer(states, mask)
        mean = (states * is_message).sum(1) / is_message.sum(1)
        highest = states.masked_fill(~is_message, -torch.inf).amax(1)
        return torch.cat([mean, highest], -1)

    def loss(self, batch: Batch) -> Any:
        logits, examples = self([tokens for tokens, _ in batch]), [each for _, each in batch]
        return sum(WEIGHTS.get(n, 1) * _head_loss(n, logits[n], examples) for n in HEADS)

    def batches(self, examples: list[Example], rng: random.Random) -> list[Batch]:
        rows = [(self.tokenizer.whole(each.message, each.context), each) for each in examples]
        return lora.batches_by_length(rows, lambda row: len(row[0].ids), self._batch_size, rng)

    def save(self, path: Path, others: dict[str, Any]) -> None:
        tensors = {f"encoder.layer.{self._first_adapted}.context_mark": self.context_mark}
        for name, head in self.heads.items():
            tensors[f"heads.{name}.weight"] = head.weight
            tensors[f"heads.{name}.bias"] = head.bias - head.weight @ self.centre
        lora.save_adapter(self.encoder, path, tensors | others)


def train_english(public: Path, out: Path) -> None:
    rng, mixture = random.Random(lora.SEED), Mixture(public)
    model = Model(load_manifest().english, range(3, 9), rank=16, batch_size=20)
    drawn = [mixture.english_epoch(e, rng) for e in (DRAWN_IN_ENGLISH, DRAWN_IN_ENGLISH_AGAIN)]
    epochs = [model.batches(each, rng) for each in (*drawn, mixture.untidy_epoch(rng))]
    kept = [each for pool in mixture.tuning.values() for each in pool if each.language == ENGLISH]
    model.centre_on(epochs[0][:20])

    def save() -> None:
        model.save(out / "english.safetensors", {})

    trained = [each for each in model.parameters() if each.requires_grad]
    for epoch, rate in zip(epochs, ENGLISH_RATES, strict=True):
        before = [each.detach().clone() for each in trained]
        lora.fit(model, [epoch], model.loss, model.batches(kept, rng), rate, save)
    for last, previous in zip(trained, before, strict=True):
        last.data.lerp_(previous, 1 - LAST_EPOCH_KEPT)
    save()


def train_multilingual(public: Path, out: Path) -> None:
    rng, mixture = random.Random(lora.SEED), Mixture(public)
    model = Model(load_manifest().multilingual, range(4, 12), rank=32, batch_size=32)
    table = model.encoder.embeddings.word_embeddings.weight
    language_head = train_language_head(mixture, model.tokenizer, table, rng)
    epochs = [model.batches(mixture.epoch(rng), rng) for _ in range(EPOCHS)]
    tuning = model.batches([each for pool in mixture.tuning.values() for each in pool], rng)

    def save() -> None:
        model.save(out / "multilingual.safetensors", language_head)

    lora.fit(model, epochs, model.loss, tuning, LEARNING_RATE, save)
    trained = [each for each in model.parameters() if each.requires_grad]
    for draw, rate in LATER_STAGES.items():
        before = [each.detach().clone() for each in trained]
        lora.fit(model, [model.batches(draw(mixture, rng), rng)], model.loss, tuning, rate, save)
    for last, previous in zip(trained, before, strict=True):  # their mean errs less than either
        last.data.lerp_(previous, 0.5)
    save()


def _tokenizer(base: BaseModel) -> Tokenizer:
    vocabulary = Path(hf_hub_download(base.repository, base.tokenizer, revision=base.revision))
    if vocabulary.suffix == ".model":
        return Tokenizer(xlm_r_encoding(vocabulary))
    # transformers needs an older `tokenizers` than the app's, with another interface.
    pieces = transformers.AutoTokenizer.from_pretrained(base.repository, revision=base.revision)
    return Tokenizer(lambda text: pieces.encode(text, add_special_tokens=False))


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
