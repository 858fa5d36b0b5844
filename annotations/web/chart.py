"""Where the gain chart's marks go, in percent of its width so that it fits any screen."""

import math
from collections.abc import Mapping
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
