"""Parallel corpora that are kept in a project and reviewed."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import format_option, project_option, start, takes, target_project
from annotations.review.cli import printing as cli_printing
from laymaker_eval.cli.align import aligner_options, read_corpus
from laymaker_eval.cli.settings import given
from simplifier.alignment.settings import Settings
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from annotations.models import Project
    from annotations.models.corpora import Corpus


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
    from annotations.actions.corpora.importing import import_corpus
    from annotations.corpora.queries import describe_corpus, job_of

    with target_project(project, name=files.name) as target:
        made = import_corpus(project=target, name=name, files=files, settings=settings)
        if not background:
            printing.run_job(job_of(made))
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
    from annotations.corpora.exports import export_pairs

    sys.stdout.buffer.writelines(export_pairs(corpus, format, unreviewed=unreviewed))


@corpus.command()
@takes("Corpus", "researcher")
@format_option()
def dataset(corpus: Corpus, format: str) -> None:
    """Make the accepted pairs a dataset, for scoring, training or a study."""
    from annotations.actions.corpora.datasets import dataset_from_corpus

    made = dataset_from_corpus(corpus)
    printing.print_record({"id": made.pk, "name": made.name, "sentences": made.size}, format)


@corpus.command()
@takes("Corpus", "researcher")
def delete(corpus: Corpus) -> None:
    """Delete a corpus that has no reviews."""
    from annotations.actions.corpora.importing import delete_corpus

    delete_corpus(corpus)
