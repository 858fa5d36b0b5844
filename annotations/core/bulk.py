"""Writing rows quickly: in plain SQL where Django takes far longer to compose a query than the database to run it."""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import JSONField, Model

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
Plain = int | float | str | bool | None
ROWS_PER_TRANSACTION = 500
# SQLite's writers don't queue. One that waits tries again every 100 ms, and gets in only if the lock is free just then.
TURN_SECONDS, PAUSE_SECONDS = 0.3, 0.11


def batches(items: Iterable[Item], size: int = ROWS_PER_TRANSACTION) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_turns(items: Iterable[Item], size: int = ROWS_PER_TRANSACTION) -> Iterator[list[Item]]:
    """Yield batches for a transaction each, with pauses in which other writers get in."""
    turn_began = time.monotonic()
    takes_turns = connection.vendor == "sqlite" and not connection.in_atomic_block
    for batch in batches(items, size):
        if takes_turns and time.monotonic() - turn_began > TURN_SECONDS:
            time.sleep(PAUSE_SECONDS)
            turn_began = time.monotonic()
        yield batch


def insert(model: type[Row], rows: Iterable[Row]) -> None:
    """Insert rows, and pass over those that exist, so an interrupted or doubled write can be repeated."""
    for batch in in_turns(rows):
        model._base_manager.bulk_create(batch, ignore_conflicts=True)


def insert_plain(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Plain]], **shared: Plain) -> None:
    """Do as `insert` does, from plain values. Every row also gets the `shared` ones; other columns are NULL."""
    for batch in in_turns(rows):
        with connection.cursor() as cursor:
            statement, values = _insert(model, fields, batch, shared)
            cursor.execute(f"{statement} ON CONFLICT DO NOTHING", values)


def create_plain(
    model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Plain]], **shared: Plain
) -> list[int]:
    """Insert new rows from plain values, and return their ids in order. The caller holds a transaction.

    Every row also gets the `shared` values, and the model's defaults in the other columns.
    """
    shared = _defaults(model, but=(*fields, *shared)) | shared
    ids: list[int] = []
    with connection.cursor() as cursor:
        for batch in batches(rows):
            statement, values = _insert(model, fields, batch, shared)
            cursor.execute(f"{statement} RETURNING id", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids


def _defaults(model: type[Model], *, but: Collection[str]) -> dict[str, Plain]:
    """Return the default of each of a model's fields but the named ones, as the database takes it."""
    fields = (each for each in model._meta.concrete_fields if not each.primary_key and each.name not in but)
    return {
        each.name: json.dumps(each.get_default())
        if isinstance(each, JSONField)
        else each.get_db_prep_save(each.get_default(), connection)
        for each in fields
    }


def update_plain(model: type[Model], fields: tuple[str, ...], rows: Iterable[Sequence[int]], **shared: Plain) -> None:
    """Set whole numbers in many rows, and the `shared` values in all. Each row is given as its numbers, then its id."""
    table, columns = _names(model, (*shared, *fields))
    values = ["%s"] * len(shared) + [f"given.column{number}" for number in range(1, len(fields) + 1)]
    changes = ", ".join(f"{column} = {value}" for column, value in zip(columns, values, strict=True))
    with connection.cursor() as cursor:
        for batch in batches(rows):
            given = f"(VALUES {_repeated(['%s'] * (len(fields) + 1), len(batch))}) AS given"
            statement = f"UPDATE {table} SET {changes} FROM {given} WHERE id = given.column{len(fields) + 1}"
            cursor.execute(statement, [*shared.values(), *chain.from_iterable(batch)])


def _insert(
    model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Plain]], shared: Mapping[str, Plain]
) -> tuple[str, list[Plain]]:
    """Return the statement that inserts the rows, and its parameters."""
    table, columns = _names(model, (*fields, *shared))
    written = list(map(_literal, shared.values()))
    passed = [value for value, text in zip(shared.values(), written, strict=True) if text == "%s"]
    values = _repeated(["%s"] * len(fields) + written, len(rows))
    parameters = chain.from_iterable((*row, *passed) for row in rows)
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES {values}", list(parameters)


def _literal(value: Plain) -> str:
    """Return the SQL for a value that needs no escaping and so need not be passed for each row, or a placeholder."""
    if value is None:
        return "NULL"
    if isinstance(value, int):
        return str(value) if isinstance(value, bool) else str(int(value))
    return "''" if value == "" else "%s"


def _repeated(row: Sequence[str], times: int) -> str:
    return ", ".join([f"({', '.join(row)})"] * times)


@cache
def _names(model: type[Model], fields: tuple[str, ...]) -> tuple[str, list[str]]:
    quote = connection.ops.quote_name
    return quote(model._meta.db_table), [quote(_field(model, name).column) for name in fields]


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)
