"""One pass of a Recruitment's Job, on whichever platform. It is safe to repeat, and to cut short anywhere."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.utils import timezone
from django_scopes import scopes_disabled

from annotations.core.audit import Event, audit
from annotations.crowds import ledger
from annotations.crowds.ledger import State
from annotations.crowds.platforms import NotSent, Pass, Refused, all_platforms, platform_of
from annotations.crowds.recruitments import sync_soon
from annotations.jobs.actions import run_again
from annotations.models import Job, LedgerEntry, Recruitment, User
from annotations.studies.search import advance_search
from simplifier.errors import InputError, UnavailableError

# A platform may show a bonus only minutes after it is paid.
RECONCILE_AFTER = timedelta(minutes=10)


def sync_recruitment(recruitment: Recruitment) -> bool:
    """Make one pass, and return True once nothing more can happen to the Recruitment unasked."""
    try:
        has_ended, notice = _pass_over(recruitment), ""
    except UnavailableError as error:
        if not recruitment.has_ended or recruitment.restored_at or _has_open_entries(recruitment):
            raise
        # It was only to be read again, and the platform may be gone for good.
        has_ended, notice = True, f"The figures are those of the last reading. {error}"
    if recruitment.has_ended or has_ended:
        Recruitment.objects.filter(pk=recruitment.pk).update(has_ended=has_ended, notice=notice)
    return has_ended


def _begin(recruitment: Recruitment) -> Pass:
    platform = platform_of(recruitment)
    client = platform.connect()
    if client.endpoint != recruitment.endpoint:
        raise NotSent(f"This work belongs to {recruitment.endpoint}, but the server is now set to {client.endpoint}.")
    return platform.begin_pass(recruitment, client)


def _pass_over(recruitment: Recruitment) -> bool:
    run, was_stopped = _begin(recruitment), recruitment.state == Recruitment.State.STOPPED
    if recruitment.restored_at:
        _reconcile(recruitment, run)
    if was_stopped:  # A write that was under way at the stop may have been put off since.
        ledger.cancel_recruiting(recruitment)
    setbacks, began = [], timezone.now()
    steps: list[Callable[[], None]] = [partial(ledger.settle_unknown, recruitment, run.writes), *run.steps]
    advance_search(recruitment.study)
    for step in steps:
        try:
            step()
        except UnavailableError as error:
            setbacks.append(error)  # Trouble in recruiting must not keep answers from being collected or paid.
    if setbacks:
        raise setbacks[0]
    # A write can have effects that only the next reading shows: a rejection can put a full study up again.
    wrote = recruitment.ledger.filter(sent_at__gte=began).exists()
    return was_stopped and not wrote and run.is_over() and not _has_open_entries(recruitment)


def _reconcile(recruitment: Recruitment, run: Pass) -> None:
    """Bring a restored ledger up to date with the platform, or raise NotSent if it is too early for that."""
    if not recruitment.old_server_off_at:
        raise NotSent("This was restored from a backup, so nothing is sent until an owner has it reconciled.")
    if timezone.now() < recruitment.old_server_off_at + RECONCILE_AFTER:
        raise NotSent("The old server's last payments may not show yet. Reconciling starts after ten minutes.")
    recruitment.ledger.filter(state=State.SENDING).update(state=State.UNKNOWN)
    unsure = recruitment.ledger.filter(state__in=[State.PLANNED, State.UNKNOWN], kind__in=run.writes)
    for entry in unsure.exclude(kind=LedgerEntry.Kind.BONUS):
        with suppress(Refused):
            ledger.has_arrived(entry, run.writes)
    run.catch_up()
    recruitment.restored_at = None
    recruitment.save(update_fields=["restored_at"])


def _has_open_entries(recruitment: Recruitment) -> bool:
    return recruitment.ledger.exclude(state__in=[State.DONE, State.FAILED]).exists()


def finish_sync(job: Job) -> None:
    """Keep a Job that is ending at work if an owner planned a payment during its last pass."""
    if job.recruitment and _has_open_entries(job.recruitment):
        job.save()
        run_again(job)


@scopes_disabled()
def wake_for_outcomes() -> None:
    """Run the ended Jobs again whose platform has since decided on waiting work by itself, to book that work."""
    for platform in all_platforms():
        for recruitment in platform.due_for_reading():
            sync_soon(recruitment)


def settle(entry: LedgerEntry, *, owner: User, arrived: bool) -> None:
    """Record an owner's word on whether an unknown write arrived, where reading the platform could not prove it."""
    if entry.state != State.UNKNOWN:
        raise InputError("Only an unknown ledger entry can be settled.")
    if arrived and entry.kind != LedgerEntry.Kind.BONUS:
        raise InputError("If it is on the platform it is found by itself. Only a bonus can be declared as paid.")
    if not arrived and (wait := ledger.wait_for(entry)):
        raise InputError(f"That request may still arrive. Wait {wait.seconds // 60 + 1} more minutes.")
    if not arrived and _shows_after_all(entry):
        sync_soon(entry.recruitment)
        raise InputError("It is on the platform after all, and is now marked as done.")
    note = f"{owner.username} declared that it {'arrived' if arrived else 'never arrived'}."
    ledger.move(entry, State.DONE if arrived else State.FAILED, only_from=[State.UNKNOWN], error=note)
    audit(Event.PAYMENT, entry, note)
    sync_soon(entry.recruitment)


def _shows_after_all(entry: LedgerEntry) -> bool:
    writes = _begin(entry.recruitment).writes
    try:
        return entry.kind in writes and ledger.has_arrived(entry, writes)
    except Refused:
        return False
