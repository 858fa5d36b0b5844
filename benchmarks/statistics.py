"""Do the intervals, tests, planner and search for the best system keep their promises on simulated studies?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.dashboard import time_dashboards
from benchmarks.report import Report
from simplifier.metrics.analysis import headline
from simplifier.metrics.comparisons import rank
from simplifier.metrics.display import listed
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import gain_from_counts, gains
from simplifier.metrics.planner import Goal, paper_rates, pilot_rates, plan, power
from simplifier.metrics.search import remaining
from tests.support import SHARED_DATA
from tests.support.simulated_studies import Crowd, Layout, in_documents, judge, published_layout, random_layout, search

STUDIES = 1000
SENTENCES = 200
ASSUMED_SPREAD = 1.15
"""Gives pairs the fifth of a vote's variance that the planner assumes without a pilot."""
CROWDS = [Crowd(*each) for each in product((7, 20, 200), (False, True), (False, True))]


class FirstVotes(NamedTuple):
    """A study of one system that has only just begun."""

    name: str
    crowd: Crowd
    mean: float
    """The gain on the changed sentences."""
    decisive: float
    sentences: int = 100
    changed: float = 0.55


FIRST_VOTES = [
    FirstVotes("the paper's rates", Crowd(7), 0.2, 0.69),
    FirstVotes("near the ceiling", Crowd(20), 0.75, 0.9),
    FirstVotes("lopsided, with no ties", Crowd(50, pair_spread=2.5), 0.7, 1),
    FirstVotes("mostly ties", Crowd(7, skewed=True), 0.05, 0.15),
    FirstVotes("two workers", Crowd(2), 0.4, 0.69),
    FirstVotes("six sentences", Crowd(7, pair_spread=2.5), 0.5, 0.9, sentences=6, changed=1),
]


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


def first_misses(setting: FirstVotes, votes: int, studies: int) -> float:
    """Return the share of the intervals that miss the true gain, among those that are shown after so many votes."""
    chance, truth, judges = np.random.default_rng(votes), setting.mean * setting.changed, min(setting.crowd.workers, 7)
    misses = []
    for _ in range(studies):
        layout = random_layout(chance, setting.sentences, {"a": truth}, setting.changed, setting.decisive)
        study = judge(chance, layout, setting.crowd, min(votes / judges / layout.outputs.pair_count, 1), judges)
        if interval := gains(study)["a"]["ci"]:
            misses.append(not _covers(interval, truth))
    return fmean(misses)


def document_coverage(count: int, uneven: bool, studies: int) -> dict[str, float]:
    """In each study two systems have the same true gain, and each suits some documents better than others."""
    chance, truth, rows = np.random.default_rng(count), 0.15, []
    for _ in range(studies):
        layout = in_documents(chance, random_layout(chance, 400, dict.fromkeys("ab", truth)), count, uneven)
        study = judge(chance, layout, Crowd(60))
        (between,) = rank(study)["between"]
        found, ignoring = (
            fmean(_covers(gain["ci"], truth) for gain in gains(each).values())
            for each in (study, replace(study, documents=None))
        )
        rows.append((found, _covers(between["ci"], 0), ignoring))
    return dict(zip(("gain", "difference", "ignored"), np.mean(rows, axis=0).tolist(), strict=True))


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
    yield "from pilots of 40 documents of 15 sentences", *document_power(studies)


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


def document_power(studies: int) -> tuple[float, float]:
    """Each study has as many documents as a pilot of its own advises."""
    chance, crowd, length, rows = np.random.default_rng(4), Crowd(100), 15, []
    goal = Goal.of(difference=0.1, workers=crowd.workers, per_document=length)

    def study(documents: int) -> Evaluation:
        return judge(chance, in_documents(chance, _two_systems(chance, goal, documents * length, 0), documents), crowd)

    for _ in range(studies):
        rates = pilot_rates(study(40))
        documents = round(plan(rates, goal)["needed"]["sentences"] / length)
        (test,) = rank(study(documents))["between"]
        rows.append((power(rates, goal, documents * length), test["established"] and test["system"] == "a"))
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
    five = random_layout(np.random.default_rng(0), 100, dict(zip("abcde", (0.25, 0.05, 0, -0.05, -0.1), strict=True)))
    contradicted = [found["contradicted"]]
    for name, other, crowd in (
        ("20 workers", layout, Crowd(20)),
        ("7 workers", layout, Crowd(7)),
        ("shared pairs at their systems' mean rates", published_layout(table, fitted=False), Crowd(200)),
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


def search_rates(layout: Layout, crowd: Crowd, studies: int) -> dict[str, float]:
    chance, truths, rows = np.random.default_rng(3), layout.true_gains(), []
    for _ in range(studies):
        full = judge(chance, layout, crowd)
        *_, last = looks = list(search(full))
        held = [[_covers(gain["ci"], truths[name]) for name, gain in gains(look).items()] for look in looks]
        left = remaining(last)
        rows.append(
            {
                "used": len(last.votes) / len(full.votes),
                "left": len(left),
                "kept": max(truths, key=truths.get) in left,
                "held": np.all(held, 0).mean(),
                "dropped": bool(last.stopped),
                "contradicted": not _agrees_with_its_drops(last),
            }
        )
    return {key: fmean(row[key] for row in rows) for key in rows[0]}


def _agrees_with_its_drops(search: Evaluation) -> bool:
    """Check a finished search's tiers, tests, first finding and counts against the systems that it dropped."""
    results, left = headline(search), remaining(search)
    behind = {each["against"] for each in results["ranking"]["between"] if each["established"]}
    claim = " is the best" if len(left) == 1 else " are still tied"
    return (
        set(results["ranking"]["tiers"][0]) == set(left)
        and behind == set(search.stopped or ())
        and results["findings"][0].startswith(listed(left) + claim)
        and all(abs((gain_from_counts(gain)["sg"] or 0) - gain["sg"]) < 1e-9 for gain in results["systems"].values())
    )
