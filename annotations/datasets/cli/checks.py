"""The commands that check whether rewrites keep their facts: `check` for a file, and two for a stored Dataset."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from annotations.core import printing
from annotations.core.cli import format_option, language_option, print_remarks, setting_options, takes
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, takes_dataset
from annotations.datasets.cli.stored import dataset
from annotations.datasets.operations import CHECK_FACTS, READ_FLAGS, UNFLAGGED_TOO
from annotations.jobs.cli import run_job
from simplifier.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from annotations.datasets.findings import CheckedOutput, Findings
    from annotations.models import Dataset

_format_option = format_option("table", "json", "jsonl", "csv")


@click.command(cls=DatasetCommand)
@takes_dataset
@language_option
@click.option(
    "--quick",
    is_flag=True,
    envvar="LAYMAKER_QUICK_CHECK",
    help="Use no model, and only compare the numbers, units, negations, doubts, sides and drugs.",
)
@click.option("--model", help="An entailment model's Hugging Face name or folder, in place of LAYMAKER_FACT_MODEL.")
@setting_options(UNFLAGGED_TOO)
@_format_option
def check(
    source: DatasetPaths, lang: str, quick: bool, model: str | None, settings: dict[str, bool], format: str
) -> None:
    """List the outputs in TABLE that may change a fact, the most suspect of each system first."""
    from annotations.datasets.findings import checked_output
    from simplifier.languages import Tool, require

    require(Tool.FACTS, lang)
    if model and click.get_current_context().get_parameter_source("quick") is ParameterSource.COMMANDLINE:
        raise InputError("--quick uses no model, so give either --quick or --model.")
    file = source.read()
    print_remarks()
    columns = file.references | file.systems
    rows = [
        (system, label, original, text)
        for system, texts in columns.items()
        for label, original, text in zip(file.labels, file.originals, texts, strict=True)
        if text
    ]
    pairs = list(dict.fromkeys((original, text) for _, _, original, text in rows))
    findings = _quick_check(pairs, lang) if quick and not model else _full_check(pairs, lang, model)
    found = dict(zip(pairs, findings, strict=True))
    outputs = [
        checked_output(system, label, original, text, found[original, text]) for system, label, original, text in rows
    ]
    order = {system: place for place, system in enumerate(columns)}
    outputs.sort(key=lambda each: (order[each["system"]], -(each["score"] or 0)))
    _print_outputs([each for each in outputs if each["flags"] or settings.get("all")], format)
    if format == "table":
        flagged = Counter(each["system"] for each in outputs if each["flags"])
        totals = Counter(each["system"] for each in outputs)
        click.echo()
        _print_shares((system, flagged[system], total) for system, total in totals.items())


def _quick_check(pairs: Sequence[tuple[str, str]], language: str) -> list[Findings]:
    from annotations.datasets.findings import quick_findings
    from simplifier.facts import fact_changes

    return [quick_findings(fact_changes(original, rewrite, language)) for original, rewrite in pairs]


def _full_check(pairs: Sequence[tuple[str, str]], language: str, model: str | None) -> list[Findings]:
    """Return the Checker's findings. If the default model can't be had, say so and return those of the quick check."""
    from annotations.datasets.findings import full_findings
    from simplifier.faithfulness.checker import Checker

    checker = Checker(language, model)
    try:
        with printing.progress_bar(transient=True) as progress:
            task = progress.add_task("Loading the model", total=len(pairs))
            found = []
            for each in checker.check_all(pairs):
                found.append(full_findings(each))
                progress.update(task, description="Checking", advance=1)
                if not progress.console.is_terminal and (len(found) % 50 == 0 or len(found) == len(pairs)):
                    click.echo(f"Checked {len(found):,} of {len(pairs):,} different outputs.", err=True)
            return found
    except UnavailableError as error:
        if model:
            raise
        click.echo(f"{error}\nThese are the results of the quick check, which misses more.", err=True)
        return _quick_check(pairs, language)


def _print_outputs(outputs: Iterable[CheckedOutput], format: str) -> None:
    from annotations.datasets.findings import export_findings

    if format == "json":
        printing.print_json(list(outputs))
    elif format == "table":
        printing.print_records([_table_row(each) for each in outputs], format)
    else:
        sys.stdout.buffer.writelines(export_findings(outputs, format))


def _table_row(output: CheckedOutput) -> dict[str, str | None]:
    """Return the output's first flags, each with the words that it is about, or with both texts if it has no place."""
    from annotations.files.grid import shortened
    from simplifier.faithfulness.records import SHOWN_FIRST

    def quoted(text: str, spans: Iterable[list[int] | None]) -> str:
        places = [shortened(text[span[0] : span[1]]) if span else "–" for span in spans]
        return "\n".join(places) or text

    places, flags = output["places"][:SHOWN_FIRST], output["flags"]
    more = [f"and {len(flags) - SHOWN_FIRST} more"] if len(flags) > SHOWN_FIRST else []
    return {
        "system": output["system"],
        "id": output["id"],
        "score": None if output["score"] is None else f"{output['score']:.2f}",
        "flags": "\n".join([*flags[:SHOWN_FIRST], *more]),
        "original": quoted(output["original"], (flag["original"] for flag in places)),
        "output": quoted(output["output"], (flag["rewrite"] for flag in places)),
    }


def _print_shares(counts: Iterable[tuple[str, int | None, int]]) -> None:
    """Print a table from each system's name, number of flagged outputs and number of outputs."""
    rows = (
        (system, flagged, total, f"{flagged / total:.0%}" if flagged is not None and total else None)
        for system, flagged, total in counts
    )
    printing.print_table(("System", "Flagged", "Outputs", "Share"), rows)


@dataset.command("check")
@takes("Dataset", CHECK_FACTS)
@setting_options(*CHECK_FACTS.settings)
@click.option("--background", is_flag=True, help="Leave the job to the server's worker.")
@format_option()
def check_dataset(dataset: Dataset, settings: dict[str, bool], background: bool, format: str) -> None:
    """Give the outputs that have not had it the full check of facts, and print each system's share of flagged ones."""
    from annotations.datasets.actions.checking import start_checks
    from annotations.datasets.fact_checks import check_status

    job = start_checks(dataset, **settings)
    if job and not background:
        run_job(job)
    status = check_status(dataset)
    if format == "json":
        printing.print_json(status)
    else:
        _print_shares((name, each["flagged"], each["outputs"]) for name, each in status["systems"].items())
        click.echo(f"{status['checked']:,} of {status['outputs']:,} outputs have had the full check.")


@dataset.command()
@takes("Dataset", READ_FLAGS, exports=True)
@setting_options(*READ_FLAGS.settings)
@_format_option
def flags(dataset: Dataset, settings: dict[str, Any], format: str) -> None:
    """List the outputs that may change a fact, the most suspect of each system first. It waits for no model."""
    from annotations.datasets.actions.scores import score_dataset
    from annotations.datasets.fact_checks import all_described, check_status
    from annotations.datasets.queries import listed_outputs

    outputs = listed_outputs(dataset, **settings)
    score_dataset(dataset)
    _print_outputs(all_described(dataset, outputs), format)
    status = check_status(dataset)
    if unchecked := status["outputs"] - status["checked"]:
        how = status["reason"] or f"`laymaker dataset check {dataset.pk}` gives them the full one."
        click.echo(f"{unchecked:,} of {status['outputs']:,} outputs have had only the quick check. {how}", err=True)
