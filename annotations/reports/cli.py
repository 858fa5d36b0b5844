"""The commands that publish a Study: its files, and the link to its report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import format_option, takes
from annotations.core.printing import save_files
from annotations.operations import READ
from annotations.reports.operations import REVOKE_REPORT, SHARE_REPORT
from annotations.results.cli.stored import FOLDER, compute_scores

if TYPE_CHECKING:
    from annotations.models import Study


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
