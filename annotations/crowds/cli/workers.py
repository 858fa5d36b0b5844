"""A study's workers: the evidence, and what can be decided about each."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import MONEY, Command, format_option, takes
from annotations.crowds.cli.recruitments import sync_here

if TYPE_CHECKING:
    from annotations.models import Study, Worker


_LISTED = ("worker", "route", "answered", "counted", "checks_failed", "flags", "excluded", "completion_code")


@click.group()
def workers() -> None:
    """Check, exclude and pay a study's workers, who are named by pseudonym."""


def _takes_worker(role: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @takes("Study", role)
        @click.argument("pseudonym")
        @wraps(command)
        def run(study: Study, pseudonym: str, **options: Any) -> None:
            from annotations.judging.exclusions import worker_named

            command(study, worker_named(study, pseudonym), **options)

        return run

    return decorate


@workers.command("list")
@takes("Study", "researcher")
@click.option("--id", "worker_id", default="", help="Only the worker with this ID or completion code.")
@format_option()
def list_(study: Study, worker_id: str, format: str) -> None:
    """List the workers with their flags and completion codes."""
    from annotations.crowds.evidence import study_workers

    found = study_workers(study, worker_id)
    if format == "table":
        found = [{key: each[key] for key in _LISTED} | {"flags": ", ".join(each["flags"])} for each in found]
    printing.print_records(found, format)


@workers.command()
@_takes_worker("researcher")
@format_option()
def show(study: Study, worker: Worker, format: str) -> None:
    """Show how one worker worked."""
    from annotations.crowds.evidence import worker_evidence

    evidence = worker_evidence(study, worker)
    answers = evidence.pop("answers") if format == "table" else None
    printing.print_record(evidence, format)
    if answers:
        printing.print_records(answers, format)


@workers.command()
@_takes_worker("researcher")
@click.option("--reason", required=True)
def exclude(study: Study, worker: Worker, reason: str) -> None:
    """Stop counting their answers, and reopen their seats. Their pay is not affected."""
    from annotations.core.access import first_user
    from annotations.judging.exclusions import exclude_worker

    exclude_worker(study=study, worker=worker, reason=reason, by=first_user())


@workers.command()
@_takes_worker("researcher")
def restore(study: Study, worker: Worker) -> None:
    """Undo an exclusion."""
    from annotations.judging.exclusions import restore_worker

    restore_worker(study=study, worker=worker)


@workers.command()
@_takes_worker("owner")
@click.confirmation_option(prompt="Erase this worker's answers and ID for good?")
def withdraw(study: Study, worker: Worker) -> None:
    """Erase their answers and ID, at their request."""
    from annotations.judging import withdrawal

    withdrawal.withdraw(study=study, worker=worker)


def _send(study: Study, worker: Worker) -> None:
    for recruitment in study.recruitments.filter(submissions__worker=worker).distinct():
        sync_here(recruitment, "table")


@workers.command()
@_takes_worker("owner")
def approve(study: Study, worker: Worker) -> None:
    """Approve their waiting work."""
    from annotations.crowds.payments import approve_worker

    approve_worker(study=study, worker=worker)
    _send(study, worker)


@workers.command()
@_takes_worker("owner")
@click.option("--feedback", required=True, help="What the worker is told. Prolific needs 100 characters.")
@click.option("--ground", default="OTHER", help="Prolific's category, such as FAILED_CHECK or LOW_EFFORT.")
def reject(study: Study, worker: Worker, feedback: str, ground: str) -> None:
    """Refuse to pay for their waiting work."""
    from annotations.crowds.payments import reject_worker

    reject_worker(study=study, worker=worker, feedback=feedback, ground=ground.upper())
    _send(study, worker)


@workers.command()
@_takes_worker("owner")
@click.option("--amount", type=MONEY, required=True)
@click.option("--reason", required=True)
def bonus(study: Study, worker: Worker, amount: int, reason: str) -> None:
    """Pay them a bonus out of the budget."""
    from annotations.core.access import first_user
    from annotations.crowds.payments import pay_bonus

    pay_bonus(study=study, worker=worker, owner=first_user(), cents=amount, reason=reason)
    _send(study, worker)


@workers.command()
@takes("Study", "researcher")
@format_option()
def reports(study: Study, format: str) -> None:
    """List the pairs that workers reported."""
    from annotations.crowds.evidence import reported_pairs

    printing.print_records(reported_pairs(study), format)


@workers.command("erase-ids")
@takes("Study", "owner")
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), help="Today erases them now. Left out, it cancels the date.")
def erase_ids(study: Study, on: datetime | None) -> None:
    """Set the day on which the workers' platform IDs are erased."""
    from annotations.judging.withdrawal import schedule_erasure

    schedule_erasure(study, on and on.date())
