"""Commands that work on a file alone, with no project or database."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import IO

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import FILE, column_option, format_option, language_option, read_dataset_file, read_file
from simplifier.config import Config
from simplifier.errors import InputError
from simplifier.metrics.display import format_score


@click.command()
@click.argument("file", type=FILE)
@language_option
@click.option("--model", default=Config.model, envvar="LAYMAKER_MODEL", help="A Hugging Face name or a folder.")
@click.option("--alpha", default=Config.alpha, help="The language model's weight against word frequency.")
@format_option("text", "jsonl")
def simplify(file: IO[bytes], lang: str, model: str, alpha: float, format: str) -> None:
    """Replace the jargon in each line of FILE (- for standard input)."""
    from annotations.files.text import read_lines
    from simplifier.lexical import Simplifier

    config = Config(model=model, alpha=alpha, language=lang)
    lines = read_lines(*read_file(file))
    simplifier = Simplifier(config)
    with output.progress_bar() as progress:
        for line in progress.track(lines, description="Simplifying"):
            result = simplifier.simplify(line)
            print(json.dumps(asdict(result)) if format == "jsonl" else result.simplified, flush=True)


@click.command()
@click.argument("table", type=FILE)
@column_option
@format_option()
def score(table: IO[bytes], columns: tuple[str, ...], format: str) -> None:
    """SARI and BLEU of each system in TABLE, beside the copy baseline."""
    from annotations.files.datasets import COPY_BASELINE
    from simplifier.metrics.automatic import score_system

    file = read_dataset_file(table, columns)
    references = file.references_by_sentence()
    if not any(references):
        raise InputError("The column REFERENCE is missing or blank, and SARI and BLEU need references.")
    outputs: dict[str, Sequence[str | None]] = {COPY_BASELINE: file.originals, **file.references, **file.systems}
    scores = {name: score_system(file.originals, texts, references) for name, texts in outputs.items()}
    if format == "json":
        output.print_json({"systems": scores})
        return
    output.print_table(
        ("System", "SARI", "BLEU", "Unchanged", "Missing"),
        (
            (name, format_score(each["sari"]), format_score(each["bleu"]), each["unchanged"], each["missing"])
            for name, each in scores.items()
        ),
    )


@click.command()
@click.argument("file", type=FILE)
@click.option("--judges", type=click.IntRange(1), default=7, help="Judgements that an unchanged sentence stands for.")
@format_option()
def gain(file: IO[bytes], judges: int, format: str) -> None:
    """Simplification Gain from a FILE of counts or of single judgements."""
    from annotations.files.gains import read_gains

    gains = read_gains(*read_file(file), judges)
    if format == "json":
        output.print_json(asdict(gains))
        return
    output.warn_if_simulated(gains.simulated)
    output.print_table(output.GAIN_HEADER, (output.gain_cells(name, each) for name, each in gains.systems.items()))
