"""The charts of results, and the sets of charts and tables that a page shows or a folder holds.

For a page, a chart is the places of its marks, in percent of its width so that it fits any screen. For print it is a
file, which `drawing` makes in a short-lived process, since matplotlib would stay in a server's memory for good.
"""

import base64
import json
import math
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import NotRequired, TypedDict

from annotations.core.charts import CurveChart, XTick, curve_chart
from annotations.files.grid import shortened
from annotations.files.sheets import TABLE_FORMATS, Sheet
from annotations.results.sections import Dot, Panel, Plot, Section
from annotations.results.sheets import ResultParts, result_sheets
from simplifier.errors import InputError, UnavailableError
from simplifier.home import create_home
from simplifier.metrics.breakdowns import Group
from simplifier.metrics.display import format_gain, format_interval, format_share
from simplifier.metrics.gain import EstimatedGain, judged_count

REPLACEMENTS_AT_EACH_END = 15
"""How many of the most helpful replacements a page shows, and how many of the most harmful."""
FIGURE_FORMATS = ("svg", "pdf", "png")
_MOST_UNFOLDED_ROWS = 24
_TIMEOUT_SECONDS = 120
_one_at_a_time = threading.Lock()


class ChartRow(EstimatedGain):
    name: str
    x: str | None
    ends: list[str]
    """The places of the two ends of the interval, if there is one."""
    tier: NotRequired[int | None]
    stopped: NotRequired[int | None]


class GainChart(TypedDict):
    """What the template results/chart.html draws."""

    zero: str
    ticks: list[XTick]
    rows: list[ChartRow]


class PlotRow(Dot):
    label: str
    x: str
    ends: list[str]


class PlotChart(TypedDict):
    """What the template results/chart.html draws of a Plot."""

    title: str
    caption: str
    zero: str | None
    ticks: list[XTick]
    rows: list[PlotRow]


class ShownSection(TypedDict):
    title: str
    findings: Sequence[str]
    charts: list[PlotChart]
    sheets: list[Sheet]
    folded: list[Sheet]
    """Long tables, which open on a click."""


class ChartedGroup(Group):
    chart: GainChart


class ChartedGrouping(TypedDict):
    by: str
    groups: list[ChartedGroup]


def gain_chart(systems: Mapping[str, EstimatedGain], beside: Sequence[EstimatedGain] = ()) -> GainChart:
    """Return the chart of these systems' gains, on a scale that also has room for the gains `beside` them."""
    values = [0.0, *(value for row in (*systems.values(), *beside) for value in row["ci"] or [row["sg"] or 0])]
    step = next(step for step in (0.05, 0.1, 0.2, 0.5) if max(values) - min(values) <= 4 * step)
    first, last = math.floor(min(values) / step), max(math.ceil(max(values) / step), 1)

    def x(value: float) -> str:
        return _place(value / step, first, last)

    return {
        "zero": x(0),
        "ticks": [{"x": x(n * step), "label": f"{n * step:g}".replace("-", "−")} for n in range(first, last + 1)],
        "rows": [
            {
                **gain,
                "name": name,
                "x": None if gain["sg"] is None else x(gain["sg"]),
                "ends": [x(end) for end in gain["ci"] or ()],
            }
            for name, gain in systems.items()
        ],
    }


def plot_chart(plot: Plot) -> PlotChart:
    """Return the chart of a Plot, on an axis with round ticks."""
    values = [*plot["span"], *(end for dot in plot["dots"] for end in dot["ci"] or [dot["value"]])]
    round_numbers = (each * 10.0**power for power in count(-2) for each in (1, 2, 2.5, 5))
    # A scale of up to seven points gets a tick at each.
    step = next(step for step in round_numbers if max(values) - min(values) <= (6 if step == 1 else 4) * step)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)
    show = format_share if plot["is_share"] else format_gain

    def x(value: float) -> str:
        return _place(value / step, first, last)

    def label(value: float) -> str:
        return (f"{100 * value:g}%" if plot["is_share"] else f"{value:g}").replace("-", "−")

    return {
        "title": plot["title"],
        "caption": f"{plot['measure']}. Lines are 95% intervals.",
        "zero": None if plot["mark"] is None else x(plot["mark"]),
        "ticks": [{"x": x(n * step), "label": label(n * step)} for n in range(first, last + 1)],
        "rows": [
            {
                **dot,
                "label": f"{show(dot['value'])}, interval {format_interval(dot['ci'], show)}",
                "x": x(dot["value"]),
                "ends": [x(end) for end in dot["ci"] or ()],
            }
            for dot in plot["dots"]
        ],
    }


def _place(steps: float, first: int, last: int) -> str:
    """Return where a number of steps falls on an axis whose ticks run from `first` to `last`."""
    return f"{7 + 86 * (steps - first) / (last - first):.1f}%"


def shown_sections(sections: Sequence[Section], *, in_full: bool) -> list[ShownSection]:
    """Return Sections as the template results/sections.html takes them: in full, or with only their chief tables."""
    return [
        {
            "title": each.title,
            "findings": each.findings,
            "charts": [plot_chart(plot) for plot in each.plots],
            "sheets": [sheet for sheet in each.sheets if sheet.key in each.headline or (in_full and _is_short(sheet))],
            "folded": [
                sheet for sheet in each.sheets if in_full and not (sheet.key in each.headline or _is_short(sheet))
            ],
        }
        for each in sections
    ]


def _is_short(sheet: Sheet) -> bool:
    return len(sheet.rows) <= _MOST_UNFOLDED_ROWS


