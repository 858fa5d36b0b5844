"""What commands share: their options, opening the data, and access to a row as the first account.

Commands import Django and the features only when they run, so that `--help` answers at once.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from decimal import Decimal
from functools import reduce, wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.operations import ENCODING, SHEET, Operation, Setting, Type
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.files.text import InputFile, Reading


Command = Callable[..., None]
FILE = click.File("rb")
FILE_FORMATS = ("csv", "md", "tex")
_HAS_STARTED, _CHOICES, _READING = "laymaker.has_started", "laymaker.choices", "laymaker.reading"
_OUR_VARIABLES = ("LAYMAKER_", "DATABASE_URL", "CELERY_BROKER_URL")


class Money(click.ParamType):
    """An amount that is typed in dollars or pounds, and converted to cents."""

    name = "amount"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (amount := re.fullmatch(r"[$£]?([0-9]{0,9}(?:\.[0-9]{1,2})?)", value)) or not amount[1]:
            self.fail(f"{value} is not an amount, such as 1.50.", param, ctx)
        return int(Decimal(amount[1]) * 100)


MONEY = Money()


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine several of click’s decorators into one. `--help` lists them in this order."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def setting_options(*settings: Setting) -> Callable[[Command], Command]:
    """Add an option for each Setting, and call the command with `settings`, a dict of those that were given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*arguments: Any, **options: Any) -> None:
            chosen = {}
            for setting in settings:
                value, is_cleared = options.pop(setting.name), options.pop(f"no_{setting.name}", False)
                if value is not None and value != ():
                    if is_cleared:
                        raise InputError(f"Give either --{_option_name(setting)} or --no-{_option_name(setting)}.")
                    chosen[setting.name] = _value_of(setting, value)
                elif is_cleared:
                    chosen[setting.name] = setting.empty_value
            command(*arguments, settings=chosen, **options)

        return with_options(*(option for setting in settings for option in _options_for(setting)))(run)

    return decorate


def _option_name(setting: Setting) -> str:
    return setting.option or setting.name.replace("_", "-")


def _options_for(setting: Setting) -> Iterator[Callable[[Command], Command]]:
    name, help = _option_name(setting), setting.description
    if setting.type is Type.YES_NO:
        yield click.option(f"--{name}/--no-{name}", setting.name, default=None, required=setting.required, help=help)
        return
    yield click.option(
        f"--{name}",
        setting.name,
        type=_click_type(setting),
        multiple=setting.many,
        required=setting.required,
        metavar=setting.metavar,
        help=f"{help} Repeat for more." if setting.many else help,
    )
    if setting.clearable and setting.empty_value != "":  # A text is cleared by giving an empty one.
        yield click.option(f"--no-{name}", f"no_{setting.name}", is_flag=True, help=f"Remove an earlier --{name}.")


def _click_type(setting: Setting) -> click.ParamType:
    if setting.fixed_choices:
        return click.Choice(list(setting.fixed_choices))
    has_limits = setting.minimum is not None or setting.maximum is not None
    if setting.type is Type.INTEGER:
        return click.IntRange(setting.minimum, setting.maximum) if has_limits else click.INT
    if setting.type is Type.NUMBER:
        return click.FloatRange(setting.minimum, setting.maximum) if has_limits else click.FLOAT
    if setting.type is Type.DATE:
        return click.DateTime(["%Y-%m-%d"])
    return MONEY if setting.type is Type.MONEY else click.STRING


def _value_of(setting: Setting, value: Any) -> Any:
    """Return an option's value as the action takes it, within the limits that click has no type for."""
    values = list(value) if setting.many else [value]
    for each in values:
        if setting.max_length and len(each) > setting.max_length:
            raise InputError(f"--{_option_name(setting)} can have at most {setting.max_length:,} characters.")
        if setting.type is Type.MONEY and each < (setting.minimum or 0):
            raise InputError(f"--{_option_name(setting)} must be at least {(setting.minimum or 0) / 100:.2f}.")
    if setting.type is Type.DATE:
        return value.date()
    return values if setting.many else value


def format_option(*formats: str) -> Callable[[Command], Command]:
    """Return the option `--format`, whose default is the first of `formats`."""
    formats = formats or ("table", "json")
    return click.option("--format", type=click.Choice(formats), default=formats[0], help="How to print the result.")


