"""The options that choose a system's settings, for every command that runs one."""

import os
from pathlib import Path
from typing import IO, Any

import click

from annotations.core.cli import FILE, Command, language_option, with_options
from annotations.datasets.cli.vocabularies import read_term_file
from simplifier.config import BUILTIN, DEFAULT_ALPHA, DEFAULT_MODEL, METHODS, Config


def _absolute(context: click.Context, parameter: click.Parameter, model: str | None) -> str | None:
    """A recorded path must mean the same to a worker that runs in another folder."""
    return str(Path(model).resolve()) if model and Path(model).exists() else model


ranking_options = with_options(
    click.option(
        "--model",
        callback=_absolute,
        help=f"A Hugging Face name or folder, an ARPA file, or a name from `laymaker train`. Default: {DEFAULT_MODEL}.",
    ),
    click.option(
        "--vocabulary",
        "vocabularies",
        multiple=True,
        metavar="NAME[@VERSION]",
        help=f"Repeat for more, the most trusted first. Default: {BUILTIN}.",
    ),
    click.option("--max-rounds", type=int, help="How often to simplify the result again. Default: 5."),
)
system_options = with_options(
    click.option("--method", type=click.Choice(list(METHODS)), help="Default: lexical, our simplifier."),
    ranking_options,
    click.option("--alpha", type=float, help=f"The model's weight against word frequency. Default: {DEFAULT_ALPHA}."),
    click.option("--keep-term", is_flag=True, default=None, help="Write “heart attack (myocardial infarction)”."),
    click.option("--explain-inline", is_flag=True, default=None, help="Explain a term in the text, at its first use."),
    click.option("--prompt", help="For the method prompt. {text} stands for the original."),
)


def own_term_options(command: Command) -> Command:
    """For commands that have no project to take them from."""
    return with_options(
        language_option,
        click.option("--terms", type=FILE, help="A table of your own terms and replacements."),
        click.option(
            "--block", "blocked", multiple=True, metavar="TERM", help="Leave this term alone. Repeat for more."
        ),
    )(command)


def given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None and value != ()}


def config_from(lang: str, terms: IO[bytes] | None, **settings: Any) -> Config:
    if lang == "en" and settings.get("method") in (None, "lexical"):
        settings["model"] = settings["model"] or os.environ.get("LAYMAKER_MODEL")
    return Config(language=lang, terms=read_term_file(terms).terms if terms else (), **given(settings))
