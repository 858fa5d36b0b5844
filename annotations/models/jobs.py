"""Work that is done in the background."""

from typing import TypedDict

from django.db import models
from django.utils import timezone

from annotations.models.chat import ChatRun
from annotations.models.corpora import Corpus
from annotations.models.crowds import Recruitment
from annotations.models.datasets import Dataset, System, TrialResult, TuningProgress, TuningResult
from annotations.models.projects import ProjectRow


class AlignmentResult(TypedDict):
    """What a job that aligns has counted so far: by collection, then by `source`, `target` or `links`, then by name."""

    collections: dict[str, dict[str, dict[str, int]]]


JobResult = TrialResult | TuningResult | TuningProgress | AlignmentResult
"""The shapes of a Job's `result`. It is empty until there is one, and for the kinds that store their work as rows."""


class Lane(models.TextChoices):
    """A queue of Jobs with a worker of its own, so that no kind of work is delayed by another kind."""

    COMPUTE = "compute"
    PLATFORM = "platform"
    CHAT = "chat"
    REQUESTS = "requests"


class Job(ProjectRow):
    """A piece of background work, with its progress. `annotations/wiring.py` says what each kind does."""

    class Kind(models.TextChoices):
        SIMPLIFY = "simplify", "Simplifying"
        SCORE = "score", "Computing the automatic metrics"
        CHECK = "check", "Checking the facts"
        SEARCH = "search", "Finding the best system"
        TRY = "try", "Simplifying"
        TUNE = "tune", "Tuning"
        ALIGN = "align", "Aligning"
        CROWD = "crowd", "Talking to the platform"
        CHAT = "chat", "Asking a chat model"
        REQUEST = "request", "Answering a slow request"

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=20, choices=Kind)
    lane = models.CharField(max_length=20, choices=Lane)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="jobs")
    system = models.ForeignKey(System, models.CASCADE, null=True, related_name="jobs")
    recruitment = models.OneToOneField(Recruitment, models.CASCADE, null=True, related_name="job")
    corpus = models.OneToOneField(Corpus, models.CASCADE, null=True, related_name="+")
    chat_run = models.OneToOneField(ChatRun, models.CASCADE, null=True, related_name="job")
    params = models.JSONField(default=dict)
    result = models.JSONField(default=dict)
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset"], condition=models.Q(kind="check"), name="one_check_a_dataset")
        ]


class Chunk(ProjectRow):
    """Items `start` to `stop` of a Job, still to do. It may run twice, and is deleted once it has run to its end."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    start = models.PositiveIntegerField()
    stop = models.PositiveIntegerField()
    due_at = models.DateTimeField(default=timezone.now, help_text="While it runs, the end of its lease.")
    lease = models.CharField(max_length=32, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)


class PendingFlush(models.Model):
    """A deletion whose text may still be readable in SQLite's files. The row goes once the text has."""

    in_upgrade_copies = models.BooleanField(help_text="A copy made before an upgrade may hold the text too.")
    created_at = models.DateTimeField(auto_now_add=True)
