"""Reading columns of many rows as arrays, without making a Python object for each value."""

import json
from typing import Any, NamedTuple

import numpy as np
from django.db.models import (
    Aggregate,
    BigIntegerField,
    Case,
    F,
    Max,
    Min,
    Model,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Round
from django.db.models.lookups import Exact

from simplifier.metrics.columns import Column
from simplifier.metrics.evaluation import Array

_BETWEEN_TEXTS = "\x1e"  # JSON has a control character only as an escape.
_MILLION, _LONGEST_SECONDS, _NO_TIME = 10**6, 10**9, -(10**16)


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
        whole = _whole_numbers(text)
        return np.where(whole == _NO_TIME, np.nan, whole / _MILLION)


class Json(NamedTuple):
    """Names a JSON field, which is read as a Column, so that equal values are decoded only once."""

    field: str

    def joined(self) -> Aggregate:
        return _Joined(self.field, between=_BETWEEN_TEXTS)

    def read(self, text: str) -> Column:
        return Column.of(text.split(_BETWEEN_TEXTS) if text else []).map(json.loads)


def columns_of(rows: QuerySet[Any], *columns: Any) -> list[Any]:
    """Return an array for each column, all with the rows in the same, arbitrary order.

    A column is `Seconds`, `Json`, or else a field's name or an expression whose values are whole numbers, never null.
    """
    special = Seconds, Json
    joined = (each.joined() if isinstance(each, special) else _Joined(each, between=",") for each in columns)
    texts = rows.aggregate(**{f"column_{number}": each for number, each in enumerate(joined)})
    return [
        (each.read if isinstance(each, special) else _whole_numbers)(texts.pop(f"column_{number}") or "")
        for number, each in enumerate(columns)
    ]


def _whole_numbers(text: str) -> Array:
    return np.fromstring(text, dtype=int, sep=",")


def in_stored_order(model: type[Model], study_id: int, path: str = "") -> Q:
    """Return the condition for a Study's rows of a model, in a form that reads them from one end to the other.

    SQLite would otherwise follow an index back and forth through the tables, which takes three times as long. `path`
    leads to the model from the one that is queried. Rows that are added after this call are not found.
    """
    # Without the condition for the Project, which the query itself still has, an index alone answers this.
    span = model._base_manager.filter(study=study_id).aggregate(first=Min("pk"), last=Max("pk"))
    is_between = Q(**{f"{path}id__range": (span["first"] or 0, span["last"] or 0)})
    return is_between & Q(Exact(F(f"{path}study") + 0, study_id))  # Adding 0 keeps the index out of use.
