"""Ranking systems from choices between two at a time, by the model of Bradley and Terry (1952).

    chance that A beats B = 1 / (1 + exp(strength of B − strength of A))

A tie is half a win for each side. To first order a strength is a weighted sum of the answers, so its interval comes
from the same clustered variance as any mean's.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypedDict

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.clustered import Estimate
from simplifier.metrics.columns import by_first_appearance
from simplifier.metrics.comparisons import Comparison, corrected, in_tiers
from simplifier.metrics.designs.answers import ComparisonAnswer
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.designs.means import (
    NO_ANSWERS,
    SHARES,
    Agreement,
    Counts,
    ReaderGroup,
    Sample,
    agreement_of,
    caveats,
    comparison,
    counts_of,
    interval_of,
    tier_findings,
    worker_count,
)
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answer_columns_in
from simplifier.metrics.display import listed
from simplifier.metrics.evaluation import Array, renumbered

POINTS_OF_A = {"a": 1.0, "b": 0.0, "same": 0.5, "neither": 0.5}
_MOST_STEPS = 200


class Outcomes(TypedDict):
    """How some comparisons of one system ended."""

    wins: int
    losses: int
    ties: int
    neither: int
    """How many of the ties were the answer "neither"."""
    win_rate: float
    """The share of wins, with a tie as half a win."""


class SystemStrength(Outcomes):
    """A system's outcomes against all the others, and its strength with a 95% interval."""

    strength: float | None
    """In log-odds, with the mean of all systems at zero. None if some systems are not linked by comparisons."""
    ci: list[float] | None


class Matchup(Outcomes):
    """One system's outcomes against one other, with the 95% interval of its win rate."""

    ci: list[float] | None


class GroupStrengths(ReaderGroup):
    """The strengths that one group of readers gives."""

    systems: dict[str, SystemStrength]


class ComparisonResults(TypedDict):
    """The ranking that choices between two systems give."""

    question: str
    counts: Counts
    systems: dict[str, SystemStrength]
    """The strongest first."""
    matrix: dict[str, dict[str, Matchup]]
    """By system and then by its opponent, for those that met."""
    between: list[Comparison]
    """The differences in strength. In each, `system` is the stronger."""
    tiers: list[list[str]]
    unlinked: list[list[str]]
    """The sets of systems that no comparison links to each other, or nothing if all are linked."""
    agreement: Agreement
    by_group: list[GroupStrengths]
    findings: list[str]


def analyse_comparisons(
    records: object, columns: ColumnMapping | None = None, *, question: str = "", word: str = ""
) -> ComparisonResults:
    """Return wins, Bradley–Terry strengths and tiers from records with an item, system_a, system_b and winner.

    `question` is what readers were asked, and chooses among the records if they answer several questions. `word` is
    what the winner is, such as "more faithful". The findings use both.
    """
    answers = answer_columns_in(records, ComparisonAnswer, columns)
    asked = answers.column("question").different()
    question = _one_of(asked, question)
    if len(asked) > 1:
        answers = answers.having("question", question)
    contests = Contests.of(answers)
    systems, fit = _strengths(contests)
    between = fit.between() if fit else []
    results = ComparisonResults(
        question=question,
        counts=counts_of(answers),
        systems=systems,
        matrix=_matrix(contests, list(systems)),
        between=between,
        tiers=in_tiers(fit.order, between) if fit else [],
        unlinked=[] if fit else contests.linked_sets(),
        agreement=_agreement(answers, contests),
        by_group=[],
        findings=[],
    )
    for (by, group), places in answers.places_by_group():
        own = answers[places]
        strengths, _ = _strengths(Contests.of(own))
        results["by_group"].append(GroupStrengths(by=by, group=group, workers=worker_count(own), systems=strengths))
    results["findings"] = list(_findings(results, word, is_steadied=bool(fit and fit.is_steadied)))
    return results


