"""Means of answers by system, their paired differences and tiers, through the estimator in `clustered`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import TypedDict

import numpy as np

from simplifier.metrics.agreement import Level, RepeatedUnits, fleiss_kappa, krippendorff_alpha, raw_agreement
from simplifier.metrics.clustered import Estimate, Influence, dot
from simplifier.metrics.columns import Column, by_first_appearance
from simplifier.metrics.comparisons import Comparison, corrected
from simplifier.metrics.designs.answers import ItemAnswer
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.display import listed
from simplifier.metrics.evaluation import Array, Cells, renumbered

SHARES = (0.0, 1.0)
NO_ANSWERS = "There are no answers yet, so nothing is established."


class Counts(TypedDict):
    """How much an analysis rests on."""

    answers: int
    items: int
    documents: int | None
    """None if no answer names a document."""
    workers: int | None
    """None if no answer names a worker."""


class Agreement(TypedDict):
    """How far readers who were asked the same thing agree. Each figure is None without such readers."""

    raw_agreement: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    """Ordinal for a scale, and otherwise nominal."""


class ReaderGroup(TypedDict):
    """One group of readers, such as the group "65 or over" by "Age"."""

    by: str
    group: str
    workers: int | None


@dataclass(frozen=True)
class Sample:
    """For each answer, the numbers of its cluster, of its worker, and of what it asks about."""

    cluster: Array
    """The document or, where there is none, the item."""
    worker: Array
    subject: Array
    """What the systems are paired on: the item, or one of its questions."""
    known_cells: Cells | None = None

    @classmethod
    def of(cls, answers: Sequence[ItemAnswer], questions: Column | None = None) -> "Sample":
        """Return the Sample of these answers. With `questions`, one for each answer, subjects are an item's questions.

        The answers without a worker count as one worker for each cluster, which leaves the variance over clusters.
        """
        columns = AnswerColumns.of(answers)
        clusters = _numbers_or(columns.column("document"), columns.items)
        subjects = columns.items if questions is None else by_first_appearance(columns.items, questions.numbers())
        return cls(clusters, _numbers_or(columns.column("worker"), clusters), subjects)

    def __getitem__(self, chosen: Array | list[int] | slice) -> "Sample":
        return Sample(self.cluster[chosen], self.worker[chosen], self.subject[chosen])

    def part(self, places: Array) -> "Sample":
        """Return the Sample of the answers at these positions, in a way that is quicker when many parts are taken."""
        return replace(self[places], known_cells=self.cells.of_votes(places))

    @cached_property
    def cells(self) -> Cells:
        if self.known_cells:
            return self.known_cells
        workers = self.worker.max(initial=0) + 1
        distinct, of_vote = np.unique(self.cluster * workers + self.worker, return_inverse=True)
        return Cells(of_vote, *np.divmod(distinct, workers))

    @property
    def vote_originals(self) -> Array | None:
        """Each answer counts as its own, so that an interval leaves room for unseen answers, not unseen texts.

        Room for unseen texts at the ends of the scale would put ±0.17 around any difference in accuracy on 20
        documents, however many people read them.
        """
        return None

    def influence(
        self, weights: Array, values: Array, expected: Array | float, scale: tuple[float, float]
    ) -> Influence:
        """Return the weighted sum of the answers' values, whose errors are measured from the `expected` values."""
        return Influence(
            value=dot(weights, values),
            evaluation=self,
            weights=weights,
            errors=np.bincount(self.cells.of_vote, weights * (values - expected)),
            mix_errors=np.zeros(self.cluster.max() + 1),
            points=scale,
            bounds=scale,
        )

    def mean(self, chosen: Array, values: Array, scale: tuple[float, float] = SHARES) -> Influence:
        """Return the mean of the values that the mask chooses, which must be one at least."""
        mean = float(values[chosen].mean())
        return replace(self.influence(chosen / chosen.sum(), values, mean, scale), value=mean)


