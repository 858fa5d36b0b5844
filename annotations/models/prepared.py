"""Queries that are built once. On the judging page, building one costs ten times as much as running it."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeVar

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


class _Compiled(NamedTuple):
    model: Any
    sql: str
    params: tuple[Any, ...]
    fields: list[str]
    convert: Callable[[list[Any]], Iterator[Any]]


class Prepared(Generic[Row]):
    """A query for one row, whose SQL is composed on first use and then only run with each call's `Given` values.

    It is not scoped to a Project, so it must filter by a key that the caller has a right to. It uses Django's SQL
    compiler, which is not a public interface; the module's docstring says what that gains.
    """

    def __init__(self, build: Callable[[], QuerySet[Row]]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> _Compiled:
        with scopes_disabled():
            rows = self._build()[:1]
        compiler: Any = rows.query.get_compiler(connection=connection)
        sql, params = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        convert = partial(compiler.apply_converters, converters=compiler.get_converters(columns))
        return _Compiled(rows.model, sql, tuple(params), [column.target.attname for column in columns], convert)

    def __call__(self, **given: Any) -> Row | None:
        """Return the first row that the query finds with these values."""
        model, sql, params, fields, convert = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [_adapted(given[each.name]) if isinstance(each, Given) else each for each in params])
            return next((model.from_db(connection.alias, fields, row) for row in convert(cursor.fetchall())), None)


def _adapted(value: Any) -> Any:
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def by_key(model: type[Row]) -> Prepared[Row]:
    return Prepared(lambda: model._default_manager.filter(pk=Given("pk")))
