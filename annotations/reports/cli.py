from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import format_option, takes
from annotations.core.printing import save_files
from annotations.results.cli.stored import FOLDER, score_option
from annotations.studies.cli import study

if TYPE_CHECKING:
    from annotations.models import Study


@study.command()
@takes("Study", "viewer", exports=True)
@click.option("--out", type=FOLDER, required=True, help="A new folder.")
@click.option(
    "--file", "names", multiple=True, help="Only this file, such as gain.tex or archive.zip. Repeat for more."
)
def publish(study: Study, out: Path, names: tuple[str, ...]) -> None:
    """Write the report, the methods paragraph, the archive, and every table and figure."""
    from annotations.reports.publishing import study_files

    score_option(study)
    save_files(out, study_files(study, list(names)))


@study.command()
@takes("Study", "owner")
@format_option()
def share(study: Study, format: str) -> None:
    """Make a read-only link to the report. It quotes nothing from the dataset."""
    from annotations.reports.publishing import share_report

    share_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)


@study.command()
@takes("Study", "researcher")
@format_option()
def unshare(study: Study, format: str) -> None:
    """Revoke the link to the report."""
    from annotations.reports.publishing import revoke_report

    revoke_report(study)
    printing.print_record({"id": study.pk, "report_path": study.report_path}, format)
