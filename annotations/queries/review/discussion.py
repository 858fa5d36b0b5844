"""What the two Reviewers of a Batch may see of each other, once they have answered it."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotations.models.review import Item, Reviewer


def discussable(reviewer: Reviewer) -> QuerySet[Item]:
    """Reading the other's answers before the end of a Batch would colour the rest of it."""
    answered = Exists(reviewer.reviews.filter(item=OuterRef("pk"), superseded=False, is_adjudication=False))
    skipped = Exists(reviewer.holds.filter(item=OuterRef("pk"), skipped=True))
    # A link that was added comes last in the Queue, and must not hold its Batch up until then.
    waiting = reviewer.queue.items.filter(~answered, ~skipped, state=Item.State.OPEN, origin__added=False)
    unfinished = waiting.values("batch")
    return reviewer.queue.items.filter(answered, link__isnull=False, state=Item.State.DISPUTED).exclude(
        batch__in=unfinished
    )


def thread(item: Item) -> list[dict[str, Any]]:
    """People appear as the number of their answer, or as None if they gave none."""
    reviews = item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk")
    numbers = {pk: number for number, pk in enumerate(reviews.values_list("reviewer", flat=True), 1)}
    return [
        {"by": numbers.get(each.reviewer_id), "text": each.text, "proposal": each.proposal, "refers": each.for_doctor}
        for each in item.remarks.all()
    ]


def awaits(reviewer: Reviewer, item: Item) -> bool:
    """Whether the last word on a disputed Item is not theirs."""
    return not item.for_doctor and item.remarks.values_list("reviewer", flat=True).last() != reviewer.pk
