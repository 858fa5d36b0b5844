"""A Study's open Seats, as HITs or as places for participants."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from annotations.crowds.mturk.hits import hit_cents
from annotations.models import Seat, Study, StudyPair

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
