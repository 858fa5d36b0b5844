"""The commands that concern a whole installation: serving, working, backing up, restoring and adding the demo."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import finish_deleting, format_option, start
from annotations.jobs.cli import run_job
from annotations.projects.cli import project

if TYPE_CHECKING:
    from annotations.projects.queries import PeopleInProject

WORKERS_NAMED = 50


@click.command()
@click.option("--demo", is_flag=True, help="Add the demo project, unless it is there already.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000)
@click.option(
    "--host",
    type=IPv4Address,
    default="127.0.0.1",
    metavar="ADDRESS",
    help="The IPv4 address to listen on. Beyond this machine, it needs LAYMAKER_SECRET_KEY, LAYMAKER_URL and a proxy.",
)
def serve(demo: bool, port: int, host: IPv4Address) -> None:
    """Run the app, with its background worker."""
    if not host.is_loopback:
        os.environ["LAYMAKER_PRODUCTION"] = "true"
    start(check_every_page=True)
    from annotations.core.access import first_user
    from annotations.projects.cli import sign_in_secret
    from laymaker_eval import server

    def prepare(address: str) -> None:
        if demo:
            # In a process of its own, which takes the language model's memory with it when it ends.
            subprocess.run([*server.LAYMAKER, "project", "demo"], check=False)
        click.echo(f"\nlaymaker-eval is running at {address}/ (Ctrl+C stops it)")
        click.echo(f"Sign in with this one-time link: {address}/sign-in/{sign_in_secret(first_user())}/\n")

    server.serve(str(host), port, prepare=prepare)


@click.command()
@click.argument("lane", type=click.Choice(["compute", "platform", "chat", "requests"]))
@click.option("--supervised", is_flag=True, hidden=True)
def worker(lane: str, supervised: bool) -> None:
    """Run one lane's background jobs. `serve` does this for you."""
    start()
    from annotations.jobs.runner import work
    from laymaker_eval.logs import capture_stray_output
    from laymaker_eval.server import exit_with_supervisor

    capture_stray_output()
    if supervised:
        exit_with_supervisor()
    work(lane)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything to a zip. It is consistent even while the server runs."""
    start(check_every_page=True)
    from laymaker_eval.backups import write_backup
    from simplifier.vocabulary.stored import checked_vocabularies

    _, damaged = checked_vocabularies()
    for error in damaged:
        click.echo(f"{error} This backup holds the damaged file, so keep the earlier ones.", err=True)
    finish_deleting()  # A project that is half erased must not live on in the backup.
    click.echo(f"Wrote {write_backup(file):,} rows to {click.format_filename(file)}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@format_option()
def restore(file: Path, format: str) -> None:
    """Load a backup into a new installation or in place of a damaged database, and list the people who came back."""
    with _sound_database():
        from annotations.core.erasure import erase_expired
        from annotations.projects.queries import everyone
        from laymaker_eval.backups import restore_backup

        restored = restore_backup(file)
    erase_expired()
    people = everyone()
    if format == "json":
        printing.print_json(restored._asdict() | people)
    else:
        click.echo(f"Restored {restored.rows:,} rows from the backup of {restored.made_at:%Y-%m-%d %H:%M} UTC.")
        click.echo(f"Accounts, with the passwords that they had then: {', '.join(people['accounts']) or 'none'}")
        for each in people["projects"]:
            _print_people(each)
    _print_next_steps()


@contextmanager
def _sound_database() -> Iterator[None]:
    """Open the data. A damaged database makes way for a new one, and comes back if the restore fails."""
    from annotations.core.startup import DamagedDatabase, database_set_aside, start_django

    try:
        start(check_every_page=True)
    except DamagedDatabase:
        with database_set_aside() as aside:
            start_django()  # `start` would empty the log when the command ends, even of a database that came back.
            yield
        start()
        click.echo(
            f"The damaged database is now {click.format_filename(aside)}. Delete it and its side files once you need "
            "nothing from them, since no erasure reaches them.",
            err=True,
        )
    else:
        yield


def _print_people(project: PeopleInProject) -> None:
    click.echo(f"\nProject {project['id']}: {project['name']}")
    click.echo(f"  Members: {', '.join(f'{name} ({role})' for name, role in project['members'].items())}")
    if reviewers := [f"{each['name']} (reviewer {each['id']})" for each in project["reviewers"]]:
        click.echo(f"  Reviewers whose links work: {', '.join(reviewers)}")
    for study in project["studies"]:
        if workers := study["workers"]:
            named = ", ".join(workers[:WORKERS_NAMED])
            if len(workers) > WORKERS_NAMED:
                named += f", and more that `laymaker workers list {study['id']}` names"
            click.echo(f"  Workers in study {study['id']} ({len(workers):,}): {named}")
        if study["has_public_report"]:
            click.echo(f"  The public link to the report of study {study['id']} works.")


def _print_next_steps() -> None:
    """Say what a restore has ended, and what is left for the user to do."""
    from django.conf import settings
    from django.db import connection
    from django_scopes import scopes_disabled

    from annotations.models import Job, Recruitment

    steps = [
        "Repeat every withdrawal, deletion, removal of a member, revoked link and password reset since that date.",
        "API tokens, sign-in links and unused invitations have ended. `laymaker user link` and `laymaker user token` "
        "make new ones.",
    ]
    if connection.vendor != "sqlite" and any(settings.HOME.glob("laymaker*.sqlite3")):
        steps.append(
            f"Delete the SQLite files in {settings.HOME}: they are no longer used, so no erasure reaches them."
        )
    with scopes_disabled():
        for pk in Recruitment.objects.filter(job__state=Job.State.RUNNING).values_list("pk", flat=True):
            steps.append(f"Once the old server is off, run `laymaker crowd reconcile {pk}` to go on paying.")
    click.echo("\n" + "\n".join(steps), err=True)


@project.command()
def demo() -> None:
    """Add the demo project, or finish it if that failed before."""
    start()
    from annotations.core.access import first_user
    from annotations.demo import build_demo

    build_demo(first_user(), run_job=run_job)
