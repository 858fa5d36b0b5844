"""How far a Queue's Reviewers agree, before any adjudication."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import Any

from annotations.models.review import Queue
from annotations.queries.review.outcomes import Outcome
from simplifier.metrics.agreement import cohen_kappa, krippendorff_alpha, raw_agreement


def agreement(queue: Queue, found: Sequence[Outcome]) -> dict[str, Any]:
    # Whoever adds an Item has accepted it, so agreement on it would be biased.
    found = [each for each in found if not each.is_added]
    units = [[each.label for each in outcome.independent] for outcome in found]
    batches = _by_batch(queue, found)
    kappas = [each["kappa"] for each in batches if each["kappa"] is not None]
    return {
        "items": sum(len(unit) > 1 for unit in units),
        "raw": raw_agreement(units),
        "alpha": krippendorff_alpha(units, queue.rubric.level),
        "level": queue.rubric.level,
        "kappa_mean": fmean(kappas) if kappas else None,
        "kappa_sd": stdev(kappas) if len(kappas) > 1 else None,
        "batches": batches,
    }


def _by_batch(queue: Queue, found: Sequence[Outcome]) -> list[dict[str, Any]]:
    """Cohen's κ is for two particular people, so a batch has a row for each two who share Items in it."""
    names = dict(queue.reviewers.values_list("pk", "name"))
    labels = defaultdict(list)
    for outcome in found:
        for first, second in combinations(outcome.independent, 2):
            labels[outcome.batch, first.reviewer, second.reviewer].append((first.label, second.label))
    return [
        {
            "batch": batch,
            "reviewers": [{"id": pk, "name": names[pk]} for pk in (first, second)],
            "items": len(pairs),
            "raw": raw_agreement(pairs),
            "kappa": cohen_kappa(pairs),
        }
        for (batch, first, second), pairs in sorted(labels.items())
    ]
