"""How a Recruitment stands."""

from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from annotations.models import LedgerEntry, Recruitment, Study, Submission

State = LedgerEntry.State


def committed_cents(recruitment: Recruitment) -> int:
    standing = recruitment.ledger.exclude(state=State.FAILED)
    return standing.aggregate(cents=Sum(F("cents") - F("refunded_cents"), default=0))["cents"]


def cents_left(recruitment: Recruitment) -> int:
    return recruitment.budget_cents - committed_cents(recruitment)


def is_recruiting(recruitment: Recruitment) -> bool:
    """Read afresh, since an owner may pause it in the middle of a pass."""
    wanted = {"state": Recruitment.State.RUNNING, "study__state": Study.State.OPEN}
    return Recruitment.objects.filter(pk=recruitment.pk, **wanted).exists()


def places_bought(recruitment: Recruitment) -> int:
    bought = recruitment.ledger.filter(state=State.DONE, params__has_key="places")
    return max((entry.params["places"] for entry in bought), default=0)


def reward_bonuses(recruitment: Recruitment) -> QuerySet[LedgerEntry]:
    """Those that stand for the reward of work that was finished here but timed out on Prolific."""
    return recruitment.ledger.filter(kind=LedgerEntry.Kind.BONUS, params__has_key="reward")


def study_id_on_prolific(recruitment: Recruitment) -> str:
    made = recruitment.ledger.filter(kind=LedgerEntry.Kind.CREATE_STUDY, state=State.DONE).first()
    return made.remote_id if made else ""


def recruitment_status(recruitment: Recruitment) -> dict[str, Any]:
    ledger, submissions = recruitment.ledger, recruitment.submissions
    problems = ledger.exclude(error="").exclude(state=State.DONE).values("kind", "state", "error")
    timed_out = submissions.filter(status=Submission.Status.TIMED_OUT, earned=True)
    rewarded = reward_bonuses(recruitment).exclude(state=State.FAILED).values("submission")
    return {
        "id": recruitment.pk,
        "study": recruitment.study_id,
        "platform": recruitment.platform,
        "state": recruitment.state,
        "remote_id": study_id_on_prolific(recruitment),
        "remote_status": recruitment.remote_status,
        "needs_reconciling": bool(recruitment.restored_at and not recruitment.old_server_off_at),
        "notice": recruitment.notice,
        "polling": recruitment.job.state == recruitment.job.State.RUNNING,
        "error": recruitment.job.error,
        "currency": recruitment.currency,
        "reward_cents": recruitment.reward_cents,
        "budget_cents": recruitment.budget_cents,
        "committed_cents": committed_cents(recruitment),
        "places": places_bought(recruitment),
        "hits": hit_progress(recruitment),
        "submissions": _tally(Submission.Status.values, submissions.values_list("status")),
        "timed_out_unpaid": timed_out.exclude(pk__in=rewarded).count(),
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
