from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotations.models.projects import ProjectRow
from annotations.models.studies import Study, StudyPair
from annotations.models.tokens import new_code, new_pseudonym


class Route(models.TextChoices):
    LINK = "link"
    MTURK = "mturk", "Mechanical Turk"
    SANDBOX = "mturk-sandbox", "Mechanical Turk's sandbox"
    SIMULATED = "simulated"


class Choice(models.TextChoices):
    A = "a", "A is easier"
    B = "b", "B is easier"
    SAME = "same", "Both are the same"
    NEITHER = "neither", "I understand neither"

    @staticmethod
    def verdict(choice: str, original_at_a: bool) -> str:
        if choice in ("a", "b"):
            return "F" if (choice == "a") == original_at_a else "S"
        return "E" if choice == "same" else "N"


class Worker(ProjectRow):
    route = models.CharField(max_length=20, choices=Route)
    external_id = models.CharField(max_length=200)
    pseudonym = models.CharField(max_length=20, default=new_pseudonym)
    verified = models.BooleanField(default=False, help_text="A platform vouches for the ID; else it is self-declared.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["external_id", "route", "project"], name="one_worker_per_id")]


class Participation(ProjectRow):
    """A Worker's consent to one Study on its judging link, and their place in it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participations", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+")
    secret_digest = models.CharField(max_length=64, unique=True)
    completion_code = models.CharField(max_length=20, default=new_code)
    consented_at = models.DateTimeField(auto_now_add=True)
    answered = models.PositiveIntegerField(default=0)
    current = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+")
    # Where the search for this Worker's next Seat resumes, so that it never rereads what they have done.
    cursor = models.PositiveIntegerField(default=0)
    repeats_originals = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "worker"], name="one_consent_per_worker")]


class Assignment(ProjectRow):
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="+", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+", db_index=False)
    original_number = models.PositiveIntegerField()
    original_at_a = models.BooleanField()
    # The platform's ID for it. On the link it is random, since a counter would show the Study's progress.
    key = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["study", "worker", "original_number"], name="originals_seen"),
            models.Index(fields=["study_pair"], name="assignments_of_pair"),
        ]
        constraints = [models.UniqueConstraint(fields=["key", "worker"], name="one_assignment_per_key")]

    @property
    def texts(self) -> tuple[str, str]:
        pair = self.study_pair
        return (pair.original, pair.candidate) if self.original_at_a else (pair.candidate, pair.original)


class Judgement(ProjectRow):
    """It counts if and only if a Seat points to it. Its answer is never edited, only superseded."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgements")
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="+")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+", db_index=False)
    choice = models.CharField(max_length=10, choices=Choice)
    superseded = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study_pair", "worker"], condition=Q(superseded=False), name="worker_answers_a_pair_once"
            )
        ]


class Seat(ProjectRow):
    class State(models.TextChoices):
        OPEN = "open"
        HELD = "held"
        RESERVED = "reserved"
        FILLED = "filled"
        CLOSED = "closed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="seats", db_index=False)
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="seats", db_index=False)
    position = models.PositiveIntegerField(help_text="Serving order: round × the number of Pairs + random rank.")
    original_at_a = models.BooleanField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    worker = models.ForeignKey(Worker, models.RESTRICT, null=True, related_name="+", db_index=False)
    deadline = models.DateTimeField(null=True)
    hit = models.ForeignKey("Hit", models.RESTRICT, null=True, related_name="seats", db_index=False)
    judgement = models.ForeignKey(Judgement, models.RESTRICT, null=True, related_name="seats")

    class Meta:
        indexes = [models.Index(fields=["study", "state", "position"], name="seats_in_serving_order")]
        constraints = [
            models.UniqueConstraint(fields=["position", "study"], name="one_seat_per_position"),
            models.UniqueConstraint(fields=["study_pair", "worker"], name="different_workers_on_a_pair"),
            models.CheckConstraint(
                condition=Q(state="filled", judgement__isnull=False, worker__isnull=False)
                | (~Q(state="filled") & Q(judgement__isnull=True)),
                name="filled_means_judged",
            ),
        ]

    @staticmethod
    def expired() -> Q:
        return Q(state=Seat.State.HELD, deadline__lt=timezone.now())
