"""The commands that work on a file alone: `gain`, `score` and `plan`, which can also use stored data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    language_option,
    read_file,
    reading_options,
    row_of,
    setting_options,
)
from annotations.core.printing import print_sheet, save_files
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.results.cli.stored import (
    FOLDER,
    check_own,
    people_option,
    prediction_options,
    print_tables,
    table_format_option,
    table_options,
)
from annotations.results.operations import DATASET, DRAFT, PLAN, PLANNED_DESIGN, PLANNED_QUESTION, PLANNER_SETTINGS
from simplifier.errors import InputError
from simplifier.metrics.display import format_score
from simplifier.metrics.planner_settings import Known

if TYPE_CHECKING:
    from annotations.results.plans import ProposedStudy, ReadingPlan, SizePlan

Scored = TypeVar("Scored")


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--judges",
    type=click.IntRange(1),
    help="Judgements that an unchanged sentence stands for. Default: what all judged ones have, or else 7.",
)
@click.option("--by", multiple=True, metavar="COLUMN", help="Also give the gain within each value of this column.")
@click.option("--scores", type=FILE, help="Scores of the outputs, to correlate with the gain.")
@prediction_options("SYSTEM, SENTENCE and PREDICTION, from −1 to 1")
@people_option
@click.option("--out", type=FOLDER, help="A new folder for every table and figure.")
@reading_options
@table_options
def gain(
    file: IO[bytes],
    judges: int | None,
    by: tuple[str, ...],
    scores: IO[bytes] | None,
    predictions: IO[bytes] | None,
    own: tuple[str, ...],
    given_by: str,
    out: Path | None,
    tables: tuple[str, ...],
    format: str,
) -> None:
    """Simplification Gain and its analysis, from a FILE of counts, of single judgements, or a study's archive."""
    from annotations.results.charts import result_files
    from annotations.results.gain_files import read_gains

    check_own(predictions, own)
    gains = read_gains(read_file(file), judges, by, given_by)
    usual = ["win-rates", "gain"]
    if by:
        usual.append("by-sentences")
    if scores:
        gains = gains.with_scores(read_file(scores))
        usual.append("correlations")
    if predictions:
        gains = gains.with_predictions(read_file(predictions), own)
    if out:
        save_files(out, result_files(gains.parts()))
    if format == "json":
        printing.print_json(gains.results())
    else:
        print_tables(gains.parts(), tables, format, usual)


@click.command()
@click.option("--pilot", type=FILE, help="A pilot's judgements or archive, as for `laymaker gain`.")
@reading_options
@click.option("--study", "study_id", type=int, help="An opened study to use as the pilot, or a draft to plan for.")
@setting_options(PLANNED_DESIGN, DRAFT, DATASET, PLANNED_QUESTION, *PLANNER_SETTINGS)
@table_format_option
def plan(pilot: IO[bytes] | None, study_id: int | None, settings: dict[str, Any], format: str) -> None:
    """The texts, readers, answers and money that it takes to detect a difference, in a study of any design.

    Without a pilot, it uses the paper's rates for a gain, and assumptions for the other designs.
    """
    from annotations.results.mix_sheet import mix_sheet, mix_summary
    from annotations.results.plan_sheet import plan_sheet, plan_summary

    if study_id is None and not {"dataset", "draft"} & set(settings):
        planned = _from_file(pilot, settings)
    elif pilot:
        raise InputError("Give either --pilot, or --study and --dataset or --draft.")
    else:
        planned = _from_project(study_id, settings)
    if format == "json":
        printing.print_json(planned)
        return
    print_sheet(plan_sheet(planned), format)
    if format == "table":
        click.echo(f"\n{plan_summary(planned)}\n")
        if sheet := mix_sheet(planned):
            print_sheet(sheet, format)
        click.echo(f"\n{mix_summary(planned)}")
        if study := planned["study"]:
            click.echo(f"\nFor that study, give `laymaker study create` or `study edit`: {_as_options(study)}")


def _as_options(study: ProposedStudy) -> str:
    options = ((f"--{name.replace('_', '-')}", value) for name, value in study.items())
    return " ".join(option if value is True else f"{option} {value}" for option, value in options)


