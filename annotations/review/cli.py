"""The `review` commands: Samples of Outputs, Queues and their people, and writing references."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import cli, printing
from annotations.core.cli import (
    FILE,
    FILE_FORMATS,
    format_option,
    project_option,
    reading_options,
    setting_options,
    takes,
)
from annotations.core.printing import print_sheet
from annotations.datasets.cli.simplifier import take_simplifier_settings
from annotations.datasets.cli.stored import export_dataset
from annotations.datasets.operations import LANGUAGE
from annotations.jobs import cli as jobs_cli
from annotations.operations import READ
from annotations.projects import cli as projects_cli
from annotations.results.cli.stored import table_format_option
from annotations.review import printing as cli_printing
from annotations.review.operations import (
    ACCEPT_KEY_FACT,
    ACCEPT_TERM,
    CHANGE_QUEUE,
    CLOSED,
    DELETE_NOTES,
    DELETE_SAMPLE,
    DELETE_SPLIT,
    DRAW_SAMPLE,
    GUIDANCE,
    GUIDANCE_VERSION,
    IMPORT_NOTES,
    INVITE_REVIEWER,
    MANAGE_LINK,
    READ_ABBREVIATIONS,
    READ_SAMPLE,
    REMOVE_ABBREVIATION,
    REMOVE_KEY_FACT,
    REVIEWER_SETTINGS,
    SET_ABBREVIATIONS,
    SPLIT,
    UPLOAD_KEY_FACTS,
    WRITE_KEY_FACTS,
)
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Dataset, Project
    from annotations.models.review import Abbreviation, KeyFact, Queue, Reviewer, Sample, Split


@click.group(commands=[export_dataset])
def review() -> None:
    """Have experts review outputs and write references."""


@review.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@project_option
@reading_options
@setting_options(*IMPORT_NOTES.settings)
@format_option()
def notes(files: tuple[IO[bytes], ...], project: int | None, settings: dict[str, Any], format: str) -> None:
    """Queue the sentences of notes for rewriting. FILES have one note each, or are tables with one a row."""
    contents = [cli.read_file(each) for each in files]
    settings |= take_simplifier_settings(settings)
    cli.start()
    from annotations.datasets.actions.importing import name_from
    from annotations.review.actions.writing import import_notes, with_drafts_config
    from annotations.review.queries.queues import queue_summary

    with projects_cli.target_project(project, name=name_from(contents[0].name), operation=IMPORT_NOTES) as target:
        queue = import_notes(project=target, files=contents, **with_drafts_config(settings, any_model=True))
        if queue.drafts:
            jobs_cli.run_job(queue.drafts.jobs.get())
        (printing.print_json if format == "json" else cli_printing.print_progress)(queue_summary(queue))


@review.command("delete-notes")
@takes("Queue", DELETE_NOTES)
def delete_notes(queue: Queue) -> None:
    """Delete uploaded notes on which nobody has worked."""
    from annotations.review.actions import writing as actions_writing

    actions_writing.delete_notes(queue)


@review.command()
@takes("Queue", SPLIT)
@setting_options(*SPLIT.settings)
@format_option()
def split(queue: Queue, settings: dict[str, Any], format: str) -> None:
    """Make development and test datasets of the written references, keeping each note whole."""
    from annotations.review.actions.writing import split_references
    from annotations.review.rubrics.reference import describe_split, split_rows

    described = describe_split(split_references(queue, **settings))
    if format == "json":
        printing.print_json(described)
    else:
        printing.print_records(split_rows([described]), format)


@review.command("delete-split")
@takes("Split", DELETE_SPLIT)
def delete_split(split: Split) -> None:
    """Delete a split's two datasets, unless people have judged or reviewed them. The written references stay."""
    from annotations.review.actions import writing as actions_writing

    actions_writing.delete_split(split)


@review.command()
@takes("Queue", READ)
@format_option()
def terms(queue: Queue, format: str) -> None:
    """List the complex words that the writers marked, with their lay terms."""
    from annotations.review.rubrics.reference import suggested_terms

    printing.print_records(suggested_terms(queue), format)


@review.command()
@takes("Queue", ACCEPT_TERM)
@click.argument("term")
@click.argument("replacement")
def accept(queue: Queue, term: str, replacement: str) -> None:
    """Add a suggested lay term to the project's terms."""
    from annotations.review.actions.writing import accept_term

    accept_term(queue, term=term, replacement=replacement)


@review.group()
def abbreviation() -> None:
    """List and change the abbreviations that are written out in uploaded notes."""


@abbreviation.command("list")
@takes("Project", READ_ABBREVIATIONS)
@setting_options(LANGUAGE)
@format_option()
def list_abbreviations(project: Project, settings: dict[str, Any], format: str) -> None:
    """List the project's own entries, which have an ID, and the built-in, model-written ones."""
    from annotations.review.notes import abbreviation_list

    listed = abbreviation_list(settings.get("language", LANGUAGE.default))
    readable = [{**each, "senses": " | ".join(each["senses"])} for each in listed]
    printing.print_records(listed if format == "json" else readable, format)