def _numbers_or(column: Column, others: Array) -> Array:
    """Return numbers for a column's values. Where it has None, the number in `others` stands for a value of its own."""
    is_none = column.where(lambda each: each is None)
    if is_none.all():
        return others
    return by_first_appearance(np.where(is_none, -1 - others, column.numbers())) if is_none.any() else column.numbers()


def interval_of(mean: Influence) -> list[float] | None:
    """Return a mean's 95% interval, or None without two clusters, two workers and two points on the scale."""
    estimate = mean.estimate() if mean.points[0] < mean.points[1] else None
    return estimate.interval() if estimate else None


class SystemMeans:
    """Each system's mean of some answers, and the paired differences between those means."""

    def __init__(
        self, sample: Sample, systems: Array | Column, values: Array, scale: tuple[float, float] = SHARES
    ) -> None:
        """`systems` has the name of each answer's system, and `values` its value."""
        self._sample, self._values, self._scale = sample, values, scale
        names, system = systems.sorted() if isinstance(systems, Column) else np.unique(systems, return_inverse=True)
        self.places = {str(name): np.flatnonzero(system == number) for number, name in enumerate(names)}
        """The positions of each system's answers."""
        self.means = {name: float(values[own].mean()) for name, own in self.places.items()}
        self.intervals = {name: interval_of(self._contrast({name: 1})) for name in self.means}
        self.order = sorted(self.means, key=lambda name: -self.means[name])

    def compare(self, system: str, against: str) -> Comparison:
        """Return the paired test of two systems, before any correction for the number of tests."""
        estimate = None
        if self.intervals[system] and self.intervals[against]:
            low, high = self._scale
            difference = self._contrast({system: 1, against: -1}, self._subject_effects)
            estimate = replace(difference, bounds=(low - high, high - low)).estimate()
        return comparison(system, against, self.means[system] - self.means[against], estimate, estimate)

    def between(self, names: Sequence[str]) -> list[Comparison]:
        """Return the corrected tests between every two of these systems, which are given best first."""
        return corrected([self.compare(a, b) for a, b in combinations(names, 2)])

    def _contrast(self, signs: Mapping[str, int], effects: Array | None = None) -> Influence:
        """Return the sum of some systems' means, each with its sign, paired by the subjects' `effects` if given.

        It is computed from those systems' answers alone, since the others add nothing to it.
        """
        places = np.concatenate([self.places[name] for name in signs])
        counts = [len(self.places[name]) for name in signs]
        weights = np.repeat(np.divide(list(signs.values()), counts), counts)
        expected, part = np.repeat([self.means[name] for name in signs], counts), self._sample.part(places)
        found = part.influence(weights, self._values[places], expected, self._scale)
        found = replace(found, value=sum(sign * self.means[name] for name, sign in signs.items()))
        return found if effects is None else paired(part, found, effects[places])

    @cached_property
    def _subject_effects(self) -> Array:
        errors = self._values.astype(float)
        for name, own in self.places.items():
            errors[own] -= self.means[name]
        return subject_effects(self._sample, errors)


def subject_effects(sample: Sample, errors: Array) -> Array:
    """Return for each answer the part of its error that other workers' answers on its subject predict.

    A worker's own answers are left out, or else the worker's leaning would be taken for the subject's.
    """
    subject, worker = sample.subject, sample.worker
    own = (
        sample.cells.of_vote
        if np.array_equal(subject, sample.cluster)
        else renumbered(subject * (worker.max() + 1) + worker)[1]
    )
    count = np.bincount(subject)[subject] - np.bincount(own)[own]
    others = (np.bincount(subject, errors)[subject] - np.bincount(own, errors)[own]) / np.maximum(count, 1)
    if (squares := dot(others, others)) < 1e-12:
        return np.zeros(len(errors))
    return others * min(max(dot(others, errors) / squares, 0), 1)


