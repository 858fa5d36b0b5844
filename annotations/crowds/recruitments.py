"""What an owner decides about recruiting. The Recruitment's Job carries it out."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import committed_cents
from annotations.crowds.operations import MAX_BUDGET_CENTS
from annotations.crowds.platforms import platform_named, platform_of
from annotations.crowds.quotes import quote
from annotations.jobs.actions import enqueue, run_again
from annotations.models import Job, Lane, Recruitment, Seat, Study, User
from annotations.studies.seats import reopen_seats
from simplifier.errors import InputError
from simplifier.metrics.display import format_money

State = Recruitment.State


def require_operator(user: User) -> None:
    if not user.is_operator:
        raise InputError("Only an operator's account may spend this server's balance on a platform.")


def start_recruitment(
    *,
    study: Study,
    owner: User,
    confirmed_cents: int,
    budget_cents: int,
    draft: bool = False,
    **terms: Any,
) -> Recruitment:
    """Create a Recruitment and its Job, if the quote for `terms` comes to exactly what the owner confirmed."""
    require_operator(owner)
    offer = quote(study, **terms)
    total, currency = offer["total_cents"], offer["currency"]
    if total != confirmed_cents:
        now, confirmed = format_money(total, currency), format_money(confirmed_cents, currency)
        raise InputError(f"The cost is now {now}, not the {confirmed} confirmed.")
    if offer["balance_cents"] < total:
        balance, needed = format_money(offer["balance_cents"], currency), format_money(total, currency)
        raise InputError(f"The account holds {balance}, less than the {needed} needed.")
    _check_budget(budget_cents, least=total, currency=currency)
    with transaction.atomic():
        lock(study)
        _require_free(study, offer["platform"])
        recruitment = study.recruitments.create(
            project_id=study.project_id,
            platform=offer["platform"],
            endpoint=offer["endpoint"],
            state=State.DRAFT if draft else State.RUNNING,
            currency=currency,
            reward_cents=offer["reward_cents"],
            budget_cents=budget_cents,
            quote=offer,
            confirmed_by=owner,
            entrance=platform_named(offer["platform"]).make_entrance(study, offer),
        )
        amounts = (format_money(cents, currency) for cents in (total, budget_cents))
        audit(Event.PAYMENT, recruitment, "confirmed a quote of {}, with a budget of {}".format(*amounts))
        enqueue(
            Job(project_id=study.project_id, kind=Job.Kind.CROWD, lane=Lane.PLATFORM, recruitment=recruitment, total=1)
        )
    return recruitment


def _check_budget(cents: int, *, least: int, currency: str) -> None:
    if not least <= cents <= MAX_BUDGET_CENTS:
        low, high = format_money(least, currency), format_money(MAX_BUDGET_CENTS, currency)
        raise InputError(f"The budget must be from {low} to {high}.")


def _require_free(study: Study, platform: str) -> None:
    """Refuse to start unless the Study is open and its earlier Recruitments on the platform are over."""
    if study.state != Study.State.OPEN:
        raise InputError("Workers can be recruited only for an open study.")
    earlier = study.recruitments.filter(platform=platform)
    if earlier.exclude(state=State.STOPPED).exists():
        raise InputError("The study is already recruiting there. Raise that budget, or stop it first.")
    if earlier.exclude(restored_at=None).exists():
        raise InputError("Reconcile the earlier recruitment first: it was restored from a backup.")
    for stopped in earlier:
        if obstacle := platform_of(stopped).obstacle_to_restarting(stopped):
            raise InputError(obstacle)


@transaction.atomic
def set_budget(recruitment: Recruitment, *, owner: User, budget_cents: int) -> None:
    require_operator(owner)
    lock(recruitment)
    _check_budget(budget_cents, least=committed_cents(recruitment), currency=recruitment.currency)
    recruitment.budget_cents = budget_cents
    recruitment.save(update_fields=["budget_cents"])
    audit(Event.PAYMENT, recruitment, f"set the budget to {format_money(budget_cents, recruitment.currency)}")
    sync_soon(recruitment)


@transaction.atomic
def run_recruitment(recruitment: Recruitment, *, owner: User) -> None:
    """Publish a draft, or go on after a pause."""
    require_operator(owner)
    _move(recruitment, State.RUNNING, allowed=[State.DRAFT, State.PAUSED])


@transaction.atomic
def pause_recruitment(recruitment: Recruitment) -> None:
    _move(recruitment, State.PAUSED, allowed=[State.RUNNING])


@transaction.atomic
def stop_recruitment(recruitment: Recruitment) -> None:
    """Recruit no more, and give reserved Seats back. Work under way is still collected and paid."""
    lock(recruitment.study)
    _move(recruitment, State.STOPPED, allowed=State.values)
    ledger.cancel_recruiting(recruitment)
    reserved = recruitment.study.seats.filter(state=Seat.State.RESERVED, hit__in=recruitment.hits.all())
    reopen_seats(reserved.select_for_update())


def _move(recruitment: Recruitment, state: Recruitment.State, *, allowed: Collection[str]) -> None:
    lock(recruitment)
    if recruitment.state not in (*allowed, state):
        raise InputError(f"A {recruitment.state} recruitment can't become {state.value}.")
    if recruitment.state != state:
        audit(Event.PAYMENT, recruitment, f"changed from {recruitment.state} to {state.value}")
    recruitment.state, recruitment.notice = state, ""
    recruitment.save(update_fields=["state", "notice"])
    sync_soon(recruitment)


@transaction.atomic
def allow_reconciling(recruitment: Recruitment, *, owner: User) -> None:
    """Record an owner's word that the server which the backup came from is off, and will stay so."""
    require_operator(owner)
    restored = Recruitment.objects.filter(pk=recruitment.pk).exclude(restored_at=None)
    if not restored.exists():
        raise InputError("This recruitment's ledger needs no reconciling.")
    restored.filter(old_server_off_at=None).update(old_server_off_at=timezone.now())
    audit(Event.PAYMENT, recruitment, "allowed its ledger to be reconciled after a restore")
    sync_soon(recruitment)


def sync_soon(recruitment: Recruitment) -> None:
    """Have the Recruitment's Job make a pass as soon as it can, even if it had ended."""
    run_again(recruitment.job)


def stop_for_closing(study: Study, *, abandon_hits: bool) -> None:
    """Stop every Recruitment of a Study that is closing, or refuse the closing while paid answers are uncollected."""
    recruitments = list(study.recruitments.all())
    for recruitment in recruitments:
        if not abandon_hits and (obstacle := platform_of(recruitment).obstacle_to_closing(recruitment)):
            raise InputError(obstacle)
    for recruitment in recruitments:
        stop_recruitment(recruitment)
