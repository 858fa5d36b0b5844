"""Commands that work on a file alone, with no project or database."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import click

from annotations.core import printing
from annotations.core.cli import FILE, format_option, language_option, print_remarks, read_file, reading_options
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from laymaker_eval.cli.settings import config_from, own_term_options, ranking_options
from laymaker_eval.cli.tables import FOLDER, print_results, save_files, table_options
from simplifier.errors import InputError
from simplifier.metrics.display import format_score


@click.command(cls=DatasetCommand)
@takes_dataset
@own_term_options
@ranking_options
@format_option()
def tune(source: DatasetPaths, format: str, **settings: Any) -> None:
    """Choose α by SARI on a development TABLE with references."""
    from simplifier import tuning
    from simplifier.lexical import Simplifier

    file = source.read()
    rows = [row for row in zip(file.originals, file.references_by_sentence(), strict=True) if row[1]]
    if not rows:
        raise InputError("The column REFERENCE is missing or blank, and SARI needs references.")
    config = config_from(**settings).for_tuning()
    print_remarks()
    with printing.progress_bar(transient=True) as progress:
        task = progress.add_task("Loading", total=len(rows), start=False)
        simplifier = Simplifier(config)
        progress.reset(task, description="Tuning")
        grids = (tuning.grid_counts(simplifier, *row) for row in progress.track(rows, task_id=task))
        tuned = tuning.curve(tuning.total(grids))
    if format == "json":
        printing.print_json(tuned)
        return
    low, high = (extreme(point["sari"] for point in tuned["curve"]) for extreme in (min, max))
    printing.print_table(
        ("Alpha", "Curve", "SARI", "Changed", "Edits"),
        (
            (
                f"{point['alpha']:.2f}",
                "█" * (1 + round(39 * (point["sari"] - low) / (high - low or 1))),
                *(format_score(point["sari"]), point["changed"], point["edits"]),
            )
            for point in tuned["curve"]
        ),
        text_columns=2,
    )
    click.echo(f"\nBest: --alpha {tuned['alpha']} (SARI {tuned['sari']:.2f}). Near-ties go to the fewest edits.")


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
    from annotations.files.result_files import result_files
    from annotations.results.gain_files import read_gains

    gains = read_gains(read_file(file), judges, by)
    results = (gains.with_scores(read_file(scores)) if scores else gains).results()
    if out:
        save_files(out, result_files(results))
    usual = ["win-rates", "gain", *["by-sentences"] * bool(by), *["correlations"] * bool(scores)]
    print_results(results, tables, format, usual)
