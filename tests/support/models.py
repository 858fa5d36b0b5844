"""Language models that are small enough to build in a test."""

import torch
import transformers

from simplifier.config import DEFAULT_MODEL


def untrained(folder, config, tokenizer=DEFAULT_MODEL):
    """Save a tiny model of a real architecture, with random weights, and return its folder."""
    torch.manual_seed(0)
    kind = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    kind.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return str(folder)