def results_chart(results: ResultParts) -> GainChart:
    """Return the chart of all the systems, best first, with their tiers and any that a search dropped."""
    chart, tiers = gain_chart({name: results.systems[name] for name in results.ranked}), results.tiers
    for row in chart["rows"]:
        row["tier"] = tiers.get(row["name"]) if results.has_several_tiers else None
        row["stopped"] = (results.stopped or {}).get(row["name"])
    return chart


def group_charts(results: ResultParts) -> list[ChartedGrouping]:
    """Return a chart of each group of sentences. One grouping's charts share a scale, and all share an order."""
    order = results.ranked

    def charted(group: Group, beside: Sequence[Group]) -> ChartedGroup:
        rows = sorted(group["systems"], key=lambda row: order.index(row["system"]))
        scale = [row for each in beside for row in each["systems"]]
        return {**group, "chart": gain_chart({row["system"]: row for row in rows}, scale)}

    groupings = {by: list(groups) for by, groups in groupby(results.sentence_groups, lambda group: group["by"])}
    return [{"by": by, "groups": [charted(each, groups) for each in groups]} for by, groups in groupings.items()]


def power_chart(powers: Mapping[int, float], needed: int | None) -> CurveChart:
    """Return the chart of a plan's power against the number of texts, with a ring around the size that is `needed`."""
    sizes = list(powers)
    round_numbers = (each * 10**power for power in count() for each in (1, 2, 5))
    step = next(step for step in round_numbers if sizes[-1] <= 4 * step)
    x_ticks = {float(n * step): f"{n * step:,}" for n in range(math.ceil(sizes[-1] / step) + 1)}
    y_ticks = {n / 5: f"{n / 5:.0%}" for n in range(6)}
    return curve_chart(sizes, list(powers.values()), [size == needed for size in sizes], x_ticks, y_ticks)


def analysis_context(results: ResultParts) -> dict[str, object]:
    """Return the charts and tables that both the analysis page and the report show, as a template's context."""
    sheets = result_sheets(results)
    if "replacements" in sheets:
        sheets["replacements"] = _both_ends(sheets["replacements"], results.replacement_count)
    return {
        "chart": results_chart(results),
        "words": results.words,
        "sheets": {key.replace("-", "_"): sheet for key, sheet in sheets.items()},
        "sentence_charts": group_charts(results),
        "sections": shown_sections(results.sections, in_full=True),
    }


def _both_ends(sheet: Sheet, count: int) -> Sheet:
    """Return a long table without its middle rows. `count` includes any that it lacks already."""
    kept, count = REPLACEMENTS_AT_EACH_END, max(count, len(sheet.rows))
    if count <= 2 * kept:
        return sheet
    note = f"The first and the last {kept} of {count:,}. {sheet.note}"
    return replace(sheet, rows=[*sheet.rows[:kept], *sheet.rows[-kept:]], note=note)


def figure_titles(results: ResultParts) -> dict[str, str]:
    """Return the title of each figure for print in which these results have something to show, by its key."""
    plots = {key: plot["title"] for key, plot in _plots(results).items()}
    if not any(judged_count(gain) for gain in results.systems.values()):
        return plots
    titles = {"gain": "Gain with intervals", "verdicts": "Shares of the verdicts"}
    if results.length_groups:
        titles["by-length"] = "Gain by sentence length"
    return titles | plots


def _plots(results: ResultParts) -> dict[str, Plot]:
    return {plot["key"]: plot for section in results.sections for plot in section.plots}


def result_filenames(results: ResultParts) -> list[str]:
    """Return the name of every table and figure in every format, such as gain.tex and gain.pdf."""
    tables = [f"{key}.{format}" for key in result_sheets(results) for format in TABLE_FORMATS]
    return tables + [f"{key}.{format}" for key in figure_titles(results) for format in FIGURE_FORMATS]


def result_files(results: ResultParts, filenames: Sequence[str] | None = None) -> dict[str, bytes]:
    """Return the contents of the named tables and figures or, if `filenames` is None, of them all."""
    available = result_filenames(results)
    if unknown := [name for name in filenames or () if name not in available]:
        raise InputError(f"These results have no table or figure named {shortened(unknown[0])}.")
    sheets, tables, figures = result_sheets(results), {}, []
    for name in available if filenames is None else filenames:
        key, _, format = name.partition(".")
        if format in TABLE_FORMATS:
            tables[name] = TABLE_FORMATS[format](sheets[key])
        else:
            figures.append(name)
    return tables | _draw(figures, results=vars(replace(results, sections=())), plots=_plots(results))


def draw_panels(panels: Sequence[Panel], filenames: Sequence[str], *, simulated: bool) -> dict[str, bytes]:
    """Return the one figure that these Panels make, in the format of each file name."""
    return _draw(filenames, panels=panels, simulated=simulated)


def _draw(filenames: Sequence[str], **contents: object) -> dict[str, bytes]:
    if not filenames:
        return {}
    order = {**contents, "files": filenames}
    try:
        with _one_at_a_time:
            drawn = subprocess.run(
                [sys.executable, "-P", "-m", "annotations.results.drawing"],
                input=json.dumps(order).encode(),
                env=os.environ | {"MPLCONFIGDIR": str(create_home() / "matplotlib")},
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
    except subprocess.TimeoutExpired as error:
        raise UnavailableError(f"Drawing the figures took more than {_TIMEOUT_SECONDS} seconds.") from error
    if drawn.returncode:
        cause = drawn.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnavailableError(f"The figures can't be drawn. {cause}")
    return {name: base64.b64decode(data) for name, data in json.loads(drawn.stdout).items()}
