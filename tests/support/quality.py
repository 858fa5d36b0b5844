"""Weighing one made-up worker's answers."""

from collections import Counter

import numpy as np

from simplifier.metrics.quality import TimedChoices, weigh


def flags_for(count, *, side=-1, seconds=None, words=9, sides_balanced=True):
    """Return the flags of a worker who gave so many equal answers."""
    columns = (np.full(count, each) for each in (0, side, 0, 0, np.nan if seconds is None else seconds, words))
    (evidence,) = weigh(TimedChoices(*columns), [Counter()], sides_balanced=sides_balanced)
    return evidence["flags"]
