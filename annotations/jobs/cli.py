"""The `job` commands, and running a Job inside a command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import format_option, takes
from annotations.jobs.operations import STEER_JOB
from annotations.operations import READ

if TYPE_CHECKING:
    from annotations.models import Job


def run_job(job: Job) -> None:
    """Work on a Job in this process until it ends, with a progress bar."""
    from annotations.core.signals import job_advanced
    from annotations.jobs.runner import run_to_end

    click.echo(f"Job {job.pk}. If you interrupt it, `laymaker job resume {job.pk}` goes on.", err=True)
    with printing.progress_bar() as progress:
        task = progress.add_task(job.get_kind_display(), total=job.total, completed=job.done)

        def advance(job_id: int, items: int, **signal: object) -> None:
            if job_id == job.pk:
                progress.advance(task, items)

        job_advanced.connect(advance)  # The signal holds it weakly, so it goes with this call.
        run_to_end(job, lambda current: progress.update(task, completed=current.done, total=current.total))


@click.group()
def job() -> None:
    """Follow, cancel, resume and remove a run of the simplifier, a chat model, the aligner or the check of facts."""


def print_job(job: Job, format: str) -> None:
    record = {"job": job.pk, "system": job.system and job.system.name, "state": job.state}
    printing.print_record(record | {"done": job.done, "total": job.total, "error": job.error}, format)


@job.command()
@takes("Job", READ)
@format_option()
def show(job: Job, format: str) -> None:
    """Print a job's progress."""
    print_job(job, format)


@job.command()
@takes("Job", STEER_JOB)
@format_option()
def cancel(job: Job, format: str) -> None:
    """Stop a job. What it has done is kept."""
    from annotations.jobs.actions import cancel_job

    cancel_job(job)
    print_job(job, format)


@job.command()
@takes("Job", STEER_JOB)
@format_option()
def resume(job: Job, format: str) -> None:
    """Go on with an interrupted, cancelled or failed job."""
    from annotations.jobs.actions import resume_job

    resume_job(job)
    run_job(job)
    print_job(job, format)
