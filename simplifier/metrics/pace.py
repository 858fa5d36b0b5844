"""How long judging takes and what it should pay. Quotes and the planner share these."""

from collections.abc import Iterable
from statistics import fmean

from simplifier.languages import word_count

FAIR_HOURLY_CENTS = {"USD": 1200, "GBP": 900}
"""Prolific's recommendation. Mechanical Turk has none, and is held to the same."""
SECONDS_A_WORD = 0.3  # 200 words a minute, which is slow for ordinary text.
SECONDS_TO_CHOOSE, SECONDS_TO_RATE = 4, 6
SHORT_PAGE_WORDS = 200
SLOWEST_SECONDS_A_WORD = 1.0


def mean_words(pairs: Iterable[tuple[str, str]]) -> float | None:
    """Return the mean number of words in a pair's two texts together, or None if there is no pair."""
    words = [word_count(first, second) for first, second in pairs]
    return fmean(words) if words else None


def seconds_a_pair(words: float, *, ratings: bool = False) -> float:
    """Return the time that it takes to read a pair of so many words and to answer."""
    return SECONDS_A_WORD * words + SECONDS_TO_CHOOSE + (SECONDS_TO_RATE if ratings else 0)


def hold_seconds(usual: int, words: int) -> float:
    """Return how long a worker may keep a page: the `usual` time, and for a long page enough for the slowest reader."""
    return usual + SLOWEST_SECONDS_A_WORD * max(words - SHORT_PAGE_WORDS, 0)