def _set(project: Project, settings: dict[str, Any], senses: dict[str, list[str]]) -> None:
    from annotations.review.actions.writing import set_abbreviations

    set_abbreviations(project=project, language=settings.get("language", LANGUAGE.default), senses=senses)


@abbreviation.command("set")
@takes("Project", SET_ABBREVIATIONS)
@click.argument("short")
@click.argument("expansions", nargs=-1)
@setting_options(LANGUAGE)
def set_abbreviation(project: Project, short: str, expansions: tuple[str, ...], settings: dict[str, Any]) -> None:
    """Set what SHORT stands for. With several EXPANSIONS the writer is asked, and with none it stays as written."""
    from annotations.review.notes import one_abbreviation

    _set(project, settings, one_abbreviation(short, "|".join(expansions)))


@abbreviation.command("import")
@takes("Project", SET_ABBREVIATIONS)
@click.argument("table", type=FILE)
@reading_options
@setting_options(LANGUAGE)
def import_abbreviations(project: Project, table: IO[bytes], settings: dict[str, Any]) -> None:
    """Add a table with the columns ABBREVIATION and EXPANSION."""
    from annotations.review.notes import read_abbreviations

    _set(project, settings, read_abbreviations(cli.read_file(table)))


@abbreviation.command()
@takes("Abbreviation", REMOVE_ABBREVIATION)
def remove(abbreviation: Abbreviation) -> None:
    """Remove one of the project's own entries."""
    from annotations.review.actions.writing import remove_abbreviation

    remove_abbreviation(abbreviation)


@review.group()
def facts() -> None:
    """List and change the key facts that a review of facts asks about."""


def _print_key_facts(key_facts: Iterable[KeyFact], format: str) -> None:
    from annotations.review.queries.key_facts import describe_key_fact

    printing.print_records(list(map(describe_key_fact, key_facts)), format)


@facts.command("list")
@takes("Dataset", READ)
@format_option()
def list_facts(dataset: Dataset, format: str) -> None:
    """List a dataset's key facts, with drafts that are not accepted yet."""
    from annotations.review.queries.key_facts import key_facts_of

    _print_key_facts(key_facts_of(dataset), format)


@facts.command("add")
@takes("Dataset", WRITE_KEY_FACTS)
@click.argument("original")
@click.argument("texts", nargs=-1, required=True)
@format_option()
def add_facts(dataset: Dataset, original: str, texts: tuple[str, ...], format: str) -> None:
    """Add TEXTS as key facts of the original whose ID is ORIGINAL, and print the new ones."""
    from annotations.review.actions.key_facts import write_key_facts
    from annotations.review.queries.key_facts import original_named

    _print_key_facts(write_key_facts(original_named(dataset, original), texts), format)


@facts.command("import")
@takes("Dataset", UPLOAD_KEY_FACTS)
@click.argument("table", type=FILE)
@reading_options
@setting_options(*UPLOAD_KEY_FACTS.settings)
@format_option()
def import_facts(dataset: Dataset, table: IO[bytes], settings: dict[str, Any], format: str) -> None:
    """Add a table with the column FACT, and ID or ORIGINAL, and print the new key facts."""
    from annotations.review.actions.key_facts import upload_key_facts

    _print_key_facts(upload_key_facts(dataset, cli.read_file(table), **settings), format)


@facts.command("export")
@takes("Dataset", READ, exports=True)
def export_facts(dataset: Dataset) -> None:
    """Print the key facts as a CSV table that can be filled in and imported."""
    from annotations.review.key_fact_tables import key_facts_csv

    sys.stdout.buffer.writelines(key_facts_csv(dataset))


@facts.command("accept")
@takes("KeyFact", ACCEPT_KEY_FACT)
@setting_options(*ACCEPT_KEY_FACT.settings)
def accept_fact(fact: KeyFact, settings: dict[str, str]) -> None:
    """Accept a model's draft of a key fact."""
    from annotations.review.actions.key_facts import accept_key_fact

    accept_key_fact(fact, **settings)


@facts.command("remove")
@takes("KeyFact", REMOVE_KEY_FACT)
def remove_fact(fact: KeyFact) -> None:
    """Remove a key fact, or reject a draft."""
    from annotations.review.actions.key_facts import remove_key_fact

    remove_key_fact(fact)


