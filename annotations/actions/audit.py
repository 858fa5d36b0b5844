from django.db.models import Model

from annotations.access import acting_user, project_id_of
from annotations.models import AuditEvent

Event = AuditEvent.Kind


def audit(kind: AuditEvent.Kind, row: Model, what: str) -> None:
    """Record `what` about a Project or one of its rows, for the member whom `access` let in."""
    summary = f"{str(row._meta.verbose_name).capitalize()} {row.pk}: {what}"
    AuditEvent.objects.create(project_id=project_id_of(row), kind=kind, user=acting_user.get(), summary=summary)
