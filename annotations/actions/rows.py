"""Checking one row, and writing many without keeping other writers waiting."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Model

from simplifier.errors import InputError

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
Plain = int | str | bool | None
ROWS_PER_TRANSACTION = 500
# SQLite's writers don't queue. One that waits tries again every 100 ms, and gets in only if the lock is free just then.
TURN_SECONDS, PAUSE_SECONDS = 0.3, 0.11


def check(row: Model, exclude: Collection[str] = ()) -> None:
    try:
        row.clean_fields(exclude)
    except ValidationError as error:
        raise InputError(" ".join(f"{field}: {causes[0]}" for field, causes in error.message_dict.items())) from error


def save_checked(row: Row) -> Row:
    check(row)
    row.save()
    return row


def _in_turns(rows: Iterable[Item]) -> Iterator[list[Item]]:
    remaining, turn_began = iter(rows), time.monotonic()
    takes_turns = connection.vendor == "sqlite" and not connection.in_atomic_block
    while batch := list(islice(remaining, ROWS_PER_TRANSACTION)):
        if takes_turns and time.monotonic() - turn_began > TURN_SECONDS:
            time.sleep(PAUSE_SECONDS)
            turn_began = time.monotonic()
        yield batch


def insert(model: type[Row], rows: Iterable[Row]) -> None:
    """Rows that exist already are passed over, so an interrupted or doubled write can simply be repeated."""
    for batch in _in_turns(rows):
        model._base_manager.bulk_create(batch, ignore_conflicts=True)


def insert_plain(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Plain]], **shared: Plain) -> None:
    """Like `insert`, and five times as fast. Every row also gets the `shared` values; other columns are NULL."""
    quote, same = connection.ops.quote_name, tuple(shared.values())
    column_of = {field.name: field.column for field in model._meta.concrete_fields}
    columns = [quote(str(column_of[name])) for name in (*fields, *shared)]
    one_row = f"({', '.join(['%s'] * len(columns))})"
    for batch in _in_turns(rows):
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) "
                f"VALUES {', '.join([one_row] * len(batch))} ON CONFLICT DO NOTHING",
                list(chain.from_iterable((*row, *same) for row in batch)),
            )


def lock(row: Model) -> None:
    """Bring the row up to date, and keep it so until the transaction ends."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))
