"""Signs that a worker was not reading. Only failed attention checks are strong enough to act on unasked."""

from collections.abc import Sequence
from math import comb
from statistics import median
from typing import NamedTuple, TypedDict

from simplifier.metrics.pace import SHORT_PAGE_WORDS

LEAST_ANSWERS = 10
LEAST_LONG_WORDS = 500
"""So many words on long pages are enough to tell speeding by, however few the pages."""
LEAST_SCALE_ANSWERS = 12
# This is four times an ordinary reading speed, since two near-equal texts can be skimmed.
FASTEST_WORDS_A_SECOND = 15
ONE_SIDE_CHANCE = 0.001
DISAGREEING_SHARE = 2 / 3


class TimedChoice(NamedTuple):
    """One of a worker's judgements, with the time that it took and what the others said."""

    choice: str | None
    """The choice as it was shown, or None if the page had none or it was imported without its side."""
    points: int
    """1 if the rewrite was easier, −1 if the original was, else 0."""
    others: int
    """The sum of the other workers' points on that pair."""
    seconds: float | None
    words: int
    scale_points: Sequence[object] = ()
    """The answers to the page's scales and sliders."""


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


def weigh(answers: Sequence[TimedChoice], *, sides_balanced: bool) -> Evidence:
    """Return the signs of speeding, choosing one side, straight-lining and disagreeing in one worker's judgements.

    Whether an answer to a comprehension question is right is never weighed, since it is the text that is tested.
    """
    timed = [(each.seconds, each.words) for each in answers if each.seconds is not None]
    a, b = (sum(each.choice == side for each in answers) for side in "ab")
    clear = [each for each in answers if each.points and abs(each.others) >= 2]
    disagreed = sum(each.points * each.others < 0 for each in clear)
    hurried = sum(seconds < max(1, words / FASTEST_WORDS_A_SECOND) for seconds, words in timed)
    long_words = sum(words for _, words in timed if words > SHORT_PAGE_WORDS)
    scale_points = [point for each in answers for point in each.scale_points]
    raised = {
        "speeding": (len(timed) >= LEAST_ANSWERS or long_words >= LEAST_LONG_WORDS) and 2 * hurried > len(timed),
        "straight-lining": len(scale_points) >= LEAST_SCALE_ANSWERS and len(set(scale_points)) == 1,
        # With the original always at A, one side is also what a reader who prefers originals would choose.
        "one side": sides_balanced and _is_one_sided(a, b),
        "disagreement": len(clear) >= LEAST_ANSWERS and disagreed >= DISAGREEING_SHARE * len(clear),
    }
    return Evidence(
        flags=[name for name, is_raised in raised.items() if is_raised],
        median_seconds=round(median(seconds for seconds, _ in timed), 1) if timed else None,
        chose_a=a,
        chose_b=b,
        clear_pairs=len(clear),
        disagreed=disagreed,
    )


def _is_one_sided(a: int, b: int) -> bool:
    """Return whether four in five choices are for one side, and that is more than chance explains.

    Chance alone is not the test, since over many answers it would flag a mild lean, which is only a habit.
    """
    fewer, total = min(a, b), a + b
    return 5 * fewer <= total and 2 * sum(comb(total, k) for k in range(fewer + 1)) / 2**total < ONE_SIDE_CHANCE
