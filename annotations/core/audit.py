from typing import Any

from django.db.models import F, Model, QuerySet

from annotations.core.access import acting_user, project_id_of
from annotations.models import AuditEvent, User

Event = AuditEvent.Kind


def audit(kind: AuditEvent.Kind, row: Model, what: str, *, by: User | None = None) -> AuditEvent:
    """Record `what` about a Project or one of its rows. It is `by` the member whom `access` let in, unless given."""
    summary = f"{str(row._meta.verbose_name).capitalize()} {row.pk}: {what}"
    user = by or acting_user.get()
    return AuditEvent._base_manager.create(project_id=project_id_of(row), kind=kind, user=user, summary=summary)


def audit_events(kind: str = "") -> QuerySet[Any, Any]:
    """Newest first."""
    events = AuditEvent.objects.filter(kind=kind) if kind else AuditEvent.objects.all()
    return events.order_by("-pk").values("created_at", "kind", "summary", username=F("user__username"))
