"""Writing rows quickly: in plain SQL where Django takes far longer to compose a query than the database to run it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
Plain = int | float | str | bool | None
ROWS_PER_TRANSACTION = 500
# SQLite's writers don't queue. One that waits tries again every 100 ms, and gets in only if the lock is free just then.
TURN_SECONDS, PAUSE_SECONDS = 0.3, 0.11


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, ROWS_PER_TRANSACTION)):
        yield batch


def in_turns(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Yield batches for a transaction each, with pauses in which other writers get in."""
    turn_began = time.monotonic()
    takes_turns = connection.vendor == "sqlite" and not connection.in_atomic_block
    for batch in batches(items):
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
    same = tuple(shared.values())
    for batch in in_turns(rows):
        with connection.cursor() as cursor:
            statement = f"{_insert(model, (*fields, *shared), len(batch))} ON CONFLICT DO NOTHING"
            cursor.execute(statement, list(chain.from_iterable((*row, *same) for row in batch)))


def update_plain(model: type[Model], fields: tuple[str, ...], rows: Iterable[Sequence[Plain]]) -> None:
    """Update `fields` in many rows. Each row is given as its new values, and then its id."""
    table, columns = _names(model, fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {table} SET {', '.join(f'{each} = %s' for each in columns)} WHERE id = %s", list(rows)
        )


def _insert(model: type[Model], fields: tuple[str, ...], rows: int) -> str:
    table, columns = _names(model, fields)
    one_row = f"({', '.join(['%s'] * len(columns))})"
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES {', '.join([one_row] * rows)}"


@cache
def _names(model: type[Model], fields: tuple[str, ...]) -> tuple[str, list[str]]:
    quote = connection.ops.quote_name
    return quote(model._meta.db_table), [quote(_field(model, name).column) for name in fields]


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)
