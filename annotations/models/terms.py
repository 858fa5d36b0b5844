from django.db import models

from annotations.models.projects import ProjectRow
from simplifier.config import LANGUAGES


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
