"""Keeping a Prolific study up while there is work for it, and no longer."""

from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import cents_left
from annotations.crowds.ledger import USED_UP, Kind, OverBudget, State
from annotations.crowds.platforms import Write, Writes
from annotations.crowds.prolific.books import BUYING, Statement, places_bought, places_to_pay_for
from annotations.crowds.prolific.client import Prolific, Remote
from annotations.crowds.queries import is_recruiting, unpaid_late_finishers
from annotations.crowds.quotes import open_work, places_needed
from annotations.models import LedgerEntry, Recruitment, Seat, Submission
from simplifier.metrics.display import format_money

Status = Submission.Status
_FULL = ("AWAITING REVIEW", "COMPLETED")
# The statuses that show a transition has yet to happen.
_BEFORE: dict[str, tuple[str, ...]] = {
    Kind.PUBLISH: ("UNPUBLISHED",),
    Kind.PAUSE: ("ACTIVE",),
    Kind.START: ("PAUSED", "AWAITING REVIEW"),
    Kind.STOP: ("ACTIVE", "PAUSED"),
}
_STEERING = (*map(Kind, _BEFORE), Kind.ADD_PLACES)
_PAUSED_THERE = "The study was paused on Prolific's own site, so nobody can join. Start it again there."
_STOPPED_THERE = "The study was stopped on Prolific's own site, so nobody can join. Stop it here, and get a new quote."
_SCHEDULED_THERE = "The study was scheduled on Prolific's own site, so nobody can join until that time."


def steering_writes(client: Prolific) -> Writes:
    return dict.fromkeys(_STEERING, Write(partial(_send, client), partial(_look, client)))


def _send(client: Prolific, entry: LedgerEntry) -> None:
    if entry.kind == Kind.ADD_PLACES:
        client.set_places(entry.remote_id, entry.params["places"])
    else:
        client.transition(entry.remote_id, entry.kind.upper())


def _look(client: Prolific, entry: LedgerEntry) -> bool:
    remote = client.study(entry.remote_id)
    if entry.kind == Kind.ADD_PLACES:
        return remote["total_available_places"] >= entry.params["places"]
    return remote["status"] not in _BEFORE[entry.kind]


def note_status(recruitment: Recruitment, remote: Remote) -> None:
    """Store the study's status, and enter places that were bought on Prolific's own site, even past the budget."""
    recruitment.remote_status = remote["status"]
    if remote["status"] in ("ACTIVE", "PAUSED"):
        _newly_given_back(recruitment).update(is_place_offered=True)
    recruitment.save(update_fields=["remote_status"])
    paid, places = places_bought(recruitment), int(remote["total_available_places"])
    is_unsure = recruitment.ledger.filter(kind__in=BUYING, state__in=[State.SENDING, State.UNKNOWN]).exists()
    if remote["status"] in ("UNPUBLISHED", "SCHEDULED") or places <= paid or is_unsure:
        return
    with transaction.atomic():
        lock(recruitment)
        ledger.cancel(recruitment.ledger.filter(kind__in=BUYING), "No longer needed.")
        cents = Statement.of(recruitment).price(places - paid)
        fields = {"cents": cents, "params": {"places": places}, "remote_id": remote["id"], "state": State.DONE}
        kind = Kind.ADD_PLACES if paid else Kind.PUBLISH
        ledger.new_entry(recruitment, kind, error="Done on Prolific's own site.", **fields).save()
        if recruitment.state == Recruitment.State.DRAFT:
            recruitment.state = Recruitment.State.RUNNING
            recruitment.save(update_fields=["state"])


def steer(recruitment: Recruitment, remote: Remote, client: Prolific) -> Kind | None:
    """Take the next step that the study needs, if any, and return its kind. If none would help, say why."""
    steps = recruitment.ledger.filter(kind__in=_STEERING)
    if steps.filter(state=State.UNKNOWN).exists():
        return None
    kind, obstacle = _next_step(recruitment, remote)
    ledger.cancel(steps.exclude(kind=kind or ""), "No longer needed.")
    if kind and not steps.filter(state=State.PLANNED).exists():
        obstacle = _plan(recruitment, kind, remote) or obstacle
    # A paused recruitment keeps the notice that says why it was paused.
    Recruitment.objects.filter(pk=recruitment.pk, state=Recruitment.State.RUNNING).update(notice=obstacle)
    ledger.send_planned(recruitment, steering_writes(client))
    return kind


