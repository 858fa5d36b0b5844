"""Reading CSV and TSV, whichever separator the program that saved them chose."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from annotations.files.grid import HEAD_ROWS, MAX_CELLS, Row, cell_text, check_shape, collected
from annotations.files.headers import header_index, lacks_header, named_header
from annotations.files.text import MAX_ROW_CHARACTERS, InputFile
from simplifier.errors import InputError

DELIMITERS = ",\t;|"
HEAD_CHARACTERS = 200_000

# The csv module has only this process-wide setting. Its default refuses a cell of over 131,072 characters with an error
# that can't be told from a stray quotation mark. Our own limit is checked later, where row and column can be named.
csv.field_size_limit(MAX_ROW_CHARACTERS)


class _Fit(NamedTuple):
    """How well a separator fits the start of a file. Of two fits, the greater is the better."""

    is_named: bool
    """A row has one of the expected names as a cell."""
    is_wide: bool
    """The separator makes more than one column."""
    regular_share: float
    """The share of rows that have as many cells as the header."""


def _rows(name: str, lines: Iterable[str], delimiter: str, *, quoted: bool = True) -> Iterator[Row]:
    """Yield the rows that are not empty. Without `quoted`, a quotation mark is text like any other."""

    def checked(line: str) -> str:
        if len(line) > MAX_CELLS:
            check_shape(name, cells=line.count(delimiter))
        return line

    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(map(checked, lines), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells) and any(stripped := list(map(cell_text, cells))):
                yield Row(number, stripped)
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark is not closed, or is not doubled inside a quoted cell."
        ) from error


def _head(text: str, delimiter: str) -> list[Row]:
    """Return the first rows of `text`. In a TSV file whose quotation marks don't pair up, they are just text."""
    head: list[Row] = []
    with suppress(InputError):
        head.extend(islice(_rows("", re.findall(r".*\n|.+", text), delimiter), 2 * HEAD_ROWS))
        return head
    if delimiter == "\t" and len(head) < 2:
        return list(islice(_rows("", text.split("\n"), delimiter, quoted=False), 2 * HEAD_ROWS))
    return head


def _fit(head: Sequence[Row], key_columns: Sequence[str]) -> _Fit:
    if not head:
        return _Fit(False, False, 0)
    header, *body = head[header_index(head, key_columns) :]
    regular = sum(len(row.cells) == len(header.cells) for row in body) / len(body) if body else 1
    is_named = named_header(head, key_columns) is not None
    # Without a name to go by, a separator that few rows have is punctuation in a file of one column.
    is_wide = len(header.cells) > 1 and (is_named or 2 * sum(len(row.cells) > 1 for row in head) > len(head))
    return _Fit(is_named, is_wide, regular if is_wide or len(header.cells) == 1 else 0)


def looks_delimited(text: str, key_columns: Sequence[str]) -> bool:
    """Return whether `text`, the start of a file with no telling suffix, is a table and not one text on each line."""
    if text.lstrip().partition("\n")[0].strip().upper() in key_columns:
        return True
    for delimiter in DELIMITERS:
        head = _head(text, delimiter)
        fit = _fit(head, key_columns)
        if not fit.is_wide:
            continue
        if named_header(head, key_columns[:1]) is not None or (delimiter == "\t" and _has_tabbed_rows(head)):
            return True
        # A comma in a sentence has a space after it or digits around it. One in a program's header has neither.
        mark, first_line = re.escape(delimiter), text.lstrip().partition("\n")[0]
        is_punctuation = re.search(rf"{mark} |\d{mark}\d", first_line) and not fit.is_named
        is_header = fit.is_named or all(len(cell.split()) < 4 for cell in head[0].cells)
        is_regular = len(head) > 1 and fit.regular_share == 1
        if is_regular and is_header and not is_punctuation and not lacks_header(head, key_columns):
            return True
    return False


def _has_tabbed_rows(head: Sequence[Row]) -> bool:
    """Return whether most lines have text on both sides of a tab, which an indented paragraph has not."""
    return 2 * sum(len(row.cells) > 1 and bool(row.cells[0] or row.cells[2:]) for row in head) > len(head)


def read_delimited(file: InputFile, key_columns: Sequence[str]) -> list[Row]:
    """Return a file's rows, split at the separator that fits its start best."""
    text = file.text(HEAD_CHARACTERS)
    fits = {each: _fit(_head(text, each), key_columns) for each in DELIMITERS}
    # Sentences can all have one comma, or one semicolon, but they have no tabs.
    delimiter = max(DELIMITERS, key=lambda each: (*fits[each], each == "\t" and fits[each].is_wide))
    return collected(file.name, _rows(file.name, file.lines(), delimiter, quoted=delimiter != "\t" or _quotes(file)))


def _quotes(file: InputFile) -> bool:
    """Return whether a TSV file quotes its cells. Spreadsheets do, but a script writes a quotation mark as text."""
    if b'"' not in file.data or any('""' in line for line in file.lines()):
        return True
    literal = [len(row.cells) for row in _rows(file.name, file.lines(), "\t", quoted=False)]
    try:
        quoted = sum(1 for _ in _rows(file.name, file.lines(), "\t"))
    except InputError:
        return False
    swallows_rows = quoted < len(literal) and len(set(literal)) == 1
    return not (swallows_rows and literal[0] > 1)
