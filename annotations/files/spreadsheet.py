"""xlsx workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from annotations.files.grid import HEAD_ROWS, MAX_COLUMNS, Row, cell_text, check_shape, collected, named_header
from annotations.files.text import MAX_FILE_BYTES, with_plain_breaks
from simplifier.errors import InputError

MAX_UNPACKED_BYTES = 3 * MAX_FILE_BYTES
LAST_EXCEL_ROW = 1_048_576


def read_workbook(name: str, data: bytes, key_column: str) -> list[Row]:
    """The rows of the one sheet that holds the table."""
    from openpyxl import load_workbook  # Slow to import, and most tables are text.

    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: rows for sheet in visible if (rows := _rows(name, sheet))}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(f"{name} is a binary file that can't be read as an xlsx workbook.") from error
    tables = {title: rows for title, rows in sheets.items() if named_header(rows, key_column) is not None} or sheets
    if len(tables) > 1:
        raise InputError(f"{name} has a table on several sheets ({', '.join(tables)}). Save the one you want alone.")
    return next(iter(tables.values()), [])


def _rows(name: str, sheet: Any) -> list[Row]:
    rows = collected(name, _filled_rows(name, sheet))
    width = max((len(row.cells) for row in rows), default=0)
    check_shape(name, cells=(len(rows) - HEAD_ROWS) * width)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows


def _filled_rows(name: str, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # The size that a file declares is often wrong.
    for number, cells in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS + 1, max_row=LAST_EXCEL_ROW), 1):
        filled = {column: _text(name, cell) for column, cell in enumerate(cells) if cell.value is not None}
        if any(filled.values()):
            yield Row(number, [filled.get(column, "") for column in range(max(filled) + 1)])


def _text(name: str, cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        raise InputError(f"{name}, cell {cell.coordinate} shows the spreadsheet error {value}. Retype it as text.")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return cell_text(with_plain_breaks(str(value).replace("_x000D_", "")))
