"""Shares and means of a weighted sample, with 95% intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import TypedDict

_Z = NormalDist().inv_cdf(0.975)


class Estimate(TypedDict):
    value: float | None
    ci: list[float] | None


def wilson_interval(share: float, n: float) -> list[float]:
    """The score interval (Wilson, 1927), which keeps its coverage near 0 and 1 and in small samples."""
    weight = _Z**2 / n
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding would otherwise leave a share of 0 or 1 just outside its own interval.
    return [centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0]


def effective_size(weights: Sequence[float]) -> float:
    """How many equally weighted observations these are worth (Kish, 1965)."""
    return math.fsum(weights) ** 2 / math.fsum(weight**2 for weight in weights)


def weighted_share(values: Sequence[float], weights: Sequence[float]) -> Estimate:
    """Each value is from 0 to 1."""
    if not values:
        return Estimate(value=None, ci=None)
    share = fmean(values, weights)
    return Estimate(value=share, ci=wilson_interval(share, effective_size(weights)))


def weighted_mean(values: Sequence[float], weights: Sequence[float], bounds: tuple[float, float]) -> Estimate:
    """With a t interval, cut at the scale's `bounds`. Equal values show no spread, and so give no interval."""
    if len(set(values)) < 2:
        return Estimate(value=values[0] if values else None, ci=None)
    from scipy.special import stdtrit  # Deferred so that commands which compute no interval start quickly.

    mean, n = fmean(values, weights), len(values)
    errors = math.fsum((weight * (value - mean)) ** 2 for value, weight in zip(values, weights, strict=True))
    margin = float(stdtrit(n - 1, 0.975)) * math.sqrt(errors * n / (n - 1)) / math.fsum(weights)
    return Estimate(value=mean, ci=[max(mean - margin, bounds[0]), min(mean + margin, bounds[1])])
