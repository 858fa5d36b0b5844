"""The `analyse` commands, which give the results of a study that was run elsewhere from its table of answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import FILE, read_file, reading_options, with_options
from annotations.results.cli.stored import (
    FOLDER,
    check_own,
    people_option,
    prediction_options,
    print_sheets,
    table_options,
)
from simplifier.errors import InputError
from simplifier.metrics.designs.roles import COMPARISON_ROLES, COMPREHENSION_ROLES, RATING_ROLES, Roles
from simplifier.metrics.display import format_gain, format_share

if TYPE_CHECKING:
    from annotations.files.sheets import Sheet
    from annotations.files.text import InputFile
    from annotations.results.designs.base import Figures
    from annotations.results.sections import Section
    from simplifier.metrics.designs.comparisons import ComparisonResults
    from simplifier.metrics.designs.comprehension import ComprehensionResults
    from simplifier.metrics.designs.ratings import RatingResults
    from simplifier.metrics.designs.tables import Kind


@click.group()
def analyse() -> None:
    """Analyse a table of comparisons, ratings or comprehension answers, or a study's archive."""


def _takes_answers(roles: Roles) -> Callable[..., Any]:
    return with_options(
        click.argument("file", type=FILE),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=NAME",
            help=f"The column that has a role. Repeat for more, or use * in NAME. Roles: {', '.join(roles.names)}.",
        ),
        click.option("--by", multiple=True, metavar="COLUMN", help="Also give the results for each group of readers."),
        click.option("--out", type=FOLDER, help="A new folder for every table."),
        people_option,
        reading_options,
        table_options,
    )


@analyse.command()
@_takes_answers(COMPARISON_ROLES)
@click.option("--question", default="", help="What readers were asked. It chooses among several in FILE.")
@click.option("--word", default="", help="What the winner is, such as 'more faithful', for the findings.")
@prediction_options("ITEM, SYSTEM_A, SYSTEM_B and PREDICTION, from −1 if B wins to 1 if A does")
def comparisons(
    file: IO[bytes],
    columns: Sequence[str],
    by: Sequence[str],
    given_by: str,
    question: str,
    word: str,
    predictions: IO[bytes] | None,
    own: Sequence[str],
    **output: Any,
) -> None:
    """Rank systems from choices between two.

    FILE has ITEM, WORKER, SYSTEM_A, SYSTEM_B and WINNER (a, b, same or neither).
    """
    from annotations.files.answers import read_answers
    from annotations.results.assisted_sheets import assisted_section
    from annotations.results.design_sheets import comparison_sheets
    from simplifier.metrics import ComparisonAnswer, analyse_comparisons, assisted_comparisons
    from simplifier.metrics.designs.answers import ComparisonPrediction

    check_own(predictions, own)
    source = read_file(file)
    figures, simulated = _archived(source, "comparisons", columns, by, word, predictions=predictions)
    if figures:
        results = _on_question(figures, question)
    elif predictions:
        answers = _read(source, ComparisonAnswer, columns, by, given_by)
        predicted = read_answers(read_file(predictions), ComparisonPrediction).answers
        results = both = assisted_comparisons(answers, predicted, question=question, word=word, own=own)
        output["model"] = assisted_section({"": both["assisted"]}, "Win rate", format_share)
    else:
        results = analyse_comparisons(
            _read(source, ComparisonAnswer, columns, by, given_by), question=question, word=word
        )
    _print(results, comparison_sheets(results), ["ranking", "win-matrix", "by-group"], simulated, **output)


@analyse.command()
@_takes_answers(RATING_ROLES)
@click.option("--scale", type=(float, float), metavar="LOW HIGH", help="The ends of every scale. Default: as rated.")
@prediction_options("ITEM, SYSTEM, QUESTION and PREDICTION, on the question’s scale")
def ratings(
    file: IO[bytes],
    columns: Sequence[str],
    by: Sequence[str],
    given_by: str,
    scale: tuple[float, float] | None,
    predictions: IO[bytes] | None,
    own: Sequence[str],
    **output: Any,
) -> None:
    """Compare systems' mean ratings, and the options chosen for them.

    FILE has ITEM, WORKER, SYSTEM, QUESTION and RATING, or a column of ratings for each question or each system.
    """
    from annotations.files.answers import read_answers
    from annotations.results.assisted_sheets import assisted_section
    from annotations.results.design_sheets import rating_sheets
    from simplifier.metrics import Asked, RatingAnswer, analyse_ratings, assisted_ratings
    from simplifier.metrics.designs.answers import Prediction

    check_own(predictions, own)
    source = read_file(file)
    figures, simulated = _archived(source, "ratings", columns, by, scale, predictions=predictions)
    if not (figures and (results := figures["ratings"])):
        answers = _read(source, RatingAnswer, columns, by, given_by)
        questions = {each.question: Asked(scale=scale) for each in answers}
        if predictions:
            predicted = read_answers(read_file(predictions), Prediction).answers
            results = both = assisted_ratings(answers, predicted, questions=questions, own=own)
            output["model"] = assisted_section(both["assisted"], "Mean ratings", format_gain)
        else:
            results = analyse_ratings(answers, questions=questions)
    _print(results, rating_sheets(results), ["ratings", "choices", "by-group", "choices-by-group"], simulated, **output)


