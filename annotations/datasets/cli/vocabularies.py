"""The commands that give the simplifier its words: named vocabularies, and a Project's own terms."""

from __future__ import annotations

from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    format_option,
    read_file,
    reading_options,
    setting_options,
    simplifier_language_option,
    takes,
    with_options,
)
from annotations.datasets.operations import ADD_TERMS, LANGUAGE, REMOVE_TERM
from annotations.operations import READ
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.datasets.term_files import TermTable
    from annotations.models import Project, Term
    from simplifier.vocabulary.stored import StoredLayer

_FORMATS = {
    "snomed": "A SNOMED CT RF2 release's folder. Give an extension together with the International edition.",
    "chv": "The Consumer Health Vocabulary's flat file.",
    "umls": "MRCONSO.RRF.",
    "obo": "An OBO ontology, such as hp.obo.",
    "simpmedlexsp": "SimpMedLexSp (Spanish).",
}
_PATH = click.Path(exists=True, path_type=Path)


@click.group()
def vocabulary() -> None:
    """Build vocabularies from files that you bring."""


def read_term_file(file: IO[bytes]) -> TermTable:
    """Read a table of terms, and name the rows that are left out on standard error."""
    from annotations.datasets.term_files import read_terms

    table = read_terms(read_file(file))
    for warning in table.warnings():
        click.echo(warning, err=True)
    return table


def _described(layer: StoredLayer) -> dict[str, object]:
    """Return what the commands print about one version of a vocabulary."""
    about = layer.about
    return {
        "name": layer.reference,
        "language": about["language"],
        "terms": about["terms"],
        "concepts": about["concepts"],
        "sources": [each["format"] for each in about["sources"]],
    }


@vocabulary.command()
@click.argument("name")
@with_options(*(click.option(f"--{kind}", type=_PATH, multiple=True, help=help) for kind, help in _FORMATS.items()))
@click.option("--table", type=FILE, multiple=True, help="Your own table of terms and replacements.")
@reading_options
@simplifier_language_option
@format_option()
def build(name: str, table: tuple[IO[bytes], ...], lang: str, format: str, **paths: tuple[Path, ...]) -> None:
    """Merge files into the next version of the vocabulary NAME. Each option can be repeated."""
    from simplifier.vocabulary.building import build_vocabulary

    files = [(kind, path) for kind in _FORMATS for path in paths[kind]]
    if not files and not table:
        raise InputError(f"Give at least one file, with --{', --'.join(_FORMATS)} or --table.")
    tables = [read_term_file(file) for file in table]
    warnings: list[str] = []
    with printing.progress_bar(transient=True) as progress:
        task = progress.add_task("Reading and merging", total=None)
        built = build_vocabulary(
            name,
            files,
            terms=[row for each in tables for row in each.terms],
            language=lang,
            on_labels=lambda count: progress.advance(task, count),
            warn=warnings.append,
        )
    for warning in warnings:
        click.echo(warning, err=True)
    described = _described(built)
    if format == "json":
        described["left_out"] = [{"file": each.name, **row} for each in tables for row in each.left_out]
    printing.print_record(described, format)


@vocabulary.command("list")
@format_option()
def list_vocabularies(format: str) -> None:
    """List every version of each vocabulary."""
    from simplifier.vocabulary.stored import checked_vocabularies

    sound, damaged = checked_vocabularies()
    printing.print_records([_described(layer) for layer in sound], format)
    if damaged:
        raise InputError(" ".join(map(str, damaged)))


@click.group()
def term() -> None:
    """Add and block terms for one project's runs."""


def _add(project: Project, terms: list[tuple[str, str]], settings: dict[str, str]) -> None:
    from annotations.datasets.actions.simplifying import add_terms

    for caution in add_terms(project=project, terms=terms, **settings):
        click.echo(caution, err=True)


@term.command()
@takes("Project", ADD_TERMS)
@click.argument("term")
@click.argument("replacement")
@setting_options(LANGUAGE)
def add(project: Project, term: str, replacement: str, settings: dict[str, str]) -> None:
    """Replace TERM with REPLACEMENT."""
    _add(project, [(term, replacement)], settings)


@term.command()
@takes("Project", ADD_TERMS)
@click.argument("term")
@setting_options(LANGUAGE)
def block(project: Project, term: str, settings: dict[str, str]) -> None:
    """Leave TERM alone."""
    _add(project, [(term, "")], settings)


@term.command("import")
@takes("Project", ADD_TERMS)
@click.argument("table", type=FILE)
@reading_options
@setting_options(LANGUAGE)
def import_terms(project: Project, table: IO[bytes], settings: dict[str, str]) -> None:
    """Add a table of terms and replacements."""
    _add(project, read_term_file(table).terms, settings)


@term.command("list")
@takes("Project", READ)
@format_option()
def list_terms(project: Project, format: str) -> None:
    """List the project's terms. A blocked one has no replacement."""
    from annotations.models import Term

    printing.print_records(list(Term.objects.values("id", "language", "term", "replacement")), format)


@term.command()
@takes("Term", REMOVE_TERM)
def remove(term: Term) -> None:
    """Remove one of the project's terms. `laymaker term list` has the IDs."""
    from annotations.datasets.actions.simplifying import remove_term

    remove_term(term)
