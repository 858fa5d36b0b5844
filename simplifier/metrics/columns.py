"""Many values of which few are different, held so that numpy can count and group them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simplifier.metrics.evaluation import Array, numbered, renumbered


@dataclass(frozen=True)
class Column:
    """A value for each row, as its place in a list of `values`. Those may repeat, and some may be unused."""

    places: Array
    values: Sequence[Any]

    @classmethod
    def of(cls, values: Iterable[Hashable]) -> "Column":
        numbers: dict[Hashable, int] = {}
        places = np.array([numbers.setdefault(each, len(numbers)) for each in values], dtype=np.int32)
        return cls(places, list(numbers))

    @classmethod
    def repeating(cls, value: object, rows: int) -> "Column":
        return cls(np.broadcast_to(np.int32(0), rows), [value])

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.places.tolist())

    def __getitem__(self, chosen: Array | list[int] | slice) -> "Column":
        return Column(self.places[chosen], self.values)

    def __add__(self, other: "Column") -> "Column":
        return Column(np.concatenate([self.places, other.places + len(self.values)]), [*self.values, *other.values])

    def map(self, function: Callable[[Any], object]) -> "Column":
        """Return the Column of what a function gives for each row's value."""
        used, places = renumbered(self.places)
        return Column(places.astype(np.int32), [function(self.values[each]) for each in used.tolist()])

    def array(self, dtype: type) -> Array:
        """Return the values as an array, in which None is NaN if the type is float."""
        used, places = renumbered(self.places)
        return np.array([self.values[each] for each in used.tolist()], dtype=dtype)[places]

    def where(self, test: Callable[[Any], object]) -> Array:
        """Return a mask of the rows whose value passes a test."""
        return np.array([bool(test(each)) for each in self.values], dtype=bool)[self.places]

    def numbers(self) -> Array:
        """Return what `numbered` gives for the rows' values."""
        return by_first_appearance(numbered(self.values)[self.places])

    def different(self) -> list[Any]:
        """Return the rows' different values, in the order of their first appearance."""
        first = _first_rows(self.places, len(self.values))
        used = np.argsort(first)[: np.count_nonzero(first < len(self))]
        return list(dict.fromkeys(self.values[each] for each in used.tolist()))

    def sorted(self) -> tuple[list[Any], Array]:
        """Return the rows' different values in ascending order, and each row's place among them."""
        names = sorted(self.different())
        numbers = {name: number for number, name in enumerate(names)}
        return names, np.array([numbers.get(each, 0) for each in self.values], dtype=int)[self.places]


def by_first_appearance(*numbers: Array) -> Array:
    """Number the rows from 0 in the order of first appearance, equally where all of `numbers` are equal."""
    keys = numbers[0]
    for each in numbers[1:]:
        keys = renumbered(keys)[1] * (each.max(initial=0) + 1) + each
    different, places = renumbered(keys)
    return np.argsort(np.argsort(_first_rows(places, len(different))))[places]


def first_rows(numbers: Array) -> Array:
    """Return the first row that has each number, where the numbers go from 0 without a gap."""
    return _first_rows(numbers, int(numbers.max(initial=-1)) + 1)


def _first_rows(places: Array, size: int) -> Array:
    """Return the first row that has each place, or the number of rows if none has it."""
    first = np.full(size, len(places))
    np.minimum.at(first, places, np.arange(len(places)))
    return first
