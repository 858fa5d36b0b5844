"""Planning the size of a study.

Commands that work on a file alone, with no project or database.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, cast

import click

from annotations.core import printing
from annotations.core.cli import FILE, format_option, language_option, read_file, reading_options, row_of, with_options
from annotations.core.printing import print_sheet, save_files
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.results.cli.stored import FOLDER, print_results, table_format_option, table_options
from simplifier.errors import InputError
from simplifier.metrics.display import format_score
from simplifier.metrics.planner_settings import SETTINGS, Known


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--judges",
    type=click.IntRange(1),
    help="Judgements that an unchanged sentence stands for. Default: what all judged ones have, or else 7.",
)
@click.option("--by", multiple=True, metavar="COLUMN", help="Also give the gain within each value of this column.")
@click.option("--scores", type=FILE, help="Scores of the outputs, to correlate with the gain.")
@click.option("--out", type=FOLDER, help="A new folder for every table and figure.")
@reading_options
@table_options
def gain(
    file: IO[bytes],
    judges: int | None,
    by: tuple[str, ...],
    scores: IO[bytes] | None,
    out: Path | None,
    tables: tuple[str, ...],
    format: str,
) -> None:
    """Simplification Gain and its analysis, from a FILE of counts, of single judgements, or a study's archive."""
    from annotations.results.gain_files import read_gains
    from annotations.results.result_files import result_files

    gains = read_gains(read_file(file), judges, by)
    results = (gains.with_scores(read_file(scores)) if scores else gains).results()
    if out:
        save_files(out, result_files(results))
    usual = ["win-rates", "gain", *["by-sentences"] * bool(by), *["correlations"] * bool(scores)]
    print_results(results, tables, format, usual)


_planner_options = with_options(
    *(
        click.option(
            f"--{name.replace('_', '-')}", type=setting.kind, help=f"{setting.label}. Default: {setting.default}."
        )
        for name, setting in SETTINGS.items()
    )
)


@click.command()
@click.option("--pilot", type=FILE, help="A pilot's judgements or archive, as for `laymaker gain`.")
@reading_options
@click.option("--study", "study_id", type=int, help="An opened study to use as the pilot, or a draft to plan for.")
@click.option("--dataset", type=int, help="A dataset to plan for: its size, documents and the length of its texts.")
@_planner_options
@table_format_option
def plan(pilot: IO[bytes] | None, study_id: int | None, dataset: int | None, format: str, **settings: Any) -> None:
    """The sentences, judgements, hours and money that it takes to detect a difference in gain.

    Without a pilot, it uses the paper's rates.
    """
    from annotations.results.plan_sheet import plan_sheet, plan_summary

    if study_id is None and dataset is None:
        planned = _from_file(pilot, settings)
    elif pilot:
        raise InputError("Give either --pilot, or --study and --dataset.")
    else:
        planned = _from_project(study_id, dataset, settings)
    if format == "json":
        printing.print_json(planned)
        return
    print_sheet(plan_sheet(planned), format)
    if format == "table":
        click.echo(f"\n{plan_summary(planned)}")


def _from_file(pilot: IO[bytes] | None, settings: dict[str, Any]) -> dict[str, Any]:
    from annotations.results.gain_files import read_gains
    from simplifier.metrics.pace import seconds_a_pair
    from simplifier.metrics.planner import plan_from, sentences_per_document

    if pilot is None:
        return plan_from(None, **settings) | {"simulated": False}
    file = read_gains(read_file(pilot))
    if not file.evidence:
        raise InputError("A pilot needs single judgements, and this file has counts.")
    evaluation, words = file.evidence.evaluation, file.words_a_pair
    known = Known(per_document=sentences_per_document(evaluation.documents), seconds=words and seconds_a_pair(words))
    return plan_from(evaluation, known, **settings) | {"simulated": file.simulated}


def _from_project(study_id: int | None, dataset: int | None, settings: dict[str, Any]) -> dict[str, Any]:
    model, pk = ("Dataset", dataset) if study_id is None else ("Study", study_id)
    with row_of(model, cast(int, pk), "viewer") as row:
        from annotations.results.planner import plan_size

        role = "draft" if study_id is not None and row.state == row.State.DRAFT else "pilot"
        return plan_size(dataset=dataset, **{role: study_id}, **settings)


@click.command(cls=DatasetCommand)
@takes_dataset
@language_option
@table_options
def score(source: DatasetPaths, lang: str, tables: tuple[str, ...], format: str) -> None:
    """SARI, BLEU, readability and more for each system in TABLE, beside the copy baseline.

    Without references, the metrics that need none.
    """
    from annotations.files.datasets import COPY_BASELINE
    from simplifier.metrics.automatic import Scorer
    from simplifier.metrics.measurements import compare_measurements

    file = source.read()
    scorer = Scorer(file.originals, file.references_by_sentence(), lang, file.documents)
    outputs: dict[str, Sequence[str | None]] = {COPY_BASELINE: file.originals, **file.references, **file.systems}
    with printing.progress_bar(transient=True) as progress:
        measured = {name: scorer.measure(outputs[name]) for name in progress.track(outputs, description="Scoring")}
    scores = {name: scorer.summary(outputs[name], each) for name, each in measured.items()}
    results = {"systems": scores, "automatic": compare_measurements(measured), "simulated": False}
    if tables or format != "table":
        print_results(results if format == "json" else results | {"systems": {}}, tables, format, ["metrics"])
    else:
        _print_scores(scores)


def _print_scores(scores: dict[str, dict[str, Any]]) -> None:
    from simplifier.metrics.measurements import METRICS

    # Together they would not fit a terminal of 80 columns.
    keys = [key for key in next(iter(scores.values()))["signatures"] if key != "unchanged_share"]
    against_references = [key for key in keys if METRICS[key].needs_references]
    groups = [group for group in (against_references, keys[len(against_references) :]) if group]
    for shown, counts in zip(groups, (("unchanged", "missing"), ()), strict=False):
        printing.print_table(
            ("System", *(METRICS[key].label for key in shown), *map(str.title, counts)),
            (
                (name, *(format_score(each[key]) for key in shown), *(each[key] for key in counts))
                for name, each in scores.items()
            ),
        )
        click.echo()
    if not against_references:
        click.echo("There are no references, so there is no SARI or BLEU.", err=True)
    click.echo("For intervals, add --table metric-intervals, --table metric-differences or --table all.", err=True)


@click.command(cls=DatasetCommand)
@takes_dataset
@language_option
@format_option()
def check(source: DatasetPaths, lang: str, format: str) -> None:
    """List outputs that lose or add a number, unit, negation, doubt, side or drug."""
    from simplifier.facts import fact_changes

    file = source.read()
    flagged = [
        {"system": system, "id": label, "flags": ", ".join(flags) if format == "table" else flags}
        | {"original": original, "output": text}
        for system, texts in (file.references | file.systems).items()
        for label, original, text in zip(file.labels, file.originals, texts, strict=True)
        if text and (flags := fact_changes(original, text, lang))
    ]
    printing.print_records(flagged, format)
