"""What the two Reviewers of a Batch may see of each other, once they have answered it."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotations.models.review import Item, Reviewer
from annotations.models.review.rubrics import Answer
from annotations.models.review.rubrics.link import ACCEPTED
from annotations.review.queries.reviewer import disputed_answers


def comparable(reviewer: Reviewer) -> QuerySet[Item]:
    """Return the Items that both have answered, in the Batches that this Reviewer has finished.

    The other's answers would colour those that are still to be given, so a skipped Item holds its Batch back too.
    """
    answered = Exists(reviewer.reviews.filter(item=OuterRef("pk"), superseded=False, is_adjudication=False))
    # A link that was added comes last in the Queue, and must not hold its Batch up until then.
    waiting = reviewer.queue.items.filter(~answered, state=Item.State.OPEN, origin__added=False)
    complete = reviewer.queue.items.filter(answered, link__isnull=False).exclude(state=Item.State.OPEN)
    return complete.exclude(batch__in=waiting.values("batch"))


def discussable(reviewer: Reviewer) -> QuerySet[Item]:
    return comparable(reviewer).filter(state=Item.State.DISPUTED)


def thread(item: Item) -> list[dict[str, Any]]:
    """People appear as the number of their answer, or as None if they gave none."""
    reviews = item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk")
    numbers = {pk: number for number, pk in enumerate(reviews.values_list("reviewer", flat=True), 1)}
    return [
        {"by": numbers.get(each.reviewer_id), "text": each.text, "proposal": each.proposal, "refers": each.for_doctor}
        for each in item.remarks.all()
    ]


def latest_proposals(item: Item) -> dict[int, Answer]:
    """Return each Reviewer's last proposal by their ID, the newest first."""
    latest: dict[int, Answer] = {}
    for remark in item.remarks.order_by("-pk"):
        if remark.proposal:
            latest.setdefault(remark.reviewer_id, remark.proposal)
    return latest


def version_to_show(reviewer: Reviewer, item: Item) -> Answer | None:
    """Return the accepted pair that a disputed Item opens with, or None if nobody has accepted one.

    Accept takes the pair on the screen, so that must be one that somebody wants, which the aligner's may not be. The
    newest proposal comes first, then the person's own answer, then an answer that left the link as it was.
    """
    reviews = sorted(
        disputed_answers(reviewer, item),
        key=lambda each: (each.reviewer_id != reviewer.pk, bool(each.details.get("change"))),
    )
    answers = [*latest_proposals(item).values(), *({"label": each.label, **each.details} for each in reviews)]
    return next((each for each in answers if each["label"] == ACCEPTED), None)


def unsent_items(reviewer: Reviewer) -> list[int]:
    """Return the numbers of the Items in whose discussion the Reviewer has something unsent, the latest first."""
    copies = reviewer.copies.filter(in_discussion=True, in_conflict=False).order_by("-saved_at")
    return list(copies.values_list("item__number", flat=True))


def awaits(reviewer: Reviewer, item: Item) -> bool:
    """Whether the last word on a disputed Item is not theirs."""
    return not item.for_doctor and item.remarks.values_list("reviewer", flat=True).last() != reviewer.pk
