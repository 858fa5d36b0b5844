"""Simplification Gain (Moramarco et al., AMIA 2021), with an interval that the paper does not give.

    gain = share of sentences changed × mean over those judged so far of (S − F) / judgements

With the same number of judgements everywhere this is the paper's (S − F) / (S + F + E + N + U).

The interval clusters by original and by worker (Cameron, Gelbach and Miller, "Robust Inference with Multiway
Clustering", 2011), since both are samples and each affects many judgements.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

VERDICTS = ("S", "F", "E", "N")
_POINTS = {"S": 1, "F": -1, "E": 0, "N": 0}

Vote = tuple[Hashable, str]
"""A worker and their verdict."""


@dataclass(frozen=True, slots=True)
class Item:
    """One sentence under one system. `votes` is None where the system left it unchanged."""

    original: Hashable
    votes: Sequence[Vote] | None


class Gain(TypedDict):
    S: int
    F: int
    E: int
    N: int
    U: int
    sg: float | None
    ci: list[float] | None


def gain_from_counts(counts: Mapping[str, int]) -> Gain:
    """Counts don't say who judged what, so they give no interval."""
    s, f, e, n, u = (counts[key] for key in (*VERDICTS, "U"))
    total = s + f + e + n + u
    return Gain(S=s, F=f, E=e, N=n, U=u, sg=(s - f) / total if total else None, ci=None)


def system_gain(items: Sequence[Item], judges: int) -> Gain:
    """An unchanged sentence counts as `judges` judgements of U."""
    changed = sum(item.votes is not None for item in items)
    judged = [item.votes for item in items if item.votes]
    counts = Counter(verdict for votes in judged for _, verdict in votes)
    counts["U"] = judges * (len(items) - changed)
    gain = gain_from_counts(counts)
    if judged:
        share = changed / len(items)
        mean = math.fsum(sum(_POINTS[verdict] for _, verdict in votes) / len(votes) for votes in judged) / len(judged)
        gain["sg"] = share * mean
        gain["ci"] = _interval(items, share, mean, len(judged))
    elif changed:
        gain["sg"] = None
    elif items:
        gain["ci"] = [0.0, 0.0]
    return gain


def _interval(items: Sequence[Item], share: float, mean: float, judged: int) -> list[float] | None:
    from scipy.special import stdtrit  # Deferred so that commands which compute no interval start quickly.

    # Each term is a first-order contribution to the error of share × mean.
    by_original: dict[Hashable, float] = defaultdict(float)
    by_worker: dict[Hashable, float] = defaultdict(float)
    by_both: dict[Hashable, float] = defaultdict(float)
    for item in items:
        by_original[item.original] += ((item.votes is not None) - share) * mean / len(items)
        votes = item.votes or ()
        for worker, verdict in votes:
            error = share * (_POINTS[verdict] - mean) / (judged * len(votes))
            by_original[item.original] += error
            by_worker[worker] += error
            by_both[item.original, worker] += error

    originals = len({item.original for item in items if item.votes})
    clusters = min(originals, len(by_worker))
    if clusters < 2:
        return None
    over_originals = _variance(by_original)
    # The workers' part is estimated by a difference, which chance can make negative.
    variance = over_originals + max(_variance(by_worker) - _variance(by_both), 0)
    gain = share * mean
    if variance < 1e-20:
        # Identical votes show no spread, yet this share of originals could differ without having been drawn.
        unseen = 1 - 0.025 ** (1 / originals)
        return [gain - unseen * (gain + 1), gain + unseen * (1 - gain)]
    margin = float(stdtrit(clusters - 1, 0.975)) * math.sqrt(variance)
    return [max(gain - margin, -1.0), min(gain + margin, 1.0)]


def _variance(cluster_sums: Mapping[Hashable, float]) -> float:
    count = len(cluster_sums)
    return count / (count - 1) * math.fsum(each * each for each in cluster_sums.values())
