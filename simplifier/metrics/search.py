"""Find the best system: after each round, drop those that are clearly behind."""

from itertools import combinations

from simplifier.metrics.clustered import ALPHA
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import influence
from simplifier.metrics.looks import alpha_per_look


def remaining(evaluation: Evaluation) -> list[str]:
    return [name for name in evaluation.systems if name not in (evaluation.stopped or {})]


def clearly_behind(evaluation: Evaluation) -> list[str]:
    """The remaining systems that another of them beats in a paired one-sided test.

    A system that is as good as any may be dropped with a chance of ALPHA, shared among its rivals and the rounds.
    """
    judged = {name: found for name in remaining(evaluation) if (found := influence(evaluation, name))}
    # With one rival, the whole of ALPHA would drop a system on less than it takes to call the two different.
    one_sided = ALPHA / max(len(judged) - 1, 2)
    threshold = alpha_per_look(2 * one_sided, evaluation.judges)
    behind = set()
    for a, b in combinations(judged, 2):
        estimate = (judged[a] - judged[b]).estimate()
        if estimate and estimate.p <= threshold:
            behind.add(b if estimate.value > 0 else a)
    return [name for name in judged if name in behind]
