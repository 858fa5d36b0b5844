"""Whether one text follows from another, by a model that was trained for natural language inference.

Pairs are batched by their number of tokens, and computed in bfloat16 or int8 where the machine is fast at it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from simplifier.backends import pretrained
from simplifier.backends.precision import has_fast_bfloat16, has_fast_int8, to_int8
from simplifier.backends.revision import revision_of
from simplifier.errors import InputError, UnavailableError

LABELS = ("entailment", "neutral", "contradiction")
TOKENS_PER_BATCH = 768
MAX_TOKENS = 512


class Inference(NamedTuple):
    """What the model makes of one premise and one hypothesis."""

    odds: np.ndarray
    """The logarithm of the probability of each of LABELS."""
    offsets: np.ndarray
    """The start and end of each token of the hypothesis."""
    states: np.ndarray
    """The model's hidden states for each of those tokens, with the layers that were asked for side by side."""


class EntailmentModel:
    """A Hugging Face model, by name or folder, that has the three LABELS. With `exact` it computes in float32."""

    def __init__(self, name: str, *, exact: bool = False) -> None:
        in_bfloat16 = not exact and has_fast_bfloat16()
        self.tokenizer, self.network = _open(name, torch.bfloat16 if in_bfloat16 else torch.float32)
        self.revision, self.precision = revision_of(name), "bfloat16" if in_bfloat16 else "float32"
        places = {label.lower(): place for place, label in self.network.config.id2label.items()}
        if set(places) != set(LABELS):
            raise InputError(f"{name} is not an entailment model: its labels are not {', '.join(LABELS)}.")
        self._order = [places[label] for label in LABELS]
        self.signature = list(self.network.parameters())[-2].detach().flatten()[:8].float().cpu().numpy()
        """A few weights of the last layer, by which the model can be known under any name or folder."""
        if self.network.config.model_type != "deberta-v2":
            return
        for layer in self.network.deberta.encoder.layer:
            layer.attention.self.register_forward_pre_hook(_keep_only_near_distances, with_kwargs=True)
        if not exact and not in_bfloat16 and has_fast_int8():
            to_int8(self.network.deberta.encoder)
            self.precision = "int8"

    def infer(self, pairs: Sequence[tuple[str, str]], layers: Sequence[int] = (-1,)) -> Iterator[tuple[int, Inference]]:
        """Yield the index of each (premise, hypothesis) with its Inference, the longest pair first.

        A pair of more than MAX_TOKENS tokens loses the end of its longer text.
        """
        if not pairs:
            return
        encoded = self.tokenizer(*map(list, zip(*pairs, strict=True)), truncation=True, max_length=MAX_TOKENS)
        waiting = sorted(range(len(pairs)), key=lambda index: len(encoded[index]))
        while waiting:
            size = max(TOKENS_PER_BATCH // len(encoded[waiting[-1]]), 1)
            batch, waiting[-size:] = waiting[-size:], []
            inputs = self.tokenizer.pad(
                {name: [rows[index] for index in batch] for name, rows in encoded.items()},
                padding_side="right",
                return_tensors="pt",
            )
            with torch.inference_mode():
                outputs = self.network(**inputs.to(self.network.device), output_hidden_states=True)
                odds = outputs.logits.float().log_softmax(1)[:, self._order].cpu().numpy()
                states = torch.cat([outputs.hidden_states[layer] for layer in layers], 2).float().cpu().numpy()
            for row, index in enumerate(batch):
                tokens = np.flatnonzero([text == 1 for text in encoded[index].sequence_ids])
                yield index, Inference(odds[row], np.array(encoded[index].offsets)[tokens], states[row, tokens])


def _open(name: str, precision: torch.dtype) -> tuple[Any, Any]:
    """Return the tokenizer and the network of this name or folder."""
    pretrained.quieten()
    # A model's own code is never run.
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=False, dtype=precision)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"The entailment model {name} could not be downloaded or opened. Check its name and the connection to "
            "huggingface.co and run this again, or copy the model's folder to this machine and give its path in "
            f"LAYMAKER_FACT_MODEL. ({str(error).splitlines()[0]})"
        ) from error
    return tokenizer, network.to(pretrained.device())


def _keep_only_near_distances(attention: Any, args: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Hand a DeBERTa attention layer the embeddings of only those distances that occur in the batch.

    transformers scores each token against all 512 distances and then picks the few that occur. For a pair of sentences
    that is a third of the work, and the result is the same without it.
    """
    table = named.get("rel_embeddings")
    if table is None:
        return args, named
    middle = len(table) // 2
    attention.pos_ebd_size = reach = min(args[0].shape[1], middle)
    return args, named | {"rel_embeddings": table[middle - reach : middle + reach]}
