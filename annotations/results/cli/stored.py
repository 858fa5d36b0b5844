"""Tables of results, printed or saved.

Reading, analysing and publishing a study's results.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    FILE_FORMATS,
    format_option,
    read_file,
    reading_options,
    row_of,
    takes,
    with_options,
)
from annotations.core.printing import print_sheet
from annotations.crowds.cli.workers import workers
from annotations.studies.cli import study
from simplifier.errors import InputError
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from annotations.models import Study


FOLDER = click.Path(file_okay=False, path_type=Path)
table_format_option = format_option("table", "json", "csv", "md", "tex")
table_options = with_options(
    click.option("--table", "tables", multiple=True, metavar="NAME", help="A table to print, or all. Repeat for more."),
    table_format_option,
)


def print_results(results: Mapping[str, Any], tables: Sequence[str], format: str, usual: Sequence[str]) -> None:
    """JSON has everything. Otherwise the chosen tables, or those of the `usual` ones that exist."""
    from annotations.results.sheets import result_sheets

    if format == "json":
        printing.print_json(results)
        return
    sheets = result_sheets(results)
    if unknown := [name for name in tables if name not in (*sheets, "all")]:
        raise InputError(f"These results have no table {unknown[0]}. They have: {', '.join(sheets)}.")
    chosen = [sheet for key, sheet in sheets.items() if {key, "all"} & set(tables or usual)]
    if format == "csv" and tables and len(chosen) > 1:
        raise InputError(f"CSV holds one table. Choose one of: {', '.join(sheets)}.")
    if format == "table":
        printing.warn_if_simulated(results["simulated"])
    for number, sheet in enumerate(chosen[:1] if format == "csv" else chosen):
        click.echo("\n" * bool(number), nl=False)
        print_sheet(sheet, format, titled=len(chosen) > 1)
    if format == "table" and not tables:
        print_findings(results)


def print_findings(results: Mapping[str, Any]) -> None:
    if findings := results.get("findings"):
        click.echo("\n" + "\n".join(findings))


def score_option(study: Study) -> None:
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(study.dataset)


@study.command()
@takes("Study", "viewer")
@format_option()
def results(study: Study, format: str) -> None:
    """Simplification Gain, SARI and BLEU of each system."""
    from annotations.results.queries import study_results
    from annotations.studies.search import advance_search

    score_option(study)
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
    from annotations.results.pairs import export_judgements

    with row_of("Study", study.pk, "owner" if with_ids else "viewer"):
        sys.stdout.buffer.writelines(export_judgements(study, format, with_ids=with_ids))


@study.command()
@takes("Study", "viewer", exports=FILE_FORMATS)
@table_options
def analysis(study: Study, tables: tuple[str, ...], format: str) -> None:
    """Tests, tiers, agreement, breakdowns, automatic metrics and their correlation with the gain."""
    from annotations.results.analysis import analyse_study

    score_option(study)
    usual = ["win-rates", "gain", "comparisons", "reliability", "exclusions", "metrics", "correlations"]
    print_results(analyse_study(study).results, tables, format, usual)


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


@workers.command()
@takes("Study", "viewer")
@click.option("--by", type=click.Choice(["training", "language", "route"]), default="training")
@format_option()
def groups(study: Study, by: str, format: str) -> None:
    """Gains split by who judged, and any simplicity ratings."""
    from annotations.results.queries import group_results, mean_ratings

    found, ratings = group_results(study, by), mean_ratings(study)
    if format == "json":
        printing.print_json({"simulated": study.simulated, "groups": found, "ratings": ratings})
        return
    printing.warn_if_simulated(study.simulated)
    rows = [[each["group"], *printing.gain_cells(*system)[:3]] for each in found for system in each["systems"].items()]
    printing.print_table(("Group", *printing.GAIN_HEADER[:3]), rows, text_columns=2)
    if ratings:
        rated = [[name, format_score(row["original"]), format_score(row["rewrite"])] for name, row in ratings.items()]
        printing.print_table(("System", "Original's rating", "Rewrite's rating"), rated)
