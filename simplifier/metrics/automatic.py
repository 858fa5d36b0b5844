"""A system's automatic scores. Each metric is a function of counts that add up over sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from simplifier.frequency import zipf
from simplifier.metrics import readability, sari
from simplifier.metrics.evaluation import Array, numbered
from simplifier.metrics.measurements import METRICS, RESAMPLES, SEED, Measurement, Measurements, percentile_interval
from simplifier.text import canonical

RARE_BELOW_ZIPF = 3


class _Texts(NamedTuple):
    original: str
    output: str
    references: tuple[str, ...]
    language: str


@dataclass(frozen=True)
class _Metric:
    counts: Callable[[_Texts], Sequence[float]]
    value: Callable[[Sequence[float]], float | None]
    signature: str
    sentence_value: Callable[[Sequence[float]], float | None] | None = None
    """Where one sentence is scored otherwise than a corpus."""


def _ratio(counts: Sequence[float]) -> float | None:
    return counts[0] / counts[1] if counts[1] else None


def _rare_words(texts: _Texts) -> Sequence[float]:
    words = readability.words_of(texts.output)
    return [100 * sum(zipf(word, texts.language) < RARE_BELOW_ZIPF for word in words), len(words)]


def _bleu(references: Sequence[Sequence[str]]) -> _Metric:
    by_sentence, by_corpus = BLEU(effective_order=True), BLEU()
    sizes = {len(each) for each in references if each}
    by_corpus.num_refs = sizes.pop() if len(sizes) == 1 else -1  # sacreBLEU's mark for a number that varies.

    def counts(texts: _Texts) -> Sequence[float]:
        found = by_sentence.sentence_score(texts.output, list(texts.references))
        return [*found.counts, *found.totals, found.sys_len, found.ref_len]

    def value(counts: Sequence[float], short: bool = False) -> float:
        *grams, length, wanted = map(int, counts)
        return min(BLEU.compute_bleu(grams[:4], grams[4:], length, wanted, "exp", effective_order=short).score, 100.0)

    return _Metric(counts, value, str(by_corpus.get_signature()), lambda counts: value(counts, short=True))


def _metrics(references: Sequence[Sequence[str]], language: str) -> dict[str, _Metric]:
    formula = {"en": readability.flesch_kincaid, "es": readability.inflesz}[language]
    metrics = {
        "sari": _Metric(lambda texts: sari.sari_counts(*texts[:3]), sari.sari_from_counts, sari.SIGNATURE),
        "sentence_sari": _Metric(lambda texts: [sari.sentence_sari(*texts[:3]), 1], _ratio, sari.SENTENCE_SIGNATURE),
        "bleu": _bleu(references),
        formula.__name__: _Metric(
            lambda texts: readability.readability_counts(texts.output, language),
            formula,
            f"level:corpus|lang:{language}|syllables:rules|sentencex:{version('sentencex')}",
        ),
        "rare_words": _Metric(
            _rare_words, _ratio, f"lang:{language}|zipf:<{RARE_BELOW_ZIPF}|wordfreq:{version('wordfreq')}"
        ),
        "length_ratio": _Metric(
            lambda texts: [len(canonical(texts.output)), len(canonical(texts.original))], _ratio, "unit:character"
        ),
        "unchanged_share": _Metric(
            lambda texts: [100 * (canonical(texts.output) == canonical(texts.original)), 1],
            _ratio,
            "equal:nfc,spacing",
        ),
    }
    return {key: metric for key, metric in metrics.items() if any(references) or not METRICS[key].needs_references}


class Scorer:
    """Scores systems on the same sentences and the same resamples of them, so that their intervals are paired."""

    def __init__(self, originals: Sequence[str], references: Sequence[Sequence[str]], language: str = "en") -> None:
        self.originals, self.references, self.language = originals, references, language
        self._metrics = _metrics(references, language)
        self._clusters = numbered(map(canonical, originals))
        # Systems leave many sentences alone, and often agree.
        self._counts = lru_cache(maxsize=200_000)(lambda key, texts: self._metrics[key].counts(texts))

    def measure(self, outputs: Sequence[str | None]) -> Measurements:
        """A missing output (None) leaves the original. SARI and BLEU cover the sentences that have a reference."""
        rows = [
            _Texts(original, output or original, tuple(references), self.language)
            for original, output, references in zip(self.originals, outputs, self.references, strict=True)
        ]
        return {key: self._measure(key, rows) for key in self._metrics}

    def summary(self, outputs: Sequence[str | None], measured: Measurements) -> dict[str, Any]:
        return {
            **dict.fromkeys(("sari", "bleu")),
            **{key: each["value"] for key, each in measured.items()},
            "unchanged": sum(map(bool, measured["unchanged_share"]["sentences"])),
            "missing": sum(not output for output in outputs),
            "scored_sentences": sum(map(bool, self.references)),
            "intervals": {key: percentile_interval(each["resamples"]) for key, each in measured.items()},
            "signatures": {key: each["signature"] for key, each in measured.items()},
        }

    def _measure(self, key: str, rows: Sequence[_Texts]) -> Measurement:
        metric = self._metrics[key]
        scorable = [i for i, row in enumerate(rows) if row.references or not METRICS[key].needs_references]
        counts = np.array([self._counts(key, rows[i]) for i in scorable], dtype=float)
        values = dict(zip(scorable, map(metric.sentence_value or metric.value, counts.tolist()), strict=True))
        resamples = [metric.value(each) for each in _resampled(counts, self._clusters[scorable])]
        return Measurement(
            value=metric.value(counts.sum(axis=0).tolist()),
            signature=f"{metric.signature}|bs:{RESAMPLES}|seed:{SEED}",
            sentences=[_rounded(values.get(i)) for i in range(len(rows))],
            resamples=[_rounded(each) for each in resamples],
        )


def _rounded(value: float | None) -> float | None:
    return value and round(value, 6)


def _resampled(counts: Array, clusters: Array) -> list[list[float]]:
    """The summed counts in each bootstrap sample of the distinct originals."""
    distinct, cluster = np.unique(clusters, return_inverse=True)
    size = len(distinct)
    sums = np.zeros((size, counts.shape[1]))
    np.add.at(sums, cluster, counts)
    # This generator's numbers are the same in every numpy, so a system that is scored later still pairs with the rest.
    chance = np.random.RandomState(SEED)
    draws = (np.bincount(chance.randint(size, size=size), minlength=size) for _ in range(RESAMPLES * (size > 1)))
    return [(each @ sums).tolist() for each in draws]


def score_system(
    originals: Sequence[str], outputs: Sequence[str | None], references: Sequence[Sequence[str]], language: str = "en"
) -> dict[str, Any]:
    scorer = Scorer(originals, references, language)
    return scorer.summary(outputs, scorer.measure(outputs))
