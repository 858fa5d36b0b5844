"""The aligner's settings, which are all that is needed to align again. Importing them loads no model."""

from dataclasses import dataclass

from simplifier.checks import check_one_of
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
METHODS = {
    "learned": "Our aligner",
    "quick": "Our aligner without its entailment model",
    "paper": "CLARA-MeD: the best cosine of each professional sentence",
}
UNITS = {"sentence": "Sentences", "paragraph": "Paragraphs"}
ROWS = {
    "auto": "Sentence pairs under FILE_ID, otherwise documents",
    "documents": "Documents to align",
    "pairs": "Sentence pairs",
}
THRESHOLDS = {"learned": 0.5, "quick": 0.55, "paper": 0.6}


@dataclass(frozen=True)
class Settings:
    """How to align.

    `model` is a sentence-transformers name or folder. `threshold` is the score that a link must exceed. With
    `presplit`, each line of a document is one sentence.
    """

    language: str = "en"
    method: str = "learned"
    unit: str = "sentence"
    model: str = DEFAULT_ENCODER
    threshold: float | None = None
    presplit: bool = False

    def __post_init__(self) -> None:
        check_one_of("language", self.language, LANGUAGES)
        check_one_of("method", self.method, METHODS)
        check_one_of("unit", self.unit, UNITS)
        if not 0 < self.cutoff < 1:
            raise InputError("The threshold must be between 0 and 1.")

    @property
    def cutoff(self) -> float:
        """The score that a link must exceed: `threshold` if it is given, and otherwise the method's default."""
        return THRESHOLDS[self.method] if self.threshold is None else self.threshold
