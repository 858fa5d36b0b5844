"""Whether simulated studies with the planner's cheapest mix have the power that it states."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from simplifier.metrics import plan_ratings
from simplifier.metrics.assisted.predicted import predicted_gains
from simplifier.metrics.assisted.results import assisted_results
from simplifier.metrics.designs.means import Sample, SystemMeans
from simplifier.metrics.evaluation import Votes
from simplifier.metrics.planner import goal_of, paper_rates, plan, workers_for
from tests.support.simulated_studies import random_layout

DECISIVE = 0.69


def gain_power(studies, pair_share=0.2, **settings):
    """Return the cheapest mix for a difference in gain, and the share of such studies that establish it.

    The pairs and the model are as the planner assumes. Workers have their own leanings and likings for a system.
    """
    chance, rates, goal = np.random.default_rng(5), paper_rates(pair_share=pair_share), goal_of(**settings)
    mix = plan(rates, goal)["proposal"]["cheapest"]
    workers, judges = workers_for(rates, goal | {"judges": mix["judges"]}, mix["texts"]), mix["judges"]
    # Gains on both sides of zero leave room for the effects, which would be cut off at the end of the scale.
    gains = {"a": goal["difference"] / 2, "b": -goal["difference"] / 2}

    def finds():
        layout = random_layout(chance, mix["model_texts"] or mix["texts"], gains)
        outputs, count = layout.outputs, layout.outputs.pair_count
        effects = np.sqrt(pair_share * (DECISIVE - 0.2**2)) * chance.choice([-1, 1], count)
        pair = np.flatnonzero(outputs.pair_originals < mix["texts"]).repeat(judges)
        worker = (chance.integers(workers, size=count)[pair] + np.arange(len(pair)) % judges) % workers
        is_of_a = np.isin(pair, outputs.systems["a"]).astype(int)
        leanings = 0.08 * (chance.normal(size=(workers, 2)) + chance.normal(size=(workers, 1)))
        expected = (layout.easier - layout.harder + effects)[pair] + leanings[worker, is_of_a]
        draw = chance.random(len(pair))
        verdict = np.where(draw < DECISIVE, draw > (DECISIVE + expected) / 2, 2)
        share = goal["model_share"] if mix["model_texts"] else 0
        predictions = share * effects + np.sqrt(share * (1 - share)) * effects.std() * chance.normal(size=count)
        study = replace(outputs, votes=Votes(pair, worker, verdict, pair % 2), judges=judges)
        (test,) = assisted_results(predicted_gains(study, predictions))["between"]
        return test["established"] and test["system"] == "a"

    return mix, fmean(finds() for _ in range(studies))


def rating_power(studies, **settings):
    """Return the cheapest mix for a difference in mean rating, and the share of such studies that establish it."""
    chance, planned = np.random.default_rng(6), plan_ratings(**settings)
    mix, goal = planned["proposal"]["cheapest"], planned["goal"]
    readers = plan_ratings(**settings | {"texts": mix["texts"], "judges": mix["judges"]})["yours"]["readers"]
    text, system, seat = np.indices((mix["texts"], 2, mix["judges"])).reshape(3, -1)
    shares = [goal[name] for name in ("text_share", "taste_share", "common_share")]

    def finds():
        reader = (chance.integers(readers, size=(mix["texts"], 2))[text, system] + seat) % readers
        values = goal["difference"] * system + np.sqrt(1 - sum(shares)) * chance.normal(size=len(text))
        for share, unit in zip(shares, (2 * text + system, 2 * reader + system, text), strict=True):
            values += np.sqrt(share) * chance.normal(size=unit.max() + 1)[unit]
        test = SystemMeans(Sample(text, reader, text), system, values, (-2, 2)).compare("1", "0")
        return test["p"] <= 0.05 and test["difference"] > 0

    return mix, fmean(finds() for _ in range(studies))
