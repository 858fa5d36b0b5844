"""Keeping the ledger equal to what Prolific says that a study costs and has paid out, bonuses included."""

import random
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from math import ceil

from django.db import transaction

from annotations.core.rows import lock
from annotations.crowds import ledger
from annotations.crowds.books import cents_left, charged_cents
from annotations.crowds.ledger import Kind, State
from annotations.crowds.pay import top_up
from annotations.crowds.payments import adopt_bonuses, record_status, submission_of
from annotations.crowds.platforms import NotSent, Refused, Write, Writes
from annotations.crowds.prolific.client import Charge, Prolific, Remote
from annotations.crowds.prolific.study import study_id_on_prolific
from annotations.crowds.queries import reward_bonuses, submission_counts, unpaid_late_finishers
from annotations.models import LedgerEntry, Recruitment, Submission

Status = Submission.Status
BUYING = (Kind.PUBLISH, Kind.ADD_PLACES)
SPOT_CHECKS = 3


@dataclass
class Statement:
    """What Prolific last said about a Recruitment's money. Until it has said anything, the quote stands in."""

    reward_cents: int
    """What a place pays now, which an adjustment on Prolific's own site can raise."""
    net_cents: int
    total_cents: int
    """Paying participants `net_cents` costs this much with the workspace's fees and tax."""
    places: int = 0
    """The number of places that Prolific stated this price for."""
    reward_gap_cents: int = 0
    """What Prolific has charged for the approved work beyond that price: adjustments and rounding."""
    adjustment_cents: float = 0
    """What each approved submission got beyond the quoted reward, other than as a bonus."""
    counts_only_work: bool = False
    """Whether Prolific's figure for the rewards was seen to leave out places that are only held."""
    bonuses_net_cents: int = 0
    bonus_gap_cents: int = 0
    """What Prolific has charged for bonuses beyond their rows in the ledger."""

    @classmethod
    def of(cls, recruitment: Recruitment) -> "Statement":
        quote = recruitment.quote
        quoted = cls(recruitment.reward_cents, quote["rewards_cents"], quote["total_cents"])
        return cls(**asdict(quoted) | recruitment.statement)

    def with_fees(self, cents: int) -> int:
        """Return what paying participants this much costs, with the workspace's fees and tax."""
        return ceil(cents * self.total_cents / self.net_cents)

    def price(self, places: int) -> int:
        return self.with_fees(places * self.reward_cents)

    def highest_price(self, places: int) -> int:
        """Return the most that these places can cost. The stated total was rounded, and more places multiply that."""
        if places == self.places:
            return self.price(places)
        return ceil(places * self.reward_cents * (self.total_cents + 1) / self.net_cents) + 1


def places_bought(recruitment: Recruitment) -> int:
    """Return how many places the study has on Prolific, by the ledger."""
    bought = recruitment.ledger.filter(state=State.DONE, params__has_key="places")
    return max((entry.params["places"] for entry in bought), default=0)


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


def read_price(recruitment: Recruitment, remote: Remote, client: Prolific) -> None:
    """Note what the study's places really cost. The quote can be lower, since it lacks the workspace's VAT."""
    statement, reward, places = Statement.of(recruitment), int(remote["reward"]), int(remote["total_available_places"])
    if (statement.reward_cents, statement.places) == (reward, places) and remote["status"] != "UNPUBLISHED":
        return
    price, _ = client.charges(remote["id"], projected=True)
    if not (price and price.net):
        total = max(ceil(remote.get("total_cost") or 0), client.cost_cents(reward, places))
        price = Charge(reward * places, total)
    ledger.note(recruitment, reward_cents=reward, places=places, net_cents=price.net, total_cents=price.total)


