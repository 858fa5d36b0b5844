"""JSON Lines: one object a line, its keys the columns."""

import json
from typing import Any

from annotations.files.grid import MAX_COLUMNS, Row, check_shape, shortened
from annotations.files.text import MAX_TEXT_CHARACTERS, check_text, with_plain_breaks
from simplifier.errors import InputError

# A full row with every character escaped. A longer line could take gigabytes to parse.
_LONGEST_LINE = 6 * (MAX_COLUMNS + 1) * MAX_TEXT_CHARACTERS


class _Object(list[tuple[str, Any]]):
    """An object as its pairs, so that a repeated key is seen and not dropped."""


def read_json_lines(name: str, text: str) -> list[Row]:
    """The header, then the rows."""
    columns: dict[str, None] = {}
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            records[number] = _record(f"{name}, line {number}", line)
            columns.update(dict.fromkeys(records[number]))
            check_shape(name, rows=len(records), columns=len(columns), cells=len(records) * len(columns))
    rows = (Row(number, [record.get(key, "") for key in columns]) for number, record in records.items())
    return [Row(0, list(columns)), *(row for row in rows if any(row.cells))]


def _record(place: str, line: str) -> dict[str, str]:
    if len(line) > _LONGEST_LINE:
        check_text(place, line, _LONGEST_LINE)
    try:
        # Numbers stay as typed, and pandas writes NaN for a blank cell.
        parsed = json.loads(
            line, object_pairs_hook=_Object, parse_int=str, parse_float=str, parse_constant=lambda _: None
        )
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, _Object):
        raise InputError(f"{place} is not a whole JSON object. JSON Lines has one object on each line.")
    record: dict[str, str] = {}
    for key, value in parsed:
        values = value if type(value) is list else [value]
        if len(record) + len(values) > MAX_COLUMNS:
            check_shape(place, columns=len(record) + len(values))
        for number, each in enumerate(values, 1):
            column = key.strip() if number == 1 else f"{key.strip()} {number}"
            if column in record:
                raise InputError(f"{place}: the column {shortened(column)} is repeated.")
            if isinstance(each, list):
                raise InputError(f"{place}: {shortened(key)} holds nested data, where text is expected.")
            record[column] = "" if each is None else with_plain_breaks(str(each)).strip()
    return record
