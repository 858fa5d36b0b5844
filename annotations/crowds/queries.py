"""How a Recruitment stands."""

from collections import Counter
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotations.crowds.books import committed_cents, spent_cents
from annotations.models import Exclusion, LedgerEntry, Recruitment, Seat, Study, Submission
from simplifier.metrics.display import format_money

Kind, State, Status = LedgerEntry.Kind, LedgerEntry.State, Submission.Status
_ADMITTING = (
    *(Kind.CREATE_QUALIFICATION, Kind.QUALIFY, Kind.CREATE_HIT),
    *(Kind.CREATE_STUDY, Kind.PUBLISH, Kind.START, Kind.ADD_PLACES, Kind.PAUSE),
)


def is_recruiting(recruitment: Recruitment) -> bool:
    """Read afresh, since an owner may pause it in the middle of a pass."""
    wanted = {"state": Recruitment.State.RUNNING, "study__state": Study.State.OPEN}
    return Recruitment.objects.filter(pk=recruitment.pk, **wanted).exists()


def places_bought(recruitment: Recruitment) -> int:
    bought = recruitment.ledger.filter(state=State.DONE, params__has_key="places")
    return max((entry.params["places"] for entry in bought), default=0)


def submission_counts(recruitment: Recruitment) -> Counter[str]:
    return Counter(dict(recruitment.submissions.values_list("status").annotate(Count("pk"))))


def reward_bonuses(recruitment: Recruitment) -> QuerySet[LedgerEntry]:
    """Return the bonuses, paid or on their way, that stand for the reward of work which timed out on Prolific."""
    return recruitment.ledger.filter(kind=Kind.BONUS, params__has_key="reward").exclude(state=State.FAILED)


def inattentive_workers(recruitment: Recruitment) -> QuerySet[Exclusion, Any]:
    return recruitment.study.exclusions.filter(cause=Exclusion.Cause.ATTENTION, undone_at=None).values("worker")


def unpaid_late_finishers(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the work that was finished here in good faith but timed out on Prolific, and is still to be paid."""
    late = recruitment.submissions.filter(status=Status.TIMED_OUT, earned=True).exclude(remote_id="")
    unpaid = late.exclude(pk__in=reward_bonuses(recruitment).values("submission"))
    return unpaid.exclude(worker__in=inattentive_workers(recruitment))


def paid_by_bonus_and_submitted(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the work that Prolific would pay for a second time if it were left to be approved."""
    rewarded = reward_bonuses(recruitment).filter(state=State.DONE).values("submission")
    return recruitment.submissions.filter(status=Status.SUBMITTED, pk__in=rewarded).exclude(remote_id="")


def study_id_on_prolific(recruitment: Recruitment) -> str:
    made = recruitment.ledger.filter(kind=LedgerEntry.Kind.CREATE_STUDY, state=State.DONE).first()
    return made.remote_id if made else ""


def _notice(recruitment: Recruitment, committed: int) -> str:
    """Return what keeps the recruitment from going on by itself, as far as its state and its Job's error don't say."""
    if (over := committed - recruitment.budget_cents) > 0:
        return (
            f"The platform has paid or may yet pay {format_money(over, recruitment.currency)} more than the budget, "
            "for a late finisher or a change made on its own site. No more places or bonuses are paid for, and work "
            "beyond the places bought is not approved, until an owner raises the budget."
        )
    if recruitment.state != Recruitment.State.RUNNING:
        return recruitment.notice
    if not recruitment.study.seats.filter(Seat.wanted() | Q(state=Seat.State.RESERVED)).exists():
        return ""
    if recruitment.study.state == Study.State.PAUSED:
        return "The study is paused, so nobody new is recruited. Resume it on its results page."
    lost = recruitment.ledger.filter(kind__in=_ADMITTING, state=State.UNKNOWN).first()
    if lost and not recruitment.notice:
        return f"Recruiting waits for entry {lost.pk} ({lost.get_kind_display().lower()}), whose reply was lost."
    return recruitment.notice


def _pseudonyms(work: QuerySet[Submission]) -> list[str]:
    return list(work.order_by("pk").values_list("worker__pseudonym", flat=True))


def recruitment_status(recruitment: Recruitment) -> dict[str, Any]:
    ledger, submissions = recruitment.ledger, recruitment.submissions
    problems = ledger.exclude(error="").exclude(state=State.DONE).values("kind", "state", "error")
    committed, spent = committed_cents(recruitment), spent_cents(recruitment)
    late = _pseudonyms(unpaid_late_finishers(recruitment))
    return {
        "id": recruitment.pk,
        "study": recruitment.study_id,
        "platform": recruitment.platform,
        "state": recruitment.state,
        "remote_id": study_id_on_prolific(recruitment),
        "remote_status": recruitment.remote_status,
        "needs_reconciling": bool(recruitment.restored_at and not recruitment.old_server_off_at),
        "notice": _notice(recruitment, committed),
        "polling": recruitment.job.state == recruitment.job.State.RUNNING,
        "error": recruitment.job.error,
        "currency": recruitment.currency,
        "reward_cents": recruitment.reward_cents,
        "budget_cents": recruitment.budget_cents,
        "committed_cents": committed,
        "spent_cents": spent,
        "held_cents": max(committed - spent, 0),
        "places": places_bought(recruitment),
        "hits": hit_progress(recruitment),
        "submissions": _tally(Submission.Status.values, submissions.values_list("status")),
        "timed_out_unpaid": len(late),
        "late_finishers": late,
        "submitted_after_bonus": _pseudonyms(paid_by_bonus_and_submitted(recruitment)),
        "ledger": _tally(State.values, ledger.values_list("state")),
        "problems": list(problems.annotate(entries=Count("pk")).order_by("-entries")[:10]),
    }


def hit_progress(recruitment: Recruitment) -> dict[str, int]:
    return recruitment.hits.exclude(entry__state=State.FAILED).aggregate(
        planned=Count("pk"),
        posted=Count("pk", filter=Q(entry__state=State.DONE)),
        over=Count("pk", filter=Q(finished=True)),
        answers=Sum("ingested", default=0),
        waves=Max("wave", default=0),
    )


def _tally(names: list[str], rows: Any) -> dict[str, int]:
    return dict.fromkeys(names, 0) | dict(rows.annotate(Count("pk")))
