"""A user's table of terms and replacements: two columns, with or without a header."""

import re
from collections.abc import Mapping
from typing import Any

from annotations.files.grid import HEAD_ROWS, Row
from annotations.files.tables import read_rows
from annotations.files.text import MAX_ROWS, InputFile, check_text
from simplifier.errors import InputError

MAX_TERM_CHARACTERS = 200
_TERM_HEADER = (
    r"(?:(?:technical|medical|clinical|complex|source)[ _-]?)?(?:terms?|words?|phrase)?"
    r"|jargon|original|from|término(?: técnico| médico)?"
)
_LAY_HEADER = (
    r"(?:lay|plain|simple|simplified|patient|replacement|alternative|target|definition|meaning|synonym|sencillo).*|to"
)


def _is_header(cells: list[str]) -> bool:
    return bool(cells[0] and re.fullmatch(_TERM_HEADER, cells[0], re.I) and re.fullmatch(_LAY_HEADER, cells[1], re.I))


def given_terms(form: Mapping[str, Any], file: InputFile | None) -> list[tuple[str, str]]:
    """Those in `file`, or else a form's one `term` and `replacement`."""
    if file:
        return read_terms(file)
    if not form["term"]:
        raise InputError("Type a term, or choose a table of them.")
    return [(form["term"], form["replacement"])]


def read_terms(file: InputFile) -> list[tuple[str, str]]:
    """(term, replacement) for each row, and for each of several replacements that "|" separates."""
    name, rows = file.name, [Row(row.number, [*row.cells, ""]) for row in read_rows(file, "TERM")]
    order, width = slice(0, 2), 2
    for index, row in enumerate(rows[:HEAD_ROWS]):
        if _is_header(row.cells) or _is_header(row.cells[1::-1]):
            rows, order = rows[index + 1 :], order if _is_header(row.cells) else slice(1, None, -1)
            width = max(len(row.cells) - 1, 2)  # Further named columns are the user's notes.
            break
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"{name} must have from 1 to {MAX_ROWS:,} terms, and has {len(rows):,}.")
    terms = []
    for row in rows:
        place = f"{name}, row {row.number}"
        if any(row.cells[width:]) or not all(row.cells[:2]):
            raise InputError(f"{place} must have two cells, a term and its replacement.")
        term, replacements = (" ".join(cell.split()) for cell in row.cells[order])
        check_text(place, term + replacements)
        if max(len(term), len(replacements)) > MAX_TERM_CHARACTERS:
            raise InputError(f"{place} is longer than the limit of {MAX_TERM_CHARACTERS} characters for a term.")
        terms += [(term, each.strip()) for each in replacements.split("|") if each.strip()]
    return terms
