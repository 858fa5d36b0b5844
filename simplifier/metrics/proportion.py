"""Shares and means of a weighted sample, with 95% intervals. A missing value is left out, with its weight."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, zip_longest
from statistics import NormalDist, fmean
from typing import TypedDict

from simplifier.checks import is_missing

_Z = NormalDist().inv_cdf(0.975)
_NO_SPREAD = 1e-10


class Estimate(TypedDict):
    value: float | None
    ci: list[float] | None


class ReviewedMean(Estimate):
    """A mean over `n` rewrites. Unless its interval `allows_for_reviewers`, it describes these reviewers' judgement."""

    n: int
    allows_for_reviewers: bool


def wilson_interval(share: float, n: float) -> list[float]:
    """Return the score interval (Wilson, 1927), which keeps its coverage near 0 and 1 and in small samples."""
    weight = _Z**2 / n
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding would otherwise leave a share of 0 or 1 just outside its own interval.
    return [centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0]


def effective_size(weights: Sequence[float]) -> float:
    """Return how many equally weighted observations these are worth (Kish, 1965)."""
    return math.fsum(weights) ** 2 / math.fsum(weight**2 for weight in weights)


def weighted_share(values: Sequence[float], weights: Sequence[float], documents: Sequence[str] = ()) -> Estimate:
    """Return the share, where each value is from 0 to 1.

    Values from one of the `documents` tend to agree, so the size is then cut to what the documents' own spread shows,
    as by Korn and Graubard (1998). With only one document, the interval describes that document.
    """
    values, weights, documents = _known(values, weights, documents)
    if not values:
        return Estimate(value=None, ci=None)
    share, size = fmean(values, weights), effective_size(weights)
    if any(documents) and (margin := _margin(values, weights, documents)) > _NO_SPREAD:
        size = min(size, share * (1 - share) * (_Z / margin) ** 2)
    return Estimate(value=share, ci=wilson_interval(share, size))


def weighted_mean(
    values: Sequence[float], weights: Sequence[float], bounds: tuple[float, float], documents: Sequence[str] = ()
) -> Estimate:
    """Return the mean with its t interval, which is cut at the scale's `bounds`.

    Equal values show no spread, and so give no interval.
    """
    values, weights, documents = _known(values, weights, documents)
    if len(set(values)) < 2:
        return Estimate(value=values[0] if values else None, ci=None)
    mean = fmean(values, weights)
    # A few documents can agree by luck, which must not make the interval narrower than that of unrelated values.
    margin = max(_margin(values, weights, documents), _margin(values, weights, ()))
    return Estimate(value=mean, ci=[max(mean - margin, bounds[0]), min(mean + margin, bounds[1])])


def _known(
    values: Sequence[float], weights: Sequence[float], documents: Sequence[str]
) -> tuple[list[float], list[float], list[str]]:
    """Return the values, weights and documents without the places where the value is missing."""
    known = [not is_missing(each) for each in values]
    return list(compress(values, known)), list(compress(weights, known)), list(compress(documents, known))


def _margin(values: Sequence[float], weights: Sequence[float], documents: Sequence[str]) -> float:
    """Return half the width of a t interval clustered by document. A value with no document is a cluster of its own."""
    from scipy.special import stdtrit  # Deferred so that commands which compute no interval start quickly.

    mean, errors = fmean(values, weights), defaultdict[str | int, float](float)
    for number, (value, weight, document) in enumerate(zip_longest(values, weights, documents)):
        errors[document or number] += weight * (value - mean)
    if (n := len(errors)) < 2:
        return 0
    squares = math.fsum(error**2 for error in errors.values())
    return float(stdtrit(n - 1, 0.975)) * math.sqrt(squares * n / (n - 1)) / math.fsum(weights)
