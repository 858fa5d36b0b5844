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
    pairs, votes, cells = evaluation.systems[system], evaluation.votes, evaluation.cells
    is_changed, is_present = pairs >= 0, pairs != ABSENT
    counted = np.ones(len(votes)) if only is None else only
    sizes = np.bincount(votes.pair, counted, evaluation.pair_count)
    uses = np.bincount(pairs[is_changed], minlength=evaluation.pair_count) * (sizes > 0)
    if not is_present.any() or (is_changed.any() and not uses.any()):
        return None
    weights = counted * (uses / np.maximum(sizes, 1) / max(uses.sum(), 1))[votes.pair]
    scored = np.take(points, votes.verdict)
    # The sum goes pair by pair, so that the order of the votes can't move the last digit.
    by_pair = uses * np.bincount(votes.pair, counted * scored, len(uses)) / np.maximum(sizes, 1)
    mean = math.fsum(by_pair[uses > 0].tolist()) / max(uses.sum(), 1)
    share, scale = evaluation.changed_share(system), (float(min(points)), float(max(points)))
    return Influence(
        value=float(share * mean),
        evaluation=evaluation,
        weights=share * weights,
        errors=np.bincount(cells.of_vote, share * weights * (scored - mean), len(cells.worker)),
        mix_errors=np.bincount(evaluation.clusters, is_present * (is_changed - share) * mean / is_present.sum()),
        points=scale,
        bounds=scale,
    )
