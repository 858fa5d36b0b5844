"""A bonus on Prolific is two writes: one prepares it and costs nothing, the other pays each time that it is sent."""

from contextlib import suppress
from functools import partial
from math import ceil
from typing import Any

from annotations.crowds import ledger
from annotations.crowds.books import cents_left
from annotations.crowds.decisions import record_status, submission_of
from annotations.crowds.ledger import Kind, State, Write, Writes
from annotations.crowds.platforms import NotSent, Refused
from annotations.crowds.prolific.client import Prolific
from annotations.crowds.queries import reward_bonuses, study_id_on_prolific
from annotations.crowds.reconciling import adopt_bonuses
from annotations.models import LedgerEntry, Recruitment, Submission


def bonus_writes(client: Prolific) -> Writes:
    return {Kind.BONUS: Write(lambda entry: client.pay_bonus(entry.remote_id), partial(_shows, client))}


def read_bonuses(submission: Submission, client: Prolific) -> bool:
    """Enter the bonuses that were paid on Prolific's own site, and return whether there were any."""
    try:
        remote = client.submission(submission.remote_id)
    except Refused:  # A reservation that has lapsed is gone.
        return False
    record_status(submission, remote.status)
    if found := adopt_bonuses(submission, remote.bonus_cents):
        cancel_top_ups(submission.recruitment)
        rewarded = reward_bonuses(submission.recruitment).filter(state=State.DONE).values("submission")
        ledger.cancel(submission.entries.filter(kind=Kind.APPROVE, submission__in=rewarded), "It was paid by a bonus.")
    return found


def cancel_top_ups(recruitment: Recruitment) -> None:
    why = "Workers were paid more on Prolific's own site, so the top-up is worked out again."
    ledger.cancel(recruitment.ledger.filter(kind=Kind.BONUS, params__has_key="top_up"), why)


def pay_bonuses(recruitment: Recruitment, client: Prolific) -> None:
    lost = recruitment.ledger.filter(kind=Kind.CREATE_BONUS, state=State.UNKNOWN)
    lost.update(state=State.FAILED, error="The reply was lost, so this one can never be paid. Another is prepared.")
    bonuses = recruitment.ledger.filter(kind=Kind.BONUS)
    for entry in bonuses.filter(state=State.PLANNED).order_by("pk"):
        if cents_left(recruitment) < 0:  # A late finisher, or a change on the site, has since taken the money.
            return
        # Prolific lists only amounts, so a second bonus would be taken for the one whose reply was lost.
        if bonuses.filter(submission=entry.submission_id, state=State.UNKNOWN).exists():
            continue
        try:
            if _is_still_due(entry, client) and not entry.remote_id:
                _prepare(entry, client)
        except Refused as error:
            ledger.move(entry, State.FAILED, only_from=[State.PLANNED], error=str(error))
        else:
            with suppress(Refused):  # The ledger shows it.
                ledger.send(entry, bonus_writes(client)[Kind.BONUS])
    if not bonuses.filter(state=State.PLANNED).exists():
        ledger.cancel(recruitment.ledger.filter(kind=Kind.CREATE_BONUS), "No longer needed.")


def _is_still_due(entry: LedgerEntry, client: Prolific) -> bool:
    """Read the submission afresh, since it may have been completed or paid on Prolific since an owner confirmed."""
    read_bonuses(submission_of(entry), client)
    rewards = reward_bonuses(entry.recruitment)
    ledger.cancel(rewards.exclude(submission__status=Submission.Status.TIMED_OUT), "It no longer shows as timed out.")
    entry.refresh_from_db()
    return entry.state == State.PLANNED


def _prepare(entry: LedgerEntry, client: Prolific) -> None:
    recruitment, submission, cents = entry.recruitment, submission_of(entry), entry.params["cents"]
    earlier = submission.entries.filter(kind=Kind.BONUS, state=State.DONE, params__cents=cents).count()
    preparing = submission.entries.filter(kind=Kind.CREATE_BONUS, state=State.PLANNED).first()
    if preparing is None:
        fields = {"submission": submission, "worker_id": submission.worker_id}
        (preparing,) = ledger.plan(recruitment, [ledger.new_entry(recruitment, Kind.CREATE_BONUS, **fields)])
    made: dict[str, Any] = {}

    def create(_: LedgerEntry) -> str:
        made.update(client.create_bonus(study_id_on_prolific(recruitment), submission.remote_id, cents))
        return made["id"]

    ledger.send(preparing, Write(create, lambda _: None))
    if not made:
        raise NotSent("Another run is preparing this bonus.")
    if made.get("amount") not in (None, cents) or not cents <= made["total_amount"] <= entry.cents:
        raise Refused("Prolific would charge another amount for this bonus than was confirmed, so it was not paid.")
    fields = {
        "remote_id": made["id"],
        "cents": ceil(made["total_amount"]),
        "params": entry.params | {"earlier": earlier},
    }
    ledger.move(entry, State.PLANNED, only_from=[State.PLANNED], **fields)


def _shows(client: Prolific, entry: LedgerEntry) -> bool:
    shown = client.submission(submission_of(entry).remote_id).bonus_cents
    return shown.count(entry.params["cents"]) > entry.params["earlier"]
