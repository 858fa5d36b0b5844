"""The commands for a Project's tables of strings."""

from __future__ import annotations

import sys
from typing import IO, TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import FILE, format_option, read_file, reading_options, setting_options, takes
from annotations.languages.operations import DOWNLOAD_STRINGS, REMOVE_STRINGS, UPLOAD_STRINGS
from annotations.operations import READ

if TYPE_CHECKING:
    from annotations.models import Project, StringTable


@click.group()
def strings() -> None:
    """Word the readers' pages in any language."""


@strings.command()
@takes("Project", DOWNLOAD_STRINGS, exports=True)
@setting_options(*DOWNLOAD_STRINGS.settings)
def download(project: Project, settings: dict[str, str]) -> None:
    """Print a language's table of strings, to fill in."""
    from annotations.languages.queries import table_to_fill
    from simplifier.languages import language_code

    sys.stdout.buffer.writelines(table_to_fill(project, language_code(settings["language"])))


@strings.command()
@takes("Project", UPLOAD_STRINGS)
@click.argument("table", type=FILE)
@reading_options
@setting_options(*UPLOAD_STRINGS.settings)
@format_option()
def upload(project: Project, table: IO[bytes], settings: dict[str, str], format: str) -> None:
    """Use a filled-in TABLE, in place of any earlier one for its language."""
    from annotations.languages.actions import upload_strings
    from annotations.languages.queries import summary_of

    printing.print_record(summary_of(upload_strings(project=project, file=read_file(table), **settings)), format)


@strings.command("list")
@takes("Project", READ)
@format_option()
def list_tables(project: Project, format: str) -> None:
    """List the project's tables, with how many strings each lacks."""
    from annotations.languages.queries import table_summaries

    printing.print_records(table_summaries(), format)


@strings.command()
@takes("StringTable", REMOVE_STRINGS)
def remove(table: StringTable) -> None:
    """Remove a table. `laymaker strings list` has the IDs."""
    from annotations.languages.actions import remove_strings

    remove_strings(table)
