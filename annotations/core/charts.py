"""Where the marks of a curve go, in percent of the chart's size so that it fits any screen."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypedDict

Ticks = Mapping[float, str]
"""The values that are marked on an axis, with their labels."""


class XTick(TypedDict):
    x: str
    label: str


class YTick(TypedDict):
    y: str
    label: str


class Point(TypedDict):
    x: str
    y: str
    best: bool
    """Whether it is drawn with a ring."""


class CurveChart(TypedDict):
    """What the template core/curve.html draws."""

    points: list[Point]
    segments: list[tuple[Point, Point]]
    x_ticks: list[XTick]
    y_ticks: list[YTick]


def curve_chart(
    xs: Sequence[float], ys: Sequence[float], best: Sequence[bool], x_ticks: Ticks, y_ticks: Ticks
) -> CurveChart:
    """Return the chart of a line through these points. Each axis runs from its first tick to its last."""

    def x(value: float) -> str:
        return f"{10 + 86 * _along(value, x_ticks):.1f}%"

    def y(value: float) -> str:
        return f"{88 - 82 * _along(value, y_ticks):.1f}%"

    points = [Point(x=x(a), y=y(b), best=is_best) for a, b, is_best in zip(xs, ys, best, strict=True)]
    return {
        "points": points,
        "segments": list(pairwise(points)),
        "x_ticks": [{"x": x(value), "label": label} for value, label in x_ticks.items()],
        "y_ticks": [{"y": y(value), "label": label} for value, label in y_ticks.items()],
    }


def _along(value: float, ticks: Ticks) -> float:
    """Return how far along an axis a value lies, from 0 to 1."""
    return (value - min(ticks)) / (max(ticks) - min(ticks))


class _TunedPoint(TypedDict):
    alpha: float
    sari: float


def tuning_chart(curve: Sequence[_TunedPoint], best_alpha: float) -> CurveChart:
    """Return the chart of SARI against α, from the points that a tuning job stored."""
    scores = [point["sari"] for point in curve]
    step = next(step for step in (1, 2, 5, 10, 25) if max(scores) - min(scores) <= 4 * step)
    first, last = math.floor(min(scores) / step), math.floor(max(scores) / step) + 1

    best = [point["alpha"] == best_alpha for point in curve]
    x_ticks = {n / 5: f"{n / 5:g}" for n in range(6)}
    y_ticks = {float(n * step): str(n * step) for n in range(first, last + 1)}
    return curve_chart([point["alpha"] for point in curve], scores, best, x_ticks, y_ticks)
