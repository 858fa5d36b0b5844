"""The usual way to rank: each span's candidates as one padded float32 batch through transformers."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from simplifier.edits import Candidate
from simplifier.ranking import Choice, Ranker


class UsualRanker(Ranker):
    def __init__(self, name: str) -> None:
        self.tokenizer, self.network = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
        self.tokenizer.pad_token = self.tokenizer.eos_token

    def rank(self, choices: Sequence[Choice], alpha: float) -> list[list[Candidate]]:
        return [self._one(choice, alpha) for choice in choices]

    @torch.inference_mode()
    def _one(self, choice: Choice, alpha: float) -> list[Candidate]:
        sentences = [self.tokenizer.bos_token + choice.sentence(written) for written in choice.wf]
        batch = self.tokenizer(sentences, padding=True, return_tensors="pt")
        log_probs = self.network(**batch).logits[:, :-1].log_softmax(2).gather(2, batch.input_ids[:, 1:, None])[..., 0]
        mask = batch.attention_mask[:, 1:]
        means = ((log_probs * mask).sum(1) / mask.sum(1)).tolist()
        scored = [
            Candidate(written, wf, lm, alpha * lm + (1 - alpha) * wf)
            for (written, wf), lm in zip(choice.wf.items(), means, strict=True)
        ]
        return sorted(scored, key=lambda candidate: -(candidate.score or 0))
