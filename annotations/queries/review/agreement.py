"""How far a Queue's Reviewers agree, before any adjudication."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import sqrt
from statistics import fmean
from typing import Any

from annotations.models.review import Queue
from annotations.review.queries.outcomes import Outcome
from simplifier.metrics.agreement import cohen_kappa, conger_kappa, krippendorff_alpha, raw_agreement


def agreement(queue: Queue, found: Sequence[Outcome]) -> dict[str, Any]:
    # Whoever adds an Item has accepted it, so agreement on it would be biased.
    found = [each for each in found if not each.is_added]
    units = [[each.label for each in outcome.independent] for outcome in found]
    mean, sd = _over_batches(found)
    return {
        "items": sum(len(unit) > 1 for unit in units),
        "raw": raw_agreement(units),
        "alpha": krippendorff_alpha(units, queue.rubric.level),
        "level": queue.rubric.level,
        "kappa": _kappa(found),
        "kappa_mean": mean,
        "kappa_sd": sd,
        "batches": _by_batch(queue, found),
    }


def _kappa(found: Sequence[Outcome]) -> float | None:
    return conger_kappa({each.reviewer: each.label for each in outcome.independent} for outcome in found)


def _over_batches(found: Sequence[Outcome]) -> tuple[float | None, float | None]:
    """The mean and SD of the batches' κ. Each weighs as its Items, so that one that has just begun can't swing them."""
    batches = defaultdict(list)
    for outcome in found:
        if len(outcome.independent) > 1:
            batches[outcome.batch].append(outcome)
    defined = [(kappa, len(each)) for each in batches.values() if (kappa := _kappa(each)) is not None]
    if not defined:
        return None, None
    kappas, sizes = zip(*defined, strict=True)
    mean, count = fmean(kappas, sizes), len(kappas)
    if count == 1:
        return mean, None
    return mean, sqrt(fmean([(each - mean) ** 2 for each in kappas], sizes) * count / (count - 1))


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
