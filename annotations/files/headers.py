"""Finding a table's header: under titles, over two rows, among a survey export's extra rows, or nowhere."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from annotations.files.column_names import folded, reads_like_a_header
from annotations.files.grid import HEAD_ROWS, Row

_NUMBER = re.compile(r"[\d.,/:+-]*\d[\d.,/:+-]*")
# SurveyMonkey writes these under each question, in a second header row.
_ANSWER_HEADINGS = ("response", "open-ended response")


class Header(NamedTuple):
    """The names of a table's columns, and where they stand among its rows."""

    names: list[str]
    titles: int
    """How many rows stand above it."""
    body: int
    """The index of the first row of data."""


def named_header(rows: Sequence[Row], key_columns: Sequence[str]) -> int | None:
    """Return the index of the row that names one of `key_columns`, tried in order, and has only titles above it."""
    return next((index for key in key_columns if (index := _row_naming(rows, key)) is not None), None)


def _row_naming(rows: Sequence[Row], key_column: str) -> int | None:
    for index, row in enumerate(rows[:HEAD_ROWS]):
        if key_column in map(str.upper, row.cells):
            # Under a row as full as this one, the word is a value in the table and not a column's name.
            # A title with a comma in it is as full as a header of two, so there the place and the capitals decide.
            least = 3 if key_column in (*row.cells, row.cells[0].upper()) else 2
            is_value = any(_filled(above) >= max(_filled(row), least) for above in rows[:index])
            return None if is_value else index
    return None


def header_index(rows: Sequence[Row], key_columns: Sequence[str]) -> int:
    """Return the index of the header's row: the one that names a key column, or else the first of several cells."""
    named = named_header(rows, key_columns)
    if named is not None:
        return named
    # A title fills one cell, and a header several.
    return next((i for i, row in enumerate(rows[:HEAD_ROWS]) if _filled(row) > 1), 0)


def find_header(rows: Sequence[Row], key_columns: Sequence[str]) -> Header:
    """Return the header, with two rows joined where one has merged headings over the other."""
    index = header_index(rows, key_columns)
    names, top, body = rows[index].cells, index, index + 1
    if len(rows) > body + 1 and _continues_header(names, rows[body].cells, rows[body + 1].cells):
        names, body = _joined(names, rows[body].cells), body + 1
    elif index and _filled(rows[index - 1]) > 1 and _has_spans(names):
        names, top = _joined(rows[index - 1].cells, names), index - 1
    below = [row.cells for row in rows[body : body + HEAD_ROWS]]
    if below and all(len(cells) == len(names) + 1 and cells[0] == str(n) for n, cells in enumerate(below, 1)):
        names = ["", *names]  # R's write.table numbers the rows, and leaves that column out of the header.
    return Header(names, top, body + _survey_rows(names, rows[body : body + 2]))


def by_position(rows: Sequence[Row]) -> Header:
    """Name the columns of a table that has no header. A first row of one cell is a title unless it is a sentence."""
    width = Counter(len(row.cells) for row in rows[:HEAD_ROWS]).most_common(1)[0][0]
    while width > 1 and not any(any(row.cells[width - 1 :]) for row in rows):  # A separator ends each line.
        width -= 1
    top = next((i for i, row in enumerate(rows[:HEAD_ROWS]) if _filled(row) > 1 or _has_sentence(row.cells)), 0)
    return Header([f"Column {number + 1}" for number in range(width)], top, top)


def lacks_header(rows: Sequence[Row], key_columns: Sequence[str]) -> bool:
    """Return whether the row in the header's place holds data: a sentence, or cells like those of the next row."""
    if named_header(rows, key_columns) is not None:
        return False
    index = header_index(rows, key_columns)
    cells, below = rows[index].cells, rows[min(index + 1, len(rows) - 1)].cells
    if cells == [str(number) for number in range(len(cells))]:  # pandas names its columns so.
        return False
    columns = list(zip(cells, below, strict=False))
    over_phrases = [cell for cell, lower in columns if _is_phrase(lower)]
    over_numbers = [cell for cell, lower in columns if _NUMBER.fullmatch(lower)]
    if _has_sentence(cells):
        return True
    if over_numbers:
        return all(map(_NUMBER.fullmatch, over_numbers))
    # A header can be long too, but then the rows below end in stops, or it has a word such as "original".
    is_long = bool(over_phrases) and all(map(_is_phrase, over_phrases))
    return is_long and not any(cell.endswith(".") for cell in below) and not any(map(reads_like_a_header, cells))


def _filled(row: Row) -> int:
    """Return how many of a row's cells have text."""
    return sum(map(bool, row.cells))


def _is_phrase(cell: str) -> bool:
    """Return whether a cell has at least four words."""
    return len(cell.split(maxsplit=3)) > 3


def _has_sentence(cells: Sequence[str]) -> bool:
    """Return whether any cell is a sentence. A header such as "Ref. no." ends in a stop too, but is short."""
    return any((cell.endswith((".", "!")) and len(cell) > 10) or len(cell) > 100 for cell in cells)


def _has_spans(names: Sequence[str]) -> bool:
    """Return whether a row has the blanks that merged cells leave, or the repeats that pandas writes in their place."""
    return "" in names or len(set(names)) < len(names)


def _continues_header(names: Sequence[str], second: Sequence[str], third: Sequence[str]) -> bool:
    """Return whether `second` names the columns under a merged heading. It must not look like the data in `third`."""
    # A blank before the first name is pandas' index, and no merged cell.
    spanned = [
        lower
        for i, (name, lower) in enumerate(zip(names, second, strict=False))
        if (names.count(name) > 1 if name else any(names[:i]))
    ]
    if not any(spanned) or _has_sentence(second):
        return False
    is_under_a_merge = any(name and not lower and cell for name, lower, cell in zip(names, second, third, strict=False))
    numbers_over_numbers = (all(map(_NUMBER.fullmatch, cells)) for cells in zip(second, third, strict=False))
    if any(numbers_over_numbers):
        return False
    return is_under_a_merge or (not any(map(_is_phrase, second)) and _has_sentence(third))


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """Return the lower row's names. The heading above fills a blank, and tells apart two columns of one name."""
    names, heading = [], ""
    for above, name in zip_longest(upper, lower, fillvalue=""):
        heading = above or heading
        if not name or name.casefold() in _ANSWER_HEADINGS:
            names.append(above)
        else:
            names.append(f"{heading} {name}".strip() if lower.count(name) > 1 or name.isdigit() else name)
    return names


def _survey_rows(names: Sequence[str], rows: Sequence[Row]) -> int:
    """Count the further header rows of a survey's export: the questions' wording, and then Qualtrics' import IDs."""
    for count, row in enumerate(rows, 1):
        if any(cell.startswith('{"ImportId"') for cell in row.cells):
            return count
    if not rows:
        return 0
    cells = rows[0].cells
    repeated = sum(len(name) > 3 and folded(name) == folded(cell) for name, cell in zip(names, cells, strict=False))
    is_old_qualtrics = names[0] == "V1" and folded(cells[0]) == "responseid"
    is_surveymonkey = not cells[0] and any(cell.casefold() in _ANSWER_HEADINGS for cell in cells)
    return 1 if repeated > 1 or is_old_qualtrics or is_surveymonkey else 0
