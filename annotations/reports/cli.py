"""The command for a Dataset's scorecard, and those that publish a Study: its files, and the link to its report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import FILE_FORMATS, format_option, setting_options, takes
from annotations.core.printing import save_files
from annotations.operations import READ
from annotations.reports.operations import READ_SCORECARD, REVOKE_REPORT, SHARE_REPORT
from annotations.results.cli.stored import FOLDER, compute_scores
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Dataset, Study
    from annotations.reports.scorecard.card import Scored


@click.command()
@takes("Dataset", READ_SCORECARD, exports=FILE_FORMATS)
@setting_options(*READ_SCORECARD.settings)
@click.option("--out", type=FOLDER, help="A new folder for the table, figure, report, methods and archive.")
@click.option("--file", "names", multiple=True, help="Only this file, such as scorecard.pdf. Repeat for more.")
@format_option("table", "json", *FILE_FORMATS)
def scorecard(
    dataset: Dataset, settings: dict[str, Any], out: Path | None, names: tuple[str, ...], format: str
) -> None:
    """Whether each system of a dataset is easier, is understood and keeps the facts."""
    from annotations.core.audit import Event, audit
    from annotations.datasets.actions.scores import score_dataset
    from annotations.reports.paper import paper_files
    from annotations.reports.scorecard.card import score

    if names and not out:
        raise InputError("--file needs --out, the folder to write it to.")
    score_dataset(dataset)  # No server may be running to do it.
    scored = score(dataset, **settings)
    if out:
        save_files(out, paper_files(scored, names))
        audit(Event.EXPORT, dataset, "ran laymaker scorecard --out")
    elif format == "json":
        printing.print_json(scored.card)
    elif format in FILE_FORMATS:
        click.echo(paper_files(scored, [f"scorecard.{format}"]).popitem()[1], nl=False)
    else:
        _print_scorecard(scored)


def _print_scorecard(scored: Scored) -> None:
    from annotations.reports.scorecard.card import has_simulated_answers
    from annotations.reports.scorecard.page import card_page
    from annotations.reports.scorecard.showing import paper_sheet

    printing.warn_if_simulated(scored.card["simulated"])
    printing.print_sheet(paper_sheet(scored.card), "table")
    click.echo()
    for finding in scored.card["findings"]:
        click.echo(" ".join(filter(None, [finding["text"] or f"{finding['system']}:", finding["unknown"]])))
    for each, source in zip(card_page(scored)["sources"], scored.card["sources"].values(), strict=True):
        click.echo(f"{each['columns']}: {source['kind']} {source['id']}, “{source['name']}”, {each['progress']}.")
    if not scored.card["sources"] and not scored.card["simulated"] and has_simulated_answers(scored.dataset):
        click.echo("No person has answered yet. Add --simulated to see the simulated answers.", err=True)


@click.command()
@takes("Study", READ, exports=True)
@click.option("--out", type=FOLDER, required=True, help="A new folder.")
@click.option(
    "--file", "names", multiple=True, help="Only this file, such as gain.tex or archive.zip. Repeat for more."
)
def publish(study: Study, out: Path, names: tuple[str, ...]) -> None:
    """Write the report, the methods paragraph, the archive, and every table and figure."""
    from annotations.reports.publishing import study_files

    compute_scores(study)
    save_files(out, study_files(study, list(names)))


@click.command()
@takes("Study", SHARE_REPORT)
@format_option()
def share(study: Study, format: str) -> None:
    """Make a read-only link to the report. It quotes nothing from the dataset."""
    from annotations.reports.publishing import share_report

    share_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)


@click.command()
@takes("Study", REVOKE_REPORT)
@format_option()
def unshare(study: Study, format: str) -> None:
    """Revoke the link to the report."""
    from annotations.reports.publishing import revoke_report

    revoke_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)


STUDY_COMMANDS = (publish, share, unshare)
"""The commands that go under `laymaker study`."""
