"""Tables of results, printed or saved."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import format_option, with_options
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.files.sheets import Sheet

FOLDER = click.Path(file_okay=False, path_type=Path)
table_format_option = format_option("table", "json", "csv", "md", "tex")
table_options = with_options(
    click.option("--table", "tables", multiple=True, metavar="NAME", help="A table to print, or all. Repeat for more."),
    table_format_option,
)


def print_results(results: Mapping[str, Any], tables: Sequence[str], format: str, usual: Sequence[str]) -> None:
    """JSON has everything. Otherwise the chosen tables, or those of the `usual` ones that exist."""
    from annotations.results.sheets import result_sheets

    if format == "json":
        printing.print_json(results)
        return
    sheets = result_sheets(results)
    if unknown := [name for name in tables if name not in (*sheets, "all")]:
        raise InputError(f"These results have no table {unknown[0]}. They have: {', '.join(sheets)}.")
    chosen = [sheet for key, sheet in sheets.items() if {key, "all"} & set(tables or usual)]
    if format == "csv" and tables and len(chosen) > 1:
        raise InputError(f"CSV holds one table. Choose one of: {', '.join(sheets)}.")
    if format == "table":
        printing.warn_if_simulated(results["simulated"])
    for number, sheet in enumerate(chosen[:1] if format == "csv" else chosen):
        click.echo("\n" * bool(number), nl=False)
        print_sheet(sheet, format, titled=len(chosen) > 1)
    if format == "table" and not tables:
        print_findings(results)


def print_sheet(sheet: Sheet, format: str, *, titled: bool = True) -> None:
    from annotations.files.sheets import TABLE_FORMATS

    if format in TABLE_FORMATS:
        sys.stdout.buffer.write(TABLE_FORMATS[format](sheet))
        return
    if titled:
        click.echo(sheet.caption)
    texts = next((place for place, column in enumerate(sheet.columns) if column.show), len(sheet.columns))
    printing.print_table([column.name for column in sheet.columns], sheet.shown_rows(), text_columns=texts)
    if titled and sheet.note:
        click.echo(sheet.note)


def print_findings(results: Mapping[str, Any]) -> None:
    if findings := results.get("findings"):
        click.echo("\n" + "\n".join(findings))


def save_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Into a new or empty folder, so that nothing is overwritten and no table of an earlier run is left among them."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"The folder {folder} is not empty. Name a new one.")
        for name, data in files.items():
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"The folder {folder} can't be written: {error.strerror}.") from error
    click.echo(f"Wrote {len(files)} files to {folder}.", err=True)
