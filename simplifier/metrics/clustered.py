"""The uncertainty of a mean of votes, when both the texts and the workers are samples.

A cluster is a document or, where there is none, an original. The variance is clustered two ways: that over workers,
plus that over clusters, less the noise that both contain. Four things keep it honest in small or uneven studies:

- A worker's or a cluster's total is measured against a mean that includes it, so the totals are scaled up by what that
  takes away.
- The noise that is subtracted is measured against the same mean.
- Each part has its own degrees of freedom, and counts towards the whole by its share of the variance.
- A few votes can look alike by luck. So the variance gets two made-up votes at each end of the scale, and an interval
  always leaves room for originals that differ but were not drawn. Neither matters in a large study.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from simplifier.metrics.evaluation import Array, Cells

ALPHA = 0.05
_LEAST_OF_PLAIN = 0.75
"""How far workers who agree by luck may narrow an interval. At 1, those of few workers would cover 98% or more."""
_FEW_CLUSTERS = 15
"""Fewer clusters than this can agree by luck too, so the interval over them alone is never narrowed."""
_VOTES_AT_EACH_END = 2
"""Made-up votes, as in Agresti and Coull's interval. With only one, intervals of lopsided votes miss 8% of the time."""
_NO_SPREAD = 1e-10
_ROUNDING = 1e-14


def dot(a: Array, b: Array) -> float:
    """Return the dot product, with the same last digits on every machine."""
    # `@` would go to BLAS, whose last digits depend on the number of threads. An archive must give the same ones.
    return float(np.sum(a * b))


def effective_count(weights: Array) -> float:
    """Return how many equally weighted things these are worth (Kish, 1965)."""
    return float(weights.sum()) ** 2 / dot(weights, weights)


def t_quantile(freedom: float, probability: float) -> float:
    from scipy.special import stdtrit  # Deferred so that commands which compute no interval start quickly.

    return float(stdtrit(freedom, probability))


def t_tail(freedom: float, t: float) -> float:
    from scipy.special import stdtr

    return float(stdtr(freedom, -t))


def pooled_freedom(workers_share: float, worker_freedom: float, clusters: float) -> float:
    """Return the degrees of freedom of a variance of which `workers_share` comes from the workers."""
    # Satterthwaite would square the shares. That grants most freedom just when few workers happen to look alike.
    return 1 / (workers_share / worker_freedom + (1 - workers_share) / max(clusters - 1, 1))


@dataclass(frozen=True)
class Spread:
    """The parts of a variance. `over_clusters` and `over_workers` each contain `noise`."""

    over_clusters: float
    over_workers: float
    noise: float
    clusters: float
    workers: float
    """Both counts are effective ones: unequal weights make them smaller."""
    worker_freedom: float

    @property
    def _beyond_noise(self) -> float:
        return max(self.over_clusters - self.noise, 0)

    @property
    def variance(self) -> float:
        return self.over_workers + self._beyond_noise

    @property
    def freedom(self) -> float:
        share = self.over_workers / self.variance if self.variance else 1
        return pooled_freedom(share, self.worker_freedom, self.clusters)


@dataclass(frozen=True)
class Estimate:
    """A mean of votes, with all that its interval and its test need."""

    value: float
    spread: Spread
    bounds: tuple[float, float]
    """The ends of the scale."""
    extremes: tuple[float, float]
    """The lowest and the highest value that other votes on the same pairs could give."""
    votes: float
    originals: float
    """Both counts are effective ones, of the votes that bear on the value and of the originals that they are on."""

    def interval(self, alpha: float = ALPHA) -> list[float]:
        """Return the interval that misses the true value with the chance `alpha`."""
        both_ways, plain = (t_quantile(freedom, 1 - alpha / 2) * each for each, freedom in self._errors())
        margin = max(both_ways, plain if self.spread.clusters < _FEW_CLUSTERS else _LEAST_OF_PLAIN * plain)
        # This share of the originals could lie at either extreme without one of them having been drawn.
        unseen = 1 - (alpha / 2) ** (1 / self.originals)
        below, above = (max(margin, unseen * abs(end - self.value)) for end in self.extremes)
        return [max(self.value - below, self.bounds[0]), min(self.value + above, self.bounds[1])]

    @property
    def p(self) -> float:
        """The two-sided p-value against zero. It is at least the `alpha` at which the interval just reaches zero."""
        size = abs(self.value)
        if size < _NO_SPREAD:
            return 1.0
        opposite = abs(self.extremes[0] if self.value > 0 else self.extremes[1])
        of_unseen = min(2 * (opposite / (opposite + size)) ** self.originals, 1.0)
        # A few workers can agree by luck. That must not establish what the test over clusters alone would not.
        return max([of_unseen, *(2 * t_tail(freedom, size / error) for error, freedom in self._errors())])

    def _errors(self) -> list[tuple[float, float]]:
        """Return two standard errors with their degrees of freedom: clustered both ways, and over clusters alone."""
        spread = self.spread
        made_up = _VOTES_AT_EACH_END * sum(((end - self.value) / self.votes) ** 2 for end in self.extremes)
        plain = math.sqrt(spread.over_clusters + made_up), max(spread.clusters - 1, 1)
        return [(math.sqrt(spread.variance + made_up), spread.freedom), plain]


class ClusteredVotes(Protocol):
    """Where each vote belongs, which is all that a variance needs to know of a study."""

    @property
    def cells(self) -> Cells: ...

    @property
    def vote_originals(self) -> Array | None:
        """The original of each vote, or None if each counts as one of its own."""


