"""Signs that a worker was not reading. Only failed attention checks are strong enough to act on unasked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from statistics import median
from typing import NamedTuple, TypedDict

import numpy as np

from simplifier.metrics.evaluation import Array
from simplifier.metrics.pace import SHORT_PAGE_WORDS

LEAST_ANSWERS = 10
LEAST_LONG_WORDS = 500
"""So many words on long pages are enough to tell speeding by, however few the pages."""
LEAST_SCALE_ANSWERS = 12
# This is four times an ordinary reading speed, since two near-equal texts can be skimmed.
FASTEST_WORDS_A_SECOND = 15
ONE_SIDE_CHANCE = 0.001
DISAGREEING_SHARE = 2 / 3


class TimedChoices(NamedTuple):
    """Judgements as arrays, with the time that each took and what the others said."""

    worker: Array
    """The worker's number, from 0."""
    side: Array
    """The index in SIDES of the text that was chosen. It is negative if none was, or if its side is not known."""
    points: Array
    """1 if the rewrite was easier, −1 if the original was, else 0."""
    others: Array
    """The sum of the other workers' points on that pair."""
    seconds: Array
    """NaN where the time is not known."""
    words: Array


class Evidence(TypedDict):
    """The signs that one worker's judgements raise, and the counts behind them."""

    flags: list[str]
    median_seconds: float | None
    chose_a: int
    chose_b: int
    clear_pairs: int
    disagreed: int


def is_inattentive(*, checks: int, failed: int) -> bool:
    """Return whether a worker failed half of their attention checks or more, and at least two.

    Prolific's policy requires that one slip is never enough. The app gives each worker enough checks for this rule, in
    `judging.extras.check_count`.
    """
    return failed >= 2 and 2 * failed >= checks


def weigh(
    answers: TimedChoices, scale_points: Sequence[Counter[object]], *, sides_balanced: bool
) -> Iterator[Evidence]:
    """Yield each worker's signs of speeding, choosing one side, straight-lining and disagreeing.

    `scale_points` has, for every worker, how often they gave each point on the pages' scales and sliders. Whether an
    answer to a comprehension question is right is never weighed, since it is the text that is tested.
    """
    worker, side, points, others, seconds, words = answers
    is_timed, is_clear = ~np.isnan(seconds), (points != 0) & (np.abs(others) >= 2)
    counted = (
        *(side == 0, side == 1, is_clear, is_clear & (points * others < 0), is_timed),
        seconds < np.maximum(1, words / FASTEST_WORDS_A_SECOND),
        words * (is_timed & (words > SHORT_PAGE_WORDS)),
    )
    totals = [np.bincount(worker, each, len(scale_points)).astype(int).tolist() for each in counted]
    by_worker = np.argsort(worker[is_timed])
    times = np.split(seconds[is_timed][by_worker], np.cumsum(totals[4], dtype=int))[:-1]
    for given, own, a, b, clear, disagreed, timed, hurried, long_words in zip(
        scale_points, times, *totals, strict=True
    ):
        raised = {
            "speeding": (timed >= LEAST_ANSWERS or long_words >= LEAST_LONG_WORDS) and 2 * hurried > timed,
            "straight-lining": given.total() >= LEAST_SCALE_ANSWERS and len(given) == 1,
            # With the original always at A, one side is also what a reader who prefers originals would choose.
            "one side": sides_balanced and _is_one_sided(a, b),
            "disagreement": clear >= LEAST_ANSWERS and disagreed >= DISAGREEING_SHARE * clear,
        }
        yield Evidence(
            flags=[name for name, is_raised in raised.items() if is_raised],
            median_seconds=round(median(np.sort(own).tolist()), 1) if timed else None,
            chose_a=a,
            chose_b=b,
            clear_pairs=clear,
            disagreed=disagreed,
        )


def _is_one_sided(a: int, b: int) -> bool:
    """Return whether four in five choices are for one side, and that is more than chance explains.

    Chance alone is not the test, since over many answers it would flag a mild lean, which is only a habit.
    """
    fewer, total = min(a, b), a + b
    return 5 * fewer <= total and 2 * sum(comb(total, k) for k in range(fewer + 1)) / 2**total < ONE_SIDE_CHANCE
