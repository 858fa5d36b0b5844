from django.db import models

from annotations.models.projects import ProjectRow
from annotations.models.review.queues import Item, Reviewer

MAX_PAGE_CHARACTERS = 32


class WorkingCopy(ProjectRow):
    """What a Reviewer has filled in for an Item and not yet given as an answer, or sent in its discussion.

    They have at most one that is current. A save from a page that was out of date is kept beside it, in conflict,
    until they choose between the two.
    """

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="copies")
    item = models.ForeignKey(Item, models.CASCADE, related_name="copies")
    in_discussion = models.BooleanField(default=False)
    typed = models.JSONField()
    page = models.CharField(max_length=MAX_PAGE_CHARACTERS, blank=True, help_text="The open page that saved it.")
    edit = models.PositiveIntegerField(default=0, help_text="Its number among that page's saves.")
    in_conflict = models.BooleanField(default=False)
    is_answer = models.BooleanField(default=False, help_text="In a conflict: whether it was sent as their answer.")
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["reviewer", "item", "in_discussion"],
                condition=models.Q(in_conflict=False),
                name="one_current_copy",
            )
        ]