@review.command()
@takes("Dataset", DRAW_SAMPLE)
@setting_options(*DRAW_SAMPLE.settings)
@format_option()
def sample(dataset: Dataset, settings: dict[str, Any], format: str) -> None:
    """Draw changed outputs, with a queue for each rubric and one for your own questions."""
    from annotations.datasets.actions.scores import score_dataset
    from annotations.files.text import Reading
    from annotations.review.actions.samples import draw_sample
    from annotations.review.queries.samples import describe_sample
    from annotations.studies.question_input import named_questions

    settings["questions"] = named_questions(settings.get("questions", ()), Reading())
    if settings.get("flagged") or settings.get("hunt"):
        score_dataset(dataset)
    described: dict[str, Any] = {**describe_sample(draw_sample(dataset=dataset, **settings))}
    if format != "json":
        described |= {f"{rubric} queue": pk for rubric, pk in described.pop("queues").items()}
    printing.print_record(described, format)


@review.command()
@takes("Sample", READ_SAMPLE, exports=FILE_FORMATS)
@setting_options(*READ_SAMPLE.settings)
@table_format_option
def results(sample: Sample, settings: dict[str, int], format: str) -> None:
    """Print each system's rates, the kinds of error and the replacements that change meaning."""
    from annotations.review.queries.samples import rates_sheet, sample_results

    found = sample_results(sample, settings.get("study"))
    if format == "json":
        printing.print_json(found)
    elif format == "table":
        cli_printing.print_results(found)
    else:
        print_sheet(rates_sheet(found), format)


@review.command("delete-sample")
@takes("Sample", DELETE_SAMPLE)
def delete_sample(sample: Sample) -> None:
    """Delete a sample that has no reviews."""
    from annotations.review.actions import samples

    samples.delete_sample(sample)


@review.command("list")
@takes("Project", READ)
@format_option()
def list_queues(project: Project, format: str) -> None:
    """List a project's queues."""
    from annotations.review.queries.queues import describe_queue, project_queues

    listed = [describe_queue(each) for each in project_queues()]
    readable = [{name: value for name, value in each.items() if name != "questions"} for each in listed]
    printing.print_records(listed if format == "json" else readable, format)


@review.command()
@takes("Queue", READ)
@format_option()
def progress(queue: Queue, format: str) -> None:
    """Print a queue's progress and its reviewers' agreement."""
    from annotations.review.queries.queues import queue_summary

    (printing.print_json if format == "json" else cli_printing.print_progress)(queue_summary(queue))


@review.command()
@takes("Queue", CHANGE_QUEUE)
@click.option("--close/--reopen", CLOSED.name, default=None, help=CLOSED.help)
@setting_options(GUIDANCE, GUIDANCE_VERSION)
def edit(queue: Queue, closed: bool | None, settings: dict[str, str]) -> None:
    """Close or reopen a queue, or change its guidance."""
    from annotations.review.actions.queues import change_queue

    change_queue(queue, closed=closed, **settings)


@review.command()
@takes("Queue", READ, exports=True)
@click.option("--where", multiple=True, metavar="FILTER=VALUE", help="Such as system=NTS or label=G3. Repeat for more.")
@format_option("text", "jsonl")
def items(queue: Queue, where: tuple[str, ...], format: str) -> None:
    """Print the items behind a figure, with their reviews."""
    from annotations.review.queries.queues import all_described, matching_items
    from annotations.review.rubrics import rubric_of

    if malformed := [each for each in where if "=" not in each]:
        raise InputError(f"--where takes FILTER=VALUE, not {malformed[0]}.")
    found = matching_items(queue, dict(each.split("=", 1) for each in where))
    if format == "text":
        cli_printing.warn_if_simulated(queue.simulated)
    for item in all_described(queue, found):
        if format == "jsonl":
            printing.print_json(item)
        else:
            cli_printing.print_item(rubric_of(queue), item)


@review.command()
@takes("Queue", READ, exports=True)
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
    invitation: dict[str, Any] = {**describe_invitation(reviewer, address)}
    invitation["link"] = invitation["path"] and address + invitation["path"]
    letter = invitation.pop("letter")
    printing.print_record(invitation | ({"letter": letter} if letter else {}), format)


@review.command()
@takes("Queue", INVITE_REVIEWER)
@click.argument("name")
@setting_options(*REVIEWER_SETTINGS)
@_port_option
@format_option()
def invite(queue: Queue, name: str, settings: dict[str, Any], port: int, format: str) -> None:
    """Print a personal link to the queue. Whoever has it can read the queue's texts."""
    from annotations.review.actions import queues

    reviewer = queues.invite(queue, name=name, **settings)
    _print_invitation(reviewer, port, format)


@review.command()
@takes("Reviewer", MANAGE_LINK)
@click.option("--renew/--revoke", default=None, help="Replace the link with a new one, or end it.")
@_port_option
@format_option()
def link(reviewer: Reviewer, renew: bool | None, port: int, format: str) -> None:
    """Print, renew or revoke a person's link. Their work is kept."""
    from annotations.review.actions.queues import renew_link, revoke_link

    if renew is not None:
        (renew_link if renew else revoke_link)(reviewer)
    _print_invitation(reviewer, port, format)
