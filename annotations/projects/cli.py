"""The `project` and `user` commands, and choosing the Project that another command imports into."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import format_option, row_of, setting_options, start, takes
from annotations.operations import ADD_DATA, READ, ROLE_LABELS, Operation
from annotations.projects.operations import CONFIRMATION, ENTER, INVITE, READ_AUDIT_LOG, SET_ROLE
from simplifier.errors import InputError, LaymakerError

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from annotations.models import Job, Project, User


@contextmanager
def target_project(
    pk: int | None, *, name: str, operation: Operation = ADD_DATA, reuse: bool = False
) -> Iterator[Project]:
    """Give the Project `pk`, or a new one that is removed again if the command fails and leaves nothing to resume.

    With `reuse`, an earlier one of that name is taken, so that repeating the command changes nothing.
    """
    start()
    from django.db import transaction

    from annotations.core.access import first_user, projects_of
    from annotations.core.rows import lock
    from annotations.models import Job
    from annotations.projects.actions import create_project

    is_new = False
    if pk is None:
        with transaction.atomic():
            lock(owner := first_user())  # The same command twice at once must not make two.
            earlier = projects_of(owner).filter(name=name).first() if reuse else None
            is_new, pk = earlier is None, (earlier or create_project(owner=owner, name=name)).pk
    with row_of("Project", pk, operation) as project:
        try:
            yield project
        except LaymakerError as error:
            if is_new and not can_be_resumed(error, Job.objects.all()):
                project.delete()
            raise


def can_be_resumed(error: LaymakerError, jobs: QuerySet[Job]) -> bool:
    """Return whether a failed command leaves a cancelled or half-done run, which `laymaker job resume` can finish."""
    from django.db.models import Q

    from annotations.models import Job

    stopped = jobs.filter(Q(state=Job.State.CANCELLED) | Q(state=Job.State.FAILED, done__gt=0))
    return not isinstance(error, InputError) and stopped.exists()


@click.group()
def project() -> None:
    """Create, list and delete projects, and set their members."""


@project.command()
@click.argument("name")
@format_option()
def create(name: str, format: str) -> None:
    """Create an empty project."""
    with target_project(None, name=name, operation=ENTER) as created:
        printing.print_record({"id": created.pk, "name": created.name}, format)


@project.command("list")
@click.option("--all/--mine", "everyones", default=True, help="Every project, or those in which you have a role.")
@format_option()
def list_projects(everyones: bool, format: str) -> None:
    """List the server's projects, with their owners and your role."""
    start()
    from annotations.core.access import first_user
    from annotations.projects.queries import server_projects

    found = [each for each in server_projects(first_user()) if everyones or each["role"]]
    readable = [{**each, "owners": ", ".join(each["owners"]), "role": each["role"] or "none"} for each in found]
    printing.print_records(found if format == "json" else readable, format)


@project.command()
@takes("Project", READ)
@format_option()
def show(project: Project, format: str) -> None:
    """List a project's datasets and studies."""
    from annotations.models import Dataset, Study

    contents: dict[str, list] = {
        "datasets": list(Dataset.objects.filter(ready=True).order_by("pk").values("id", "name", "size")),
        "studies": list(Study.objects.order_by("pk").values("id", "name", "state", "simulated")),
    }
    if format == "json":
        printing.print_json(contents)
        return
    for heading, records in contents.items():
        click.echo(f"\n{heading.capitalize()}")
        printing.print_records(records, format)


@project.command()
@takes("Project", SET_ROLE)
@click.argument("username")
@click.argument("role", type=click.Choice([*ROLE_LABELS, "none"]))
def member(project: Project, username: str, role: str) -> None:
    """Give a user a role in a project; none removes them."""
    from annotations.projects.actions import set_role

    set_role(project=project, username=username, role=None if role == "none" else role)


@project.command()
@takes("Project", INVITE)
@click.argument("role", type=click.Choice(list(ROLE_LABELS)))
def invite(project: Project, role: str) -> None:
    """Print a link by which one person joins a project, making an account if they have none."""
    from django.conf import settings

    from annotations.core.access import first_user
    from annotations.projects.actions import invite_member

    click.echo(settings.PUBLIC_URL + invite_member(project=project, role=role, by=first_user()))


@project.command()
@takes("Project", READ_AUDIT_LOG)
@setting_options(*READ_AUDIT_LOG.settings)
@format_option()
def audit(project: Project, settings: dict[str, str], format: str) -> None:
    """List who cleared, exported, excluded, paid, erased and gave access, newest first."""
    from annotations.core.audit import audit_events

    printing.print_records(list(audit_events(**settings)), format)


@project.command()
@click.argument("pk", metavar="PROJECT_ID", type=int)
@click.option("--confirm", prompt="Type the project's name", help=CONFIRMATION.description)
def delete(pk: int, confirm: str) -> None:
    """Erase any project of this server, and all its data, for good. If it is interrupted, repeat it."""
    start()
    from annotations.core.access import access_from_server
    from annotations.core.erasure import delete_project, purge

    with access_from_server(pk) as doomed:
        delete_project(doomed, confirmation=confirm)
        purge(doomed)


@click.group()
def user() -> None:
    """Add users, and make sign-in links and API tokens."""
    start()


def sign_in_secret(account: User) -> str:
    from annotations.models import Credential
    from annotations.projects.accounts import issue_from_server

    return issue_from_server(user=account, kind=Credential.Kind.SIGN_IN)


def _print_link(account: User, secret: str, port: int) -> None:
    from django.conf import settings

    click.echo(f"This link signs in as {account.username}, once and within a day. It ends any earlier one.", err=True)
    click.echo(f"{settings.PUBLIC_URL or f'http://127.0.0.1:{port}'}/sign-in/{secret}/")


def _account(username: str | None) -> User:
    from annotations.core.access import first_user
    from annotations.projects.accounts import find_user

    return find_user(username) if username else first_user()


_port_option = click.option("--port", default=8000, help="The server's port, if LAYMAKER_URL is not set.")


@user.command()
@click.argument("username")
@click.option("--operator", is_flag=True, help="Allow them to spend the server's balance on a crowd platform.")
@_port_option
def add(username: str, operator: bool, port: int) -> None:
    """Add a user and print their one-time sign-in link."""
    from annotations.projects.accounts import create_user

    account = create_user(username=username, is_operator=operator)
    _print_link(account, sign_in_secret(account), port)


@user.command()
@click.argument("username", required=False)
@_port_option
def link(username: str | None, port: int) -> None:
    """Print a one-time sign-in link, by default for the first account."""
    account = _account(username)
    _print_link(account, sign_in_secret(account), port)


@user.command()
@click.argument("username")
@_port_option
def reset(username: str, port: int) -> None:
    """End a user's password, sessions and tokens, and print a link by which they set a new password."""
    from annotations.projects.accounts import find_user, reset_password

    account = find_user(username)
    _print_link(account, reset_password(account), port)


@user.command()
@click.argument("username", required=False)
def token(username: str | None) -> None:
    """Print a new API token, by default for the first account."""
    from annotations.models import Credential
    from annotations.projects.accounts import issue_from_server

    click.echo(issue_from_server(user=_account(username), kind=Credential.Kind.API))
