"""Reading and comparing automatic scores. It needs none of the libraries that `automatic` loads to compute them."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from simplifier.languages import METRIC_TOOLS, limits
from simplifier.metrics.clustered import ALPHA
from simplifier.metrics.evaluation import Array

RESAMPLES = 1000
SEED = 12345


class Metric(NamedTuple):
    label: str
    needs_references: bool = False
    rates_the_text: bool = False
    """Whether it rates one text on its own, so that what a rewrite achieves is the change from the original."""
    reading: str = ""
    """A note on how to read the metric, for under a table."""


METRICS = {
    "sari": Metric("SARI", needs_references=True, reading="A reference is scored against itself."),
    "sentence_sari": Metric("Sentence SARI", needs_references=True),
    "bleu": Metric("BLEU", needs_references=True),
    "flesch_kincaid": Metric(
        "Flesch-Kincaid", rates_the_text=True, reading="A lower Flesch-Kincaid grade means plainer text."
    ),
    "inflesz": Metric("Inflesz", rates_the_text=True, reading="A higher Inflesz score means plainer text."),
    "rare_words": Metric("Rare words %", rates_the_text=True),
    "length_ratio": Metric("Length ratio"),
    "unchanged_share": Metric("Unchanged %"),
}


class Measurement(TypedDict):
    """One metric of one system: over the whole corpus, for each sentence, and in each bootstrap sample."""

    value: float | None
    signature: str
    sentences: list[float | None]
    resamples: list[float | None]


Measurements = dict[str, Measurement]
"""One system's measurements, by the metric's key."""


class SystemScores(TypedDict):
    """One system's automatic scores. SARI and BLEU need references, and the readability formula is the language's."""

    sari: float | None
    bleu: float | None
    sentence_sari: NotRequired[float | None]
    flesch_kincaid: NotRequired[float | None]
    inflesz: NotRequired[float | None]
    rare_words: float | None
    length_ratio: float | None
    unchanged_share: float | None
    unchanged: int
    missing: int
    scored_sentences: int
    """How many sentences have a reference."""
    intervals: dict[str, list[float] | None]
    signatures: dict[str, str]
    language_limits: NotRequired[dict[str, str]]
    """Why a metric is left out or adapted in this language."""


class MetricScore(TypedDict):
    metric: str
    system: str
    value: float | None
    ci: list[float] | None


class MetricDifference(TypedDict):
    metric: str
    system: str
    against: str
    difference: float
    ci: list[float] | None


class ComparedScores(TypedDict):
    """Several systems' automatic scores, the paired differences between them, and each metric's signature."""

    scores: list[MetricScore]
    differences: list[MetricDifference]
    signatures: dict[str, str]
    language_limits: NotRequired[dict[str, str]]


def percentile_intervals(resamples: Sequence[Array | Sequence[float | None]]) -> list[list[float] | None]:
    """Return the 95% interval of each row of resampled values, or None for a row that is empty or has a gap."""
    values = np.array(resamples, dtype=float)
    if not values.size:
        return [None] * len(resamples)
    ends = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2], axis=1).T
    return [None if np.isnan(each).any() else each.tolist() for each in ends]


def metrics_in(systems: Mapping[str, Mapping[str, object]]) -> Sequence[str]:
    """Return the keys of the metrics that all the systems were measured on, in the order of METRICS."""
    return [key for key in METRICS if systems and all(key in measured for measured in systems.values())]


def compare_measurements(systems: Mapping[str, Measurements], language: str = "en") -> ComparedScores:
    """Return each score with its interval, and each difference between two systems with its paired interval."""
    keys = metrics_in(systems)
    scores: list[MetricScore] = []
    differences: list[MetricDifference] = []
    for key in keys:
        measured = {name: each[key] for name, each in systems.items()}
        resamples = {name: np.array(each["resamples"], dtype=float) for name, each in measured.items()}
        values = {name: each["value"] for name, each in measured.items() if each["value"] is not None}
        scores += [
            {"metric": key, "system": name, "value": measured[name]["value"], "ci": ci}
            for name, ci in zip(measured, percentile_intervals(list(resamples.values())), strict=True)
        ]
        both = list(combinations(values, 2))
        paired = percentile_intervals([resamples[a] - resamples[b] for a, b in both])
        differences += [
            {"metric": key, "system": a, "against": b, "difference": values[a] - values[b], "ci": ci}
            for (a, b), ci in zip(both, paired, strict=True)
        ]
    signatures = {key: next(iter(systems.values()))[key]["signature"] for key in keys}
    compared: ComparedScores = {"scores": scores, "differences": differences, "signatures": signatures}
    if reasons := limits(language, METRIC_TOOLS):
        compared["language_limits"] = reasons
    return compared
