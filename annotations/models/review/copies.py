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


class Receipt(ProjectRow):
    """The last save that arrived from one open page.

    A page that is being closed never learns that its text arrived, so the browser sends it again on the next visit.
    By then the Reviewer may have finished that text elsewhere, and it must not come back as a rival.
    """

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="receipts", db_index=False)
    page = models.CharField(max_length=MAX_PAGE_CHARACTERS)
    edit = models.PositiveIntegerField(help_text="The save's number, which the page counts up.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reviewer", "page"], name="one_receipt_per_page")]
