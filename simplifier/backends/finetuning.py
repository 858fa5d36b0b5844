"""Fine-tune a causal model on text, or an encoder-decoder on pairs, with checkpoints to resume from."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from simplifier.backends import pretrained
from simplifier.backends.precision import has_fast_bfloat16

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 120
MAX_TOKENS = 128
TASK_PREFIX = "simplify: "
_IGNORED = -100

Progress = Callable[[int, int, float], None]
"""Called with the steps done, the steps in all and the last step's loss."""


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train."""

    epochs: int
    batch_size: int
    learning_rate: float
    max_steps: int | None = None
    seed: int = 0


def finetune(
    base: str, texts: Sequence[str], targets: Sequence[str] | None, folder: Path, schedule: Schedule, progress: Progress
) -> None:
    """Fine-tune the model `base` and save it in `folder`, going on from the checkpoint there if it has one.

    Without `targets` the model learns to continue `texts`; with them, to rewrite each text as its target.
    """
    tokenizer, network = pretrained.load(base, encoder_decoder=targets is not None)
    if targets is None:
        limit, start = min(MAX_TOKENS, pretrained.context_length(network)), pretrained.start_symbol(tokenizer)
        inputs = labels = [[start, *ids][:limit] for ids in tokenizer(list(texts), add_special_tokens=False).input_ids]
    else:
        network.config.laymaker_prefix = TASK_PREFIX
        inputs, labels = (
            tokenizer(column, truncation=True, max_length=MAX_TOKENS).input_ids
            for column in ([TASK_PREFIX + text for text in texts], list(targets))
        )
    batches = _batches([len(row) for row in inputs], schedule)
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    done = _restore(folder / CHECKPOINT, network, optimizer)
    network.train()
    saved_at = time.monotonic()
    for step in range(done, len(batches)):
        # Dropout and the learning rate depend on the step alone, so a resumed run ends with the same weights.
        torch.manual_seed(schedule.seed + step)
        warm_up = min((step + 1) / math.ceil(len(batches) / 20), 1)
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * warm_up * (1 - step / len(batches))
        loss = _step(network, optimizer, [inputs[i] for i in batches[step]], [labels[i] for i in batches[step]])
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            _save(folder / CHECKPOINT, network, optimizer, step + 1)
            saved_at = time.monotonic()
        progress(step + 1, len(batches), loss)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _batches(lengths: list[int], schedule: Schedule) -> list[list[int]]:
    """Return the examples' numbers for each step.

    Examples of like length go together, since padding costs as much as text.
    """
    chance, batches = random.Random(schedule.seed), []
    for _ in range(schedule.epochs):
        order = sorted(range(len(lengths)), key=lambda i: lengths[i] + 4 * chance.random())
        epoch = [order[i : i + schedule.batch_size] for i in range(0, len(order), schedule.batch_size)]
        batches += chance.sample(epoch, len(epoch))
    return batches[: schedule.max_steps]


def _step(network: Any, optimizer: Any, inputs: list[list[int]], labels: list[list[int]]) -> float:
    """Train on one batch, and return its loss."""

    def padded(rows: list[list[int]], value: int) -> torch.Tensor:
        tensors = list(map(torch.tensor, rows))
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value).to(network.device)

    mask = padded([[1] * len(row) for row in inputs], 0)
    with torch.autocast(network.device.type, torch.bfloat16, enabled=has_fast_bfloat16()):
        loss = network(input_ids=padded(inputs, 0), attention_mask=mask, labels=padded(labels, _IGNORED)).loss
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


def _save(path: Path, network: Any, optimizer: Any, done: int) -> None:
    draft = path.with_suffix(".part")
    torch.save({"network": network.state_dict(), "optimizer": optimizer.state_dict(), "done": done}, draft)
    draft.replace(path)


def _restore(path: Path, network: Any, optimizer: Any) -> int:
    """Load the checkpoint if there is one, and return how many steps are done."""
    if not path.exists():
        return 0
    state = torch.load(path, map_location=network.device, weights_only=True)
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return state["done"]