@analyse.command()
@_takes_answers(COMPREHENSION_ROLES)
@click.option("--control", help="The version that the others are measured against. Default: original.")
def comprehension(
    file: IO[bytes], columns: Sequence[str], by: Sequence[str], given_by: str, control: str | None, **output: Any
) -> None:
    """Compare how many questions the readers of each version got right.

    FILE has ITEM, WORKER, SYSTEM, QUESTION and CORRECT (0 or 1), and may have UNANSWERABLE and SECONDS.
    """
    from annotations.results.design_sheets import comprehension_sheets
    from simplifier.metrics import ComprehensionAnswer, analyse_comprehension

    source = read_file(file)
    figures, simulated = _archived(source, "comprehension", columns, by, control)
    if not (figures and (results := figures["comprehension"])):
        results = analyse_comprehension(_read(source, ComprehensionAnswer, columns, by, given_by), control=control)
    usual = ["accuracy", "unanswerable", "reading-time", "flagged-questions", "by-group"]
    _print(results, comprehension_sheets(results), usual, simulated, **output)


def _read(file: InputFile, kind: type[Kind], columns: Sequence[str], by: Sequence[str], given_by: str) -> list[Kind]:
    from annotations.files.answers import column_mapping, read_peoples_answers

    mapping = column_mapping([*columns, *(f"group={name}" for name in by)])
    return read_peoples_answers(file, kind, mapping, given_by).answers


def _archived(
    file: InputFile, family: str, *settings: object, predictions: IO[bytes] | None = None
) -> tuple[Figures | None, bool]:
    """Return the figures of a Family's answers in an archive, or None for a table, and whether they are simulated.

    An archive brings its own `settings`, so it is refused if the command was given any.
    """
    from annotations.results.archive import is_archive
    from annotations.results.designs.archive import read_answers_archive
    from annotations.results.designs.families import figures_of

    if not is_archive(file.data):
        return None, _is_simulated(file)
    if predictions:
        raise InputError(
            f"{file.name} is an archive. Predictions go with a table of answers, such as a study’s export."
        )
    if any(settings):
        raise InputError(f"{file.name} is an archive, which brings its own columns, groups and settings.")
    records, simulated = read_answers_archive(file.name, file.data, family)
    return figures_of(records), simulated


def _is_simulated(file: InputFile) -> bool:
    """Return whether a table that we exported is of a simulated study, as its column SIMULATED says."""
    from annotations.files.grid import Columns
    from annotations.files.tables import read_table

    if b"SIMULATED" not in file.data.partition(b"\n")[0]:
        return False
    columns = Columns(read_table(file, "ITEM"))
    return any(columns.is_true(row, "SIMULATED") for row in columns.rows)


def _on_question(figures: Figures, question: str) -> ComparisonResults:
    """Return an archive's ranking, or the results of the comparison that `question` names."""
    named = {each["question"]: each for each in filter(None, [figures["ranking"]])} | figures["comparisons"]
    if not named or (question and question not in named):
        raise InputError(f"The archive's comparisons answer these questions: {', '.join(named)}.")
    return named[question] if question else next(iter(named.values()))


def _print(
    results: ComparisonResults | RatingResults | ComprehensionResults,
    sheets: Mapping[str, Sheet],
    usual: Sequence[str],
    simulated: bool,
    *,
    out: Path | None,
    tables: Sequence[str],
    format: str,
    model: Section | None = None,
) -> None:
    """Print the chosen tables, or else the `usual` ones and the findings, and save every table in `out`."""
    from annotations.files.sheets import TABLE_FORMATS

    findings = results["findings"]
    if model:
        sheets = {**sheets, **{each.key: each for each in model.sheets}}
        usual, findings = [*usual, *model.headline], [*findings, *model.findings]
    sheets = {key: replace(each, simulated=simulated) for key, each in sheets.items()}
    if out:
        files = {f"{key}.{kind}": write(each) for key, each in sheets.items() for kind, write in TABLE_FORMATS.items()}
        printing.save_files(out, files)
    if format == "json":
        printing.print_json({**results, "simulated": True} if simulated else results)
    else:
        print_sheets(sheets, tables, format, usual, findings, simulated=simulated)
