"""Whether the intervals of a review of documents hold the truth, in simulated reviews whose rates are known."""

import itertools
import math
from statistics import fmean

import numpy as np

from benchmarks.report import Report
from simplifier.metrics.reviewed import LEAST_REVIEWERS, ExpertAnswer, reviewed_mean

RUNS = 1000
DOCUMENTS, REVIEWERS, ERROR_RATES = (10, 30, 100), (1, 2, 6), (0.03, 0.3, 1.0)
KEY_FACTS = 6
STRICTNESS_SD = 0.3
"""On a log scale: one reviewer in six finds over a third more errors than the average one."""


def coverage(report: Report) -> None:
    chance = np.random.default_rng(0)
    cases = [_covered(chance, *each) for each in itertools.product(DOCUMENTS, REVIEWERS, ERROR_RATES)]
    for name, shares in zip(("harmful errors per document", "facts kept"), zip(*cases, strict=True), strict=True):
        found = f"{fmean(shares):.1%}, and {min(shares):.1%} in the worst of {len(cases)} settings"
        report.figure(
            f"Simulated intervals that hold the true {name}", found, fmean(shares) >= 0.94 and min(shares) >= 0.9
        )


def _covered(chance: np.random.Generator, documents: int, reviewers: int, rate: float) -> tuple[float, float]:
    """Return how often each of the two intervals holds its truth. The reviewers share the documents between them.

    Documents differ as an exponential distribution does, so errors come in clumps. With too few reviewers to allow for,
    the truth is what those reviewers would find, as the results say.
    """
    errors_held, facts_held = [], []
    who = np.arange(documents) % reviewers
    for _ in range(RUNS):
        strictness = chance.lognormal(-(STRICTNESS_SD**2) / 2, STRICTNESS_SD, reviewers)
        expected = rate * chance.exponential(size=documents) * strictness[who]
        errors, kept = chance.poisson(expected), chance.binomial(KEY_FACTS, np.exp(-expected / 3)) / KEY_FACTS
        if reviewers >= LEAST_REVIEWERS:
            judged_by = chance.lognormal(-(STRICTNESS_SD**2) / 2, STRICTNESS_SD, 20_000)
        else:
            judged_by = strictness[who]
        errors_held.append(_holds(errors, who, math.inf, rate * judged_by.mean()))
        facts_held.append(_holds(kept, who, 1, float(np.mean(1 / (1 + rate * judged_by / 3)))))
    return fmean(errors_held), fmean(facts_held)


def _holds(values: np.ndarray, who: np.ndarray, most: float, truth: float) -> bool:
    answers = [ExpertAnswer(value, 1, number, who[number]) for number, value in enumerate(values)]
    interval = reviewed_mean(answers, most=most)["ci"]
    return interval is not None and interval[0] <= truth <= interval[1]
