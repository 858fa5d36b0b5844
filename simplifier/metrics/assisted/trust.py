"""How far a model that judges can be trusted: its agreement with people, its leanings, and its order of the systems.

The model and the people are always measured on the same texts, with the same weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from simplifier.metrics.assisted.predicted import Predicted
from simplifier.metrics.assisted.results import Figure
from simplifier.metrics.clustered import ALPHA, Influence, dot
from simplifier.metrics.designs.means import SHARES, Sample, interval_of
from simplifier.metrics.display import format_share
from simplifier.metrics.evaluation import Array

_MOST_POINTS = 11
"""On a scale with more points than this, two answers agree if they fall on the same of so many steps."""
_RESAMPLES = 400
_LEAST_CLUSTERS = 10
_LEAST_REPEATED = 30
"""It takes so many of a system's texts with two answers or more to tell differences between texts from noise."""
_NO_SPREAD = 1e-12


class BesidePeople(TypedDict):
    """One measure of the model and of people. People's is null where their answers can't show it."""

    model: Figure
    people: Figure | None
    beyond: Figure | None
    """The model's less the people's."""


class ModelAgreement(BesidePeople):
    """How often one answer of the model, and how often one person's, is the same as another person's."""

    texts: int
    constant: float
    """The agreement of a judge that always gave people's commonest answer."""


class SystemScore(TypedDict):
    """A system's gain, mean rating or lead on the texts that both people and the model judged."""

    people: float
    model: float


class SameOrder(TypedDict):
    """Whether the model ranks the systems as people do."""

    systems: dict[str, SystemScore]
    """People's best first."""
    pairs: int
    same: int
    """Of the `pairs` of systems, how many the model puts in people's order."""
    tau: Figure
    """Kendall's τ-a: 1 for the same order, and −1 for its reverse."""


class Trust(TypedDict):
    """A model beside people. A part is null where the study can't show it.

    In a choice, a leaning is the share of answers for a kind of text less the share against it. In ratings, it is the
    mean rating of that kind less that of the others.
    """

    agreement: ModelAgreement | None
    consistency: Figure | None
    """How often the model gives the same verdict in both orders."""
    position: BesidePeople | None
    """The leaning towards the text that is shown first."""
    length: BesidePeople | None
    """The leaning towards the longer text."""
    own: BesidePeople | None
    """The leaning towards the model's own outputs."""
    ranking: SameOrder | None
    explained: float | None
    """Roughly, the share of the true differences between texts that the model explains. The planner takes it."""
    findings: list[str]


def trust(study: Predicted) -> Trust:
    """Return the model's agreement with people, its leanings beside theirs, and its order of the systems."""
    consistency, position = _in_both_orders(study)
    found = Trust(
        agreement=_agreement(study),
        consistency=consistency,
        position=position,
        length=_leaning(study, study.longer[study.units], study.predictions[study.units]),
        own=_own_leaning(study),
        ranking=_ranking(study),
        explained=_explained(study),
        findings=[],
    )
    found["findings"] = list(_findings(found))
    return found


def _figure(mean: Influence) -> Figure:
    low, high = mean.bounds  # Rounding can take a sum of weights just past them.
    return Figure(value=min(max(mean.value, low), high), ci=interval_of(mean))


def _points(study: Predicted, values: Array) -> Array:
    """Return the number of the scale's point that is nearest to each value, or NaN for NaN."""
    low, high = study.scale
    is_coarse = 0 < high - low < _MOST_POINTS and not ((np.append(study.values, high) - low) % 1).any()
    steps = high - low if is_coarse else _MOST_POINTS - 1
    return np.clip(np.round(steps * (values - low) / (high - low or 1)), 0, steps)


