"""Pairing the sentences of an original and its rewrite into passages at once, without a model.

A reviewer's page uses it until the check of facts has made a better pairing. It keeps both texts in order, and looks
for the run of passages whose two sides share the most word beginnings and are the most alike in length.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from simplifier.faithfulness.records import Passage
from simplifier.sentences import sentence_spans
from simplifier.tokens import words

_STEM_LETTERS = 4
_BAND = 12
"""How many sentences a passage may lie from its proportional place. This keeps the time linear."""
_BONUSES = {(1, 1): 0.5, (1, 2): 0.0, (2, 1): -0.5, (1, 3): -0.5, (1, 0): 0.0, (0, 1): 0.0}
"""What a passage with these numbers of sentences scores before any word is compared. A shared word adds up to 1."""
_LENGTH_PENALTY = 0.6


class _Side(NamedTuple):
    """The word beginnings of some sentences, and their length as a share of their text."""

    stems: frozenset[str]
    length: float


def quick_passages(original: str, rewrite: str, language: str) -> list[Passage]:
    """Return passages that hold every sentence of both texts once, in the order of both. None of them has a score."""
    old, new = sentence_spans(original, language), sentence_spans(rewrite, language)
    stems = [[_stems(text[start:end]) for start, end in spans] for text, spans in ((original, old), (rewrite, new))]
    # A beginning that many sentences have says little about which of them belong together.
    counts = Counter(stem for side in stems for sentence in side for stem in sentence)
    weights = {stem: 1 / max(count - 1, 1) for stem, count in counts.items()}
    passages, end = [], (len(old), len(new))
    came_from = _best_steps(_sides(stems[0], old), _sides(stems[1], new), end, weights)
    while end != (0, 0):
        start = came_from[end]
        before, after = old[start[0] : end[0]], new[start[1] : end[1]]
        passages.append(Passage(original=list(map(list, before)), rewrite=list(map(list, after)), score=0.0))
        end = start
    return passages[::-1]


def _stems(sentence: str) -> frozenset[str]:
    return frozenset(word[:_STEM_LETTERS] for word in words(sentence) if word[0].isalnum())


def _sides(stems: Sequence[frozenset[str]], spans: Sequence[tuple[int, int]]) -> dict[tuple[int, int], _Side]:
    """Return the _Side of each run of up to three sentences, by the ends of its slice."""
    total = sum(end - start for start, end in spans)
    return {
        (first, stop): _Side(frozenset().union(*stems[first:stop]), (spans[stop - 1][1] - spans[first][0]) / total)
        for first in range(len(spans))
        for stop in range(first + 1, min(first + 3, len(spans)) + 1)
    }


def _best_steps(
    old: dict[tuple[int, int], _Side],
    new: dict[tuple[int, int], _Side],
    sizes: tuple[int, int],
    weights: dict[str, float],
) -> dict[tuple[int, int], tuple[int, int]]:
    """Return, for each count of sentences used in the two texts, the count before the last passage of the best run."""
    best, came_from = {(0, 0): 0.0}, {}
    slope = sizes[1] / max(sizes[0], 1)
    for i in range(sizes[0] + 1):
        for j in range(max(int(i * slope) - _BAND, 0), min(int((i + 1) * slope) + _BAND, sizes[1]) + 1):
            for (back_i, back_j), bonus in _BONUSES.items():
                if (start := (i - back_i, j - back_j)) not in best:
                    continue
                score = best[start] + bonus
                if back_i and back_j:
                    score += _likeness(old[start[0], i], new[start[1], j], weights)
                if score > best.get((i, j), -math.inf):
                    best[i, j], came_from[i, j] = score, start
    return came_from


def _likeness(first: _Side, second: _Side, weights: dict[str, float]) -> float:
    # An exact sum doesn't depend on the order of a set, so every process finds the same passages.
    shared = math.fsum(weights[stem] for stem in first.stems & second.stems)
    return shared - _LENGTH_PENALTY * abs(math.log(first.length / second.length))
