"""The cheapest mix of texts, judges for each and help from a model that reaches a planner's goal.

A further judge of a text takes out only noise, while a further text takes out the luck of the draw too. So the fewest
judges that the available texts allow usually cost least. A model that judges all the available texts takes out a part
of that luck, and none of the noise.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypedDict

from simplifier.metrics.planner_settings import MAX_SENTENCES

MODEST_MODEL = 0.5
"""The share that a model is taken to explain where the researcher gives none. No proposal rests on it."""
LEAST_SAVING = 0.05
"""A model is proposed only if it saves this share of the cost. The analysis would ignore a smaller help."""
_JUDGE_COUNTS_SHOWN = 3


class Mix(TypedDict):
    """The smallest study with so many judges of each text that has the power."""

    texts: int
    """How many texts people judge, drawn at random."""
    judges: int
    model_texts: int
    """How many texts a model judges, or 0 for a study without one."""
    answers: int
    """How many pages people answer."""
    cost: float
    power: float
    power_alone: float
    """The power if the model turns out to add nothing."""


class Proposal(TypedDict):
    """The cheapest mix that reaches a goal, and those that it was chosen from."""

    cheapest: Mix | None
    """None if no mix reaches the goal with the texts and the people that there are."""
    mixes: list[Mix]
    model_share: float | None
    """The share of the differences between texts that the model of the mixes explains, or None if none has a model."""


class Outcome(NamedTuple):
    """What one study takes, and its power."""

    answers: int
    cost: float
    power: float


@dataclass(frozen=True)
class Model:
    """A model that could judge all the available texts."""

    share: float | None
    """The share of the differences between texts that it explains, or None if the researcher doesn't say."""
    cost: float


@dataclass(frozen=True)
class Mixer:
    """A planner's goal and limits, and its way to work out a study."""

    outcome: Callable[[int, int, float], Outcome]
    """A function that takes the numbers of texts and of judges, and the share that a model explains."""
    power: float
    least_texts: int
    available: int | None
    judges: int
    """The researcher's own number, which is always among the mixes that are tried."""
    most_judges: int
    model: Model | None

    def proposal(self) -> Proposal:
        """Return the mixes with the fewest judges that have the power, with and without a model, and the cheapest."""
        alone = self._mixes(0, 0)
        cheapest = min(alone, key=_price, default=None)
        if not (self.model and self.available) or self.model.share == 0:
            return Proposal(cheapest=cheapest, mixes=alone, model_share=None)
        share = self.model.share or MODEST_MODEL
        helped = min(self._mixes(share, self.model.cost), key=_price, default=None)
        # A model adds nothing where people judge nearly all the texts, and then they need as many alone.
        if not (helped and cheapest and _saves(helped, cheapest)):
            return Proposal(cheapest=cheapest, mixes=alone, model_share=None)
        return Proposal(cheapest=helped if self.model.share else cheapest, mixes=[helped, *alone], model_share=share)

    def _mixes(self, share: float, model_cost: float) -> list[Mix]:
        fewest = filter(None, (self._mix(judges, share, model_cost) for judges in range(1, self.most_judges + 1)))
        mixes = [*islice(fewest, _JUDGE_COUNTS_SHOWN), self._mix(self.judges, share, model_cost)]
        return sorted({each["judges"]: each for each in mixes if each}.values(), key=lambda each: each["judges"])

    def _mix(self, judges: int, share: float, model_cost: float) -> Mix | None:
        sizes = range(self.least_texts, min(self.available or MAX_SENTENCES, MAX_SENTENCES) + 1)
        if not sizes or self.outcome(sizes[-1], judges, share).power < self.power:
            return None
        texts = sizes[bisect_left(sizes, self.power, key=lambda size: self.outcome(size, judges, share).power)]
        found = self.outcome(texts, judges, share)
        return Mix(
            texts=texts,
            judges=judges,
            model_texts=sizes[-1] if share else 0,
            answers=found.answers,
            cost=found.cost + model_cost,
            power=found.power,
            power_alone=self.outcome(texts, judges, 0).power,
        )


def _price(mix: Mix) -> tuple[float, int]:
    """Return what orders the mixes: their cost or, among volunteers, their number of answers."""
    return mix["cost"], mix["answers"]


def _saves(helped: Mix, alone: Mix) -> bool:
    return all(less <= (1 - LEAST_SAVING) * more for less, more in zip(_price(helped), _price(alone), strict=True))


def with_model(variance: float, at_all_texts: float, share: float) -> float:
    """Return what a model leaves of the variance over texts. `at_all_texts` is that variance if people judged all."""
    return variance - share * max(variance - at_all_texts, 0)
