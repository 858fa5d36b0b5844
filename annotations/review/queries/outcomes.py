"""A Queue's Items with their standing Reviews, and how far the Reviewers agree.

Every figure, and the list of Items behind it, is made from these Outcomes.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple, TypedDict

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.functions import Cast

from annotations.models.review import Item, Queue, Review
from simplifier.metrics.agreement import Level, cohen_kappa, conger_kappa, krippendorff_alpha, raw_agreement


class StandingReview(NamedTuple):
    reviewer: int
    label: str
    details: dict[str, Any]
    is_adjudication: bool
    from_draft: bool


@dataclass(slots=True)
class Outcome:
    """An Item with its standing Reviews."""

    number: int
    batch: int
    state: str
    origin: dict[str, Any]
    reviews: list[StandingReview]
    retracted: Sequence[StandingReview] = ()
    """Reviews that an adjudicator went by, and that have been undone or changed since."""
    deciding: list[StandingReview] = field(init=False)
    """The reviews that count: the adjudication or, until there is one, every review."""
    labels: list[str] = field(init=False)
    """The labels of the deciding reviews."""

    def __post_init__(self) -> None:
        self.deciding = [each for each in self.reviews if each.is_adjudication] or self.reviews
        self.labels = [each.label for each in self.deciding]

    @property
    def is_settled(self) -> bool:
        """Whether the Item is decided. An adjudication stands even while a Reviewer's answer is undone."""
        return self.state == Item.State.SETTLED or any(each.is_adjudication for each in self.reviews)

    @property
    def independent(self) -> list[StandingReview]:
        return [each for each in self.reviews if not each.is_adjudication]

    @property
    def weights(self) -> dict[str, float]:
        """For each System that has this Item, how many of its Outputs the Item stands for."""
        return self.origin.get("weights", {})

    @property
    def is_added(self) -> bool:
        """Whether a Reviewer put it in the Queue."""
        return self.origin.get("added", False)

    def share(self, label: str) -> float:
        """Return the share of the deciding reviews that have this label."""
        # A disputed Item counts in part for each answer. Leaving it out would favour the clear cases.
        return self.labels.count(label) / len(self.labels)

    @property
    def upheld(self) -> list[StandingReview]:
        """The reviews that an adjudicator did not overrule. Their details stand without being typed again."""
        return [each for each in (*self.reviews, *self.retracted) if each.label in self.labels]

    @property
    def reasons(self) -> set[str]:
        return {each.details["reason"] for each in self.deciding if "reason" in each.details}


def outcomes(queue: Queue, *, only_reviewed: bool = False) -> list[Outcome]:
    """Return the Outcome of each of a Queue's Items, in order."""
    standing = Review.objects.filter(reviewer__queue=queue, superseded=False)
    before_adjudication = Review.objects.filter(
        item=OuterRef("item"), pk__gt=OuterRef("pk"), superseded=False, is_adjudication=True
    )
    replaced_by_then = Review.objects.filter(
        Exists(before_adjudication), item=OuterRef("item"), reviewer=OuterRef("reviewer"), pk__gt=OuterRef("pk")
    )
    went_by = Q(Exists(before_adjudication), ~Exists(replaced_by_then), is_adjudication=False)
    relevant = Review.objects.filter(Q(superseded=False) | went_by, reviewer__queue=queue).order_by("reviewer")
    # Most answers have the same few details, so each distinct text is decoded once.
    columns = ("item", "superseded", "reviewer", "label", Cast("details", TextField()), "is_adjudication", "from_draft")
    reviews, retracted = defaultdict[int, list[StandingReview]](list), defaultdict[int, list[StandingReview]](list)
    decoded = cache(json.loads)
    for item, superseded, reviewer, label, details, *marks in relevant.values_list(*columns):
        (retracted if superseded else reviews)[item].append(StandingReview(reviewer, label, decoded(details), *marks))
    items = queue.items.filter(pk__in=standing.values("item")) if only_reviewed else queue.items.all()
    return [
        Outcome(number, batch, state, origin, reviews[pk], retracted.get(pk, ()))
        for pk, number, batch, state, origin in items.order_by("number").values_list(
            "pk", "number", "batch", "state", "origin"
        )
        if pk in reviews or not only_reviewed  # Its first review may have come between the two queries.
    ]


def tally(names: Iterable[str], sets: Iterable[Iterable[str]]) -> dict[str, int]:
    """Return for each name how many of the sets have it."""
    counts = Counter(name for each in sets for name in each)
    return {name: counts[name] for name in names}


class NamedReviewer(TypedDict):
    id: int
    name: str


class BatchAgreement(TypedDict):
    batch: int
    reviewers: list[NamedReviewer]
    items: int
    raw: float | None
    kappa: float | None


class Agreement(TypedDict):
    """How far a Queue's Reviewers agree, before any adjudication. `items` counts those with two or more reviews."""

    items: int
    raw: float | None
    alpha: float | None
    level: Level
    kappa: float | None
    kappa_mean: float | None
    kappa_sd: float | None
    batches: list[BatchAgreement]


class QuestionAgreement(TypedDict):
    """How far Reviewers agree on one Question. `agreed` is the share of its `items` whose answers are alike."""

    name: str
    text: str
    items: int
    agreed: float | None
    alpha: float | None
    level: Level
    kappa: float | None


def agreement(queue: Queue, found: Sequence[Outcome], level: Level) -> Agreement:
    # Whoever adds an Item has accepted it, so agreement on it would be biased.
    found = [each for each in found if not each.is_added]
    units = [[each.label for each in outcome.independent] for outcome in found]
    mean, sd = _over_batches(found)
    return {
        "items": sum(len(unit) > 1 for unit in units),
        "raw": raw_agreement(units),
        "alpha": krippendorff_alpha(units, level),
        "level": level,
        "kappa": _kappa(found),
        "kappa_mean": mean,
        "kappa_sd": sd,
        "batches": _by_batch(queue, found),
    }


def _kappa(found: Sequence[Outcome]) -> float | None:
    return conger_kappa({each.reviewer: each.label for each in outcome.independent} for outcome in found)


def _over_batches(found: Sequence[Outcome]) -> tuple[float | None, float | None]:
    """Return the mean and SD of the batches' κ.

    Each batch weighs as much as its Items, so that one that has just begun can't swing them.
    """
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


def _by_batch(queue: Queue, found: Sequence[Outcome]) -> list[BatchAgreement]:
    """Return the agreement in each batch of each two people who share Items in it, as Cohen's κ is for two."""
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
