"""Reading columns of many rows as arrays, without making a Python object for each value."""

import json
import re
from typing import Any, NamedTuple

import numpy as np
from django.db.models import (
    Aggregate,
    BigIntegerField,
    Case,
    F,
    Func,
    Max,
    Min,
    Model,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Round
from django.db.models.lookups import Exact

from simplifier.metrics.columns import Column
from simplifier.metrics.evaluation import Array

_BETWEEN_TEXTS = "\x1e"  # JSON has a control character only as an escape.
_ONE_TEXT = re.compile(f"[^{_BETWEEN_TEXTS}]+")
_MILLION, _LONGEST_SECONDS, _NO_TIME = 10**6, 10**9, -(10**16)
_MOST_LISTED = 5000


class _Joined(Aggregate):
    """A column's values as one text."""

    output_field = TextField()
    template = "GROUP_CONCAT(%(expressions)s, '%(between)s')"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG((%(expressions)s)::text, '%(between)s')")


class Seconds(NamedTuple):
    """Names a field of seconds, which is read to the microsecond, with NaN for null."""

    field: str

    def joined(self) -> Aggregate:
        whole = Cast(Round(F(self.field) * _MILLION), BigIntegerField())
        is_known = Q(**{f"{self.field}__range": (-_LONGEST_SECONDS, _LONGEST_SECONDS)})
        known = Case(When(is_known, whole), default=Value(_NO_TIME), output_field=BigIntegerField())
        return _Joined(known, between=",")

    def read(self, text: str) -> Array:
        return _seconds(text)


class _Microseconds(Func):
    """A duration as a whole number, which is what SQLite has it as already."""

    output_field = BigIntegerField()
    template = "%(expressions)s"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(EXTRACT(EPOCH FROM %(expressions)s) * 1000000)::bigint")


class SecondsBetween(NamedTuple):
    """Names two fields of times, whose difference is read in seconds, with NaN where either is null."""

    start: str
    end: str

    def joined(self) -> Aggregate:
        whole = _Microseconds(F(self.end) - F(self.start))
        return _Joined(Coalesce(whole, Value(_NO_TIME), output_field=BigIntegerField()), between=",")

    def read(self, text: str) -> Array:
        return _seconds(text)


class Json(NamedTuple):
    """Names a JSON field, which is read as a Column, so that equal values are decoded only once."""

    field: str

    def joined(self) -> Aggregate:
        return _Joined(self.field, between=_BETWEEN_TEXTS)

    def read(self, text: str) -> Column:
        return Column.of(each[0] for each in _ONE_TEXT.finditer(text)).map(json.loads)


def columns_of(rows: QuerySet[Any], *columns: Any) -> list[Any]:
    """Return an array for each column, all with the rows in the same, arbitrary order.

    A column is `Seconds`, `SecondsBetween`, `Json`, or else a field's name or an expression whose values are whole
    numbers, never null.
    """
    special = Seconds, SecondsBetween, Json
    joined = (each.joined() if isinstance(each, special) else _Joined(each, between=",") for each in columns)
    texts = rows.aggregate(**{f"column_{number}": each for number, each in enumerate(joined)})
    return [
        (each.read if isinstance(each, special) else _whole_numbers)(texts.pop(f"column_{number}") or "")
        for number, each in enumerate(columns)
    ]


def _whole_numbers(text: str) -> Array:
    return np.fromstring(text, dtype=int, sep=",")


def _seconds(microseconds: str) -> Array:
    whole = _whole_numbers(microseconds)
    return np.where(whole == _NO_TIME, np.nan, whole / _MILLION)


def narrowed(rows: QuerySet[Any], field: str, ids: Array) -> QuerySet[Any]:
    """Return the rows that have one of these ids in a field, or all the rows if the ids are too many to list in SQL."""
    return rows.filter(**{f"{field}__in": ids.tolist()}) if len(ids) <= _MOST_LISTED else rows


def id_span(model: type[Model], study_id: int) -> tuple[int, int]:
    """Return the lowest and the highest id of a Study's rows of a model."""
    # Without the condition for the Project, an index alone answers this.
    span = model._base_manager.filter(study=study_id).aggregate(first=Min("pk"), last=Max("pk"))
    return span["first"] or 0, span["last"] or 0


def in_stored_order(span: tuple[int, int], study_id: int) -> Q:
    """Return the condition for a Study's rows within an `id_span`, in a form that reads them from end to end.

    SQLite would otherwise follow an index back and forth through the table, which takes three times as long.
    """
    return Q(id__range=span) & Q(Exact(F("study") + 0, study_id))  # Adding 0 keeps the index out of use.
