"""The review mechanism. It knows nothing of what is asked: that is the Queue's rubric."""

from datetime import datetime, timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from annotations.models.accounts import User
from annotations.models.datasets import Dataset, Sentence, System
from annotations.models.projects import ProjectRow
from annotations.models.review.rubrics import RUBRICS, Rubric
from annotations.models.review.samples import Sample
from annotations.models.tokens import new_token

LINK_LIFETIME = timedelta(days=90)
MAX_GUIDANCE_CHARACTERS = 5000
MAX_ITEMS = 50_000
MAX_REVIEWS_PER_ITEM = 5


def link_expiry() -> datetime:
    return timezone.now() + LINK_LIFETIME


class Queue(ProjectRow):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="queues")
    sample = models.ForeignKey(Sample, models.CASCADE, null=True, blank=True, related_name="queues")
    drafts = models.ForeignKey(System, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=250)
    rubric_name = models.CharField(max_length=20)
    guidance = models.TextField(blank=True, help_text="Shown under the rubric's own guideline.")
    reviews_per_item = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(MAX_REVIEWS_PER_ITEM)]
    )
    batch_size = models.PositiveIntegerField(
        default=100, validators=[MinValueValidator(10), MaxValueValidator(MAX_ITEMS)]
    )
    size = models.PositiveIntegerField()
    simulated = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")

    class Meta:
        ordering = ["pk"]

    @property
    def rubric(self) -> Rubric:
        return RUBRICS[self.rubric_name]


class Item(ProjectRow):
    class State(models.TextChoices):
        OPEN = "open"
        DISPUTED = "disputed"
        SETTLED = "settled"

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(help_text="From 1, in the order in which Items are served.")
    batch = models.PositiveIntegerField()
    original = models.TextField()
    rewrite = models.TextField(blank=True)
    context = models.JSONField(default=dict, help_text="What else its rubric shows.")
    origin = models.JSONField(default=dict, help_text="Where it came from. Never shown to a Reviewer.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    review_count = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "number"], name="one_item_per_number")]
        indexes = [models.Index(fields=["queue", "state", "number"], name="items_to_serve")]


class Reviewer(ProjectRow):
    """A person invited to one Queue. Their link opens that and nothing else."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="reviewers", db_index=False)
    name = models.CharField(max_length=150)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    adjudicates = models.BooleanField(default=False)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    expires_at = models.DateTimeField(default=link_expiry)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="one_reviewer_per_name")]

    @property
    def path(self) -> str:
        return f"/review/{self.token}/"

    @property
    def has_link(self) -> bool:
        return not self.queue.simulated and self.expires_at > timezone.now()


class Hold(ProjectRow):
    """An Item that a Reviewer has been shown and has not answered, with what they have typed so far."""

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="holds", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="holds")
    typed = models.JSONField(default=dict)
    skipped = models.BooleanField(default=False)
    saw_draft = models.BooleanField(default=False)
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reviewer", "item"], name="one_hold_per_item")]


class Review(ProjectRow):
    """Never edited: an undone or changed one is superseded, and kept."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="reviews")
    label = models.CharField(max_length=20)
    details = models.JSONField(default=dict)
    is_adjudication = models.BooleanField(default=False)
    from_draft = models.BooleanField(default=False, help_text="Whether the Reviewer had seen the simplifier's draft.")
    superseded = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["reviewer", "item"], condition=models.Q(superseded=False), name="one_review_per_reviewer"
            ),
            models.UniqueConstraint(
                fields=["item"], condition=models.Q(superseded=False, is_adjudication=True), name="one_adjudication"
            ),
        ]
