"""Options, input and access that the commands share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import reduce, wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from simplifier.config import LANGUAGES
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.files.datasets import DatasetFile
    from annotations.models import Project

Command = Callable[..., None]
FILE = click.File("rb")


class Money(click.ParamType):
    """Typed in dollars or pounds, and given in cents."""

    name = "amount"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (amount := re.fullmatch(r"[$£]?([0-9]{0,9}(?:\.[0-9]{1,2})?)", value)) or not amount[1]:
            self.fail(f"{value} is not an amount, such as 1.50.", param, ctx)
        return int(Decimal(amount[1]) * 100)


MONEY = Money()


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def format_option(*formats: str) -> Callable[[Command], Command]:
    formats = formats or ("table", "json")
    return click.option("--format", type=click.Choice(formats), default=formats[0], help="How to print the result.")


language_option = click.option("--lang", type=click.Choice(list(LANGUAGES)), default="en", help="The texts' language.")
column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=ROLE",
    help="Give a column a role: id, original, reference, system, note or ignore. Repeat for others.",
)
project_option = click.option("--project", type=int, help="The project to import into. Default: a new one.")


def read_file(file: IO[bytes]) -> tuple[str, bytes]:
    """The name for messages, and the contents."""
    from annotations.files.text import read_limited

    return click.format_filename(Path(file.name).name), read_limited(file)


def read_dataset_file(file: IO[bytes], columns: tuple[str, ...]) -> DatasetFile:
    from annotations.files.datasets import read_dataset

    if malformed := [each for each in columns if "=" not in each]:
        raise InputError(f"--column takes NAME=ROLE, not {malformed[0]}.")
    return read_dataset(*read_file(file), dict(each.rsplit("=", 1) for each in columns))


def start() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from laymaker_eval.home import start_django
    from simplifier.errors import UnavailableError

    try:
        start_django()
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error
    except (OperationalError, OSError) as error:
        raise UnavailableError(f"The data can't be opened; check LAYMAKER_HOME and DATABASE_URL. {error}") from error


@contextmanager
def row_of(model: str, pk: int, role: str) -> Iterator[Any]:
    """Commands act as the first account, with the roles that it has."""
    start()
    from django.apps import apps

    from annotations.access import access
    from annotations.actions.accounts import first_user
    from annotations.models import Role

    with access(first_user(), apps.get_model("annotations", model), pk, Role(role)) as row:
        yield row


def takes(model: str, role: str, *, exports: bool = False) -> Callable[[Command], Command]:
    """Add an ID argument, and call the command with that row, inside its Project's scope. Exports are logged."""

    def decorate(command: Command) -> Command:
        @click.argument("pk", metavar=f"{model.upper()}_ID", type=int)
        @wraps(command)
        def run(pk: int, **options: Any) -> None:
            with row_of(model, pk, role) as row:
                if exports:
                    from annotations.actions.audit import Event, audit

                    flags = [name for name, value in options.items() if value is True]
                    audit(Event.EXPORT, row, " ".join(["ran", click.get_current_context().command_path, *flags]))
                command(row, **options)

        return run

    return decorate


@contextmanager
def target_project(pk: int | None, *, name: str, role: str = "researcher", reuse: bool = False) -> Iterator[Project]:
    """The Project `pk`, or a new one that is removed again if the command's input turns out bad.

    With `reuse`, an earlier one of that name is taken, so that repeating the command changes nothing.
    """
    start()
    from annotations.access import projects_of
    from annotations.actions.accounts import first_user
    from annotations.actions.projects import create_project

    if reuse and pk is None:
        pk = projects_of(first_user()).filter(name=name).values_list("pk", flat=True).first()
    is_new = pk is None
    with row_of("Project", create_project(owner=first_user(), name=name).pk if pk is None else pk, role) as project:
        try:
            yield project
        except InputError:
            if is_new:
                project.delete()
            raise
