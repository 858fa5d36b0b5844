"""How far the judgements can be trusted: agreement, split-half reliability and side bias."""

from statistics import fmean
from typing import TypedDict

import numpy as np

from simplifier.metrics.agreement import fleiss_kappa, krippendorff_alpha, raw_agreement
from simplifier.metrics.correlation import pearson
from simplifier.metrics.evaluation import SIDES, Evaluation
from simplifier.metrics.gain import influence, interval

SPLITS = 25
_LEAST_PAIRS = 5


class Reliability(TypedDict):
    raw_agreement: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    ordinal_alpha: float | None
    split_half: float | None
    side_bias: float | None
    side_bias_ci: list[float] | None


def reliability(evaluation: Evaluation) -> Reliability:
    tallies = evaluation.tallies.tolist()
    verdicts = [("S",) * s + ("F",) * f + ("E",) * e + ("N",) * n for s, f, e, n in tallies]
    points = [(1,) * s + (0,) * (e + n) + (-1,) * f for s, f, e, n in tallies]
    bias, ci = side_bias(evaluation)
    return Reliability(
        raw_agreement=raw_agreement(verdicts),
        fleiss_kappa=fleiss_kappa(verdicts),
        krippendorff_alpha=krippendorff_alpha(verdicts),
        ordinal_alpha=krippendorff_alpha(points, "ordinal"),
        split_half=split_half(evaluation),
        side_bias=bias,
        side_bias_ci=ci,
    )


def split_half(evaluation: Evaluation) -> float | None:
    """The correlation of pairs' gains between two halves of their workers, stepped up to all by Spearman-Brown."""
    votes = evaluation.votes[evaluation.sizes[evaluation.votes.pair] > 1]
    _, pair, sizes = np.unique(votes.pair, return_inverse=True, return_counts=True)
    if len(sizes) < _LEAST_PAIRS:
        return None
    workers, worker = np.unique(votes.worker, return_inverse=True)
    half_sizes = sizes // 2
    starts, totals = np.cumsum(sizes) - sizes, np.bincount(pair, votes.points)
    chance = np.random.RandomState(0)  # The same numbers in every numpy, so that an archive gives the same figure.
    correlations = []
    # Sorting numbers that carry the points in their last two bits is several times as fast as sorting the votes.
    marked = (pair * len(workers) << 2) + votes.points + 1
    for _ in range(SPLITS):
        shuffled = np.sort(marked + (chance.permutation(len(workers)) << 2)[worker])
        running = np.append(0, ((shuffled & 3) - 1).cumsum())
        first = running[starts + half_sizes] - running[starts]
        correlations.append(pearson(first / half_sizes, (totals - first) / (sizes - half_sizes)))
    if not (defined := [each for each in correlations if each is not None]):
        return None
    r = max(fmean(defined), 0)  # Halves that contradict each other have no reliability, and the formula no meaning.
    return 2 * r / (1 + r)


def side_bias(evaluation: Evaluation) -> tuple[float | None, list[float] | None]:
    """How much higher a pair's gain is with the candidate at A than at B, and the interval."""
    everything = evaluation.as_one_system("", np.arange(evaluation.pair_count))
    original_at_a, original_at_b = (
        influence(everything, "", only=everything.votes.side == SIDES.index(each)) for each in SIDES
    )
    if not (original_at_a and original_at_b):
        return None, None
    difference = original_at_b - original_at_a
    return difference.value, interval(difference)
