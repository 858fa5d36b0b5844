"""Reading, analysing and publishing a study's results."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    FILE_FORMATS,
    current_reading,
    format_option,
    layout_options,
    read_file,
    reading_options,
    row_of,
    takes,
    with_options,
)
from annotations.datasets.cli.inputs import DatasetPaths, column_option, paths_argument
from annotations.studies.cli import print_preview, study, study_preview
from laymaker_eval.cli.tables import (
    FOLDER,
    print_findings,
    print_results,
    save_files,
    table_options,
)
from simplifier.errors import InputError
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from annotations.models import Study


def _score(study: Study) -> None:
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(study.dataset)


@study.command()
@takes("Study", "viewer")
@format_option()
def results(study: Study, format: str) -> None:
    """Simplification Gain, SARI and BLEU of each system."""
    from annotations.results.queries import study_results
    from annotations.studies.search import advance_search

    _score(study)
    advance_search(study)  # Without a server, nothing else ends a round whose answers were imported.
    figures = study_results(study)
    if format == "json":
        printing.print_json(figures)
        return
    printing.warn_if_simulated(study.simulated)
    rows = [
        [
            *printing.gain_cells(name, row),
            row["missing"],
            format_score(row["sari"]),
            format_score(row["bleu"]),
            row["flagged"],
        ]
        for name, row in figures["systems"].items()
    ]
    copy = [
        "copy",
        *[""] * len(printing.GAIN_HEADER),
        *(format_score(figures["copy"][key]) for key in ("sari", "bleu")),
    ]
    printing.print_table((*printing.GAIN_HEADER, "Missing", "SARI", "BLEU", "Flagged"), [*rows, copy])
    counts = figures["judgements"]
    click.echo(
        f"\n{counts['counted']:,} of {counts['needed']:,} judgements, from {figures['workers']:,} workers; "
        f"{counts['self_declared']:,} under self-declared IDs."
    )
    if figures.get("head_to_head"):
        click.echo()
        print_results(figures | {"simulated": False}, ["win-rates"], format, ())
    print_findings(figures)


@study.command()
@takes("Study", "viewer", exports=True)
@click.option("--with-ids", is_flag=True, help="As an owner, add the workers' platform IDs.")
@format_option("jsonl", "csv", "gain")
def export(study: Study, with_ids: bool, format: str) -> None:
    """Print every counted judgement. The format gain is for `laymaker gain`."""
    from annotations.results.exports import export_judgements

    with row_of("Study", study.pk, "owner" if with_ids else "viewer"):
        sys.stdout.buffer.writelines(export_judgements(study, format, with_ids=with_ids))


@study.command()
@takes("Study", "viewer", exports=FILE_FORMATS)
@table_options
def analysis(study: Study, tables: tuple[str, ...], format: str) -> None:
    """Tests, tiers, agreement, breakdowns, automatic metrics and their correlation with the gain."""
    from annotations.results.analysis import analyse_study

    _score(study)
    usual = ["win-rates", "gain", "comparisons", "reliability", "exclusions", "metrics", "correlations"]
    print_results(analyse_study(study).results, tables, format, usual)


@study.command()
@takes("Study", "viewer", exports=True)
@click.option("--out", type=FOLDER, required=True, help="A new folder.")
@click.option(
    "--file", "names", multiple=True, help="Only this file, such as gain.tex or archive.zip. Repeat for more."
)
def publish(study: Study, out: Path, names: tuple[str, ...]) -> None:
    """Write the report, the methods paragraph, the archive, and every table and figure."""
    from annotations.reports.publishing import study_files

    _score(study)
    save_files(out, study_files(study, list(names)))


@study.command()
@takes("Study", "owner")
@format_option()
def share(study: Study, format: str) -> None:
    """Make a read-only link to the report. It quotes nothing from the dataset."""
    from annotations.actions.sharing import share_report

    share_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)


@study.command()
@takes("Study", "researcher")
@format_option()
def unshare(study: Study, format: str) -> None:
    """Revoke the link to the report."""
    from annotations.actions.sharing import revoke_report

    revoke_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)


@study.command()
@takes("Study", "researcher")
@click.argument("file", type=FILE, required=False)
@click.option("--remove", metavar="NAME", help="Remove an uploaded score, in place of FILE.")
@reading_options
@format_option()
def scores(study: Study, file: IO[bytes] | None, remove: str | None, format: str) -> None:
    """Add scores from FILE (SYSTEM, ID and a column for each score), to correlate with the gain."""
    from annotations.datasets.actions.scores import remove_score, upload_scores
    from annotations.results.analysis import uploaded_score_names

    if file and remove:
        raise InputError("Give either FILE or --remove.")
    if file:
        upload_scores(study, read_file(file))
    elif remove:
        remove_score(study.dataset, remove)
    printing.print_record({"scores": uploaded_score_names(study)}, format)


@study.command("add-system")
@takes("Study", "researcher")
@paths_argument
@click.option("--system", "systems", multiple=True, help="One of the dataset's systems; repeat for more.")
@with_options(column_option, layout_options, reading_options)
@format_option()
def add_system(
    study: Study, paths: tuple[Path, ...], columns: tuple[str, ...], systems: tuple[str, ...], format: str
) -> None:
    """Draft a closed study again with more systems, so that only their new pairs need judging.

    TABLE has the originals or their IDs, and a column for each new system. It can also be one system's file with a line
    for each sentence, or its folder of documents.
    """
    from annotations.datasets.more_outputs import read_outputs
    from annotations.studies.follow_ups import add_systems, require_extendable

    require_extendable(study)
    given = DatasetPaths(paths, columns)
    outputs = read_outputs(study.dataset, given.source(), current_reading(), given.roles()) if paths else None
    draft = add_systems(study, systems=systems, file=outputs)
    print_preview(draft, study_preview(draft), format)


@study.command()
@takes("Study", "viewer", exports=True)
@click.option("--search", default="", help="Words that must all be in the texts.")
@click.option("--system", default="", help="Only this system's pairs.")
@click.option("--order", type=click.Choice(["dataset", "best", "worst"]), default="dataset")
@format_option("text", "jsonl")
def pairs(study: Study, search: str, system: str, order: str, format: str) -> None:
    """Print the pairs with their votes."""
    from annotations.results.pairs import each_pair

    printing.warn_if_simulated(study.simulated and format == "text")
    for pair in each_pair(study, system=system, search=search, order=order):
        if format == "jsonl":
            printing.print_json(pair)
            continue
        votes = "  ".join(f"{verdict} {count}" for verdict, count in pair.get("counts", {}).items())
        click.echo(f"{pair['original']}\n    {', '.join(pair['systems'])}: {pair['candidate']}\n    {votes}")
