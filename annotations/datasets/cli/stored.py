"""Datasets and the jobs that run on them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from annotations.core import cli, printing
from annotations.core.cli import format_option, given, language_option, project_option, takes
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.datasets.cli.simplifier import system_options
from annotations.jobs import cli as jobs_cli
from annotations.jobs.cli import job, print_job
from annotations.projects import cli as projects_cli
from simplifier.errors import InputError, LaymakerError

if TYPE_CHECKING:
    from annotations.models import Dataset, Job, System


@click.group()
def dataset() -> None:
    """Import texts and run the simplifier on them."""


@contextmanager
def imported(
    source: DatasetPaths, *, project: int | None, lang: str, operation: Any = "researcher"
) -> Iterator[Dataset]:
    """The files as a Dataset, which is removed again if the rest of the command fails with nothing to resume."""
    file = source.read()
    cli.start()
    from annotations.datasets.actions.importing import import_dataset, name_from

    name = name_from(file.name)
    with projects_cli.target_project(project, name=name, operation=operation) as target:
        created = import_dataset(project=target, name=name, file=file, language=lang)
        try:
            yield created
        except LaymakerError as error:
            if not projects_cli.can_be_resumed(error, created.jobs.all()):
                created.delete()
            raise


@dataset.command(cls=DatasetCommand)
@takes_dataset
@format_option()
def preview(source: DatasetPaths, format: str) -> None:
    """Show the role that each column of TABLE would get."""
    from annotations.files.datasets import table_preview
    from annotations.files.grid import shortened
    from annotations.files.roles import guess_roles

    table = source.table()
    summary = table_preview(table, guess_roles(table, source.roles()))
    if format == "json":
        printing.print_json(summary)
        return
    rows = (
        (each["name"], each["role"] or "yours to say", shortened(each["samples"][0]), each["blank"])
        for each in summary["columns"]
    )
    printing.print_table(("Column", "Role", "First row", f"Blank of {summary['rows']}"), rows, text_columns=3)


@dataset.command("import", cls=DatasetCommand)
@takes_dataset
@project_option
@language_option
@format_option()
def import_table(source: DatasetPaths, project: int | None, lang: str, format: str) -> None:
    """Import a table, plain text, documents, or files or folders side by side."""
    with imported(source, project=project, lang=lang) as created:
        record = {"id": created.pk, "project": created.project_id, "sentences": created.size}
        printing.print_record(record | {"systems": [system.name for system in created.systems.all()]}, format)


@dataset.command()
@takes("Dataset", "researcher")
@click.option("--name", default="", help="The new system's name.")
@system_options
@click.option(
    "--like", type=int, metavar="SYSTEM_ID", help="Run the recorded settings of one of the project's systems."
)
@click.option("--background", is_flag=True, help="Leave the job to the server's worker.")
@format_option()
def simplify(dataset: Dataset, name: str, like: int | None, background: bool, format: str, **settings: Any) -> None:
    """Run the simplifier or a baseline, which adds a system."""
    from annotations.datasets.actions.simplifying import recorded_config, start_simplifier
    from annotations.datasets.queries import project_config

    if like and given(settings):
        raise InputError("--like repeats a system's settings, so it takes no others.")
    config = recorded_config(like) if like else project_config(language=dataset.language, any_model=True, **settings)
    started = start_simplifier(dataset=dataset, name=name, config=config)
    if not background:
        jobs_cli.run_job(started)
    print_job(started, format)


@dataset.command()
@takes("Dataset", "viewer")
@format_option()
def systems(dataset: Dataset, format: str) -> None:
    """List the systems. JSON has their scores and all that is needed to run them again."""
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(dataset)
    details = ("scores", "config", "provenance") if format == "json" else ()
    printing.print_records(list(dataset.systems.values("id", "name", "kind", "ready", *details)), format)


@dataset.command()
@takes("Dataset", "viewer", exports=True)
@format_option("text", "jsonl")
def sentences(dataset: Dataset, format: str) -> None:
    """Print each sentence with its outputs and their replacements."""
    from annotations.datasets.queries import with_outputs

    for start in range(0, dataset.size, 500):
        batch = dataset.sentences.filter(position__gte=start).order_by("position")[:500]
        for sentence in with_outputs(dataset, list(batch)):
            if format == "jsonl":
                printing.print_json(sentence)
                continue
            click.echo(f"{sentence['id']}: {sentence['original']}")
            for name, each in sentence["outputs"].items():
                click.echo(f"    {name}: {each['text'] if each else '(missing)'}")
                for edit in (each and each["replacements"]) or ():
                    click.echo(f"        {edit['term']} → {edit['replacement']}")


@dataset.command()
@takes("Dataset", "researcher")
def delete(dataset: Dataset) -> None:
    """Delete a dataset that no opened study or expert review uses, with its outputs and drafts."""
    from annotations.core.erasure import delete_dataset

    delete_dataset(dataset)


@dataset.command("delete-system")
@takes("System", "researcher")
def delete_system(system: System) -> None:
    """Delete a system that no study or expert review uses. `laymaker dataset systems` lists the IDs."""
    from annotations.datasets.actions import simplifying

    simplifying.delete_system(system)


@job.command("delete")
@takes("Job", "researcher")
def delete_job(job: Job) -> None:
    """Remove a failed or cancelled run of the simplifier, with what it has made so far."""
    from annotations.datasets.actions.simplifying import delete_run

    delete_run(job)


@click.command("export-dataset")
@takes("Dataset", "viewer", exports=True)
@format_option("csv", "jsonl")
def export_dataset(dataset: Dataset, format: str) -> None:
    """Print a dataset with its references and outputs, as a table that imports again."""
    from annotations.datasets import queries

    sys.stdout.buffer.writelines(queries.export_dataset(dataset, format))