class Contests:
    """Comparisons as arrays: the numbers of the systems at A and at B, and A's points."""

    def __init__(
        self, sample: Sample, names: Sequence[str], a: Array, b: Array, points: Array, is_neither: Array | None = None
    ) -> None:
        self.sample, self.names, self.a, self.b, self.points = sample, names, a, b, points
        self.is_neither = np.zeros(len(a), dtype=bool) if is_neither is None else is_neither
        size = len(names)
        won = np.bincount(a * size + b, points, size**2) + np.bincount(b * size + a, 1 - points, size**2)
        self.won = won.reshape(size, size)
        """The points that each system took from each other one."""

    @classmethod
    def of(cls, answers: Sequence[ComparisonAnswer]) -> "Contests":
        columns = AnswerColumns.of(answers, ComparisonAnswer)
        names, numbers = (columns.column("system_a") + columns.column("system_b")).sorted()
        a, b = numbers.reshape(2, -1)
        winners = columns.column("winner")
        points, is_neither = winners.map(POINTS_OF_A.get).array(float), winners.where(lambda each: each == "neither")
        return cls(Sample.of(columns), names, a, b, points, is_neither)

    def __getitem__(self, places: Array) -> "Contests":
        columns = self.a, self.b, self.points, self.is_neither
        return Contests(self.sample[places], self.names, *(each[places] for each in columns))

    def linked_sets(self) -> list[list[str]]:
        """Return the sets of systems that are linked by comparisons, directly or through others."""
        rows = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in _reachable(self.won + self.won.T > 0))
        return [[self.names[number] for number in row] for row in rows]

    def points_of(self, system: int) -> Array:
        """Return a system's points in each comparison. They mean nothing where it took no part."""
        return np.where(self.a == system, self.points, 1 - self.points)

    def outcomes(self, system: int) -> Outcomes:
        """Return how the comparisons ended in which a system took part."""
        chosen = np.flatnonzero((self.a == system) | (self.b == system))
        points = self.points_of(system)[chosen]
        return Outcomes(
            wins=int((points == 1).sum()),
            losses=int((points == 0).sum()),
            ties=int((points == 0.5).sum()),
            neither=int(self.is_neither[chosen].sum()),
            win_rate=float(points.mean()),
        )


class Strengths:
    """The Bradley–Terry strengths of systems that are all linked by comparisons."""

    def __init__(self, contests: Contests) -> None:
        self._contests, won = contests, contests.won
        self.is_steadied = not _reachable(won > 0).all()
        """Whether every two systems that met got one made-up tie, because some took no point from the rest.

        The likeliest strengths would be infinite then (Ford, 1957).
        """
        if self.is_steadied:
            won = won + 0.5 * (won + won.T > 0)
        self._values, self._chances, self._inverse = _fit(won)
        self._matchups = contests.a * len(won) + contests.b
        self._expected = self._chances.take(self._matchups)
        self.strengths = dict(zip(contests.names, self._values.tolist(), strict=True))
        # Rounding keeps the last digits of the fit from ordering systems that are equal.
        self.order = sorted(self.strengths, key=lambda name: -round(self.strengths[name], 9))

    def interval(self, system: str) -> list[float] | None:
        estimate = self._in_log_odds(self._marking(system))
        return estimate.interval() if estimate else None

    def between(self) -> list[Comparison]:
        """Return the corrected tests between every two systems."""
        return corrected([self._compare(a, b) for a, b in combinations(self.order, 2)])

    def _compare(self, system: str, against: str) -> Comparison:
        """Return the difference in strength, tested as the difference in the chance of beating a random system.

        The two are zero together. In log-odds the error grows faster than a lopsided lead does (Hauck and Donner,
        1977), so a system that never wins would not be shown to be behind.
        """
        contrast = self._marking(system) - self._marking(against)
        slopes = self._chances * (1 - self._chances)
        gradient = contrast @ (np.diag(slopes.sum(axis=1)) - slopes)
        test = self._estimate(float(contrast @ self._chances.sum(axis=1)), gradient)
        return comparison(system, against, float(contrast @ self._values), self._in_log_odds(contrast), test)

    def _marking(self, system: str) -> Array:
        return np.array([name == system for name in self._contests.names], dtype=float)

    def _in_log_odds(self, contrast: Array) -> Estimate | None:
        estimate = self._estimate(float(contrast @ self._values), contrast)
        # Log-odds have no ends to leave room for. Twice the votes turn the two made-up votes at each end into half a
        # vote, which is the usual allowance on this scale (Gart and Zweifel, 1967).
        return estimate and replace(estimate, votes=2 * estimate.votes, originals=math.inf)

    def _estimate(self, value: float, gradient: Array) -> Estimate | None:
        """Return the uncertainty of a function of the strengths, given its value and its gradient."""
        contests, pull = self._contests, self._inverse @ gradient
        weights = np.subtract.outer(pull, pull).take(self._matchups)
        linear = contests.sample.influence(weights, contests.points, self._expected, SHARES)
        if (estimate := linear.estimate()) is None:
            return None
        least, most = (end + value - linear.value for end in estimate.extremes)
        return replace(estimate, value=value, extremes=(least, most), bounds=(-math.inf, math.inf))


def _fit(won: Array) -> tuple[Array, Array, Array]:
    """Return the likeliest strengths, each system's chance against each, and the inverse of the information."""
    met, strengths = won + won.T, np.zeros(len(won))
    for _ in range(_MOST_STEPS):
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        information = met * chances * (1 - chances)
        # Only differences of strengths matter. The constant makes the matrix invertible and keeps their mean at zero.
        inverse = np.linalg.inv(np.diag(information.sum(axis=1)) - information + 1 / len(won)) - 1 / len(won)
        step = inverse @ (won - met * chances).sum(axis=1)
        if (size := np.abs(step).max()) < 1e-10:
            break
        strengths = strengths + step / max(size, 1)  # A full step of Newton's method can overshoot from far away.
    return strengths, chances, inverse


