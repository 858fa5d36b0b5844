"""Text from an encoder-decoder or an instruction-tuned model, by greedy search so that a rerun gives the same."""

import torch

from simplifier.backends import pretrained
from simplifier.backends.revision import revision_of
from simplifier.chat.completions import without_reasoning


class Generator:
    def __init__(self, name: str) -> None:
        self.tokenizer, self.network = pretrained.load(name)
        self.revision = revision_of(name)
        self.task_prefix: str = getattr(self.network.config, "laymaker_prefix", "")

    @torch.inference_mode()
    def generate(self, prompt: str, *, as_chat: bool = False) -> str | None:
        """Return what the model writes for a prompt. `as_chat` puts it in the model's chat template, if there is one.

        Return None if the prompt and its answer can't fit the model's context, or if the answer is blank or cut off.
        """
        chats = as_chat and bool(self.tokenizer.chat_template)
        if chats:
            message = [{"role": "user", "content": prompt}]
            prompt = self.tokenizer.apply_chat_template(message, add_generation_prompt=True, tokenize=False)
        inputs = self.tokenizer(prompt, add_special_tokens=not chats, return_tensors="pt").to(self.network.device)
        length, context = inputs.input_ids.shape[1], pretrained.context_length(self.network)
        echoed = 0 if self.network.config.is_encoder_decoder else length
        if length + echoed > context:
            return None
        limit = min(2 * length + 20, context - echoed)
        tokens = self.network.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            max_new_tokens=limit,
            do_sample=False,
            num_beams=1,
        )
        written = tokens[0, echoed or 1 :]  # An encoder-decoder's output begins with its start symbol.
        if len(written) >= limit:
            return None
        return without_reasoning(self.tokenizer.decode(written, skip_special_tokens=True)) or None
