"""The few pairs of sentences that are worth scoring, which keeps long documents quick and small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from simplifier.alignment.similarity import Space

# Each sentence forms a candidate with this many of the other document's sentences that are most like it.
BEST_OF_EACH = 4


@dataclass(frozen=True)
class Side:
    """The candidates as one document sees them: each has a sentence `own` here and a sentence `other` there."""

    own: np.ndarray
    other: np.ndarray
    size: int
    other_size: int

    def best(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Return, for each sentence, the index of its candidate with the highest value, or -1 if it has none."""
        eligible = np.arange(len(values)) if among is None else np.flatnonzero(among)
        ranked = eligible[np.lexsort((-values[eligible], self.own[eligible]))]
        sentences, first = np.unique(self.own[ranked], return_index=True)
        best = np.full(self.size, -1)
        best[sentences] = ranked[first]
        return best

    def rivals(self, values: np.ndarray) -> np.ndarray:
        """Return, for each candidate, the index of the best other candidate of its sentence, or -1 if it has none."""
        best = self.best(values)[self.own]
        differs = np.arange(len(values)) != best
        return np.where(differs, best, self.best(values, differs)[self.own])

    def margins(self, values: np.ndarray) -> np.ndarray:
        """Return by how much each candidate's value exceeds that of its rival."""
        return values - value_at(values, self.rivals(values))


def value_at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the values at these places. The place -1, which stands for no candidate, gives zero."""
    return np.append(values, 0)[places]


class Candidates:
    """The pairs of sentences that may be links. Candidate k is the sentences `source[k]` and `target[k]`."""

    def __init__(self, spaces: Sequence[Space], sources: int, targets: int) -> None:
        self.shape = sources, targets
        rows, columns = range(sources), range(sources, sources + targets)
        best_targets = np.concatenate(list(_best_columns(spaces, rows, columns)))
        best_sources = np.concatenate(list(_best_columns(spaces, columns, rows)))
        mutual = np.flatnonzero(best_sources[best_targets[:, 0], 0] == np.arange(sources))
        found = [
            self._keys(np.arange(sources)[:, None], best_targets),
            self._keys(best_sources, np.arange(targets)[:, None]),
            # A sentence that was split or freely reworded shares little with its partner, but lies beside a sure link.
            *(self._keys(mutual + i, best_targets[mutual, 0] + j) for i, j in product((-1, 0, 1), repeat=2)),
        ]
        self.keys = np.setdiff1d(np.concatenate([each.ravel() for each in found]), [-1])
        self.source, self.target = np.divmod(self.keys, targets)
        self.sides = (
            Side(self.source, self.target, sources, targets),
            Side(self.target, self.source, targets, sources),
        )

    def _keys(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return one number for each pair of sentences, or -1 for a pair that lies outside the documents."""
        inside = (source >= 0) & (source < self.shape[0]) & (target >= 0) & (target < self.shape[1])
        return np.where(inside, source * self.shape[1] + target, -1)

    def moved(self, down: int, right: int) -> np.ndarray:
        """Return, for each candidate, the index of the one `down` source and `right` target sentences on, or -1."""
        keys = self._keys(self.source + down, self.target + right)
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)


def _best_columns(spaces: Sequence[Space], rows: range, columns: range) -> Iterator[np.ndarray]:
    """Yield, a block of rows at a time, the columns that are most like each row in all spaces, best first."""
    kept = min(BEST_OF_EACH, len(columns))
    for blocks in zip(*(space.across(rows, columns) for space in spaces), strict=True):
        total = np.sum(blocks, axis=0)
        best = np.argpartition(-total, kept - 1)[:, :kept]
        yield np.take_along_axis(best, np.argsort(-np.take_along_axis(total, best, 1)), 1)
