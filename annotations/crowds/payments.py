"""Approvals, rejections and bonuses on any platform. Each is planned as a ledger entry, which the Job then sends."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import cents_left
from annotations.crowds.ledger import FOUND, Kind, State
from annotations.crowds.operations import GROUND, MAX_BONUS_CENTS, MAX_MESSAGE_CHARACTERS, rejection_grounds
from annotations.crowds.pay import held_on_panels, top_up, undecided
from annotations.crowds.platforms import Client, NotYet, Refused, Write, Writes, platform_of, platforms_by_route
from annotations.crowds.queries import reward_bonuses
from annotations.crowds.recruitments import require_operator, sync_soon
from annotations.judging.exclusions import REJECTED, exclude_by_rule, hold_still, lift_platform_exclusion
from annotations.models import Exclusion, LedgerEntry, Recruitment, Study, Submission, User, Worker
from simplifier.errors import InputError
from simplifier.metrics.display import format_money

Status = Submission.Status
_OUTCOMES: dict[str, Submission.Status] = {Kind.APPROVE: Status.APPROVED, Kind.REJECT: Status.REJECTED}
# The statuses of work that goes unpaid, with the reason for which its Worker is excluded.
_UNUSED: dict[str, str] = {
    Status.REJECTED: REJECTED,
    Status.RETURNED: "Returned their submission.",
    Status.TIMED_OUT: "Timed out before finishing.",
}
RETRY_FOR = timedelta(hours=1)


@transaction.atomic
def plan_decisions(recruitment: Recruitment, work: QuerySet[Submission], kind: Kind, **params: object) -> int:
    """Plan the decision for what is undecided of this work, and return how much that is."""
    lock(recruitment)
    waiting = undecided(work).order_by("pk")
    if kind == Kind.APPROVE:
        waiting = waiting.exclude(pk__in=reward_bonuses(recruitment).values("submission"))
    return _plan_each(recruitment, list(waiting), kind, params)


@transaction.atomic
def plan_late_approvals(recruitment: Recruitment, work: QuerySet[Submission]) -> None:
    """Try once to approve work that timed out. A platform's site can do that, but its API may refuse."""
    lock(recruitment)
    if cents_left(recruitment) >= 0:  # Otherwise its place has gone to someone else, and both can't be paid for.
        untried = work.exclude(entries__kind=Kind.APPROVE).order_by("pk")
        _plan_each(recruitment, list(untried), Kind.APPROVE, {"late": True})


def _plan_each(recruitment: Recruitment, work: list[Submission], kind: Kind, params: Mapping[str, object]) -> int:
    if work and kind == Kind.APPROVE:
        work = platform_of(recruitment).approvable(recruitment, work)
    entries = [
        ledger.new_entry(recruitment, kind, submission=each, worker_id=each.worker_id, params=params) for each in work
    ]
    return len(ledger.plan(recruitment, entries))


@transaction.atomic
def approve_all(recruitment: Recruitment) -> None:
    """Approve all of the Recruitment's work that waits for a decision."""
    count = plan_decisions(recruitment, recruitment.submissions.all(), Kind.APPROVE)
    audit(Event.PAYMENT, recruitment, f"chose to approve {count} waiting")
    sync_soon(recruitment)


@transaction.atomic
def approve_worker(*, study: Study, worker: Worker) -> None:
    """Approve the Worker's waiting work. A panel pays by the completion code, which their page then shows."""
    if held_on_panels(study).filter(worker=worker).update(held=False):
        audit(Event.PAYMENT, study, f"gave {worker.pseudonym} the completion code for work that was held")
    else:
        _decide(study, worker, Kind.APPROVE)


def least_feedback(route: str) -> int:
    """Return the fewest characters of feedback with which the work of a Worker on this route can be rejected."""
    platform = platforms_by_route().get(route)
    return platform.min_feedback_characters if platform else 1


def reject_worker(*, study: Study, worker: Worker, feedback: str, ground: str = GROUND.default) -> None:
    """Refuse to pay for the Worker's waiting work. Once the platform has that, their answers are excluded too."""
    feedback = _message(feedback, "feedback", least_feedback(worker.route))
    ground = ground.upper()
    if ground not in rejection_grounds():
        raise InputError(f"The ground must be one of {', '.join(rejection_grounds())}.")
    _decide(study, worker, Kind.REJECT, feedback=feedback, ground=ground)


@transaction.atomic
def _decide(study: Study, worker: Worker, kind: Kind, **params: object) -> None:
    planned = 0
    for recruitment in study.recruitments.filter(submissions__worker=worker).distinct():
        planned += plan_decisions(recruitment, recruitment.submissions.filter(worker=worker), kind, **params)
        sync_soon(recruitment)
    if not planned:
        raise InputError("None of this worker's work is waiting for a decision.")
    audit(Event.PAYMENT, study, f"chose to {kind.value} {planned} of the work of {worker.pseudonym}")


