"""Setting the ledger's refunds, so that it adds up to what the platform has spent or still holds."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import Statement
from annotations.crowds.ledger import Kind, State
from annotations.crowds.queries import places_bought, submission_counts, unpaid_late_finishers
from annotations.models import Hit, LedgerEntry, Recruitment, Submission

Status = Submission.Status
BUYING = (Kind.PUBLISH, Kind.ADD_PLACES)


def places_to_pay_for(recruitment: Recruitment) -> int:
    """Return how many rewards have been paid or may yet be, counting unused places until the study has ended.

    That can exceed the places bought, since someone who timed out may complete after their place was given away.
    """
    counts, bought = submission_counts(recruitment), places_bought(recruitment)
    taken = counts[Status.ACTIVE] + counts[Status.SUBMITTED] + counts[Status.APPROVED]
    has_ended = recruitment.remote_status == "COMPLETED" and bought <= Statement.of(recruitment).places
    return max(taken + unpaid_late_finishers(recruitment).count(), 0 if has_ended else bought)


@transaction.atomic
def balance_places(recruitment: Recruitment) -> None:
    """Refund the places on Prolific that went unused, and enter what it charges beyond those that were bought."""
    lock(recruitment)
    statement, approved = Statement.of(recruitment), submission_counts(recruitment)[Status.APPROVED]
    places = places_to_pay_for(recruitment)
    # A cent either way is rounding, which the price of more places than are approved has in it already.
    is_rounding = abs(statement.reward_gap_cents) <= 1 and places > approved
    owed = statement.price(places) + (0 if is_rounding else statement.reward_gap_cents)
    for entry in recruitment.ledger.filter(kind__in=BUYING, state=State.DONE).order_by("pk"):
        charged = min(owed, entry.cents)
        owed -= charged
        if entry.refunded_cents != entry.cents - charged:
            entry.refunded_cents = entry.cents - charged
            entry.save(update_fields=["refunded_cents"])
    other = owed + statement.bonus_gap_cents
    amounts = {"cents": max(other, 0), "refunded_cents": max(-other, 0)}
    if not recruitment.ledger.filter(kind=Kind.OTHER_CHARGES).update(**amounts) and other:
        why = "What Prolific charges beyond the rows above: late finishers, adjustments and rounding."
        ledger.new_entry(recruitment, Kind.OTHER_CHARGES, state=State.DONE, error=why, **amounts).save()


@transaction.atomic
def balance_hits(recruitment: Recruitment, hits: QuerySet[Hit]) -> None:
    """Refund these HITs' assignments that were rejected or never taken, and the approved ones' overestimated fees."""
    statement, by_refund = Statement.of(recruitment), defaultdict(list)
    counted = hits.filter(entry__state=State.DONE).annotate(
        approved=Count("submissions", filter=Q(submissions__status=Status.APPROVED)),
        rejected=Count("submissions", filter=Q(submissions__status=Status.REJECTED)),
    )
    for hit in counted.select_related("entry"):
        quoted = hit.entry.cents // hit.max_assignments
        untaken = max(hit.max_assignments - hit.ingested, 0) if hit.finished else 0
        refund = quoted * (untaken + hit.rejected) + (quoted - statement.hit_price(quoted)) * hit.approved
        if refund != hit.entry.refunded_cents:
            by_refund[refund].append(hit.entry_id)
    for refund, entries in by_refund.items():
        LedgerEntry.objects.filter(pk__in=entries).update(refunded_cents=refund)
