"""Simplification Gain (Moramarco et al., AMIA 2021), with an interval that the paper does not give.

    gain = share of sentences changed × mean over those judged so far of (S − F) / judgements

With the same number of judgements everywhere this is the paper's (S − F) / (S + F + E + N + U).
"""

import math
from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from simplifier.metrics.clustered import ALPHA, Influence
from simplifier.metrics.evaluation import (
    ABSENT,
    POINTS,
    UNCHANGED,
    VERDICTS,
    Array,
    Evaluation,
)
from simplifier.metrics.looks import alpha_per_look


class EstimatedGain(TypedDict):
    """A Simplification Gain and its 95% interval. Each is null where there are too few judgements for it."""

    sg: float | None
    ci: list[float] | None


class Gain(EstimatedGain):
    """A Simplification Gain and its 95% interval, with the counts of the verdicts and of the unchanged (U)."""

    S: float
    F: float
    E: float
    N: float
    U: float
    """The five counts are whole numbers, except in a search whose pairs have unequally many judgements."""


def gain_from_counts(counts: Mapping[str, float]) -> Gain:
    """Return the gain for counts of S, F, E, N and U. It has no interval, since counts don't say who judged what."""
    s, f, e, n, u = (counts[key] for key in (*VERDICTS, "U"))
    total = s + f + e + n + u
    return Gain(S=s, F=f, E=e, N=n, U=u, sg=(s - f) / total if total else None, ci=None)


def verdict_counts(gain: Gain) -> dict[str, float]:
    """Return a gain's counts of S, F, E, N and U."""
    return {"S": gain["S"], "F": gain["F"], "E": gain["E"], "N": gain["N"], "U": gain["U"]}


def judged_count(gain: Gain) -> float:
    """Return how many judgements a gain rests on, which leaves out those that unchanged sentences stand for."""
    return gain["S"] + gain["F"] + gain["E"] + gain["N"]


Influences = Mapping[str, Influence | None]
"""What `influence` gives for each system."""


def influences(evaluation: Evaluation) -> Influences:
    return {system: influence(evaluation, system) for system in evaluation.systems}


def gains(evaluation: Evaluation, known: Influences | None = None) -> dict[str, Gain]:
    """Return each system's gain. A caller that has the evaluation's `influences` saves time by giving them."""
    return {
        system: _gain(evaluation, system, known[system]) if known else gain_of(evaluation, system)
        for system in evaluation.systems
    }


def gain_of(evaluation: Evaluation, system: str) -> Gain:
    """Return one system's gain, with its counts and its interval."""
    return _gain(evaluation, system, influence(evaluation, system))


def _gain(evaluation: Evaluation, system: str, found: Influence | None) -> Gain:
    gain = gain_from_counts(dict(zip((*VERDICTS, "U"), _counts(evaluation, system), strict=True)))
    gain["sg"], gain["ci"] = found.value if found else None, interval(found, evaluation.looks)
    return gain


def _counts(evaluation: Evaluation, system: str) -> list[float]:
    """Return S, F, E, N and U.

    A search stops judging a system's own pairs early, but goes on with those that it shares. There every sentence
    counts for the system's mean number of judgements, so that the paper's formula on the counts still gives its gain.
    """
    pairs = evaluation.systems[system]
    changed, unchanged = pairs[pairs >= 0], int((pairs == UNCHANGED).sum())
    judged = changed[evaluation.sizes[changed] > 0]
    tallies, sizes = evaluation.tallies[judged], evaluation.sizes[judged]
    if evaluation.stopped is None or not len(judged):
        return [*tallies.sum(axis=0).tolist(), evaluation.judges * unchanged]
    evened = [math.fsum(shares) * sizes.mean() for shares in (tallies / sizes[:, None]).T.tolist()]
    counts = [float(each) for each in (*evened, unchanged * sizes.sum() / len(changed))]
    return [round(each) if math.isclose(each, round(each)) else each for each in counts]


def interval(found: Influence | None, looks: int = 1) -> list[float] | None:
    """Return the 95% interval of a mean, or None if it has too few votes. It holds at all of `looks` looks together."""
    if found and found.is_empty:
        return [0.0, 0.0]
    estimate = found and found.estimate()
    return estimate.interval(alpha_per_look(ALPHA, looks)) if estimate else None


def influence(
    evaluation: Evaluation, system: str, points: Sequence[int] = POINTS, only: Array | None = None
) -> Influence | None:
    """Return a system's mean score over its sentences, or None until one of its changes is judged.

    Each verdict scores its entry in `points`, and an unchanged sentence scores 0. `only` is a mask of the votes to
    count.
    """
    votes, cells = evaluation.votes, evaluation.cells
    counted = evaluation if only is None else evaluation.with_votes(votes[only])
    if (found := _mean_over_changes(counted, system, points)) is None:
        return None
    (mean, pair_weights), pairs = found, evaluation.systems[system]
    is_changed, is_present = pairs >= 0, pairs != ABSENT
    share, scale = evaluation.changed_share(system), (float(min(points)), float(max(points)))
    weights = (share * pair_weights)[votes.pair]
    if only is not None:
        weights *= only
    return Influence(
        value=float(share * mean),
        evaluation=evaluation,
        weights=weights,
        errors=np.bincount(cells.of_vote, weights * np.subtract(points, mean)[votes.verdict], len(cells.worker)),
        mix_errors=np.bincount(evaluation.clusters, is_present * (is_changed - share) * mean / is_present.sum()),
        points=scale,
        bounds=scale,
    )


def gain_value(evaluation: Evaluation, system: str) -> float | None:
    """Return the value of a system's `influence` alone, which is much quicker."""
    found = _mean_over_changes(evaluation, system, POINTS)
    return float(evaluation.changed_share(system) * found[0]) if found else None


def _mean_over_changes(evaluation: Evaluation, system: str, points: Sequence[int]) -> tuple[float, Array] | None:
    """Return the mean score of a system's judged changes, and for each pair the weight of one of its votes in that."""
    pairs, sizes = evaluation.systems[system], evaluation.sizes
    uses = np.bincount(pairs[pairs >= 0], minlength=evaluation.pair_count) * (sizes > 0)
    if (pairs == ABSENT).all() or ((pairs >= 0).any() and not uses.any()):
        return None
    # The sum goes pair by pair, so that the order of the votes can't move the last digit.
    by_pair = uses * (evaluation.tallies @ np.array(points)) / np.maximum(sizes, 1)
    total = max(uses.sum(), 1)
    return math.fsum(by_pair[uses > 0].tolist()) / total, uses / np.maximum(sizes, 1) / total
