"""The paragraphs of a methods text that are not about one Study: the scorecard, the Systems and the expert reviews.

Like a Study's own paragraph, they say only what the stored data show. They name no Reviewer.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils.formats import date_format

from annotations.models import System
from annotations.models.review import Queue, Sample
from annotations.reports.scorecard.card import Scored
from annotations.reports.scorecard.records import COLUMNS, cell_in
from annotations.reports.scorecard.showing import missing_note
from annotations.review.queries.datasets import QueueAccount
from annotations.review.rubrics import rubric_of
from annotations.review.rubrics.facts import FACTS
from simplifier.languages import language_name
from simplifier.metrics.display import counted, format_gain, format_share, listed
from simplifier.metrics.reviewed import LEAST_REVIEWERS

_FACT_ORIGINS = {
    "written": "written by the researchers",
    "uploaded": "supplied in a file",
    "drafted": "drafted by a model and accepted by a researcher",
}


def scorecard_paragraph(scored: Scored) -> str:
    """Return the paragraph that says which Study or review each figure of a scorecard comes from."""
    card, dataset = scored.card, scored.dataset
    texts = counted(dataset.size, f"{language_name(dataset.language)} text")
    sentences = ["SIMULATED: a random number generator gave these answers, not people."] * card["simulated"]
    sentences.append(f"The scorecard covers {listed(list(card['systems'])) or 'no system'} on a dataset of {texts}.")
    headings: dict[str, list[str]] = {}
    for column in card["leading"]:
        headings.setdefault(_origin(scored, column), []).append(f"“{COLUMNS[column]}”")
    sentences += [f"The figures of {listed(own)} are from {origin}." for origin, own in headings.items()]
    sentences.append("No figure pools two studies or reviews." if card["sources"] else "Nobody has judged them yet.")
    return " ".join(filter(None, [*sentences, missing_note(card)]))


def _origin(scored: Scored, column: str) -> str:
    """Return a phrase that names a column's leading source, and any other that fills one of its Cells."""
    leading = scored.card["leading"][column]
    sources = {name: cell["source"] for name, row in scored.card["systems"].items() if (cell := cell_in(row, column))}
    others = [f"{_called(scored, key)} for {name}" for name, key in sources.items() if key != leading]
    but = f", but from {listed(others)}, and so are not comparable there" if others else ""
    return _called(scored, leading) + but


def _called(scored: Scored, key: str) -> str:
    source = scored.card["sources"][key]
    return f"{source['kind']} {source['id']}"


def systems_paragraphs(systems: Sequence[System]) -> list[str]:
    """Return a paragraph for each System that a chat model made here, and then one for each of their prompts."""
    described = [" ".join(_chat_system(each)) for each in systems if each.kind == System.Kind.CHAT]
    return [*described, *prompt_paragraphs(systems)]


def prompt_paragraphs(systems: Sequence[System]) -> list[str]:
    """Return a paragraph for each different prompt of these Systems, which names all the Systems that had it."""
    names: dict[str, list[str]] = {}
    for system in systems:
        if system.kind == System.Kind.CHAT:
            names.setdefault(system.config["prompt"], []).append(system.name)
    return [
        f"The prompt of {listed(own)}, with {{text}} for the original, was: “{prompt}”" for prompt, own in names.items()
    ]


def _chat_system(system: System) -> Iterator[str]:
    config, provenance = system.config, system.provenance
    times = (provenance.get(key) for key in ("first_reply_at", "last_reply_at"))
    days = list(dict.fromkeys(date_format(datetime.fromisoformat(each), "j F Y") for each in times if each))
    when = f" between {listed(days)}" if len(days) > 1 else "".join(f" on {day}" for day in days)
    settings = [f"{name} {config[name]}" for name in ("temperature", "seed") if config.get(name) is not None]
    yield f"The outputs of {system.name} were written by the chat model {config['model']}{when}."
    yield f"It was run with {listed(settings)}." if settings else "It was run with the endpoint’s default settings."
    if (answered_by := list(provenance.get("answered_by", ()))) and answered_by != [config["model"]]:
        yield f"The endpoint named the model that answered as {listed(answered_by)}."
    if missing := sum(provenance.get("missing", {}).values()):
        yield f"It gave no usable output for {counted(missing, 'text')}."


