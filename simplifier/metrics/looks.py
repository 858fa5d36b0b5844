"""What looking at a test after every round does to its error rate.

Every look uses the same threshold, as in Pocock's design. The looks are taken to add equal, independent amounts of
information. That is the worst case: later rounds judge the same pairs, so they add less.
"""

import math
from functools import cache

import numpy as np

from simplifier.metrics.evaluation import Array

_BOUNDS = np.linspace(0, 6, 49)


def p_over_looks(p: float, looks: int) -> float:
    """Return the chance of a two-sided p-value this small at any of the looks, if there is no effect."""
    if looks == 1 or p == 0:
        return p
    single, repeated = _log_chances(looks)
    return min(p * math.exp(np.interp(math.log(p), single, repeated - single)), 1.0)


def alpha_per_look(alpha: float, looks: int) -> float:
    """Return the level of each look that keeps the error rate of all of them together at `alpha`."""
    if looks == 1:
        return alpha
    single, repeated = _log_chances(looks)
    return alpha * math.exp(np.interp(math.log(alpha), repeated, single - repeated))


@cache
def _log_chances(looks: int) -> tuple[Array, Array]:
    """Return the logarithms of the chance of crossing each bound, at one look and at any. Both arrays ascend."""
    single, repeated = (np.log([_crossing(bound, count) for bound in _BOUNDS[::-1]]) for count in (1, looks))
    return single, repeated


def _crossing(bound: float, looks: int) -> float:
    """Return the chance that a normal random walk leaves ±bound × √steps within so many looks.

    It follows the density of the walks that have stayed inside, and sums what leaves at each step.
    """
    from scipy.special import ndtr, roots_legendre

    nodes, widths = roots_legendre(math.ceil(20 * math.sqrt(looks)))
    places, mass, crossed = np.zeros(1), np.ones(1), 0.0
    for look in range(1, looks + 1):
        edge = bound * math.sqrt(look)
        crossed += mass @ (ndtr(places - edge) + ndtr(-places - edge))
        density = np.exp(-(np.subtract.outer(edge * nodes, places) ** 2) / 2) @ mass / math.sqrt(2 * math.pi)
        places, mass = edge * nodes, density * edge * widths
    return crossed
