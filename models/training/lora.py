"""The training loop that both models share, and the adapter file that it ends in."""

import math
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import peft
import torch
from safetensors.numpy import save_file

T = TypeVar("T")

SEED = 0
WARM_UP = 0.06


def add_adapter(model: Any, modules: list[str], rank: int) -> None:
    """Freezes the model, but for a new low-rank change to each of those modules."""
    torch.manual_seed(SEED)
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, lora_dropout=0, target_modules=modules)
    peft.inject_adapter_in_model(config, model)


def batches_by_length(
    examples: Sequence[T], length: Callable[[T], int], size: int, rng: random.Random
) -> list[list[T]]:
    """Random batches of similar length, so that little time goes on padding."""
    shuffled = rng.sample(examples, len(examples))
    batches = []
    for start in range(0, len(shuffled), size * 64):
        pool = sorted(shuffled[start : start + size * 64], key=length)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))


def fit(
    model: Any,
    epochs: Sequence[Sequence[T]],
    loss_of: Callable[[T], Any],
    tuning: Sequence[T],
    learning_rate: float,
    save: Callable[[], None],
) -> None:
    """Each epoch is a list of batches. After each, prints the tuning loss and saves."""
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=learning_rate, weight_decay=0.05, fused=True)
    steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    started = time.monotonic()
    for number, epoch in enumerate(epochs, 1):
        model.train()
        for step, batch in enumerate(epoch, 1):
            with _fast_arithmetic():
                loss = loss_of(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if step % 100 == 0:
                minutes = (time.monotonic() - started) / 60
                print(f"epoch {number}, {step}/{len(epoch)}, {minutes:.1f} min", flush=True)
        model.eval()
        with torch.no_grad(), _fast_arithmetic():
            mean = math.fsum(loss_of(batch).item() for batch in tuning) / len(tuning)
        print(f"epoch {number}: tuning loss {mean:.3f}", flush=True)
        save()


def save_adapter(model: Any, path: Path, extra: dict[str, Any] | None = None) -> None:
    """Writes the format that `companion.local.adapter` reads."""
    tensors = dict(extra or {})
    for name, module in model.named_modules():
        if isinstance(module, peft.tuners.lora.LoraLayer):
            tensors[f"{name}.down"] = module.lora_A["default"].weight
            tensors[f"{name}.up"] = module.lora_B["default"].weight * module.scaling["default"]
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.detach().half().numpy() for name, tensor in tensors.items()}, path)


def _fast_arithmetic() -> Any:
    """bfloat16 doubles the speed of a processor that has it, and cripples one that does not."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
