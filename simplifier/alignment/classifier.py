"""Each candidate's probability of being a link, from two small models whose weights are plain numbers."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from simplifier.alignment.candidates import Candidates
from simplifier.alignment.features import context_features

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# A candidate that the texts alone make this unlikely is not looked at again.
HOPELESS = 0.003
_ROWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Model:
    """A network with one hidden layer, and boosted trees. They err differently, so their log odds are averaged."""

    hidden: np.ndarray
    output: np.ndarray
    """The network's layers. The last row of each is its bias."""
    columns: np.ndarray
    limits: np.ndarray
    """For each full tree, in heap order: a row goes right where its value in that column is above that limit."""
    leaves: np.ndarray

    @classmethod
    def from_json(cls, saved: dict[str, list[object]]) -> "Model":
        return cls(**{part: np.array(values) for part, values in saved.items()})

    def to_json(self) -> dict[str, list[object]]:
        return {part: values.round(5).tolist() for part, values in vars(self).items()}

    def chances(self, features: np.ndarray) -> np.ndarray:
        """Return the probability of a link for each row of features."""
        blocks = np.array_split(features, len(features) // _ROWS_AT_ONCE + 1)
        return np.concatenate([expit((self.network_odds(each) + self.tree_odds(each)) / 2) for each in blocks])

    def network_odds(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]

    def tree_odds(self, features: np.ndarray) -> np.ndarray:
        trees, forks = np.arange(len(self.columns)), self.columns.shape[1]
        nodes = np.zeros((len(features), len(trees)), dtype=int)
        for _ in range(forks.bit_length()):
            values = np.take_along_axis(features, self.columns[trees, nodes], 1)
            nodes = 2 * nodes + 1 + (values > self.limits[trees, nodes])
        return self.leaves[trees, nodes - forks].sum(1)


@dataclass(frozen=True)
class Classifier:
    """Two models in turn: the first reads the texts' features, and the second also the links that the first found."""

    first: Model
    second: Model
    unrelated: float
    """The fitted encoder's cosine for unrelated sentences, which other encoders' are scaled to."""
    entailment: dict[str, list[float]] = field(default_factory=dict)
    """For each language, the weights of the columns of `doubts.opinions`. A language without any gets no opinion."""

    def chances(self, candidates: Candidates, features: np.ndarray) -> np.ndarray:
        """Return each candidate's probability of being a link."""
        chances = self.first.chances(features)
        hopeful = chances > HOPELESS
        chances[hopeful] = self.second.chances(context_features(candidates, features, chances)[hopeful])
        return chances

    def save(self, path: Path) -> None:
        """Write the weights as the JSON that `load_classifier` reads."""
        saved = {
            "unrelated": round(self.unrelated, 4),
            "first": self.first.to_json(),
            "second": self.second.to_json(),
            "entailment": {language: np.round(each, 5).tolist() for language, each in self.entailment.items()},
        }
        path.write_text(json.dumps(saved, separators=(",", ":")) + "\n")


@cache
def load_classifier(path: Path = WEIGHTS_FILE) -> Classifier:
    saved = json.loads(path.read_text())
    first, second = Model.from_json(saved["first"]), Model.from_json(saved["second"])
    return Classifier(first, second, saved["unrelated"], saved["entailment"])
