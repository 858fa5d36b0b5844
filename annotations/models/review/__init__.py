"""Expert review: queues, items and reviews."""

from annotations.models.review.queues import Hold, Item, Queue, Review, Reviewer
from annotations.models.review.samples import Sample
from annotations.models.review.writing import Abbreviation, Split

__all__ = ["Abbreviation", "Hold", "Item", "Queue", "Review", "Reviewer", "Sample", "Split"]
