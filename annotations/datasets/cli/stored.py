"""The commands that import a Dataset into a Project, and that read, simplify or delete a stored one."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from annotations.core import cli, printing
from annotations.core.cli import format_option, project_option, setting_options, takes
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.datasets.cli.simplifier import take_simplifier_settings
from annotations.datasets.operations import (
    ANY_LANGUAGE,
    DELETE_DATASET,
    DELETE_RUN,
    DELETE_SYSTEM,
    IMPORT,
    READ_SENTENCES,
    RUN,
)
from annotations.jobs.cli import job, print_job, run_job
from annotations.operations import READ, Operation
from annotations.projects.cli import can_be_resumed, target_project
from simplifier.errors import LaymakerError

if TYPE_CHECKING:
    from annotations.datasets.queries import SentenceWithOutputs
    from annotations.models import Dataset, Job, System


@click.group()
def dataset() -> None:
    """Import texts and run the simplifier on them."""


@contextmanager
def imported(
    source: DatasetPaths, *, project: int | None, lang: str, operation: Operation = IMPORT
) -> Iterator[Dataset]:
    """Import the files, and yield the Dataset inside the scope of the Project `project`, or of a new one.

    The Dataset is removed again if the rest of the command fails and leaves no Job to resume.
    """
    file = source.read()
    cli.start()
    from annotations.datasets.actions.importing import import_dataset, name_from

    name = name_from(file.name)
    with target_project(project, name=name, operation=operation) as target:
        created = import_dataset(project=target, name=name, file=file, language=lang)
        try:
            yield created
        except LaymakerError as error:
            if not can_be_resumed(error, created.jobs.all()):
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
@setting_options(ANY_LANGUAGE)
@format_option()
def import_table(source: DatasetPaths, project: int | None, settings: dict[str, str], format: str) -> None:
    """Import a table, plain text, documents, or files or folders side by side."""
    with imported(source, project=project, lang=settings.get("language", ANY_LANGUAGE.default)) as created:
        names = [system.name for system in created.systems.all()]
        summary = {"id": created.pk, "project": created.project_id, "sentences": created.size, "systems": names}
        printing.print_record(summary, format)


@dataset.command()
@takes("Dataset", RUN)
@setting_options(*RUN.settings)
@click.option("--background", is_flag=True, help="Leave the job to the server's worker.")
@format_option()
def simplify(dataset: Dataset, settings: dict[str, Any], background: bool, format: str) -> None:
    """Run the simplifier or a baseline, which adds a system."""
    from annotations.datasets.actions.simplifying import start_simplifier
    from annotations.datasets.queries import run_config

    config = run_config(dataset, like=settings.get("like"), any_model=True, **take_simplifier_settings(settings))
    started = start_simplifier(dataset=dataset, name=settings.get("name", ""), config=config)
    if not background:
        run_job(started)
    print_job(started, format)


@dataset.command()
@takes("Dataset", READ)
@format_option()
def systems(dataset: Dataset, format: str) -> None:
    """List the systems. JSON has their scores and all that is needed to run them again."""
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(dataset)
    details = ("scores", "config", "provenance") if format == "json" else ()
    printing.print_records(list(dataset.systems.values("id", "name", "kind", "ready", *details)), format)


@dataset.command()
@takes("Dataset", READ_SENTENCES, exports=True)
@format_option("text", "jsonl")
def sentences(dataset: Dataset, format: str) -> None:
    """Print each sentence with its outputs and their replacements."""
    from annotations.datasets.queries import all_with_outputs, may_read_keys

    for sentence in all_with_outputs(dataset, with_keys=may_read_keys(dataset)):
        if format == "jsonl":
            printing.print_json(sentence)
        else:
            _print_sentence(sentence)


def _print_sentence(sentence: SentenceWithOutputs) -> None:
    click.echo(f"{sentence['id']}: {sentence['original']}")
    for name, output in sentence["outputs"].items():
        if output is None:
            reason = sentence["missing"].get(name)
            click.echo(f"    {name}: (missing: {reason})" if reason else f"    {name}: (missing)")
            continue
        click.echo(f"    {name}: {output['text']}")
        for edit in output["replacements"] or ():
            click.echo(f"        {edit['term']} → {edit['replacement']}")


@dataset.command()
@takes("Dataset", DELETE_DATASET)
def delete(dataset: Dataset) -> None:
    """Delete a dataset that no opened study or expert review uses, with its outputs and drafts."""
    from annotations.core.erasure import delete_dataset

    delete_dataset(dataset)


@dataset.command("delete-system")
@takes("System", DELETE_SYSTEM)
def delete_system(system: System) -> None:
    """Delete a system that no study or expert review uses. `laymaker dataset systems` lists the IDs."""
    from annotations.datasets.actions import simplifying

    simplifying.delete_system(system)


@job.command("delete")
@takes("Job", DELETE_RUN)
def delete_job(job: Job) -> None:
    """Remove a failed or cancelled run of the simplifier, with what it has made so far."""
    from annotations.datasets.actions.simplifying import delete_run

    delete_run(job)


@click.command("export-dataset")
@takes("Dataset", READ, exports=True)
@format_option("csv", "jsonl")
def export_dataset(dataset: Dataset, format: str) -> None:
    """Print a dataset with its references and outputs, as a table that imports again."""
    from annotations.datasets import queries

    sys.stdout.buffer.writelines(queries.export_dataset(dataset, format))