def _agreement(study: Predicted) -> ModelAgreement | None:
    """Return the agreement on the texts that two people judged or, if there are none, the model's alone.

    The model's answers in the two orders count one by one, since a person also sees only one order.
    """
    sample, units = study.sample, study.units
    given, answers = _points(study, study.values).astype(int), _points(study, study.answers)[units]
    answered = (~np.isnan(answers)).sum(axis=1)
    others = np.bincount(units)[units] - 1
    has_others = (answered > 0) & (others > 0)
    chosen = has_others if has_others.any() else answered > 0
    if not chosen.any():
        return None
    with_model = (answers == given[:, None]).sum(axis=1) / np.maximum(answered, 1)
    model = sample.mean(chosen, with_model)
    found = ModelAgreement(
        model=_figure(model),
        people=None,
        beyond=None,
        texts=len(np.unique(units[chosen])),
        constant=float(np.bincount(given[chosen]).max() / chosen.sum()),
    )
    if has_others.any():
        slots = units * _MOST_POINTS + given
        people = sample.mean(chosen, (np.bincount(slots)[slots] - 1) / np.maximum(others, 1))
        # A worker's answer counts twice: in their agreement with the others, and in the others' with them.
        once = np.bincount(sample.cells.cluster, people.errors, len(people.mix_errors))
        people = replace(people, errors=2 * people.errors, mix_errors=-once)
        found["people"], found["beyond"] = _figure(people), _figure(_less(model, people))
    return found


def _less(model: Influence, people: Influence) -> Influence:
    """Return the difference of two means over the same votes, whose weights would cancel in a plain subtraction."""
    span = people.points[1] - people.points[0]
    return replace(model - people, weights=people.weights, points=(-span, span))


def _in_both_orders(study: Predicted) -> tuple[Figure | None, BesidePeople | None]:
    """Return how often the model's verdict survives swapping the texts, and its leaning towards the first."""
    has_both = (~np.isnan(study.answers)).sum(axis=1) == 2
    if not has_both.any():
        return None, None
    by_unit = Sample(study.clusters, study.clusters, study.clusters)
    first, second = _points(study, study.answers).T
    consistency = _figure(by_unit.mean(has_both, (first == second).astype(float), SHARES))
    leanings = (study.answers[:, 0] - study.answers[:, 1]) / 2
    sides = study.shown_first * has_both[study.units]
    if (sides > 0).any() and (sides < 0).any():
        return consistency, _leaning(study, sides, sides * leanings[study.units])
    alone = _figure(by_unit.mean(has_both, np.nan_to_num(leanings), study.scale))
    return consistency, BesidePeople(model=alone, people=None, beyond=None)


def _leaning(study: Predicted, marks: Array, model: Array) -> BesidePeople | None:
    """Return the leaning towards the texts of the votes marked 1, and away from those marked −1.

    In a choice the two kinds count equally, so that a liking for the candidate is not taken for a leaning.
    """
    kinds = [(mark, chosen) for mark in (1, -1) if (chosen := (marks == mark) & ~np.isnan(model)).any()]
    if study.kind == "ratings":
        return _contrast(study, kinds, model) if len(kinds) == 2 else None
    return _contrast(study, [(mark / len(kinds), chosen) for mark, chosen in kinds], model) if kinds else None


def _own_leaning(study: Predicted) -> BesidePeople | None:
    """Return the model's liking for its outputs over other systems' outputs, or else over the texts they face."""
    marks, model = study.own[study.units], study.predictions[study.units]
    own, others = ((marks == mark) & ~np.isnan(model) for mark in (1, 0))
    if study.kind != "comparisons" and own.any() and others.any():
        return _contrast(study, [(1, own), (-1, others)], model)
    return _leaning(study, marks, model)


def _contrast(study: Predicted, kinds: Sequence[tuple[float, Array]], predictions: Array) -> BesidePeople:
    """Return a sum of the means of some kinds of votes, each times its factor, for the model and for people."""
    reach = sum(abs(factor) for factor, _ in kinds) * (study.scale[1] - study.scale[0]) / 2

    def summed(values: Array) -> Influence:
        weights, expected = np.zeros((2, len(values)))
        for factor, chosen in kinds:
            weights[chosen], expected[chosen] = factor / chosen.sum(), values[chosen].mean()
        return replace(study.sample.influence(weights, values, expected, study.scale), bounds=(-reach, reach))

    model, people = summed(np.nan_to_num(predictions)), summed(study.values)
    return BesidePeople(model=_figure(model), people=_figure(people), beyond=_figure(_less(model, people)))


def _ranking(study: Predicted) -> SameOrder | None:
    """Return the two orders of the systems. The interval comes from resampling both the clusters and the workers."""
    predictions = study.predictions[study.units]
    both, is_known = np.array([study.values, np.nan_to_num(predictions)]), ~np.isnan(predictions)
    parts = {}
    for name, target in study.systems.items():
        weights = target.people.weights
        if len(places := np.flatnonzero(weights * is_known)):
            turned = np.sign(target.sizes[study.units[places]]) * both[:, places]
            parts[name] = places, weights[places], turned * weights.sum()
    if len(parts) < 2:
        return None

    def scores(repeats: Array) -> Array:
        drawn = ((repeats[places] * weights, values) for places, weights, values in parts.values())
        return np.array([(each * values).sum(axis=1) / (each.sum() or 1) for each, values in drawn]).round(9)

    def concordance(scored: Array) -> Array:
        first, second = np.triu_indices(len(scored), 1)
        return np.sign(scored[first] - scored[second]).prod(axis=1)

    scored, sample, ci = scores(np.ones(len(is_known))), study.sample, None
    if len(np.unique(sample.cluster[is_known])) >= _LEAST_CLUSTERS:
        chance, taus = np.random.default_rng(0), []
        for _ in range(_RESAMPLES):
            of_clusters, of_workers = (
                chance.exponential(size=ids.max() + 1)[ids] for ids in (sample.cluster, sample.worker)
            )
            taus.append(concordance(scores(of_clusters * of_workers)).mean())
        ci = np.quantile(taus, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    systems = {name: SystemScore(people=row[0], model=row[1]) for name, row in zip(parts, scored.tolist(), strict=True)}
    signs = concordance(scored)
    return SameOrder(
        systems=dict(sorted(systems.items(), key=lambda each: -each[1]["people"])),
        pairs=len(signs),
        same=int((signs > 0).sum()),
        tau=Figure(value=float(signs.mean()), ci=ci),
    )


def _explained(study: Predicted) -> float | None:
    """Return the squared correlation of the predictions with the texts' true values, within systems.

    One vote is a text's true value plus noise, so the variance of the true values is the covariance of two votes.
    """
    products, squares, true_variance, count = 0.0, 0.0, 0.0, len(study.clusters)
    for target in study.systems.values():
        chosen = (target.people.weights > 0) & ~np.isnan(study.predictions[study.units])
        units = study.units[chosen]
        sizes = np.bincount(units, minlength=count)
        if (sizes > 1).sum() < _LEAST_REPEATED:
            continue
        turned = np.sign(target.sizes[units]) * np.array([study.values[chosen], study.predictions[units]])
        votes, predictions = turned - turned.mean(axis=1, keepdims=True)
        totals = np.bincount(units, votes)
        true_variance += len(units) * (dot(totals, totals) - dot(votes, votes)) / dot(sizes, sizes - 1)
        products, squares = products + dot(votes, predictions), squares + dot(predictions, predictions)
    if true_variance <= 0:
        return None
    return min(max(products, 0) ** 2 / squares / true_variance, 1.0) if squares > _NO_SPREAD else 0.0


def _direction(figure: Figure | None) -> int:
    """Return 1 or −1 if the figure's interval lies wholly above or below zero, and otherwise 0."""
    low, high = (figure and figure["ci"]) or (0, 0)
    return (low > 0) - (high < 0)


def _findings(found: Trust) -> Iterator[str]:
    if agreement := found["agreement"]:
        start = f"The model gives the same answer as a person {format_share(agreement['model']['value'])} of the time"
        if people := agreement["people"]:
            yield f"{start}, and two people agree {format_share(people['value'])} of the time."
        else:
            yield f"{start}. No text has two people’s answers to compare that with."
        if agreement["model"]["value"] <= agreement["constant"]:
            yield "Always giving people’s commonest answer would agree with them at least as often as the model does."
    for leaning, towards, away in (
        (found["position"], "the text that is shown first", "the text that is shown second"),
        (found["length"], "longer texts", "shorter texts"),
        (found["own"], "its own outputs", "others’ texts over its own"),
    ):
        if leaning and (direction := _direction(leaning["beyond"] or leaning["model"])):
            beyond = " more than people do" if leaning["beyond"] else ""
            yield f"The model favours {towards if direction > 0 else away}{beyond}."
    if found["explained"] is not None:
        yield f"The model explains about {found['explained']:.0%} of the differences between texts."
    if ranking := found["ranking"]:
        if ranking["same"] == ranking["pairs"]:
            yield "The model ranks the systems as people do."
        else:
            yield f"The model puts {ranking['same']} of {ranking['pairs']} pairs of systems in people’s order."