def review_paragraphs(scored: Scored) -> list[str]:
    """Return a paragraph for each Sample of Outputs whose expert review fills some of a scorecard."""
    by_sample: dict[Sample, list[Queue]] = {}
    for queue in scored.queues:
        if queue.sample:
            by_sample.setdefault(queue.sample, []).append(queue)
    return [" ".join(_review(scored, sample, queues)) for sample, queues in by_sample.items()]


def _review(scored: Scored, sample: Sample, queues: Sequence[Queue]) -> Iterator[str]:
    yield f"Review {sample.pk}."
    if sample.simulated:
        yield "SIMULATED: a script gave these labels, not people."
    items = counted(sample.size, "distinct output")
    drawn = f"all {items}" if sample.selection == Sample.Selection.ALL else f"a random sample of {items}"
    seed = "" if sample.selection == Sample.Selection.ALL else f" (seed {sample.seed})"
    systems = counted(len(sample.strata), "system")
    yield f"The expert review took {drawn} that differed from their originals{seed}, from {systems}."
    for queue in queues:
        yield from _queue(queue, scored.reviews.account(queue))
    yield (
        "The figures describe each system’s changed outputs, weighted by their chance of being drawn. Their 95% "
        "intervals allow for outputs of one document being alike."
    )


def _queue(queue: Queue, account: QueueAccount) -> Iterator[str]:
    rubric, is_of_facts = rubric_of(queue), queue.rubric_name == FACTS.name
    people = counted(account["reviewers"], "reviewer")
    if is_of_facts:
        yield f"For facts, {people} marked what was left out, wrong or unsupported, and whether it could harm."
        yield from _key_facts(account)
    else:
        labels = listed([f"“{text}”" for text in rubric.labels.values()])
        yield f"For {rubric.name}, {people} answered “{rubric.question}” with one of {labels}."
    unnamed = "No system was named to them"
    yield f"{unnamed}." if account["blind"] else f"{unnamed}, but some were members who could have looked that up."
    if queue.guidance:
        yield "They also had the researchers’ own guidance."
    yield from _coverage(account)
    yield from _agreement(account)
    if is_of_facts:
        yield from _check(account)
        if account["reviewers"] < LEAST_REVIEWERS:
            yield "With so few reviewers, the intervals don’t allow for how other reviewers would judge."


def _coverage(account: QueueAccount) -> Iterator[str]:
    """Yield the sentences that say how many Reviewers each Output was to have, and how far the review has come."""
    if account["reviews_per_item"] > 1:
        yield f"The plan was for {account['reviews_per_item']} reviewers to judge each output."
    elif account["reviewers"] > 1:
        yield "Each output went to one of them."
    if (reviewed := account["reviewed"]) < account["size"]:
        verb = "has" if reviewed == 1 else "have"
        yield f"Only {reviewed:,} of the {account['size']:,} outputs {verb} been reviewed."


def _key_facts(account: QueueAccount) -> Iterator[str]:
    if origins := [f"{_FACT_ORIGINS[origin]} ({count:,})" for origin, count in account["key_facts"].items()]:
        yield f"They also judged each key fact as kept, missing or wrong. The key facts were {listed(origins)}."
    if account["drafting_models"]:
        yield f"The drafts were by {listed(account['drafting_models'])}."


def _agreement(account: QueueAccount) -> Iterator[str]:
    agreement = account["agreement"]
    if agreement["alpha"] is not None:
        shared = counted(agreement["items"], "output")
        yield (
            f"Before adjudication they agreed on {format_share(agreement['raw'])} of {shared}, "
            f"with Krippendorff’s {agreement['level']} α = {format_gain(agreement['alpha'])}."
        )
    if account["adjudicators"]:
        yield f"Disagreements went to {counted(account['adjudicators'], 'adjudicator')}."
    if account["disputed"]:
        yield f"In {counted(account['disputed'], 'unsettled disagreement')}, each answer counts in equal part."


def _check(account: QueueAccount) -> Iterator[str]:
    if (check := account["check"]) and check["checked"]:
        found = {"an error": check["documents_caught"], "no error": check["false_alarms"]}
        parts = [
            f"{flagged['count']:,} of the {counted(flagged['of'], 'output')} in which they found {what}"
            for what, flagged in found.items()
            if flagged["of"]
        ]
        yield f"The automatic check, which they did not see, flagged {', and '.join(parts)}."
