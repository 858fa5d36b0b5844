"""Samples of outputs, their queues and the people who review them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import FILE_FORMATS, format_option, given, takes
from annotations.core.printing import print_sheet
from annotations.results.cli.stored import table_format_option
from annotations.review.cli import printing as cli_printing
from annotations.review.cli import writing
from annotations.review.cli.writing import queue_options
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Dataset, Project
    from annotations.models.review import Queue, Reviewer, Sample


@click.group(commands=writing.COMMANDS)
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
    from annotations.review.queries.progress import describe_queue, project_queues

    printing.print_records([describe_queue(each) for each in project_queues()], format)


@review.command()
@takes("Queue", "viewer")
@format_option()
def progress(queue: Queue, format: str) -> None:
    """Print a queue's progress and its reviewers' agreement."""
    from annotations.review.queries.summary import queue_summary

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
    from annotations.review.queries.items import all_described, matching_items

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
    from annotations.review.queries.items import export_reviews

    sys.stdout.buffer.writelines(export_reviews(queue, format))


_port_option = click.option("--port", default=8000, help="The server's port, if LAYMAKER_URL is not set.")


def _print_invitation(reviewer: Reviewer, port: int, format: str) -> None:
    from django.conf import settings

    from annotations.review.queries.progress import describe_invitation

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
