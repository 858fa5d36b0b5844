"""A causal model that is loaded when it is first asked for a score.

Importing torch and loading the model take seconds and a gigabyte, and many texts have no choice that needs it.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from simplifier.config import DEFAULT_MODEL

if TYPE_CHECKING:
    from simplifier.backends.causal import CausalModel


class DeferredModel:
    """Stands for the CausalModel of this name. One that may prove unusable is loaded at once, to say so early."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: CausalModel | None = None
        if name != DEFAULT_MODEL and not _is_causal_and_at_hand(name):
            self.load()

    def load(self) -> "CausalModel":
        from simplifier.backends.causal import CausalModel

        self._model = self._model or CausalModel(self.name)
        return self._model

    @property
    def revision(self) -> str | None:
        """The revision of the weights that are loaded, which may be newer than those that were cached."""
        return self.load().revision

    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]:
        return self.load().mean_log_probs(sentences)

    def log_probs(self, sentences: Sequence[str]) -> list[float]:
        return self.load().log_probs(sentences)


def _is_causal_and_at_hand(name: str) -> bool:
    """Return whether the model is in a folder or in the cache, with a configuration that calls it causal."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = Path(name, "config.json") if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
        return json.loads(Path(str(config)).read_bytes())["architectures"][0].endswith(
            ("ForCausalLM", "GPT2LMHeadModel")
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