@dataclass(frozen=True)
class Influence:
    """A weighted mean of votes, and to first order what each part of the data adds to its error."""

    value: float
    evaluation: ClusteredVotes
    weights: Array
    """The weight of each vote in the mean."""
    errors: Array
    """What each cell, which is the votes of one worker on one cluster, adds to the error."""
    mix_errors: Array
    """What each cluster adds to the error by having more or fewer changed sentences than the average."""
    points: tuple[float, float]
    """The least and the most that one vote scores."""
    bounds: tuple[float, float]

    def __sub__(self, other: "Influence") -> "Influence":
        return replace(
            self,
            value=self.value - other.value,
            weights=self.weights - other.weights,
            errors=self.errors - other.errors,
            mix_errors=self.mix_errors - other.mix_errors,
            bounds=(self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]),
        )

    @property
    def vote_count(self) -> int:
        """How many votes bear on the value."""
        return int(np.count_nonzero(np.abs(self.weights) > _ROUNDING))

    @cached_property
    def is_empty(self) -> bool:
        """Whether no vote bears on the value, as when a system changed nothing or two systems never differ."""
        return not np.abs(self.weights).max(initial=0) > _ROUNDING

    def estimate(self) -> Estimate | None:
        """Return the value with its uncertainty, or None if there are fewer than two clusters or two workers."""
        return self._estimate

    @property
    def spread(self) -> Spread | None:
        """The parts of the value's variance, or None if there are fewer than two clusters or two workers."""
        return self._estimate.spread if self._estimate else None

    @cached_property
    def _estimate(self) -> Estimate | None:
        sizes = np.abs(self.weights)
        # Often most votes are about other systems, and those on a pair that two systems share cancel but for rounding.
        votes = _where(sizes > _ROUNDING)
        sizes = sizes[votes]
        if (spread := self._spread(votes, sizes)) is None:
            return None
        both, net = float(sizes.sum()), float(self.weights[votes].sum())
        added, subtracted = (both + net) / 2, (both - net) / 2
        least, most = self.points
        extremes = added * least - subtracted * most, added * most - subtracted * least
        count, originals = effective_count(sizes), self.evaluation.vote_originals
        of_originals = count if originals is None else effective_count(np.bincount(originals[votes], sizes))
        return Estimate(self.value, spread, self.bounds, extremes, count, of_originals)

    def _spread(self, votes: Array | slice, vote_sizes: Array) -> Spread | None:
        """Return the Spread, given which votes bear on the value and how much each does, in either direction."""
        cells = self.evaluation.cells
        by_cell = np.bincount(cells.of_vote[votes], vote_sizes, len(self.errors))
        used = _where((by_cell != 0) | (self.errors != 0))
        cluster, worker, by_cell, errors = (each[used] for each in (cells.cluster, cells.worker, by_cell, self.errors))
        sizes, loads = np.bincount(cluster, by_cell), np.bincount(worker, by_cell)
        if min(np.count_nonzero(sizes), np.count_nonzero(loads)) < 2:
            return None
        sizes, loads = sizes / sizes.sum(), loads / loads.sum()
        by_cluster = np.bincount(cluster, errors, len(self.mix_errors))
        by_worker = np.bincount(worker, errors)
        concentration = dot(loads, loads)
        for_clusters, for_workers = _scale_for_centring(sizes), _scale_for_centring(loads)
        # The sum over workers and clusters of (the cell's error − the worker's load × the cluster's error)².
        cross = dot(errors * loads[worker], by_cluster[cluster])
        noise = dot(errors, errors) - 2 * cross + concentration * dot(by_cluster, by_cluster)
        noise = max(for_clusters * for_workers * noise, 0)
        over_workers = for_workers * dot(by_worker, by_worker)
        return Spread(
            over_clusters=float(for_clusters * np.square(by_cluster + self.mix_errors).sum()),
            # A few workers' totals can tie exactly, which doesn't show that they have no noise.
            over_workers=float(over_workers if over_workers > _NO_SPREAD**2 else noise),
            noise=float(noise),
            clusters=effective_count(sizes),
            workers=effective_count(loads),
            worker_freedom=_worker_freedom(loads, noise, max(over_workers - noise, 0)),
        )


def _where(mask: Array) -> Array | slice:
    """Return an index of the places where a mask is true, which copies nothing if it is true everywhere."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def _scale_for_centring(shares: Array) -> float:
    """Return the factor that makes up for measuring totals against their own mean: n / (n − 1) for n equal shares."""
    concentration = dot(shares, shares)
    return concentration / dot(shares**2, 1 - 2 * shares + concentration)


def _worker_freedom(loads: Array, noise: float, leanings: float) -> float:
    """Return Satterthwaite's tr(C)² / tr(C²), for the covariance C of the workers' centred totals."""
    concentration = dot(loads, loads)
    variances = noise * loads + leanings * loads**2 / concentration
    variances = variances / variances.sum() if variances.any() else loads
    # C = diag(variances) − loads ⊗ shift − shift ⊗ loads
    shift = variances - loads / 2
    trace = 1 - 2 * dot(loads, shift)
    squares = dot(variances, variances) - 4 * dot(variances, loads * shift)
    squares += 2 * concentration * dot(shift, shift) + 2 * dot(loads, shift) ** 2
    return max(float(trace**2 / squares), 1.0) if squares > _ROUNDING else 1.0