def read_charges(recruitment: Recruitment, study_id: str, client: Prolific) -> None:
    """Note what Prolific has paid out, which includes whatever a researcher paid on its own site."""
    if not places_bought(recruitment):
        return
    rewards, bonuses = client.charges(study_id)
    earlier = Statement.of(recruitment)
    if rewards and rewards.net < earlier.places * recruitment.reward_cents:
        ledger.note(recruitment, counts_only_work=True)
    gap, adjustment = _beyond_the_price(recruitment, earlier, rewards)
    if adjustment > earlier.adjustment_cents:
        cancel_top_ups(recruitment)
    ledger.note(recruitment, reward_gap_cents=gap, adjustment_cents=adjustment)
    is_news = bonuses and bonuses.net != earlier.bonuses_net_cents and bonuses.net > _bonuses_entered(recruitment)
    if is_news or _spot_check(recruitment, client):
        for submission in recruitment.submissions.exclude(remote_id=""):
            read_bonuses(submission, client)
    # Prolific states a bonus only minutes after it is paid, and one whose reply was lost is held in its own row.
    is_unsure = recruitment.ledger.filter(kind=Kind.BONUS, state__in=[State.SENDING, State.UNKNOWN]).exists()
    if bonuses and bonuses.net >= _bonuses_entered(recruitment) and not is_unsure:
        gap = bonuses.total - charged_cents(recruitment.ledger.filter(kind=Kind.BONUS, state=State.DONE))
        ledger.note(recruitment, bonuses_net_cents=bonuses.net, bonus_gap_cents=gap)


def _beyond_the_price(recruitment: Recruitment, statement: Statement, stated: Charge | None) -> tuple[int, float]:
    """Return what the approved work cost beyond its price, and what each piece of it got beyond the quoted reward.

    Prolific does not document whether its figure includes work that is still undecided, or places that are only held.
    So a figure that is exactly the rewards of such a number of places is not taken for a payment.
    """
    counts, reward = submission_counts(recruitment), statement.reward_cents
    approved, undecided = counts[Status.APPROVED], counts[Status.ACTIVE] + counts[Status.SUBMITTED]
    held = approved if statement.counts_only_work else statement.places
    with_unpaid = {reward * count for count in (*range(approved, approved + undecided + 1), held)}
    is_paid = stated and stated.net >= approved * recruitment.reward_cents
    if stated and approved and is_paid and stated.net not in with_unpaid - {approved * reward}:
        return stated.total - statement.price(approved), stated.net / approved - recruitment.reward_cents
    return statement.reward_gap_cents, max(reward - recruitment.reward_cents, statement.adjustment_cents)


def _bonuses_entered(recruitment: Recruitment) -> int:
    """Return the sum of the ledger's paid bonuses, without fees."""
    paid = recruitment.ledger.filter(kind=Kind.BONUS, state=State.DONE)
    return sum(params["cents"] for params in paid.values_list("params", flat=True))


def _spot_check(recruitment: Recruitment, client: Prolific) -> bool:
    """Return whether someone who is offered a top-up has had a bonus on Prolific's own site, as all then may have."""
    _, due = top_up(recruitment)
    return any(read_bonuses(submission, client) for submission, _ in random.sample(due, min(SPOT_CHECKS, len(due))))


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
    """Send the planned bonuses.

    Each takes two writes: one prepares it and costs nothing, and the other pays each time that it is sent.
    """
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
    """Return whether the bonus should still be paid.

    Its submission is read afresh, since it may have been completed or paid on Prolific since an owner confirmed.
    """
    read_bonuses(submission_of(entry), client)
    rewards = reward_bonuses(entry.recruitment)
    ledger.cancel(rewards.exclude(submission__status=Submission.Status.TIMED_OUT), "It no longer shows as timed out.")
    entry.refresh_from_db()
    return entry.state == State.PLANNED


def _prepare(entry: LedgerEntry, client: Prolific) -> None:
    """Have Prolific prepare the bonus, check its stated cost, and store its ID and that cost in the entry."""
    recruitment, submission, cents = entry.recruitment, submission_of(entry), entry.params["cents"]
    earlier = submission.entries.filter(kind=Kind.BONUS, state=State.DONE, params__cents=cents).count()
    preparing = submission.entries.filter(kind=Kind.CREATE_BONUS, state=State.PLANNED).first()
    if preparing is None:
        fields = {"submission": submission, "worker_id": submission.worker_id}
        (preparing,) = ledger.plan(recruitment, [ledger.new_entry(recruitment, Kind.CREATE_BONUS, **fields)])
    made: Remote = {}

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
    """Return whether the submission has more bonuses of this amount than it had when this one was prepared."""
    shown = client.submission(submission_of(entry).remote_id).bonus_cents
    return shown.count(entry.params["cents"]) > entry.params["earlier"]
