"""The numbers that the classifier reads about each candidate.

`describe` gives what the texts say: how alike the candidate's sentences are, and whether either has a better partner.
`context_features` adds what the other links say.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from simplifier.alignment.candidates import Candidates, Side, value_at
from simplifier.alignment.similarity import Space, Wording, gloss, paired_products, unit_rows

_USUAL_COSINE = 0.35
# Openings that carry on from the sentence before, as the second half of a split sentence does.
_CONTINUES = re.compile(
    r"\W*(?:it|its|they|their|this|these|those|that|both|also|and|but|however|for example|then|so|"
    r"est[aeo]s?|es[aeo]s?|ell[ao]s?|también|además|pero|y|sin embargo|por ejemplo|es decir)\b(?! (?:study|estudio))",
    re.I,
)
# A link with a higher probability than this is taken as sure.
SURE = 0.6
_NEAR, _WINDOW = 4, 12


def texts_to_encode(source: Sequence[str], target: Sequence[str], language: str) -> list[str]:
    """Return the texts whose vectors `describe` needs: both documents, then the source reworded in lay terms."""
    return [*source, *target, *(gloss(each, language).reworded for each in source)]


def describe(
    source: Sequence[str], target: Sequence[str], vectors: np.ndarray, language: str, stretch: float = 1
) -> tuple[Candidates, np.ndarray]:
    """Return the candidates, and a row of features for each. `vectors` are the embeddings of `texts_to_encode`."""
    sentences, sources = [*source, *target], len(source)
    wording, written = Wording(sentences, language), vectors[: len(sentences)]
    spaces = [Space(written, stretch), *(Space(unit_rows(each)) for each in (wording.letters, wording.glossed))]
    reworded = Space(np.vstack([vectors[len(sentences) :], written[sources:]]), stretch)
    candidates = Candidates([reworded, *spaces[1:]], sources, len(target))
    ends = candidates.source, sources + candidates.target
    lengths = np.log([len(each) + 5 for each in sentences])
    likeness = [space.between(*ends) for space in spaces]
    cosines = [space.between(*ends) for space in (reworded, _without_topic(written))]
    overlaps = wording.stems, wording.glossed, wording.phrases, wording.numbers
    columns = [
        *likeness,
        *cosines,
        *(np.sqrt(each) for each in likeness[1:]),
        *_background(spaces[0], likeness[0], ends, sources),
        *(each[end] for each in (lengths, wording.jargon, *_style(sentences)) for end in ends),
        np.abs(lengths[ends[0]] - lengths[ends[1]]),
        *(column for each in overlaps for column in _coverage(each, *ends)),
        np.full(len(ends[0]), language == "es"),
    ]
    for side, own, offset in zip(candidates.sides, ends, (sources, 0), strict=True):
        rivals = side.rivals(np.sum(likeness, axis=0))
        columns += [rivals < 0, value_at(lengths[offset + side.other], rivals)]
        columns += [side.margins(each) for each in (*likeness, *cosines)]
        columns += _completion(wording.glossed, own, offset + side.other, offset + side.other[rivals], rivals < 0)
        for space, values in zip(spaces, likeness, strict=True):
            columns += _beside_rival(space, values, side, rivals, offset, lengths)
    return candidates, np.column_stack(columns).astype(np.float32)


def _without_topic(vectors: np.ndarray) -> Space:
    """Return the sentences' space, less what they all have in common.

    A few sentences say little about what that is, so less is taken off a short document.
    """
    rest = vectors - vectors.sum(0) / (len(vectors) + 4)
    return Space(rest / np.linalg.norm(rest, axis=1, keepdims=True))


def _style(sentences: Sequence[str]) -> np.ndarray:
    """Return three rows: whether each sentence carries on from the last, ends in a stop, and has a bracket."""
    return np.array(
        [(bool(_CONTINUES.match(each)), each.endswith((".", "?", "!")), "(" in each) for each in sentences]
    ).T


def _background(space: Space, cosines: np.ndarray, ends: Sequence[np.ndarray], sources: int) -> Iterator[np.ndarray]:
    """Yield the columns that say how near each sentence is to the rest of the other document.

    Short and rare terms are near to everything, so a high cosine means less for them.
    """
    for end, others in zip(ends, (range(sources, len(space.vectors)), range(sources)), strict=True):
        yield (space.to_mean(others)[end] * len(others) - cosines + _USUAL_COSINE) / len(others)
        yield np.full(len(end), np.log(min(len(others), 100)))


def _coverage(weights: Any, source: np.ndarray, target: np.ndarray) -> Iterator[np.ndarray]:
    """Yield how much of each sentence its partner has: as a share, as an amount, and the amount that it lacks."""
    totals, present = weights.sum(1), weights.sign()
    for own, other in ((source, target), (target, source)):
        shared = paired_products(weights, present, own, other)
        yield from (shared / np.maximum(totals[own], 1e-9), np.log1p(shared), np.log1p(np.abs(totals[own] - shared)))


def _completion(
    weights: Any, own: np.ndarray, partner: np.ndarray, rival: np.ndarray, is_alone: np.ndarray
) -> list[np.ndarray]:
    """Return how much of a sentence its best other partner leaves unsaid, and how much of that this partner says."""
    present, whole = weights.sign(), weights[own]
    rest = whole - whole * present[rival] * ~is_alone[:, None]
    total, unsaid, said = (each.sum(1) for each in (whole, rest, rest * present[partner]))
    return [unsaid / (total + 0.1), said / (unsaid + 0.1), np.log1p(said)]


def _beside_rival(
    space: Space, values: np.ndarray, side: Side, rivals: np.ndarray, offset: int, lengths: np.ndarray
) -> list[np.ndarray]:
    """Return how alike a sentence's partner and its best other partner are, and what the first adds to the second."""
    partner, rival = offset + side.other, offset + side.other[rivals]
    alike = np.where(rivals < 0, 0, space.between(partner, rival))
    share = 1 / (1 + np.exp((lengths[rival] - lengths[partner]) / 2))
    joint_length = np.sqrt(np.maximum(1 - 2 * share * (1 - share) * (1 - alike), 1e-6))
    joint = (share * values + (1 - share) * value_at(values, rivals)) / joint_length
    gain = joint - np.maximum(values, value_at(values, rivals))
    return [alike, np.where(rivals < 0, 0, gain)]


def context_features(candidates: Candidates, features: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Return `features` with more columns, made from `chances`, an earlier estimate of each candidate's probability.

    These columns look only a few sentences around, so they mean the same in a long document as in a short one. Order
    counts in proportion to how well the nearby links keep it, so reordered text is judged on its content.
    """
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
