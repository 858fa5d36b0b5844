"""How far the judgements can be trusted: agreement, split-half reliability and side bias."""

import math
from collections import Counter
from collections.abc import Hashable
from statistics import fmean
from typing import TypedDict

import numpy as np

from simplifier.metrics.agreement import RepeatedUnits, fleiss_kappa, krippendorff_alpha, raw_agreement
from simplifier.metrics.evaluation import POINTS, SIDES, Evaluation
from simplifier.metrics.gain import influence, interval

_LEAST_PAIRS = 10
_NO_VARIANCE = 1e-12


class Reliability(TypedDict):
    """Agreement, split-half reliability and side bias. Each is null where there are too few votes for it."""

    raw_agreement: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    ordinal_alpha: float | None
    split_half: float | None
    side_bias: float | None
    side_bias_ci: list[float] | None


def reliability(evaluation: Evaluation) -> Reliability:
    verdicts, points = Counter[tuple[Hashable, ...]](), Counter[tuple[Hashable, ...]]()
    for (s, f, e, n), repeats in Counter(zip(*evaluation.tallies.T.tolist(), strict=True)).items():
        verdicts[("S",) * s + ("F",) * f + ("E",) * e + ("N",) * n] += repeats
        points[(1,) * s + (0,) * (e + n) + (-1,) * f] += repeats
    bias, ci = side_bias(evaluation)
    return Reliability(
        raw_agreement=raw_agreement(RepeatedUnits(verdicts)),
        fleiss_kappa=fleiss_kappa(RepeatedUnits(verdicts)),
        krippendorff_alpha=krippendorff_alpha(RepeatedUnits(verdicts)),
        ordinal_alpha=krippendorff_alpha(RepeatedUnits(points), "ordinal"),
        split_half=split_half(evaluation),
        side_bias=bias,
        side_bias_ci=ci,
    )


def split_half(evaluation: Evaluation) -> float | None:
    """Return the correlation of pairs' gains between two halves of their votes, stepped up by Spearman-Brown.

    The covariance and the variances are their exact means over every way to halve each pair's votes. Drawing some
    halvings at random would make the figure depend on how the pairs and workers happen to be numbered.
    """
    is_split = evaluation.sizes > 1
    if is_split.sum() < _LEAST_PAIRS:
        return None
    sizes, gains = evaluation.sizes[is_split], evaluation.pair_gains[is_split]
    within = (evaluation.tallies[is_split] @ np.square(POINTS) - sizes * gains**2) / (sizes - 1)
    between = float(gains.var(ddof=1))
    # The mean of a part of a pair's votes strays from the pair's gain, and the mean of the rest strays the other way.
    covariance = between - fmean(within / sizes)
    first, second = (between + fmean(within * (1 / half - 1 / sizes)) for half in (sizes // 2, sizes - sizes // 2))
    if min(first, second) < _NO_VARIANCE:
        return None
    # Halves that contradict each other have no reliability, and the formula no meaning.
    r = max(covariance / math.sqrt(first * second), 0)
    return 2 * r / (1 + r)


def side_bias(evaluation: Evaluation) -> tuple[float | None, list[float] | None]:
    """Return how much higher a pair's gain is with the candidate at A than at B, and the interval.

    Only workers who saw the original on both sides count. With any others, the figure could compare different people.
    """
    everything = evaluation.as_one_system("", np.arange(evaluation.pair_count))
    votes = everything.votes
    sides = [votes.side == SIDES.index(each) for each in SIDES]
    saw_both = np.logical_and(*(np.bincount(votes.worker, side) for side in sides))[votes.worker]
    original_at_a, original_at_b = (influence(everything, "", only=side & saw_both) for side in sides)
    if not (original_at_a and original_at_b):
        return None, None
    difference = original_at_b - original_at_a
    ci = interval(difference)
    return (difference.value, ci) if ci else (None, None)
