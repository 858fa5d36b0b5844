"""`laymaker align`, which works on files alone, with no project or database.

Parallel corpora that are kept in a project and reviewed.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    current_reading,
    format_option,
    given,
    language_option,
    project_option,
    read_file,
    reading_options,
    start,
    takes,
    with_options,
)
from annotations.jobs import cli
from annotations.projects.cli import target_project
from annotations.review import printing as cli_printing
from simplifier.alignment.settings import DEFAULT_ENCODER, METHODS, ROWS, THRESHOLDS, UNITS, Settings
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from annotations.corpora.files import CorpusFiles
    from annotations.models import Project
    from annotations.models.corpora import Corpus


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


@click.group()
def corpus() -> None:
    """Align professional and lay documents, and have clinicians review the links."""


@corpus.command("import")
@aligner_options
@project_option
@click.option("--name", default="", help="Default: the folder's or the file's.")
@click.option("--background", is_flag=True, help="Leave the aligning to the server's worker.")
@format_option()
def import_documents(
    folder: Path, lang: str, rows: str, project: int | None, name: str, background: bool, format: str, **chosen: Any
) -> None:
    """Import and align FOLDER, or a zip or a table."""
    if Path(chosen["model"]).exists():  # The server's worker runs in another folder.
        chosen["model"] = str(Path(chosen["model"]).resolve())
    settings, files = Settings(language=lang, **chosen), read_corpus(folder, rows)
    start()
    from annotations.corpora.actions import import_corpus
    from annotations.corpora.queries import describe_corpus, job_of

    with target_project(project, name=files.name) as target:
        made = import_corpus(project=target, name=name, files=files, settings=settings)
        if not background:
            cli.run_job(job_of(made))
        printing.print_record(describe_corpus(made), format)


@corpus.command("list")
@takes("Project", "viewer")
@format_option()
def list_corpora(project: Project, format: str) -> None:
    """List a project's corpora."""
    from annotations.corpora.queries import describe_corpus, project_corpora

    printing.print_records([describe_corpus(each) for each in project_corpora()], format)


@corpus.command()
@takes("Corpus", "viewer")
@format_option()
def show(corpus: Corpus, format: str) -> None:
    """Print the statistics of each source and side, and the state of the review."""
    from annotations.corpora.queries import corpus_summary, describe_corpus, statistics_rows

    summary = corpus_summary(corpus)
    if format == "json":
        printing.print_json(summary)
        return
    counts = {"links": summary["total"]["links"], **summary["total"]["flags"], "left out": len(summary["left_out"])}
    printing.print_record(describe_corpus(corpus) | counts, format)
    header = ("Source", "Side", "Texts", "Words", "Sentences a text", "Words a sentence", summary["readability"])
    columns = ("name", "side", "texts", "words", "sentences_per_text", "words_per_sentence")
    rows = ([*(row[name] for name in columns), format_score(row["readability"])] for row in statistics_rows(summary))
    printing.print_table(header, rows, text_columns=2)
    if summary["review"]:
        click.echo("\nReview")
        cli_printing.print_progress(summary["review"])


@corpus.command()
@takes("Corpus", "researcher")
@click.option("--size", type=int, help="How many links to draw. Default: 100.")
@click.option("--seed", default=0, help="The same seed draws the same links.")
@click.option("--collection", "collections", multiple=True, help="A source to draw from. Default: all, equally.")
@click.option("--min-score", default=0.0, help="The lowest score to draw.")
@click.option("--max-score", default=1.0, help="The highest score to draw.")
@click.option("--unflagged", is_flag=True, help="Leave out flagged links.")
@format_option()
def batch(corpus: Corpus, format: str, **settings: Any) -> None:
    """Draw links for review. `laymaker review invite` lets people into their queue."""
    from annotations.corpora.actions import draw_batch
    from annotations.corpora.queries import describe_batch

    printing.print_record(describe_batch(draw_batch(corpus, **given(settings))), format)


@corpus.command()
@takes("Corpus", "viewer", exports=True)
@click.option("--unreviewed", is_flag=True, help="Every link that the aligner made, whatever the reviewers said.")
@format_option("tsv", "jsonl")
def export(corpus: Corpus, unreviewed: bool, format: str) -> None:
    """Print the accepted pairs, as aligned.tsv or with their provenance."""
    from annotations.corpora.queries import export_pairs

    sys.stdout.buffer.writelines(export_pairs(corpus, format, unreviewed=unreviewed))


@corpus.command()
@takes("Corpus", "researcher")
@format_option()
def dataset(corpus: Corpus, format: str) -> None:
    """Make the accepted pairs a dataset, for scoring, training or a study."""
    from annotations.corpora.actions import dataset_from_corpus

    made = dataset_from_corpus(corpus)
    printing.print_record({"id": made.pk, "name": made.name, "sentences": made.size}, format)


@corpus.command()
@takes("Corpus", "researcher")
def delete(corpus: Corpus) -> None:
    """Delete a corpus that has no reviews."""
    from annotations.corpora.actions import delete_corpus

    delete_corpus(corpus)
