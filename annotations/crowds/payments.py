"""What an owner decides about a Worker's pay. Each decision is a ledger entry, which the Job sends."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.core.audit import Event, audit
from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.balancing import balance_places
from annotations.crowds.books import Statement, bonus_cost, cents_left
from annotations.crowds.ledger import Kind, OverBudget, State
from annotations.crowds.pay import held_on_panels, top_up, undecided
from annotations.crowds.prolific.client import REJECTION_GROUNDS
from annotations.crowds.queries import places_bought, reward_bonuses
from annotations.crowds.recruitments import require_operator, sync_soon
from annotations.crowds.registry import PLATFORMS
from annotations.models import LedgerEntry, Recruitment, Study, Submission, User, Worker
from simplifier.errors import InputError
from simplifier.metrics.display import format_money

Status = Submission.Status
MAX_BONUS_CENTS = 10_000
MAX_MESSAGE_CHARACTERS = 1000


@transaction.atomic
def plan_decisions(recruitment: Recruitment, work: QuerySet[Submission], kind: Kind, **params: Any) -> int:
    """Plan the decision for what is undecided of this work, and return how much that is."""
    lock(recruitment)
    waiting = undecided(work).order_by("pk")
    if kind == Kind.APPROVE:
        waiting = waiting.exclude(pk__in=reward_bonuses(recruitment).values("submission"))
    return _plan_each(recruitment, list(waiting), kind, params)


@transaction.atomic
def plan_late_approvals(recruitment: Recruitment, work: QuerySet[Submission]) -> None:
    """Try once to approve work that timed out. Prolific's site can do that, but its API may refuse."""
    lock(recruitment)
    if cents_left(recruitment) >= 0:  # Otherwise its place has gone to someone else, and both can't be paid for.
        untried = work.exclude(entries__kind=Kind.APPROVE).order_by("pk")
        _plan_each(recruitment, list(untried), Kind.APPROVE, {"late": True})


def _plan_each(recruitment: Recruitment, work: list[Submission], kind: Kind, params: dict[str, Any]) -> int:
    on_prolific = recruitment.platform == Recruitment.Platform.PROLIFIC
    if work and kind == Kind.APPROVE and on_prolific and cents_left(recruitment) < 0:
        # Someone who timed out can complete after their place was filled again, so work can outnumber the places.
        approving = Q(status=Status.APPROVED) | Q(pk__in=ledger.standing(recruitment, kind).values("submission"))
        work = work[: max(places_bought(recruitment) - recruitment.submissions.filter(approving).count(), 0)]
        if not work:
            raise OverBudget("That work is beyond the places that were bought, and the budget. An owner can raise it.")
    entries = [
        ledger.new_entry(recruitment, kind, submission=each, worker_id=each.worker_id, params=params) for each in work
    ]
    return len(ledger.plan(recruitment, entries))


@transaction.atomic
def approve_all(recruitment: Recruitment) -> None:
    count = plan_decisions(recruitment, recruitment.submissions.all(), Kind.APPROVE)
    audit(Event.PAYMENT, recruitment, f"chose to approve {count} waiting")
    sync_soon(recruitment)


@transaction.atomic
def approve_worker(*, study: Study, worker: Worker) -> None:
    """Approve their waiting work. A panel pays by the completion code, which their page shows from then on."""
    if held_on_panels(study).filter(worker=worker).update(held=False):
        audit(Event.PAYMENT, study, f"gave {worker.pseudonym} the completion code for work that was held")
    else:
        _decide(study, worker, Kind.APPROVE)


def least_feedback(route: str) -> int:
    return PLATFORMS[route].min_feedback_characters if route in PLATFORMS else 1


def reject_worker(*, study: Study, worker: Worker, feedback: str, ground: str = "OTHER") -> None:
    """Refuse to pay for their waiting work. Once the platform has that, their answers are excluded too."""
    feedback = _message(feedback, "feedback", least_feedback(worker.route))
    if ground not in REJECTION_GROUNDS:
        raise InputError(f"The ground must be one of {', '.join(REJECTION_GROUNDS)}.")
    _decide(study, worker, Kind.REJECT, feedback=feedback, ground=ground)


@transaction.atomic
def _decide(study: Study, worker: Worker, kind: Kind, **params: Any) -> None:
    planned = 0
    for recruitment in study.recruitments.filter(submissions__worker=worker).distinct():
        planned += plan_decisions(recruitment, recruitment.submissions.filter(worker=worker), kind, **params)
        sync_soon(recruitment)
    if not planned:
        raise InputError("None of this worker's work is waiting for a decision.")
    audit(Event.PAYMENT, study, f"chose to {kind.value} {planned} of the work of {worker.pseudonym}")


