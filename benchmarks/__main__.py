"""The command that runs one benchmark: the `run` of the module that has its name."""

import sys
from importlib import import_module
from types import ModuleType

import click

from benchmarks import speed
from benchmarks.report import Report
from tests.support import SHARED_DATA

NAMES = [
    "main-job",
    "simplifier",
    "crowd",
    "review",
    "facts",
    "statistics",
    "alignment",
    "faults",
    "waits",
    "speed",
    "peer",
    "chat",
    "designs",
    "assisted",
]


def load(name: str) -> ModuleType:
    """Import one benchmark and no other, since some load torch. `make lint` checks that each can be imported."""
    return import_module(f"benchmarks.{name.replace('-', '_')}")


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.option("--only", type=click.Choice(list(speed.PARTS)), multiple=True, help="A part of `speed`. Repeat for more.")
def main(name: str, only: tuple[str, ...]) -> None:
    """Run a benchmark, print its figures, and exit 1 if one misses its target."""
    if only and name != "speed":
        raise click.UsageError("Only `speed` has parts.")
    if not SHARED_DATA.is_dir():
        raise click.UsageError(
            "The benchmarks need the public development data beside the checkout, in ../shared/data."
        )
    report = Report()
    if only:
        for part in only:
            speed.PARTS[part](report)
    else:
        load(name).run(report)
    click.echo("\n".join(report.lines))
    sys.exit(1 if report.missed else 0)


if __name__ == "__main__":
    main()
