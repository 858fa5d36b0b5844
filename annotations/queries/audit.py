from typing import Any

from django.db.models import F, QuerySet

from annotations.models import AuditEvent


def audit_events(kind: str = "") -> QuerySet[Any, Any]:
    """Newest first."""
    events = AuditEvent.objects.filter(kind=kind) if kind else AuditEvent.objects.all()
    return events.order_by("-pk").values("created_at", "kind", "summary", username=F("user__username"))
