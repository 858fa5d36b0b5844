"""Prints the results of expert review as readable tables, for the commands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from simplifier.metrics.display import format_gain, format_score

if TYPE_CHECKING:
    from annotations.review.rubrics import Rubric

Summary = Mapping[str, Any]


def warn_if_simulated(simulated: bool) -> None:
    if simulated:
        click.echo("SIMULATED: a script gave these labels, not people.")


def print_results(results: Summary) -> None:
    from annotations.review.queries.samples import measures_of
    from annotations.review.rubrics import rubrics_in

    warn_if_simulated(results["simulated"])
    if not results["representative"]:
        click.echo(f"{results['selection'].upper()} OUTPUTS ONLY: these shares are not the systems' rates.")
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
    for each in rubrics_in(results):
        each.print_sample(results)


def print_section(heading: str, records: Sequence[Mapping[str, Any]]) -> None:
    click.echo(f"\n{heading}")
    printing.print_records(records, "table")


def print_question_agreement(progress: Summary) -> None:
    rows = [
        each | {name: format_score(each[name]) for name in ("agreed", "alpha", "kappa")}
        for each in progress["question_agreement"]
        if each["items"]
    ]
    if rows:
        print_section("Agreement on each question", rows)


def print_fact_review(results: Summary, check_rows: Sequence[Mapping[str, str]]) -> None:
    review, rates = results["fact_review"], {name: each["facts"] for name, each in results["systems"].items()}
    if not all(each["errors"]["allows_for_reviewers"] for each in rates.values()):
        click.echo("The intervals allow for the documents, and describe these reviewers' judgement.")
    for key, heading in (("marks", "Errors marked"), ("key_facts", "Key facts")):
        counts = [{"system": name, **{kind: f"{n:g}" for kind, n in each[key].items()}} for name, each in rates.items()]
        if key == "marks" or review["with_key_facts"]:
            print_section(heading, counts)
    if not review["with_key_facts"]:
        click.echo("The originals had no key facts when this sample was drawn. See `laymaker review facts`.")
    if agreement := [each for each in review["agreement"] if each["n"]]:
        scores = ("agreed", "alpha", "kappa")
        print_section("Agreement", [each | {name: format_score(each[name]) for name in scores} for each in agreement])
    check = review["check"]
    if check["checked"]:
        hints = ", who saw its flags, which flatters it" if check["with_hints"] else ""
        print_section(f"The check of facts against the reviewers{hints}", check_rows)
    if check["unchecked"]:
        click.echo(f"Reviewed items that the check of facts has not read yet: {check['unchecked']:,}.")


def print_progress(summary: Summary) -> None:
    from annotations.review.rubrics import RUBRICS

    rubric = RUBRICS[summary["rubric"]]
    warn_if_simulated(summary["simulated"])
    names = ("id", "project", "name", "closed", "size", *rubric.printed_counts)
    printing.print_record({name: summary[name] for name in names} | summary["states"], "table")
    print_section("Answers", [{"label": label, "items": count} for label, count in summary["labels"].items()])
    columns = ("id", "name", "adjudicates", "blind", "reviewed", "skipped")
    print_section("People", [{name: each[name] for name in columns} for each in summary["reviewers"]])
    agreement = summary["agreement"]
    if agreement["items"]:
        rows = [
            each
            | {"reviewers": ", ".join(reviewer["name"] for reviewer in each["reviewers"])}
            | {name: format_score(each[name]) for name in ("raw", "kappa")}
            for each in agreement["batches"]
        ]
        print_section(f"Krippendorff's alpha ({agreement['level']}): {format_score(agreement['alpha'])}", rows)
        kappa, mean, sd = (format_score(agreement[name]) for name in ("kappa", "kappa_mean", "kappa_sd"))
        click.echo(f"Cohen's kappa over all items: {kappa}")
        if agreement["kappa_sd"] is not None:
            click.echo(f"Its mean and SD over batches, weighted by their items: {mean} ± {sd}")
    print_question_agreement(summary)
    rubric.print_queue(summary)


def print_item(rubric: Rubric, item: Summary) -> None:
    click.echo(f"{item['item']}: {item['original']}")
    if "rewrite" in item:
        click.echo(f"    {rubric.source_name(item)}: {item['rewrite']}")
    for review in item["reviews"]:
        said = rubric.printed(review["label"], review["details"])
        part = " (adjudicator)" if review["adjudication"] else ""
        click.echo(f"        {review['reviewer']}{part}: {'; '.join(said)}")
