"""Sending approvals and rejections, on either platform."""

from datetime import timedelta
from functools import partial
from typing import cast

from django.db import transaction
from django.utils import timezone

from annotations.actions.crowd.ledger import Kind, Write, Writes
from annotations.actions.exclusions import REJECTED, exclude_by_rule
from annotations.models import Exclusion, LedgerEntry, Submission
from annotations.platforms.base import NotSent, Platform, Refused

Status = Submission.Status
_OUTCOMES: dict[str, Submission.Status] = {Kind.APPROVE: Status.APPROVED, Kind.REJECT: Status.REJECTED}
_UNUSED: dict[str, str] = {
    Status.REJECTED: REJECTED,
    Status.RETURNED: "Returned their submission.",
    Status.TIMED_OUT: "Timed out before finishing.",
}
# Mechanical Turk can refuse a decision for some minutes after the work came in.
RETRY_FOR = timedelta(hours=1)


def submission_of(entry: LedgerEntry) -> Submission:
    return cast(Submission, entry.submission)


@transaction.atomic
def record_status(submission: Submission, status: Submission.Status) -> None:
    """Work that goes unpaid is not used, and its Seats go to others."""
    if status in _UNUSED and not (status == Status.TIMED_OUT and submission.earned):
        study, cause = submission.recruitment.study, Exclusion.Cause.PLATFORM
        if not study.withdrawals.filter(worker=submission.worker_id).exists():
            exclude_by_rule(study=study, worker_id=submission.worker_id, cause=cause, reason=_UNUSED[status])
    submission.status = status
    submission.save(update_fields=["status"])


def decision_writes(platform: Platform) -> Writes:
    return dict.fromkeys(_OUTCOMES, Write(partial(_send, platform), partial(_look, platform)))


def _look(platform: Platform, entry: LedgerEntry) -> bool:
    submission = submission_of(entry)
    record_status(submission, platform.status(submission.remote_id))
    return submission.status == _OUTCOMES[entry.kind]


def _send(platform: Platform, entry: LedgerEntry) -> str:
    submission = submission_of(entry)
    if submission.status == _OUTCOMES[entry.kind]:
        return submission.remote_id
    if submission.status != Status.SUBMITTED:
        raise Refused(f"The work was {submission.status} before this was sent.")
    try:
        if entry.kind == Kind.APPROVE:
            platform.approve(submission.remote_id)
        else:
            platform.reject(submission.remote_id, entry.params["feedback"], entry.params["ground"])
    except Refused as refusal:
        if _look(platform, entry):
            return submission.remote_id
        if submission.status == Status.SUBMITTED and timezone.now() < entry.created_at + RETRY_FOR:
            raise NotSent(str(refusal)) from refusal
        raise
    record_status(submission, _OUTCOMES[entry.kind])
    return submission.remote_id
