"""What filling a Study's open Seats on a platform would cost, and what it would pay an hour."""

from collections import Counter
from math import ceil, sqrt
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext

from annotations.crowds.operations import MAX_REWARD_CENTS, quote_settings
from annotations.crowds.platforms import Enquiry, Offer, Work, platform_named
from annotations.crowds.registry import Listing
from annotations.models import Seat, Study
from annotations.studies.designs import design_of
from annotations.studies.search import is_searching
from annotations.studies.timing import page_seconds
from simplifier.errors import InputError
from simplifier.metrics.display import format_money
from simplifier.metrics.pace import FAIR_HOURLY_CENTS

SECONDS_AN_EXTRA = 10
"""The time that an attention check or a practice pair takes."""
MAX_TITLE_CHARACTERS = 128
RESERVE = 0.2
"""The share of the total that the suggested budget adds, for replacements and bonuses."""


class Quote(Offer):
    """A platform's Offer, with what follows from it. A Recruitment stores the one that its owner confirmed."""

    platform: str
    endpoint: str
    currency: str
    balance_cents: int
    judgements: int
    rewards_cents: int
    fees_cents: int
    hourly_cents: int
    suggested_budget_cents: int
    rounds: int
    warning: str


def quote(study: Study, *, platform: str, reward_cents: int | None = None, **terms: Any) -> Quote:
    """Price the open Seats under the platform's own `terms`. The default reward pays the recommended hourly rate."""
    chosen = platform_named(platform)
    if study.state != Study.State.OPEN or study.simulated:
        raise InputError("Workers can be recruited only for an open study with real workers.")
    if reward_cents is not None and not 1 <= reward_cents <= MAX_REWARD_CENTS:
        raise InputError(f"The reward must be from 0.01 to {MAX_REWARD_CENTS // 100}.")
    if obstacle := chosen.obstacle_to_serving(study):
        raise InputError(obstacle)
    if not (work := open_work(study)):
        raise InputError("There is nothing to recruit for: every seat is filled, held or already posted.")
    client = chosen.connect()
    currency, balance = client.account()
    if currency not in FAIR_HOURLY_CENTS:
        raise InputError(f"The account is in {currency}, but only dollars and pounds are supported.")
    offer = chosen.offer(Enquiry(study, work, currency, reward_cents, _own_terms(chosen.listing, terms)), client)
    # A search opens one round at a time, and may need them all.
    rounds = study.judges - study.rounds_done if is_searching(study) else 1
    rewards, fair = offer["units"] * offer["reward_cents"], FAIR_HOURLY_CENTS[currency]
    hourly = offer["reward_cents"] * 3600 // offer["seconds"]
    warning = f"That is {format_money(hourly, currency)} an hour, below the recommended {format_money(fair, currency)}."
    spare = max(offer["total_cents"] * RESERVE, 2 * offer["total_cents"] / offer["units"])
    return {
        "platform": platform,
        "endpoint": client.endpoint,
        "currency": currency,
        "balance_cents": balance,
        "judgements": sum(seats for _, seats in work),
        **offer,
        "rewards_cents": rewards,
        "fees_cents": offer["total_cents"] - rewards,
        "hourly_cents": hourly,
        "suggested_budget_cents": rounds * offer["total_cents"] + ceil(spare),
        "rounds": rounds,
        "warning": warning if hourly < fair else "",
    }


def _own_terms(listing: Listing, terms: dict[str, Any]) -> dict[str, Any]:
    """Return the platform's terms among these. Refuse another platform's, which would silently have no effect."""
    own, labels = [term.name for term in listing.terms], {term.name: term.label for term in quote_settings()}
    for name, value in terms.items():
        if value and name not in own:
            takes = ", ".join(f"“{labels[each]}”" for each in ("reward_cents", *own))
            raise InputError(f"{listing.label} has no term “{labels.get(name, name)}”. It takes {takes}.")
    return {name: value for name, value in terms.items() if name in own}


def asks_what_is_easier(study: Study) -> bool:
    return design_of(study).compares and not study.has_own_question


def title_of(study: Study) -> str:
    """Return the title under which a platform lists the Study. Call it with the Study's language active."""
    if asks_what_is_easier(study):
        return gettext("Which medical text is easier to understand?")
    return Truncator(study.question).chars(MAX_TITLE_CHARACTERS)


def open_work(study: Study) -> Work:
    """Return the Pairs that still want judgements, with the number that each wants."""
    counts = Counter(study.seats.filter(Seat.wanted()).order_by("position").values_list("study_pair", flat=True))
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    return [(pairs[pk], count) for pk, count in counts.items()]


def places_needed(study: Study, work: Work, block: int) -> int:
    """Return the least number of different workers that the work takes, if each judges at most `block` Pairs."""
    by_group: Counter[int] = Counter()
    is_seen_once = study.once_per_original or design_of(study).one_reading
    for pair, seats in work:
        by_group[pair.original_number if is_seen_once else pair.pk] += seats
    return max([ceil(by_group.total() / block), *by_group.values()])


def mean_seconds(study: Study, work: Work) -> float:
    """Return the estimated time that one judgement of this work takes."""
    return sum(seats * page_seconds(study, pair) for pair, seats in work) / sum(seats for _, seats in work)


def long_block_seconds(study: Study, work: Work, block: int) -> float:
    """Return the time that the Pairs take for a Worker whom chance gives long ones.

    That is three standard deviations over the mean block, but no more than the longest Pairs take together.
    """
    times = [(page_seconds(study, pair), seats) for pair, seats in work]
    mean, total = mean_seconds(study, work), sum(seats for _, seats in work)
    variance = sum(seats * (seconds - mean) ** 2 for seconds, seats in times) / total
    longest = sum(seconds for seconds, _ in sorted(times, reverse=True)[:block])
    return min(block * mean + 3 * sqrt(block * variance), longest)
