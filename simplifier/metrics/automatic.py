"""Computing a system's automatic scores. Each metric is a function of counts that add up over sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from simplifier.checks import checked_corpus, checked_documents
from simplifier.frequency import listed_words, zipf
from simplifier.languages import METRIC_TOOLS, Tool, base_language, has_spaces, knows, language_code, limits, spaced_out
from simplifier.metrics import bleu, readability, sari
from simplifier.metrics.evaluation import Array, document_numbers, numbered
from simplifier.metrics.measurements import (
    RESAMPLES,
    SEED,
    Measurement,
    Measurements,
    SystemScores,
    percentile_intervals,
)
from simplifier.sentences import RULES_VERSION
from simplifier.text import canonical

RARE_BELOW_ZIPF = 3
# A batch of this size is large enough for numpy to pay off, and bounds the memory that n-grams take.
SENTENCES_AT_ONCE = 250

Counts = Mapping[str, Array]
"""For each metric, an array with a row of counts for each sentence."""


class _Formula(NamedTuple):
    value: Callable[[Sequence[float]], float | None]
    signature: str
    sentence_value: Callable[[Sequence[float]], float | None] | None = None
    """The formula for a single sentence, if it differs from the one for a corpus."""


def _ratio(counts: Sequence[float]) -> float | None:
    return counts[0] / counts[1] if counts[1] else None


def _formulas(references: Sequence[Sequence[str]], language: str) -> dict[str, _Formula]:
    """Return the formula of each metric that knows the language."""
    formulas = {
        "sari": _Formula(sari.sari_from_counts, sari.SIGNATURE),
        "sentence_sari": _Formula(_ratio, sari.SENTENCE_SIGNATURE),
        "bleu": _Formula(
            bleu.bleu_from_counts, bleu.signature(references), partial(bleu.bleu_from_counts, one_sentence=True)
        ),
        "length_ratio": _Formula(_ratio, "unit:character"),
        "unchanged_share": _Formula(_ratio, "equal:nfc,spacing"),
    }
    if not has_spaces(language):
        for key, formula in formulas.items():
            formulas[key] = formula._replace(signature=formula.signature.replace("tok:13a", "tok:13a+char"))
    base = base_language(language)
    if ease := readability.FORMULAS.get(base):
        formulas[ease.__name__] = _Formula(ease, f"level:corpus|lang:{base}|syllables:rules|sentences:{RULES_VERSION}")
    if knows(Tool.RARE_WORDS, language):
        formulas["rare_words"] = _Formula(_ratio, f"lang:{base}|zipf:<{RARE_BELOW_ZIPF}|wordfreq:{version('wordfreq')}")
    return formulas


class _Wording(NamedTuple):
    """What is counted in one text without looking at any other."""

    canonical: str
    counts: dict[str, Sequence[float]]
    """The counts for readability and for rare words, by the metric's key, as far as they know the language."""


def _wording(text: str, language: str, *, with_rare_words: bool) -> _Wording:
    counts: dict[str, Sequence[float]] = {}
    if ease := readability.FORMULAS.get(language):
        counts[ease.__name__] = readability.readability_counts(text, language)
    if with_rare_words:
        words = readability.words_of(text) if ease else listed_words(text, language)
        counts["rare_words"] = (100 * sum(zipf(word, language) < RARE_BELOW_ZIPF for word in words), len(words))
    return _Wording(canonical(text), counts)


