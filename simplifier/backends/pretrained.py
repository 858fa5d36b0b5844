"""Open a Hugging Face model by name or folder."""

import sys
from typing import Any

import torch
from huggingface_hub import constants
from huggingface_hub.utils import enable_progress_bars
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import logging

from simplifier.errors import InputError, UnavailableError


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def quieten() -> None:
    """Silence transformers, except that someone at a terminal still sees how a download is going."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if sys.stderr.isatty() and not constants.HF_HUB_DISABLE_PROGRESS_BARS:
        enable_progress_bars()


def load(name: str, *, encoder_decoder: bool | None = None) -> tuple[Any, Any]:
    """Return a model's tokenizer and its network, in float32.

    `encoder_decoder` says whether an encoder-decoder or a causal model is needed. None accepts either.
    """
    quieten()
    # A model's own code is never run.
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if encoder_decoder not in (None, config.is_encoder_decoder):
            if encoder_decoder:
                raise InputError(f"{name} is a causal language model, and this needs an encoder-decoder.")
            raise InputError(f"{name} is an encoder-decoder, and this needs a causal language model.")
        if not config.is_encoder_decoder and _reads_both_ways(config):
            raise InputError(
                f"{name} is an encoder, like BERT, which sees the words that it should predict. This needs a model "
                "that reads from left to right, like GPT-2."
            )
        kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = kind.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"The language model {name} could not be downloaded or opened. Check its name and the connection to "
            "huggingface.co and run this again, or copy the model's folder to this machine and give its path as the "
            f"model or, for commands and the server, in LAYMAKER_MODEL. ({str(error).splitlines()[0]})"
        ) from error
    return tokenizer, network.to(device())


def _reads_both_ways(config: Any) -> bool:
    """Return whether the model is of BERT's family and was not made a decoder.

    transformers opens such a model as a causal one without complaint, and its scores then mean nothing.
    """
    is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not is_decoder


def context_length(network: Any) -> int:
    """Return how many tokens the network can read at once."""
    return getattr(network.config, "max_position_embeddings", None) or getattr(network.config, "n_positions", 512)


def start_symbol(tokenizer: Any) -> int:
    """Return the token that opens a sentence: the start symbol, or else the end symbol, or else the unknown word.

    GPT-1 has neither a start nor an end symbol.
    """
    return next(
        (id for id in (tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id) if id is not None), 0
    )