def _language_code(ctx: click.Context, param: click.Parameter, value: str) -> str:
    from simplifier.languages import language_code

    try:
        return language_code(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


language_option = click.option(
    "--lang", default="en", metavar="CODE", callback=_language_code, help="The texts' language, such as fr or pt-BR."
)
simplifier_language_option = click.option(
    "--lang", type=click.Choice(list(LANGUAGES)), default="en", help="The texts' language."
)
project_option = click.option("--project", type=int, help="The project to import into. Default: a new one.")


def _keep_for_reading(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    """Keep an option’s value for `current_reading`, so that no command has to pass it on."""
    if value:
        ctx.meta.setdefault(_CHOICES, {})["layout" if param.name == "whole" else param.name] = value


_for_reading: dict[str, Any] = {"expose_value": False, "callback": _keep_for_reading}
reading_options = with_options(
    click.option("--encoding", help=ENCODING.description, **_for_reading),
    click.option("--sheet", help=SHEET.description, **_for_reading),
)
layout_options = with_options(
    click.option("--whole", flag_value="whole", help="Each text file is one whole text.", **_for_reading),
    click.option(
        "--layout",
        type=click.Choice(["header", "no-header", "lines", "whole"]),
        help="A table with or without a header, a text on each line, or in each file. Default: found out.",
        **_for_reading,
    ),
)


def current_reading() -> Reading:
    """Return the command's one Reading, in which its files leave their remarks."""
    from annotations.files.text import Reading

    meta = click.get_current_context().meta
    return meta.setdefault(_READING, Reading(**meta.get(_CHOICES, {})))


def read_file(file: IO[bytes]) -> InputFile:
    """Return an opened argument as an InputFile, to be read as the command’s options choose."""
    from annotations.files.text import InputFile

    return InputFile.read(click.format_filename(Path(file.name).name), file, current_reading())


def print_remarks() -> None:
    """Say how the command’s files were read. This comes last, because a command that fails prints one line only."""
    if reading := click.get_current_context().meta.get(_READING):
        for remark in reading.remarks.values():
            click.echo(remark, err=True)
        reading.remarks.clear()


def start(*, check_every_page: bool = False) -> None:
    """Open the data and, once for each command, erase what is due: no server may have been running to do it.

    A small database is always checked for damage. With `check_every_page` a large one is too, which takes a while.
    """
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from annotations.core.startup import check_database, start_django
    from simplifier.errors import UnavailableError

    try:
        start_django()
        if check_every_page:
            check_database(whatever_its_size=True)
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error
    except (OperationalError, OSError) as error:
        raise UnavailableError(f"The data can't be opened; check LAYMAKER_HOME and DATABASE_URL. {error}") from error
    context = click.get_current_context(silent=True)
    if context and _HAS_STARTED not in context.meta:
        from annotations.core.erasure import erase_expired

        context.meta[_HAS_STARTED] = True
        # Even if the command fails, when the log can hold the texts of an import that was taken back.
        context.find_root().call_on_close(_empty_log)
        with _erasing():
            erase_expired()


def finish() -> None:
    """After a command that opened the data, complete its own erasures and any that were interrupted."""
    if _HAS_STARTED not in click.get_current_context().meta:
        return
    from annotations.core.flushing import finish_flushing

    finish_deleting()
    with _erasing():
        if not finish_flushing():
            click.echo(
                "Erased text may still be readable in the database's files, because they are in use or the disk is too "
                "full to rewrite them. A running server, or the next command, removes it as soon as it can.",
                err=True,
            )


def finish_deleting() -> None:
    from annotations.core.erasure import purge_deleted_projects

    with _erasing():
        purge_deleted_projects()


def _empty_log() -> None:
    from annotations.core.flushing import empty_log

    with _erasing():
        empty_log()


@contextmanager
def _erasing() -> Iterator[None]:
    """Report an erasure that must wait, as on a full disk, without stopping a command such as `backup`."""
    from django.db import OperationalError

    try:
        yield
    except (OperationalError, OSError) as error:
        click.echo(f"An erasure that is due has to wait for the next command: {error}", err=True)


@contextmanager
def row_of(model: str, pk: int, operation: Operation) -> Iterator[Any]:
    """Open the data, and fetch a row of the named model if the first account’s Role allows the Operation."""
    start()
    from django.apps import apps

    from annotations.core.access import access, first_user

    with access(first_user(), apps.get_model("annotations", model), pk, operation.role) as row:
        yield row


def takes(model: str, operation: Operation, *, exports: bool | tuple[str, ...] = False) -> Callable[[Command], Command]:
    """Add an ID argument, and call the command with that row, inside its Project's scope.

    A command that `exports`, always or in the given formats, is entered in the audit log.
    """

    def decorate(command: Command) -> Command:
        @click.argument("pk", metavar=f"{model.upper()}_ID", type=int)
        @wraps(command)
        def run(pk: int, **options: Any) -> None:
            is_export = exports if isinstance(exports, bool) else options["format"] in exports
            with row_of(model, pk, operation) as row, _logged_export(row, options) if is_export else nullcontext():
                command(row, **options)

        return run

    return decorate


@contextmanager
def _logged_export(row: Any, options: dict[str, Any]) -> Iterator[None]:
    """Log an export before it begins, so that one which is cut short is logged too. One that is refused is not."""
    from annotations.core.audit import Event, audit

    flags = [name for name, value in options.items() if value is True]
    event = audit(Event.EXPORT, row, " ".join(["ran", click.get_current_context().command_path, *flags]))
    try:
        yield
    except InputError:
        event.delete()
        raise


def is_undecodable(text: str) -> bool:
    """Return whether Python could not decode some bytes of an argument or a variable as UTF-8."""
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
    """Refuse to run if one of the product’s environment variables is not valid UTF-8."""
    for name, value in os.environ.items():
        if name.startswith(_OUR_VARIABLES) and name != "LAYMAKER_HOME" and is_undecodable(value):
            raise InputError(f"The environment variable {name} is not valid UTF-8.")
