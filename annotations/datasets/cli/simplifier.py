"""The commands that run and tune the simplifier on files, and train its models, with no Project or database."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    Command,
    format_option,
    print_remarks,
    read_file,
    reading_options,
    setting_options,
    simplifier_language_option,
    with_options,
)
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.datasets.cli.vocabularies import read_term_file
from annotations.datasets.operations import (
    CHAT_SETTINGS,
    LANGUAGE,
    METHOD,
    MODEL,
    PROMPT,
    ROUNDS,
    SIMPLIFIER_SETTINGS,
    TOKEN_CAP,
    VOCABULARIES,
)
from simplifier.chat.rewriting import PROMPTS
from simplifier.config import BUILTIN, METHODS, Config
from simplifier.errors import InputError
from simplifier.metrics.display import format_score

if TYPE_CHECKING:
    from simplifier.edits import Simplification

_BAR_CHARACTERS = 40
_CHAT = "chat"
_FOR_A_FILE = {
    METHOD.name: replace(
        METHOD, help="Our simplifier (lexical), a baseline or a chat model.", choices={**METHODS, _CHAT: "Chat model"}
    ),
    MODEL.name: replace(MODEL, help=f"{MODEL.help} For chat, the name that the endpoint knows it by."),
    PROMPT.name: replace(
        PROMPT, help=f"For prompt and chat. {{text}} stands for the original. Chat also takes {', '.join(PROMPTS)}."
    ),
    TOKEN_CAP.name: replace(TOKEN_CAP, when_unset="none"),
}
"""The Settings that differ for `simplify`, which alone has the method chat. A stored Dataset has `laymaker chat`."""


def take_simplifier_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Remove the simplifier's Settings from a command's `settings`, and return them.

    A model's path is made absolute, because it must mean the same to a worker that runs in another folder.
    """
    taken = {each.name: settings.pop(each.name) for each in SIMPLIFIER_SETTINGS if each.name in settings}
    if taken.get("model") and Path(taken["model"]).exists():
        taken["model"] = str(Path(taken["model"]).resolve())
    return taken


_own_term_options = with_options(
    click.option("--terms", type=FILE, help="A table of your own terms and replacements."),
    click.option("--block", "blocked", multiple=True, metavar="TERM", help="Leave this term alone. Repeat for more."),
)


def _config(settings: dict[str, Any], terms: IO[bytes] | None, blocked: Sequence[str]) -> Config:
    """Return the Config for a command that has no Project, and so takes its own terms from its options."""
    language = settings.pop("language", LANGUAGE.default)
    chosen = take_simplifier_settings(settings)
    if language == "en" and chosen.get("method", METHOD.default) == "lexical" and not chosen.get("model"):
        chosen["model"] = os.environ.get("LAYMAKER_MODEL", "")
    return Config(language=language, terms=read_term_file(terms).terms if terms else (), blocked=blocked, **chosen)


