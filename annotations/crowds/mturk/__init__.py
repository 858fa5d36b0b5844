"""Amazon Mechanical Turk, where each Pair is posted as a task, or HIT, and is judged on Amazon's own site."""

from __future__ import annotations

from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core.cli import takes
from annotations.crowds.mturk.operations import DOWNLOAD_BATCH_FILES
from annotations.crowds.registry import Listing, Variable
from annotations.operations import Setting, Type
from annotations.studies.routes import WorkerRoute

if TYPE_CHECKING:
    from annotations.models import Study


def _requirements(quote: Mapping[str, Any]) -> list[str]:
    return [
        *(f"country {each}" for each in quote.get("countries", ())),
        *(f"qualification {each}" for each in quote.get("qualifications", ())),
    ]


CLOSURE_NOTICE = "AWS announced that Mechanical Turk closes on 2026-09-30, so the service may no longer answer."
ROUTE = WorkerRoute("mturk", "Mechanical Turk", "on Amazon Mechanical Turk", verified=True, requirements=_requirements)
SANDBOX_ROUTE = WorkerRoute(
    "mturk-sandbox",
    "Mechanical Turk's sandbox",
    "in Mechanical Turk’s sandbox, which is only for trials",
    is_trial=True,
)
ENDPOINT = Variable("LAYMAKER_MTURK_ENDPOINT", is_address=True)
# Only these keys are used: boto3's own search could find an unrelated account, and spend its money.
ACCESS_KEY = Variable("LAYMAKER_MTURK_ACCESS_KEY_ID")
SECRET_KEY = Variable("LAYMAKER_MTURK_SECRET_ACCESS_KEY")


@click.command("batch-files")
@takes("Study", DOWNLOAD_BATCH_FILES, exports=True)
@click.argument("zip_file", type=click.File("wb", lazy=True))
def batch_files(study: Study, zip_file: IO[bytes]) -> None:
    """Write the layout and input files for Mechanical Turk's website."""
    from annotations.crowds.mturk.website import batch_archive

    archive = batch_archive(study)  # First, so that a refusal leaves no empty file.
    zip_file.write(archive)


LISTING = Listing(
    name="mturk",
    label="Mechanical Turk",
    routes=(ROUTE, SANDBOX_ROUTE),
    terms=(
        Setting("approval_rate", Type.INTEGER, "Least approval rate, in percent", minimum=0, maximum=100),
        Setting("countries", Type.TEXT, "Countries", "Two-letter codes, such as US, GB.", many=True, option="country"),
        Setting(
            "qualifications",
            Type.TEXT,
            "Qualifications",
            "IDs of other qualifications that workers must hold.",
            many=True,
            option="qualification",
        ),
    ),
    variables=(ENDPOINT, ACCESS_KEY, SECRET_KEY),
    notice=CLOSURE_NOTICE,
    file_commands=(batch_files,),
)
