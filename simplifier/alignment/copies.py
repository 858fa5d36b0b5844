"""Sentences that a document repeats are scored once. Which copy goes with which is then a matter of place."""

from collections.abc import Iterator, Sequence

import numpy as np

from simplifier.alignment.links import ScoredPair

Places = dict[str, list[int]]
"""Where each different sentence of a document stands."""


def places_of(sentences: Sequence[str]) -> Places:
    """Return the numbers at which each different sentence stands. Blank sentences are left out."""
    places: Places = {}
    for number, sentence in enumerate(sentences):
        if sentence.strip():
            places.setdefault(sentence, []).append(number)
    return places


def spread_over_copies(
    pairs: Sequence[tuple[list[int], list[int], float]], sources: int, targets: int
) -> Iterator[ScoredPair]:
    """Yield the scored pairs for a document that repeats sentences, pairing each copy with the one nearest in place.

    A repeated sentence is scored once, so each of `pairs` has the places of all its copies on each side. The links
    between sentences without copies show where a partner should be. `sources` and `targets` are the documents' lengths.
    """
    anchors = sorted((rows[0], columns[0]) for rows, columns, _ in pairs if len(rows) == len(columns) == 1)
    course = np.array([(-1, -1), *anchors, (sources, targets)]).T
    for rows, columns, score in pairs:
        expected = np.interp(rows, course[0], course[1])
        if len(rows) == len(columns):
            matched = zip(rows, columns, strict=True)
        elif len(rows) < len(columns):
            matched = zip(rows, (columns[k] for k in _nearest(expected, np.array(columns))), strict=True)
        else:
            matched = zip((rows[k] for k in _nearest(np.array(columns), expected)), columns, strict=True)
        yield from ((i, j, score) for i, j in matched)


def _nearest(few: np.ndarray, many: np.ndarray) -> Iterator[int]:
    """Yield, for each of the few places, the index of the nearest of the many that is not yet taken."""
    free = many.astype(float)
    for place in few:
        chosen = int(np.abs(free - place).argmin())
        free[chosen] = np.inf
        yield chosen
