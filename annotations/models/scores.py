from django.db import models
from django.db.models import Q

from annotations.models.datasets import Dataset, System
from annotations.models.projects import ProjectRow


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
