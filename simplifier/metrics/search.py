"""Find the best system: after each round, drop those that are established to be behind.

Dropping is the search's one test. What a search claims is read from its drops, in `comparisons.rank`.
"""

import math
from dataclasses import replace
from itertools import combinations

from simplifier.metrics.clustered import ALPHA
from simplifier.metrics.evaluation import Array, Evaluation
from simplifier.metrics.gain import influence
from simplifier.metrics.looks import p_over_looks


def remaining(evaluation: Evaluation) -> list[str]:
    """Return the systems that the search has not dropped."""
    return [name for name in evaluation.systems if name not in (evaluation.stopped or {})]


def clearly_behind(evaluation: Evaluation) -> list[str]:
    """Return the remaining systems that another of them beats in a paired test.

    The error rate ALPHA is spread over the rounds and shared among every two remaining systems. A drop leaves fewer to
    share it, so the rest are then tested again, as in Holm's method.
    """
    judged = {name: found for name in remaining(evaluation) if (found := influence(evaluation, name))}
    tests = []
    for a, b in combinations(judged, 2):
        if estimate := (judged[a] - judged[b]).estimate():
            ahead, behind = (a, b) if estimate.value > 0 else (b, a)
            tests.append((ahead, behind, p_over_looks(estimate.p, evaluation.judges)))
    left = set(judged)
    while beaten := {
        behind for ahead, behind, p in tests if {ahead, behind} <= left and p <= ALPHA / math.comb(len(left), 2)
    }:
        left -= beaten
    return [name for name in judged if name not in left]


def unsupported_drops(evaluation: Evaluation, rounds: Array) -> list[str]:
    """Return the dropped systems that the search would not drop if it were run again on the votes as they now stand.

    `rounds` has the round of each vote, from 0. A drop stands on the look at which it was made, so the rounds are
    replayed: one test of all the votes would undo drops that were rightly made.
    """
    stopped: dict[str, int] = {}
    for done in range(1, int(rounds.max(initial=0)) + 2):
        so_far = replace(evaluation, votes=evaluation.votes[rounds < done], stopped=dict(stopped))
        stopped |= dict.fromkeys(clearly_behind(so_far), done)
    return [name for name in evaluation.stopped or {} if name not in stopped]
