"""How commands print: results go to standard output, and progress to standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from simplifier.errors import InputError
from simplifier.metrics.display import UNKNOWN, format_count, format_gain, format_interval

if TYPE_CHECKING:
    from rich.progress import Progress

    from annotations.files.sheets import Sheet


GAIN_HEADER = ("System", "Gain", "95% interval", "S", "F", "E", "N", "U")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1) -> None:
    """Print rows under a header. The first `text_columns` are aligned left, and the figures after them right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(name, justify="left" if number < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(UNKNOWN if cell is None else str(cell) for cell in row))
    # Users' text is never markup, and a file or pipe has no width to squeeze figures into.
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000).print(table)


def print_record(record: Mapping[str, Any], format: str) -> None:
    """Print one record, as JSON or with a line for each key."""
    if format == "json":
        print_json(record)
        return
    for key, value in record.items():
        click.echo(f"{key.replace('_', ' ')}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


def print_records(records: Sequence[Mapping[str, Any]], format: str) -> None:
    """Print records with the same keys, as JSON or as a table."""
    if format == "json":
        print_json(records)
    elif records:
        print_table(list(records[0]), (list(each.values()) for each in records), text_columns=len(records[0]))
    else:
        click.echo("None.")


def gain_cells(name: str, gain: Mapping[str, Any]) -> list[object]:
    """Return a System’s row under `GAIN_HEADER`."""
    return [name, format_gain(gain["sg"]), format_interval(gain["ci"]), *(format_count(gain[key]) for key in "SFENU")]


def warn_if_simulated(simulated: bool) -> None:
    if simulated:
        click.echo("SIMULATED: a random number generator gave these judgements, not people.")


def progress_bar(*, transient: bool = False) -> Progress:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    silent = transient and not console.is_terminal  # It would leave an empty line before an error's one line.
    return Progress(*columns, console=console, redirect_stdout=sys.stdout.isatty(), transient=transient, disable=silent)


def print_sheet(sheet: Sheet, format: str, *, titled: bool = True) -> None:
    """Print a Sheet as a readable table, or in a format for a file."""
    from annotations.files.sheets import TABLE_FORMATS

    if format in TABLE_FORMATS:
        sys.stdout.buffer.write(TABLE_FORMATS[format](sheet))
        return
    if titled:
        click.echo(sheet.caption)
    texts = next((place for place, column in enumerate(sheet.columns) if column.show), len(sheet.columns))
    print_table([column.name for column in sheet.columns], sheet.shown_rows(), text_columns=texts)
    if titled and sheet.note:
        click.echo(sheet.note)


def save_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a new or empty folder.

    Another folder is refused, so that nothing is overwritten and no table of an earlier run is left among them.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"The folder {folder} is not empty. Name a new one.")
        for name, data in files.items():
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"The folder {folder} can't be written: {error.strerror}.") from error
    click.echo(f"Wrote {len(files)} files to {folder}.", err=True)
