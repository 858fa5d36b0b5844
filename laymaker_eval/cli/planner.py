"""Planning the size of a study."""

from __future__ import annotations

from typing import IO, Any

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import FILE, read_file, row_of, with_options
from laymaker_eval.cli.tables import print_sheet, table_format_option
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS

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
@click.option("--study", "study_id", type=int, help="A study to use as the pilot.")
@_planner_options
@table_format_option
def plan(pilot: IO[bytes] | None, study_id: int | None, format: str, **settings: Any) -> None:
    """The sentences, judgements, hours and money that it takes to detect a difference in gain.

    Without a pilot, it uses the paper's rates.
    """
    from annotations.files.plan_sheet import plan_sheet, plan_summary

    if pilot and study_id is not None:
        raise InputError("Give either --pilot or --study.")
    planned = _from_file(pilot, settings) if study_id is None else _from_study(study_id, settings)
    if format == "json":
        output.print_json(planned)
        return
    print_sheet(plan_sheet(planned), format)
    if format == "table":
        click.echo(f"\n{plan_summary(planned)}")


def _from_file(pilot: IO[bytes] | None, settings: dict[str, Any]) -> dict[str, Any]:
    from annotations.files.gains import read_gains
    from simplifier.metrics.planner import plan_from

    file = read_gains(*read_file(pilot)) if pilot else None
    if file and not file.evidence:
        raise InputError("A pilot needs single judgements, and this file has counts.")
    evaluation = file.evidence.evaluation if file and file.evidence else None
    return plan_from(evaluation, **settings) | {"simulated": bool(file and file.simulated)}


def _from_study(pk: int, settings: dict[str, Any]) -> dict[str, Any]:
    with row_of("Study", pk, "viewer"):
        from annotations.queries.planner import plan_size

        return plan_size(pilot=pk, **settings)
