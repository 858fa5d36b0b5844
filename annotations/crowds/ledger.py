"""The ledger of writes to a platform, each of which goes from planned to sending to done, failed or unknown.

What may have moved money is never sent again.
"""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.core.rows import lock
from annotations.crowds.books import cents_left
from annotations.crowds.platforms import TIMEOUT_SECONDS, NotSent, NotYet, Refused, Uncertain, Write, Writes
from annotations.models import LedgerEntry, Recruitment
from simplifier.errors import InputError
from simplifier.metrics.display import format_money

Kind = LedgerEntry.Kind
State = LedgerEntry.State

# For this long a request may still be on its way. A platform may show a bonus only minutes after it is paid.
SETTLE_AFTER = timedelta(seconds=6 * TIMEOUT_SECONDS)
BONUS_SETTLE_AFTER = timedelta(hours=1)
# Each unknown write may need an owner's attention, so a failing service is left alone after a few.
UNCERTAIN_PER_PASS = 3
# These make something new each time. The others set a state, which the platform shows and won't set twice.
CREATING = (Kind.CREATE_QUALIFICATION, Kind.CREATE_HIT, Kind.CREATE_STUDY, Kind.CREATE_BONUS, Kind.BONUS)
# If one of these is refused, for lack of funds say, so would the next be.
RECRUITING = (Kind.CREATE_QUALIFICATION, Kind.CREATE_HIT, Kind.CREATE_STUDY, Kind.PUBLISH, Kind.ADD_PLACES)
USED_UP = "The budget is used up, and seats are still open. An owner can raise it."
STOPPED = "Stopped before it was sent."
FOUND = "Found on the platform."


class OverBudget(InputError):
    """What was to be planned costs more than is left of the budget."""


def new_entry(recruitment: Recruitment, kind: LedgerEntry.Kind, **fields: Any) -> LedgerEntry:
    """Return an unsaved entry."""
    return LedgerEntry(project_id=recruitment.project_id, recruitment=recruitment, kind=kind, **fields)


def standing(recruitment: Recruitment, *kinds: LedgerEntry.Kind) -> QuerySet[LedgerEntry]:
    """Return the entries of these kinds that have not failed, oldest first."""
    return recruitment.ledger.filter(kind__in=kinds).exclude(state=State.FAILED).order_by("pk")


@transaction.atomic
def plan(recruitment: Recruitment, entries: Sequence[LedgerEntry]) -> list[LedgerEntry]:
    """Store new entries for the Job to send, or raise OverBudget.

    Every write that we make enters the ledger here, so this is the one place that holds the budget.
    """
    lock(recruitment)
    if recruitment.restored_at:
        raise InputError("This recruitment was restored from a backup. Have its ledger reconciled first.")
    require_room(recruitment, sum(entry.cents for entry in entries))
    return LedgerEntry.objects.bulk_create(entries)


def require_room(recruitment: Recruitment, cents: int) -> None:
    """Raise OverBudget unless this much of the budget is left."""
    if cents and cents > (left := cents_left(recruitment)):
        cost, room = (format_money(each, recruitment.currency) for each in (cents, max(left, 0)))
        raise OverBudget(f"That costs {cost}, and {room} of the budget is left. An owner can raise the budget.")


def move(entry: LedgerEntry, state: LedgerEntry.State, *, only_from: list[State], **fields: object) -> bool:
    """Change the entry's state and `fields` if it is still in one of `only_from`, and return whether it was."""
    moved = LedgerEntry.objects.filter(pk=entry.pk, state__in=only_from).update(state=state, **fields)
    if moved:
        vars(entry).update(fields, state=state)
    return bool(moved)


def cancel(entries: QuerySet[LedgerEntry], why: str) -> None:
    """Fail those of the entries that are only planned, so that they are never sent."""
    entries.filter(state=State.PLANNED).update(state=State.FAILED, error=why)


def cancel_recruiting(recruitment: Recruitment) -> None:
    cancel(recruitment.ledger.filter(kind__in=RECRUITING), STOPPED)


