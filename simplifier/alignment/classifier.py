"""Each candidate's probability of being a link, from small networks whose weights are plain numbers."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from simplifier.alignment.candidates import Candidates
from simplifier.alignment.context import context_features

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# A candidate that the texts alone make this unlikely is not looked at again.
HOPELESS = 0.003


@dataclass(frozen=True)
class Network:
    """One hidden layer. The last row of each array is its bias."""

    hidden: np.ndarray
    output: np.ndarray

    def chances(self, features: np.ndarray) -> np.ndarray:
        return expit(np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1])


@dataclass(frozen=True)
class Classifier:
    """The first network reads the texts' features. The second also sees the links that the first one found."""

    first: Network
    second: Network
    unrelated: float
    """The fitted encoder's cosine for unrelated sentences, which other encoders' are scaled to."""

    def chances(self, candidates: Candidates, features: np.ndarray) -> np.ndarray:
        rough = self.first.chances(features)
        return np.where(rough > HOPELESS, self.second.chances(context_features(candidates, features, rough)), rough)

    def save(self, path: Path) -> None:
        networks = {
            name: {part: values.astype(float).round(4).tolist() for part, values in vars(getattr(self, name)).items()}
            for name in ("first", "second")
        }
        path.write_text(json.dumps({"unrelated": round(self.unrelated, 4), **networks}, separators=(",", ":")) + "\n")


@cache
def load_classifier(path: Path = WEIGHTS_FILE) -> Classifier:
    saved = json.loads(path.read_text())
    first, second = (Network(np.array(saved[n]["hidden"]), np.array(saved[n]["output"])) for n in ("first", "second"))
    return Classifier(first, second, saved["unrelated"])
