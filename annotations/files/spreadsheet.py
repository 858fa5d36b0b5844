"""Reading the rows of an xlsx workbook."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any, TypeAlias

from annotations.files.documents import zip_members
from annotations.files.grid import HEAD_ROWS, MAX_COLUMNS, Row, cell_text, check_shape, collected, shortened
from annotations.files.headers import named_header
from annotations.files.text import MAX_FILE_BYTES, InputFile, with_plain_breaks
from simplifier.errors import InputError

MAX_UNPACKED_BYTES = 3 * MAX_FILE_BYTES
LAST_EXCEL_ROW = 1_048_576

_Worksheet: TypeAlias = Any
"""A read-only worksheet of openpyxl, which has no type annotations."""


def is_workbook(file: InputFile) -> bool:
    """Return whether a file is an xlsx workbook, by its contents or by its name."""
    return "xl/workbook.xml" in zip_members(file.data) or file.suffix == ".xlsx"


def sheet_names(file: InputFile) -> list[str]:
    """Return the sheets that a user can choose from, which is none if the file is no workbook."""
    if "xl/workbook.xml" not in zip_members(file.data):
        return []
    if file.sheets_seen:  # Opening a workbook parses all its shared texts, which takes long in a large one.
        return file.sheets_seen
    with _visible_sheets(file) as sheets:
        return list(sheets)


def read_workbook(file: InputFile, key_columns: Sequence[str]) -> list[Row]:
    """Return the rows of the sheet that the user chose, or else of the only one that holds such a table."""
    with _visible_sheets(file) as sheets:
        file.sheets_seen[:] = sheets
        if chosen := file.reading.sheet:
            return _rows(file.name, _chosen_sheet(file.name, sheets, chosen))
        heads = {title: list(islice(_filled_rows(file.name, sheet), HEAD_ROWS)) for title, sheet in sheets.items()}
        filled = [title for title, head in heads.items() if head]
        tables = [title for title in filled if named_header(heads[title], key_columns) is not None] or filled
        if len(tables) > 1:
            raise InputError(f"{file.name} has a table on several sheets ({', '.join(tables)}). Choose the sheet.")
        if len(filled) > 1:
            file.reading.remarks[f"sheet of {file.name}"] = f"Of {file.name}, only the sheet {tables[0]} was read."
        return _rows(file.name, sheets[tables[0]]) if tables else []


@contextmanager
def _visible_sheets(file: InputFile) -> Iterator[dict[str, _Worksheet]]:
    """Open a workbook, and yield the sheets that are not hidden, by their titles."""
    from openpyxl import load_workbook  # Slow to import, and most tables are text.

    if sum(zip_members(file.data).values()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            yield {sheet.title: sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(f"{file.name} is a binary file that can't be read as an xlsx workbook.") from error


def _chosen_sheet(name: str, sheets: dict[str, _Worksheet], chosen: str) -> _Worksheet:
    """Return the sheet with this name, in any letter case, or else the one with this number."""
    by_number = {str(number): sheet for number, sheet in enumerate(sheets.values(), 1)}
    by_name = by_number | {title.strip().casefold(): sheet for title, sheet in sheets.items()}
    if chosen.strip().casefold() not in by_name:
        raise InputError(f"{name} has no sheet {shortened(chosen)}. Its sheets are: {', '.join(sheets)}.")
    return by_name[chosen.strip().casefold()]


def _rows(name: str, sheet: _Worksheet) -> list[Row]:
    """Return a sheet's rows that are not empty, all padded to one width."""
    rows = collected(name, _filled_rows(name, sheet))
    width = max((len(row.cells) for row in rows), default=0)
    check_shape(name, cells=(len(rows) - HEAD_ROWS) * width)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows


def _filled_rows(name: str, sheet: _Worksheet) -> Iterator[Row]:
    sheet.reset_dimensions()  # The size that a file declares is often wrong.
    for number, cells in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS + 1, max_row=LAST_EXCEL_ROW), 1):
        filled = {column: _text(name, cell) for column, cell in enumerate(cells) if cell.value is not None}
        if any(filled.values()):
            yield Row(number, [filled.get(column, "") for column in range(max(filled) + 1)])


def _text(name: str, cell: Any) -> str:
    """Return a cell as the user sees it: a date without midnight, and a whole number with its leading zeros."""
    value = cell.value
    # Excel shows this where it took a text that starts with a dash for a formula. Other errors are missing values.
    if cell.data_type == "e" and value == "#NAME?":
        raise InputError(f"{name}, cell {cell.coordinate} shows the spreadsheet error {value}. Retype it as text.")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return cell_text(with_plain_breaks(str(value).replace("_x000D_", "")))
