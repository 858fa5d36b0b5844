"""A weighted mean of experts' answers about documents, through the estimator in `clustered`."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simplifier.metrics.clustered import dot
from simplifier.metrics.designs.means import Sample, interval_of
from simplifier.metrics.evaluation import Array, numbered
from simplifier.metrics.proportion import ReviewedMean

LEAST_REVIEWERS = 5
"""With fewer, how reviewers differ can't be measured: two would give an interval about six times too wide."""


class ExpertAnswer(NamedTuple):
    """One reviewer's figure for one rewrite. `document` is blank where the rewrite's original belongs to none."""

    value: float
    weight: float
    original: Hashable
    reviewer: Hashable
    document: str = ""


class _Rewrites(Sample):
    @cached_property
    def vote_originals(self) -> Array:
        """The rewrite of each answer. Errors are rare, so an interval must leave room for those that were not drawn."""
        return self.subject


def reviewed_mean(answers: Sequence[ExpertAnswer], *, most: float = math.inf) -> ReviewedMean:
    """Return the mean of shares (`most` is 1) or of counts, with a 95% interval that is clustered by document.

    It is clustered by reviewer too if there are enough of them. With one document it describes that document.
    """
    if not answers:
        return ReviewedMean(value=None, ci=None, n=0, allows_for_reviewers=False)
    values, weights = (np.array(column, dtype=float) for column in list(zip(*answers, strict=True))[:2])
    weights /= weights.sum()
    originals, reviewers = numbered(each.original for each in answers), numbered(each.reviewer for each in answers)
    clusters = numbered((each.document, None if each.document else each.original) for each in answers)
    if not clusters.any():
        clusters = originals
    by_reviewer = bool(reviewers.max() + 1 >= LEAST_REVIEWERS)
    # One made-up reviewer for each cluster leaves the variance over clusters alone.
    sample = _Rewrites(clusters, reviewers if by_reviewer else clusters, originals)
    mean = min(dot(weights, values), float(values.max()))
    # A count has no upper end, so the worst rewrite that was seen stands in for one.
    worst = most if math.isfinite(most) else max(float(values.max()), 1)
    influence = replace(sample.influence(weights, values, mean, (0, worst)), value=mean, bounds=(0.0, most))
    return ReviewedMean(
        value=mean, ci=interval_of(influence), n=int(originals.max()) + 1, allows_for_reviewers=by_reviewer
    )
