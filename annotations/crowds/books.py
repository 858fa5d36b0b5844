"""What a Recruitment has spent, and how much of its budget is left."""

from django.db.models import F, QuerySet, Sum

from annotations.crowds.platforms import platform_of
from annotations.models import LedgerEntry, Recruitment

Kind, State = LedgerEntry.Kind, LedgerEntry.State


def charged_cents(entries: QuerySet[LedgerEntry]) -> int:
    """Return what these entries cost, less what the platform refunded of them."""
    return entries.aggregate(cents=Sum(F("cents") - F("refunded_cents"), default=0))["cents"]


def committed_cents(recruitment: Recruitment) -> int:
    """Return what counts against the budget: all that is spent, and all that is still held."""
    return charged_cents(recruitment.ledger.exclude(state=State.FAILED))


def cents_left(recruitment: Recruitment) -> int:
    return recruitment.budget_cents - committed_cents(recruitment)


def spent_cents(recruitment: Recruitment) -> int:
    """Return what has left the account for good: approved work and bonuses, with their fees."""
    bonuses = charged_cents(recruitment.ledger.filter(kind=Kind.BONUS, state=State.DONE))
    return platform_of(recruitment).spent_cents(recruitment) + bonuses
