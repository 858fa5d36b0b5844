"""The arguments by which a command is given a dataset: a table, a folder, documents, or files side by side."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import wraps
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import click

from annotations.core.cli import Command, current_reading, layout_options, reading_options, with_options
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.files.datasets import DatasetFile
    from annotations.files.file_sets import Part
    from annotations.files.grid import Table
    from annotations.files.roles import ColumnRole
    from annotations.files.text import InputFile

PATH = click.Path(exists=True, allow_dash=True, path_type=Path)
_TAKE_SEVERAL = ("--refs", "--system")

paths_argument = click.argument("paths", metavar="[TABLE]...", type=PATH, nargs=-1)
column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=ROLE",
    help="Give a column, by name or position, a role: id, document, original, reference, system, note or ignore.",
)
_orig_and_refs = with_options(
    click.option("--orig", type=PATH, help="In place of TABLE: a file of originals, or a folder of documents."),
    click.option("--refs", type=PATH, multiple=True, metavar="PATH...", help="With --orig: the references."),
)
_system_option = click.option(
    "--system", "systems", type=PATH, multiple=True, metavar="PATH...", help="With --orig: each system's outputs."
)


class DatasetCommand(click.Command):
    """A command whose --refs and --system each take several paths, as a shell's `*` gives them.

    An option of click's takes one value, so the option's name is repeated before each further path.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not any(each.partition("=")[0] == "--orig" for each in args):
            return super().parse_args(ctx, args)
        spread: list[str] = []
        option = None
        for each in args:
            if each.startswith("-") and each != "-":
                option = each.partition("=")[0]
            elif option in _TAKE_SEVERAL and spread[-1] != option:
                spread.append(option)
            spread.append(each)
        return super().parse_args(ctx, spread)


@dataclass(frozen=True)
class DatasetPaths:
    """The files that a command was given, and the roles that were chosen for their columns."""

    paths: tuple[Path, ...]
    columns: tuple[str, ...] = ()
    orig: Path | None = None
    refs: tuple[Path, ...] = ()
    systems: tuple[Path, ...] = ()

    @property
    def is_given(self) -> bool:
        return bool(self.paths or self.orig or self.refs or self.columns)

    def roles(self) -> dict[str, str]:
        """Return the role that --column gives to each column, by the column's name or position."""
        if malformed := [each for each in self.columns if "=" not in each]:
            raise InputError(f"--column takes NAME=ROLE, not {malformed[0]}.")
        return dict(each.rsplit("=", 1) for each in self.columns)

    def source(self) -> InputFile | Path:
        """Return the one folder, or the files as one."""
        from annotations.files.datasets import as_one_file

        if len(self.paths) == 1 and self.paths[0].is_dir():
            return self.paths[0]
        return as_one_file([_file_at(path) for path in self.paths])

    def table(self) -> Table:
        """Return the one table that the files make, before its columns have roles."""
        from annotations.files.datasets import read_dataset_table
        from annotations.files.file_sets import side_by_side
        from annotations.files.roles import ColumnRole

        if bool(self.paths) == bool(self.orig) or (self.paths and (self.refs or self.systems)):
            raise InputError("Give either TABLE, or --orig with any --refs and --system.")
        if self.orig:
            parts = [
                _part(self.orig, ColumnRole.ORIGINAL),
                *(_part(path, ColumnRole.REFERENCE) for path in self.refs),
                *(_part(path, ColumnRole.SYSTEM) for path in self.systems),
            ]
            return side_by_side(parts[0].path.name, parts)
        if len(self.paths) > 1 and all(path.is_dir() for path in self.paths):
            return side_by_side(f"{len(self.paths)} folders", [_part(path) for path in self.paths])
        return read_dataset_table(self.source(), current_reading())

    def read(self) -> DatasetFile:
        """Return the files' contents, under the chosen roles and the guessed ones."""
        from annotations.files.datasets import dataset_from

        roles = self.roles()
        return dataset_from(self.table(), current_reading(), roles)


def _file_at(path: Path) -> InputFile:
    from annotations.files.text import InputFile

    if str(path) == "-":
        return InputFile.read("<stdin>", sys.stdin.buffer, current_reading())
    return InputFile.at(path, current_reading())


def _part(path: Path, role: ColumnRole | None = None) -> Part:
    """Return a file or a folder as one column of a table."""
    from annotations.files.file_sets import Part, read_folder
    from annotations.files.folders import folder_files, folder_name

    parent = folder_name(path.absolute().parent)
    if not path.is_dir():
        file = _file_at(path)
        return Part(PurePosixPath(parent, file.name), file, role)
    name = folder_name(path)
    return Part(PurePosixPath(parent, name), read_folder(name, folder_files(path, current_reading(), name)), role)


def takes_dataset(command: Command, *, with_systems: bool = True) -> Command:
    """Add the arguments that name a dataset, and pass them on as `source`. Give the command `cls=DatasetCommand`."""
    path_options = [paths_argument, _orig_and_refs]
    if with_systems:
        path_options.append(_system_option)

    @with_options(*path_options)
    @with_options(column_option, layout_options, reading_options)
    @wraps(command)
    def run(
        paths: tuple[Path, ...], columns: tuple[str, ...], orig: Path | None, refs: tuple[Path, ...], **options: Any
    ) -> None:
        systems = options.pop("systems") if with_systems else ()
        command(source=DatasetPaths(paths, columns, orig, refs, systems), **options)

    return run
