"""A Study's open Seats, as HITs or as places for participants.

What filling a Study's open Seats on a platform would cost, and what it would pay an hour.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from annotations.crowds.mturk import hits
from annotations.crowds.mturk.hits import hit_cents
from annotations.crowds.prolific.client import Prolific
from annotations.crowds.prolific.study import default_filters, resolve_filters
from annotations.crowds.registry import PLATFORMS
from annotations.judging.extras import PRACTICE, check_count
from annotations.models import Seat, Study, StudyPair
from simplifier.errors import InputError
from simplifier.metrics.display import format_money
from simplifier.metrics.pace import FAIR_HOURLY_CENTS, SECONDS_A_WORD, seconds_a_pair

Work = list[tuple[StudyPair, int]]
"""Each Pair with open Seats and their number, in the Study's random order."""


@dataclass(frozen=True)
class PlannedHit:
    pair: StudyPair
    assignments: int
    cents: int


def open_work(study: Study) -> Work:
    counts = Counter(study.seats.filter(Seat.wanted()).order_by("position").values_list("study_pair", flat=True))
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    return [(pairs[pk], count) for pk, count in counts.items()]


def plan_hits(study: Study, reward_cents: int, work: Work) -> list[PlannedHit]:
    return [
        PlannedHit(pair, n, hit_cents(reward_cents=reward_cents, assignments=n, masters=study.masters))
        for pair, n in work
    ]


def places_needed(study: Study, work: Work, block: int) -> int:
    """At least this many different workers, if each judges at most `block` Pairs."""
    by_group: Counter[int] = Counter()
    for pair, seats in work:
        by_group[pair.original_number if study.once_per_original else pair.pk] += seats
    return max([ceil(by_group.total() / block), *by_group.values()])


MAX_REWARD_CENTS = 10_000
MAX_BUDGET_CENTS = 100_000_000
BLOCK_MINUTES, MAX_BLOCK_MINUTES = 10, 60
LEAST_HOURLY_CENTS = {"USD": 800, "GBP": 600}  # Prolific's minimum.
SECONDS_AN_EXTRA, SECONDS_AROUND = 10, 30
RESERVE = 0.2


def quote(
    study: Study,
    *,
    platform: str,
    reward_cents: int | None = None,
    minutes: int | None = None,
    filters: Sequence[str] | None = None,
    approval_rate: int | None = None,
    countries: Sequence[str] = (),
    qualifications: Sequence[str] = (),
) -> dict[str, Any]:
    """Without a reward, the one that pays the recommended hourly rate."""
    if platform not in PLATFORMS:
        raise InputError(f"The platform must be {' or '.join(PLATFORMS)}.")
    if study.state != Study.State.OPEN or study.simulated:
        raise InputError("Workers can be recruited only for an open study with real workers.")
    if reward_cents is not None and not 1 <= reward_cents <= MAX_REWARD_CENTS:
        raise InputError(f"The reward must be from 0.01 to {MAX_REWARD_CENTS // 100}.")
    if not (work := open_work(study)):
        raise InputError("There is nothing to recruit for: every seat is filled, held or already in a HIT.")
    client = PLATFORMS[platform]()
    currency, balance = client.account()
    if currency not in FAIR_HOURLY_CENTS:
        raise InputError(f"The account is in {currency}, but only dollars and pounds are supported.")
    if isinstance(client, Prolific):
        if approval_rate or countries or qualifications:
            raise InputError("On Prolific, give worker requirements as filters.")
        offer = _block_offer(study, work, minutes or BLOCK_MINUTES, reward_cents, currency)
        offer |= _on_prolific(client, offer, default_filters(study.language) if filters is None else filters)
    elif minutes or filters:
        raise InputError("Minutes and filters are for Prolific. A HIT is one pair.")
    else:
        offer = _hit_offer(study, work, reward_cents, client.endpoint)
        offer |= _requirements(approval_rate, countries, qualifications)
    # A search opens one round at a time, and may need them all.
    rounds = study.judges - study.rounds_done if study.is_searching else 1
    account = {"platform": platform, "endpoint": client.endpoint, "currency": currency, "balance_cents": balance}
    return account | {"judgements": sum(seats for _, seats in work)} | offer | _totals(offer, currency, rounds)


def _seconds_a_pair(study: Study, work: Work) -> float:
    words = sum(seats * len(f"{pair.original} {pair.candidate}".split()) for pair, seats in work)
    return seconds_a_pair(words / sum(seats for _, seats in work), ratings=study.ratings)


