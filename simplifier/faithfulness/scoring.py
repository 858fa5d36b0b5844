"""From the evidence about a passage to a score, by weights that `benchmarks/fact_fitting.py` fits."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# A model's weights differ this much between the precisions in which it can be loaded.
_ROUNDING = 0.01


@dataclass(frozen=True)
class Weights:
    """The two linear models that go with one entailment model.

    `probe` reads the entailment model's state at one token, and its last number is the bias. `features` weighs what
    `Evidence.features` returns. `signature` is that of the entailment model. The Weights for all other models have
    neither a signature nor a probe.
    """

    signature: list[float]
    probe: list[float]
    features: dict[str, float]
    threshold: float
    """The sum of weighted features above which a text of one passage is flagged."""
    caution: float
    """How far the threshold rises with the logarithm of the number of passages, each of which is a chance to err."""

    def suspicion(self, states: np.ndarray) -> np.ndarray:
        """Return, for each token's state, the log odds that the token says something that is not supported."""
        if not self.probe:
            return np.zeros(len(states))
        return states @ np.array(self.probe[:-1]) + self.probe[-1]

    def parts(self, features: dict[str, float]) -> dict[str, float]:
        """Return what each feature adds to a passage's sum."""
        return {name: value * self.features.get(name, 0) for name, value in features.items()}

    def score(self, total: float, passages: int) -> float:
        """Return the score, from 0 to 1, of a passage with this sum in a text of so many. Above 0.5 it is flagged."""
        margin = total - self.threshold - self.caution * math.log(passages)
        # The margin is halved so that two sure errors still differ in the digits that are stored.
        return round(0.5 + math.tanh(margin / 4) / 2, 4)


@cache
def _all_weights() -> list[Weights]:
    return [Weights(**each) for each in json.loads(WEIGHTS_FILE.read_text("utf-8")).values()]


def weights_for(signature: np.ndarray) -> Weights:
    """Return the Weights that were fitted for the model with this signature, or else those for any model."""
    for weights in _all_weights():
        if weights.signature and np.allclose(weights.signature, signature, rtol=_ROUNDING, atol=1e-5):
            return weights
    return next(weights for weights in _all_weights() if not weights.signature)
