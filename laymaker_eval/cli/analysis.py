"""Planning a study, and analysing and publishing its results."""

from __future__ import annotations

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import FILE, format_option, read_file, row_of, takes, with_options
from laymaker_eval.cli.studies import print_preview, study, study_preview
from laymaker_eval.cli.tables import FOLDER, print_results, print_sheet, save_files, table_format_option, table_options
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS

if TYPE_CHECKING:
    from annotations.models import Study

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
    from annotations.files.result_sheets import plan_sheet, plan_summary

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


def _score(study: Study) -> None:
    from annotations.actions.scores import score_dataset

    score_dataset(study.dataset)


@study.command()
@takes("Study", "viewer")
@table_options
def analysis(study: Study, tables: tuple[str, ...], format: str) -> None:
    """Tests, tiers, agreement, breakdowns, automatic metrics and their correlation with the gain."""
    from annotations.queries.analysis import analyse_study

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
    from annotations.publishing import study_files

    _score(study)
    save_files(out, study_files(study, list(names)))


@study.command()
@takes("Study", "owner")
@format_option()
def share(study: Study, format: str) -> None:
    """Make a read-only link to the report. It quotes nothing from the dataset."""
    from annotations.actions.sharing import share_report

    share_report(study)
    output.print_record({"id": study.pk, "report_path": study.report_path}, format)


@study.command()
@takes("Study", "researcher")
@format_option()
def unshare(study: Study, format: str) -> None:
    """Revoke the link to the report."""
    from annotations.actions.sharing import revoke_report

    revoke_report(study)
    output.print_record({"id": study.pk, "report_path": study.report_path}, format)


@study.command()
@takes("Study", "researcher")
@click.argument("file", type=FILE, required=False)
@click.option("--remove", metavar="NAME", help="Remove an uploaded score, in place of FILE.")
@format_option()
def scores(study: Study, file: IO[bytes] | None, remove: str | None, format: str) -> None:
    """Add scores from FILE (SYSTEM, ID and a column for each score), to correlate with the gain."""
    from annotations.actions.scores import remove_score, upload_scores
    from annotations.queries.analysis import uploaded_score_names

    if file and remove:
        raise InputError("Give either FILE or --remove.")
    if file:
        upload_scores(study.dataset, *read_file(file))
    elif remove:
        remove_score(study.dataset, remove)
    output.print_record({"scores": uploaded_score_names(study)}, format)


@study.command("add-system")
@takes("Study", "researcher")
@click.argument("table", type=FILE, required=False)
@click.option("--system", "systems", multiple=True, help="One of the dataset's systems; repeat for more.")
@format_option()
def add_system(study: Study, table: IO[bytes] | None, systems: tuple[str, ...], format: str) -> None:
    """Draft a closed study again with more systems, so that only their new pairs need judging.

    TABLE has the ORIGINAL column and a column for each new system.
    """
    from annotations.actions.follow_ups import add_systems

    draft = add_systems(study, systems=systems, file=read_file(table) if table else None)
    print_preview(draft, study_preview(draft), format)


@study.command()
@takes("Study", "viewer")
@click.option("--search", default="", help="Words that must all be in the texts.")
@click.option("--system", default="", help="Only this system's pairs.")
@click.option("--order", type=click.Choice(["dataset", "best", "worst"]), default="dataset")
@format_option("text", "jsonl")
def pairs(study: Study, search: str, system: str, order: str, format: str) -> None:
    """Print the pairs with their votes."""
    from annotations.queries.pairs import each_pair

    output.warn_if_simulated(study.simulated and format == "text")
    for pair in each_pair(study, system=system, search=search, order=order):
        if format == "jsonl":
            output.print_json(pair)
            continue
        votes = "  ".join(f"{verdict} {count}" for verdict, count in pair.get("counts", {}).items())
        click.echo(f"{pair['original']}\n    {', '.join(pair['systems'])}: {pair['candidate']}\n    {votes}")
