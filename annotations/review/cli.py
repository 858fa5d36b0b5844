"""The `review` commands: Samples of Outputs, Queues and their people, and writing references."""

from __future__ import annotations

import sys
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import cli, printing
from annotations.core.cli import (
    FILE,
    FILE_FORMATS,
    format_option,
    given,
    language_option,
    project_option,
    reading_options,
    takes,
)
from annotations.core.printing import print_sheet
from annotations.datasets.cli.simplifier import system_options
from annotations.datasets.cli.stored import export_dataset
from annotations.jobs import cli as jobs_cli
from annotations.projects import cli as projects_cli
from annotations.results.cli.stored import table_format_option
from annotations.review import printing as cli_printing
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Dataset, Project
    from annotations.models.review import Abbreviation, Queue, Reviewer, Sample, Split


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
    from annotations.review.queries.queues import queue_summary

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
    from annotations.review.rubrics.reference import describe_split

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
    from annotations.review.rubrics.reference import suggested_terms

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
    from annotations.review.notes import abbreviation_list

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
    from annotations.review.notes import one_abbreviation

    _set(project, lang, one_abbreviation(short, "|".join(expansions)))


@abbreviation.command("import")
@takes("Project", "researcher")
@click.argument("table", type=FILE)
@reading_options
@language_option
def import_abbreviations(project: Project, table: IO[bytes], lang: str) -> None:
    """Add a table with the columns ABBREVIATION and EXPANSION."""
    from annotations.review.notes import read_abbreviations

    _set(project, lang, read_abbreviations(cli.read_file(table)))


@abbreviation.command()
@takes("Abbreviation", "researcher")
def remove(abbreviation: Abbreviation) -> None:
    """Remove one of the project's own entries."""
    from annotations.review.actions.writing import remove_abbreviation

    remove_abbreviation(abbreviation)


COMMANDS: list[click.Command] = [notes, delete_notes, split, delete_split, export_dataset, terms, accept, abbreviation]


@click.group(commands=COMMANDS)
def review() -> None:
    """Have experts review outputs and write references."""


@review.command()
@takes("Dataset", "researcher")
@click.option("--size", type=int, help="How many items to draw, shared equally between the systems. Default: all.")
@click.option("--system", "systems", multiple=True, help="Repeat for more. Default: all but the references.")
@click.option("--rubric", "rubrics", multiple=True, help="grammar, meaning or simplicity. Default: the first two.")
@click.option("--flagged", is_flag=True, help="Take only flagged outputs. They give no estimate of a system's rates.")
@click.option("--seed", default=0, help="The same seed draws the same sample.")
@click.option("--name", help="Reviewers don't see it.")
@queue_options
@format_option()
def sample(dataset: Dataset, format: str, **settings: Any) -> None:
    """Draw changed outputs, with a queue for each rubric."""
    from annotations.datasets.actions.scores import score_dataset
    from annotations.review.actions.samples import draw_sample
    from annotations.review.queries.samples import describe_sample

    if settings["flagged"]:
        score_dataset(dataset)
    described = describe_sample(draw_sample(dataset=dataset, **given(settings)))
    if format != "json":
        described |= {f"{rubric} queue": pk for rubric, pk in described.pop("queues").items()}
    printing.print_record(described, format)


@review.command()
@takes("Sample", "viewer", exports=FILE_FORMATS)
@click.option("--study", type=int, help="The study whose gains are shown. Default: the dataset's latest.")
@table_format_option
def results(sample: Sample, study: int | None, format: str) -> None:
    """Print each system's rates, the kinds of error and the replacements that change meaning."""
    from annotations.review.queries.samples import rates_sheet, sample_results

    found = sample_results(sample, study)
    if format == "json":
        printing.print_json(found)
    elif format == "table":
        cli_printing.print_results(found)
    else:
        print_sheet(rates_sheet(found), format)


@review.command("delete-sample")
@takes("Sample", "researcher")
def delete_sample(sample: Sample) -> None:
    """Delete a sample that has no reviews."""
    from annotations.review.actions import samples

    samples.delete_sample(sample)


