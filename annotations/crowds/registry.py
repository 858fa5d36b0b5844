"""The list of paying platforms, and what is known about each without Django.

A platform is a package. Its `__init__.py` has `LISTING`, a `Listing`, which the settings and `--help` read.
Its `platform.py` has `PLATFORM`, a `platforms.Platform`, which is imported only once Django has started.
"""

from dataclasses import dataclass
from importlib import import_module

import click

from annotations.operations import Setting
from annotations.studies.routes import WorkerRoute
from simplifier.errors import InputError

PACKAGES = [
    "annotations.crowds.prolific",
    "annotations.crowds.mturk",
]
"""One line for each platform. The first is the default."""


@dataclass(frozen=True)
class Variable:
    """An environment variable. Its value is in the Django setting PLATFORM_VARIABLES, under the same name."""

    name: str
    is_address: bool = False
    """Whether the server refuses to start unless it is blank or looks like https://host.example.org."""
    default: str = ""


@dataclass(frozen=True)
class Listing:
    """A platform's names, and what a user or an operator can set for it."""

    name: str
    """The value of `Recruitment.platform` and of `--platform`, of at most 20 characters."""
    label: str
    routes: tuple[WorkerRoute, ...]
    """The routes of its workers. One of them has the platform's own name."""
    terms: tuple[Setting, ...] = ()
    """What a quote takes beside the reward. Platforms that use the same name for a term must declare it alike."""
    variables: tuple[Variable, ...] = ()
    notice: str = ""
    """A warning for anyone who is about to use the platform."""
    rejection_grounds: tuple[str, ...] = ()
    """The categories that the platform sorts rejections into, if it does."""
    rejection_rule: str = ""
    """What the platform requires of a rejection, in a sentence for the owner."""
    worker_columns: tuple[str, ...] = ()
    """The folded headers under which other tools keep its workers' IDs, by which an import finds that column."""
    file_commands: tuple[click.Command, ...] = ()
    """The commands that it adds to `laymaker judgements`."""


def listings() -> dict[str, Listing]:
    """Return the Listing of every platform by its name."""
    found = [import_module(package).LISTING for package in PACKAGES]
    return {listing.name: listing for listing in found}


def package_of(name: str) -> str:
    """Return the package of the platform with this name, or refuse a name that none has."""
    packages = dict(zip(listings(), PACKAGES, strict=True))
    if name not in packages:
        raise InputError(f"The platform must be {' or '.join(packages)}.")
    return packages[name]
