"""The rows of a parallel corpus: the Corpus, its Documents and the Links between their sentences."""

from django.db import models

from annotations.models.projects import ProjectRow
from simplifier.alignment.settings import Settings
from simplifier.config import LANGUAGES


class Corpus(ProjectRow):
    """Pairs of professional and lay Documents, and the Links between their sentences."""

    name = models.CharField(max_length=150)
    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")
    config = models.JSONField(help_text="The aligner's settings.")
    size = models.PositiveIntegerField()
    left_out = models.JSONField(default=list, blank=True, help_text="Files that lack a partner or are empty.")
    ready = models.BooleanField(default=False, help_text="False while its rows are being written or erased.")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def settings(self) -> Settings:
        """The aligner's Settings, which `config` stores."""
        return Settings(**self.config)


class Document(ProjectRow):
    """Both sides of one pair of documents."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents", db_index=False)
    position = models.PositiveIntegerField()
    name = models.TextField()
    collection = models.TextField(help_text="The source that it comes from, such as drug leaflets.")
    form = models.CharField(max_length=10)
    source_text = models.TextField()
    target_text = models.TextField()
    source = models.JSONField(default=list, help_text="The sentences or paragraphs that its Links number.")
    target = models.JSONField(default=list)
    alignment = models.JSONField(null=True, help_text="The aligner's result, written once. Links are made from it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "position"], name="one_document_per_position")]


class Link(ProjectRow):
    """Some sentences or paragraphs of a professional document, and those of the lay one that say the same.

    `source` and `target` have their numbers in the Document's lists of the same names.
    """

    ADDED = "reviewer"
    """The `method` of a Link that the aligner missed and a Reviewer added."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="links", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="links", db_index=False)
    number = models.PositiveIntegerField(null=True, help_text="Its place in the alignment, unless a person added it.")
    source = models.JSONField()
    target = models.JSONField()
    method = models.CharField(max_length=10, help_text="The aligner's method, or given, or reviewer.")
    score = models.FloatField(null=True)
    flags = models.TextField(blank=True, help_text="Separated by spaces.")
    digest = models.CharField(max_length=32, help_text="Equal wherever the same two texts are linked.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_link_per_number")]
        indexes = [models.Index(fields=["corpus", "digest"], name="links_by_texts")]
