"""The simplifier's settings, which are all that is needed to run a System again. Importing them loads no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from simplifier.checks import check_one_of, checked_list, checked_texts
from simplifier.errors import InputError

LANGUAGES = {"en": "English", "es": "Spanish"}
METHODS = {
    "lexical": "Our simplifier",
    "phrase-table": "PhraseTable baseline",
    "nts": "NTS-style encoder-decoder",
    "clinical-nts": "Encoder-decoder with the phrase table",
    "prompt": "Instruction-tuned model with a prompt",
}
BUILTIN = "builtin"
DEFAULT_MODEL = "openai-community/gpt2"
DEFAULT_ALPHA = 0.4
DEFAULT_PROMPT = "Rewrite this medical text in plain words that a patient understands. Keep every fact.\n\n{text}"
MAX_ROUNDS = 20


@dataclass
class Config:
    """How to simplify: with which method, model and vocabularies.

    `model` is a Hugging Face name or folder, an ARPA file, or the name of something that `laymaker train` made. Left
    out, `model` and `alpha` take the language's defaults. With `alpha=0` our simplifier loads no model. `vocabularies`
    are names, the most trusted first. `terms` are (term, replacement) and outrank them all. `explain_inline` writes
    each explanation into the text, after the term's first use.
    """

    method: str = "lexical"
    language: str = "en"
    model: str = ""
    alpha: float | None = None
    max_rounds: int = 5
    keep_term: bool = False
    prompt: str = ""
    vocabularies: Sequence[str] = (BUILTIN,)
    terms: Sequence[Sequence[str]] = ()
    blocked: Sequence[str] = ()
    explain_inline: bool = False

    def __post_init__(self) -> None:
        check_one_of("language", self.language, LANGUAGES)
        check_one_of("method", self.method, METHODS)
        self.model = str(self.model or "")
        self.vocabularies = checked_texts("vocabularies", self.vocabularies)
        self.terms, self.blocked = _checked_terms(self.terms), checked_texts("blocked", self.blocked)
        if self.max_rounds not in range(1, MAX_ROUNDS + 1):
            raise InputError(f"The number of rounds must be from 1 to {MAX_ROUNDS}, not {self.max_rounds!r}.")
        if self.method == "lexical":
            self._fill_ranking()
        elif self.generates and not self.model:
            kind = "that follows instructions" if self.method == "prompt" else "from `laymaker train seq2seq`"
            raise InputError(f"The method {self.method} needs a model: choose one {kind}.")
        if self.method == "prompt":
            self.prompt = self.prompt or DEFAULT_PROMPT
            if "{text}" not in self.prompt:
                raise InputError("The prompt must contain {text}, where each original goes.")

    @property
    def generates(self) -> bool:
        """Whether a model writes the output, where the other methods edit spans."""
        return self.method not in ("lexical", "phrase-table")

    def for_tuning(self) -> "Config":
        """Return the Config with which to tune α: one that loads the model and adds nothing to the replacements."""
        if self.method != "lexical":
            raise InputError("Only our simplifier has an alpha to tune.")
        return replace(self, alpha=1.0, keep_term=False, explain_inline=False)

    def _fill_ranking(self) -> None:
        """Give `model` and `alpha` their defaults for the language, and check them."""
        if self.language == "en":
            self.model = self.model or DEFAULT_MODEL
        if self.alpha is None:
            self.alpha = DEFAULT_ALPHA if self.model else 0.0
        if not isinstance(self.alpha, int | float) or not 0 <= self.alpha <= 1:
            raise InputError(f"alpha must be between 0 and 1, not {self.alpha!r}.")
        if self.alpha and not self.model:
            raise InputError(f"{LANGUAGES[self.language]} has no default language model: name one.")


def _checked_terms(terms: object) -> list[list[str]]:
    """Return a user's terms as [term, replacement] pairs. They may be given as pairs or as a mapping."""
    rows = checked_list("terms", terms.items() if isinstance(terms, Mapping) else terms)
    pairs = [checked_texts(f"terms[{place}]", row) for place, row in enumerate(rows)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("Each of `terms` must be a term and its replacement. Repeat a term to give it several.")
    if not all(text.strip() for pair in pairs for text in pair):
        raise InputError("A term or its replacement is blank. To leave a term alone, put it in `blocked`.")
    return pairs
