"""Which substitutions help and which hurt."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import TypedDict

import numpy as np

from simplifier.differences import BoundedMatcher
from simplifier.metrics.evaluation import Array, Evaluation
from simplifier.metrics.gain import gain_of
from simplifier.tokens import words

Replacement = tuple[str, str]
"""A term and what took its place. Either can be empty."""

MAX_WORDS = 8
"""A longer edit is a rewrite, which no other pair will repeat."""
_MAX_TEXT_WORDS = 1000
_LEAST_PAIRS_FOR_INTERVAL = 3
_is_word = re.compile(r"[^\W_]").search


class Effect(TypedDict):
    """The votes on the pairs that have one replacement, and their mean gain."""

    term: str
    replacement: str
    pairs: int
    alone: int
    """The number of pairs in which it is the only edit."""
    S: int
    F: int
    sg: float
    ci: list[float] | None


def replacements_between(original: str, candidate: str) -> list[Replacement]:
    """Return the edits that turn one text into the other, in lower case and without punctuation."""
    before, after = _plain(original), _plain(candidate)
    # Most rewrites leave both ends alone, and the matcher's time grows with the square of what it is given.
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if set(before).isdisjoint(after):
        return [(" ".join(before), " ".join(after))] if before or after else []
    # Without its shortcut for common words, the matcher spends its allowance early in a long note.
    matcher = BoundedMatcher(before, after, autojunk=len(after) > _MAX_TEXT_WORDS)
    return [
        (" ".join(before[a:b]), " ".join(after[c:d])) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"
    ]


def _alike(a: Sequence[str], b: Sequence[str]) -> int:
    """Return how many words at the start of two texts are the same."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def recorded_replacements(edits: Sequence[Mapping[str, str]]) -> list[Replacement]:
    """Return the edits that the simplifier stored with an output, in the form that `replacements_between` gives."""
    return [(" ".join(_plain(each["term"])), " ".join(_plain(each["replacement"]))) for each in edits]


@lru_cache(maxsize=2)  # An original comes with each of its rewrites in turn.
def _plain(text: str) -> tuple[str, ...]:
    return tuple(filter(_is_word, words(text)))


class PairEdits:
    """The edits in each pair, with each different one stored once."""

    def __init__(self, by_pair: Iterable[Sequence[Replacement]]) -> None:
        numbers: dict[Replacement, int] = {}
        edits, counts = [], []
        for own in by_pair:
            edits += [numbers.setdefault(each, len(numbers)) for each in own]
            counts.append(len(own))
        self.different = sorted(numbers)
        self._edits = np.argsort([numbers[each] for each in self.different])[edits]
        self._counts = np.array(counts, dtype=int)
        keys = self._edits * len(counts) + np.repeat(np.arange(len(counts)), self._counts)
        edit, pair = np.divmod(np.unique(keys), max(len(counts), 1))
        self.is_alone = np.bincount(pair, minlength=len(counts)) == 1
        """Whether each pair has just one edit."""
        is_short = np.array([max(a.count(" "), b.count(" ")) < MAX_WORDS for a, b in self.different], dtype=bool)
        self._edit, self._pair = edit[is_short[edit]], pair[is_short[edit]]

    def __iter__(self) -> Iterator[list[Replacement]]:
        edits = (self.different[number] for number in self._edits.tolist())
        return (list(islice(edits, count)) for count in self._counts.tolist())

    def judged(self, evaluation: Evaluation) -> tuple[Array, Array, Array]:
        """Return the short edits of judged pairs as numbers, all their pairs in turn, and where each edit's begin."""
        is_judged = evaluation.sizes[self._pair] > 0
        edits, starts = np.unique(self._edit[is_judged], return_index=True)
        return edits, self._pair[is_judged], starts


def replacement_effects(
    evaluation: Evaluation, by_pair: Iterable[Sequence[Replacement]], ends: int | None = None
) -> list[Effect]:
    """Return the mean gain of the judged pairs with each replacement, from the most net help to the most net harm.

    With `ends`, only so many at each end are returned, which saves most of the time.
    """
    index = by_pair if isinstance(by_pair, PairEdits) else PairEdits(by_pair)
    edits, pairs, starts = index.judged(evaluation)
    if not len(edits):
        return []
    stops, gains = np.append(starts[1:], len(pairs)), evaluation.pair_gains[pairs]
    # Edits with equal sums stay in alphabetical order.
    order = np.argsort(-np.add.reduceat(gains, starts).round(9), kind="stable").tolist()
    if ends is not None:
        del order[ends : max(len(order) - ends, ends)]
    alone = np.add.reduceat(index.is_alone[pairs].astype(int), starts)
    tallies = np.add.reduceat(evaluation.tallies[pairs], starts)

    def effect(place: int) -> Effect:
        (term, replacement), own = index.different[edits[place]], slice(starts[place], stops[place])
        has_interval = len(pairs[own]) >= _LEAST_PAIRS_FOR_INTERVAL
        return Effect(
            term=term,
            replacement=replacement,
            pairs=len(pairs[own]),
            alone=int(alone[place]),
            S=int(tallies[place, 0]),
            F=int(tallies[place, 1]),
            sg=fmean(gains[own].tolist()),
            ci=gain_of(evaluation.as_one_system("", pairs[own]), "")["ci"] if has_interval else None,
        )

    return list(map(effect, order))
