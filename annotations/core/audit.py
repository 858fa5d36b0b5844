from django.db.models import Model

from annotations.core.access import acting_user, project_id_of
from annotations.models import AuditEvent, User

Event = AuditEvent.Kind


def audit(kind: AuditEvent.Kind, row: Model, what: str, *, by: User | None = None) -> AuditEvent:
    """Record `what` about a Project or one of its rows. It is `by` the member whom `access` let in, unless given."""
    summary = f"{str(row._meta.verbose_name).capitalize()} {row.pk}: {what}"
    user = by or acting_user.get()
    return AuditEvent._base_manager.create(project_id=project_id_of(row), kind=kind, user=user, summary=summary)
