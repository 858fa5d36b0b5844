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


def gains(evaluation: Evaluation) -> dict[str, Gain]:
    return {system: gain_of(evaluation, system) for system in evaluation.systems}


def gain_of(evaluation: Evaluation, system: str) -> Gain:
    pairs = evaluation.systems[system]
    changed = pairs[pairs >= 0]
    counts = dict(zip(VERDICTS, evaluation.tallies[changed].sum(axis=0).tolist(), strict=True))
    gain = gain_from_counts(counts | {"U": evaluation.judges * int((pairs == UNCHANGED).sum())})
    found = influence(evaluation, system)
    gain["sg"], gain["ci"] = found.value if found else None, interval(found, evaluation.looks)
    return gain


def interval(found: Influence | None, looks: int = 1) -> list[float] | None:
    """95%, at all of `looks` looks together."""
    if found and found.is_empty:
        return [0.0, 0.0]
    estimate = found and found.estimate()
    return estimate.interval(alpha_per_look(ALPHA, looks)) if estimate else None


def influence(
    evaluation: Evaluation, system: str, points: Sequence[int] = POINTS, only: Array | None = None
) -> Influence | None:
    """The mean over sentences of what the verdicts score, an unchanged one scoring 0. `only` masks the votes.

    None until one of the system's changes is judged.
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
    # Pair by pair, so that the order of the votes can't move the last digit.
    by_pair = uses * np.bincount(votes.pair, counted * scored, len(uses)) / np.maximum(sizes, 1)
    mean = math.fsum(by_pair[uses > 0].tolist()) / max(uses.sum(), 1)
    share = evaluation.changed_share(system)
    return Influence(
        value=float(share * mean),
        cells=cells,
        weights=share * weights,
        errors=np.bincount(cells.of_vote, share * weights * (scored - mean), len(cells.worker)),
        mix_errors=np.bincount(evaluation.originals, is_present * (is_changed - share) * mean / is_present.sum()),
        bounds=(float(min(points)), float(max(points))),
    )
