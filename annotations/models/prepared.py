"""Queries that are built once. On the judging page, building one costs ten times as much as running it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Expression, Field, Model, QuerySet
from django_scopes import scopes_disabled

Row = TypeVar("Row", bound=Model)


class Given(Expression):
    """Stands for the value that each run gives under this name."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class Prepared(Generic[Row]):
    """It is not scoped to a Project, so it must filter by a key that the caller has a right to."""

    def __init__(self, build: Callable[[], QuerySet[Row]]) -> None:
        self._build = build
        self._compiled: tuple[type[Row], str, tuple[Any, ...]] | None = None

    def __call__(self, **given: Any) -> Row | None:
        """The first row."""
        if self._compiled is None:
            with scopes_disabled():
                rows = self._build()[:1]
            sql, params = rows.query.get_compiler(connection=connection).as_sql()
            self._compiled = rows.model, sql, tuple(params)
        model, sql, params = self._compiled
        values = [_adapted(given[each.name]) if isinstance(each, Given) else each for each in params]
        return next(iter(model._base_manager.raw(sql, values)), None)


def _adapted(value: Any) -> Any:
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def by_key(model: type[Row]) -> Prepared[Row]:
    return Prepared(lambda: model._default_manager.filter(pk=Given("pk")))
