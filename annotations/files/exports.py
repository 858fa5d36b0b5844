"""Writing an export as a stream of JSON Lines or CSV."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

Record = Mapping[str, object]
"""One row of an export: its values, by the name of their column."""

# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe guards it. Text that already has such an
# apostrophe gets another, because an import takes one away.
_NEEDS_GUARD = re.compile(r"'*[=+\-@\t\r]")
_ROWS_AT_ONCE = 200
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def json_lines(records: Iterable[Record]) -> Iterator[bytes]:
    """Yield each Record as a line of JSON."""
    for record in records:
        yield json.dumps(record).encode() + b"\n"


def csv_lines(columns: Sequence[str], records: Iterable[Record]) -> Iterator[bytes]:
    """Return a CSV file, in pieces, with these columns of each Record."""
    return csv_rows(columns, ([record[column] for column in columns] for record in records))


def csv_rows(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield a CSV file in pieces: the header, and then the rows, whose cells are in the header's order."""
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield codecs.BOM_UTF8 + _lines([columns])
    remaining = iter(rows)
    while lines := _lines(islice(remaining, _ROWS_AT_ONCE)):
        yield lines


def _lines(rows: Iterable[Sequence[object]]) -> bytes:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_cell, row) for row in rows)
    return lines.getvalue().encode()


def _cell(value: object) -> object:
    """Return a value as CSV holds it: text guarded against formulas, and a list or an object as JSON."""
    if isinstance(value, str):
        return "'" + value if _NEEDS_GUARD.match(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if value is None or isinstance(value, int) else _as_json(value)


def without_formula_guard(cell: str) -> str:
    """Return a cell without the apostrophe that an export put before text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell
