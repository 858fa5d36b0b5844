"""What the other links say about each candidate.

Everything here looks only a few sentences around, so it means the same in a long document as in a short one. Order
counts in proportion to how well the nearby links keep it, so reordered text is judged on its content.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from simplifier.alignment.candidates import Candidates, Side, value_at

SURE = 0.6
_NEAR, _WINDOW = 4, 12


def context_features(candidates: Candidates, features: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Return `features` with more columns, made from `chances`, an earlier estimate of each candidate's probability."""
    around = [value_at(chances, candidates.moved(*step)) for step in product((-1, 0, 1), repeat=2) if any(step)]
    columns = [np.log((chances + 1e-3) / (1 - chances + 1e-3))]
    for side in candidates.sides:
        best = side.best(chances)
        partners, sureness = side.other[best], chances[best]
        order = _orderliness(partners, sureness)[side.own]
        placing = [*_between_anchors(side, partners, sureness), *_crossings(side, partners, sureness)]
        columns += [*_competition(side, chances), order, *placing, *(order * each for each in placing)]
        columns += [_nearby_mean(sureness, np.ones(side.size), 0.6)[side.own]]
        # Where sure links are near copies, a loose match is less likely to be one than among free rewrites.
        columns += [_nearby_mean(features[best, k], sureness, usual)[side.own] for k, usual in ((0, 0.8), (1, 0.5))]
    return np.column_stack([features, *columns, *around, *(order * each for each in around)]).astype(np.float32)


def _competition(side: Side, chances: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the columns that say how strongly the other candidates of the same sentence compete with each one."""
    rivals = side.rivals(chances)
    rival_chance = value_at(chances, rivals)
    yield rival_chance
    yield np.maximum(rival_chance - chances, 0)
    yield rival_chance * (np.abs(side.other[rivals] - side.other) == 1)
    yield np.minimum(np.bincount(side.own, chances)[side.own] - chances - rival_chance, 1)


def _nearby_mean(values: np.ndarray, weights: np.ndarray, usual: float) -> np.ndarray:
    """Return, for each sentence, the weighted mean of its neighbours' values. With few of them it tends to `usual`."""
    window = np.ones(2 * _WINDOW + 1)
    window[_WINDOW] = 0
    total, weight = (np.convolve(each, window)[_WINDOW:-_WINDOW] for each in (values * weights, weights))
    return (total + usual) / (weight + 1)


def _orderliness(partners: np.ndarray, sureness: np.ndarray) -> np.ndarray:
    """Return, for each sentence, how well the sure links around it keep their order, from 0 to 1.

    It is near 1 where each sure link's partner closely follows that of the link before.
    """
    anchors = np.flatnonzero(sureness > SURE)
    steps = np.diff(partners[anchors])
    follows, counted = np.zeros(len(partners)), np.zeros(len(partners))
    follows[anchors[1:]], counted[anchors[1:]] = (steps >= 0) & (steps <= np.diff(anchors) + _NEAR), 1
    return np.maximum(2 * _nearby_mean(follows, counted, 0.75) - 1, 0)


def _between_anchors(side: Side, partners: np.ndarray, sureness: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the columns that say how each candidate lies to the sure links before and after it.

    The documents' ends count as sure links.
    """
    anchors = np.flatnonzero(sureness > SURE)
    own, other = np.r_[-1, anchors, side.size], np.r_[-1, partners[anchors], side.other_size]
    fits = np.ones(len(side.own), dtype=bool)
    for sign, anchor in ((1, np.searchsorted(own, side.own) - 1), (-1, np.searchsorted(own, side.own, "right"))):
        own_gap, other_gap = sign * (side.own - own[anchor]), sign * (side.other - other[anchor])
        fits &= other_gap >= 0
        yield other_gap < 0
        yield np.where(other_gap > 0, 1 / (1 + np.abs(own_gap - other_gap)), 0)
        yield np.log(np.clip(np.abs(other_gap), 1, 2 * _WINDOW)) / 3
    yield fits


def _crossings(side: Side, partners: np.ndarray, sureness: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the weight of the neighbouring links that each candidate would cross, and of those that end far from it."""
    steps = np.r_[-_NEAR:0, 1 : _NEAR + 1]
    neighbours = side.own[:, None] + steps + _NEAR
    weights = np.pad(sureness, _NEAR)[neighbours]
    gaps = np.sign(steps) * (np.pad(partners, _NEAR)[neighbours] - side.other[:, None])
    yield (weights * (gaps < 0)).sum(1) / _NEAR
    yield (weights * (np.abs(gaps) > 2 * _WINDOW)).sum(1) / (weights.sum(1) + 0.5)
