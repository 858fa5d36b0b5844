"""Refusing arguments and environment values whose bytes are not UTF-8.

Python keeps such bytes as lone surrogates, which open the right file but can't be stored or sent anywhere. So a path
may have them, and no other value may.
"""

import os
import re
from typing import Any

import click

from simplifier.errors import InputError

_OUR_VARIABLES = ("LAYMAKER_", "DATABASE_URL", "CELERY_BROKER_URL")


def is_undecodable(text: str) -> bool:
    return bool(re.search(r"[\ud800-\udfff]", text))


class _Text(click.ParamType):
    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if is_undecodable(text := str(value)):
            self.fail("it is not valid UTF-8. Set your terminal, or save your script, to UTF-8.", param, ctx)
        return text


def refuse_in_arguments(command: click.Command) -> None:
    """Have every text argument and option of a command, and of those under it, refuse an undecodable value."""
    for param in command.params:
        if param.type is click.STRING:
            param.type = _Text()
    if isinstance(command, click.Group):
        for each in command.commands.values():
            refuse_in_arguments(each)


def check_environment() -> None:
    for name, value in os.environ.items():
        if name.startswith(_OUR_VARIABLES) and name != "LAYMAKER_HOME" and is_undecodable(value):
            raise InputError(f"The environment variable {name} is not valid UTF-8.")
