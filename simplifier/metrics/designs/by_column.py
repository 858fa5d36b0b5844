"""Answers of one kind held as columns, so that a large study needs no record for each answer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from simplifier.metrics.columns import Column, by_first_appearance
from simplifier.metrics.designs.answers import ItemAnswer
from simplifier.metrics.evaluation import Array

Kind = TypeVar("Kind", bound=ItemAnswer)


class AnswerColumns(Sequence[Kind]):
    """A Column for each field of some answers. It is also a list of their records, which are made only when read."""

    def __init__(self, kind: type[Kind], columns: Mapping[str, Column]) -> None:
        """A field without a Column has its default in every answer."""
        self.kind, self._columns = kind, columns

    @staticmethod
    def of(answers: Sequence[Kind], kind: type[Any] | None = None) -> "AnswerColumns[Kind]":
        """Return the fields of `kind` in these answers as columns or, without one, their item, document and worker."""
        if isinstance(answers, AnswerColumns):
            return answers
        names = [each.name for each in fields(kind)] if kind else ["item", "document", "worker"]
        columns = {name: Column.of(map(attrgetter(name), answers)) for name in names if name != "groups"}
        if kind:
            columns["groups"] = Column.of(tuple(each.groups.items()) for each in answers).map(dict)
        any_kind: Any = kind or ItemAnswer
        return AnswerColumns(any_kind, columns)

    def column(self, name: str) -> Column:
        return self._columns[name] if name in self._columns else Column.repeating(getattr(self.kind, name), len(self))

    def __len__(self) -> int:
        return len(self._columns["item"])

    def __iter__(self) -> Iterator[Kind]:
        rows = zip(*self._columns.values(), strict=True)
        return (self.kind(**dict(zip(self._columns, row, strict=True))) for row in rows)

    def __getitem__(self, chosen: Any) -> Any:
        """Return one answer's record, or the AnswerColumns of those that a mask, positions or a slice choose."""
        if isinstance(chosen, int):
            return next(iter(self[[chosen]]))
        return AnswerColumns(self.kind, {name: each[chosen] for name, each in self._columns.items()})

    def __add__(self, other: "AnswerColumns[Kind]") -> "AnswerColumns[Kind]":
        names = {**self._columns, **other._columns}
        return AnswerColumns(self.kind, {name: self.column(name) + other.column(name) for name in names})

    def having(self, name: str, value: object) -> "AnswerColumns[Kind]":
        """Return the answers in which a field has this value."""
        has_it = self.column(name).where(lambda each: each == value)
        return self if has_it.all() else self[np.flatnonzero(has_it)]

    @cached_property
    def items(self) -> Array:
        """For each answer, a number for its item. One name in two documents is two items."""
        return by_first_appearance(self.column("item").numbers(), self.column("document").numbers())

    def places_by_group(self) -> Iterator[tuple[tuple[str, str], Array]]:
        """Yield the way of grouping and the name of each group in alphabetical order, with its answers' positions."""
        groups, members = self.column("groups").map(dict), defaultdict(list)
        for place, own in enumerate(groups.values):
            for key in own.items():
                members[key].append(place)
        for key in sorted(members):
            yield key, np.flatnonzero(np.isin(groups.places, members[key]))
