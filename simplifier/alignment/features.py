"""What the texts say about each candidate: how alike its sentences are, and whether either has a better partner."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simplifier.alignment.candidates import Candidates, Side, value_at
from simplifier.alignment.glosses import gloss
from simplifier.alignment.similarity import Space, Wording, paired_products, unit_rows

_USUAL_COSINE = 0.35
# Openings that carry on from the sentence before, as the second half of a split sentence does.
_CONTINUES = re.compile(
    r"\W*(?:it|its|they|their|this|these|those|that|both|also|and|but|however|for example|then|so|"
    r"est[aeo]s?|es[aeo]s?|ell[ao]s?|también|además|pero|y|sin embargo|por ejemplo|es decir)\b(?! (?:study|estudio))",
    re.I,
)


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
