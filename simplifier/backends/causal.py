"""Sentence scores from a causal Hugging Face model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from simplifier.errors import UnavailableError


class CausalModel:
    def __init__(self, name: str) -> None:
        logging.set_verbosity_error()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.network = AutoModelForCausalLM.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise UnavailableError(
                f"The language model {name} could not be downloaded or opened. Check the connection to huggingface.co "
                "and run this again, or copy the model's folder to this machine and set LAYMAKER_MODEL to its path. "
                f"({str(error).splitlines()[0]})"
            ) from error
        self.revision = _revision(name)
        start = self.tokenizer.bos_token_id
        self.start_symbol = self.tokenizer.eos_token_id if start is None else start

    @torch.inference_mode()
    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]:
        """For each sentence, the mean over its tokens of ln P(token | start symbol, earlier tokens)."""
        encoded = self.tokenizer(
            list(sentences),
            add_special_tokens=False,
            truncation=True,
            max_length=self.network.config.max_position_embeddings - 1,
        )["input_ids"]
        rows = [torch.tensor([self.start_symbol, *ids]) for ids in encoded]
        # Padding follows the text, where a causal model never looks, so it needs no attention mask.
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self.start_symbol)
        logits = self.network(tokens[:, :-1], use_cache=False).logits
        log_probs = logits.gather(2, tokens[:, 1:, None])[..., 0] - logits.logsumexp(2)
        return [row[: len(ids)].mean().item() for row, ids in zip(log_probs, encoded, strict=True)]


def _revision(name: str) -> str | None:
    """The hub commit that was loaded, which names its folder in the cache. A local folder has none."""
    config = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


@lru_cache(maxsize=1)
def load_causal_model(name: str) -> CausalModel:
    return CausalModel(name)
