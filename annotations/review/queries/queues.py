"""A Queue as researchers see it: its progress, its people, the Items behind a figure, and its export."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypedDict, cast

from django.conf import settings
from django.db.models import Count, F, Max, QuerySet
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django_scopes import scope

from annotations.core.access import role_of
from annotations.core.transfers import attachment
from annotations.core.wording import in_language
from annotations.files.exports import csv_lines, json_lines
from annotations.models import User
from annotations.models.review import Hold, Item, Queue, Review, Reviewer
from annotations.review.operations import (
    MANAGE_LINK,
)
from annotations.review.queries.outcomes import Agreement, Outcome, QuestionAgreement, agreement, outcomes, tally
from annotations.review.queries.reviewer import is_blind, version_of
from annotations.review.rubrics import (
    RUBRICS,
    Filter,
    rubric_of,
)
from annotations.studies.questions import Question
from simplifier.errors import InputError

ITEMS_PER_READ = 500
_COLUMNS = ("item", "batch", "state", "original", "reviewer", "adjudication", "deciding", "label", "simulated")


class DescribedQueue(TypedDict):
    id: int
    project: int
    name: str
    rubric: str
    questions: list[Question]
    sample: int | None
    dataset: int | None
    corpus: int | None
    size: int
    reviews_per_item: int
    closed: bool
    simulated: bool


class DescribedReviewer(TypedDict):
    """A person's invitation. Only an owner is given its `path` and its `letter`."""

    id: int
    name: str
    adjudicates: bool
    doctor: bool
    language: str
    blind: bool
    path: str | None
    letter: str | None
    link_expires: datetime | None


class ReviewerProgress(DescribedReviewer):
    reviewed: int
    skipped: int
    last_review: datetime | None


class QueueProgress(DescribedQueue):
    """A Queue with its number of Items in each state and under each label, its people and their agreement."""

    guidance: str
    guidance_version: str
    states: dict[str, int]
    labels: dict[str, int]
    reviewers: list[ReviewerProgress]
    agreement: Agreement
    question_agreement: list[QuestionAgreement]


class DescribedReview(TypedDict):
    reviewer: str
    adjudication: bool
    deciding: bool
    label: str
    from_draft: bool
    details: dict[str, Any]


class DescribedItem(TypedDict):
    """An Item with its standing reviews. It also has the columns in which its rubric says where it came from."""

    item: int
    batch: int
    state: str
    simulated: bool
    original: str
    reviews: list[DescribedReview]


def invitation_letter(reviewer: Reviewer, address: str = "") -> str:
    """Return a message to send with the link, in the Reviewer's language.

    `address` stands in for a public address, where the server has none.
    """
    context = {
        "reviewer": reviewer,
        "link": (settings.PUBLIC_URL or address) + reviewer.path,
    }
    with in_language(reviewer.language):
        context["asked"] = rubric_of(reviewer.queue).invitation(reviewer)
        return render_to_string("review/invitation.txt", context).strip()


def project_queues() -> QuerySet[Queue]:
    return Queue.objects.filter(ready=True)


