"""Named vocabularies, and a project's own terms."""

from __future__ import annotations

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import FILE, format_option, language_option, read_file, takes, with_options
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Project, Term
    from simplifier.vocabulary.stored import StoredLayer

_FORMATS = {
    "snomed": "A SNOMED CT RF2 release's folder.",
    "chv": "The Consumer Health Vocabulary's flat file.",
    "umls": "MRCONSO.RRF.",
    "obo": "An OBO ontology, such as hp.obo.",
    "simpmedlexsp": "SimpMedLexSp (Spanish).",
}
_PATH = click.Path(exists=True, path_type=Path)


@click.group()
def vocabulary() -> None:
    """Build vocabularies from files that you bring."""


def _described(layer: StoredLayer) -> dict[str, Any]:
    counts = {key: layer.about[key] for key in ("language", "terms", "concepts")}
    return {"name": layer.reference, **counts, "sources": [each["format"] for each in layer.about["sources"]]}


@vocabulary.command()
@click.argument("name")
@with_options(*(click.option(f"--{kind}", type=_PATH, multiple=True, help=help) for kind, help in _FORMATS.items()))
@click.option("--table", type=FILE, multiple=True, help="Your own table of terms and replacements.")
@language_option
@format_option()
def build(name: str, table: tuple[IO[bytes], ...], lang: str, format: str, **paths: tuple[Path, ...]) -> None:
    """Merge files into the next version of the vocabulary NAME. Each option can be repeated."""
    from annotations.files.terms import read_terms
    from simplifier.vocabulary.building import build_vocabulary

    files = [(kind, path) for kind in _FORMATS for path in paths[kind]]
    if not files and not table:
        raise InputError(f"Give at least one file, with --{', --'.join(_FORMATS)} or --table.")
    terms = [row for file in table for row in read_terms(*read_file(file))]
    with output.progress_bar(transient=True) as progress:
        task = progress.add_task("Reading and merging", total=None)
        built = build_vocabulary(name, files, terms=terms, language=lang, on_labels=lambda n: progress.advance(task, n))
    output.print_record(_described(built), format)


@vocabulary.command("list")
@format_option()
def list_vocabularies(format: str) -> None:
    """List every version of each vocabulary."""
    from simplifier.vocabulary.stored import stored_vocabularies

    output.print_records([_described(layer) for layer in stored_vocabularies()], format)


@click.group()
def term() -> None:
    """Add and block terms for one project's runs."""


def _add(project: Project, lang: str, terms: list[tuple[str, str]]) -> None:
    from annotations.actions.terms import add_terms

    for caution in add_terms(project=project, language=lang, terms=terms):
        click.echo(caution, err=True)


@term.command()
@takes("Project", "researcher")
@click.argument("term")
@click.argument("replacement")
@language_option
def add(project: Project, term: str, replacement: str, lang: str) -> None:
    """Replace TERM with REPLACEMENT."""
    _add(project, lang, [(term, replacement)])


@term.command()
@takes("Project", "researcher")
@click.argument("term")
@language_option
def block(project: Project, term: str, lang: str) -> None:
    """Leave TERM alone."""
    _add(project, lang, [(term, "")])


@term.command("import")
@takes("Project", "researcher")
@click.argument("table", type=FILE)
@language_option
def import_terms(project: Project, table: IO[bytes], lang: str) -> None:
    """Add a table of terms and replacements."""
    from annotations.files.terms import read_terms

    _add(project, lang, read_terms(*read_file(table)))


@term.command("list")
@takes("Project", "viewer")
@format_option()
def list_terms(project: Project, format: str) -> None:
    """List the project's terms. A blocked one has no replacement."""
    from annotations.models import Term

    output.print_records(list(Term.objects.values("id", "language", "term", "replacement")), format)


@term.command()
@takes("Term", "researcher")
def remove(term: Term) -> None:
    """Remove one of them."""
    from annotations.actions.terms import remove_term

    remove_term(term)
