"""Small helpers for any model’s rows: checking one, locking one, and searching their text."""

import re
from collections.abc import Collection
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from simplifier.errors import InputError

Row = TypeVar("Row", bound=Model)
MAX_SEARCH_CHARACTERS = 200


def check(row: Model, exclude: Collection[str] = ()) -> None:
    """Refuse a row whose fields are not valid, with an InputError that names each field."""
    try:
        row.clean_fields(exclude)
    except ValidationError as error:
        raise InputError(" ".join(f"{field}: {causes[0]}" for field, causes in error.message_dict.items())) from error


def save_checked(row: Row) -> Row:
    check(row)
    row.save()
    return row


def lock(row: Model) -> None:
    """Reload the row and lock it, so that nobody else changes it until the transaction ends."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))


def in_any_case(word: str) -> str:
    """Return a regular expression that matches `word` in any letter case.

    `icontains` won’t do, because SQLite, and PostgreSQL in some locales, know the letter case of ASCII alone.
    """
    return "".join(
        f"[{each}{each.swapcase()}]" if each.isalpha() and len(each.swapcase()) == 1 else re.escape(each)
        for each in word
    )
