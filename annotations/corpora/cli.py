"""The `corpus` commands, and `align`, which works on files alone, with no Project or database."""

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
    project_option,
    read_file,
    reading_options,
    setting_options,
    start,
    takes,
)
from annotations.corpora.operations import (
    ALIGNER_SETTINGS,
    DELETE_CORPUS,
    DRAW_BATCH,
    IMPORT_CORPUS,
    MAKE_DATASET,
    TABLE_ROWS,
)
from annotations.jobs.cli import run_job
from annotations.operations import READ
from annotations.projects.cli import target_project
from annotations.review.printing import print_progress
from simplifier.alignment.settings import Settings
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from annotations.corpora.files import CorpusFiles
    from annotations.models import Project
    from annotations.models.corpora import Corpus
    from simplifier.alignment.records import FoundLink


_folder_argument = click.argument("folder", type=click.Path(exists=True, path_type=Path))


def _read_corpus(path: Path, rows: str) -> CorpusFiles:
    """Return the documents of a folder, a zip or a table, and say on standard error which files were left out."""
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
@_folder_argument
@setting_options(*ALIGNER_SETTINGS, TABLE_ROWS)
@reading_options
@format_option("table", "jsonl")
def align(folder: Path, settings: dict[str, Any], format: str) -> None:
    """Link the sentences of source/X.src and target/X.trg in FOLDER, or in a zip or a table."""
    from simplifier.alignment.aligner import Aligner
    from simplifier.alignment.records import link_records

    rows = settings.pop("rows", TABLE_ROWS.default)
    chosen, files = Settings(**settings), _read_corpus(folder, rows)
    documents = (each.split(chosen.language, presplit=chosen.presplit) for each in files.pairs())
    with printing.progress_bar(transient=True) as progress:
        for document, links in progress.track(Aligner(chosen).align_all(documents), files.size, description="Aligning"):
            records = list(link_records(document, links, chosen))
            if format == "table":
                _print_links(f"{document.name} ({document.collection})", records)
            else:
                for record in records:
                    print(json.dumps(record))


def _print_links(heading: str, records: list[FoundLink]) -> None:
    print(f"{heading}: {len(records)} {'link' if len(records) == 1 else 'links'}")
    for each in records:
        print(f"  {each['score']:.2f}  {', '.join(each['flags'])}".rstrip())
        print(f"      source {'+'.join(map(str, each['source'])):6} {each['source_text']}")
        print(f"      target {'+'.join(map(str, each['target'])):6} {each['target_text']}")


@click.group()
def corpus() -> None:
    """Align professional and lay documents, and have clinicians review the links."""


@corpus.command("import")
@_folder_argument
@setting_options(*IMPORT_CORPUS.settings)
@reading_options
@project_option
@click.option("--background", is_flag=True, help="Leave the aligning to the server's worker.")
@format_option()
def import_documents(
    folder: Path, settings: dict[str, Any], project: int | None, background: bool, format: str
) -> None:
    """Import and align FOLDER, or a zip or a table."""
    if "model" in settings and Path(settings["model"]).exists():  # The server's worker runs in another folder.
        settings["model"] = str(Path(settings["model"]).resolve())
    name, rows = settings.pop("name", ""), settings.pop("rows", TABLE_ROWS.default)
    chosen, files = Settings(**settings), _read_corpus(folder, rows)
    start()
    from annotations.corpora.actions import import_corpus
    from annotations.corpora.queries import describe_corpus, job_of

    with target_project(project, name=files.name, operation=IMPORT_CORPUS) as target:
        made = import_corpus(project=target, name=name, files=files, settings=chosen)
        if not background:
            run_job(job_of(made))
        printing.print_record(describe_corpus(made), format)


@corpus.command("list")
@takes("Project", READ)
@format_option()
def list_corpora(project: Project, format: str) -> None:
    """List a project's corpora."""
    from annotations.corpora.queries import describe_corpus, project_corpora

    printing.print_records([describe_corpus(each) for each in project_corpora()], format)


@corpus.command()
@takes("Corpus", READ)
@format_option()
def show(corpus: Corpus, format: str) -> None:
    """Print the statistics of each source and side, and the state of the review."""
    from annotations.corpora.queries import corpus_summary, describe_corpus, statistics_rows

    summary = corpus_summary(corpus)
    if format == "json":
        printing.print_json(summary)
        return
    counts = {"links": summary["total"]["links"], **summary["total"]["flags"], "left out": len(summary["left_out"])}
    printing.print_record({**describe_corpus(corpus), **counts}, format)
    header = ("Source", "Side", "Texts", "Words", "Sentences a text", "Words a sentence", summary["readability"])
    rows = (
        [
            row.name,
            row.side,
            row.texts,
            row.words,
            row.sentences_per_text,
            row.words_per_sentence,
            format_score(row.readability),
        ]
        for row in statistics_rows(summary)
    )
    printing.print_table(header, rows, text_columns=2)
    if summary["review"]:
        click.echo("\nReview")
        print_progress(summary["review"])


@corpus.command()
@takes("Corpus", DRAW_BATCH)
@setting_options(*DRAW_BATCH.settings)
@format_option()
def batch(corpus: Corpus, settings: dict[str, Any], format: str) -> None:
    """Draw links for review. `laymaker review invite` lets people into their queue."""
    from annotations.corpora.actions import draw_batch
    from annotations.corpora.queries import describe_batch

    printing.print_record(describe_batch(draw_batch(corpus, **settings)), format)


@corpus.command()
@takes("Corpus", READ, exports=True)
@click.option("--unreviewed", is_flag=True, help="Every link that the aligner made, whatever the reviewers said.")
@format_option("tsv", "jsonl")
def export(corpus: Corpus, unreviewed: bool, format: str) -> None:
    """Print the accepted pairs, as aligned.tsv or with their provenance."""
    from annotations.corpora.queries import export_pairs

    sys.stdout.buffer.writelines(export_pairs(corpus, format, unreviewed=unreviewed))


@corpus.command()
@takes("Corpus", MAKE_DATASET)
@format_option()
def dataset(corpus: Corpus, format: str) -> None:
    """Make the accepted pairs a dataset, for scoring, training or a study."""
    from annotations.corpora.actions import dataset_from_corpus

    made = dataset_from_corpus(corpus)
    printing.print_record({"id": made.pk, "name": made.name, "sentences": made.size}, format)


@corpus.command()
@takes("Corpus", DELETE_CORPUS)
def delete(corpus: Corpus) -> None:
    """Delete a corpus that has no reviews."""
    from annotations.corpora.actions import delete_corpus

    delete_corpus(corpus)
