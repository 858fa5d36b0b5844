"""How far a Queue and each of its Reviewers have come."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.db.models import Count, F, Max, QuerySet
from django.template.loader import render_to_string
from django.utils.translation import override

from annotations.models.review import Hold, Item, Queue, Review, Reviewer
from annotations.review.queries.outcomes import Outcome, agreement, outcomes, tally
from annotations.review.queries.reviewer import is_blind
from annotations.review.queries.versions import version_of


def invitation_letter(reviewer: Reviewer, address: str = "") -> str:
    """A message to send with the link, in the Reviewer's language.

    `address` stands in for a public one, where the server has none.
    """
    context = {
        "reviewer": reviewer,
        "rubric": reviewer.queue.rubric,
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
        "labels": tally(queue.rubric.labels, (set(each.labels) for each in found)),
        "reviewers": reviewer_progress(queue),
        "agreement": agreement(queue, found),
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