@click.command()
@click.argument("file", type=FILE)
@reading_options
@setting_options(LANGUAGE, *(_FOR_A_FILE.get(each.name, each) for each in (*SIMPLIFIER_SETTINGS, *CHAT_SETTINGS)))
@_own_term_options
@click.option("--whole", is_flag=True, help="Take the file as one text, and not each of its lines.")
@click.option("--cleared", is_flag=True, help="For chat: the texts may leave this machine for the endpoint.")
@click.option(
    "--replies",
    type=click.Path(dir_okay=False, path_type=Path),
    help="For chat: keep each reply in this file, so that repeating the command sends only what is left.",
)
@click.option("--explain", is_flag=True, help="In JSON, give every candidate a score from the model. Slower.")
@format_option("text", "jsonl", "html")
def simplify(
    file: IO[bytes],
    settings: dict[str, Any],
    terms: IO[bytes] | None,
    blocked: tuple[str, ...],
    whole: bool,
    cleared: bool,
    replies: Path | None,
    explain: bool,
    format: str,
) -> None:
    """Replace the jargon in FILE (- for standard input), keeping its lines."""
    from simplifier.facts import fact_changes
    from simplifier.reading_view import render_reading_view
    from simplifier.vocabulary.own import cautions

    chat_only = {each.name for each in CHAT_SETTINGS}
    if settings.get(METHOD.name) == _CHAT:
        from annotations.datasets.cli.chat import rewrite_with_chat

        del settings[METHOD.name]
        others = settings.keys() - chat_only - {LANGUAGE.name, MODEL.name, PROMPT.name}
        if others or terms or blocked or explain or format == "html":
            raise InputError("The method chat takes none of our simplifier's settings or terms, and has no HTML.")
        texts = _texts_in(file, whole)
        rewrite_with_chat(texts, format=format, whole=whole, cleared=cleared, replies_file=replies, **settings)
        return
    if given := sorted(chat_only & settings.keys()) or (["replies"] if replies else []):
        raise InputError(f"--{given[0].replace('_', '-')} is only for --method chat.")
    config = _config(settings, terms, blocked)
    lines = _texts_in(file, whole)
    if config.terms and config.method == "lexical" and BUILTIN in config.vocabularies:
        for caution in cautions(config.terms, config.blocked, config.language):
            click.echo(caution, err=True)
    result, by_line = _simplified(lines, config, explain)
    if format == "html":
        sys.stdout.buffer.write(render_reading_view(result, config).encode())  # The page says that it is UTF-8.
    elif format == "jsonl":
        for line in [result] if whole else by_line:
            flags = fact_changes(line.original, line.without_insertions(), config.language)
            print(json.dumps(asdict(line) | {"flags": flags}))
    else:
        print(result.simplified)


def _texts_in(file: IO[bytes], whole: bool) -> list[str]:
    """Return each line of a file or, if it is taken `whole`, its one text."""
    from annotations.files.text import read_lines

    lines = read_lines(read_file(file))
    return ["\n".join(lines)] if whole else lines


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


@click.command(cls=DatasetCommand)
@takes_dataset
@setting_options(LANGUAGE, MODEL, VOCABULARIES, ROUNDS)
@_own_term_options
@format_option()
def tune(
    source: DatasetPaths, settings: dict[str, Any], terms: IO[bytes] | None, blocked: tuple[str, ...], format: str
) -> None:
    """Choose α by SARI on a development TABLE with references."""
    from simplifier import tuning
    from simplifier.lexical import Simplifier

    file = source.read()
    rows = [row for row in zip(file.originals, file.references_by_sentence(), strict=True) if row[1]]
    if not rows:
        raise InputError("The column REFERENCE is missing or blank, and SARI needs references.")
    config = _config(settings, terms, blocked).for_tuning()
    print_remarks()
    with printing.progress_bar(transient=True) as progress:
        task = progress.add_task("Loading", total=len(rows), start=False)
        simplifier = Simplifier(config)
        progress.reset(task, description="Tuning")
        grids = (tuning.grid_counts(simplifier, *row) for row in progress.track(rows, task_id=task))
        tuned = tuning.curve(tuning.total(grids))
    if format == "json":
        printing.print_json(tuned)
        return
    saris = [point["sari"] for point in tuned["curve"]]
    points = [
        (
            f"{point['alpha']:.2f}",
            _bar(point["sari"], saris),
            format_score(point["sari"]),
            point["changed"],
            point["edits"],
        )
        for point in tuned["curve"]
    ]
    printing.print_table(("Alpha", "Curve", "SARI", "Changed", "Edits"), points, text_columns=2)
    click.echo(f"\nBest: --alpha {tuned['alpha']} (SARI {tuned['sari']:.2f}). Near-ties go to the fewest edits.")


def _bar(value: float, values: Sequence[float]) -> str:
    """Return a bar of one character for the least of `values`, and of full length for the greatest."""
    share = (value - min(values)) / (max(values) - min(values) or 1)
    return "█" * (1 + round((_BAR_CHARACTERS - 1) * share))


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
@simplifier_language_option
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
@simplifier_language_option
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
