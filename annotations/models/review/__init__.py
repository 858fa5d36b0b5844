"""Expert review: queues, items and reviews."""

from annotations.models.review.copies import Receipt, WorkingCopy
from annotations.models.review.links import Batch, Remark
from annotations.models.review.queues import Hold, Item, Queue, Review, Reviewer
from annotations.models.review.samples import Sample
from annotations.models.review.writing import Abbreviation, Split

__all__ = [
    "Abbreviation",
    "Batch",
    "Hold",
    "Item",
    "Queue",
    "Receipt",
    "Remark",
    "Review",
    "Reviewer",
    "Sample",
    "Split",
    "WorkingCopy",
]
