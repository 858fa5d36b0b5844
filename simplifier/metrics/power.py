"""The chance that the analysis establishes a difference, which every planner works out in the same way."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simplifier.metrics.clustered import ALPHA, pooled_freedom
from simplifier.metrics.evaluation import Array

_QUANTILES = (np.arange(20) + 0.5) / 20


@dataclass(frozen=True)
class Precision:
    """The variance of a planned difference, and the parts that the analysis can be expected to find it in."""

    variance: float
    over_workers: float
    over_clusters: float
    in_both: float
    workers: int
    clusters: float
    tests: int

    def power(self, difference: float) -> float:
        """Return the power of the first and strictest of Holm's steps, which is a lower bound for many tests."""
        from scipy.special import ndtr  # Deferred so that commands which plan nothing start quickly.

        return float(ndtr((difference - self._thresholds) / math.sqrt(self.variance)).mean())

    def detectable(self, power: float) -> float:
        """Return the least difference that is established with this power."""
        from scipy.special import ndtri

        thresholds = self._thresholds
        return float(thresholds.mean() + ndtri(power) * math.sqrt(self.variance + thresholds.var()))

    @cached_property
    def _thresholds(self) -> Array:
        """The least difference that the analysis would establish, for equally likely spreads that it may find.

        A difference must pass two tests, clustered both ways and over clusters alone. With few workers, a formula for
        the first alone promises five to ten points more power than there is.
        """
        from scipy.special import chdtri, stdtrit

        of_workers, of_clusters = max(self.workers - 1, 1), max(self.clusters - 1, 1)
        over_workers = self.over_workers * chdtri(of_workers, _QUANTILES)[:, None] / of_workers
        over_clusters = self.over_clusters * chdtri(of_clusters, _QUANTILES) / of_clusters
        variance = over_workers + np.maximum(over_clusters - self.in_both, 0)
        level, freedom = 1 - ALPHA / 2 / self.tests, pooled_freedom(over_workers / variance, of_workers, self.clusters)
        both_ways = stdtrit(freedom, level) * np.sqrt(variance)
        return np.maximum(both_ways, stdtrit(of_clusters, level) * np.sqrt(over_clusters))