def send(entry: LedgerEntry, write: Write) -> None:
    """Make the write, unless someone else has, and record how it went. Its failure is raised again."""
    if not move(entry, State.SENDING, only_from=[State.PLANNED], sent_at=timezone.now()):
        return
    # Another run may have found this one slow and called it unknown.
    under_way = [State.SENDING, State.UNKNOWN]
    try:
        remote_id = write.send(entry)
    except NotSent as error:
        move(entry, State.PLANNED, only_from=under_way, error=str(error))
        raise
    except Refused as error:
        move(entry, State.FAILED, only_from=under_way, error=str(error))
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, Uncertain) else "The reply could not be read."
        move(entry, State.UNKNOWN, only_from=under_way, error=cause)
        raise
    move(entry, State.DONE, only_from=under_way, remote_id=remote_id or entry.remote_id, error="")


def send_planned(recruitment: Recruitment, writes: Writes, *, while_: Callable[[], bool] = lambda: True) -> None:
    """Send the planned entries of these kinds, oldest first."""
    uncertain = 0
    planned = recruitment.ledger.filter(state=State.PLANNED, kind__in=writes).select_related("submission", "worker")
    for entry in planned.order_by("pk"):
        if not while_():
            return
        try:
            send(entry, writes[entry.kind])
        except NotYet:
            continue
        except Uncertain:
            uncertain += 1
            if uncertain == UNCERTAIN_PER_PASS:
                raise
        except Refused as error:
            if entry.kind in RECRUITING:
                halt(recruitment, str(error))
                return


def halt(recruitment: Recruitment, why: str) -> None:
    """Pause a running Recruitment, and leave the owner a notice that says why."""
    live = Recruitment.objects.filter(pk=recruitment.pk).exclude(state=Recruitment.State.STOPPED)
    live.filter(state=Recruitment.State.RUNNING).update(state=Recruitment.State.PAUSED)
    live.update(notice=why)
    recruitment.refresh_from_db()


def notify(recruitment: Recruitment, notice: str) -> None:
    """Set the Recruitment's notice, without changing its state."""
    if recruitment.notice != notice:
        recruitment.notice = notice
        recruitment.save(update_fields=["notice"])


def note(recruitment: Recruitment, **figures: object) -> None:
    """Store figures that the platform has stated about the Recruitment's money."""
    if recruitment.statement | figures != recruitment.statement:
        recruitment.statement |= figures
        recruitment.save(update_fields=["statement"])


def wait_for(entry: LedgerEntry) -> timedelta:
    """Return how much longer the write may still show up on the platform."""
    patience = BONUS_SETTLE_AFTER if entry.kind == Kind.BONUS else SETTLE_AFTER
    return max((entry.sent_at or entry.created_at) + patience - timezone.now(), timedelta(0))


def has_arrived(entry: LedgerEntry, writes: Writes) -> bool:
    """Look for the write on the platform, mark it as done if it is there, and return whether it is."""
    found = writes[entry.kind].look(entry)
    if found:
        remote_id = found if isinstance(found, str) else entry.remote_id
        move(entry, State.DONE, only_from=[State.PLANNED, State.UNKNOWN], remote_id=remote_id, error="")
    return bool(found)


def settle_unknown(recruitment: Recruitment, writes: Writes) -> None:
    """Look on the platform for each write whose outcome is unknown, and plan again those that are safe to repeat.

    A thing's absence from a list proves nothing, since lists lag. A state that is unchanged after a while does prove
    that the write never arrived.
    """
    recruitment.ledger.filter(state=State.SENDING).update(state=State.UNKNOWN, error="The job was cut short.")
    for entry in recruitment.ledger.filter(state=State.UNKNOWN, kind__in=writes).order_by("pk"):
        try:
            if not has_arrived(entry, writes) and entry.kind not in CREATING and not wait_for(entry):
                move(entry, State.PLANNED, only_from=[State.UNKNOWN])
        except Refused as error:  # The platform no longer has what it was about.
            move(entry, State.UNKNOWN, only_from=[State.UNKNOWN], error=str(error))


def adopt(recruitment: Recruitment, kind: Kind, remote_id: str | None) -> None:
    """Enter a write that a Recruitment makes only once, if the platform has it and a restored ledger does not."""
    if remote_id and not standing(recruitment, kind).filter(state=State.DONE):
        standing(recruitment, kind).update(state=State.FAILED, error="Another was found on the platform.")
        new_entry(recruitment, kind, state=State.DONE, remote_id=remote_id, error=FOUND).save()
