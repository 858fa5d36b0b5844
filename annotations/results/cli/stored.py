"""The commands that read a stored Study's results, and the printing of tables that `files` shares with them."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    FILE_FORMATS,
    format_option,
    read_file,
    reading_options,
    row_of,
    setting_options,
    takes,
    with_options,
)
from annotations.operations import READ
from annotations.results.operations import CHANGE_SCORES, EXPORT_FILES, EXPORT_WITH_IDS, LIST_PAIRS, READ_GROUPS
from simplifier.errors import InputError
from simplifier.languages import Tool, limits
from simplifier.metrics.display import format_gain, format_interval, format_score

if TYPE_CHECKING:
    from annotations.files.sheets import Sheet
    from annotations.models import Study
    from annotations.results.queries import StudyResults
    from annotations.results.sheets import ResultParts


FOLDER = click.Path(file_okay=False, path_type=Path)
table_format_option = format_option("table", "json", *FILE_FORMATS)
table_options = with_options(
    click.option("--table", "tables", multiple=True, metavar="NAME", help="A table to print, or all. Repeat for more."),
    table_format_option,
)


def print_tables(results: ResultParts, tables: Sequence[str], format: str, usual: Sequence[str]) -> None:
    """Print the chosen `tables` or, if none is chosen, those of the `usual` ones that the results have."""
    from annotations.results.sheets import result_sheets

    findings = results.conclusions["findings"] if results.conclusions else []
    print_sheets(result_sheets(results), tables, format, usual, findings, simulated=results.simulated)


def print_sheets(
    sheets: Mapping[str, Sheet],
    tables: Sequence[str],
    format: str,
    usual: Sequence[str],
    findings: Sequence[str],
    *,
    simulated: bool = False,
) -> None:
    """Print the sheets that `tables` names or, if it names none, the `usual` ones and the findings."""
    if unknown := [name for name in tables if name not in (*sheets, "all")]:
        raise InputError(f"These results have no table {unknown[0]}. They have: {', '.join(sheets)}.")
    chosen = [sheet for key, sheet in sheets.items() if "all" in tables or key in (tables or usual)]
    if format == "csv" and tables and len(chosen) > 1:
        raise InputError(f"CSV holds one table. Choose one of: {', '.join(sheets)}.")
    if format == "table":
        printing.warn_if_simulated(simulated)
    for number, sheet in enumerate(chosen[:1] if format == "csv" else chosen):
        if number:
            click.echo()
        printing.print_sheet(sheet, format, titled=len(chosen) > 1)
    if format == "table" and not tables:
        _print_findings(findings)


def _print_findings(findings: Sequence[str]) -> None:
    if findings:
        click.echo("\n" + "\n".join(findings))


def compute_scores(study: Study) -> None:
    """Compute the automatic scores that a Study lacks, since no server may be running to do it."""
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(study.dataset)


@click.command()
@takes("Study", READ)
@format_option()
def results(study: Study, format: str) -> None:
    """Simplification Gain, SARI and BLEU of each system."""
    from annotations.results.queries import study_results
    from annotations.studies.search import advance_search

    compute_scores(study)
    advance_search(study)  # Without a server, nothing else ends a round whose answers were imported.
    figures = study_results(study)
    if format == "json":
        printing.print_json(figures)
    else:
        _print_results(figures)
        for reason in limits(study.language, [Tool.OVERLAP, Tool.FACTS]).values():
            click.echo(reason, err=True)


def _print_results(figures: StudyResults) -> None:
    from annotations.results.queries import result_parts
    from annotations.results.sheets import result_sheets

    printing.warn_if_simulated(figures["simulated"])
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
    if copy := figures["copy"]:
        rows.append(["copy", *[""] * len(printing.GAIN_HEADER), format_score(copy["sari"]), format_score(copy["bleu"])])
    printing.print_table((*printing.GAIN_HEADER, "Missing", "SARI", "BLEU", "Flagged"), rows)
    counts = figures["judgements"]
    click.echo(
        f"\n{counts['counted']:,} of {counts['needed']:,} judgements, from {figures['workers']:,} workers; "
        f"{counts['self_declared']:,} under self-declared IDs."
    )
    if figures["head_to_head"]:
        click.echo()
        printing.print_sheet(result_sheets(result_parts(figures))["win-rates"], "table", titled=False)
    _print_findings(figures["findings"])


@click.command()
@takes("Study", READ, exports=True)
@click.option("--with-ids", is_flag=True, help="As an owner, add the workers' platform IDs.")
@format_option(*EXPORT_FILES)
def export(study: Study, with_ids: bool, format: str) -> None:
    """Print every counted judgement. The format gain is for `laymaker gain`."""
    from annotations.results.pairs import export_judgements

    with row_of("Study", study.pk, EXPORT_WITH_IDS if with_ids else READ):
        sys.stdout.buffer.writelines(export_judgements(study, format, with_ids=with_ids))


@click.command()
@takes("Study", READ, exports=FILE_FORMATS)
@table_options
def analysis(study: Study, tables: tuple[str, ...], format: str) -> None:
    """Tests, tiers, agreement, breakdowns, automatic metrics and their correlation with the gain."""
    from annotations.results.analysis import analyse_study

    compute_scores(study)
    found = analyse_study(study)
    if format == "json":
        printing.print_json(found.results)
        return
    usual = ["win-rates", "gain", "comparisons", "reliability", "exclusions", "metrics", "correlations"]
    print_tables(found.parts, tables, format, usual)


@click.command()
@takes("Study", CHANGE_SCORES)
@click.argument("file", type=FILE, required=False)
@setting_options(*CHANGE_SCORES.settings)
@reading_options
@format_option()
def scores(study: Study, file: IO[bytes] | None, settings: dict[str, str], format: str) -> None:
    """Add scores from FILE (SYSTEM, ID and a column for each score), to correlate with the gain.

    Without FILE or --remove, it only lists the uploaded scores.
    """
    from annotations.results.analysis import change_scores, uploaded_scores

    if file or settings:
        change_scores(study, file=read_file(file) if file else None, **settings)
    printing.print_record(uploaded_scores(study), format)


@click.command()
@takes("Study", LIST_PAIRS, exports=True)
@setting_options(*LIST_PAIRS.settings)
@format_option("text", "jsonl")
def pairs(study: Study, settings: dict[str, str], format: str) -> None:
    """Print the pairs with their votes."""
    from annotations.results.pairs import each_pair

    found = each_pair(study, **settings)
    printing.warn_if_simulated(study.simulated and format == "text")
    for pair in found:
        if format == "jsonl":
            printing.print_json(pair)
            continue
        votes = "  ".join(f"{verdict} {count}" for verdict, count in pair.get("counts", {}).items())
        click.echo(f"{pair['original']}\n    {', '.join(pair['systems'])}: {pair['candidate']}\n    {votes}")


@click.command()
@takes("Study", READ_GROUPS)
@setting_options(*READ_GROUPS.settings)
@format_option()
def groups(study: Study, settings: dict[str, str], format: str) -> None:
    """Gains split by who judged, and any simplicity ratings."""
    from annotations.results.queries import grouped_results

    found = grouped_results(study, **settings)
    if format == "json":
        printing.print_json(found)
        return
    printing.warn_if_simulated(study.simulated)
    rows = [
        [group["group"], name, format_gain(gain["sg"]), format_interval(gain["ci"])]
        for group in found["groups"]
        for name, gain in group["systems"].items()
    ]
    printing.print_table(("Group", "System", "Gain", "95% interval"), rows, text_columns=2)
    if ratings := found["ratings"]:
        rated = [[name, format_score(row["original"]), format_score(row["rewrite"])] for name, row in ratings.items()]
        printing.print_table(("System", "Original's rating", "Rewrite's rating"), rated)


STUDY_COMMANDS = (results, export, analysis, scores, pairs)
"""The commands that go under `laymaker study`."""
WORKER_COMMANDS = (groups,)
"""The commands that go under `laymaker workers`."""
