from django.db import models

from annotations.models.accounts import User
from annotations.models.projects import ProjectRow


class AuditEvent(ProjectRow):
    """Who did something that matters to others. The record of what was done stays until its Project is deleted."""

    class Kind(models.TextChoices):
        CLEARANCE = "clearance"
        EXPORT = "export"
        EXCLUSION = "exclusion"
        PAYMENT = "payment"
        ERASURE = "erasure"
        ACCESS = "access"

    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="None for a rule or a worker."
    )
    summary = models.TextField(help_text="Never a clinical text, a worker's ID or a secret.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="audit_in_order")]
