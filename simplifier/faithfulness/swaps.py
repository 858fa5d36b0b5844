"""Whether two quantities, sides, drugs or opposites have changed places: "warfarin 5 mg and aspirin 81 mg".

Each word that both texts have leans towards the nearer of the two values. If most of them lean one way in the original
and the other way in the rewrite, the values are swapped. The order of the values does not matter, since a rewrite is
free to change it.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from simplifier.faithfulness.reading import Reading, Span
from simplifier.faithfulness.words import word_lists

# Comparing every two values is quadratic, and a passage with more of them than this is a table.
_MOST_VALUES = 16
# How many words of distance the end of a phrase or of a clause counts for.
_PHRASE, _CLAUSE = 5, 4
# The weight of shared words that it takes to be half sure.
_EVIDENCE = 0.4


class Shared(NamedTuple):
    """Something that stands in both texts."""

    original: Span
    rewrite: Span


def strongest_swap(original: Reading, rewrite: Reading) -> tuple[float, Shared] | None:
    """Return how sure the likeliest swap is, from 0 to 1, and one of its two values. Return None if none is likely."""
    best = None
    pairs = list(_rivals(original, rewrite))
    anchors, weights = _anchors(original, rewrite) if pairs else ([], np.array([]))
    for first, second in pairs if anchors else ():
        leanings = [
            _leaning(text, [anchor[side] for anchor in anchors], first[side], second[side])
            for side, text in enumerate((original, rewrite))
        ]
        agreement = leanings[0] * leanings[1] * weights
        strength = float(-agreement.sum() / (np.abs(agreement).sum() + _EVIDENCE))
        if strength > (best[0] if best else 0):
            best = strength, first
    return best


def _rivals(original: Reading, rewrite: Reading) -> Iterator[tuple[Shared, Shared]]:
    """Yield each two values of one kind that stand once in both texts."""
    quantities = []
    for old in original.quantities[:_MOST_VALUES]:
        equal = [new for new in rewrite.quantities if old.equals(new)]
        if len(equal) == 1 and sum(map(old.equals, original.quantities)) == 1:
            quantities.append((old, Shared((old.start, old.end), (equal[0].start, equal[0].end))))
    for (one, first), (other, second) in combinations(quantities, 2):
        if one.is_like(other):
            yield first, second
    drugs = [Shared(span, rewrite.drugs[name]) for name, span in original.drugs.items() if name in rewrite.drugs]
    yield from combinations(drugs[:_MOST_VALUES], 2)
    lists = word_lists(original.language)
    for poles in [(lists["left"], lists["right"]), *lists["opposites"], *lists["rivals"]]:
        yield from combinations([each for pole in poles if (each := _once_in_both(pole, original, rewrite))], 2)


def _once_in_both(pattern: str, original: Reading, rewrite: Reading) -> Shared | None:
    old = original.matches(pattern)
    new = rewrite.matches(pattern) if len(old) == 1 else []
    return Shared(old[0], new[0]) if len(new) == 1 else None


def _anchors(original: Reading, rewrite: Reading) -> tuple[list[Shared], np.ndarray]:
    """Return the words and quantities that both texts have, with a weight for how surely each is the same thing."""
    found: list[tuple[Shared, float]] = []
    for old in original.words:
        same = [new for new in rewrite.words if new.stem == old.stem]
        twins = sum(other.stem == old.stem for other in original.words)
        partners = same or [new for new in rewrite.words if new.stem in old.meanings]
        for new in partners:
            weight = np.sqrt(old.rarity) * (1 if same else 0.6) / (len(partners) * twins)
            found.append((Shared((old.start, old.end), (new.start, new.end)), weight))
    for quantity in original.quantities[:_MOST_VALUES]:
        equal = [new for new in rewrite.quantities if quantity.equals(new)]
        found += [(Shared((quantity.start, quantity.end), (new.start, new.end)), 0.8 / len(equal)) for new in equal]
    lists = word_lists(original.language)
    for pattern in (lists["left"], lists["right"], *(pole for poles in lists["rivals"] for pole in poles)):
        if shared := _once_in_both(pattern, original, rewrite):
            found.append((shared, 0.6))
    return [shared for shared, _ in found], np.array([weight for _, weight in found])


def _leaning(text: Reading, anchors: list[Span], first: Span, second: Span) -> np.ndarray:
    """Return how far each anchor leans to the first value (1) or the second (-1). One far from both hardly leans."""
    starts = np.array([start for start, _ in anchors])
    ends = np.array([word.end for word in text.words])

    def place(character: int) -> float:
        words_before = int(np.searchsorted(ends, character, side="right"))
        return words_before + _PHRASE * text.phrase_at(character) + _CLAUSE * text.clause_at(character)

    places = np.array([place(start) for start in starts])
    to_first, to_second = (np.abs(places - place(value[0])) for value in (first, second))
    is_a_value = np.any([(value[0] <= starts) & (starts < value[1]) for value in (first, second)], 0)
    return np.tanh((to_second - to_first) / 4) * np.exp(-np.minimum(to_first, to_second) / 12) * ~is_a_value
