"""Sending approvals and rejections, on either platform."""

from datetime import timedelta
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotations.crowds.ledger import Kind, Write, Writes
from annotations.crowds.platforms import NotYet, Platform, Refused
from annotations.crowds.queries import reward_bonuses
from annotations.judging.exclusions import REJECTED, exclude_by_rule, hold_still, lift_platform_exclusion
from annotations.models import Exclusion, LedgerEntry, Submission

Status = Submission.Status
_OUTCOMES: dict[str, Submission.Status] = {Kind.APPROVE: Status.APPROVED, Kind.REJECT: Status.REJECTED}
_UNUSED: dict[str, str] = {
    Status.REJECTED: REJECTED,
    Status.RETURNED: "Returned their submission.",
    Status.TIMED_OUT: "Timed out before finishing.",
}
RETRY_FOR = timedelta(hours=1)


def submission_of(entry: LedgerEntry) -> Submission:
    return cast(Submission, entry.submission)


@transaction.atomic
def record_status(submission: Submission, status: Submission.Status) -> None:
    """Store a submission's status. Work that goes unpaid is not used, and counts again if the platform relents."""
    study, worker_id = submission.recruitment.study, submission.worker_id
    if status in _UNUSED or submission.status in _UNUSED:
        hold_still(study, worker_id)  # The Worker may be finishing just now.
    submission.has_timed_out |= status == Status.TIMED_OUT
    submission.is_place_offered &= status in _UNUSED
    was_unused, submission.status = submission.status in _UNUSED, status
    submission.save(update_fields=["status", "has_timed_out", "is_place_offered"])
    if status not in _UNUSED and not was_unused:
        return
    rewarded = reward_bonuses(submission.recruitment).filter(state=LedgerEntry.State.DONE).values("submission")
    unused = Q(status__in=_UNUSED) & ~Q(status=Status.TIMED_OUT, earned=True) & ~Q(earned=True, pk__in=rewarded)
    theirs = Submission.objects.filter(unused, recruitment=submission.recruitment_id, worker=worker_id)
    if theirs.filter(pk=submission.pk).exists():
        if not study.withdrawals.filter(worker=worker_id).exists():
            exclude_by_rule(study=study, worker_id=worker_id, cause=Exclusion.Cause.PLATFORM, reason=_UNUSED[status])
    elif was_unused and not theirs.exists():
        lift_platform_exclusion(study, worker_id)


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
    is_late_approval = submission.status == Status.TIMED_OUT and entry.kind == Kind.APPROVE
    if submission.status != Status.SUBMITTED and not is_late_approval:
        raise Refused(f"The work was {submission.status} before this was sent.")
    try:
        if entry.kind == Kind.APPROVE:
            platform.approve(submission.remote_id)
        else:
            platform.reject(submission.remote_id, entry.params["feedback"], entry.params["ground"])
    except Refused as refusal:
        if _look(platform, entry):
            return submission.remote_id
        may_pass = entry.kind == Kind.APPROVE or platform.refuses_fresh_work
        if may_pass and submission.status == Status.SUBMITTED and timezone.now() < entry.created_at + RETRY_FOR:
            raise NotYet(str(refusal)) from refusal
        raise
    record_status(submission, _OUTCOMES[entry.kind])
    return submission.remote_id
