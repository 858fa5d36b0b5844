"""The routes into a study that need no platform's API: links and files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    current_reading,
    format_option,
    given,
    language_option,
    project_option,
    read_file,
    reading_options,
    row_of,
    takes,
)
from annotations.projects.cli import target_project
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Entrance, Study


@click.group()
def link() -> None:
    """Links for other panels, and personal invitations."""


def _print_links(entrances: Sequence[Entrance], format: str) -> None:
    from django.conf import settings

    rows = [
        {"id": each.pk, "route": each.route, "name": each.name, "link": settings.PUBLIC_URL + each.path}
        | {"link_with_id": settings.PUBLIC_URL + each.path_with_id}
        for each in entrances
    ]
    if format == "table":
        rows = [{key: row[key] for key in ("id", "route", "name")} | {"link": row["link_with_id"]} for row in rows]
    printing.print_records(rows, format)


@link.command()
@takes("Study", "researcher")
@click.argument("name")
@click.option("--id-parameter", help="The parameter in which the panel sends a worker's ID. Default: participantId.")
@click.option("--completion-code", help="Default: each worker gets their own.")
@click.option("--completion-url", help="Where workers go at the end; {id} and {code} are filled in.")
@click.option("--screen-out-url", help="Where those go who decline or are screened out.")
@click.option("--block", type=int, help="Pairs for each worker.")
@click.option("--paid/--unpaid", default=True, help="Paid workers get attention checks and see an original once.")
@format_option()
def panel(study: Study, format: str, **settings: Any) -> None:
    """Make a link for a panel such as CloudResearch Connect."""
    from annotations.crowds.entrances import add_panel

    _print_links([add_panel(study=study, **given(settings))], format)


@link.command()
@takes("Study", "researcher")
@click.argument("names", nargs=-1, required=True)
@format_option()
def invite(study: Study, names: tuple[str, ...], format: str) -> None:
    """Make a personal link for each name or code."""
    from annotations.crowds import entrances

    _print_links(entrances.invite(study=study, names=names), format)


@link.command("list")
@takes("Study", "researcher")
@format_option()
def list_(study: Study, format: str) -> None:
    """List the links that work."""
    _print_links(list(study.entrances.filter(revoked=False).exclude(route="prolific").order_by("pk")), format)


@link.command()
@takes("Entrance", "researcher")
def revoke(entrance: Entrance) -> None:
    """Make a link stop working."""
    from annotations.crowds.entrances import revoke_entrance

    revoke_entrance(entrance)


@click.group()
def judgements() -> None:
    """Collect judgements through files."""


@judgements.command("batch-files")
@takes("Study", "researcher", exports=True)
@click.argument("zip_file", type=click.File("wb", lazy=True))
def batch_files(study: Study, zip_file: IO[bytes]) -> None:
    """Write the layout and input files for Mechanical Turk's website."""
    from annotations.crowds.mturk.batch_files import batch_archive

    archive = batch_archive(study)  # First, so that a refusal leaves no empty file.
    zip_file.write(archive)


def _assignments(option: str, values: Sequence[str], *, last: bool) -> dict[str, str]:
    """The side that the user's file names may itself hold an equals sign."""
    if malformed := [each for each in values if "=" not in each]:
        raise InputError(f"{option} needs an equals sign in {malformed[0]}.")
    return dict(each.rsplit("=", 1) if last else each.split("=", 1) for each in values)


def _with_bar(rows: list[Any]) -> Iterator[Any]:
    with printing.progress_bar(transient=True) as progress:
        yield from progress.track(rows, description="Importing")


@judgements.command("import")
@click.argument("file", type=FILE)
@click.option("--study", "study_id", type=int, help="The study to import into. Default: a new, closed one.")
@project_option
@language_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    help="The column for worker, answer, original, candidate, text_a, text_b, side, system, sentence or document.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="VALUE=MEANING",
    help="What an answer means: a, b, original, rewrite, same, neither, unchanged or skip.",
)
@click.option("--skip-unmatched", is_flag=True, help="Pass over rows whose pair is not in the study.")
@click.option("--correct", is_flag=True, help="Replace answers that an earlier import read differently.")
@click.option("--preview", is_flag=True, help="Only show how the columns and answers are read.")
@reading_options
@format_option()
def import_(
    file: IO[bytes],
    study_id: int | None,
    project: int | None,
    lang: str,
    columns: tuple[str, ...],
    answers: tuple[str, ...],
    preview: bool,
    format: str,
    **options: bool,
) -> None:
    """Import a Mechanical Turk results file, or a table of judgements."""
    from annotations.crowds.imports.columns import mapping_preview, read_judgement_table
    from annotations.crowds.imports.files import to_judgements

    table = read_judgement_table(read_file(file))
    mapping = _assignments("--column", columns, last=False), _assignments("--answer", answers, last=True)
    if preview:
        printing.print_record(mapping_preview(table, *mapping), format)
        return
    judgements = to_judgements(table, *mapping)
    current_reading().remarks["roles"] = judgements.describe_roles()
    if study_id is not None:
        with row_of("Study", study_id, "researcher") as study:
            from annotations.crowds.imports.actions import import_judgements

            outcome = import_judgements(study=study, file=judgements, track=_with_bar, **options)
            printing.print_record({"study": study_id} | outcome, format)
    else:
        name = Path(click.format_filename(table.name)).stem[:200] or "Imported"
        with target_project(project, name=name, reuse=True) as target:
            from annotations.crowds.imports.old_studies import import_study

            study, outcome = import_study(project=target, file=judgements, language=lang, track=_with_bar)
            printing.print_record({"study": study.pk, "project": target.pk} | outcome, format)
