"""Lexical simplification by word frequency and a language model.

Moramarco et al., "Towards more patient friendly clinical notes through language models and ontologies", AMIA 2021:

    Score(T) = α · LM(sentence with T) + (1 − α) · WF(T)

We depart from it in three ways: only lay labels replace a term, capitals and a/an follow the replacement, and a
paragraph is scored a sentence at a time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any, Protocol

from wordfreq import tokenize, word_frequency

from simplifier import edits, grammar
from simplifier.config import Config
from simplifier.edits import Candidate, Replacement
from simplifier.text import sentence_spans
from simplifier.vocabulary import builtin_vocabulary
from simplifier.vocabulary.matching import Match, Vocabulary

# Characters on each side of a term that the model reads, which bounds the cost of a run-on sentence.
CONTEXT = 400


class LanguageModel(Protocol):
    revision: str | None

    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Simplification:
    original: str
    simplified: str
    replacements: list[Replacement]


@lru_cache(maxsize=100_000)
def word_frequency_score(label: str, language: str) -> float:
    """The log frequency of the label's rarest word."""
    return math.log(min((word_frequency(word, language) for word in tokenize(label, language)), default=0) + 1e-10)


class Simplifier:
    """`Simplifier().simplify("She denies dyspnea.").simplified`"""

    def __init__(self, config: Config | None = None, vocabulary: Vocabulary | None = None) -> None:
        self.config = config or Config()
        self.vocabulary = vocabulary or builtin_vocabulary(self.config.language)
        self.model: LanguageModel | None = None
        if self.config.alpha:
            from simplifier.backends.causal import load_causal_model  # Importing torch takes seconds.

            self.model = load_causal_model(self.config.model)

    def provenance(self) -> dict[str, Any]:
        """What a rerun needs beside the configuration."""
        return {
            "model_revision": self.model.revision if self.model else None,
            "vocabularies": self.vocabulary.sources,
            "libraries": {name: version(name) for name in ("laymaker-eval", "wordfreq", "transformers", "torch")},
        }

    def simplify(self, text: str) -> Simplification:
        replacements: list[Replacement] = []
        current = text
        for _ in range(self.config.max_rounds):
            winners = self._round(current)
            if not winners:
                break
            replacements = edits.compose(text, replacements, winners)
            current = edits.apply(text, replacements)
        return Simplification(text, current, replacements)

    def _round(self, text: str) -> list[Replacement]:
        matches = self.vocabulary.find(text)
        sentences = sentence_spans(text, self.config.language) if matches else []
        ranked = (self._rank(text, match, sentences) for match in matches)
        return [each for each in ranked if each.replacement != each.term]

    def _rank(self, text: str, match: Match, sentences: list[tuple[int, int]]) -> Replacement:
        start = grammar.start_with_article(text, match.start)
        article, term = text[start : match.start], text[match.start : match.end]
        left = max([start - CONTEXT, 0, *(begin for begin, _ in sentences if begin <= start)])
        right = min([match.end + CONTEXT, *(end for _, end in sentences if end >= match.end)])
        before, after = text[left:start], text[match.end : right]

        labels = {article + term: term}
        for label in match.concept.lay_labels:
            labels.setdefault(grammar.fit(label, term=term, article=article, before=before), label)
        lm_scores: Sequence[float | None] = [None] * len(labels)
        if self.model:
            lm_scores = self.model.mean_log_probs([(before + written + after).strip() for written in labels])
        candidates = [
            self._score(written, label, lm) for (written, label), lm in zip(labels.items(), lm_scores, strict=True)
        ]
        # The sort is stable and the present term comes first, so a tie changes nothing.
        candidates.sort(key=lambda each: -each.score)
        concept = match.concept
        return Replacement(
            start, match.end, article + term, candidates[0].text, concept.id, concept.source, tuple(candidates)
        )

    def _score(self, written: str, label: str, lm: float | None) -> Candidate:
        alpha = self.config.alpha
        wf = word_frequency_score(label, self.config.language)
        return Candidate(written, wf, lm, alpha * (lm or 0) + (1 - alpha) * wf)
