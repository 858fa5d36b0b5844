"""The `laymaker` command. Commands import what they need when they run, so that --help answers at once."""

import sys

import click

from laymaker_eval.cli import (
    align,
    analysis,
    backups,
    common,
    corpora,
    crowd,
    datasets,
    files,
    planner,
    projects,
    review,
    routes,
    serve,
    simplify,
    train,
    vocabularies,
    workers,
)
from simplifier.errors import InputError, LaymakerError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110})
@click.version_option(package_name="laymaker-eval")
def laymaker() -> None:
    """Simplify medical text, have people judge it, and report Simplification Gain."""


@laymaker.result_callback()
def _after_command(result: None) -> None:
    common.print_remarks()
    common.finish()


for command in (
    serve.serve,
    serve.worker,
    backups.backup,
    backups.restore,
    simplify.simplify,
    files.score,
    files.gain,
    planner.plan,
    files.check,
    files.tune,
    align.align,
    train.train,
    vocabularies.vocabulary,
    vocabularies.term,
    projects.project,
    projects.user,
    datasets.dataset,
    datasets.job,
    review.review,
    corpora.corpus,
    analysis.study,  # With the commands that this module adds to it.
    crowd.crowd,
    routes.link,
    routes.judgements,
    workers.workers,
):
    laymaker.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        laymaker(prog_name="laymaker", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except LaymakerError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except click.Abort:
        sys.exit(130)


def _fail(message: str, status: int) -> None:
    click.echo(f"laymaker: {' '.join(message.split())}", err=True)
    sys.exit(status)
