"""How well a score tracks the human gain."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import TypedDict

import numpy as np

from simplifier.checks import is_missing
from simplifier.metrics.clustered import ALPHA, dot, t_quantile
from simplifier.metrics.evaluation import Array, Evaluation
from simplifier.metrics.gain import gain_value
from simplifier.metrics.measurements import METRICS, Measurements, metrics_in

LEAST_SYSTEMS = 5
"""Three unrelated points give an r beyond ±0.9 three times in ten, and five do so one time in 27."""
_LEAST_ORIGINALS = 10
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)


@dataclass(frozen=True)
class Score:
    """One automatic or uploaded score, of single outputs and of whole systems."""

    outputs: Mapping[str, Array]
    """For each system, the score of each sentence's output, or NaN."""
    systems: Mapping[str, float] = field(default_factory=dict)


class Correlation(TypedDict):
    """A score's correlation with the gain: Spearman's ρ over pairs, and Pearson's r over systems."""

    score: str
    pairs: int
    spearman: float | None
    ci: list[float] | None
    systems: int
    """The number of different systems. Systems with all the same outputs count once."""
    pearson: float | None
    pearson_ci: list[float] | None


def measured_scores(
    systems: Mapping[str, Measurements], copy: Measurements, references: Collection[str]
) -> dict[str, Score]:
    """Return the automatic metrics as Scores, by label.

    A reference is left out of the metrics that would compare it with itself.
    """
    scores = {}
    for key in metrics_in(systems):
        metric = METRICS[key]
        measured = {
            name: each[key] for name, each in systems.items() if not (metric.needs_references and name in references)
        }
        start = np.array(copy[key]["sentences"], dtype=float) if metric.rates_the_text else 0
        scores[metric.label] = Score(
            {name: np.array(each["sentences"], dtype=float) - start for name, each in measured.items()},
            {name: each["value"] for name, each in measured.items() if each["value"] is not None},
        )
    return scores


def averaged_score(by_system: Mapping[str, Sequence[float | None]]) -> Score:
    """Return a Score from the values of single outputs. Each system's value is the mean of its outputs' values."""
    outputs = {name: _numbers(each) for name, each in by_system.items()}
    return Score(outputs, {name: float(np.nanmean(each)) for name, each in outputs.items() if not np.isnan(each).all()})


def _numbers(values: Iterable[float | None]) -> Array:
    """Return the values as an array, with NaN for each that is missing."""
    if type(values) is np.ndarray and values.dtype == float:
        return values
    return np.array([np.nan if is_missing(each) else each for each in values], dtype=float)


def correlations(evaluation: Evaluation, scores: Mapping[str, Score]) -> list[Correlation]:
    """Return the correlation of each score with the human gain."""
    gains = {each: gain for each in evaluation.systems if (gain := gain_value(evaluation, each)) is not None}
    return [_correlation(evaluation, gains, name, score) for name, score in scores.items()]


def _correlation(evaluation: Evaluation, gains: Mapping[str, float], name: str, score: Score) -> Correlation:
    pairs, values = _by_pair(evaluation, score)
    ranks = _standardised(_ranks(values)), _standardised(_ranks(evaluation.pair_gains[pairs]))
    spearman = pearson(*ranks) if len(np.unique(evaluation.pair_originals[pairs])) >= _LEAST_ORIGINALS else None
    scored = [each for each in gains if not is_missing(score.systems.get(each))]
    different = {evaluation.systems[each].tobytes(): each for each in scored}.values()
    by_system = (np.array([table[each] for each in different]) for table in (gains, score.systems))
    r = pearson(*by_system) if len(different) >= LEAST_SYSTEMS else None
    return Correlation(
        score=name,
        pairs=len(pairs),
        spearman=spearman,
        ci=None if spearman is None else _interval(spearman, *ranks, evaluation.pair_clusters[pairs]),
        systems=len(different),
        pearson=r,
        pearson_ci=None if r is None else _around(r, _Z / math.sqrt(len(different) - 3)),
    )


def _by_pair(evaluation: Evaluation, score: Score) -> tuple[Array, Array]:
    """Return the numbers of the judged pairs that have a score, and the score of each.

    Head to head, a pair's score is the lead of one output over the other.
    """
    sums, counts = np.zeros((2, evaluation.pair_count))
    baseline = 0 if evaluation.baseline is None else score.outputs.get(evaluation.baseline, np.nan)
    for system, pairs in evaluation.systems.items():
        values = score.outputs.get(system, np.full(len(pairs), np.nan)) - baseline
        known = (pairs >= 0) & ~np.isnan(values)
        np.add.at(sums, pairs[known], values[known])
        np.add.at(counts, pairs[known], 1)
    scored = np.flatnonzero(counts * evaluation.sizes)
    return scored, sums[scored] / counts[scored]


def _ranks(values: Array) -> Array:
    _, place, ties = np.unique(values.round(9), return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties / 2)[place]


def _standardised(values: Array) -> Array:
    """Return the values with a mean of 0 and a deviation of 1, or an empty array if they don't vary."""
    return (values - values.mean()) / values.std() if len(values) and np.ptp(values) > 1e-12 else np.empty(0)


def pearson(x: Array, y: Array) -> float | None:
    """Return the correlation over the places where neither value is missing, or None if either doesn't vary there."""
    x, y = _numbers(x), _numbers(y)
    if not (len(x) and len(y)):
        return None
    known = ~(np.isnan(x) | np.isnan(y))
    x, y = _standardised(x[known]), _standardised(y[known])
    return float(np.clip(np.mean(x * y), -1, 1)) if len(x) and len(y) else None


def _interval(r: float, x: Array, y: Array, clusters: Array) -> list[float] | None:
    """Return the interval of a correlation over pairs, whose variance is clustered by document or by original."""
    count = len(np.unique(clusters))
    if count < _LEAST_ORIGINALS or _is_perfect(r):
        return None
    by_cluster = np.bincount(clusters, x * y - r * (x * x + y * y) / 2) / len(x)
    error = math.sqrt(count / (count - 1) * dot(by_cluster, by_cluster)) / (1 - r * r)
    return _around(r, t_quantile(count - 1, 1 - ALPHA / 2) * error)


def _around(r: float, margin: float) -> list[float] | None:
    """Return the interval that has this margin on Fisher's scale."""
    return None if _is_perfect(r) else [math.tanh(math.atanh(r) + sign * margin) for sign in (-1, 1)]


def _is_perfect(r: float) -> bool:
    return abs(r) > 1 - 1e-9
