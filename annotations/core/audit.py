"""The audit log: who cleared, exported, excluded, paid, erased and gave access."""

from datetime import datetime
from typing import TypedDict

from django.db.models import F, Model, QuerySet

from annotations.core.access import acting_user, project_id_of
from annotations.models import AuditEvent, User

Event = AuditEvent.Kind


class AuditEntry(TypedDict):
    created_at: datetime
    kind: str
    summary: str
    username: str | None


def audit(kind: AuditEvent.Kind, row: Model, what: str, *, by: User | None = None) -> AuditEvent:
    """Record `what` was done to a Project or one of its rows, by the member whom `access` let in or else by `by`."""
    summary = f"{str(row._meta.verbose_name).capitalize()} {row.pk}: {what}"
    user = by or acting_user.get()
    return AuditEvent._base_manager.create(project_id=project_id_of(row), kind=kind, user=user, summary=summary)


def audit_events(kind: str = "") -> QuerySet[AuditEvent, AuditEntry]:
    """Return the Project’s audit log, newest first: all of it, or the entries of one kind."""
    events = AuditEvent.objects.filter(kind=kind) if kind else AuditEvent.objects.all()
    return events.order_by("-pk").values("created_at", "kind", "summary", username=F("user__username"))
