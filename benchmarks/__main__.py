import sys
from importlib import import_module

import click

from benchmarks.report import Report
from tests.support import SHARED_DATA

NAMES = ["main-job", "simplifier", "crowd", "review", "statistics", "alignment", "faults", "waits", "speed", "peer"]


@click.command()
@click.argument("name", type=click.Choice(NAMES))
def main(name: str) -> None:
    if not SHARED_DATA.is_dir():
        raise click.UsageError(
            "The benchmarks need the public development data beside the checkout, in ../shared/data."
        )
    report = Report()
    import_module(f"benchmarks.{name.replace('-', '_')}").run(report)
    click.echo("\n".join(report.lines))
    sys.exit(1 if report.missed else 0)


main()
