"""Keeping a Prolific study up while there is work for it, and no longer."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from django.db import transaction

from annotations.actions.crowd import ledger
from annotations.actions.crowd.ledger import USED_UP, Kind, OverBudget, State, Write, Writes
from annotations.actions.rows import lock
from annotations.models import LedgerEntry, Recruitment, Seat, Submission
from annotations.platforms.prolific.client import Prolific
from annotations.queries.crowd import cents_left, is_recruiting, places_bought
from annotations.queries.open_work import open_work, places_needed

Remote = Mapping[str, Any]
Status = Submission.Status
_FULL = ("AWAITING REVIEW", "COMPLETED")
# The statuses that show a transition has yet to happen.
_BEFORE: dict[str, tuple[str, ...]] = {
    Kind.PUBLISH: ("UNPUBLISHED",),
    Kind.PAUSE: ("ACTIVE",),
    Kind.START: ("PAUSED",),
    Kind.STOP: ("ACTIVE", "PAUSED"),
}
_STEERING = (*map(Kind, _BEFORE), Kind.ADD_PLACES)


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


def steer(recruitment: Recruitment, remote: Remote, client: Prolific) -> None:
    recruitment.remote_status = remote["status"]
    recruitment.save(update_fields=["remote_status"])
    steps = recruitment.ledger.filter(kind__in=_STEERING)
    if steps.filter(state=State.UNKNOWN).exists():
        return
    _note_outside_spending(recruitment, remote, client)
    kind = _next_step(recruitment, remote)
    ledger.cancel(steps.exclude(kind=kind or ""), "No longer needed.")
    if kind and not steps.filter(state=State.PLANNED).exists():
        _plan(recruitment, kind, remote, client)
    ledger.send_planned(recruitment, steering_writes(client))


def _note_outside_spending(recruitment: Recruitment, remote: Remote, client: Prolific) -> None:
    """Publishing or adding places on Prolific's own site uses the budget up too, even past its end."""
    paid, places = places_bought(recruitment), remote["total_available_places"]
    if remote["status"] == "UNPUBLISHED" or places <= paid:
        return
    cents = _added_cost(recruitment, remote, places, client)
    with transaction.atomic():
        lock(recruitment)
        ledger.cancel(recruitment.ledger.filter(kind__in=[Kind.PUBLISH, Kind.ADD_PLACES]), "No longer needed.")
        fields = {"cents": cents, "params": {"places": places}, "remote_id": remote["id"], "state": State.DONE}
        kind = Kind.ADD_PLACES if paid else Kind.PUBLISH
        ledger.new_entry(recruitment, kind, error="Done on Prolific's own site.", **fields).save()
        if recruitment.state == Recruitment.State.DRAFT:
            recruitment.state = Recruitment.State.RUNNING
            recruitment.save(update_fields=["state"])


def _next_step(recruitment: Recruitment, remote: Remote) -> Kind | None:
    status = remote["status"]
    recruitment.refresh_from_db()
    if recruitment.state == Recruitment.State.STOPPED:
        return Kind.STOP if status in _BEFORE[Kind.STOP] else None
    # Someone who comes when no Seat is open must still be paid, so nobody is sent.
    if not (is_recruiting(recruitment) and recruitment.study.seats.filter(Seat.wanted()).exists()):
        return Kind.PAUSE if status == "ACTIVE" and not _is_full(recruitment, remote) else None
    if status == "UNPUBLISHED":
        return Kind.PUBLISH
    if status == "PAUSED":  # A pause made on Prolific's own site is theirs to end.
        last = ledger.standing(recruitment, Kind.PAUSE, Kind.START).filter(state=State.DONE).last()
        return Kind.START if last and last.kind == Kind.PAUSE else None
    return Kind.ADD_PLACES if status in ("ACTIVE", *_FULL) and _is_full(recruitment, remote) else None


def _is_full(recruitment: Recruitment, remote: Remote) -> bool:
    """Every place has been used. A study that was stopped on Prolific's own site has not, and stays stopped."""
    counts = Counter(recruitment.submissions.values_list("status", flat=True))
    used = counts[Status.SUBMITTED] + counts[Status.APPROVED] + counts[Status.REJECTED] * (remote["status"] in _FULL)
    return not counts[Status.ACTIVE] and used >= remote["total_available_places"]


def _plan(recruitment: Recruitment, kind: Kind, remote: Remote, client: Prolific) -> None:
    entry, places = ledger.new_entry(recruitment, kind, remote_id=remote["id"]), remote["total_available_places"]
    if kind in (Kind.PUBLISH, Kind.ADD_PLACES) and remote["reward"] != recruitment.reward_cents:
        ledger.halt(
            recruitment, "The reward was changed on Prolific, so the quote no longer holds. Stop, and start anew."
        )
        return
    last = recruitment.ledger.filter(kind__in=_STEERING).order_by("pk").last()
    if kind in (Kind.PUBLISH, Kind.ADD_PLACES):
        total = places + (_affordable_places(recruitment, client) if kind == Kind.ADD_PLACES else 0)
        entry.cents, entry.params = _added_cost(recruitment, remote, total, client), {"places": total}
    elif last and last.kind == kind and ledger.move(last, State.PLANNED, only_from=[State.FAILED]):
        return  # A refusal that lasts would otherwise add a row at every poll.
    try:
        ledger.plan(recruitment, [entry])
    except OverBudget:
        ledger.notify(recruitment, USED_UP)
    else:
        if entry.cents:
            ledger.notify(recruitment, "")


def _affordable_places(recruitment: Recruitment, client: Prolific) -> int:
    """At least one, which the ledger refuses if the budget can't bear it."""
    needed = places_needed(recruitment.study, open_work(recruitment.study), recruitment.quote["block"])
    return max(min(needed, cents_left(recruitment) // (client.cost_cents(recruitment.reward_cents, 1) + 1)), 1)


def _added_cost(recruitment: Recruitment, remote: Remote, places: int, client: Prolific) -> int:
    paid = places_bought(recruitment)
    return client.cost_cents(remote["reward"], places) - (paid and client.cost_cents(remote["reward"], paid))
