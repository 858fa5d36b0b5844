"""What the two Reviewers of a Batch may see of each other, once they have answered it."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotations.models.review import Item, Reviewer


def comparable(reviewer: Reviewer) -> QuerySet[Item]:
    """What both have answered, in the Batches that this one has finished. Sooner, it would colour the rest."""
    answered = Exists(reviewer.reviews.filter(item=OuterRef("pk"), superseded=False, is_adjudication=False))
    skipped = Exists(reviewer.holds.filter(item=OuterRef("pk"), skipped=True))
    # A link that was added comes last in the Queue, and must not hold its Batch up until then.
    waiting = reviewer.queue.items.filter(~answered, ~skipped, state=Item.State.OPEN, origin__added=False)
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


def awaits(reviewer: Reviewer, item: Item) -> bool:
    """Whether the last word on a disputed Item is not theirs."""
    return not item.for_doctor and item.remarks.values_list("reviewer", flat=True).last() != reviewer.pk
