"""A Queue as researchers see it: its progress, its people, the Items behind a figure, and its export."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.db.models import Count, F, Max, QuerySet
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.translation import override
from django_scopes import scope

from annotations.core.transfers import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.models.review import Hold, Item, Queue, Review, Reviewer
from annotations.review.queries.outcomes import Outcome, agreement, outcomes, tally
from annotations.review.queries.reviewer import is_blind, version_of
from annotations.review.rubrics import rubric_of
from annotations.review.rubrics.link import LINK, link_results
from annotations.review.rubrics.meaning import MEANING, blamed, replacement_filter, replacements_in
from annotations.review.rubrics.reference import REFERENCE, marked_in, writing_results
from simplifier.errors import InputError


def invitation_letter(reviewer: Reviewer, address: str = "") -> str:
    """A message to send with the link, in the Reviewer's language.

    `address` stands in for a public one, where the server has none.
    """
    context = {
        "reviewer": reviewer,
        "rubric": rubric_of(reviewer.queue),
        "link": (settings.PUBLIC_URL or address) + reviewer.path,
    }
    with override(reviewer.language):
        return render_to_string("review/invitation.txt", context).strip()


def project_queues() -> QuerySet[Queue]:
    return Queue.objects.filter(ready=True)


def describe_queue(queue: Queue) -> dict[str, Any]:
    return {
        "id": queue.pk,
        "project": queue.project_id,
        "name": queue.name,
        "rubric": queue.rubric_name,
        "sample": queue.sample_id,
        "dataset": queue.dataset_id,
        "corpus": queue.corpus_id,
        "size": queue.size,
        "reviews_per_item": queue.reviews_per_item,
        "closed": queue.closed,
        "simulated": queue.simulated,
    }


def _states(queue: Queue) -> dict[str, int]:
    counts = dict(queue.items.values_list("state").annotate(Count("pk")))
    return {state: counts.get(state, 0) for state in Item.State.values}


def queue_progress(queue: Queue, found: Sequence[Outcome] | None = None) -> dict[str, Any]:
    """`found` needs only the reviewed Items."""
    found = outcomes(queue, only_reviewed=True) if found is None else found
    return describe_queue(queue) | {
        "guidance": queue.guidance,
        "guidance_version": version_of(queue.guidance),
        "states": _states(queue),
        "labels": tally(rubric_of(queue).labels, (set(each.labels) for each in found)),
        "reviewers": reviewer_progress(queue),
        "agreement": agreement(queue, found, rubric_of(queue).level),
    }


def describe_invitation(reviewer: Reviewer, address: str = "", *, with_link: bool = True) -> dict[str, Any]:
    """Whoever has a link can answer under that name, so only an owner may be given it."""
    with_link = with_link and reviewer.has_link
    return {
        "id": reviewer.pk,
        "name": reviewer.name,
        "adjudicates": reviewer.adjudicates,
        "doctor": reviewer.is_doctor,
        "language": reviewer.language,
        "blind": is_blind(reviewer),
        "path": reviewer.path if with_link else None,
        "letter": invitation_letter(reviewer, address) if with_link else None,
        "link_expires": reviewer.expires_at if reviewer.has_link else None,
    }


def reviewer_progress(queue: Queue, *, with_links: bool = False, address: str = "") -> list[dict[str, Any]]:
    own = Review.objects.filter(reviewer__queue=queue, superseded=False, is_adjudication=F("reviewer__adjudicates"))
    standing = own.values_list("reviewer")
    given = {pk: (count, last) for pk, count, last in standing.annotate(Count("pk"), Max("created_at"))}
    skipped = Counter(Hold.objects.filter(reviewer__queue=queue, skipped=True).values_list("reviewer", flat=True))
    rows = []
    for reviewer in queue.reviewers.select_related("user"):
        count, last = given.get(reviewer.pk, (0, None))
        row = describe_invitation(reviewer, address, with_link=with_links)
        rows.append(row | {"reviewed": count, "skipped": skipped[reviewer.pk], "last_review": last})
    return rows


def missing_people(progress: Mapping[str, Any]) -> dict[str, int]:
    """For each part, how many more people need a working link before the Queue can be finished."""
    states, for_doctor = progress["states"], progress.get("links", {}).get("for_doctor", 0)
    parts = Counter(
        "doctor" if each["doctor"] else "adjudicator" if each["adjudicates"] else "reviewer"
        for each in progress["reviewers"]
        if each["link_expires"] or (not each["adjudicates"] and each["reviewed"] == progress["size"])
    )
    needed = Counter(
        reviewer=progress["reviews_per_item"] if states["open"] else 0,
        adjudicator=int(states["disputed"] > for_doctor),
        doctor=int(for_doctor > 0),
    )
    return dict(needed - parts)


def queue_summary(queue: Queue) -> dict[str, Any]:
    """Its progress and, if references are written or Links reviewed in it, what has come of them."""
    if queue.sample_id:
        return queue_progress(queue)
    found = outcomes(queue)
    more = {"links": link_results(queue, found)} if queue.corpus_id else writing_results(queue, found)
    return queue_progress(queue, found) | more


ITEMS_PER_READ = 500
_TESTS: dict[str, Callable[[Outcome, str], bool]] = {
    "system": lambda outcome, name: name in outcome.weights,
    "label": lambda outcome, label: label in outcome.labels,
    "state": lambda outcome, state: outcome.state == state,
    "batch": lambda outcome, batch: str(outcome.batch) == batch,
    "reviews": lambda outcome, least: least.isdecimal() and len(outcome.independent) >= int(least[:9]),
    "reviewer": lambda outcome, pks: {str(each.reviewer) for each in outcome.reviews} >= set(pks.split(",")),
    "kind": lambda outcome, kind: outcome.could_harm if kind == "harm" else kind in outcome.kinds,
    "reason": lambda outcome, reason: reason in outcome.reasons,
    "change": lambda outcome, change: any(each.details.get("change") == change for each in outcome.deciding),
    "added": lambda outcome, wanted: outcome.is_added == (wanted == "true"),
    "from_draft": lambda outcome, wanted: outcome.began_from_draft == (wanted == "true"),
    "marked": lambda outcome, word: any(word.lower() == term.lower() for term, _ in marked_in(outcome)),
    "replacement": lambda outcome, pair: pair in map(replacement_filter, replacements_in(outcome)),
    "blamed": lambda outcome, pair: pair in map(replacement_filter, blamed(outcome)),
}
FILTERS = [*_TESTS, "skipped_by"]
_COLUMNS = ("item", "batch", "state", "original", "reviewer", "adjudication", "deciding", "label", "simulated")
_DETAILS = {
    MEANING.name: ("kinds", "harm", "edits", "words", "comment"),
    REFERENCE.name: ("text", "from_draft", "marked", "reason", "comment", "corrected"),
    LINK.name: ("reason", "change", "source_text", "target_text", "question", "comment", "agreed"),
}
_SOURCES = {REFERENCE.name: ("note", "as_written"), LINK.name: ("rewrite", "document", "collection", "score", "added")}
_OUTPUT_SOURCE = ("rewrite", "systems")


def matching_items(queue: Queue, filters: Mapping[str, str]) -> list[Outcome]:
    if unknown := sorted(filters.keys() - FILTERS):
        raise InputError(f"There is no filter {unknown[0]}. The filters are {', '.join(FILTERS)}.")
    tests = [(_TESTS[name], value) for name, value in filters.items() if name in _TESTS]
    found = [outcome for outcome in outcomes(queue) if all(test(outcome, value) for test, value in tests)]
    if "skipped_by" in filters:
        holds = Hold.objects.filter(reviewer__queue=queue, skipped=True).values_list("reviewer", "item__number")
        numbers = {number for reviewer, number in holds if str(reviewer) == filters["skipped_by"]}
        return [each for each in found if each.number in numbers]
    return found


def describe_items(queue: Queue, found: Sequence[Outcome]) -> list[dict[str, Any]]:
    names = dict(queue.reviewers.values_list("pk", "name"))
    items = {each.number: each for each in queue.items.filter(number__in=[each.number for each in found])}
    return [_describe(queue, items[each.number], each, names) for each in found]


def _describe(queue: Queue, item: Item, outcome: Outcome, names: Mapping[int, str]) -> dict[str, Any]:
    known = item.origin | {"rewrite": item.rewrite, "systems": outcome.weights}
    return {
        "item": item.number,
        "batch": item.batch,
        "state": outcome.state,
        "simulated": queue.simulated,
        "original": item.original,
        **{name: known[name] for name in _SOURCES.get(queue.rubric_name, _OUTPUT_SOURCE)},
        "reviews": [
            {
                "reviewer": names[each.reviewer],
                "adjudication": each.is_adjudication,
                "deciding": each in outcome.deciding,
                "label": each.label,
                "from_draft": each.from_draft,
                "details": each.details,
            }
            for each in outcome.reviews
        ],
    }


def all_described(queue: Queue, found: Sequence[Outcome]) -> Iterator[dict[str, Any]]:
    """It can be read after the caller's scope has ended."""
    for start in range(0, len(found), ITEMS_PER_READ):
        with scope(project=queue.project_id):
            described = describe_items(queue, found[start : start + ITEMS_PER_READ])
        yield from described


def export_reviews(queue: Queue, format: str) -> Iterator[bytes]:
    """Every standing Review, as jsonl or csv."""
    source = _SOURCES.get(queue.rubric_name, _OUTPUT_SOURCE)
    columns = [*_COLUMNS[:4], *source, *_COLUMNS[4:], *_DETAILS.get(queue.rubric_name, ())]
    records = (
        {column: (item | review | review["details"]).get(column, "") for column in columns}
        for item in all_described(queue, outcomes(queue, only_reviewed=True))
        for review in item["reviews"]
    )
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def reviews_response(queue: Queue, format: str) -> StreamingHttpResponse:
    filename = f"queue-{queue.pk}-{'simulated-' if queue.simulated else ''}{queue.rubric_name}.{format}"
    return attachment(filename, export_reviews(queue, format))
