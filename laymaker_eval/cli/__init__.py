"""The `laymaker` command. Commands import what they need when they run, so that --help answers at once."""

import sys

import click

from annotations.chat.cli import chat
from annotations.core import cli
from annotations.corpora import cli as corpora_cli
from annotations.crowds import cli as crowds_cli
from annotations.datasets.cli import checks as cli_checks
from annotations.datasets.cli import simplifier as cli_simplifier
from annotations.datasets.cli import stored as cli_stored
from annotations.datasets.cli import vocabularies
from annotations.jobs import cli as jobs_cli
from annotations.languages.cli import strings
from annotations.predictions.cli import model_draft, model_judge
from annotations.projects import cli as projects_cli
from annotations.reports import cli as reports_cli
from annotations.results.cli import analyse, files
from annotations.results.cli import stored as results_cli
from annotations.review.cli import review
from annotations.studies import cli as studies_cli
from laymaker_eval.cli import server as cli_server
from simplifier.errors import InputError, LaymakerError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110})
@click.version_option(package_name="laymaker-eval")
def laymaker() -> None:
    """Simplify medical text, have people judge it, and report Simplification Gain."""
    cli.check_environment()


@laymaker.result_callback()
def _after_command(result: None) -> None:
    cli.print_remarks()
    cli.finish()


for command in (
    cli_server.serve,
    cli_server.worker,
    cli_server.backup,
    cli_server.restore,
    cli_simplifier.simplify,
    files.score,
    files.gain,
    analyse.analyse,
    files.plan,
    cli_checks.check,
    reports_cli.scorecard,
    cli_simplifier.tune,
    corpora_cli.align,
    cli_simplifier.train,
    vocabularies.vocabulary,
    vocabularies.term,
    strings,
    projects_cli.project,
    projects_cli.user,
    cli_stored.dataset,
    chat,
    jobs_cli.job,
    review,
    corpora_cli.corpus,
    studies_cli.study,
    model_judge,
    model_draft,
    crowds_cli.crowd,
    crowds_cli.link,
    crowds_cli.judgements,
    crowds_cli.workers,
):
    laymaker.add_command(command)
for command in (*results_cli.STUDY_COMMANDS, *reports_cli.STUDY_COMMANDS):
    studies_cli.study.add_command(command)
for command in results_cli.WORKER_COMMANDS:
    crowds_cli.workers.add_command(command)
cli.refuse_in_arguments(laymaker)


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
    except UnicodeEncodeError as error:
        if not cli.is_undecodable(error.object):
            raise
        _fail("A name or an answer that you gave is not valid UTF-8. Rename the file, or type it in UTF-8.", 2)
    except Exception as error:
        # Damage deep in a large database shows only when a command reads that part.
        from annotations.core.startup import DamagedDatabase, is_damage

        if not is_damage(error):
            raise
        _fail(str(DamagedDatabase("some of its rows can't be read")), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"laymaker: {' '.join(message.split())}", err=True)
    sys.exit(status)
