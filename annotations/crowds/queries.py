"""How a Recruitment stands: its work, its money, and what keeps it from going on."""

from collections import Counter
from typing import Any, TypedDict

from django.db.models import Count, Q, QuerySet

from annotations.crowds.books import committed_cents, spent_cents
from annotations.crowds.platforms import TaskCounts, platform_of
from annotations.models import Exclusion, LedgerEntry, Recruitment, Seat, Study, Submission
from simplifier.metrics.display import format_money

Kind, State, Status = LedgerEntry.Kind, LedgerEntry.State, Submission.Status
# No worker is recruited while the outcome of one of these writes is unknown.
_ADMITTING = (
    *(Kind.CREATE_QUALIFICATION, Kind.QUALIFY, Kind.CREATE_HIT),
    *(Kind.CREATE_STUDY, Kind.PUBLISH, Kind.START, Kind.ADD_PLACES, Kind.PAUSE),
)


class Problem(TypedDict):
    """A cause for which some ledger entries are not done."""

    kind: str
    state: str
    error: str
    entries: int


class RecruitmentStatus(TypedDict):
    """A Recruitment as its page, the API and the commands show it. It has the same keys on every platform."""

    id: int
    study: int
    platform: str
    state: str
    remote_id: str
    remote_status: str
    needs_reconciling: bool
    notice: str
    polling: bool
    error: str
    currency: str
    reward_cents: int
    budget_cents: int
    committed_cents: int
    spent_cents: int
    held_cents: int
    places: int
    hits: TaskCounts
    submissions: dict[str, int]
    timed_out_unpaid: int
    late_finishers: list[str]
    submitted_after_bonus: list[str]
    ledger: dict[str, int]
    problems: list[Problem]


def is_recruiting(recruitment: Recruitment) -> bool:
    """Return whether new workers are wanted. It is read afresh, since an owner may pause in the middle of a pass."""
    wanted = {"state": Recruitment.State.RUNNING, "study__state": Study.State.OPEN}
    return Recruitment.objects.filter(pk=recruitment.pk, **wanted).exists()


def submission_counts(recruitment: Recruitment) -> Counter[str]:
    return Counter(dict(recruitment.submissions.values_list("status").annotate(Count("pk"))))


def reward_bonuses(recruitment: Recruitment) -> QuerySet[LedgerEntry]:
    """Return the bonuses, paid or on their way, that stand for the reward of work which timed out."""
    return recruitment.ledger.filter(kind=Kind.BONUS, params__has_key="reward").exclude(state=State.FAILED)


def inattentive_workers(recruitment: Recruitment) -> QuerySet[Exclusion, Any]:
    """Return, as a subquery, the Workers who are excluded from the Study for failing attention checks."""
    return recruitment.study.exclusions.filter(cause=Exclusion.Cause.ATTENTION, undone_at=None).values("worker")


def unpaid_late_finishers(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the work that was finished here in good faith but timed out on the platform, and is still to be paid."""
    late = recruitment.submissions.filter(status=Status.TIMED_OUT, earned=True).exclude(remote_id="")
    unpaid = late.exclude(pk__in=reward_bonuses(recruitment).values("submission"))
    return unpaid.exclude(worker__in=inattentive_workers(recruitment))


def paid_by_bonus_and_submitted(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the work that the platform would pay for a second time if it were left to be approved."""
    rewarded = reward_bonuses(recruitment).filter(state=State.DONE).values("submission")
    return recruitment.submissions.filter(status=Status.SUBMITTED, pk__in=rewarded).exclude(remote_id="")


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


def recruitment_status(recruitment: Recruitment) -> RecruitmentStatus:
    ledger, submissions = recruitment.ledger, recruitment.submissions
    problems = ledger.exclude(error="").exclude(state=State.DONE).values_list("kind", "state", "error")
    committed, spent = committed_cents(recruitment), spent_cents(recruitment)
    progress = platform_of(recruitment).progress(recruitment)
    late = _pseudonyms(unpaid_late_finishers(recruitment))
    return {
        "id": recruitment.pk,
        "study": recruitment.study_id,
        "platform": recruitment.platform,
        "state": recruitment.state,
        "remote_id": progress.remote_id,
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
        "places": progress.places,
        "hits": progress.tasks,
        "submissions": _tally(Submission.Status.values, submissions.values_list("status")),
        "timed_out_unpaid": len(late),
        "late_finishers": late,
        "submitted_after_bonus": _pseudonyms(paid_by_bonus_and_submitted(recruitment)),
        "ledger": _tally(State.values, ledger.values_list("state")),
        "problems": [
            Problem(kind=kind, state=state, error=error, entries=entries)
            for kind, state, error, entries in problems.annotate(entries=Count("pk")).order_by("-entries")[:10]
        ],
    }


def _tally(names: list[str], rows: QuerySet[Any, Any]) -> dict[str, int]:
    """Return how many of the one-column rows have each of `names`."""
    return dict.fromkeys(names, 0) | dict(rows.annotate(Count("pk")))
