"""Which work waits for a decision, what workers have earned an hour, and what a fair rate would still owe them."""

from collections import Counter, defaultdict
from math import ceil
from statistics import median
from typing import TypedDict

from django.db.models import Q, QuerySet

from annotations.crowds.operations import MAX_HOURLY_CENTS
from annotations.crowds.platforms import platform_of
from annotations.crowds.queries import reward_bonuses
from annotations.models import Exclusion, LedgerEntry, Participation, Recruitment, Route, Study, Submission
from simplifier.errors import InputError
from simplifier.metrics.pace import FAIR_HOURLY_CENTS

Kind, Status = LedgerEntry.Kind, Submission.Status


class TopUp(TypedDict):
    """The hourly rate that was earned, and the price of the bonuses that would raise it to `hourly_cents`."""

    currency: str
    median_seconds: float | None
    earned_hourly_cents: int | None
    hourly_cents: int
    workers: int
    bonuses_cents: int
    total_cents: int


def undecided(work: QuerySet[Submission]) -> QuerySet[Submission]:
    """Return the work that waits for a decision, which includes work whose rejection was reversed on the platform."""
    decided = LedgerEntry.objects.filter(kind__in=[Kind.APPROVE, Kind.REJECT], submission__in=work)
    decided = decided.exclude(state=LedgerEntry.State.FAILED).exclude(kind=Kind.REJECT, state=LedgerEntry.State.DONE)
    return work.filter(status=Status.SUBMITTED).exclude(pk__in=decided.values("submission")).exclude(remote_id="")


def held_on_panels(study: Study) -> QuerySet[Participation]:
    """Return the work on paid panels that gets its completion code only if an owner approves it."""
    return study.participations.filter(held=True, entrance__route=Route.PANEL)


def top_up(recruitment: Recruitment, hourly_cents: int | None = None) -> tuple[TopUp, list[tuple[Submission, int]]]:
    """Return the offer of a top-up, and each Worker's bonus with the submission to pay it on.

    The rate earned is taken at the median time, as platforms judge it. Every piece of work gets the same bonus, so that
    dawdling earns nothing.
    """
    hourly_cents = hourly_cents or FAIR_HOURLY_CENTS[recruitment.currency]
    if not 0 < hourly_cents <= MAX_HOURLY_CENTS:
        raise InputError(f"The hourly rate can be at most {MAX_HOURLY_CENTS // 100}.")
    work = list(_honest_work(recruitment).order_by("pk").values_list("pk", "worker", "seconds"))
    times = [seconds for _, _, seconds in work if seconds]
    platform = platform_of(recruitment)
    reward = recruitment.reward_cents + platform.adjustment_cents(recruitment)
    seconds = median(times) if times else None
    given = _top_ups_given(recruitment)
    short = hourly_cents * (seconds or 0) / 3600 - reward
    pieces = defaultdict(list)
    for pk, worker, _ in work:
        pieces[worker].append(pk)
    owed = {pks[-1]: ceil(short * len(pks)) - given[worker] for worker, pks in pieces.items()}
    owed = {pk: cents for pk, cents in owed.items() if cents > 0}
    due = [(each, owed[pk]) for pk, each in recruitment.submissions.exclude(remote_id="").in_bulk(owed).items()]
    each_earned = reward + sum(given[worker] for worker in pieces) / (len(work) or 1)
    offer: TopUp = {
        "currency": recruitment.currency,
        "median_seconds": seconds and round(seconds, 1),
        "earned_hourly_cents": round(each_earned * 3600 / seconds) if seconds else None,
        "hourly_cents": hourly_cents,
        "workers": len(due),
        "bonuses_cents": sum(cents for _, cents in due),
        "total_cents": sum(platform.bonus_cost(recruitment, cents) for _, cents in due),
    }
    return offer, due


def _honest_work(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the paid work of those who judged something and were not excluded for inattention or training."""
    study = recruitment.study
    rewarded = Q(pk__in=reward_bonuses(recruitment).values("submission"))
    paid = recruitment.submissions.filter(Q(status__in=[Status.SUBMITTED, Status.APPROVED]) | rewarded, earned=True)
    # Those who came when there was nothing to do would make the work look quick.
    paid = paid.filter(worker__in=study.assignments.filter(judgements__isnull=False).values("worker"))
    suspect = study.exclusions.filter(undone_at=None, cause__in=[Exclusion.Cause.ATTENTION, Exclusion.Cause.TRAINING])
    return paid.exclude(worker__in=suspect.values("worker"))


def _top_ups_given(recruitment: Recruitment) -> Counter[int | None]:
    """Return the cents of top-up that each Worker has had or is about to get."""
    given: Counter[int | None] = Counter()
    for entry in recruitment.ledger.filter(params__has_key="top_up").exclude(state=LedgerEntry.State.FAILED):
        given[entry.worker_id] += entry.params["cents"]
    return given
