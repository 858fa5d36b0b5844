"""How many texts and readers it takes to detect a difference in a win rate, a mean rating or an accuracy.

variance of a difference = (text + noise / judges) / texts + taste / readers

Texts are taken to be independent, so where several come from one document, count the documents.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.clustered import ALPHA, pooled_freedom
from simplifier.metrics.designs.planner_settings import COMPARISON_SETTINGS, COMPREHENSION_SETTINGS, RATING_SETTINGS
from simplifier.metrics.evaluation import Array
from simplifier.metrics.planner_settings import MAX_SENTENCES, PlannerSetting, setting_values

MIN_TEXTS = 5
SECONDS_A_READER = 1800
_CURVE = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3)
_QUANTILES = (np.arange(20) + 0.5) / 20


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
        least_readers=goal["judges"],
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
        least_readers=goal["judges"],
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
        least_readers=goal["judges"] * arms,  # Nobody reads two versions of a text.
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
    least_readers: int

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
        )

    def size(self, texts: int) -> DesignSize:
        """Return a study of so many texts. Its power is that of Holm's first step, so a lower bound for many tests."""
        from scipy.special import ndtr, ndtri  # Deferred so that commands which plan nothing start quickly.

        goal = self.goal
        readings = texts * self.pages * goal["judges"]
        usual = max(math.ceil(readings * goal["seconds"] / SECONDS_A_READER), self.least_readers, 2)
        readers = min(goal["readers"] or usual, readings)
        error = math.sqrt((self.text + self.noise / goal["judges"]) / texts + self.taste / readers)
        thresholds = self._thresholds(texts, readers)
        hours = readings * goal["seconds"] / 3600
        return DesignSize(
            texts=texts,
            readings=readings,
            readers=readers,
            hours=hours,
            cost=hours * goal["hourly_pay"] * (1 + goal["fee_percent"] / 100),
            power=float(ndtr((goal["difference"] - thresholds) / error).mean()),
            detectable=float(thresholds.mean() + ndtri(goal["power"]) * math.hypot(error, thresholds.std())),
        )

    def _thresholds(self, texts: int, readers: int) -> Array:
        """Return the least difference that the analysis would establish, for equally likely spreads that it may find.

        A difference must pass two tests, clustered both ways and over texts alone. With few readers, a formula for the
        first alone promises about five points more power than there is.
        """
        from scipy.special import chdtri, stdtrit

        readings = self.goal["judges"] * texts
        in_both = (self.text + self.noise + self.taste) / readings
        over_readers = (self.text + self.noise) / readings + self.taste / min(readers, readings)
        over_texts = self.text / texts + (self.noise + self.taste) / readings
        over_readers = over_readers * chdtri(readers - 1, _QUANTILES)[:, None] / (readers - 1)
        over_texts = over_texts * chdtri(texts - 1, _QUANTILES) / (texts - 1)
        variance = over_readers + np.maximum(over_texts - in_both, 0)
        level, freedom = 1 - ALPHA / 2 / self.tests, pooled_freedom(over_readers / variance, readers - 1, texts)
        return np.maximum(stdtrit(freedom, level) * np.sqrt(variance), stdtrit(texts - 1, level) * np.sqrt(over_texts))
