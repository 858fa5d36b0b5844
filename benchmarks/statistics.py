"""Do the intervals, tests, planner and search for the best system keep their promises on simulated studies?"""

from collections.abc import Iterator
from itertools import product
from statistics import fmean

import numpy as np

from benchmarks.dashboard import time_dashboards
from benchmarks.report import Report
from simplifier.metrics.comparisons import rank
from simplifier.metrics.gain import gains
from simplifier.metrics.planner import Goal, paper_rates, pilot_rates, plan, power
from simplifier.metrics.search import remaining
from tests.support import SHARED_DATA
from tests.support.simulated_studies import Crowd, Layout, judge, published_layout, random_layout, search

STUDIES = 1000
SENTENCES = 200
ASSUMED_SPREAD = 1.15
"""Gives pairs the fifth of a vote's variance that the planner assumes without a pilot."""
CROWDS = [Crowd(*each) for each in product((7, 20, 200), (False, True), (False, True))]


def run(report: Report) -> None:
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
        figures = "stated {:.1%}, simulated {:.1%}".format(*paper_power(Goal.of(), spread, STUDIES))
        report.figure(f"Power, from the paper's rates, where pairs differ {name} as much as assumed", figures)
    _searches(report)
    time_dashboards(report)


def error_rates(crowd: Crowd, finished: float, studies: int, seed: int) -> dict[str, float]:
    """In each study four systems have the same true gain, and share a third of their outputs."""
    chance, truth, rows = np.random.default_rng(seed), 0.1, []
    for _ in range(studies):
        layout = random_layout(chance, SENTENCES, dict.fromkeys("abcd", truth), shared=1 / 3)
        study = judge(chance, layout, crowd, finished)
        between = rank(study)["between"]
        rows.append(
            (
                fmean(_covers(gain["ci"], truth) for gain in gains(study).values()),
                fmean(_covers(each["ci"], 0) for each in between),
                any(each["established"] for each in between),
            )
        )
    return dict(zip(("gain", "difference", "false"), np.mean(rows, axis=0).tolist(), strict=True))


def _covers(interval: list[float] | None, truth: float) -> bool:
    return interval is not None and interval[0] <= truth <= interval[1]


def powers(studies: int) -> Iterator[tuple[str, float, float]]:
    """What the planner states for the size that it advises, and how often such studies find the difference."""
    for goal in (
        Goal.of(difference=0.05),
        Goal.of(difference=0.1, power=0.5, judges=3),
        Goal.of(difference=0.08, power=0.9),
    ):
        name = f"from the paper's rates, a difference of {goal.difference} with {goal.judges} judges"
        yield name, *paper_power(goal, ASSUMED_SPREAD, studies)
    for goal, crowd, shared in (
        (Goal.of(difference=0.08, workers=30), Crowd(30), 0.0),
        (Goal.of(difference=0.05, workers=200, judges=3), Crowd(200, differing=False), 0.5),
        (Goal.of(difference=0.15, workers=7, power=0.6), Crowd(7, pair_spread=1.5), 0.0),
    ):
        yield f"from pilots of {SENTENCES} sentences, {crowd}", *pilot_power(goal, crowd, shared, studies)


def paper_power(goal: Goal, pair_spread: float, studies: int) -> tuple[float, float]:
    needed = plan(paper_rates(), goal)["needed"]
    chance, crowd = np.random.default_rng(1), Crowd(needed["workers"], pair_spread=pair_spread)
    return needed["power"], fmean(_finds(chance, goal, needed["sentences"], crowd) for _ in range(studies))


def pilot_power(goal: Goal, crowd: Crowd, shared: float, studies: int) -> tuple[float, float]:
    """Each study is as large as a pilot of its own advises, up to ten times the pilot."""
    chance, rows = np.random.default_rng(2), []
    for _ in range(studies):
        rates = pilot_rates(judge(chance, _two_systems(chance, goal, SENTENCES, shared), crowd))
        size = min((plan(rates, goal)["needed"] or {"sentences": np.inf})["sentences"], 10 * SENTENCES)
        rows.append((power(rates, goal, size), _finds(chance, goal, size, crowd, shared)))
    stated, simulated = np.mean(rows, axis=0).tolist()
    return stated, simulated


def _two_systems(chance: np.random.Generator, goal: Goal, sentences: int, shared: float) -> Layout:
    return random_layout(chance, sentences, {"a": goal.difference, "b": 0}, shared=shared)


def _finds(chance: np.random.Generator, goal: Goal, sentences: int, crowd: Crowd, shared: float = 0) -> bool:
    study = judge(chance, _two_systems(chance, goal, sentences, shared), crowd, judges=goal.judges)
    (test,) = rank(study)["between"]
    return test["established"] and test["system"] == "a"


def _searches(report: Report) -> None:
    table = SHARED_DATA / "laymaker" / "test-odd.csv"
    layout = published_layout(table)
    found = search_rates(layout, Crowd(200), STUDIES)
    report.figure("Find the best: judgements used", f"{found['used']:.1%}", found["used"] <= 0.55)
    report.figure("Find the best: systems left", f"{found['left']:.2f}", found["left"] <= 2.5)
    report.figure("Find the best: true best kept", f"{found['kept']:.1%}", found["kept"] >= 0.98)
    report.figure("Find the best: intervals that hold at every look", f"{found['held']:.1%}", found["held"] >= 0.93)
    for name, other, crowd in (
        ("20 workers", layout, Crowd(20)),
        ("7 workers", layout, Crowd(7)),
        ("shared pairs at their systems' mean rates", published_layout(table, fitted=False), Crowd(200)),
    ):
        found = search_rates(other, crowd, STUDIES)
        figures = f"{found['used']:.1%} used, {found['left']:.2f} left, best kept in {found['kept']:.1%}"
        report.figure(f"Find the best, {name}", figures)
    equal = Layout(layout.outputs, *np.full((2, layout.outputs.pair_count), 0.3))
    for crowd in (Crowd(200), Crowd(200, differing=False, pair_spread=0), Crowd(20, skewed=True)):
        dropped = search_rates(equal, crowd, STUDIES)["dropped"]
        report.figure(f"Find the best, all equal, {crowd}: most that one is dropped", f"{dropped:.1%}", dropped <= 0.05)


def search_rates(layout: Layout, crowd: Crowd, studies: int) -> dict[str, float]:
    chance, truths, rows, dropped = np.random.default_rng(3), layout.true_gains(), [], []
    for _ in range(studies):
        full = judge(chance, layout, crowd)
        *_, last = looks = list(search(full))
        held = [[_covers(gain["ci"], truths[name]) for name, gain in gains(look).items()] for look in looks]
        left = remaining(last)
        rows.append(
            (len(last.votes) / len(full.votes), len(left), max(truths, key=truths.get) in left, np.all(held, 0).mean())
        )
        dropped.append([name not in left for name in truths])
    rates = dict(zip(("used", "left", "kept", "held"), np.mean(rows, axis=0).tolist(), strict=True))
    return rates | {"dropped": np.mean(dropped, axis=0).max()}
