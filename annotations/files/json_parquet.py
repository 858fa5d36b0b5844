"""Reading JSON, JSON Lines and Parquet, in which each entry is a row and the entries' keys are the columns."""

import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from annotations.files.grid import MAX_COLUMNS, Row, check_shape, plain_text, shortened
from annotations.files.text import MAX_FILE_BYTES, InputFile, with_plain_breaks
from simplifier.errors import InputError

_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *_JSON_LINES_SUFFIXES)
PARQUET = b"PAR1"
MAX_DEPTH = 4
MAX_UNPACKED_BYTES = MAX_FILE_BYTES

_NumberedEntry = tuple[int, str, Mapping[str, object]]
"""An entry's number, the words by which a message names it, and its values by key."""


class _RepeatedKey(Exception):
    pass


def looks_like_json(text: str) -> bool:
    """Return whether `text` starts as a JSON object or list does."""
    return bool(re.match(r'\s*(?:\{\s*"|\[\s*[{\["])', text))


def read_json(file: InputFile) -> list[Row]:
    """Return the keys as row 0, and then a row for each entry. A list of lists has no keys, and so no row 0."""
    head = file.text(MAX_FILE_BYTES // 100).lstrip()
    has_object_lines = file.suffix in _JSON_LINES_SUFFIXES or re.match(r"\{.*\}\s*\n\s*\{", head)
    if has_object_lines and not head.startswith("["):
        return _rows(file.name, _json_lines(file))
    try:
        entries = _entries_in(_parsed(file.name, file.text()))
    except (ValueError, RecursionError) as error:
        cause = f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "nested too deeply"
        raise InputError(f"{file.name} is not valid JSON ({cause}).") from error
    check_shape(file.name, rows=len(entries) - 1)
    if all(isinstance(each, list) for each in entries):
        places = ((number, f"{file.name}, row {number}", each) for number, each in enumerate(entries, 1))
        return [Row(number, list(_cells(place, {"Column": each}).values())) for number, place, each in places if each]
    return _rows(file.name, _emptied(file.name, entries))


def _parsed(place: str, text: str) -> Any:
    try:
        # Numbers stay as typed, and pandas writes NaN for a blank cell.
        return json.loads(
            text, object_pairs_hook=_object, parse_int=str, parse_float=str, parse_constant=lambda _: None
        )
    except _RepeatedKey as error:
        raise InputError(f"{place}: the column {shortened(str(error))} is repeated.") from error


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Return a JSON object as a dictionary, but refuse a repeated key, whose first value would be lost."""
    entry = dict(pairs)
    if len(entry) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return entry


def _json_lines(file: InputFile) -> Iterator[_NumberedEntry]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            place = f"{file.name}, line {number}"
            try:
                entry = _parsed(place, line)
            except (ValueError, RecursionError):
                entry = None
            if not isinstance(entry, dict):
                raise InputError(f"{place} is not a whole JSON object. JSON Lines has one object on each line.")
            yield number, place, entry


def _entries_in(document: Any) -> list[Any]:
    """Return the entries of a JSON document, in any of the forms that pandas, R and scripts write."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    tables = [each for each in values if isinstance(each, list) and each and isinstance(each[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) for each in values):
        if all(key.isdigit() for key in values[0]) and all(each.keys() == values[0].keys() for each in values):
            check_shape("The file", columns=len(values))
            return [{column: cells[key] for column, cells in document.items()} for key in values[0]]
        return [each if "ID" in map(str.upper, each) else {"ID": key} | each for key, each in document.items()]
    return [document]


def _emptied(name: str, entries: list[Any]) -> Iterator[_NumberedEntry]:
    """Yield each entry and let go of it, so that entries and rows are never all in memory together."""
    for index, entry in enumerate(entries):
        entries[index] = None
        yield index + 1, f"{name}, row {index + 1}", entry if isinstance(entry, dict) else {"ORIGINAL": entry}


def read_parquet(file: InputFile) -> list[Row]:
    """Return the columns' names as row 0, and then the rows."""
    import pyarrow  # Slow to import, and most tables are text.

    try:
        return _rows(file.name, _parquet_entries(file))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{file.name} is damaged, and can't be read as Parquet.") from error


def _parquet_entries(file: InputFile) -> Iterator[_NumberedEntry]:
    from pyarrow import parquet

    source = parquet.ParquetFile(io.BytesIO(file.data))
    about, number = source.metadata, 0
    check_shape(file.name, rows=about.num_rows, columns=about.num_columns, cells=about.num_rows * about.num_columns)
    too_large = InputError(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    if stored > 2 * MAX_UNPACKED_BYTES:
        raise too_large
    # Parquet stores a repeated text once, so each row could unpack to the size of the whole file.
    rows_at_once, unpacked = min(max(2 * MAX_UNPACKED_BYTES // (stored or 1), 8), 1000), 0
    columns = [name for name in source.schema_arrow.names if not name.startswith("__index_level_")]
    for batch in source.iter_batches(rows_at_once, columns=columns, use_threads=False):
        if (unpacked := unpacked + batch.nbytes) > MAX_UNPACKED_BYTES + 8 * about.num_rows * about.num_columns:
            raise too_large
        for entry in batch.to_pylist():
            number += 1
            yield number, f"{file.name}, row {number}", entry


def _rows(name: str, entries: Iterable[_NumberedEntry]) -> list[Row]:
    """Return every key that any entry has as row 0, and then a row for each entry that is not empty."""
    columns: dict[str, None] = {}
    rows = []
    for number, place, entry in entries:
        cells = _cells(place, entry)
        if not cells.keys() <= columns.keys():
            columns.update(dict.fromkeys(cells))
        if any(cells.values()):
            rows.append(Row(number, [cells.get(key, "") for key in columns]))
        check_shape(name, rows=len(rows), columns=len(columns), cells=len(rows) * len(columns))
    for row in rows:
        row.cells.extend([""] * (len(columns) - len(row.cells)))
    return [Row(0, list(columns)), *rows]


def _cells(place: str, entry: Mapping[str, object]) -> dict[str, str]:
    """Return an entry's texts by column. A list makes numbered columns, and an object ones like "scores.bleu"."""
    cells: dict[str, str] = {}

    def add(column: str, value: object, depth: int) -> None:
        if isinstance(value, str):
            text = plain_text(with_plain_breaks(value))
        elif isinstance(value, list) and any(isinstance(each, list | tuple | dict) for each in value):
            text = json.dumps(value, ensure_ascii=False, default=str)  # Such as marked spans, which are kept as a note.
        elif isinstance(value, list | tuple | dict):
            if depth == MAX_DEPTH:
                raise InputError(f"{place}: {shortened(column)} is nested past the limit of {MAX_DEPTH} levels.")
            if len(cells) + len(value) > MAX_COLUMNS:
                check_shape(place, columns=len(cells) + len(value))
            for inner_column, inner in _parts(column, value):
                add(inner_column, inner, depth + 1)
            return
        else:
            text = _scalar_text(value)
        if column in cells:
            raise InputError(f"{place}: the column {shortened(column)} is repeated.")
        cells[column] = text

    for key, value in entry.items():
        add(key.strip(), value, 0)
    return cells


def _parts(column: str, value: Any) -> list[tuple[str, Any]]:
    """Return the columns into which an object or a list is spread, each with its value."""
    if isinstance(value, dict):
        return [(f"{column}.{key.strip()}", inner) for key, inner in value.items()]
    return [(f"{column} {number}" if number > 1 else column, inner) for number, inner in enumerate(value, 1)]


def _scalar_text(value: object) -> str:
    if isinstance(value, bytes):  # Older programs store text in Parquet without saying that it is text.
        return plain_text(with_plain_breaks(value.decode()))
    if isinstance(value, float):  # pandas stores whole numbers so, in a column that has a blank.
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value)
