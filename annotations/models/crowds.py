"""Paid work on a crowd platform, and every write to that platform."""

from django.db import models

from annotations.models.projects import ProjectRow, User
from annotations.models.studies import Study, StudyPair
from annotations.models.tokens import new_token
from annotations.models.workers import Entrance, Worker


class Recruitment(ProjectRow):
    """A Study's paid work on one platform, within the quote and the budget that an owner confirmed."""

    class Platform(models.TextChoices):
        """The values that the migrations know. `crowds.registry` lists the platforms, and may have more."""

        PROLIFIC = "prolific"
        MTURK = "mturk", "Mechanical Turk"

    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        STOPPED = "stopped"

    study = models.ForeignKey(Study, models.PROTECT, related_name="recruitments")
    platform = models.CharField(max_length=20, choices=Platform)
    endpoint = models.TextField()
    state = models.CharField(max_length=10, choices=State)
    currency = models.CharField(max_length=3)
    reward_cents = models.PositiveIntegerField()
    budget_cents = models.PositiveBigIntegerField()
    quote = models.JSONField()
    confirmed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    entrance = models.OneToOneField(Entrance, models.PROTECT, null=True, related_name="recruitment")
    token = models.CharField(max_length=32, default=new_token)
    remote_status = models.CharField(max_length=40, blank=True)
    statement = models.JSONField(default=dict, help_text="What the platform last said that it costs.")
    has_ended = models.BooleanField(default=False, help_text="Its last full pass found nothing more to do.")
    notice = models.TextField(blank=True, help_text="Why it is not going on by itself.")
    restored_at = models.DateTimeField(null=True, help_text="Set from a restore until the ledger is reconciled.")
    old_server_off_at = models.DateTimeField(null=True, help_text="When an owner said so, after a restore.")
    created_at = models.DateTimeField(auto_now_add=True)


class Submission(ProjectRow):
    """One piece of work that the platform pays for: a block on Prolific, an assignment on Mechanical Turk."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"
        RETURNED = "returned"
        TIMED_OUT = "timed-out", "Timed out"

    recruitment = models.ForeignKey(Recruitment, models.PROTECT, related_name="submissions", db_index=False)
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="submissions")
    hit = models.ForeignKey("Hit", models.PROTECT, null=True, related_name="submissions")
    key = models.CharField(max_length=64, help_text="A digest of the remote ID, which can be erased.")
    remote_id = models.CharField(max_length=64)
    status = models.CharField(max_length=10, choices=Status)
    earned = models.BooleanField(default=False, help_text="The Worker did enough to be paid without a decision.")
    has_timed_out = models.BooleanField(default=False, help_text="It was once seen timed out, whatever it is now.")
    is_place_offered = models.BooleanField(
        default=False, help_text="It gave its place back, and the study on Prolific has been seen up since."
    )
    seconds = models.FloatField(null=True)
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recruitment", "key", "worker"], name="one_submission_per_key")]

    @property
    def is_dropped(self) -> bool:
        """Return whether it timed out or was returned before the Worker had finished."""
        return self.status in (self.Status.TIMED_OUT, self.Status.RETURNED) and not self.earned


class LedgerEntry(ProjectRow):
    """One write to a crowd platform. Unless it failed, its cost less its refund counts against the budget."""

    class Kind(models.TextChoices):
        CREATE_QUALIFICATION = "create-qualification"
        QUALIFY = "qualify", "Bar from further HITs"
        CREATE_HIT = "create-hit", "Post HIT"
        EXPIRE_HIT = "expire-hit", "Expire HIT"
        CREATE_STUDY = "create-study", "Create draft"
        PUBLISH = "publish"
        PAUSE = "pause"
        START = "start", "Resume"
        STOP = "stop"
        ADD_PLACES = "add-places", "Add places"
        APPROVE = "approve"
        REJECT = "reject"
        REQUEST_RETURN = "request-return", "Ask for a return"
        CREATE_BONUS = "create-bonus", "Prepare bonus"
        BONUS = "bonus", "Pay bonus"
        OTHER_CHARGES = "other-charges", "Other charges"

    class State(models.TextChoices):
        PLANNED = "planned"
        SENDING = "sending"
        DONE = "done"
        FAILED = "failed"
        UNKNOWN = "unknown"

    recruitment = models.ForeignKey(Recruitment, models.PROTECT, related_name="ledger", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=64, unique=True, default=new_token)
    state = models.CharField(max_length=10, choices=State, default=State.PLANNED)
    cents = models.PositiveIntegerField(default=0)
    refunded_cents = models.PositiveIntegerField(default=0, help_text="The part that the platform did not charge.")
    worker = models.ForeignKey(Worker, models.PROTECT, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="entries")
    params = models.JSONField(default=dict)
    remote_id = models.CharField(max_length=64, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["recruitment", "state"], name="ledger_by_state")]


class Hit(ProjectRow):
    """One Pair, posted as a task on Mechanical Turk. It reserves as many Seats as it has assignments."""

    recruitment = models.ForeignKey(Recruitment, models.PROTECT, related_name="hits")
    wave = models.PositiveIntegerField()
    study_pair = models.ForeignKey(StudyPair, models.PROTECT, related_name="+")
    entry = models.OneToOneField(LedgerEntry, models.PROTECT, related_name="hit")
    original_first = models.BooleanField(help_text="The order of the two texts in the page's source.")
    max_assignments = models.PositiveSmallIntegerField()
    ingested = models.PositiveSmallIntegerField(default=0)
    finished = models.BooleanField(default=False)
