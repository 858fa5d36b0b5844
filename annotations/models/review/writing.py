from django.db import models

from annotations.files.text import MAX_ABBREVIATION_CHARACTERS
from annotations.models.datasets import Dataset
from annotations.models.projects import ProjectRow
from annotations.models.review.queues import Queue
from simplifier.config import LANGUAGES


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
