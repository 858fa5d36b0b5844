"""Gains, win rates, mean ratings and their differences as a model assists them, each beside the people's own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import TypedDict

import numpy as np

from simplifier.metrics.assisted.estimator import LEAST_CLUSTERS, Assistance, Correction, Reason, assist
from simplifier.metrics.assisted.predicted import Predicted, Target
from simplifier.metrics.clustered import ALPHA, Influence
from simplifier.metrics.comparisons import holm
from simplifier.metrics.designs.means import paired, subject_effects
from simplifier.metrics.display import listed
from simplifier.metrics.evaluation import Array
from simplifier.metrics.gain import interval
from simplifier.metrics.looks import alpha_per_look, p_over_looks

REASONS: dict[Reason, str] = {
    "no predictions": "it has no predictions there",
    "all judged": "people have judged all that it predicted",
    "too few judged": f"people must first judge about {LEAST_CLUSTERS} of the texts or documents that it predicted",
    "no better": "its predictions don’t make the interval narrower",
}


class Figure(TypedDict):
    """A value with its 95% interval, which is null where there are too few answers for one."""

    value: float
    ci: list[float] | None


class AssistedFigure(Figure):
    """A value that people's answers and a model's predictions give together."""

    people: Figure
    """The same value from people's answers alone."""
    weight: float
    """How far the predictions count, from 0 to 1."""
    judgements: int
    """How many judgements by people the value rests on."""
    worth: int
    """How many judgements people alone would need for an interval as narrow."""
    adds_nothing: bool
    """Whether the value and its interval are simply the people's own."""
    reason: Reason | None
    """Why the model adds nothing."""


class AssistedDifference(AssistedFigure):
    """One system's lead over another. It has a weight of its own, so it can differ a little from their values' gap."""

    system: str
    against: str
    p: float | None
    adjusted_p: float | None
    established: bool


class AssistedResults(TypedDict):
    """Every figure that a model assists."""

    systems: dict[str, AssistedFigure]
    """Each judged system's gain or mean rating, or in comparisons its win rate. The highest comes first."""
    between: list[AssistedDifference]
    """The differences in gain or in mean rating, with Holm's correction."""
    win_rates: dict[str, dict[str, AssistedFigure]]
    """By system and then by its opponent, for those that met. A tie is half a win."""
    findings: list[str]


def assisted_results(study: Predicted) -> AssistedResults:
    """Return every system's figure and every difference, from people's answers and the model's predictions."""
    corrections = {name: study.correction(target) for name, target in study.systems.items()}
    systems = {name: _figure(study, study.systems[name].people, each)[0] for name, each in corrections.items()}
    systems = dict(sorted(systems.items(), key=lambda each: -each[1]["value"]))
    results = AssistedResults(systems=systems, between=[], win_rates={}, findings=list(_findings(systems)))
    if study.kind == "comparisons":
        results["systems"] = {name: _as_win_rate(each) for name, each in systems.items()}
        for system, against in combinations(systems, 2):
            own, other = study.systems[system].sizes, study.systems[against].sizes
            if met := study.target(own * (other != 0)):
                _add_win_rates(results, system, against, _figure(study, met.people, study.correction(met))[0])
    elif study.baseline is not None:
        for system, lead in list(systems.items()):
            _add_win_rates(results, system, study.baseline, lead)
            systems[study.baseline] = _rescaled(lead, -1, 0)
    else:
        between = [_difference(study, a, b, corrections[a] - corrections[b]) for a, b in combinations(systems, 2)]
        for each, adjusted in zip(between, holm([each["p"] for each in between]), strict=True):
            each["adjusted_p"], each["established"] = adjusted, adjusted is not None and adjusted <= ALPHA
        results["between"] = between
    return results


def _figure(study: Predicted, people: Influence, model: Correction) -> tuple[AssistedFigure, Assistance]:
    ties = int(np.count_nonzero(people.weights[len(people.weights) - study.ties :]))
    alpha, judgements = alpha_per_look(ALPHA, study.looks), people.vote_count - ties
    if study.scale[0] < study.scale[1]:
        alone, found = Figure(value=people.value, ci=interval(people, study.looks)), assist(people, model, alpha)
    else:
        alone, found = Figure(value=people.value, ci=None), Assistance(None, reason="no better")
    assisted = None if found.reason else found.estimate
    figure = AssistedFigure(
        value=assisted.value if assisted else alone["value"],
        ci=assisted.interval(alpha) if assisted else alone["ci"],
        people=alone,
        weight=found.weight,
        judgements=judgements,
        worth=round(found.worth * judgements),
        adds_nothing=assisted is None,
        reason=found.reason,
    )
    return figure, found


def _difference(study: Predicted, system: str, against: str, model: Correction) -> AssistedDifference:
    first, second = study.systems[system], study.systems[against]
    people = first.people - second.people
    if study.kind == "ratings":
        people, model = _paired(study, people, model)
    figure, found = _figure(study, people, model)
    p = p_over_looks(found.estimate.p, study.looks) if found.estimate else None
    if _is_unknown(first, second, people):
        figure["ci"] = figure["people"]["ci"] = p = None
    return {**figure, "system": system, "against": against, "p": p, "adjusted_p": None, "established": False}


def _is_unknown(first: Target, second: Target, difference: Influence) -> bool:
    """Return whether a system has too few answers for an interval, or the two differ only where nobody has judged."""
    if difference.is_empty:
        return bool((first.sizes != second.sizes).any())
    return any(not each.people.is_empty and each.people.spread is None for each in (first, second))


def _paired(study: Predicted, people: Influence, model: Correction) -> tuple[Influence, Correction]:
    """Count what all versions of a text share as the text's error and not its readers', as people's own test does."""
    sample, errors = study.sample, study.values.copy()
    for each in study.systems.values():
        errors[each.people.weights > 0] -= each.people.value
    shared = people.weights * subject_effects(sample, _per_weight(model.of_votes, people))
    of_clusters = model.of_clusters + np.bincount(sample.cluster, shared, len(model.of_clusters))
    return (
        paired(sample, people, subject_effects(sample, errors)),
        replace(model, of_votes=model.of_votes - shared, of_clusters=of_clusters),
    )


def _per_weight(errors: Array, mean: Influence) -> Array:
    return np.divide(errors, mean.weights, out=np.zeros(len(errors)), where=mean.weights != 0)


def _add_win_rates(results: AssistedResults, system: str, against: str, lead: AssistedFigure) -> None:
    results["win_rates"].setdefault(system, {})[against] = _as_win_rate(lead)
    results["win_rates"].setdefault(against, {})[system] = _as_win_rate(_rescaled(lead, -1, 0))


def _as_win_rate(lead: AssistedFigure) -> AssistedFigure:
    return _rescaled(lead, 0.5, 0.5)


def _rescaled(figure: AssistedFigure, factor: float, offset: float) -> AssistedFigure:
    def moved(each: Figure) -> Figure:
        ci = each["ci"] and sorted(offset + factor * end for end in each["ci"])
        return Figure(value=offset + factor * each["value"], ci=ci)

    own = moved(figure)
    return {**figure, "value": own["value"], "ci": own["ci"], "people": moved(figure["people"])}


def _findings(systems: dict[str, AssistedFigure]) -> Iterator[str]:
    for name, each in systems.items():
        if not each["adds_nothing"]:
            yield f"With the model, the {each['judgements']:,} judgements of {name} are worth about {each['worth']:,}."
    for reason, words in REASONS.items():
        if names := [name for name, each in systems.items() if each["reason"] == reason]:
            yield f"The model adds nothing for {listed(names)}: {words}."
