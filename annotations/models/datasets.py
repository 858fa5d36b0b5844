from django.db import models
from django.db.models import Q

from annotations.models.projects import ProjectRow
from annotations.models.tokens import new_token
from simplifier.config import LANGUAGES


def upload_path(upload: "Upload", filename: str) -> str:
    return new_token()


class Upload(ProjectRow):
    """A file that waits for its columns to be confirmed."""

    filename = models.TextField()
    file = models.FileField(upload_to=upload_path)
    created_at = models.DateTimeField(auto_now_add=True)


class Dataset(ProjectRow):
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")
    size = models.PositiveIntegerField()
    # These three describe a stored Dataset that is a copy of a part of another. Nothing makes such copies any more.
    selected_from = models.PositiveIntegerField(
        null=True, blank=True, help_text="The size of the one that it is the differing part of."
    )
    sampled_from = models.PositiveIntegerField(
        null=True, blank=True, help_text="The size of the one that it is a random part of."
    )
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")
    copy_scores = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Sentence(ProjectRow):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sentences", db_index=False)
    position = models.PositiveIntegerField()
    label = models.TextField(help_text="The ID column, or else the sentence's number.")
    text = models.TextField()
    document = models.TextField(blank=True, help_text="The name of the note or article that it comes from, if any.")
    notes = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "position"], name="one_sentence_per_position")]


class System(ProjectRow):
    class Kind(models.TextChoices):
        REFERENCE = "reference"
        UPLOADED = "uploaded"
        SIMPLIFIER = "simplifier"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind)
    run_on = models.JSONField(
        null=True, blank=True, help_text="The positions of the Sentences that it was run on, if not on all of them."
    )
    ready = models.BooleanField(default=False, help_text="False until it has all its Outputs.")
    config = models.JSONField(default=dict)
    provenance = models.JSONField(default=dict)
    scores = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_system_per_name")]


class Output(ProjectRow):
    """A Sentence without one is missing from that System."""

    system = models.ForeignKey(System, models.CASCADE, related_name="outputs", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="outputs")
    text = models.TextField()
    replacements = models.JSONField(null=True)
    flags = models.JSONField(null=True, help_text="Facts that it seems to lose or add, if any.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "sentence"], name="one_output_per_sentence")]


class Measured(ProjectRow):
    """A System's automatic scores for each Sentence and each resample: too large to load with the System."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="measured")
    system = models.OneToOneField(
        System, models.CASCADE, null=True, related_name="measured", help_text="None is the copy."
    )
    measurements = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset"], condition=Q(system=None), name="one_measured_copy")]


class UploadedScore(ProjectRow):
    """One System's score under a name that a researcher chose, for each Sentence in its order, or None."""

    system = models.ForeignKey(System, models.CASCADE, related_name="uploaded_scores", db_index=False)
    name = models.CharField(max_length=200)
    values = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "name"], name="one_uploaded_score_per_name")]


class Term(ProjectRow):
    """A Project's own replacement for a term or, without one, a term that its simplifier must leave alone."""

    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")
    term = models.CharField(max_length=200)
    replacement = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["term", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "language", "term", "replacement"], name="term_listed_once")
        ]
