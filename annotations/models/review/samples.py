from django.db import models

from annotations.models.datasets import Dataset
from annotations.models.projects import ProjectRow


class Sample(ProjectRow):
    """Changed Outputs drawn for review. It has one Queue for each rubric, all with the same Items."""

    class Selection(models.TextChoices):
        RANDOM = "random", "A random sample"
        ALL = "all", "All changed outputs"
        FLAGGED = "flagged", "Flagged outputs"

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
        return self.selection != self.Selection.FLAGGED
