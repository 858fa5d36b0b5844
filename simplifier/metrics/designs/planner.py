"""How many texts and readers it takes to detect a difference in a win rate, a mean rating or an accuracy.

variance of a difference = (text + noise / judges) / texts + taste / readers

Texts are taken to be independent, so where several come from one document, count the documents.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from simplifier.errors import InputError
from simplifier.metrics.designs.planner_settings import COMPARISON_SETTINGS, COMPREHENSION_SETTINGS, RATING_SETTINGS
from simplifier.metrics.evaluation import MAX_JUDGES
from simplifier.metrics.mixes import Mixer, Model, Outcome, Proposal, with_model
from simplifier.metrics.planner_settings import MAX_SENTENCES, PlannerSetting, setting_values
from simplifier.metrics.power import Precision

MIN_TEXTS = 5
SECONDS_A_READER = 1800
_CURVE = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3)


class DesignSize(TypedDict):
    """What a study of so many texts takes, its power, and the least difference that it can detect."""

    texts: int
    readings: int
    """How many pages are read and answered: pairs, outputs, or versions with their questions."""
    readers: int
    hours: float
    cost: float
    power: float
    detectable: float


class DesignPlan(TypedDict):
    """The size of study that reaches a goal, among other sizes."""

    goal: dict[str, float | None]
    """The settings that the plan was made for, with their defaults filled in."""
    tests: int
    needed: DesignSize | None
    """The smallest study that has the power, or None if none has, as when too few readers differ too much."""
    yours: DesignSize | None
    """The study with the goal's own number of texts, if it has one."""
    curve: list[DesignSize]
    proposal: Proposal


def plan_comparisons(**given: float | None) -> DesignPlan:
    """Plan a ranking from choices between two systems. `given` are any of COMPARISON_SETTINGS, by name."""
    goal = _goal(given, COMPARISON_SETTINGS, "text_share", "taste_share")
    systems, every = goal["systems"], math.comb(goal["systems"], 2)
    pairings = min(goal["pairings"] or every, every)
    if goal["difference"] >= (1 - goal["ties"]) / 2:
        raise InputError("With so many ties, no system can lead by that much. Lower the lead or the share of ties.")
    variance = (1 - goal["ties"]) / 4 - goal["difference"] ** 2
    # Two systems are also compared through each of the others, which is worth (systems − 2) / 2 direct comparisons.
    worth = systems / 2 * pairings / every
    return _Study(
        goal,
        text=variance * goal["text_share"] / min(worth, 1),
        noise=variance * (1 - goal["text_share"] - goal["taste_share"]) / worth,
        taste=variance * goal["taste_share"],
        pages=pairings,
        tests=every,
    ).plan()


def plan_ratings(**given: float | None) -> DesignPlan:
    """Plan a study of mean ratings. `given` are any of RATING_SETTINGS, by name."""
    goal = _goal(given, RATING_SETTINGS, "text_share", "taste_share", "common_share")
    variance = 2 * goal["deviation"] ** 2
    return _Study(
        goal,
        text=variance * goal["text_share"],
        noise=variance * (1 - goal["text_share"] - goal["taste_share"] - goal["common_share"]),
        taste=variance * goal["taste_share"],
        pages=goal["systems"],
        tests=math.comb(goal["systems"], 2),
    ).plan()


def plan_comprehension(**given: float | None) -> DesignPlan:
    """Plan a comprehension test, whose `systems` include the original. `given` are any of COMPREHENSION_SETTINGS."""
    shares = ("text_share", "taste_share", "common_share", "reader_share")
    goal = _goal(given, COMPREHENSION_SETTINGS, *shares)
    if (improved := goal["accuracy"] + goal["difference"]) > 1:
        raise InputError("The accuracy with the original and the difference to detect add up to more than 1.")
    variance = goal["accuracy"] * (1 - goal["accuracy"]) + improved * (1 - improved)
    of_a_question = 1 - sum(goal[name] for name in shares)
    arms = goal["systems"] + goal["no_text"]
    return _Study(
        goal,
        text=variance * goal["text_share"],
        noise=variance * (goal["reader_share"] + of_a_question / goal["questions"]),
        taste=variance * goal["taste_share"],
        pages=arms,
        tests=arms - 1,
        readers_a_judge=arms,  # Nobody reads two versions of a text.
    ).plan()


