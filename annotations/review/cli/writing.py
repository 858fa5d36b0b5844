"""The `review` commands that lead from notes to development and test datasets."""

from __future__ import annotations

from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import cli, printing
from annotations.core.cli import FILE, format_option, given, language_option, project_option, reading_options, takes
from annotations.datasets.cli.simplifier import system_options
from annotations.datasets.cli.stored import export_dataset
from annotations.jobs import cli as jobs_cli
from annotations.projects import cli as projects_cli
from annotations.review.cli import printing as cli_printing
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Project
    from annotations.models.review import Abbreviation, Queue, Split


queue_options = cli.with_options(
    click.option("--reviews", "reviews_per_item", default=1, help="How many people answer each item."),
    click.option("--batch-size", default=100, help="Agreement is reported for each batch of this many items."),
    click.option("--guidance", default="", help="Your own notes under the guideline."),
)


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@project_option
@language_option
@click.option("--name", default="", help="Default: the first file's.")
@click.option("--text-column", default="TEXT", help="In a table, the column with the notes.")
@click.option("--blank-lines", is_flag=True, help="In a text file, a blank line starts a new note.")
@reading_options
@queue_options
@click.option("--drafts", is_flag=True, help="Offer the simplifier's draft of each sentence, with the settings below.")
@system_options
@format_option()
def notes(
    files: tuple[IO[bytes], ...], project: int | None, lang: str, drafts: bool, format: str, **settings: Any
) -> None:
    """Queue the sentences of notes for rewriting. FILES have one note each, or are tables with one a row."""
    contents = [cli.read_file(each) for each in files]
    for_queue = {
        each: settings.pop(each)
        for each in ("name", "text_column", "blank_lines", "reviews_per_item", "batch_size", "guidance")
    }
    if given(settings) and not drafts:
        raise InputError("The simplifier's settings need --drafts.")
    cli.start()
    from annotations.datasets.actions.importing import name_from
    from annotations.datasets.queries import project_config
    from annotations.review.actions.writing import import_notes
    from annotations.review.queries.summary import queue_summary

    with projects_cli.target_project(project, name=name_from(contents[0].name)) as target:
        config = project_config(language=lang, any_model=True, **settings) if drafts else None
        queue = import_notes(project=target, files=contents, language=lang, drafts=config, **for_queue)
        if queue.drafts:
            jobs_cli.run_job(queue.drafts.jobs.get())
        (printing.print_json if format == "json" else cli_printing.print_progress)(queue_summary(queue))


@click.command("delete-notes")
@takes("Queue", "researcher")
def delete_notes(queue: Queue) -> None:
    """Delete uploaded notes on which nobody has worked."""
    from annotations.review.actions import writing as actions_writing

    actions_writing.delete_notes(queue)


@click.command()
@takes("Queue", "researcher")
@click.option("--development-percent", default=20, help="The share of the sentences for development.")
@click.option("--seed", default=0, help="The same seed gives the same split.")
@click.option("--without-drafts", is_flag=True, help="Leave out references that began from a draft.")
@format_option()
def split(queue: Queue, format: str, **settings: Any) -> None:
    """Make development and test datasets of the written references, keeping each note whole."""
    from annotations.review.actions.writing import split_references
    from annotations.review.queries.writing import describe_split

    described = describe_split(split_references(queue, **settings))
    if format == "json":
        printing.print_json(described)
    else:
        printing.print_records(cli_printing.split_rows([described]), format)


@click.command("delete-split")
@takes("Split", "researcher")
def delete_split(split: Split) -> None:
    """Delete a split's two datasets, unless people have judged or reviewed them. The written references stay."""
    from annotations.review.actions import writing as actions_writing

    actions_writing.delete_split(split)


@click.command()
@takes("Queue", "viewer")
@format_option()
def terms(queue: Queue, format: str) -> None:
    """List the complex words that the writers marked, with their lay terms."""
    from annotations.review.queries.writing import suggested_terms

    printing.print_records(suggested_terms(queue), format)


@click.command()
@takes("Queue", "owner")
@click.argument("term")
@click.argument("replacement")
def accept(queue: Queue, term: str, replacement: str) -> None:
    """Add a suggested lay term to the project's terms."""
    from annotations.review.actions.writing import accept_term

    accept_term(queue, term=term, replacement=replacement)


@click.group()
def abbreviation() -> None:
    """The abbreviations that are written out in uploaded notes."""


@abbreviation.command("list")
@takes("Project", "viewer")
@language_option
@format_option()
def list_abbreviations(project: Project, lang: str, format: str) -> None:
    """List the project's own entries, which have an ID, and the built-in, model-written ones."""
    from annotations.review.queries.writing import abbreviation_list

    listed = abbreviation_list(lang)
    readable = [each | {"senses": " | ".join(each["senses"])} for each in listed]
    printing.print_records(listed if format == "json" else readable, format)


def _set(project: Project, language: str, senses: dict[str, list[str]]) -> None:
    from annotations.review.actions.writing import set_abbreviations

    set_abbreviations(project=project, language=language, senses=senses)


@abbreviation.command("set")
@takes("Project", "researcher")
@click.argument("short")
@click.argument("expansions", nargs=-1)
@language_option
def set_abbreviation(project: Project, short: str, expansions: tuple[str, ...], lang: str) -> None:
    """With several EXPANSIONS the writer is asked, and with none SHORT stays as written."""
    from annotations.review.note_files import one_abbreviation

    _set(project, lang, one_abbreviation(short, "|".join(expansions)))


@abbreviation.command("import")
@takes("Project", "researcher")
@click.argument("table", type=FILE)
@reading_options
@language_option
def import_abbreviations(project: Project, table: IO[bytes], lang: str) -> None:
    """Add a table with the columns ABBREVIATION and EXPANSION."""
    from annotations.review.note_files import read_abbreviations

    _set(project, lang, read_abbreviations(cli.read_file(table)))


@abbreviation.command()
@takes("Abbreviation", "researcher")
def remove(abbreviation: Abbreviation) -> None:
    """Remove one of the project's own entries."""
    from annotations.review.actions.writing import remove_abbreviation

    remove_abbreviation(abbreviation)


COMMANDS: list[click.Command] = [notes, delete_notes, split, delete_split, export_dataset, terms, accept, abbreviation]
