"""From the evidence about a passage to a score, by weights that `benchmarks/fact_fitting.py` fits."""

import hashlib
import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from simplifier.faithfulness.records import Kind

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# A model's weights differ this much between the precisions in which it can be loaded.
_ROUNDING = 0.01
# The threshold stops rising at this many passages, or else a long note would hide errors that a short one shows.
USUAL_NOTE = 12


@dataclass(frozen=True)
class Weights:
    """The two linear models that go with one entailment model.

    `probe` reads the entailment model's state at one token, and its last number is the bias. `kinds` has, for each
    kind of error, the weight of its "bias" and of what `Evidence.features` returns, which add up to its log odds.
    `signature` is that of the entailment model. The Weights for all other models have neither a signature nor a probe.
    """

    signature: list[float]
    probe: list[float]
    kinds: dict[Kind, dict[str, float]]
    threshold: float
    """The log odds of an error above which a text of one passage is flagged."""
    caution: float
    """How far the threshold rises with the logarithm of the number of passages, each of which is a chance to err."""

    def suspicion(self, states: np.ndarray) -> np.ndarray:
        """Return, for each token's state, the log odds that the token says something that is not supported."""
        if not self.probe:
            return np.zeros(len(states))
        return states @ np.array(self.probe[:-1]) + self.probe[-1]

    def odds(self, features: dict[str, float]) -> dict[Kind, float]:
        """Return the log odds of each kind of error against none."""
        return {
            kind: weights["bias"] + sum(value * weights.get(name, 0) for name, value in features.items())
            for kind, weights in self.kinds.items()
        }

    def score(self, odds: dict[Kind, float], passages: int) -> float:
        """Return the score, from 0 to 1, of a passage with these odds in a text of so many. Above 0.5 it is flagged."""
        threshold = self.threshold + self.caution * math.log(min(passages, USUAL_NOTE))
        margin = np.logaddexp.reduce(list(odds.values())) - threshold
        # The margin is halved so that two sure errors still differ in the digits that are stored.
        return round(0.5 + math.tanh(margin / 4) / 2, 4)


@cache
def version() -> str:
    """Return a fingerprint of the weights. They are fitted again whenever a rule changes, so it names the method."""
    return hashlib.sha256(repr(_all_weights()).encode()).hexdigest()[:12]


@cache
def _all_weights() -> list[Weights]:
    return [Weights(**each) for each in json.loads(WEIGHTS_FILE.read_text("utf-8")).values()]


def weights_for(signature: np.ndarray) -> Weights:
    """Return the Weights that were fitted for the model with this signature, or else those for any model."""
    for weights in _all_weights():
        if weights.signature and np.allclose(weights.signature, signature, rtol=_ROUNDING, atol=1e-5):
            return weights
    return next(weights for weights in _all_weights() if not weights.signature)
