"""Reading Prolific's own statement of what a study costs and has paid out."""

import random
from collections.abc import Mapping
from math import ceil
from typing import Any

from annotations.crowds import ledger
from annotations.crowds.books import Statement, charged_cents
from annotations.crowds.ledger import Kind, State
from annotations.crowds.pay import top_up
from annotations.crowds.prolific.bonuses import cancel_top_ups, read_bonuses
from annotations.crowds.prolific.client import Charge, Prolific
from annotations.crowds.queries import places_bought, submission_counts
from annotations.models import Recruitment, Submission

Remote = Mapping[str, Any]
Status = Submission.Status
SPOT_CHECKS = 3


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
    paid = recruitment.ledger.filter(kind=Kind.BONUS, state=State.DONE)
    return sum(params["cents"] for params in paid.values_list("params", flat=True))


def _spot_check(recruitment: Recruitment, client: Prolific) -> bool:
    """Return whether someone who is offered a top-up has had a bonus on Prolific's own site, as all then may have."""
    _, due = top_up(recruitment)
    return any(read_bonuses(submission, client) for submission, _ in random.sample(due, min(SPOT_CHECKS, len(due))))
