"""How often intervals, tests, the planner and the search for the best system are right, over many simulated studies."""

from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from simplifier.metrics.analysis import headline
from simplifier.metrics.comparisons import rank
from simplifier.metrics.display import listed
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import gain_from_counts, gains
from simplifier.metrics.planner import Goal, goal_of, paper_rates, pilot_rates, plan, power
from simplifier.metrics.search import remaining
from tests.support.simulated_studies import Crowd, Layout, in_documents, judge, random_layout, search

SENTENCES = 200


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


def error_rates(crowd: Crowd, finished: float, studies: int, seed: int) -> dict[str, float]:
    """Return how often intervals cover the gain and the difference, and how often a false difference is found.

    In each study four systems have the same true gain, and share a third of their outputs.
    """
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
    """Return how often intervals cover the gain and the difference, and the gain if the documents are ignored.

    In each study two systems have the same true gain, and each suits some documents better than others.
    """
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


def paper_power(goal: Goal, pair_spread: float, studies: int) -> tuple[float, float]:
    """Return the stated and the simulated power of studies that are as large as the paper's rates advise."""
    needed = plan(paper_rates(), goal)["needed"]
    chance, crowd = np.random.default_rng(1), Crowd(needed["workers"], pair_spread=pair_spread)
    return needed["power"], fmean(_finds(chance, goal, needed["sentences"], crowd) for _ in range(studies))


def pilot_power(goal: Goal, crowd: Crowd, shared: float, studies: int) -> tuple[float, float]:
    """Return the stated and the simulated power of studies as large as their pilots advise, up to ten times a pilot."""
    chance, rows = np.random.default_rng(2), []
    for _ in range(studies):
        rates = pilot_rates(judge(chance, _two_systems(chance, goal, SENTENCES, shared), crowd))
        size = min((plan(rates, goal)["needed"] or {"sentences": np.inf})["sentences"], 10 * SENTENCES)
        rows.append((power(rates, goal, size), _finds(chance, goal, size, crowd, shared)))
    stated, simulated = np.mean(rows, axis=0).tolist()
    return stated, simulated


def document_power(studies: int) -> tuple[float, float]:
    """Return the stated and the simulated power of studies with as many documents as their pilots advise."""
    chance, crowd, length, rows = np.random.default_rng(4), Crowd(100), 15, []
    goal = goal_of(difference=0.1, workers=crowd.workers, per_document=length)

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
    return random_layout(chance, sentences, {"a": goal["difference"], "b": 0}, shared=shared)


def _finds(chance: np.random.Generator, goal: Goal, sentences: int, crowd: Crowd, shared: float = 0) -> bool:
    study = judge(chance, _two_systems(chance, goal, sentences, shared), crowd, judges=goal["judges"])
    (test,) = rank(study)["between"]
    return test["established"] and test["system"] == "a"


def search_rates(layout: Layout, crowd: Crowd, studies: int) -> dict[str, float]:
    """Return what searches for the best system use and leave on average, and how often they are right."""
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
