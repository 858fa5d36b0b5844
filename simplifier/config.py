"""The simplifier's settings, apart from it so that reading them loads no vocabulary or model."""

from dataclasses import dataclass

from simplifier.errors import InputError

LANGUAGES = {"en": "English", "es": "Spanish"}


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's for stock GPT-2. With `alpha=0` no model is loaded."""

    model: str = "openai-community/gpt2"
    alpha: float = 0.6
    max_rounds: int = 5
    language: str = "en"

    def __post_init__(self) -> None:
        if not 0 <= self.alpha <= 1:
            raise InputError(f"alpha must be between 0 and 1, not {self.alpha}.")
        if self.language != "en":
            raise InputError(f"The simplifier has no {LANGUAGES.get(self.language, self.language)} vocabulary.")
