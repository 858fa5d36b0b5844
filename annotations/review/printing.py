"""Prints the results of expert review as readable tables, for the commands."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from annotations.core import printing
from simplifier.metrics.display import format_gain, format_score

Summary = Mapping[str, Any]


def warn_if_simulated(simulated: bool) -> None:
    if simulated:
        click.echo("SIMULATED: a script gave these labels, not people.")


def print_results(results: Summary) -> None:
    from annotations.review.queries.samples import measures_of

    warn_if_simulated(results["simulated"])
    if not results["representative"]:
        click.echo("FLAGGED OUTPUTS ONLY: these shares are not the systems' rates.")
    measures = measures_of(results)
    rows = (
        [
            name,
            format_gain(system["gain"] and system["gain"]["sg"]),
            *(f"{each.text(system)} ({each.interval(system)})".removesuffix(" ()") for each in measures),
            *(system[rubric]["n"] for rubric in results["queues"]),
        ]
        for name, system in results["systems"].items()
    )
    sizes = [f"n {rubric}" for rubric in results["queues"]]
    printing.print_table(["System", "Gain", *(each.heading for each in measures), *sizes], rows)
    click.echo("In brackets: 95% intervals.")
    if disputed := sum(each["states"]["disputed"] for each in results["progress"].values()):
        click.echo(f"Awaiting adjudication, and meanwhile counted in part for each answer: {disputed}.")
    if "meaning" in results["queues"]:
        meanings = {name: system["meaning"] for name, system in results["systems"].items()}
        kinds = [{"system": name, **each["kinds"], "could harm": each["harm"]} for name, each in meanings.items()]
        _section("Kinds of error", kinds)
        _section("Replacements that change meaning (block one with `laymaker term block`)", results["replacements"])


def _section(heading: str, records: list[dict[str, Any]]) -> None:
    click.echo(f"\n{heading}")
    printing.print_records(records, "table")


def print_progress(summary: Summary) -> None:
    warn_if_simulated(summary["simulated"])
    names = ("id", "project", "name", "closed", "size", "notes", "repeated_sentences", "from_draft")
    printing.print_record({name: summary[name] for name in names if name in summary} | summary["states"], "table")
    _section("Answers", [{"label": label, "items": count} for label, count in summary["labels"].items()])
    columns = ("id", "name", "adjudicates", "blind", "reviewed", "skipped")
    _section("People", [{name: each[name] for name in columns} for each in summary["reviewers"]])
    agreement = summary["agreement"]
    if agreement["items"]:
        rows = [
            each
            | {"reviewers": ", ".join(reviewer["name"] for reviewer in each["reviewers"])}
            | {name: format_score(each[name]) for name in ("raw", "kappa")}
            for each in agreement["batches"]
        ]
        _section(f"Krippendorff's alpha ({agreement['level']}): {format_score(agreement['alpha'])}", rows)
        kappa, mean, sd = (format_score(agreement[name]) for name in ("kappa", "kappa_mean", "kappa_sd"))
        click.echo(f"Cohen's kappa over all items: {kappa}")
        if agreement["kappa_sd"] is not None:
            click.echo(f"Its mean and SD over batches, weighted by their items: {mean} ± {sd}")
    if "links" in summary:
        _print_links(summary["links"])
    if summary.get("splits"):
        _section("Datasets that were split off", split_rows(summary["splits"]))


def split_rows(splits: Iterable[Summary]) -> list[dict[str, Any]]:
    return [each[side] | {"split": each["id"]} for each in splits for side in ("development", "test")]


def _print_links(results: dict[str, Any]) -> None:
    from annotations.review.rubrics.link import yield_rows

    columns = ("drawn", "settled", "accepted", "extended", "relinked")
    rows = [
        {"links": name, **{column: row[column] for column in columns}, "yield": format_score(row["yield"])}
        for name, row in yield_rows(results)
    ]
    _section("Yield", rows)
    _section("Reasons for rejection", [{"reason": name, "items": count} for name, count in results["reasons"].items()])
    printing.print_record({name: results[name] for name in ("added", "for_doctor")}, "table")


def print_item(item: Summary) -> None:
    click.echo(f"{item['item']}: {item['original']}")
    if "rewrite" in item:
        click.echo(f"    {item.get('document') or ', '.join(item['systems'])}: {item['rewrite']}")
    for review in item["reviews"]:
        said = (review["details"].get(name) for name in ("text", "reason", "words", "change", "question", "comment"))
        part = " (adjudicator)" if review["adjudication"] else ""
        click.echo(f"        {review['reviewer']}{part}: {'; '.join([review['label'], *filter(None, said)])}")
