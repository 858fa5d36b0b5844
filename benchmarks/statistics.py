"""Do the intervals, tests, planner and search for the best system keep their promises on simulated studies?"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.dashboard import time_dashboards
from benchmarks.report import Report
from simplifier.metrics.planner import goal_of
from tests.support.error_rates import (
    FIRST_VOTES,
    SENTENCES,
    document_coverage,
    document_power,
    error_rates,
    first_misses,
    paper_power,
    pilot_power,
    search_rates,
)
from tests.support.samples import PUBLISHED_TABLE
from tests.support.simulated_studies import Crowd, Layout, published_layout, random_layout

STUDIES = 1000
ASSUMED_SPREAD = 1.15
"""This spread gives pairs the fifth of a vote's variance that the planner assumes without a pilot."""
CROWDS = [Crowd(*each) for each in product((7, 20, 200), (False, True), (False, True))]


def run(report: Report) -> None:
    for setting in FIRST_VOTES:
        worst, votes = max((first_misses(setting, votes, STUDIES), votes) for votes in range(3, 41))
        report.figure(f"3 to 40 votes, {setting.name}: most misses", f"{worst:.1%}, at {votes} votes", worst <= 0.07)
    for count, uneven in product((5, 20, 50), (False, True)):
        found = document_coverage(count, uneven, 3 * STUDIES)
        name = f"{count} documents of {'uneven' if uneven else 'equal'} length"
        for kind in ("gain", "difference"):
            report.figure(f"{name}: intervals cover the {kind}", f"{found[kind]:.1%}", 0.93 <= found[kind] <= 0.98)
        report.figure(f"{name}: the gain's, if the documents are ignored", f"{found['ignored']:.1%}")
    for number, (crowd, finished) in enumerate(product(CROWDS, (1, 1 / 3))):
        # Among so many settings, the chance error of 1,000 studies alone would now and then cross a limit.
        found = error_rates(crowd, finished, 3 * STUDIES, seed=number)
        name = f"{crowd}, {'finished' if finished == 1 else 'a third finished'}"
        for kind in ("gain", "difference"):
            report.figure(f"{name}: intervals cover the {kind}", f"{found[kind]:.1%}", 0.93 <= found[kind] <= 0.98)
        report.figure(
            f"{name}: any of 4 equal systems called different", f"{found['false']:.1%}", found["false"] <= 0.06
        )
    for name, stated, simulated in powers(STUDIES):
        report.figure(
            f"Power, {name}", f"stated {stated:.1%}, simulated {simulated:.1%}", abs(stated - simulated) <= 0.05
        )
    for name, spread in (("half", 0.7), ("1.5 times", 1.8)):
        figures = "stated {:.1%}, simulated {:.1%}".format(*paper_power(goal_of(), spread, STUDIES))
        report.figure(f"Power, from the paper's rates, where pairs differ {name} as much as assumed", figures)
    _searches(report)
    time_dashboards(report)


def powers(studies: int) -> Iterator[tuple[str, float, float]]:
    """Yield a name, the power that the planner states for the size that it advises, and the simulated power."""
    for goal in (
        goal_of(difference=0.05),
        goal_of(difference=0.1, power=0.5, judges=3),
        goal_of(difference=0.08, power=0.9),
    ):
        name = f"from the paper's rates, a difference of {goal['difference']} with {goal['judges']} judges"
        yield name, *paper_power(goal, ASSUMED_SPREAD, studies)
    for goal, crowd, shared in (
        (goal_of(difference=0.08, workers=30), Crowd(30), 0.0),
        (goal_of(difference=0.05, workers=200, judges=3), Crowd(200, differing=False), 0.5),
        (goal_of(difference=0.15, workers=7, power=0.6), Crowd(7, pair_spread=1.5), 0.0),
    ):
        yield f"from pilots of {SENTENCES} sentences, {crowd}", *pilot_power(goal, crowd, shared, studies)
    yield "from pilots of 40 documents of 15 sentences", *document_power(studies)


def _searches(report: Report) -> None:
    layout = published_layout(PUBLISHED_TABLE)
    found = search_rates(layout, Crowd(200), STUDIES)
    report.figure("Find the best: judgements used", f"{found['used']:.1%}", found["used"] <= 0.55)
    report.figure("Find the best: systems left", f"{found['left']:.2f}", found["left"] <= 2.5)
    report.figure("Find the best: true best kept", f"{found['kept']:.1%}", found["kept"] >= 0.98)
    report.figure("Find the best: intervals that hold at every look", f"{found['held']:.1%}", found["held"] >= 0.93)
    five = random_layout(np.random.default_rng(0), 100, dict(zip("abcde", (0.25, 0.05, 0, -0.05, -0.1), strict=True)))
    contradicted = [found["contradicted"]]
    for name, other, crowd in (
        ("20 workers", layout, Crowd(20)),
        ("7 workers", layout, Crowd(7)),
        ("shared pairs at their systems' mean rates", published_layout(PUBLISHED_TABLE, fitted=False), Crowd(200)),
        ("five systems, 100 sentences, 8 workers", five, Crowd(8)),
    ):
        found = search_rates(other, crowd, STUDIES)
        figures = f"{found['used']:.1%} used, {found['left']:.2f} left, best kept in {found['kept']:.1%}"
        report.figure(f"Find the best, {name}", figures)
        contradicted.append(found["contradicted"])
    equal = Layout(layout.outputs, *np.full((2, layout.outputs.pair_count), 0.3))
    for crowd in (Crowd(200), Crowd(200, differing=False, pair_spread=0), Crowd(20, skewed=True)):
        found = search_rates(equal, crowd, STUDIES)
        report.figure(
            f"Find the best, all equal, {crowd}: any dropped", f"{found['dropped']:.1%}", found["dropped"] <= 0.06
        )
        contradicted.append(found["contradicted"])
    count = round(sum(contradicted) * STUDIES)
    figures = f"{count} of {len(contradicted) * STUDIES:,}"
    report.figure("Find the best: searches whose findings or counts contradict their drops", figures, not count)
