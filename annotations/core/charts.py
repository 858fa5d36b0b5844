"""Where a curve's marks go, in percent of its size so that it fits any screen."""

import math
from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from typing import Any

Ticks = Mapping[float, str]


def tuning_chart(curve: Sequence[Mapping[str, Any]], best_alpha: float) -> dict[str, Any]:
    scores = [point["sari"] for point in curve]
    step = next(step for step in (1, 2, 5, 10, 25) if max(scores) - min(scores) <= 4 * step)
    first, last = math.floor(min(scores) / step), math.floor(max(scores) / step) + 1

    best = [point["alpha"] == best_alpha for point in curve]
    x_ticks = {n / 5: f"{n / 5:g}" for n in range(6)}
    y_ticks = {float(n * step): str(n * step) for n in range(first, last + 1)}
    return _curve([point["alpha"] for point in curve], scores, best, x_ticks, y_ticks)


def power_chart(plan: Mapping[str, Any]) -> dict[str, Any]:
    sizes = [point["sentences"] for point in plan["curve"]]
    step = next(each * 10**power for power in count() for each in (1, 2, 5) if sizes[-1] <= 4 * each * 10**power)
    x_ticks = {float(n * step): f"{n * step:,}" for n in range(math.ceil(sizes[-1] / step) + 1)}
    best = [point == plan["needed"] for point in plan["curve"]]
    y_ticks = {n / 5: f"{n / 5:.0%}" for n in range(6)}
    return _curve(sizes, [point["power"] for point in plan["curve"]], best, x_ticks, y_ticks)


def _curve(
    xs: Sequence[float], ys: Sequence[float], best: Sequence[bool], x_ticks: Ticks, y_ticks: Ticks
) -> dict[str, Any]:
    """Each axis runs from its first tick to its last."""

    def x(value: float) -> str:
        return f"{10 + 86 * _along(value, x_ticks):.1f}%"

    def y(value: float) -> str:
        return f"{88 - 82 * _along(value, y_ticks):.1f}%"

    points = [{"x": x(a), "y": y(b), "best": is_best} for a, b, is_best in zip(xs, ys, best, strict=True)]
    return {
        "points": points,
        "segments": list(pairwise(points)),
        "x_ticks": [{"x": x(value), "label": label} for value, label in x_ticks.items()],
        "y_ticks": [{"y": y(value), "label": label} for value, label in y_ticks.items()],
    }


def _along(value: float, ticks: Ticks) -> float:
    return (value - min(ticks)) / (max(ticks) - min(ticks))
