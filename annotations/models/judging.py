"""The Seats that a Study wants filled, what Workers were given, and what they answered."""

from collections.abc import Mapping
from typing import cast

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.models.projects import ProjectRow
from annotations.models.studies import Study, StudyPair
from annotations.models.workers import Worker


class Choice(models.TextChoices):
    """An answer to a Pair, as the Worker saw it."""

    A = "a", _("A is easier")
    B = "b", _("B is easier")
    SAME = "same", _("Both are the same")
    NEITHER = "neither", _("I understand neither")

    @staticmethod
    def verdict(choice: str, original_at_a: bool) -> str:
        """Return the choice as S (the candidate won), F (the original did), E (equal) or N (neither)."""
        if choice in ("a", "b"):
            return "F" if (choice == "a") == original_at_a else "S"
        return "E" if choice == "same" else "N"

    @staticmethod
    def as_given(choice: str, side_known: bool) -> str | None:
        """Return the stored choice, or None if it is an A or a B that only stands for an imported verdict."""
        return choice if side_known or choice not in ("a", "b") else None


class Assignment(ProjectRow):
    """One page that a Worker was given: a Pair with its sides, a practice pair or an attention check."""

    class Kind(models.TextChoices):
        PAIR = "pair"
        PRACTICE = "practice"
        CHECK = "check", "Attention check"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PAIR)
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, null=True, related_name="+", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+", db_index=False)
    original_number = models.PositiveIntegerField(null=True)
    original_at_a = models.BooleanField(default=True)
    side_known = models.BooleanField(
        default=True, help_text="False for an import that gave no side. `original_at_a` then only says how to read it."
    )
    # A digest of the platform's ID for it. On a link it is random, since a counter would show the Study's progress.
    key = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)
    # Practice pairs and attention checks keep their answers here, where no result can find them.
    wanted = models.CharField(max_length=10, choices=Choice, blank=True)
    given = models.CharField(max_length=10, choices=Choice, blank=True)
    skipped = models.BooleanField(default=False)
    report = models.TextField(blank=True, help_text="What the Worker found wrong with the Pair.")
    read_at = models.DateTimeField(null=True, help_text="When the Worker put a closed book's text away.")
    copies = models.PositiveSmallIntegerField(default=0, help_text="How often they copied, if the Study counts it.")
    tab_leaves = models.PositiveSmallIntegerField(default=0, help_text="How often they left the tab, likewise.")

    class Meta:
        indexes = [
            models.Index(fields=["study", "worker", "original_number"], name="originals_seen"),
            models.Index(fields=["study_pair"], name="assignments_of_pair"),
            models.Index(fields=["study"], condition=Q(kind="check"), name="attention_checks"),
            models.Index(fields=["study"], condition=Q(skipped=True), name="skipped_pairs"),
            models.Index(fields=["study"], condition=~Q(report=""), name="reported_pairs"),
        ]
        constraints = [models.UniqueConstraint(fields=["key", "worker"], name="one_assignment_per_key")]

    @property
    def texts(self) -> tuple[str, str]:
        pair = cast(StudyPair, self.study_pair)
        return (pair.original, pair.candidate) if self.original_at_a else (pair.candidate, pair.original)


class Judgement(ProjectRow):
    """A Worker's answer. It counts if and only if a Seat points to it, and is never edited, only superseded."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgements")
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="+")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+", db_index=False)
    choice = models.CharField(max_length=10, choices=Choice, blank=True, help_text="Blank where one text is shown.")
    answers = models.JSONField(default=dict, blank=True, help_text="The Answers to the page's Questions.")
    original_rating = models.PositiveSmallIntegerField(null=True)
    candidate_rating = models.PositiveSmallIntegerField(null=True)
    seconds = models.FloatField(null=True, help_text="From being shown the Pair to first answering it, if known.")
    superseded = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study_pair", "worker"], condition=Q(superseded=False), name="worker_answers_a_pair_once"
            )
        ]

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        choice: str,
        ratings: tuple[int, int] | None,
        answers: Mapping[str, object] | None = None,
    ) -> "Judgement":
        """Return an unsaved answer to an Assignment. `ratings` are of the texts at A and B."""
        original, candidate = cls.ratings_by_text(ratings, assignment.original_at_a)
        return cls(
            project_id=assignment.project_id,
            assignment=assignment,
            study_pair_id=cast(int, assignment.study_pair_id),
            worker_id=assignment.worker_id,
            choice=choice,
            answers=answers or {},
            original_rating=original,
            candidate_rating=candidate,
        )

    @staticmethod
    def ratings_by_text(ratings: tuple[int, int] | None, original_at_a: bool) -> tuple[int | None, int | None]:
        """Return the ratings of the original and of the candidate, given those of the texts at A and B."""
        at_a, at_b = ratings or (None, None)
        return (at_a, at_b) if original_at_a else (at_b, at_a)

    def revised(self, choice: Choice) -> "Judgement":
        again = Judgement.of(self.assignment, choice, None, self.answers)
        again.original_rating, again.candidate_rating = self.original_rating, self.candidate_rating
        return again

    @property
    def content(self) -> tuple[object, ...]:
        return self.choice, self.original_rating, self.candidate_rating, self.answers


class Seat(ProjectRow):
    """One judgement of a Pair that a Study wants."""

    class State(models.TextChoices):
        WAITING = "waiting"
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
    def expired(now: object = None) -> Q:
        return Q(state=Seat.State.HELD, deadline__lt=now or timezone.now())

    @staticmethod
    def wanted() -> Q:
        """Return the condition for Seats that a Worker could take now."""
        return Q(state=Seat.State.OPEN) | Seat.expired()
