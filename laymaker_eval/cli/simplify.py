"""The command that simplifies a file, with no project or database."""

import json
from dataclasses import asdict
from typing import IO, Any

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import FILE, format_option, read_file, reading_options
from laymaker_eval.cli.settings import config_from, own_term_options, system_options


@click.command()
@click.argument("file", type=FILE)
@reading_options
@own_term_options
@system_options
@click.option("--explain", is_flag=True, help="In JSON, give every candidate a score from the model. Slower.")
@format_option("text", "jsonl")
def simplify(file: IO[bytes], explain: bool, format: str, **settings: Any) -> None:
    """Replace the jargon in FILE (- for standard input), keeping its lines."""
    from annotations.files.text import read_lines
    from simplifier.baselines import make_rewriter
    from simplifier.facts import fact_changes

    config = config_from(**settings)
    lines = read_lines(read_file(file))
    with output.progress_bar(transient=True) as progress:
        task = progress.add_task("Loading", total=len(lines), start=False)
        rewriter = make_rewriter(config)
        progress.reset(task, description="Simplifying")
        for line in progress.track(lines, task_id=task):
            result = rewriter.simplify(line, explain=explain)
            if format == "jsonl":
                print(json.dumps(asdict(result) | {"flags": fact_changes(line, result.simplified, config.language)}))
            else:
                print(result.simplified)
