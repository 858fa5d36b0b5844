"""Sentence embeddings from any sentence-transformers model.

Sentences are batched by their number of tokens, and a repeated one is encoded once. int8 or bfloat16 is used where the
processor is fast at it and a probe shows that this model gives the same vectors with it.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from simplifier.backends import pretrained
from simplifier.backends.precision import has_fast_bfloat16, has_fast_int8, to_int8
from simplifier.backends.revision import revision_of
from simplifier.errors import UnavailableError

TOKENS_PER_BATCH = 1024
REMEMBERED_SENTENCES = 20_000
_LEAST_AGREEMENT = 0.99
# The probe's sentences are model-written, and no two of them say the same.
_PROBE = (
    "The tumour was removed under general anaesthesia.",
    "Keep the tablets away from children.",
    "Half of the participants were older than 65 years.",
    "A cough that lasts for weeks should be checked.",
    "No conduzca si nota sueño o mareo.",
    "La biopsia mostró una inflamación crónica del hígado.",
)


def _fastest_precision() -> tuple[str, Callable[[Any], object]] | None:
    """Return the name of this machine's fastest precision and a function that converts to it, or None for float32."""
    if has_fast_int8():
        return "int8", to_int8
    return ("bfloat16", lambda network: network.to(torch.bfloat16)) if has_fast_bfloat16() else None


def open_network(name: str) -> Any:
    """Return the sentence-transformers model of this name or folder, in float32."""
    pretrained.quieten()
    try:
        # A model's own code is never run.
        return SentenceTransformer(name, device=str(pretrained.device()), trust_remote_code=False).float()
    except (OSError, ValueError, ImportError) as error:
        raise UnavailableError(
            f"The sentence encoder {name} could not be downloaded or opened. Check its name and the connection to "
            "huggingface.co and run this again, or copy the model's folder to this machine and name that folder. "
            f"({str(error).splitlines()[0]})"
        ) from error


class SentenceEncoder:
    """Turns sentences into vectors, and remembers the latest. With `exact` it always computes in float32."""

    def __init__(self, name: str, *, exact: bool = False) -> None:
        self.network, self.precision = open_network(name), "float32"
        self.revision = revision_of(name)
        self.remembered: OrderedDict[str, np.ndarray] = OrderedDict()
        probe = self._embed(_PROBE)
        self.unrelated = float((probe @ probe.T)[np.triu_indices(len(probe), 1)].mean())
        """The cosine that this model gives to sentences with nothing in common but medicine."""
        if not exact and (fastest := _fastest_precision()):
            precision, convert = fastest
            if self._agrees(convert, probe):
                self.precision = precision
            else:
                self.network = open_network(name)

    def _agrees(self, convert: Callable[[Any], object], exact: np.ndarray) -> bool:
        """Convert the network, and return whether it still gives the probe nearly its exact vectors."""
        try:
            convert(self.network)
            return bool((self._embed(_PROBE) * exact).sum(1).min() > _LEAST_AGREEMENT)
        except (RuntimeError, ValueError, TypeError, AttributeError):  # Some architectures read a layer's weights.
            return False

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each sentence. There must be at least one."""
        new = [each for each in dict.fromkeys(sentences) if each not in self.remembered]
        for batch in self._batches(new):
            self.remembered.update(zip(batch, map(np.copy, self._embed(batch)), strict=True))
        vectors = np.stack([self.remembered[each] for each in sentences])
        for each in sentences:
            self.remembered.move_to_end(each)
        while len(self.remembered) > REMEMBERED_SENTENCES:
            self.remembered.popitem(last=False)
        return vectors

    def _batches(self, sentences: list[str]) -> Iterator[list[str]]:
        """Yield batches of sentences of like length, each of about TOKENS_PER_BATCH tokens."""
        ordered = sorted(((self._tokens(each), each) for each in sentences), reverse=True)
        start = 0
        while start < len(ordered):
            size = max(TOKENS_PER_BATCH // ordered[start][0], 1)
            yield [sentence for _, sentence in ordered[start : start + size]]
            start += size

    def _tokens(self, sentence: str) -> int:
        return max(min(len(self.network.tokenizer.encode(sentence)), self.network.max_seq_length or 512), 1)

    def _embed(self, batch: Sequence[str]) -> np.ndarray:
        vectors = self.network.encode(
            list(batch), batch_size=len(batch), convert_to_tensor=True, show_progress_bar=False
        )
        return torch.nn.functional.normalize(vectors.float()).cpu().numpy()
