"""Planning the size of a study."""

from __future__ import annotations

from typing import IO, Any, cast

import click

from annotations.core import printing
from annotations.core.cli import FILE, read_file, reading_options, row_of, with_options
from laymaker_eval.cli.tables import print_sheet, table_format_option
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS, Known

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