def paired(sample: Sample, difference: Influence, effects: Array) -> Influence:
    """Return a difference of means with the subjects' effects moved from the readers' errors to the cluster's.

    A hard text is hard in both versions. When different people read them, that cancels in the text's total but not in
    theirs.
    """
    shared = difference.weights * effects
    return replace(
        difference,
        errors=difference.errors - np.bincount(sample.cells.of_vote, shared),
        mix_errors=np.bincount(sample.cluster, shared),
    )


def comparison(
    system: str, against: str, difference: float, estimate: Estimate | None, test: Estimate | None
) -> Comparison:
    """Return an uncorrected comparison with the interval of `estimate` and the p-value of `test`."""
    return Comparison(
        system=system,
        against=against,
        difference=difference,
        ci=estimate.interval() if estimate else None,
        p=test.p if test else None,
        adjusted_p=None,
        established=False,
    )


def worker_count(answers: Sequence[ItemAnswer]) -> int | None:
    return _named_count(AnswerColumns.of(answers).column("worker"))


def _named_count(column: Column) -> int | None:
    return len(set(column.different()) - {None}) or None


def counts_of(answers: Sequence[ItemAnswer]) -> Counts:
    columns = AnswerColumns.of(answers)
    return Counts(
        answers=len(columns),
        items=int(columns.items.max(initial=-1)) + 1,
        documents=_named_count(columns.column("document")),
        workers=worker_count(columns),
    )


def agreement_of(units: Array, labels: Array, level: Level = "nominal") -> Agreement:
    """Return the agreement between the labels of equal units. Both are numbers, with one for each answer."""
    # With each unit's labels in ascending order, few units are different.
    different, numbers = np.unique(labels, return_inverse=True)
    in_order = (np.sort(units * len(different) + numbers) % max(len(different), 1)).astype(np.int32)
    as_bytes, ends = in_order.tobytes(), (np.cumsum(np.bincount(units)) * in_order.itemsize).tolist()
    counts = Counter(as_bytes[start:end] for start, end in pairwise([0, *ends]))
    given = RepeatedUnits(
        Counter({tuple(different[np.frombuffer(unit, np.int32)].tolist()): times for unit, times in counts.items()})
    )
    return Agreement(
        raw_agreement=raw_agreement(given),
        fleiss_kappa=fleiss_kappa(given),
        krippendorff_alpha=krippendorff_alpha(given, level),
    )


def tier_findings(tiers: Sequence[Sequence[str]], between: Sequence[Comparison], ahead: str) -> Iterator[str]:
    """Yield what the tiers establish. `ahead` is a sentence with a {} for those in front and one for those behind."""
    for number, tier in enumerate(tiers):
        if below := [name for later in tiers[number + 1 :] for name in later]:
            yield ahead.format(listed(tier), listed(below))
        tests = [each for each in between if each["system"] in tier and each["against"] in tier]
        for name in tier:
            if beaten := [str(each["against"]) for each in tests if each["system"] == name and each["established"]]:
                yield ahead.format(name, listed(beaten))
        if tests:
            difference = "other difference" if any(each["established"] for each in tests) else "difference"
            yield (
                f"No {difference} is established between {listed(tier)}. "
                "That doesn’t show that they are equal: more texts or readers could separate them."
            )


def caveats(counts: Counts, intervals: Mapping[str, object]) -> Iterator[str]:
    """Yield which systems have no interval, and what the intervals can't allow for."""
    unit = "documents" if counts["documents"] else "texts"
    if names := [name for name, interval in intervals.items() if interval is None]:
        yield (
            f"There is no interval for {listed(names)}: that takes answers that can differ, from two readers, on two "
            f"{unit} or more."
        )
    if counts["workers"] is None:
        yield (
            f"The answers name no readers, so the intervals allow only for differences between {unit}. "
            "They are too narrow if a few people gave most of the answers."
        )
