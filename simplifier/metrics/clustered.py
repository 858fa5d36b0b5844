"""The uncertainty of a mean of votes, when both the originals and the workers are samples.

The variance is clustered two ways: that over workers, plus that over originals, less the noise that both contain.
Three things keep it honest with few or unequally busy workers:

- A worker's total is measured against a mean that includes it, so the totals are scaled up by what that takes away.
- The noise that is subtracted is measured against the same mean.
- Each part has its own degrees of freedom, and counts towards the whole by its share of the variance.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simplifier.metrics.evaluation import Array, Cells

ALPHA = 0.05
_LEAST_OF_PLAIN = 0.75
"""How far workers who agree by luck may narrow an interval. At 1, those of few workers would cover 98% or more."""
_NO_SPREAD = 1e-10
_ROUNDING = 1e-14


def dot(a: Array, b: Array) -> float:
    # `@` would go to BLAS, whose last digits depend on the number of threads. An archive must give the same ones.
    return float(np.sum(a * b))


def t_quantile(freedom: float, probability: float) -> float:
    from scipy.special import stdtrit  # Deferred so that commands which compute no interval start quickly.

    return float(stdtrit(freedom, probability))


def t_tail(freedom: float, t: float) -> float:
    from scipy.special import stdtr

    return float(stdtr(freedom, -t))


def pooled_freedom(workers_share: float, worker_freedom: float, originals: float) -> float:
    # Satterthwaite would square the shares. That grants most freedom just when few workers happen to look alike.
    return 1 / (workers_share / worker_freedom + (1 - workers_share) / max(originals - 1, 1))


@dataclass(frozen=True)
class Spread:
    """Parts of a variance. `noise` is in both of the others."""

    over_originals: float
    over_workers: float
    noise: float
    originals: float
    workers: float
    """Both counts are effective ones: unequal weights make them smaller."""
    worker_freedom: float

    @property
    def _beyond_noise(self) -> float:
        return max(self.over_originals - self.noise, 0)

    @property
    def variance(self) -> float:
        return self.over_workers + self._beyond_noise

    @property
    def freedom(self) -> float:
        share = self.over_workers / self.variance if self.variance else 1
        return pooled_freedom(share, self.worker_freedom, self.originals)


@dataclass(frozen=True)
class Estimate:
    value: float
    spread: Spread
    bounds: tuple[float, float]

    def interval(self, alpha: float = ALPHA) -> list[float]:
        low, high = self.bounds
        if math.sqrt(self.spread.variance) < _NO_SPREAD:
            # Identical votes show no spread, yet this share of originals could differ without having been drawn.
            unseen = 1 - (alpha / 2) ** (1 / self.spread.originals)
            return [self.value - unseen * (self.value - low), self.value + unseen * (high - self.value)]
        both_ways, plain = (t_quantile(freedom, 1 - alpha / 2) * each for each, freedom in self._errors())
        margin = max(both_ways, _LEAST_OF_PLAIN * plain)
        return [max(self.value - margin, low), min(self.value + margin, high)]

    @property
    def p(self) -> float:
        """Two-sided, against zero: the `alpha` at which the interval just reaches it, or more."""
        spread, size = self.spread, abs(self.value)
        if math.sqrt(spread.variance) < _NO_SPREAD:
            return min(2 * (self.bounds[1] / (self.bounds[1] + size)) ** spread.originals, 1.0)
        # A few workers can agree by luck. That must not establish what the test over originals alone would not.
        return max(2 * t_tail(freedom, size / error) for error, freedom in self._errors() if error)

    def _errors(self) -> list[tuple[float, float]]:
        """The standard error and its degrees of freedom: clustered both ways, and over originals alone."""
        spread = self.spread
        plain = math.sqrt(spread.over_originals), max(spread.originals - 1, 1)
        return [(math.sqrt(spread.variance), spread.freedom), plain]


@dataclass(frozen=True)
class Influence:
    """A weighted mean of votes, and to first order what each part of the data adds to its error."""

    value: float
    cells: Cells
    weights: Array
    """Of each vote."""
    errors: Array
    """Of each cell."""
    mix_errors: Array
    """Of each original, by being changed or not."""
    bounds: tuple[float, float]

    def __sub__(self, other: "Influence") -> "Influence":
        return Influence(
            self.value - other.value,
            self.cells,
            self.weights - other.weights,
            self.errors - other.errors,
            self.mix_errors - other.mix_errors,
            (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]),
        )

    @cached_property
    def _cell_weights(self) -> Array:
        weights = np.abs(self.weights)
        # The votes on a pair that two systems share cancel, but for rounding.
        return np.bincount(self.cells.of_vote, weights * (weights > _ROUNDING), len(self.errors))

    @property
    def is_empty(self) -> bool:
        """No vote bears on it: the system changed nothing, or the two systems never differ."""
        return not self._cell_weights.any()

    def estimate(self) -> Estimate | None:
        """None with fewer than two originals or two workers."""
        if (spread := self.spread) is None:
            return None
        return Estimate(self.value, spread, self.bounds)

    @cached_property
    def spread(self) -> Spread | None:
        cells = self.cells
        sizes, loads = (np.bincount(each, self._cell_weights) for each in (cells.original, cells.worker))
        originals = np.count_nonzero(sizes)
        if min(originals, np.count_nonzero(loads)) < 2:
            return None
        loads = loads / loads.sum()
        by_original = np.bincount(cells.original, self.errors, len(self.mix_errors))
        by_worker = np.bincount(cells.worker, self.errors)
        concentration = dot(loads, loads)
        for_workers = concentration / dot(loads**2, 1 - 2 * loads + concentration)
        for_originals = originals / (originals - 1)
        # The sum over workers and originals of (the cell's error − the worker's load × the original's error)².
        cross = dot(self.errors * loads[cells.worker], by_original[cells.original])
        noise = dot(self.errors, self.errors) - 2 * cross + concentration * dot(by_original, by_original)
        noise = max(for_originals * for_workers * noise, 0)
        over_workers = for_workers * dot(by_worker, by_worker)
        return Spread(
            over_originals=float(for_originals * np.square(by_original + self.mix_errors).sum()),
            # A few workers' totals can tie exactly, which doesn't show that they have no noise.
            over_workers=float(over_workers if over_workers > _NO_SPREAD**2 else noise),
            noise=float(noise),
            originals=float(sizes.sum() ** 2 / dot(sizes, sizes)),
            workers=float(1 / concentration),
            worker_freedom=_worker_freedom(loads, noise, max(over_workers - noise, 0)),
        )


def _worker_freedom(loads: Array, noise: float, leanings: float) -> float:
    """Satterthwaite's tr(C)² / tr(C²), for the covariance C of the workers' centred totals."""
    concentration = dot(loads, loads)
    variances = noise * loads + leanings * loads**2 / concentration
    variances = variances / variances.sum() if variances.any() else loads
    # C = diag(variances) − loads ⊗ shift − shift ⊗ loads
    shift = variances - loads / 2
    trace = 1 - 2 * dot(loads, shift)
    squares = dot(variances, variances) - 4 * dot(variances, loads * shift)
    squares += 2 * concentration * dot(shift, shift) + 2 * dot(loads, shift) ** 2
    return max(float(trace**2 / squares), 1.0) if squares > _ROUNDING else 1.0
