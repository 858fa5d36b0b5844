from django.db import models

from annotations.models.accounts import User
from annotations.models.projects import ProjectRow
from annotations.models.studies import Study, StudyPair
from annotations.models.tokens import new_token


class LedgerEntry(ProjectRow):
    """One write to a crowd platform. Every entry but a failed one counts as spent."""

    class Kind(models.TextChoices):
        CREATE_HIT = "create-hit", "Post HIT"
        EXPIRE_HIT = "expire-hit", "Expire HIT"

    class State(models.TextChoices):
        PLANNED = "planned"
        SENDING = "sending"
        DONE = "done"
        FAILED = "failed"
        UNKNOWN = "unknown"

    study = models.ForeignKey(Study, models.PROTECT, related_name="ledger")
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=64, unique=True, default=new_token)
    state = models.CharField(max_length=10, choices=State, default=State.PLANNED)
    cents = models.PositiveIntegerField(default=0)
    remote_id = models.CharField(max_length=64, blank=True)
    error = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)


class HitBatch(ProjectRow):
    """The HITs that one confirmed quote pays for."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="batches")
    endpoint = models.TextField()
    reward_cents = models.PositiveIntegerField()
    confirmed_cents = models.PositiveBigIntegerField()
    confirmed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    stopped = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Hit(ProjectRow):
    batch = models.ForeignKey(HitBatch, models.PROTECT, related_name="hits")
    study_pair = models.ForeignKey(StudyPair, models.PROTECT, related_name="+")
    entry = models.OneToOneField(LedgerEntry, models.PROTECT, related_name="hit")
    original_first = models.BooleanField(help_text="The order of the two texts in the page's source.")
    max_assignments = models.PositiveSmallIntegerField()
    ingested = models.PositiveSmallIntegerField(default=0)
    finished = models.BooleanField(default=False)
