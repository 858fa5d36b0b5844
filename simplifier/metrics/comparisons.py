"""Paired tests between systems and against zero, and the tiers that they establish."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypedDict

from simplifier.checks import is_missing
from simplifier.metrics.clustered import ALPHA, Influence
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import Influences, influences, interval
from simplifier.metrics.looks import p_over_looks
from simplifier.metrics.search import remaining


class Comparison(TypedDict):
    """A paired test of one system's gain against another's, or against the original."""

    system: str
    against: str | None
    """The other system, or None for the original, whose gain is zero."""
    difference: float
    ci: list[float] | None
    p: float | None
    adjusted_p: float | None
    """The corrected p-value. It is None between the systems of a search, whose drops decide what is established."""
    established: bool


class Ranking(TypedDict):
    """The systems in tiers, with the tests that establish those."""

    tiers: list[list[str]]
    """The tiers, best first. Every system is established to be ahead of all those in later tiers.

    In a search, the first tier is the systems that remain. Each other one is established to be behind some system.
    """
    unjudged: list[str]
    against_zero: list[Comparison]
    between: list[Comparison]
    """The tests between every two systems. In each, `system` is the one with the higher gain."""


def rank(evaluation: Evaluation, known: Influences | None = None) -> Ranking:
    """Test each judged system against the original and against every other, and put the systems in tiers."""
    judged = {name: found for name, found in (known or influences(evaluation)).items() if found}
    order = sorted(judged, key=lambda name: -judged[name].value)
    against_zero = [_compare(name, None, judged[name], evaluation.looks) for name in order]
    between = [_compare(a, b, judged[a] - judged[b], evaluation.looks) for a, b in combinations(order, 2)]
    for each in between:
        # Systems that agree on all that is judged so far may differ on the rest.
        if (
            each["ci"] == [0, 0]
            and (evaluation.systems[each["system"]] != evaluation.systems[each["against"] or ""]).any()
        ):
            each["ci"] = None
    against_zero, between = corrected(against_zero), corrected(between)
    if evaluation.stopped is None:
        tiers = in_tiers(order, between)
    else:
        _follow_drops(between, evaluation.stopped)
        left = [name for name in order if name in remaining(evaluation)]
        tiers = [left] if left else []
        tiers += in_tiers([name for name in order if name not in left], between)
    return Ranking(
        tiers=tiers,
        unjudged=[name for name in evaluation.systems if name not in judged],
        against_zero=against_zero,
        between=between,
    )


def _compare(system: str, against: str | None, difference: Influence, looks: int) -> Comparison:
    estimate = difference.estimate()
    return Comparison(
        system=system,
        against=against,
        difference=difference.value,
        ci=interval(difference, looks),
        p=p_over_looks(estimate.p, looks) if estimate else None,
        adjusted_p=None,
        established=False,
    )


def _follow_drops(between: Sequence[Comparison], stopped: Mapping[str, int]) -> None:
    """Make the comparisons say what the search did, since testing again on later votes could contradict it.

    A remaining system is behind none. A dropped one is behind the rival that leads it most surely among those of its
    last round, and behind any other that passes Holm's stricter test.
    """
    for each in between:
        each["adjusted_p"], each["established"] = None, each["established"] and each["against"] in stopped
    for name, last in stopped.items():
        leads = [each for each in between if each["against"] == name and stopped.get(each["system"], last) >= last]
        if tested := [each for each in leads if each["p"] is not None]:
            min(tested, key=lambda each: each["p"] or 0)["established"] = True


def corrected(family: Sequence[Comparison]) -> list[Comparison]:
    """Return a family of tests with Holm's correction, and with what that establishes."""
    return [
        {**each, "adjusted_p": adjusted, "established": adjusted is not None and adjusted <= ALPHA}
        for each, adjusted in zip(family, holm([each["p"] for each in family]), strict=True)
    ]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Return the p-values after Holm's step-down correction.

    None or NaN stands for a test that could not be made, which is no part of the family.
    """
    ascending = sorted((p, place) for place, p in enumerate(p_values) if p is not None and not is_missing(p))
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for step, (p, place) in enumerate(ascending):
        adjusted[place] = highest = min(max(highest, p * (len(ascending) - step)), 1.0)
    return adjusted


def in_tiers(order: Sequence[str], between: Sequence[Comparison]) -> list[list[str]]:
    """Cut the ordered systems into tiers wherever all those above are established to be ahead of all those below."""
    is_ahead = {(each["system"], each["against"]): each["established"] for each in between}
    tiers: list[list[str]] = []
    for place, name in enumerate(order):
        if all(is_ahead[above, below] for above in order[:place] for below in order[place:]):
            tiers.append([])
        tiers[-1].append(name)
    return tiers
