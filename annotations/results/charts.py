"""Where the marks of a chart of gains go, in percent of its width so that it fits any screen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from annotations.files.sheets import Sheet
from annotations.results.sheets import Results, ranked, result_sheets, tier_numbers

Gains = Mapping[str, Mapping[str, Any]]


def results_chart(results: Results) -> dict[str, Any]:
    tiers, stopped = tier_numbers(results), results.get("stopped") or {}
    is_tiered = len(set(tiers.values())) > 1
    marks = {name: {"tier": is_tiered and tiers.get(name), "stopped": stopped.get(name)} for name in ranked(results)}
    return gain_chart({name: results["systems"][name] | each for name, each in marks.items()})


def group_charts(results: Results) -> list[dict[str, Any]]:
    """For each way of grouping the sentences, a chart of each group, all on one scale and in the order of the whole."""
    order = ranked(results)

    def charted(group: Results, beside: Sequence[Results]) -> dict[str, Any]:
        rows = sorted(group["systems"], key=lambda row: order.index(row["system"]))
        scale = [row for each in beside for row in each["systems"]]
        return {**group, "chart": gain_chart({row["system"]: row for row in rows}, scale)}

    groupings = {by: list(groups) for by, groups in groupby(results["by_sentences"], lambda group: group["by"])}
    return [{"by": by, "groups": [charted(each, groups) for each in groups]} for by, groups in groupings.items()]


def gain_chart(systems: Gains, beside: Sequence[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """The scale also has room for the gains `beside` it."""
    values = [0.0, *(value for row in (*systems.values(), *beside) for value in row["ci"] or [row["sg"] or 0])]
    step = next(step for step in (0.05, 0.1, 0.2, 0.5) if max(values) - min(values) <= 4 * step)
    first, last = math.floor(min(values) / step), max(math.ceil(max(values) / step), 1)

    def x(value: float) -> str:
        return f"{7 + 86 * (value / step - first) / (last - first):.1f}%"

    return {
        "zero": x(0),
        "ticks": [{"x": x(n * step), "label": f"{n * step:g}".replace("-", "−")} for n in range(first, last + 1)],
        "rows": [
            {
                **row,
                "name": name,
                "x": None if row["sg"] is None else x(row["sg"]),
                "ends": [x(end) for end in row["ci"] or ()],
            }
            for name, row in systems.items()
        ],
    }


REPLACEMENTS_AT_EACH_END = 15


def shown_analysis(results: Results) -> dict[str, Any]:
    """What the analysis page and the report both show."""
    sheets = result_sheets(results)
    if "replacements" in sheets:
        sheets["replacements"] = _both_ends(sheets["replacements"])
    return {
        "results": results,
        "chart": results_chart(results),
        "sheets": {key.replace("-", "_"): sheet for key, sheet in sheets.items()},
        "sentence_charts": group_charts(results),
    }


def _both_ends(sheet: Sheet) -> Sheet:
    count = REPLACEMENTS_AT_EACH_END
    if len(sheet.rows) <= 2 * count:
        return sheet
    note = f"The first and the last {count} of {len(sheet.rows):,}. {sheet.note}"
    return replace(sheet, rows=[*sheet.rows[:count], *sheet.rows[-count:]], note=note)
