"""People's answers beside a model's predictions, in one form for gains, ratings and comparisons.

A unit is what one prediction is about: a pair, an output that is rated, or two systems' versions of an item.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from simplifier.errors import InputError
from simplifier.metrics.assisted.estimator import Correction, correction
from simplifier.metrics.clustered import Influence
from simplifier.metrics.designs.answers import (
    ComparisonAnswer,
    ComparisonPrediction,
    ItemAnswer,
    Prediction,
    RatingAnswer,
)
from simplifier.metrics.designs.means import Sample
from simplifier.metrics.evaluation import UNKNOWN_SIDE, Array, Evaluation, numbered
from simplifier.metrics.gain import influence

LEADS = (-1.0, 1.0)
"""The scale of a choice between two texts: the one in question lost, or it won. A tie is 0."""
LEAD_OF_A = {"a": 1.0, "b": -1.0, "same": 0.0, "neither": 0.0}


@dataclass(frozen=True)
class Target:
    """One mean that is wanted, such as a system's gain."""

    people: Influence
    sizes: Array
    """How often each unit counts in it. The number is negative where the unit's answers are for the opponent."""


@dataclass(frozen=True)
class Predicted:
    """A study's votes, and a model's answers about its units, whether people judged those or not."""

    kind: Literal["gain", "ratings", "comparisons"]
    sample: Sample
    units: Array
    """The unit of each vote."""
    values: Array
    """Each vote on the scale."""
    scale: tuple[float, float]
    clusters: Array
    """The cluster of each unit."""
    answers: Array
    """A row for each unit with the model's answer, or NaN. A pair has two: with its text shown first, and second."""
    systems: Mapping[str, Target]
    """The systems that people have judged."""
    shown_first: Array
    """For each vote, 1 if the text in question was shown first, −1 if second, and 0 if neither is known."""
    longer: Array
    """For each unit, 1 if its text is the longer, −1 if it is the shorter, and otherwise 0."""
    own: Array
    """For each unit, 1 if the model wrote its text, −1 if it wrote the text that it is against, and otherwise 0."""
    baseline: str | None = None
    looks: int = 1
    ties: int = 0
    """How many of the last votes stand for two identical outputs, and so were given by nobody."""

    @cached_property
    def predictions(self) -> Array:
        """The mean of each unit's answers, or NaN if it has none."""
        rows, _ = np.indices(self.answers.shape)
        return means_by(rows.ravel(), self.answers.ravel(), len(self.answers))

    def correction(self, target: Target) -> Correction:
        turned = np.sign(target.sizes) * self.predictions
        return correction(target.people.weights, self.units, np.abs(target.sizes), turned, self.clusters)

    def target(self, sizes: Array) -> Target | None:
        """Return the plain mean of the votes on the units that have a size of 1 or −1, or None if there are none."""
        signs = sizes[self.units]
        return Target(self.sample.mean(signs != 0, signs * self.values, self.scale), sizes) if signs.any() else None

    def with_systems(self, sizes: Mapping[str, Array]) -> "Predicted":
        return replace(self, systems={name: found for name, each in sizes.items() if (found := self.target(each))})


def means_by(groups: Array, values: Array, count: int) -> Array:
    """Return the mean of each group's values that are not NaN, or NaN if it has none."""
    known = ~np.isnan(values)
    sums, counts = np.bincount(groups[known], values[known], count), np.bincount(groups[known], minlength=count)
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)


def stretched(scores: ArrayLike, scale: tuple[float, float] = LEADS) -> Array:
    """Return scores of any range as predictions, with the lowest and the highest at the ends of the scale."""
    values = np.array(scores, dtype=float)
    known = values[~np.isnan(values)]
    return np.interp(values, (known.min(), known.max()), scale) + 0 * values if len(known) else values


def by_pair(evaluation: Evaluation, by_system: Mapping[str, ArrayLike]) -> Array:
    """Return each pair's prediction, given each system's for each sentence. Systems that share a pair are averaged."""
    pairs = np.concatenate([np.empty(0, dtype=int), *(evaluation.systems[name] for name in by_system)])
    values = np.concatenate([np.empty(0), *(np.array(each, dtype=float) for each in by_system.values())])
    return means_by(pairs[pairs >= 0], values[pairs >= 0], evaluation.pair_count)


