"""Results on standard output, progress on standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from simplifier.metrics.display import UNKNOWN, format_count, format_gain, format_interval

if TYPE_CHECKING:
    from rich.progress import Progress

    from annotations.models import Job

GAIN_HEADER = ("System", "Gain", "95% interval", "S", "F", "E", "N", "U")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1) -> None:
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
    if format == "json":
        print_json(record)
        return
    for key, value in record.items():
        click.echo(f"{key.replace('_', ' ')}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


def print_records(records: Sequence[Mapping[str, Any]], format: str) -> None:
    if format == "json":
        print_json(records)
    elif records:
        print_table(list(records[0]), (list(each.values()) for each in records), text_columns=len(records[0]))
    else:
        click.echo("None.")


def gain_cells(name: str, gain: Mapping[str, Any]) -> list[object]:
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


def run_job(job: Job) -> None:
    from annotations.jobs.runner import run_to_end

    click.echo(f"Job {job.pk}. If you interrupt it, `laymaker job resume {job.pk}` goes on.", err=True)
    with progress_bar() as progress:
        task = progress.add_task(job.get_kind_display(), total=job.total, completed=job.done)
        run_to_end(job, lambda current: progress.update(task, completed=current.done))
