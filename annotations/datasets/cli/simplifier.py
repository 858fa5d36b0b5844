"""The command that simplifies a file, with no project or database."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import FILE, format_option, read_file, reading_options
from laymaker_eval.cli.settings import config_from, own_term_options, system_options
from simplifier.config import BUILTIN, Config

if TYPE_CHECKING:
    from simplifier.edits import Simplification


@click.command()
@click.argument("file", type=FILE)
@reading_options
@own_term_options
@system_options
@click.option("--explain", is_flag=True, help="In JSON, give every candidate a score from the model. Slower.")
@format_option("text", "jsonl", "html")
def simplify(file: IO[bytes], explain: bool, format: str, **settings: Any) -> None:
    """Replace the jargon in FILE (- for standard input), keeping its lines."""
    from annotations.files.text import read_lines
    from simplifier.facts import fact_changes
    from simplifier.reading_view import render_reading_view
    from simplifier.vocabulary.own import cautions

    config = config_from(**settings)
    lines = read_lines(read_file(file))
    if config.terms and config.method == "lexical" and BUILTIN in config.vocabularies:
        for caution in cautions(config.terms, config.blocked, config.language):
            click.echo(caution, err=True)
    whole, by_line = _simplified(lines, config, explain)
    if format == "html":
        sys.stdout.buffer.write(render_reading_view(whole, config).encode())  # The page says that it is UTF-8.
    elif format == "jsonl":
        for line in by_line:
            flags = fact_changes(line.original, line.without_insertions(), config.language)
            print(json.dumps(asdict(line) | {"flags": flags}))
    else:
        print(whole.simplified)


def _simplified(lines: list[str], config: Config, explain: bool) -> tuple[Simplification, list[Simplification]]:
    """Return the result for the whole file, and for each line.

    Our simplifier reads the lines as one document. A baseline knows nothing of documents, and takes each line alone.
    """
    from simplifier import edits
    from simplifier.baselines import make_rewriter
    from simplifier.lexical import Simplifier

    text = "\n".join(lines)
    with printing.progress_bar(transient=True) as progress:
        task = progress.add_task("Loading", total=len(lines), start=False)
        rewriter = make_rewriter(config)
        if isinstance(rewriter, Simplifier):
            progress.reset(task, description="Simplifying characters", total=len(text))
            whole = rewriter.simplify(text, explain=explain, on_progress=lambda n: progress.update(task, completed=n))
            return whole, edits.by_line(whole)
        progress.reset(task, description="Simplifying lines")
        by_line = [rewriter.simplify(line, explain=explain) for line in progress.track(lines, task_id=task)]
    return edits.Simplification(text, "\n".join(each.simplified for each in by_line), []), by_line
