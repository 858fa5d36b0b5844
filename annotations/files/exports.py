"""Records as a stream of JSON Lines or CSV."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

Record = Mapping[str, object]
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_lines(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield json.dumps(record).encode() + b"\n"


def csv_lines(columns: Sequence[str], records: Iterable[Record]) -> Iterator[bytes]:
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield codecs.BOM_UTF8 + _line(columns)
    for record in records:
        yield _line([_cell(record[column]) for column in columns])


def _line(cells: Sequence[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()


def _cell(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "'" + text if isinstance(value, str) and text.startswith(_FORMULA_STARTS) else text


def without_formula_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
