"""Simulated comparisons, ratings and comprehension tests whose truth is known, with texts and readers that differ.

Effects are uniform and add to the chance of an outcome without leaving 0 to 1, so the true means are exact.
"""

import math
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from simplifier.metrics import ComparisonAnswer, plan_comparisons, plan_comprehension, plan_ratings
from simplifier.metrics.designs.comparisons import Contests, Strengths
from simplifier.metrics.designs.means import Sample, SystemMeans

NAMES = ("w", "x", "y", "z")
TEXTS, JUDGES = 100, 3
TIES = 0.15
DOCUMENTS, QUESTIONS, ACCURACY = 40, 3, 0.5
READERS_A_VERSION = {7: 2, 20: 4, 200: 20}


class Outcome(NamedTuple):
    systems_covered: float
    differences_covered: float
    finds_a_difference: bool


class Design(NamedTuple):
    study: Callable
    """A function of a random generator, the number of readers, and each system's lead."""
    difference: float
    power: Callable


def _effects(chance, reach, *shape):
    return chance.uniform(-reach, reach, shape)


def _variance(*reaches):
    return sum(reach**2 / 3 for reach in reaches)


def _readers(chance, readers, pages, each):
    """Return so many different readers for each page, in one array."""
    return np.argsort(chance.random((pages, readers)), axis=1)[:, :each].ravel()


def _outcome(truth, intervals, between):
    return Outcome(
        np.mean([low <= truth[name] <= high for name, (low, high) in intervals.items()]),
        np.mean([each["ci"][0] <= truth[each["system"]] - truth[each["against"]] <= each["ci"][1] for each in between]),
        any(each["established"] for each in between),
    )


def _of_means(sample, system, values, scale, truth):
    means = SystemMeans(sample, np.take(NAMES, system), values.astype(float), scale)
    return _outcome(dict(zip(NAMES, truth, strict=False)), means.intervals, means.between(means.order))


def comparisons(chance, readers, leads):
    """Every two systems meet on every text. A lead is the win rate above one half against a system without one."""
    strengths = np.array([math.log((0.5 + lead) / (0.5 - lead)) for lead in leads])
    pairings = np.array(list(combinations(range(len(leads)), 2)))
    text, pairing, _ = np.indices((TEXTS, len(pairings), JUDGES)).reshape(3, -1)
    (a, b), reader = pairings[pairing].T, _readers(chance, readers, TEXTS * len(pairings), JUDGES)
    quality, taste = _effects(chance, 0.12, TEXTS, len(leads)), _effects(chance, 0.05, readers, len(leads))
    expected = 1 / (1 + np.exp(strengths[b] - strengths[a]))
    expected += quality[text, a] - quality[text, b] + taste[reader, a] - taste[reader, b]
    draw = chance.random(len(a))
    points = ((draw < expected - TIES / 2).astype(float) + (draw < expected + TIES / 2)) / 2
    fit = Strengths(Contests(Sample(text, reader, text), NAMES[: len(leads)], a, b, points))
    truth = dict(zip(NAMES, strengths - strengths.mean(), strict=False))
    return _outcome(truth, {name: fit.interval(name) for name in fit.order}, fit.between())


def _comparisons_power(readers):
    variance = (1 - TIES) / 4 - DESIGNS["Comparisons"].difference ** 2
    shares = {"text_share": 2 * _variance(0.12) / variance, "taste_share": 2 * _variance(0.05) / variance}
    goal = {"difference": DESIGNS["Comparisons"].difference, "texts": TEXTS, "judges": JUDGES, "readers": readers}
    return plan_comparisons(**goal, ties=TIES, **shares)["yours"]["power"]


def ratings(chance, readers, leads):
    """Every output is rated from 1 to 5, by readers who are more or less strict and have their tastes."""
    text, system, _ = np.indices((TEXTS, len(leads), JUDGES)).reshape(3, -1)
    reader, truth = _readers(chance, readers, TEXTS * len(leads), JUDGES), 2.9 + np.array(leads)
    expected = truth[system] + _effects(chance, 0.5, TEXTS)[text] + _effects(chance, 0.55, readers)[reader]
    expected += _effects(chance, 0.55, TEXTS, len(leads))[text, system]
    expected += _effects(chance, 0.2, readers, len(leads))[reader, system]
    return _of_means(Sample(text, reader, text), system, 1 + chance.binomial(4, (expected - 1) / 4), (1, 5), truth)


def _ratings_power(readers):
    variance = 1 + 0.75 * _variance(0.5, 0.55, 0.55, 0.2)
    shares = {"text_share": 0.55, "taste_share": 0.2, "common_share": 0.5}
    goal = {"difference": DESIGNS["Ratings"].difference, "texts": TEXTS, "judges": JUDGES, "readers": readers}
    shares = {name: _variance(reach) / variance for name, reach in shares.items()}
    return plan_ratings(**goal, deviation=math.sqrt(variance), **shares)["yours"]["power"]


def comprehension(chance, readers, leads):
    """Each reader reads one version of each of several documents, and answers all its questions."""
    each = READERS_A_VERSION[readers]
    document, system, _, question = np.indices((DOCUMENTS, len(leads), each, QUESTIONS)).reshape(4, -1)
    reader = _readers(chance, readers, DOCUMENTS, len(leads) * each).repeat(QUESTIONS)
    truth, subject = ACCURACY + np.array(leads), document * QUESTIONS + question
    expected = truth[system] + _effects(chance, 0.1, DOCUMENTS)[document] + _effects(chance, 0.15, readers)[reader]
    expected += _effects(chance, 0.15, DOCUMENTS * QUESTIONS)[subject]
    expected += _effects(chance, 0.1, DOCUMENTS, len(leads))[document, system]
    expected += _effects(chance, 0.04, readers, len(leads))[reader, system]
    return _of_means(Sample(document, reader, subject), system, chance.random(len(system)) < expected, (0, 1), truth)


def _comprehension_power(readers):
    variances = {"text_share": _variance(0.1), "taste_share": _variance(0.04), "reader_share": _variance(0.15)}
    shares = {name: each / 0.25 for name, each in (variances | {"common_share": _variance(0.1, 0.15)}).items()}
    goal = {"difference": DESIGNS["Comprehension"].difference, "texts": DOCUMENTS, "readers": readers}
    plan = plan_comprehension(
        **goal, judges=READERS_A_VERSION[readers], questions=QUESTIONS, accuracy=ACCURACY, **shares
    )
    return plan["yours"]["power"]


DESIGNS = {
    "Comparisons": Design(comparisons, 0.08, _comparisons_power),
    "Ratings": Design(ratings, 0.28, _ratings_power),
    "Comprehension": Design(comprehension, 0.08, _comprehension_power),
}


def random_comparisons(chance, systems, answers=600):
    """Return answers on random pairings of systems of random strengths, with ties of both kinds."""
    strengths, made = chance.normal(0, 0.8, systems), []
    for _ in range(answers):
        a, b = chance.permutation(systems)[:2]
        winner = "a" if chance.logistic() < strengths[a] - strengths[b] else "b"
        made.append(
            ComparisonAnswer(
                item=f"text {chance.integers(40)}",
                worker=f"reader {chance.integers(12)}",
                system_a=f"system {a}",
                system_b=f"system {b}",
                winner=str(chance.choice([winner, "same", "neither"], p=[0.8, 0.15, 0.05])),
            )
        )
    return made
