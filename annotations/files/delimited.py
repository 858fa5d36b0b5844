"""CSV and TSV, whichever separator the program that saved them chose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from annotations.files.grid import (
    HEAD_ROWS,
    MAX_CELLS,
    Row,
    cell_text,
    check_shape,
    collected,
    find_header,
    named_header,
)
from annotations.files.text import MAX_FILE_BYTES
from simplifier.errors import InputError

DELIMITERS = ",\t;|"

# The limit on a cell is checked later, where its row and column can be named.
csv.field_size_limit(MAX_FILE_BYTES)


def _lines(name: str, text: str, delimiter: str) -> Iterator[str]:
    """One at a time: StringIO would copy the whole text, at four bytes a character."""
    for found in re.finditer(r".*\n|.+", text):
        if len(line := found[0]) > MAX_CELLS:
            check_shape(name, cells=line.count(delimiter))
        yield line


def _rows(name: str, text: str, delimiter: str, *, quoted: bool = True) -> Iterator[Row]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    number, lines = 0, _lines(name, text, delimiter)
    try:
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            if any(cells) and any(stripped := list(map(cell_text, cells))):
                yield Row(number, stripped)
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark is not closed, or is not doubled inside a quoted cell."
        ) from error


def _fitness(text: str, delimiter: str, key_column: str) -> tuple[bool, bool, float]:
    head: list[Row] = []
    with suppress(InputError):
        for row in _rows("", text[:200_000], delimiter):
            head.append(row)
            if len(head) == 2 * HEAD_ROWS:
                break
    if not head:
        return False, False, 0
    header, *body = head[find_header(head, key_column) :]
    regular = sum(len(row.cells) == len(header.cells) for row in body) / (len(body) or 1)
    is_named = named_header(head, key_column) is not None
    # Without a name to go by, a separator that few rows have is punctuation in a file of one column.
    is_wide = len(header.cells) > 1 and (is_named or 2 * sum(len(row.cells) > 1 for row in head) > len(head))
    return is_named, is_wide, regular if is_wide or len(header.cells) == 1 else 0


def starts_with_header(text: str, key_column: str) -> bool:
    """Whether a file whose name doesn't say is a table. Further down a note, the word alone is just a line of it."""
    first_line = text.lstrip().partition("\n")[0].strip()
    return first_line.upper() == key_column or any(all(_fitness(text, each, key_column)[:2]) for each in DELIMITERS)


def read_delimited(name: str, text: str, key_column: str) -> list[Row]:
    delimiter = max(DELIMITERS, key=lambda each: _fitness(text, each, key_column))
    if delimiter != "\t" or '"' not in text or '""' in text:
        return collected(name, _rows(name, text, delimiter))
    # Spreadsheets quote the cells of a TSV file, but in one that a script wrote a quotation mark is just text.
    literal = collected(name, _rows(name, text, delimiter, quoted=False))
    try:
        quoted = collected(name, _rows(name, text, delimiter))
    except InputError:
        return literal
    swallows_rows = len(quoted) < len(literal) and len({len(row.cells) for row in literal}) == 1
    return literal if swallows_rows and len(literal[0].cells) > 1 else quoted