def _message(text: str, name: str, least: int) -> str:
    """Return the text on one line, or refuse it if a platform would."""
    text = " ".join(text.split())
    if not least <= len(text) <= MAX_MESSAGE_CHARACTERS or not text.isprintable() or max(text) > "\uffff":
        raise InputError(f"The {name} needs {least} to {MAX_MESSAGE_CHARACTERS:,} characters of text, without emoji.")
    return text


def bonus_entry(submission: Submission, cents: int, reason: str, **params: object) -> LedgerEntry:
    """Return an unsaved entry for a bonus.

    On unpaid work that timed out, a bonus of the reward or more stands for the reward.
    """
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
        cents=platform_of(recruitment).bonus_cost(recruitment, cents),
        params={"cents": cents, "reason": reason, **params},
    )


@transaction.atomic
def pay_bonus(*, study: Study, worker: Worker, owner: User, cents: int, reason: str) -> None:
    """Plan a bonus on the Worker's latest submission, unless it could be a second payment of the same thing."""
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
    recruitment, platform = entry.recruitment, platform_of(entry.recruitment)
    if submission.entries.filter(kind=Kind.APPROVE).exclude(state=State.FAILED).exists():
        raise InputError(
            "This work is being approved, which pays the reward. "
            f"Wait to see whether {platform.listing.label} accepts it."
        )
    entry.cents, cost = 0, entry.cents
    ledger.plan(recruitment, [entry])
    platform.release_rewards(recruitment)
    # The cost has a margin for rounding, which the money held lacks. The real one is stated before it is paid.
    ledger.require_room(recruitment, platform.likely_bonus_cost(recruitment, entry.params["cents"]) - 1)
    entry.cents = min(cost, cents_left(recruitment))
    entry.save(update_fields=["cents"])


@transaction.atomic
def pay_top_up(recruitment: Recruitment, *, owner: User, confirmed_cents: int, hourly_cents: int | None = None) -> None:
    """Plan the bonuses of `pay.top_up`, if they come to exactly what the owner confirmed."""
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


@transaction.atomic
def adopt_bonuses(submission: Submission, amounts: Iterable[int]) -> bool:
    """Enter those of a submission's bonuses on the platform that the ledger lacks, and return whether any was new."""
    lock(submission.recruitment)
    ours, is_new = submission.entries.filter(kind=Kind.BONUS), False
    sent = ours.filter(state__in=[State.SENDING, State.DONE])
    for cents in (Counter(amounts) - Counter(entry.params["cents"] for entry in sent)).elements():
        # An unknown one comes first, being the likelier to have arrived.
        waiting = ours.filter(state__in=[State.PLANNED, State.UNKNOWN], params__cents=cents).order_by("-state").first()
        if waiting:
            ledger.move(waiting, State.DONE, only_from=[State.PLANNED, State.UNKNOWN], error=FOUND)
            continue
        # Its purpose is not known, so it counts as the one that would otherwise be paid again.
        entry = bonus_entry(submission, cents, FOUND, found=True, top_up=True)
        entry.cents = platform_of(submission.recruitment).likely_bonus_cost(submission.recruitment, cents)
        entry.state, entry.error, is_new = State.DONE, FOUND, True
        entry.save()
    return is_new


def submission_of(entry: LedgerEntry) -> Submission:
    """Return the submission that an approval, a rejection or a bonus is about."""
    if entry.submission is None:
        raise ValueError(f"Ledger entry {entry.pk} is about no submission.")
    return entry.submission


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


def decision_writes(client: Client) -> Writes:
    """Return the Writes that approve and reject work, which are the same on every platform."""
    return dict.fromkeys(_OUTCOMES, Write(partial(_send_decision, client), partial(_decision_shows, client)))


def _decision_shows(client: Client, entry: LedgerEntry) -> bool:
    submission = submission_of(entry)
    record_status(submission, client.status(submission.remote_id))
    return submission.status == _OUTCOMES[entry.kind]


def _send_decision(client: Client, entry: LedgerEntry) -> str:
    submission = submission_of(entry)
    if submission.status == _OUTCOMES[entry.kind]:
        return submission.remote_id
    is_late_approval = submission.status == Status.TIMED_OUT and entry.kind == Kind.APPROVE
    if submission.status != Status.SUBMITTED and not is_late_approval:
        raise Refused(f"The work was {submission.status} before this was sent.")
    try:
        if entry.kind == Kind.APPROVE:
            client.approve(submission.remote_id)
        else:
            client.reject(submission.remote_id, entry.params["feedback"], entry.params["ground"])
    except Refused as refusal:
        if _decision_shows(client, entry):
            return submission.remote_id
        may_pass = entry.kind == Kind.APPROVE or client.refuses_fresh_work
        if may_pass and submission.status == Status.SUBMITTED and timezone.now() < entry.created_at + RETRY_FOR:
            raise NotYet(str(refusal)) from refusal
        raise
    record_status(submission, _OUTCOMES[entry.kind])
    return submission.remote_id
