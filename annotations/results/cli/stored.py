"""The commands that read a stored Study's results, and the printing of tables that `files` shares with them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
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
    from annotations.results.queries import AnswerResults, StudyResults
    from annotations.results.sections import Section
    from annotations.results.sheets import ResultParts


FOLDER = click.Path(file_okay=False, path_type=Path)
table_format_option = format_option("table", "json", *FILE_FORMATS)
table_options = with_options(
    click.option("--table", "tables", multiple=True, metavar="NAME", help="A table to print, or all. Repeat for more."),
    table_format_option,
)


people_option = click.option(
    "--people",
    "given_by",
    flag_value="people",
    default="",
    help="Workers whose IDs look like models’ names are people.",
)


def prediction_options(columns: str) -> Callable[..., Any]:
    """Return the options for a file of a model's predictions, which has these columns."""
    return with_options(
        click.option("--predictions", type=FILE, help=f"A model’s predictions of all the texts: {columns}."),
        click.option("--own", multiple=True, metavar="SYSTEM", help="A system that the predicting model itself is."),
    )


def check_own(predictions: IO[bytes] | None, own: Sequence[str]) -> None:
    if own and not predictions:
        raise InputError("--own is about the model that made some predictions, so give --predictions too.")


def print_tables(results: ResultParts, tables: Sequence[str], format: str, usual: Sequence[str]) -> None:
    """Print the chosen `tables` or, if none is chosen, those of the `usual` ones that the results have."""
    from annotations.results.sheets import result_sheets

    findings = results.conclusions["findings"] if results.conclusions else []
    findings = [*findings, *(finding for section in results.sections for finding in section.findings)]
    usual = [*usual, *(key for section in results.sections for key in section.headline)]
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
    from annotations.studies.designs import design_of

    if design_of(study).reports_gain:  # No other results show them.
        score_dataset(study.dataset)


@click.command()
@takes("Study", READ)
@format_option()
def results(study: Study, format: str) -> None:
    """Each system's gain, SARI and BLEU, or the study's ranking, ratings or comprehension."""
    from annotations.results.queries import answer_results, gain_results, study_results
    from annotations.studies.designs import design_of
    from annotations.studies.search import advance_search

    compute_scores(study)
    advance_search(study)  # Without a server, nothing else ends a round whose answers were imported.
    if format == "json":
        printing.print_json(study_results(study))
    elif design_of(study).reports_gain:
        _print_gains(study, gain_results(study))
        for reason in limits(study.language, [Tool.OVERLAP, Tool.FACTS]).values():
            click.echo(reason, err=True)
    else:
        _print_answers(study, answer_results(study))


def _print_answers(study: Study, figures: AnswerResults) -> None:
    from annotations.results.designs.results import answered_sections
    from annotations.results.model_judges import judge_sections

    printing.warn_if_simulated(study.simulated)
    counts, workers = figures["judgements"], f", from {figures['workers']:,} workers" if study.has_worker_ids else ""
    click.echo(f"{counts['counted']:,} of {counts['needed']:,} {study.terms.answer}s{workers}.")
    _print_sections([*answered_sections(study, figures), *judge_sections(study, figures)])


def _print_sections(sections: Sequence[Section]) -> None:
    for section in sections:
        for sheet in section.sheets:
            if sheet.key in section.headline:
                click.echo()
                printing.print_sheet(sheet, "table")
        _print_findings(section.findings)


def _print_gains(study: Study, figures: StudyResults) -> None:
    from annotations.results.queries import result_parts
    from annotations.results.sheets import result_sheets

    parts = result_parts(study, figures)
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
        printing.print_sheet(result_sheets(parts)["win-rates"], "table", titled=False)
    _print_findings(figures["findings"])
    _print_sections(parts.sections)


@click.command()
@takes("Study", READ, exports=True)
@click.option("--with-ids", is_flag=True, help="As an owner, add the workers' platform IDs.")
@format_option(*EXPORT_FILES)
def export(study: Study, with_ids: bool, format: str) -> None:
    """Print every counted judgement.

    The format gain is for `laymaker gain`, and comparisons, ratings and comprehension are for `laymaker analyse`.
    """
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
    print_tables(found.parts, tables, format, [*usual, "by-group", "free-text"])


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
    """Print what was shown, with its votes and answers."""
    from annotations.results.designs.shown import answers_in_words
    from annotations.results.pairs import each_pair

    found = each_pair(study, **settings)
    printing.warn_if_simulated(study.simulated and format == "text")
    for pair in found:
        if format == "jsonl":
            printing.print_json(pair)
            continue
        rivals = f"{', '.join(pair['rivals'])}: " if pair.get("rivals") else ""
        lines = [
            pair.get("source"),
            rivals + pair["original"],
            f"    {', '.join(pair['systems'])}: {pair['candidate']}",
        ]
        click.echo("\n".join(filter(None, lines)))
        click.echo("    " + "  ".join(f"{verdict} {count}" for verdict, count in pair.get("counts", {}).items()))
        for vote in pair.get("votes", ()):
            if answers := answers_in_words(vote):
                click.echo(f"    {vote['worker'] or 'unnamed'}: {'; '.join(answers)}")


@click.command()
@takes("Study", READ_GROUPS)
@setting_options(*READ_GROUPS.settings)
@format_option()
def groups(study: Study, settings: dict[str, str], format: str) -> None:
    """Results split by who judged, and any simplicity ratings."""
    from annotations.results.queries import group_sheets, grouped_results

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
    sheets = group_sheets(study, found)
    if rows or not sheets:
        printing.print_table(("Group", "System", "Gain", "95% interval"), rows, text_columns=2)
    for sheet in sheets:
        printing.print_sheet(sheet, "table")
    if ratings := found["ratings"]:
        rated = [[name, format_score(row["original"]), format_score(row["rewrite"])] for name, row in ratings.items()]
        printing.print_table(("System", "Original's rating", "Rewrite's rating"), rated)


STUDY_COMMANDS = (results, export, analysis, scores, pairs)
"""The commands that go under `laymaker study`."""
WORKER_COMMANDS = (groups,)
"""The commands that go under `laymaker workers`."""