@review.command("list")
@takes("Project", "viewer")
@format_option()
def list_queues(project: Project, format: str) -> None:
    """List a project's queues."""
    from annotations.review.queries.queues import describe_queue, project_queues

    printing.print_records([describe_queue(each) for each in project_queues()], format)


@review.command()
@takes("Queue", "viewer")
@format_option()
def progress(queue: Queue, format: str) -> None:
    """Print a queue's progress and its reviewers' agreement."""
    from annotations.review.queries.queues import queue_summary

    (printing.print_json if format == "json" else cli_printing.print_progress)(queue_summary(queue))


@review.command()
@takes("Queue", "researcher")
@click.option("--close/--reopen", "closed", default=None, help="A closed queue takes no answers.")
@click.option("--guidance", help="Your own notes under the guideline.")
@click.option("--guidance-version", help="Replace only this version, which `progress --format json` prints.")
def edit(queue: Queue, **changes: Any) -> None:
    """Close or reopen a queue, or change its guidance."""
    from annotations.review.actions.queues import change_queue

    change_queue(queue, **changes)


@review.command()
@takes("Queue", "viewer", exports=True)
@click.option("--where", multiple=True, metavar="FILTER=VALUE", help="Such as system=NTS or label=G3. Repeat for more.")
@format_option("text", "jsonl")
def items(queue: Queue, where: tuple[str, ...], format: str) -> None:
    """Print the items behind a figure, with their reviews."""
    from annotations.review.queries.queues import all_described, matching_items

    if malformed := [each for each in where if "=" not in each]:
        raise InputError(f"--where takes FILTER=VALUE, not {malformed[0]}.")
    found = matching_items(queue, dict(each.split("=", 1) for each in where))
    if format == "text":
        cli_printing.warn_if_simulated(queue.simulated)
    for item in all_described(queue, found):
        (printing.print_json if format == "jsonl" else cli_printing.print_item)(item)


@review.command()
@takes("Queue", "viewer", exports=True)
@format_option("jsonl", "csv")
def export(queue: Queue, format: str) -> None:
    """Print every review, with the adjudications."""
    from annotations.review.queries.queues import export_reviews

    sys.stdout.buffer.writelines(export_reviews(queue, format))


_port_option = click.option("--port", default=8000, help="The server's port, if LAYMAKER_URL is not set.")


def _print_invitation(reviewer: Reviewer, port: int, format: str) -> None:
    from django.conf import settings

    from annotations.review.queries.queues import describe_invitation

    address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
    invitation = describe_invitation(reviewer, address)
    invitation["link"] = invitation["path"] and address + invitation["path"]
    letter = invitation.pop("letter")
    printing.print_record(invitation | ({"letter": letter} if letter else {}), format)


@review.command()
@takes("Queue", "owner")
@click.argument("name")
@click.option("--adjudicator", is_flag=True, help="They settle disagreements, and review nothing else.")
@click.option("--doctor", is_flag=True, help="They settle the medical questions about a corpus's links.")
@click.option("--lang", type=click.Choice(list(LANGUAGES)), help="Of their pages, for a corpus. Default: its own.")
@_port_option
@format_option()
def invite(queue: Queue, name: str, adjudicator: bool, doctor: bool, lang: str | None, port: int, format: str) -> None:
    """Print a personal link to the queue. Whoever has it can read the queue's texts."""
    from annotations.review.actions import queues

    reviewer = queues.invite(queue, name=name, adjudicates=adjudicator, doctor=doctor, language=lang or "")
    _print_invitation(reviewer, port, format)


@review.command()
@takes("Reviewer", "owner")
@click.option("--renew/--revoke", default=None, help="Replace the link with a new one, or end it.")
@_port_option
@format_option()
def link(reviewer: Reviewer, renew: bool | None, port: int, format: str) -> None:
    """Print, renew or revoke a person's link. Their work is kept."""
    from annotations.review.actions.queues import renew_link, revoke_link

    if renew is not None:
        (renew_link if renew else revoke_link)(reviewer)
    _print_invitation(reviewer, port, format)
