"""Where a chart's marks go, in percent of its size so that it fits any screen."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any


def gain_chart(systems: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    values = [0.0, *(value for row in systems.values() for value in row["ci"] or [row["sg"] or 0])]
    step = next(step for step in (0.05, 0.1, 0.2, 0.5) if max(values) - min(values) <= 4 * step)
    first, last = math.floor(min(values) / step), max(math.ceil(max(values) / step), 1)

    def x(value: float) -> str:
        return f"{7 + 86 * (value / step - first) / (last - first):.1f}%"

    return {
        "zero": x(0),
        "ticks": [{"x": x(n * step), "label": f"{n * step:g}".replace("-", "−")} for n in range(first, last + 1)],
        "rows": [
            {
                "name": name,
                "sg": row["sg"],
                "ci": row["ci"],
                "x": None if row["sg"] is None else x(row["sg"]),
                "ends": [x(end) for end in row["ci"] or ()],
            }
            for name, row in systems.items()
        ],
    }


def tuning_chart(curve: Sequence[Mapping[str, Any]], best_alpha: float) -> dict[str, Any]:
    scores = [point["sari"] for point in curve]
    step = next(step for step in (1, 2, 5, 10, 25) if max(scores) - min(scores) <= 4 * step)
    first, last = math.floor(min(scores) / step), math.floor(max(scores) / step) + 1

    def x(alpha: float) -> str:
        return f"{10 + 86 * alpha:.1f}%"

    def y(sari: float) -> str:
        return f"{88 - 82 * (sari / step - first) / (last - first):.1f}%"

    points = [{"x": x(each["alpha"]), "y": y(each["sari"]), "best": each["alpha"] == best_alpha} for each in curve]
    return {
        "points": points,
        "segments": list(pairwise(points)),
        "x_ticks": [{"x": x(n / 5), "label": f"{n / 5:g}"} for n in range(6)],
        "y_ticks": [{"y": y(n * step), "label": n * step} for n in range(first, last + 1)],
    }