def predicted_gains(
    evaluation: Evaluation, answers: ArrayLike, *, longer_by: ArrayLike | None = None, own: Collection[str] = ()
) -> Predicted:
    """Return a pair study beside the model's answers, from −1 (the original is easier) to 1 (the candidate is).

    `answers` has a number for each pair, or a row of two: with the candidate shown first, and with it shown second.
    None or NaN is no answer. `longer_by` is how much longer each pair's candidate is than its original, and `own`
    names the systems that the model itself is.
    """
    votes, count = evaluation.votes, evaluation.pair_count
    uses = {name: np.bincount(pairs[pairs >= 0], minlength=count) for name, pairs in evaluation.systems.items()}
    is_own = sum((uses[name] for name in uses if name in own), np.zeros(count)) > 0
    given = np.array(answers, dtype=float)
    return Predicted(
        kind="gain",
        sample=Sample(evaluation.pair_clusters[votes.pair], votes.worker, evaluation.vote_originals),
        units=votes.pair,
        values=votes.points.astype(float),
        scale=LEADS,
        clusters=evaluation.pair_clusters,
        answers=given[:, None] if given.ndim == 1 else given,
        systems={name: Target(found, uses[name]) for name in uses if (found := influence(evaluation, name))},
        shown_first=np.where(votes.side == UNKNOWN_SIDE, 0, 2 * votes.side - 1),
        longer=np.zeros(count) if longer_by is None else np.sign(np.array(longer_by, dtype=float)),
        own=is_own.astype(int) - (evaluation.baseline in own),
        baseline=evaluation.baseline,
        looks=evaluation.looks,
    )


def predicted_ratings(
    answers: Sequence[RatingAnswer],
    predictions: Sequence[Prediction],
    scale: tuple[float, float],
    *,
    own: Collection[str] = (),
) -> Predicted:
    """Return the ratings on one question beside the model's, which are on the same scale.

    A text counts as longer if it has more characters than the mean of its item's versions, as far as the records have
    texts. `own` names the systems that the model itself is.
    """
    records: list[RatingAnswer | Prediction] = [*answers, *predictions]
    sample, units, firsts = _numbered(records, [each.system for each in records])
    voted, count, items = len(answers), len(firsts), sample.subject[firsts]
    systems = np.array([each.system for each in records])[firsts]
    lengths = means_by(units, np.array([len(each.text) or np.nan for each in records]), count)
    return Predicted(
        kind="ratings",
        sample=Sample(sample.cluster[:voted], sample.worker[:voted], sample.subject[:voted]),
        units=units[:voted],
        values=np.array([each.rating for each in answers], dtype=float),
        scale=scale,
        clusters=sample.cluster[firsts],
        answers=means_by(units[voted:], np.array([each.prediction for each in predictions]), count)[:, None],
        systems={},
        shown_first=np.zeros(voted),
        longer=np.sign(np.nan_to_num(lengths - means_by(items, lengths, count)[items])),
        own=np.isin(systems, list(own)).astype(int),
    ).with_systems({str(name): (systems == name).astype(int) for name in np.unique(systems)})


def predicted_comparisons(
    answers: Sequence[ComparisonAnswer], predictions: Sequence[ComparisonPrediction], *, own: Collection[str] = ()
) -> Predicted:
    """Return the choices on one question beside the model's. A unit's text in question is that of the first name."""
    records: list[ComparisonAnswer | ComparisonPrediction] = [*answers, *predictions]
    met = [tuple(sorted((each.system_a, each.system_b))) for each in records]
    sample, units, firsts = _numbered(records, met)
    voted, count = len(answers), len(firsts)
    first, second = np.array(met).reshape(-1, 2)[firsts].T
    signs = np.array([1 if each.system_a < each.system_b else -1 for each in records])
    leads = signs * np.array(
        [*(LEAD_OF_A[each.winner] for each in answers), *(each.prediction for each in predictions)]
    )
    longer_by = [len(each.text_a) - len(each.text_b) if each.text_a and each.text_b else np.nan for each in records]
    return Predicted(
        kind="comparisons",
        sample=Sample(sample.cluster[:voted], sample.worker[:voted], sample.subject[:voted]),
        units=units[:voted],
        values=leads[:voted],
        scale=LEADS,
        clusters=sample.cluster[firsts],
        answers=means_by((2 * units + (signs < 0))[voted:], leads[voted:], 2 * count).reshape(-1, 2),
        systems={},
        shown_first=signs[:voted],
        longer=np.sign(np.nan_to_num(means_by(units, signs * np.array(longer_by), count))),
        own=np.isin(first, list(own)).astype(int) - np.isin(second, list(own)),
    ).with_systems({str(name): (first == name).astype(int) - (second == name) for name in np.union1d(first, second)})


def _numbered(records: Sequence[ItemAnswer], systems: Sequence[Hashable]) -> tuple[Sample, Array, Array]:
    """Return the Sample of answers and predictions together, each one's unit, and the first record of each unit."""
    if not records:
        raise InputError("There are neither answers nor predictions.")
    sample = Sample.of(records)
    units = numbered(zip(sample.subject.tolist(), systems, strict=True))
    return sample, units, np.unique(units, return_index=True)[1]
