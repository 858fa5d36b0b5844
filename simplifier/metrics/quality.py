"""Signs that a worker was not reading. Only failed attention checks are strong enough to act on unasked."""

from collections.abc import Sequence
from math import comb
from statistics import median
from typing import NamedTuple, TypedDict

LEAST_ANSWERS = 10
# Four times an ordinary reading speed, since two near-equal texts can be skimmed.
FASTEST_WORDS_A_SECOND = 15
ONE_SIDE_CHANCE = 0.001
DISAGREEING_SHARE = 2 / 3


class TimedChoice(NamedTuple):
    choice: str | None
    """None if the answer was imported without its side."""
    points: int
    """1 if the rewrite was easier, −1 if the original was, else 0."""
    others: int
    """The sum of the other workers' points on that pair."""
    seconds: float | None
    words: int


class Evidence(TypedDict):
    flags: list[str]
    median_seconds: float | None
    chose_a: int
    chose_b: int
    clear_pairs: int
    disagreed: int


def is_inattentive(*, checks: int, failed: int) -> bool:
    """One slip is never enough, as Prolific's policy requires."""
    return failed >= 2 and 2 * failed >= checks


def weigh(answers: Sequence[TimedChoice], *, sides_balanced: bool) -> Evidence:
    timed = [(each.seconds, each.words) for each in answers if each.seconds is not None]
    a, b = (sum(each.choice == side for each in answers) for side in "ab")
    clear = [each for each in answers if each.points and abs(each.others) >= 2]
    disagreed = sum(each.points * each.others < 0 for each in clear)
    hurried = sum(seconds < max(1, words / FASTEST_WORDS_A_SECOND) for seconds, words in timed)
    raised = {
        "speeding": len(timed) >= LEAST_ANSWERS and 2 * hurried > len(timed),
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
    """Four in five on one side, and more than chance explains. Over many answers a mild lean is only a habit."""
    fewer, total = min(a, b), a + b
    return 5 * fewer <= total and 2 * sum(comb(total, k) for k in range(fewer + 1)) / 2**total < ONE_SIDE_CHANCE
