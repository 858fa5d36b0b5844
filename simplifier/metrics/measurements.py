"""Automatic scores once they are computed. Reading them needs none of the libraries that computing them does."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypedDict

import numpy as np

from simplifier.metrics.clustered import ALPHA

RESAMPLES = 1000
SEED = 12345


class Metric(NamedTuple):
    label: str
    needs_references: bool = False
    rates_the_text: bool = False
    """It rates one text on its own, so what a rewrite achieves is the change from the original."""
    reading: str = ""


METRICS = {
    "sari": Metric("SARI", needs_references=True, reading="A reference is scored against itself."),
    "sentence_sari": Metric("Sentence SARI", needs_references=True),
    "bleu": Metric("BLEU", needs_references=True),
    "flesch_kincaid": Metric("Flesch-Kincaid", rates_the_text=True, reading="A lower Flesch-Kincaid grade is easier."),
    "inflesz": Metric("Inflesz", rates_the_text=True, reading="A higher Inflesz score is easier."),
    "rare_words": Metric("Rare words %", rates_the_text=True),
    "length_ratio": Metric("Length ratio"),
    "unchanged_share": Metric("Unchanged %"),
}


class Measurement(TypedDict):
    value: float | None
    signature: str
    sentences: list[float | None]
    resamples: list[float | None]


Measurements = dict[str, Measurement]
"""One system's, by metric."""


def percentile_intervals(resamples: Sequence[Any]) -> list[list[float] | None]:
    """One for each row of resampled values."""
    values = np.array(resamples, dtype=float)
    if not values.size:
        return [None] * len(resamples)
    ends = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2], axis=1).T
    return [None if np.isnan(each).any() else each.tolist() for each in ends]


def metrics_in(systems: Mapping[str, Measurements]) -> Sequence[str]:
    return [key for key in METRICS if systems and all(key in measured for measured in systems.values())]


def compare_measurements(systems: Mapping[str, Measurements]) -> dict[str, Any]:
    """Each score with its interval, and each difference between two systems with its paired one."""
    keys = metrics_in(systems)
    scores, differences = [], []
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
    return {"scores": scores, "differences": differences, "signatures": signatures}