def _next_step(recruitment: Recruitment, remote: Remote) -> tuple[Kind | None, str]:
    """Return the kind of write that is due or, if workers are wanted and no write would bring them, the reason."""
    status, places = remote["status"], remote["total_available_places"]
    recruitment.refresh_from_db()
    if recruitment.state == Recruitment.State.STOPPED:
        return Kind.STOP if status in _BEFORE[Kind.STOP] else None, ""
    used = _used(recruitment)
    # Someone who comes when no Seat is open must still be paid, so nobody is sent.
    if not (is_recruiting(recruitment) and recruitment.study.seats.filter(Seat.wanted()).exists()):
        return Kind.PAUSE if status == "ACTIVE" and used < places else None, ""
    if status == "UNPUBLISHED":
        return Kind.PUBLISH, ""
    at_work = recruitment.submissions.filter(status=Status.ACTIVE).count()
    # A late finisher's place is free again on Prolific, but its money is still owed to them.
    is_promised = used + at_work < places <= used + at_work + unpaid_late_finishers(recruitment).count()
    if is_promised and cents_left(recruitment) < Statement.of(recruitment).price(1):
        return Kind.PAUSE if status == "ACTIVE" else None, USED_UP
    if status == "PAUSED":
        last = ledger.standing(recruitment, Kind.PAUSE, Kind.START).filter(state=State.DONE).last()
        return (Kind.START, "") if last and last.kind == Kind.PAUSE else (None, _PAUSED_THERE)
    if status not in ("ACTIVE", *_FULL):
        return None, _SCHEDULED_THERE if status == "SCHEDULED" else f"Prolific shows the study as {status.lower()}."
    if used >= places:
        return None if at_work else Kind.ADD_PLACES, ""
    if status == "ACTIVE" or used + at_work >= places:
        return None, ""
    return _reopening(recruitment, remote, free=places - used - at_work)


def _reopening(recruitment: Recruitment, remote: Remote, *, free: int) -> tuple[Kind | None, str]:
    """Return `_next_step`'s answer for a study that is down although places are free.

    Either it was full before some work was returned, or someone stopped it on Prolific's own site.
    """
    if _newly_given_back(recruitment).count() < free:
        return None, _STOPPED_THERE
    # Prolific's guide says to START it, but its spec lacks that transition. More places cost more, but work by both.
    tried = recruitment.ledger.filter(kind=Kind.START, state__in=[State.DONE, State.FAILED])
    tried = tried.filter(params__given_back=_occasion(recruitment))
    return Kind.START if remote["status"] == "AWAITING REVIEW" and not tried.exists() else Kind.ADD_PLACES, ""


def _used(recruitment: Recruitment) -> int:
    """Return how many places are taken by work that is submitted or approved."""
    return recruitment.submissions.filter(status__in=[Status.SUBMITTED, Status.APPROVED]).count()


def _newly_given_back(recruitment: Recruitment) -> QuerySet[Submission]:
    """Return the finished work that has given its place back since the study was last seen up."""
    was_finished = Q(submitted_at__isnull=False) | Q(earned=True) | Q(status=Status.REJECTED)
    unpaid = (Status.RETURNED, Status.TIMED_OUT, Status.REJECTED)
    return recruitment.submissions.filter(was_finished, status__in=unpaid, is_place_offered=False)


def _occasion(recruitment: Recruitment) -> str:
    """Return a name for the present need to reopen, so that START is tried only once for it."""
    return f"submissions {sorted(_newly_given_back(recruitment).values_list('pk', flat=True))}"


def _plan(recruitment: Recruitment, kind: Kind, remote: Remote) -> str:
    """Enter the step in the ledger, or return why that can't be done."""
    entry, places = ledger.new_entry(recruitment, kind, remote_id=remote["id"]), int(remote["total_available_places"])
    statement, last = Statement.of(recruitment), recruitment.ledger.filter(kind__in=_STEERING).order_by("pk").last()
    if kind == Kind.PUBLISH and remote["reward"] != recruitment.reward_cents:
        why = "The reward was changed on Prolific, so the quote no longer holds. Stop, and start anew."
        ledger.halt(recruitment, why)
        return why
    if kind == Kind.PUBLISH:
        entry.cents, entry.params = statement.price(places), {"places": places}
    elif kind == Kind.ADD_PLACES:
        entry.cents, entry.params = _more_places(recruitment, statement, places)
    elif remote["status"] == "AWAITING REVIEW":
        entry.params = {"given_back": _occasion(recruitment)}
    elif last and last.kind == kind and ledger.move(last, State.PLANNED, only_from=[State.FAILED]):
        return last.error  # A refusal that lasts would otherwise add a row at every poll.
    try:
        ledger.plan(recruitment, [entry])
    except OverBudget:
        if kind == Kind.ADD_PLACES:
            return USED_UP
        real, budget = (format_money(each, recruitment.currency) for each in (entry.cents, recruitment.budget_cents))
        return (
            f"With the workspace's own fees and VAT, Prolific would charge {real}, which is over the budget of "
            f"{budget}. The study is published once an owner raises the budget."
        )
    return ""


def _more_places(recruitment: Recruitment, statement: Statement, places: int) -> tuple[int, dict[str, int]]:
    """Return the cost and the new total of the places that are needed and affordable.

    That is at least one more, which the ledger refuses if the budget can't bear it.
    """
    needed = places_needed(recruitment.study, open_work(recruitment.study), recruitment.quote["block"])
    used, held = _used(recruitment), statement.price(places_to_pay_for(recruitment))
    least, room = max(places, used) + 1, held + cents_left(recruitment)
    late = unpaid_late_finishers(recruitment).count()  # They are owed a reward without taking up a place.
    totals = range(used + needed, least, -1)
    total = next((each for each in totals if statement.highest_price(each + late) <= room), least)
    return max(statement.highest_price(total + late) - held, 1), {"places": total}