def _reachable(leads_to: Array) -> Array:
    """Return for every two nodes of a graph whether a path leads from the first to the second."""
    reached = leads_to | np.eye(len(leads_to), dtype=bool)
    for _ in range(len(reached).bit_length()):
        reached = reached @ reached
    return reached


def on_one_question(answers: list[ComparisonAnswer], question: str) -> tuple[list[ComparisonAnswer], str]:
    """Return the answers to `question`, which can be blank if they all answer one, and that question."""
    asked = list(dict.fromkeys(each.question for each in answers))
    question = _one_of(asked, question)
    return [each for each in answers if len(asked) < 2 or each.question == question], question


def _one_of(asked: Sequence[str], question: str) -> str:
    """Return the question to analyse, given those that were asked and the one that was chosen, if any."""
    if len(asked) > 1 and (not question or question not in asked):
        raise InputError(f"The comparisons answer several questions. Choose one of them: {', '.join(asked)}.")
    return question or "".join(asked)


def _strengths(contests: Contests) -> tuple[dict[str, SystemStrength], Strengths | None]:
    """Return every system's figures, and the fit unless some systems are not linked."""
    fit = Strengths(contests) if len(contests.linked_sets()) == 1 else None
    systems: dict[str, SystemStrength] = {}
    for name in fit.order if fit else contests.names:
        systems[name] = {
            **contests.outcomes(contests.names.index(name)),
            "strength": fit.strengths[name] if fit else None,
            "ci": fit.interval(name) if fit else None,
        }
    return systems, fit


def _matrix(contests: Contests, order: Sequence[str]) -> dict[str, dict[str, Matchup]]:
    matrix: dict[str, dict[str, Matchup]] = {name: {} for name in order}
    for first, second in combinations(order, 2):
        one, other = contests.names.index(first), contests.names.index(second)
        met = ((contests.a == one) & (contests.b == other)) | ((contests.a == other) & (contests.b == one))
        if met.any():
            own = contests[np.flatnonzero(met)]
            ci = interval_of(own.sample.mean(np.ones(len(own.a), dtype=bool), own.points_of(one)))
            matrix[first][second] = {**own.outcomes(one), "ci": ci}
            matrix[second][first] = {**own.outcomes(other), "ci": ci and [1 - ci[1], 1 - ci[0]]}
    return matrix


def _agreement(answers: AnswerColumns[ComparisonAnswer], contests: Contests) -> Agreement:
    """Return the agreement on each pair of texts, with its answers turned to the sides that it was most often shown on.

    Turning every pair to the order of the systems' names would make the agreement by chance depend on those names.
    Where answers name their readers, one that doesn't is a tie of identical texts, on which nobody agreed.
    """
    is_named = answers.column("worker").where(lambda each: each is not None)
    kept = is_named if is_named.any() else ~is_named
    item, a, b, points = (each[kept] for each in (answers.items, contests.a, contests.b, contests.points))
    size = len(contests.names)
    keys, places = renumbered(np.concatenate([(item * size + a) * size + b, (item * size + b) * size + a]))
    as_shown, turned = places.reshape(2, -1)
    shown = np.bincount(as_shown, minlength=len(keys))
    is_turned = np.where(shown[turned] == shown[as_shown], a > b, shown[turned] > shown[as_shown])
    units = by_first_appearance(np.where(is_turned, turned, as_shown))
    return agreement_of(units, np.where(is_turned, 1 - points, points))


def _findings(results: ComparisonResults, word: str, *, is_steadied: bool) -> Iterator[str]:
    systems = results["systems"]
    if not systems:
        yield NO_ANSWERS
        return
    if results["question"]:
        yield f"Readers were asked: “{results['question']}”"
    if results["unlinked"]:
        sets = "; ".join(map(listed, results["unlinked"]))
        yield (
            f"The systems can’t be ranked, because no comparison links these sets of them: {sets}. "
            "Compare a system of each set with one of another."
        )
        return
    escaped = word.replace("{", "{{").replace("}", "}}")
    ahead = f"Readers found {{}} {escaped} than {{}}." if word else "Readers chose {} over {}."
    yield from tier_findings(results["tiers"], results["between"], ahead)
    if is_steadied:
        yield (
            "Some systems never won or never lost against the rest, so the answers don’t show how large that gap is. "
            "To keep the strengths finite, every two systems that met are given one tie more."
        )
    if neither := sum(each["neither"] for each in systems.values()) // 2:
        yield f"The answer was “neither” in {neither:,} of {results['counts']['answers']:,}, and counts as a tie."
    yield from caveats(results["counts"], {name: each["ci"] for name, each in systems.items()})
