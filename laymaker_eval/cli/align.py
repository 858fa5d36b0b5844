"""`laymaker align`, which works on files alone, with no project or database."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    current_reading,
    format_option,
    language_option,
    read_file,
    reading_options,
    with_options,
)
from simplifier.alignment.settings import DEFAULT_ENCODER, METHODS, ROWS, THRESHOLDS, UNITS, Settings

if TYPE_CHECKING:
    from annotations.corpora.files import CorpusFiles

aligner_options = with_options(
    click.argument("folder", type=click.Path(exists=True, path_type=Path)),
    language_option,
    click.option("--presplit", is_flag=True, help="Each line of a document is one sentence."),
    click.option("--method", type=click.Choice(list(METHODS)), default="learned", help="paper: the best cosine."),
    click.option("--unit", type=click.Choice(list(UNITS)), default="sentence", help="What to link."),
    click.option("--model", default=DEFAULT_ENCODER, help="A sentence-transformers name or folder."),
    click.option(
        "--threshold",
        type=float,
        help=f"The score to exceed. Default: {THRESHOLDS['learned']}, or for paper {THRESHOLDS['paper']}.",
    ),
    click.option("--rows", type=click.Choice(list(ROWS)), default="auto", help="What a table's rows are."),
    reading_options,
)


def read_corpus(path: Path, rows: str) -> CorpusFiles:
    from annotations.corpora.files import read_corpus_file, read_corpus_folder

    if path.is_dir():
        files = read_corpus_folder(path, current_reading())
    else:
        with path.open("rb") as file:
            files = read_corpus_file(read_file(file), rows)
    for line in files.left_out:
        click.echo(f"Left out: {line}", err=True)
    return files


@click.command()
@aligner_options
@format_option("table", "jsonl")
def align(folder: Path, lang: str, rows: str, format: str, **chosen: Any) -> None:
    """Link the sentences of source/X.src and target/X.trg in FOLDER, or in a zip or a table."""
    from simplifier.alignment.aligner import Aligner
    from simplifier.alignment.records import link_records

    settings, files = Settings(language=lang, **chosen), read_corpus(folder, rows)
    documents = (each.split(lang, presplit=settings.presplit) for each in files.pairs())
    with printing.progress_bar(transient=True) as progress:
        for document, links in progress.track(
            Aligner(settings).align_all(documents), files.size, description="Aligning"
        ):
            records = list(link_records(document, links, settings))
            if format == "table":
                _print_links(f"{document.name} ({document.collection})", records)
            else:
                for record in records:
                    print(json.dumps(record))


def _print_links(heading: str, records: list[dict[str, Any]]) -> None:
    print(f"{heading}: {len(records)} link{'s' * (len(records) != 1)}")
    for each in records:
        print(f"  {each['score']:.2f}  {', '.join(each['flags'])}".rstrip())
        for side in ("source", "target"):
            print(f"      {side} {'+'.join(map(str, each[side])):6} {each[f'{side}_text']}")
