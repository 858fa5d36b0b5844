"""Projects and the people in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import format_option, start, takes, target_project

if TYPE_CHECKING:
    from annotations.models import Project, User


@click.group()
def project() -> None:
    """Create and list projects, and set their members."""


@project.command()
@click.argument("name")
@format_option()
def create(name: str, format: str) -> None:
    """Create an empty project."""
    with target_project(None, name=name) as created:
        output.print_record({"id": created.pk, "name": created.name}, format)


@project.command("list")
@format_option()
def list_projects(format: str) -> None:
    """List your projects."""
    start()
    from annotations.access import projects_of
    from annotations.actions.accounts import first_user

    output.print_records(list(projects_of(first_user()).values("id", "name")), format)


@project.command()
@takes("Project", "viewer")
@format_option()
def show(project: Project, format: str) -> None:
    """List a project's datasets and studies."""
    from annotations.models import Dataset, Study

    contents: dict[str, list] = {
        "datasets": list(Dataset.objects.filter(ready=True).order_by("pk").values("id", "name", "size")),
        "studies": list(Study.objects.order_by("pk").values("id", "name", "state", "simulated")),
    }
    if format == "json":
        output.print_json(contents)
        return
    for heading, records in contents.items():
        click.echo(f"\n{heading.capitalize()}")
        output.print_records(records, format)


@project.command()
@takes("Project", "owner")
@click.argument("username")
@click.argument("role", type=click.Choice(["owner", "researcher", "viewer", "reviewer", "none"]))
def member(project: Project, username: str, role: str) -> None:
    """Give a user a role in a project; none removes them."""
    from annotations.actions.projects import set_role

    set_role(project=project, username=username, role=None if role == "none" else role)


@project.command()
def demo() -> None:
    """Add the demo project, or finish it if that failed before."""
    start()
    from annotations.actions.accounts import first_user
    from annotations.demo import build_demo

    build_demo(first_user(), run_job=output.run_job)


@click.group()
def user() -> None:
    """Add users, and make sign-in links and API tokens."""
    start()


def sign_in_path(account: User) -> str:
    from django.urls import reverse

    from annotations.actions.accounts import issue_credential
    from annotations.models import Credential

    return reverse("sign-in-link", args=[issue_credential(user=account, kind=Credential.Kind.SIGN_IN)])


def _print_link(account: User, port: int) -> None:
    from django.conf import settings

    click.echo((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + sign_in_path(account))


def _account(username: str | None) -> User:
    from annotations.actions.accounts import find_user, first_user

    return find_user(username) if username else first_user()


_port_option = click.option("--port", default=8000, help="The server's port, if LAYMAKER_URL is not set.")


@user.command()
@click.argument("username")
@click.option("--operator", is_flag=True, help="Allow them to spend the server's Mechanical Turk balance.")
@_port_option
def add(username: str, operator: bool, port: int) -> None:
    """Add a user and print their one-time sign-in link."""
    from annotations.actions.accounts import create_user

    _print_link(create_user(username=username, is_operator=operator), port)


@user.command()
@click.argument("username", required=False)
@_port_option
def link(username: str | None, port: int) -> None:
    """Print a one-time sign-in link, by default for the first account."""
    _print_link(_account(username), port)


@user.command()
@click.argument("username", required=False)
def token(username: str | None) -> None:
    """Print a new API token, by default for the first account."""
    from annotations.actions.accounts import issue_credential
    from annotations.models import Credential

    click.echo(issue_credential(user=_account(username), kind=Credential.Kind.API))
