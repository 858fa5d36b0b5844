"""The commands that train a language model or a baseline."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from annotations.core import printing
from annotations.core.cli import Command, format_option, language_option, print_remarks, with_options
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from simplifier.errors import InputError

_texts_argument = click.argument("texts", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
_name_option = click.option("--name", required=True, help="What --model will call it.")


def _schedule_options(base: str, epochs: int, learning_rate: float) -> Callable[[Command], Command]:
    """Return the options of a command that fine-tunes a model, with these defaults."""
    count = click.IntRange(1)
    return with_options(
        click.option("--base", default=base, help="The Hugging Face model or folder to start from."),
        click.option("--epochs", type=count, default=epochs),
        click.option("--max-steps", type=count, help="Stop after this many batches."),
        click.option("--batch-size", type=count, default=16),
        click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), default=learning_rate),
        click.option("--seed", type=click.IntRange(0, 2**31), default=0),
    )


@click.group()
def train() -> None:
    """Train a language model or a baseline. Repeat an interrupted command to resume it."""


@train.command()
@_texts_argument
@_name_option
@language_option
@format_option()
def trigram(texts: tuple[Path, ...], name: str, lang: str, format: str) -> None:
    """Build a trigram model from lay TEXTS: files or folders of .txt or .txt.gz."""
    from simplifier.training import read_sentences, train_trigram

    sentences = read_sentences(texts, lang)
    with printing.progress_bar(transient=True) as progress:
        counted = progress.track(sentences, description="Counting")
        about = train_trigram(name, counted, data=[click.format_filename(path.name) for path in texts])
    printing.print_record({"name": name, **about}, format)


@train.command("language-model")
@_texts_argument
@_name_option
@language_option
@_schedule_options("distilbert/distilgpt2", epochs=1, learning_rate=5e-5)
@format_option()
def language_model(texts: tuple[Path, ...], lang: str, **options: Any) -> None:
    """Fine-tune a causal model on lay TEXTS: files or folders of .txt or .txt.gz."""
    from simplifier.training import read_sentences

    _finetune(read_sentences(texts, lang), None, [click.format_filename(path.name) for path in texts], **options)


@train.command(cls=DatasetCommand)
@takes_dataset
@_name_option
@_schedule_options("google-t5/t5-small", epochs=3, learning_rate=3e-4)
@format_option()
def seq2seq(source: DatasetPaths, **options: Any) -> None:
    """Fine-tune an encoder-decoder on TABLE's originals and references, for --method nts."""
    file = source.read()
    pairs = [
        (original, reference)
        for original, references in zip(file.originals, file.references_by_sentence(), strict=True)
        for reference in references
    ]
    if not pairs:
        raise InputError("The column REFERENCE is missing or blank. Name the simple side with --column NAME=reference.")
    originals, references = zip(*pairs, strict=True)
    print_remarks()
    _finetune(originals, references, [file.name], **options)


def _finetune(
    texts: Sequence[str],
    targets: Sequence[str] | None,
    data: list[str],
    name: str,
    base: str,
    format: str,
    **schedule: Any,
) -> None:
    """Fine-tune `base` on `texts`, to write `targets` if there are any. `data` names the files that they came from."""
    from simplifier.backends.finetuning import Schedule
    from simplifier.training import train_neural

    with printing.progress_bar(transient=True) as progress:
        task = progress.add_task("Loading", total=None)

        def report(done: int, total: int, loss: float) -> None:
            progress.update(task, description=f"Training, loss {loss:.2f}", completed=done, total=total)
            if not progress.console.is_terminal and (done % 20 == 0 or done == total):
                click.echo(f"Step {done} of {total}, loss {loss:.2f}", err=True)

        about = train_neural(name, base, texts, targets, data=data, schedule=Schedule(**schedule), progress=report)
    printing.print_record({"name": name, **about}, format)
