"""Choose α by SARI on a development set, over the paper's grid."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from simplifier.lexical import Simplifier
from simplifier.metrics.sari import sari_counts, sari_from_counts
from simplifier.text import canonical

ALPHAS = [n / 100 for n in (*range(0, 90, 5), *range(90, 101))]
# SARI differences below this are noise on a few hundred sentences.
NEAR_TIE = 0.1


class TuningPoint(TypedDict):
    """The result at one α: SARI, how many texts changed, and how many replacements were made."""

    alpha: float
    sari: float
    changed: int
    edits: int


class Tuning(TypedDict):
    """The best α with its SARI, and the result at every α of the grid."""

    alpha: float
    sari: float
    curve: list[TuningPoint]


def grid_counts(simplifier: Simplifier, original: str, references: Sequence[str]) -> list[list[float]]:
    """Return a row for each α: 1 if the text changed, its number of edits, and SARI's counts.

    `total` sums these grids over a corpus.
    """
    results = list(simplifier.simplify_at(original, ALPHAS))
    outputs = [each.simplified for each in results]
    counts = sari_counts([original] * len(outputs), outputs, [references] * len(outputs)).corpus.tolist()
    return [
        [int(canonical(each.simplified) != canonical(original)), len(each.replacements), *row]
        for each, row in zip(results, counts, strict=True)
    ]


def total(grids: Iterable[list[list[float]]]) -> list[list[float]]:
    """Return the sum of the grids of several texts, cell by cell."""
    return sum((np.array(grid, dtype=float) for grid in grids), start=np.zeros((len(ALPHAS), 1))).tolist()


def curve(summed: list[list[float]]) -> Tuning:
    """Return SARI at each α, and the best α, from a corpus's summed grid. Near-ties go to the fewest edits."""
    points: list[TuningPoint] = [
        {"alpha": alpha, "sari": sari_from_counts(counts), "changed": int(changed), "edits": int(edits)}
        for alpha, (changed, edits, *counts) in zip(ALPHAS, summed, strict=True)
    ]
    top = max(point["sari"] for point in points)
    best = min((point for point in points if point["sari"] >= top - NEAR_TIE), key=lambda p: (p["edits"], -p["sari"]))
    return {"alpha": best["alpha"], "sari": best["sari"], "curve": points}