def _goal(given: Mapping[str, float | None], settings: Mapping[str, PlannerSetting], *shares: str) -> dict[str, Any]:
    """Return a value for every setting. `shares` names those that divide the variance among them."""
    if unknown := [name for name in given if name not in settings]:
        raise InputError(f"This planner has no setting {unknown[0]}. It has {', '.join(settings)}.")
    goal = setting_values(given, settings)
    if sum(goal[name] for name in shares) >= 1:
        raise InputError("The shares of the variance must add up to less than 1.")
    return {name: value if value is None else settings[name].kind(value) for name, value in goal.items()}


@dataclass(frozen=True)
class _Study:
    """A goal, with the parts of the variance of a difference and how much there is to read and to test."""

    goal: dict[str, Any]
    text: float
    noise: float
    taste: float
    pages: int
    """How many different pages are made of each text."""
    tests: int
    readers_a_judge: int = 1
    """How many readers it takes to read each of a text's pages once."""

    @property
    def least_readers(self) -> int:
        return int(self.goal["judges"] * self.readers_a_judge)

    def plan(self) -> DesignPlan:
        goal, sizes = self.goal, range(MIN_TEXTS, MAX_SENTENCES + 1)
        if goal["readers"] and goal["readers"] < self.least_readers:
            raise InputError(f"So many readings of each text take at least {self.least_readers:,} readers.")
        least = bisect_left(sizes, goal["power"], key=lambda texts: self.size(texts)["power"]) + MIN_TEXTS
        centre = least if least in sizes else 200
        curve = {min(max(round(centre * each), MIN_TEXTS), MAX_SENTENCES) for each in _CURVE}
        return DesignPlan(
            goal=goal,
            tests=self.tests,
            needed=self.size(least) if least in sizes else None,
            yours=self.size(goal["texts"]) if goal["texts"] else None,
            curve=[self.size(texts) for texts in sorted(curve | {goal["texts"] or min(curve)})],
            proposal=self._proposal(),
        )

    def _proposal(self) -> Proposal:
        goal, model = self.goal, None
        if "model_share" in goal and goal["texts"]:
            model = Model(goal["model_share"], goal["model_cost"] * goal["texts"] * self.pages / 1000)

        def outcome(texts: int, judges: int, explained: float) -> Outcome:
            text = with_model(self.text, self.text * texts / (goal["texts"] or texts), explained)
            size = replace(self, goal=goal | {"judges": judges}, text=text).size(texts)
            return Outcome(size["readings"], size["cost"], size["power"])

        return Mixer(
            outcome,
            power=goal["power"],
            least_texts=MIN_TEXTS,
            available=goal["texts"],
            judges=goal["judges"],
            most_judges=min(goal["readers"] // self.readers_a_judge, MAX_JUDGES) if goal["readers"] else MAX_JUDGES,
            model=model,
        ).proposal()

    def size(self, texts: int) -> DesignSize:
        """Return a study of so many texts. Its power is that of Holm's first step, so a lower bound for many tests."""
        goal = self.goal
        readings = texts * self.pages * goal["judges"]
        usual = max(math.ceil(readings * goal["seconds"] / SECONDS_A_READER), self.least_readers, 2)
        readers = min(goal["readers"] or usual, readings)
        of_a_version = goal["judges"] * texts
        precision = Precision(
            variance=(self.text + self.noise / goal["judges"]) / texts + self.taste / readers,
            over_workers=(self.text + self.noise) / of_a_version + self.taste / min(readers, of_a_version),
            over_clusters=self.text / texts + (self.noise + self.taste) / of_a_version,
            in_both=(self.text + self.noise + self.taste) / of_a_version,
            workers=readers,
            clusters=texts,
            tests=self.tests,
        )
        hours = readings * goal["seconds"] / 3600
        return DesignSize(
            texts=texts,
            readings=readings,
            readers=readers,
            hours=hours,
            cost=hours * goal["hourly_pay"] * (1 + goal["fee_percent"] / 100),
            power=precision.power(goal["difference"]),
            detectable=precision.detectable(goal["power"]),
        )
