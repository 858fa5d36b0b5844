from django.db import models

from annotations.models.projects import ProjectRow
from annotations.models.review.queues import Item, Queue, Reviewer


class Batch(ProjectRow):
    """Links drawn together. It belongs to the first two Reviewers who come to it, so that its κ is theirs."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="batches", db_index=False)
    number = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    drawn_by = models.JSONField(help_text="The seed and the filters.")
    reviewers = models.ManyToManyField(Reviewer, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["queue", "number"], name="one_batch_per_number")]


class Remark(ProjectRow):
    """A turn in the discussion of a disputed Item. The Reviews that κ rests on stay as they were."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="remarks")
    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    proposal = models.JSONField(null=True, help_text="The Answer that they would now settle on.")
    for_doctor = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
