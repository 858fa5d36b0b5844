"""Sentence scores from a causal Hugging Face model.

A sentence's candidates share their beginnings, so they are packed into one prefix tree in which each token attends only
to its ancestors. That and bfloat16 are each used only if a probe shows that this model gives the same scores with it.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import torch
from transformers import PretrainedConfig

from simplifier.backends import pretrained
from simplifier.backends.precision import has_fast_bfloat16
from simplifier.backends.revision import revision_of

# Bounds the memory of one pass, which holds a row of logits for each token.
MAX_TOKENS_PER_PASS = 512
_PROBE = ("She has had a heart attack.", "She has had myocardial infarctions before.", "No pain.")
_PACKING_TOLERANCE, _BFLOAT16_TOLERANCE = 1e-3, 0.1


def _has_a_short_window(config: PretrainedConfig) -> bool:
    """Return whether some layer attends only to the last few tokens, as in GPT-Neo or Mistral.

    Such a layer counts places in the packed row, or loses its window to our mask. The probe is too short to show it.
    """
    settings = config.get_text_config().to_dict()
    sizes = [size for name, size in settings.items() if "window" in name or name == "attention_chunk_size"]
    return any(type(size) is int and 0 < size < MAX_TOKENS_PER_PASS for size in sizes)


class CausalModel:
    """Scores sentences with a left-to-right model. `pack` and `bfloat16` allow the two ways of doing it faster."""

    def __init__(self, name: str, *, pack: bool = True, bfloat16: bool = True) -> None:
        self.tokenizer, self.network = pretrained.load(name, encoder_decoder=False)
        self.revision = revision_of(name)
        self._start = pretrained.start_symbol(self.tokenizer)
        self.packs = False
        exact = self.mean_log_probs(_PROBE)
        if pack and not _has_a_short_window(self.network.config):
            self.packs = True  # The probe must run packed.
            self.packs = self._agrees(exact, _PACKING_TOLERANCE)
        if bfloat16 and has_fast_bfloat16():
            self._halve_precision()
            if not self._agrees(exact, _BFLOAT16_TOLERANCE):
                self.network = pretrained.load(name)[1]

    def _agrees(self, exact: list[float], tolerance: float) -> bool:
        """Return whether the model, as it is now set up, gives the probe its exact scores within the tolerance."""
        try:
            scores = self.mean_log_probs(_PROBE)
        except (RuntimeError, ValueError, TypeError, IndexError):  # Older architectures take no such mask.
            return False
        return all(abs(score - expected) < tolerance for score, expected in zip(scores, exact, strict=True))

    @torch.no_grad()
    def _halve_precision(self) -> None:
        # GPT-2's logits all lie near -100, where bfloat16 has steps of 0.5. Subtracting the mean row from the output
        # weights brings them near zero and changes no probability.
        head = deepcopy(self.network.get_output_embeddings())
        head.weight -= head.weight.mean(0)
        self.network.set_output_embeddings(head)
        self.network.to(torch.bfloat16)

    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]:
        """Return, for each sentence, the mean log probability of its tokens."""
        return [scores.mean().item() for scores in self._token_log_probs(sentences)]

    def log_probs(self, sentences: Sequence[str]) -> list[float]:
        """Return the log probability of each whole sentence."""
        return [scores.sum().item() for scores in self._token_log_probs(sentences)]

    @torch.inference_mode()
    def _token_log_probs(self, sentences: Sequence[str]) -> list[torch.Tensor]:
        limit = min(pretrained.context_length(self.network), MAX_TOKENS_PER_PASS) - 1
        encoded = self.tokenizer(list(sentences), add_special_tokens=False, return_attention_mask=False)["input_ids"]
        rows = [[self._start, *ids[:limit]] for ids in encoded]
        score_rows = self._packed if self.packs else self._padded
        return [scores for group in _passes(rows) for scores in score_rows(group)]

    def _padded(self, rows: list[list[int]]) -> list[torch.Tensor]:
        """Return the log probability of each row's tokens, from an ordinary padded batch."""
        # Padding follows the text, where a causal model never looks, so it needs no attention mask.
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
        tokens = tokens.to(self.network.device)
        log_probs = self.network(tokens[:, :-1]).logits.float().log_softmax(2).gather(2, tokens[:, 1:, None])
        return [scores[: len(row) - 1, 0] for scores, row in zip(log_probs, rows, strict=True)]

    def _packed(self, rows: list[list[int]]) -> list[torch.Tensor]:
        """Return the log probability of each row's tokens, from one prefix tree of all the rows."""
        nodes: dict[tuple[int, int], int] = {}
        paths = []
        for row in rows:
            path = [-1]
            for token in row[:-1]:  # Nothing is predicted from the last token.
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            paths.append(path[1:])
        device, dtype = self.network.device, self.network.dtype
        sees = torch.zeros(len(nodes), len(nodes), dtype=torch.bool)
        for path in map(torch.tensor, paths):
            sees[path[:, None], path] = torch.ones(len(path), len(path), dtype=torch.bool).tril()
        logits = self.network(
            torch.tensor([[token for _, token in nodes]], device=device),
            position_ids=(sees.sum(1) - 1)[None].to(device),
            attention_mask=torch.zeros(sees.shape, dtype=dtype)
            .masked_fill(~sees, torch.finfo(dtype).min)[None, None]
            .to(device),
            use_cache=False,
        ).logits[0]
        log_probs = logits.log_softmax(1, dtype=torch.float32)
        return [log_probs[path, row[1:]] for path, row in zip(paths, rows, strict=True)]


def _passes(rows: list[list[int]]) -> Iterator[list[list[int]]]:
    """Yield the rows in groups that each fit one pass through the model."""
    group: list[list[int]] = []
    for row in rows:
        if group and sum(map(len, group)) + len(row) > MAX_TOKENS_PER_PASS:
            yield group
            group = []
        group.append(row)
    yield group