def _from_file(pilot: IO[bytes] | None, settings: dict[str, Any]) -> SizePlan | ReadingPlan:
    """Return the plan from a pilot's file or, without one, from the paper's rates or assumptions."""
    from annotations.results.gain_files import read_gains
    from annotations.results.plans import READING_PLANNERS, check_settings, known_of_design, plan_gains, plan_readings
    from simplifier.metrics.pace import seconds_a_pair
    from simplifier.metrics.planner import sentences_per_document

    design = settings.pop("design", "gain")
    check_settings(design, settings)
    if design in READING_PLANNERS:
        if pilot or "question" in settings:
            raise InputError(f"The pilot or the questions of a {design} study must be stored: give --study its ID.")
        return plan_readings(design, settings)
    if pilot is None:
        return plan_gains(design, None, known_of_design(design), settings)
    file = read_gains(read_file(pilot))
    if not file.evidence:
        raise InputError("A pilot needs single judgements, and this file has counts.")
    evaluation, words = file.evidence.evaluation, file.words_a_pair
    known = Known(per_document=sentences_per_document(evaluation.documents), seconds=words and seconds_a_pair(words))
    return plan_gains(design, evaluation, known, settings, simulated=file.simulated)


def _from_project(study_id: int | None, settings: dict[str, Any]) -> SizePlan | ReadingPlan:
    """Return the plan for a stored Dataset or draft, or from a stored pilot."""
    some_study = settings.get("draft") if study_id is None else study_id
    model, pk = ("Dataset", settings["dataset"]) if some_study is None else ("Study", some_study)
    with row_of(model, pk, PLAN) as row:
        from annotations.results.planning import plan_size

        if study_id is not None and row.state == row.State.DRAFT and "draft" not in settings:
            return plan_size(draft=study_id, **settings)
        return plan_size(pilot=study_id, **settings)


@click.command(cls=DatasetCommand)
@takes_dataset
@language_option
@table_options
def score(source: DatasetPaths, lang: str, tables: tuple[str, ...], format: str) -> None:
    """SARI, BLEU, readability and more for each system in TABLE, beside the copy baseline.

    Without references, the metrics that need none.
    """
    from annotations.files.datasets import COPY_BASELINE
    from simplifier.languages import METRIC_TOOLS, limits
    from simplifier.metrics.automatic import Scorer
    from simplifier.metrics.measurements import compare_measurements

    file = source.read()
    scorer = Scorer(file.originals, file.references_by_sentence(), lang, file.documents)
    outputs: dict[str, Sequence[str | None]] = {COPY_BASELINE: file.originals, **file.references, **file.systems}

    def for_each_system(step: Callable[[Sequence[str | None]], Scored]) -> dict[str, Scored]:
        with printing.progress_bar(transient=True) as progress:
            return {name: step(outputs[name]) for name in progress.track(outputs, description="Scoring")}

    if format == "table" and not tables:
        _print_scores(for_each_system(scorer.values), outputs)
        for reason in limits(lang, METRIC_TOOLS).values():
            click.echo(reason, err=True)
        return
    measured = for_each_system(scorer.measure)
    compared = compare_measurements(measured, lang)
    if format == "json":
        scores = {name: scorer.summary(outputs[name], each) for name, each in measured.items()}
        printing.print_json({"systems": scores, "automatic": compared, "simulated": False})
    else:
        from annotations.results.sheets import ResultParts

        print_tables(ResultParts(simulated=False, automatic=compared), tables, format, ["metrics"])


def _print_scores(values: dict[str, dict[str, float | None]], outputs: dict[str, Sequence[str | None]]) -> None:
    """Print the metrics that need references and those that don't as two tables, since one would not fit 80 columns."""
    from simplifier.metrics.measurements import METRICS, metrics_in

    def print_table(keys: Sequence[str], *, with_counts: bool) -> None:
        header = ["System", *(METRICS[key].label for key in keys)]
        rows = {name: [name, *(format_score(each[key]) for key in keys)] for name, each in values.items()}
        if with_counts:
            header += ["Unchanged", "Missing"]
            for name, row in rows.items():
                unchanged = round((values[name]["unchanged_share"] or 0) * len(outputs[name]) / 100)
                row += [str(unchanged), str(sum(not output for output in outputs[name]))]
        printing.print_table(header, rows.values())
        click.echo()

    keys = [key for key in metrics_in(values) if key != "unchanged_share"]
    against_references = [key for key in keys if METRICS[key].needs_references]
    if against_references:
        print_table(against_references, with_counts=True)
    print_table([key for key in keys if key not in against_references], with_counts=not against_references)
    if not against_references:
        click.echo("There are no references, so there is no SARI or BLEU.", err=True)
    click.echo("For intervals, add --table metric-intervals, --table metric-differences or --table all.", err=True)
