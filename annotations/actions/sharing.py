"""The read-only link to a Study's report."""

from annotations.core.audit import Event, audit
from annotations.models import Study
from annotations.models.tokens import new_token
from annotations.studies.evaluation import require_opened


def share_report(study: Study) -> None:
    """Safe to repeat: a link that has been sent out stays the same."""
    require_opened(study)
    Study.objects.filter(pk=study.pk, report_token=None).update(report_token=new_token())
    study.refresh_from_db()
    audit(Event.EXPORT, study, "made a public link to its report")


def revoke_report(study: Study) -> None:
    study.report_token = None
    study.save(update_fields=["report_token"])
    audit(Event.ACCESS, study, "revoked the public link to its report")