class Scorer:
    """Scores systems on the same sentences and the same resamples of them, so that their intervals are paired."""

    def __init__(
        self,
        originals: Sequence[str],
        references: Sequence[Sequence[str]],
        language: str = "en",
        documents: Sequence[str | None] = (),
    ) -> None:
        self.originals, self.references, self.language = originals, references, language
        self._formulas = _formulas(references, language)
        self._canonical = [canonical(each) for each in originals]
        by_document = document_numbers(self._canonical, documents)
        self._clusters = numbered(self._canonical) if by_document is None else by_document
        self._bootstrap = f"bs:{RESAMPLES}|seed:{SEED}" + ("" if by_document is None else "|resampled:documents")
        # Systems leave many sentences alone, and often agree.
        self._wording = lru_cache(maxsize=100_000)(
            partial(_wording, language=base_language(language), with_rare_words="rare_words" in self._formulas)
        )
        self._draws = cache(_draws)

    def measure(self, outputs: Sequence[str | None]) -> Measurements:
        """Return every metric of one system's outputs.

        A missing output (None) leaves the original. SARI and BLEU cover only the sentences that have a reference.
        """
        return {key: self._measure(self._formulas[key], counts, rows) for key, counts, rows in self._counts(outputs)}

    def values(self, outputs: Sequence[str | None]) -> dict[str, float | None]:
        """Return each metric's value as `measure` gives it, without the work for single sentences and intervals."""
        return {key: self._formulas[key].value(counts.sum(axis=0).tolist()) for key, counts, _ in self._counts(outputs)}

    def summary(self, outputs: Sequence[str | None], measured: Measurements) -> SystemScores:
        """Return a system's scores, with their intervals and signatures, from what `measure` gave for its outputs."""
        values = {key: each["value"] for key, each in measured.items()}
        scores: SystemScores = {
            "sari": values.get("sari"),
            "bleu": values.get("bleu"),
            "rare_words": values.get("rare_words"),
            "length_ratio": values["length_ratio"],
            "unchanged_share": values["unchanged_share"],
            "unchanged": sum(map(bool, measured["unchanged_share"]["sentences"])),
            "missing": sum(not output for output in outputs),
            "scored_sentences": sum(map(bool, self.references)),
            "intervals": {key: percentile_intervals([each["resamples"]])[0] for key, each in measured.items()},
            "signatures": {key: each["signature"] for key, each in measured.items()},
        }
        for optional in ("sentence_sari", "flesch_kincaid", "inflesz"):
            if optional in values:
                scores[optional] = values[optional]
        if reasons := limits(self.language, METRIC_TOOLS):
            scores["language_limits"] = reasons
        return scores

    def _counts(self, outputs: Sequence[str | None]) -> Iterator[tuple[str, Array, Sequence[int]]]:
        """Yield each metric's key, its counts, and the positions of the sentences that those cover."""
        texts = [output or original for original, output in zip(self.originals, outputs, strict=True)]
        referenced = [i for i, each in enumerate(self.references) if each]
        for count, rows in ((self._overlap_counts, referenced), (self._wording_counts, range(len(texts)))):
            for key, counts in _in_batches(partial(count, texts), rows):
                yield key, counts, rows

    def _overlap_counts(self, texts: Sequence[str], rows: Sequence[int]) -> Counts:
        divided = str if has_spaces(self.language) else spaced_out
        outputs = [divided(texts[i]) for i in rows]
        references = [[divided(each) for each in self.references[i]] for i in rows]
        found = sari.sari_counts([divided(self.originals[i]) for i in rows], outputs, references)
        return {
            "sari": found.corpus,
            "sentence_sari": np.column_stack([found.sentence, np.ones(len(rows))]),
            "bleu": bleu.bleu_counts(outputs, references),
        }

    def _wording_counts(self, texts: Sequence[str], rows: Sequence[int]) -> Counts:
        found = [(self._wording(texts[i]), self._canonical[i]) for i in rows]
        return {
            **{key: np.array([each.counts[key] for each, _ in found]) for key in found[0][0].counts},
            "length_ratio": np.array([(len(each.canonical), len(original)) for each, original in found]),
            "unchanged_share": np.array([(100 * (each.canonical == original), 1) for each, original in found]),
        }

    def _measure(self, formula: _Formula, counts: Array, rows: Sequence[int]) -> Measurement:
        values = dict(zip(rows, map(formula.sentence_value or formula.value, counts.tolist()), strict=True))
        return Measurement(
            value=formula.value(counts.sum(axis=0).tolist()),
            signature=f"{formula.signature}|unicode:nfc|{self._bootstrap}",
            sentences=[_rounded(values.get(i)) for i in range(len(self.originals))],
            resamples=[_rounded(formula.value(each)) for each in self._resampled(counts, rows)],
        )

    def _resampled(self, counts: Array, rows: Sequence[int]) -> Iterator[list[float]]:
        """Yield the summed counts in each bootstrap sample of the documents or, without any, of the originals."""
        distinct, cluster = np.unique(self._clusters[rows], return_inverse=True)
        sums = np.zeros((len(distinct), counts.shape[1]))
        np.add.at(sums, cluster, counts)
        # Multiplying turns the draws into floats, eight times their size, so a few go at a time.
        for draws in np.array_split(self._draws(len(distinct)), 20):
            yield from (draws @ sums).tolist()


def _in_batches(count: Callable[[Sequence[int]], Counts], rows: Sequence[int]) -> Iterator[tuple[str, Array]]:
    """Yield each metric's key and its counts for all the rows, which are counted a batch at a time."""
    batches = [count(rows[start : start + SENTENCES_AT_ONCE]) for start in range(0, len(rows), SENTENCES_AT_ONCE)]
    for key in batches[0] if batches else ():
        yield key, np.vstack([each[key] for each in batches], dtype=float)


def _rounded(value: float | None) -> float | None:
    return value and round(value, 6)


def _draws(size: int) -> Array:
    """Return, for each bootstrap sample, how often it draws each document or original."""
    # This generator's numbers are the same in every numpy, so a system that is scored later still pairs with the rest.
    chance = np.random.RandomState(SEED)
    draws = np.empty((RESAMPLES if size > 1 else 0, size), dtype=np.uint8)
    for sample in draws:
        sample[:] = np.bincount(chance.randint(size, size=size), minlength=size)
    return draws


def score_system(
    originals: Sequence[str],
    outputs: Sequence[str | None],
    references: Sequence[Sequence[str]] | None = None,
    language: str = "en",
    documents: Sequence[str | None] | None = None,
) -> SystemScores:
    """Return every automatic metric, with its interval and signature. `references` has each sentence's own, if any.

    `documents` names the note or article that each sentence comes from, and the intervals then resample those whole.
    A metric that doesn't know the language is left out, and `language_limits` says why.
    """
    language = language_code(language)
    originals, outputs, references = checked_corpus(originals, outputs, references)
    scorer = Scorer(originals, references, language, checked_documents(documents, len(originals)))
    return scorer.summary(outputs, scorer.measure(outputs))
