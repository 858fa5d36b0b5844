"""A Queue's Items with their standing Reviews. Every figure, and the list behind it, is made from these."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotations.models.review import Queue, Review


class Given(NamedTuple):
    reviewer: int
    label: str
    details: dict[str, Any]
    is_adjudication: bool
    from_draft: bool


@dataclass(slots=True)
class Outcome:
    number: int
    batch: int
    state: str
    origin: dict[str, Any]
    reviews: list[Given]
    deciding: list[Given] = field(init=False)
    """The adjudication, or until there is one, every review."""

    def __post_init__(self) -> None:
        self.deciding = [each for each in self.reviews if each.is_adjudication] or self.reviews

    @property
    def independent(self) -> list[Given]:
        return [each for each in self.reviews if not each.is_adjudication]

    @property
    def weights(self) -> dict[str, float]:
        """For each System that has this Item, how many of its Outputs the Item stands for."""
        return self.origin.get("weights", {})

    @property
    def is_added(self) -> bool:
        """Whether a Reviewer put it in the Queue."""
        return self.origin.get("added", False)

    def share(self, label: str) -> float:
        # A disputed Item counts in part for each answer. Leaving it out would favour the clear cases.
        return [each.label for each in self.deciding].count(label) / len(self.deciding)

    @property
    def upheld(self) -> list[Given]:
        """The reviews that an adjudicator did not overrule. Their details stand without being typed again."""
        labels = {each.label for each in self.deciding}
        return [each for each in self.reviews if each.label in labels]

    def has_kind(self, kind: str) -> bool:
        return any(kind in each.details.get("kinds", ()) for each in self.upheld)

    @property
    def began_from_draft(self) -> bool:
        return any(each.from_draft and "text" in each.details for each in self.deciding)

    @property
    def could_harm(self) -> bool:
        return any(each.details.get("harm") for each in self.upheld)


def outcomes(queue: Queue) -> list[Outcome]:
    reviews = defaultdict(list)
    standing = Review.objects.filter(reviewer__queue=queue, superseded=False).order_by("reviewer")
    for item, *fields in standing.values_list("item", *Given._fields):
        reviews[item].append(Given(*fields))
    items = queue.items.order_by("number").values_list("pk", "number", "batch", "state", "origin")
    return [Outcome(number, batch, state, origin, reviews[pk]) for pk, number, batch, state, origin in items]
