"""What a Recruitment has spent, what it still holds, and what things cost in it.

What workers have earned, and what a fair rate would still owe them.
"""

from dataclasses import asdict, dataclass, field
from math import ceil

from django.db.models import Count, F, QuerySet, Sum

from annotations.crowds.mturk.hits import fee_cents
from annotations.models import LedgerEntry, Recruitment, Submission

Kind, State, Status = LedgerEntry.Kind, LedgerEntry.State, Submission.Status


@dataclass
class Statement:
    """What the platform last said about a Recruitment's money. Until it has said anything, the quote stands in."""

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
    hit_prices: dict[str, int] = field(default_factory=dict)
    """On Mechanical Turk, by the quoted price of an assignment, the price that the balance was seen to fall by."""

    @classmethod
    def of(cls, recruitment: Recruitment) -> "Statement":
        quote = recruitment.quote
        quoted = cls(recruitment.reward_cents, quote["rewards_cents"], quote["total_cents"])
        return cls(**asdict(quoted) | recruitment.statement)

    def with_fees(self, cents: int) -> int:
        return ceil(cents * self.total_cents / self.net_cents)

    def price(self, places: int) -> int:
        return self.with_fees(places * self.reward_cents)

    def highest_price(self, places: int) -> int:
        """Return the most that these places can cost. The stated total was rounded, and more places multiply that."""
        if places == self.places:
            return self.price(places)
        return ceil(places * self.reward_cents * (self.total_cents + 1) / self.net_cents) + 1

    def hit_price(self, quoted_cents: int) -> int:
        return self.hit_prices.get(str(quoted_cents), quoted_cents)


def bonus_cost(recruitment: Recruitment, cents: int) -> int:
    """Return the most that a bonus can cost, with fees."""
    if recruitment.platform == Recruitment.Platform.MTURK:
        return cents + fee_cents(reward_cents=cents, assignments=1, masters=False)
    # Fees and tax are the same share as of the rewards, but are rounded each on its own and perhaps for each place.
    statement = Statement.of(recruitment)
    places = statement.net_cents / statement.reward_cents
    return ceil(cents * (statement.total_cents + places + 1) / statement.net_cents) + 1


def charged_cents(entries: QuerySet[LedgerEntry]) -> int:
    return entries.aggregate(cents=Sum(F("cents") - F("refunded_cents"), default=0))["cents"]


def committed_cents(recruitment: Recruitment) -> int:
    """Return what counts against the budget: all that is spent, and all that is still held."""
    return charged_cents(recruitment.ledger.exclude(state=State.FAILED))


def cents_left(recruitment: Recruitment) -> int:
    return recruitment.budget_cents - committed_cents(recruitment)


def spent_cents(recruitment: Recruitment) -> int:
    """Return what has left the account for good: approved work and bonuses, with their fees."""
    statement, approved = Statement.of(recruitment), recruitment.submissions.filter(status=Submission.Status.APPROVED)
    if recruitment.platform == Recruitment.Platform.MTURK:
        by_price = approved.values_list("hit__entry__cents", "hit__max_assignments").annotate(Count("pk"))
        rewards = sum(statement.hit_price(cents // assignments) * count for cents, assignments, count in by_price)
    else:
        rewards = statement.price(approved.count()) + statement.reward_gap_cents
    bonuses = charged_cents(recruitment.ledger.filter(kind=Kind.BONUS, state=State.DONE))
    return rewards + bonuses + statement.bonus_gap_cents


MAX_HOURLY_CENTS = 20_000
