"""Records as a stream of JSON Lines or CSV."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

Record = Mapping[str, object]
# What a spreadsheet runs as a formula. Text that merely looks guarded is guarded too, or an import would change it.
_NEEDS_GUARD = re.compile(r"'*[=+\-@\t\r]")


def json_lines(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield json.dumps(record).encode() + b"\n"


def csv_lines(columns: Sequence[str], records: Iterable[Record]) -> Iterator[bytes]:
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield codecs.BOM_UTF8 + _line([_cell(column) for column in columns])
    for record in records:
        yield _line([_cell(record[column]) for column in columns])


def _line(cells: Sequence[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, str):
        return "'" + value if _NEEDS_GUARD.match(value) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def without_formula_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell
