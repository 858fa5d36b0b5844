"""Expert review: Queues of Items, the people who review them, and their answers.

These tables know nothing of what is asked. That is the Queue's rubric, in `annotations.review.rubrics`.
"""

from datetime import datetime, timedelta
from typing import Any, cast

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from annotations.files.text import MAX_ABBREVIATION_CHARACTERS
from annotations.models.corpora import Corpus, Link
from annotations.models.datasets import Dataset, Sentence, System
from annotations.models.projects import ProjectRow, User
from annotations.models.tokens import new_token
from annotations.operations import Setting
from annotations.review.operations import (
    BATCH_SIZE,
    REVIEWS_PER_ITEM,
)
from simplifier.config import LANGUAGES
from simplifier.languages import MAX_CODE_CHARACTERS

LINK_LIFETIME = timedelta(days=90)
MAX_PAGE_CHARACTERS = 32


class Sample(ProjectRow):
    """Changed Outputs drawn for review. It has one Queue for each rubric, all with the same Items."""

    class Selection(models.TextChoices):
        RANDOM = "random", "A random sample"
        ALL = "all", "All changed outputs"
        FLAGGED = "flagged", "Flagged outputs"
        SUSPECT = "suspect", "Suspect outputs first"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples")
    name = models.CharField(max_length=200)
    selection = models.CharField(max_length=10, choices=Selection)
    seed = models.PositiveBigIntegerField()
    size = models.PositiveIntegerField()
    strata = models.JSONField(help_text="Each System's name, the Outputs it had to draw from, and its Items.")
    simulated = models.BooleanField(default=False)
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def is_representative(self) -> bool:
        """Whether it estimates its Systems' rates. Any other Sample hunts errors, and enters no estimate."""
        return self.selection in (self.Selection.RANDOM, self.Selection.ALL)


class KeyFact(ProjectRow):
    """Something that an original says and that every rewrite of it should keep.

    A model's draft counts only once a person has accepted it. A Sample copies the accepted ones when it is drawn.
    """

    class Origin(models.TextChoices):
        WRITTEN = "written"
        UPLOADED = "uploaded"
        DRAFTED = "drafted"

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="key_facts")
    text = models.TextField()
    origin = models.CharField(max_length=10, choices=Origin)
    model = models.TextField(blank=True, help_text="The name of the model that drafted it, if one did.")
    accepted = models.BooleanField(default=True, help_text="False while it is only a model's draft.")
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]


def link_expiry() -> datetime:
    return timezone.now() + LINK_LIFETIME


def _limits(setting: Setting) -> list[Any]:
    return [MinValueValidator(setting.minimum), MaxValueValidator(setting.maximum)]


class Queue(ProjectRow):
    """A list of Items that people answer under one rubric. The Items come from a Dataset or from a Corpus."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="queues")
    corpus = models.OneToOneField(Corpus, models.CASCADE, null=True, blank=True, related_name="+")
    sample = models.ForeignKey(Sample, models.CASCADE, null=True, blank=True, related_name="queues")
    drafts = models.ForeignKey(System, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=250)
    rubric_name = models.CharField(max_length=20)
    questions = models.JSONField(default=list, blank=True, help_text="The researcher's own, if its rubric takes any.")
    guidance = models.TextField(blank=True, help_text="Shown under the rubric's own guideline.")
    reviews_per_item = models.PositiveSmallIntegerField(
        default=REVIEWS_PER_ITEM.default, validators=_limits(REVIEWS_PER_ITEM)
    )
    batch_size = models.PositiveIntegerField(default=BATCH_SIZE.default, validators=_limits(BATCH_SIZE))
    size = models.PositiveIntegerField()
    simulated = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")

    class Meta:
        ordering = ["pk"]

    @property
    def texts(self) -> Dataset | Corpus:
        return cast(Dataset | Corpus, self.dataset or self.corpus)


class Item(ProjectRow):
    """One thing to answer in a Queue: a rewrite to judge, a sentence to rewrite, or a Link to check."""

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
    language = models.CharField(max_length=MAX_CODE_CHARACTERS, default="en", help_text="Of their pages.")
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
    """One person's answer to an Item. It is never edited: an undone or changed one is superseded, and kept."""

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


class Abbreviation(ProjectRow):
    """A Project's own entry, which takes the place of any built-in one. Without senses it is left as written."""

    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")
    short = models.CharField(max_length=MAX_ABBREVIATION_CHARACTERS)
    senses = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "language", "short"], name="abbreviation_once")]


class Split(ProjectRow):
    """The two Datasets that were made from a Queue's written references."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="splits")
    seed = models.PositiveBigIntegerField()
    development_percent = models.PositiveSmallIntegerField()
    development = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    test = models.ForeignKey(Dataset, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]
