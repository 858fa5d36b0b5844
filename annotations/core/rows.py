"""Checking and locking one row.

Looking for what a user typed.
"""

import re
from collections.abc import Collection
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from simplifier.errors import InputError

Row = TypeVar("Row", bound=Model)


def check(row: Model, exclude: Collection[str] = ()) -> None:
    try:
        row.clean_fields(exclude)
    except ValidationError as error:
        raise InputError(" ".join(f"{field}: {causes[0]}" for field, causes in error.message_dict.items())) from error


def save_checked(row: Row) -> Row:
    check(row)
    row.save()
    return row


def lock(row: Model) -> None:
    """Bring the row up to date, and keep it so until the transaction ends."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))


MAX_SEARCH_CHARACTERS = 200


def in_any_case(word: str) -> str:
    """A pattern. SQLite, and PostgreSQL in some locales, know the letter case of ASCII alone."""
    return "".join(
        f"[{each}{each.swapcase()}]" if each.isalpha() and len(each.swapcase()) == 1 else re.escape(each)
        for each in word
    )