def _message(text: str, name: str, least: int) -> str:
    text = " ".join(text.split())
    if not least <= len(text) <= MAX_MESSAGE_CHARACTERS or not text.isprintable() or max(text) > "\uffff":
        raise InputError(f"The {name} needs {least} to {MAX_MESSAGE_CHARACTERS:,} characters of text, without emoji.")
    return text


def bonus_entry(submission: Submission, cents: int, reason: str, **params: Any) -> LedgerEntry:
    """Return a new entry. On unpaid work that timed out, a bonus of the reward or more stands for the reward."""
    recruitment = submission.recruitment
    is_unpaid = submission.has_timed_out and submission.status in (Status.TIMED_OUT, Status.SUBMITTED)
    is_rewarded = reward_bonuses(recruitment).filter(submission=submission).exists()
    if is_unpaid and not is_rewarded and cents >= recruitment.reward_cents:
        params = {key: value for key, value in params.items() if key != "top_up"} | {"reward": True}
    return ledger.new_entry(
        recruitment,
        Kind.BONUS,
        submission=submission,
        worker_id=submission.worker_id,
        cents=bonus_cost(recruitment, cents),
        params={"cents": cents, "reason": reason, **params},
    )


@transaction.atomic
def pay_bonus(*, study: Study, worker: Worker, owner: User, cents: int, reason: str) -> None:
    require_operator(owner)
    reason = _message(reason, "reason", 1)
    submission = worker.submissions.filter(recruitment__study=study).exclude(remote_id="").order_by("pk").last()
    if submission is None:
        raise InputError("This worker has no submission on a platform, or its ID has been erased.")
    recruitment = submission.recruitment
    if not 0 < cents <= MAX_BONUS_CENTS:
        raise InputError(f"A bonus is from 0.01 to {format_money(MAX_BONUS_CENTS, recruitment.currency)}.")
    lock(recruitment)
    if ledger.standing(recruitment, Kind.BONUS).filter(worker=worker, params__cents=cents, params__reason=reason):
        raise InputError("That bonus is in the ledger already. To pay another, give another reason.")
    if ledger.standing(recruitment, Kind.BONUS).filter(worker=worker, params__cents=cents, params__has_key="found"):
        raise InputError("A bonus of that amount was found on the platform already. Another must differ from it.")
    submission.refresh_from_db()
    entry = bonus_entry(submission, cents, reason)
    is_like_the_reward = "reward" in entry.params or (submission.has_timed_out and cents == recruitment.reward_cents)
    if is_like_the_reward and not ("reward" in entry.params and submission.status == Status.TIMED_OUT):
        raise InputError(
            "This work had timed out, but has since been submitted, returned or paid, so its reward is not paid as a "
            "bonus. Any other bonus must be of another amount."
        )
    if "reward" in entry.params:
        _plan_reward(entry, submission)
    else:
        ledger.plan(recruitment, [entry])
    audit(Event.PAYMENT, recruitment, f"gave {worker.pseudonym} a bonus of {format_money(cents, recruitment.currency)}")
    sync_soon(recruitment)


def _plan_reward(entry: LedgerEntry, submission: Submission) -> None:
    """Plan a bonus in place of a reward, with the money that the ledger was holding for that reward."""
    if submission.entries.filter(kind=Kind.APPROVE).exclude(state=State.FAILED).exists():
        raise InputError("This work is being approved, which pays the reward. Wait to see whether Prolific accepts it.")
    entry.cents, cost = 0, entry.cents
    ledger.plan(entry.recruitment, [entry])
    balance_places(entry.recruitment)
    # The cost has a margin for rounding, which the money held lacks. Prolific states the real one before it is paid.
    ledger.require_room(entry.recruitment, Statement.of(entry.recruitment).with_fees(entry.params["cents"]) - 1)
    entry.cents = min(cost, cents_left(entry.recruitment))
    entry.save(update_fields=["cents"])


@transaction.atomic
def pay_top_up(recruitment: Recruitment, *, owner: User, confirmed_cents: int, hourly_cents: int | None = None) -> None:
    require_operator(owner)
    lock(recruitment)
    offer, due = top_up(recruitment, hourly_cents)
    if not due:
        raise InputError("Nobody is owed a top-up at that rate.")
    if offer["total_cents"] != confirmed_cents:
        raise InputError(f"The top-up now costs {format_money(offer['total_cents'], recruitment.currency)}.")
    reason = "The work took longer than we estimated. Thank you."
    ledger.plan(recruitment, [bonus_entry(submission, cents, reason, top_up=True) for submission, cents in due])
    audit(Event.PAYMENT, recruitment, f"confirmed a top-up of {format_money(confirmed_cents, recruitment.currency)}")
    sync_soon(recruitment)