def _block_offer(study: Study, work: Work, minutes: int, reward_cents: int | None, currency: str) -> dict[str, Any]:
    if not 1 <= minutes <= MAX_BLOCK_MINUTES:
        raise InputError(f"A block takes from 1 to {MAX_BLOCK_MINUTES} minutes.")
    pair_seconds = _seconds_a_pair(study, work)
    read_first = " ".join((study.instructions, study.warning, study.consent, study.debrief))

    def seconds(block: int) -> float:
        extras = check_count(block) * study.checks_attention(paid=True) + len(PRACTICE) * study.practice
        around = SECONDS_AROUND + SECONDS_A_WORD * len(read_first.split())
        return around + extras * SECONDS_AN_EXTRA + block * pair_seconds

    sizes = range(1, (study.pairs_per_worker or study.pair_count) + 1)
    longest = max(bisect_right(sizes, 60.0 * minutes, key=seconds), 1)
    places = places_needed(study, work, longest)
    # Where it takes more workers than the time allows for, shorter blocks share the work out.
    block = ceil(sum(seats for _, seats in work) / places)
    minutes = ceil(seconds(block) / 60)
    reward_cents = reward_cents or ceil(FAIR_HOURLY_CENTS[currency] * minutes / 60)
    if reward_cents * 60 < LEAST_HOURLY_CENTS[currency] * minutes:
        least, hourly = ceil(LEAST_HOURLY_CENTS[currency] * minutes / 60), LEAST_HOURLY_CENTS[currency]
        raise InputError(
            f"Prolific's minimum is {format_money(hourly, currency)} an hour, so {minutes} minutes need a reward of at "
            f"least {format_money(least, currency)}."
        )
    offer = {"reward_cents": reward_cents, "units": places, "workers": places, "seconds": 60 * minutes}
    return offer | {"block": block, "minutes": minutes}


def _on_prolific(client: Prolific, offer: dict[str, Any], filters: Sequence[str]) -> dict[str, Any]:
    filters = [line.strip() for line in filters if line.strip()]
    return {
        "total_cents": client.cost_cents(offer["reward_cents"], offer["units"]),
        "project": client.project_id(),
        "filters": filters,
        "resolved_filters": resolve_filters(filters, client.filters()) if filters else [],
    }


def _hit_offer(study: Study, work: Work, reward_cents: int | None, endpoint: str) -> dict[str, Any]:
    _check_sizes(study, work, endpoint)
    checking = SECONDS_AN_EXTRA / hits.CHECK_ONE_IN * study.checks_attention(paid=True)
    seconds = ceil(_seconds_a_pair(study, work) + checking)
    reward_cents = reward_cents or ceil(FAIR_HOURLY_CENTS["USD"] * seconds / 3600)
    pairs_an_original = Counter(pair.original_number for pair, _ in work)
    return {
        "reward_cents": reward_cents,
        "units": sum(seats for _, seats in work),
        "workers": places_needed(study, work, study.pairs_per_worker or study.pair_count),
        "seconds": seconds,
        "hits": len(work),
        "waves": max(pairs_an_original.values()) if study.once_per_original else 1,
        "masters": study.masters,
        "total_cents": sum(hit.cents for hit in plan_hits(study, reward_cents, work)),
    }


def _check_sizes(study: Study, work: Work, endpoint: str) -> None:
    layout = hits.page_layout(study, endpoint)
    for pair, _ in work:
        if len(hits.question_xml(layout, pair, original_first=True)) > hits.MAX_QUESTION_BYTES:
            raise InputError(f"Pair {pair.pair_id} is too long for a HIT ({hits.MAX_QUESTION_BYTES:,} bytes).")


def _requirements(approval_rate: int | None, countries: Sequence[str], qualifications: Sequence[str]) -> dict[str, Any]:
    countries, qualifications = ([each.upper() for each in given] for given in (countries, qualifications))
    if not 0 <= (approval_rate or 0) <= 100:
        raise InputError("The approval rate is a percentage.")
    if len(countries) > 30 or not all(re.fullmatch(r"[A-Z]{2}", each) for each in countries):
        raise InputError("Give up to 30 countries as two-letter codes, such as US and GB.")
    # A HIT takes ten requirements, and four may be ours.
    if len(qualifications) > 6 or not all(re.fullmatch(r"[A-Z0-9]{1,64}", each) for each in qualifications):
        raise InputError("Give up to six qualifications, by their IDs.")
    return {"approval_rate": approval_rate, "countries": countries, "qualifications": qualifications}


def _totals(offer: dict[str, Any], currency: str, rounds: int) -> dict[str, Any]:
    rewards, fair = offer["units"] * offer["reward_cents"], FAIR_HOURLY_CENTS[currency]
    hourly = offer["reward_cents"] * 3600 // offer["seconds"]
    warning = f"That is {format_money(hourly, currency)} an hour, below the recommended {format_money(fair, currency)}."
    spare = max(offer["total_cents"] * RESERVE, 2 * offer["total_cents"] / offer["units"])
    return {
        "rewards_cents": rewards,
        "fees_cents": offer["total_cents"] - rewards,
        "hourly_cents": hourly,
        "suggested_budget_cents": rounds * offer["total_cents"] + ceil(spare),
        "rounds": rounds,
        "warning": warning if hourly < fair else "",
    }
