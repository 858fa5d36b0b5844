"""Checking one row, and writing many without keeping other writers waiting."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from simplifier.errors import InputError

Row = TypeVar("Row", bound=Model)
ROWS_PER_TRANSACTION = 2000


def check(row: Model, exclude: Collection[str] = ()) -> None:
    try:
        row.clean_fields(exclude)
    except ValidationError as error:
        raise InputError(" ".join(f"{field}: {causes[0]}" for field, causes in error.message_dict.items())) from error


def save_checked(row: Row) -> Row:
    check(row)
    row.save()
    return row


def insert(model: type[Row], rows: Iterable[Row]) -> None:
    """Rows that exist already are passed over, so an interrupted or doubled write can simply be repeated."""
    remaining = iter(rows)
    while batch := list(islice(remaining, ROWS_PER_TRANSACTION)):
        model._base_manager.bulk_create(batch, ignore_conflicts=True)


def lock(row: Model) -> None:
    """Bring the row up to date, and keep it so until the transaction ends."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))