def describe_queue(queue: Queue) -> DescribedQueue:
    return {
        "id": queue.pk,
        "project": queue.project_id,
        "name": queue.name,
        "rubric": queue.rubric_name,
        "questions": queue.questions,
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


def queue_progress(queue: Queue, found: Sequence[Outcome] | None = None) -> QueueProgress:
    """Return how far a Queue has come. A caller that has the reviewed Items can give them as `found`."""
    found = outcomes(queue, only_reviewed=True) if found is None else found
    rubric = rubric_of(queue)
    return {
        **describe_queue(queue),
        "guidance": queue.guidance,
        "guidance_version": version_of(queue.guidance),
        "states": _states(queue),
        "labels": tally(rubric.labels, (set(each.labels) for each in found)),
        "reviewers": reviewer_progress(queue),
        # With Questions every Review has the same label, on which agreement would say nothing.
        "agreement": agreement(queue, [] if rubric.takes_questions else found, rubric.level),
        "question_agreement": rubric.question_agreement(found),
    }


def may_see_links(user: User, queue: Queue) -> bool:
    role = role_of(user, queue.project_id)
    return role is not None and role.includes(MANAGE_LINK.role)


def describe_invitation(reviewer: Reviewer, address: str = "", *, with_link: bool = True) -> DescribedReviewer:
    """Describe a Reviewer, `with_link` only for an owner: whoever has a link can answer under that name."""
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


def reviewer_progress(queue: Queue, *, with_links: bool = False, address: str = "") -> list[ReviewerProgress]:
    own = Review.objects.filter(reviewer__queue=queue, superseded=False, is_adjudication=F("reviewer__adjudicates"))
    standing = own.values_list("reviewer")
    given = {pk: (count, last) for pk, count, last in standing.annotate(Count("pk"), Max("created_at"))}
    skipped = Counter(Hold.objects.filter(reviewer__queue=queue, skipped=True).values_list("reviewer", flat=True))
    rows: list[ReviewerProgress] = []
    for reviewer in queue.reviewers.select_related("user"):
        count, last = given.get(reviewer.pk, (0, None))
        row = describe_invitation(reviewer, address, with_link=with_links)
        rows.append({**row, "reviewed": count, "skipped": skipped[reviewer.pk], "last_review": last})
    return rows


def missing_people(queue: Queue, progress: QueueProgress) -> dict[str, int]:
    """Return for each part how many more people need a working link before the Queue can be finished."""
    states = progress["states"]
    for_doctor = queue.items.filter(state=Item.State.DISPUTED, for_doctor=True).count() if queue.corpus_id else 0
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


def queue_summary(queue: Queue) -> QueueProgress:
    """Return a Queue's progress. Unless it is part of a Sample, this also has its rubric's `queue_results`."""
    if queue.sample_id:
        return queue_progress(queue)
    found = outcomes(queue)
    return cast(QueueProgress, {**queue_progress(queue, found), **rubric_of(queue).queue_results(queue, found)})


def item_filters(queue: Queue | None = None) -> dict[str, Filter]:
    """Return every filter by its name. Given a Queue, those that depend on one know its people and its labels."""
    rubric = rubric_of(queue) if queue else None

    def people(pks: str) -> str:
        names = {str(pk): name for pk, name in queue.reviewers.values_list("pk", "name")} if queue else {}
        return " and ".join(names.get(pk, "nobody") for pk in pks.split(","))

    @cache
    def skipped() -> set[tuple[str, int]]:
        holds = Hold.objects.filter(reviewer__queue=queue, skipped=True)
        return {(str(reviewer), number) for reviewer, number in holds.values_list("reviewer", "item__number")}

    shared = {
        "system": Filter(lambda outcome, name: name in outcome.weights),
        "label": Filter(lambda outcome, label: label in outcome.labels, rubric.label_text if rubric else None),
        "state": Filter(lambda outcome, state: outcome.state == state, choices=Item.State.values),
        "batch": Filter(lambda outcome, batch: str(outcome.batch) == batch),
        "reviews": Filter(
            lambda outcome, least: least.isdecimal() and len(outcome.independent) >= int(least[:9]),
            lambda least: f"{least} or more reviews",
        ),
        "reviewer": Filter(
            lambda outcome, pks: {str(each.reviewer) for each in outcome.reviews} >= set(pks.split(",")),
            lambda pks: f"Reviewed by {people(pks)}",
        ),
        "skipped_by": Filter(
            lambda outcome, pk: (pk, outcome.number) in skipped(), lambda pk: f"Skipped by {people(pk)}"
        ),
        "reason": Filter(
            lambda outcome, reason: reason in outcome.reasons,
            lambda reason: rubric.reasons.get(reason, reason) if rubric else reason,
        ),
    }
    # Every Queue takes every rubric's filters. Where two have the same name, the Queue's own rubric decides.
    rubrics = [*RUBRICS.values(), rubric] if rubric else RUBRICS.values()
    return shared | {name: filter for each in rubrics for name, filter in each.filters.items()}


def matching_items(queue: Queue, filters: Mapping[str, str]) -> list[Outcome]:
    """Return the Items that pass all of `filters`, which has a value for each filter's name."""
    known = item_filters(queue)
    if unknown := sorted(filters.keys() - known):
        raise InputError(f"There is no filter {unknown[0]}. The filters are {', '.join(known)}.")
    return [each for each in outcomes(queue) if all(known[name].test(each, value) for name, value in filters.items())]


def filter_texts(queue: Queue, filters: Mapping[str, str]) -> list[str]:
    """Return what the page calls each of these filters with its value."""
    known = item_filters(queue)
    return [
        text(value) if (text := known[name].text) else f"{name.capitalize()}: {value}"
        for name, value in filters.items()
    ]


def describe_items(queue: Queue, found: Sequence[Outcome]) -> list[DescribedItem]:
    names = dict(queue.reviewers.values_list("pk", "name"))
    items = {each.number: each for each in queue.items.filter(number__in=[each.number for each in found])}
    return [_describe(queue, items[each.number], each, names) for each in found]


def _describe(queue: Queue, item: Item, outcome: Outcome, names: Mapping[int, str]) -> DescribedItem:
    known = item.origin | {"rewrite": item.rewrite, "systems": outcome.weights}
    described = {
        "item": item.number,
        "batch": item.batch,
        "state": outcome.state,
        "simulated": queue.simulated,
        "original": item.original,
        **{name: known[name] for name in rubric_of(queue).source_columns},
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
    return cast(DescribedItem, described)


def all_described(queue: Queue, found: Sequence[Outcome]) -> Iterator[DescribedItem]:
    """Yield each Item's description. It opens the Project's scope itself, so a streamed reply can read it."""
    for start in range(0, len(found), ITEMS_PER_READ):
        with scope(project=queue.project_id):
            described = describe_items(queue, found[start : start + ITEMS_PER_READ])
        yield from described


def export_reviews(queue: Queue, format: str) -> Iterator[bytes]:
    """Return the lines of a jsonl or csv file with every standing Review."""
    rubric = rubric_of(queue)
    shared = [*_COLUMNS[:4], *rubric.source_columns, *_COLUMNS[4:]]
    columns = [*shared, *rubric.exported({})]
    records = (
        {column: {**item, **review, **review["details"]}.get(column, "") for column in shared}
        | rubric.exported({**item, **review, **review["details"]})
        for item in all_described(queue, outcomes(queue, only_reviewed=True))
        for review in item["reviews"]
    )
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def reviews_response(queue: Queue, format: str) -> StreamingHttpResponse:
    filename = f"queue-{queue.pk}-{'simulated-' if queue.simulated else ''}{queue.rubric_name}.{format}"
    return attachment(filename, export_reviews(queue, format))
