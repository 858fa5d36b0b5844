"""The review mechanism. It knows nothing of what is asked: that is the Queue's rubric."""

from datetime import datetime, timedelta
from typing import Any, cast

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from annotations.models.corpora import Corpus, Link
from annotations.models.datasets import Dataset, Sentence, System
from annotations.models.projects import ProjectRow, User
from annotations.models.review.rubrics import RUBRICS, Rubric
from annotations.models.review.samples import Sample
from annotations.models.tokens import new_token
from simplifier.config import LANGUAGES

LINK_LIFETIME = timedelta(days=90)
MAX_GUIDANCE_CHARACTERS = 5000
MAX_ITEMS = 50_000
MAX_REVIEWS_PER_ITEM = 5


def link_expiry() -> datetime:
    return timezone.now() + LINK_LIFETIME


class Queue(ProjectRow):
    """Its Items come from a Dataset or from a Corpus."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="queues")
    corpus = models.OneToOneField(Corpus, models.CASCADE, null=True, blank=True, related_name="+")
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

    @property
    def texts(self) -> Dataset | Corpus:
        return cast(Dataset | Corpus, self.dataset or self.corpus)


class Item(ProjectRow):
    class State(models.TextChoices):
        OPEN = "open"
        DISPUTED = "disputed"
        SETTLED = "settled"

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, null=True, related_name="+")
    link = models.ForeignKey(Link, models.CASCADE, null=True, related_name="items")
    number = models.PositiveIntegerField(help_text="From 1, in the order in which Items are served.")
    batch = models.PositiveIntegerField()
    original = models.TextField()
    rewrite = models.TextField(blank=True)
    context = models.JSONField(default=dict, help_text="What else its rubric shows.")
    origin = models.JSONField(default=dict, help_text="Where it came from. Never shown to a Reviewer.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    review_count = models.PositiveSmallIntegerField(default=0)
    for_doctor = models.BooleanField(default=False, help_text="Someone has a medical question about it.")
    discussed = models.BooleanField(default=False, help_text="Its Reviewers may have seen each other's answers.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "number"], name="one_item_per_number")]
        indexes = [models.Index(fields=["queue", "state", "number"], name="items_to_serve")]


class Reviewer(ProjectRow):
    """A person invited to one Queue. Their link opens that and nothing else."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="reviewers", db_index=False)
    name = models.CharField(max_length=150)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    adjudicates = models.BooleanField(default=False)
    is_doctor = models.BooleanField(default=False, help_text="Adjudicates the Items with a medical question.")
    language = models.CharField(max_length=10, choices=LANGUAGES, default="en", help_text="Of their pages.")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    expires_at = models.DateTimeField(default=link_expiry)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="one_reviewer_per_name")]

    @property
    def path(self) -> str:
        return f"/review/{self.token}/"

    @property
    def wanted(self) -> dict[str, Any]:
        """The filter for the Items that are theirs to answer."""
        if not self.adjudicates:
            return {"state": Item.State.OPEN}
        return {"state": Item.State.DISPUTED, "for_doctor": self.is_doctor}

    @property
    def answers(self) -> "models.QuerySet[Review]":
        """Their standing Reviews, without what they settled jointly in a discussion."""
        return self.reviews.filter(superseded=False, is_adjudication=self.adjudicates)

    @property
    def has_link(self) -> bool:
        return not self.queue.simulated and self.expires_at > timezone.now()


class Hold(ProjectRow):
    """An Item that a Reviewer has been shown and has not answered."""

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="holds", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="holds")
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
                fields=["reviewer", "item", "is_adjudication"],
                condition=models.Q(superseded=False),
                name="one_review_per_reviewer",
            ),
            models.UniqueConstraint(
                fields=["item"], condition=models.Q(superseded=False, is_adjudication=True), name="one_adjudication"
            ),
        ]
