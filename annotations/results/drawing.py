"""Drawing figures for print, in black, white and hatching.

This is a program of its own, which `charts` runs. It reads the results or a scorecard's panels, and the files' names,
as JSON, and prints the files in Base64.
"""

import base64
import io
import json
import math
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from annotations.files.sheets import SIMULATED
from annotations.results.sections import Panel, Plot
from annotations.results.sheets import ResultParts
from simplifier.metrics.evaluation import EASIER
from simplifier.metrics.gain import EstimatedGain, judged_count, verdict_counts

_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # A system's name is text, even with two dollar signs in it.
    "svg.fonttype": "none",
    "svg.hashsalt": "laymaker",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.88",
    "hatch.linewidth": 0.6,
    "savefig.dpi": 300,
}
_VERDICTS = {"S": ("0.15", ""), "E": ("0.75", ""), "N": ("white", "...."), "F": ("white", "////"), "U": ("white", "")}
"""The colour and the hatching of each verdict."""
_WIDTH_INCHES, _MOST_INCHES_HIGH = 6.5, 40
_PANELS_ACROSS = 3


def _rows(axes: Axes, names: Sequence[str]) -> None:
    """Label a row for each name, from the top down."""
    axes.set_yticks(range(len(names)), [textwrap.fill(name, 30, max_lines=2, placeholder="…") for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _dots(axes: Axes, gains: Sequence[EstimatedGain], mark: float | None = 0) -> None:
    """Draw each gain as a dot in its row, with its interval as a line."""
    if mark is not None:
        axes.axvline(mark, color="0.4", linewidth=0.8)
    axes.grid(axis="x")
    for place, gain in enumerate(gains):
        if gain["ci"]:
            axes.plot(gain["ci"], [place, place], "|-", color="black", linewidth=1.2)
        if gain["sg"] is not None:
            axes.plot(gain["sg"], place, "o", color="black", markersize=5)


def _measure(results: ResultParts) -> str:
    return f"{results.measure}, with its 95% interval"


def _gain(figure: Figure, results: ResultParts) -> None:
    names, tiers, stopped = results.ranked, results.tiers, results.stopped or {}
    axes = figure.subplots()
    _dots(axes, [results.systems[name] for name in names])
    _rows(axes, [f"{name} (stopped after round {stopped[name]})" if stopped.get(name) else name for name in names])
    _divide_tiers(
        axes, [tiers.get(name) for name in names], _measure(results) if results.conclusions else results.measure
    )


def _divide_tiers(axes: Axes, tiers: Sequence[int | None], label: str) -> None:
    """Draw a dashed line between rows of different tiers, and label the axis."""
    for place, (above, below) in enumerate(pairwise(tiers), 1):
        if above != below:
            axes.axhline(place - 0.5, color="0.4", linewidth=0.8, linestyle="--")
    axes.set_xlabel(f"{label}. Dashed lines divide tiers" if len(set(tiers) - {None}) > 1 else label)


def _verdicts(figure: Figure, results: ResultParts) -> None:
    axes = figure.subplots()
    names, labels = results.ranked, _verdict_labels(results)
    for place, name in enumerate(names):
        left = 0.0
        for verdict, share in _shares(results, name).items():
            colour, hatch = _VERDICTS[verdict]
            style: Any = {"color": colour, "hatch": hatch, "edgecolor": "black", "linewidth": 0.6}
            axes.barh(place, share, 0.65, left, label=None if place else labels[verdict], **style)
            left += share
    _rows(axes, names)
    axes.set(xlim=(0, 1.002), xlabel="Share of the sentences, by their votes")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=len(_VERDICTS), frameon=False, columnspacing=1.2)


def _verdict_labels(results: ResultParts) -> dict[str, str]:
    words = results.words
    lost = "harder" if words["chosen"] == EASIER else f"the other {words['chosen']}"
    labels = {"S": words["chosen"], "E": words["same"], "N": words["neither"], "F": lost, "U": "unchanged"}
    return {verdict: textwrap.fill(label[:1].upper() + label[1:], 18) for verdict, label in labels.items()}


def _shares(results: ResultParts, system: str) -> dict[str, float]:
    """Return each verdict's share of a system's sentences.

    The votes so far stand for all the changed sentences, as they do in the gain.
    """
    gain = results.systems[system]
    counts, judged = verdict_counts(gain), judged_count(gain)
    if results.conclusions:
        changed = results.conclusions["changed_shares"][system]
    else:
        changed = judged / (judged + gain["U"] or 1)
    return {each: 1 - changed if each == "U" else changed * counts[each] / (judged or 1) for each in _VERDICTS}


def _by_length(figure: Figure, results: ResultParts) -> None:
    groups = results.length_groups
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    by_system = [{each["system"]: each for each in group["systems"]} for group in groups]
    names = [name for name in results.ranked if name in by_system[0]]
    for axes, group, gains in zip(panels, groups, by_system, strict=True):
        _dots(axes, [gains[name] for name in names])
        axes.set_title(f"{group['group']}\nn = {group['size']:,}", fontsize="medium")
        axes.locator_params(axis="x", nbins=3)
    _rows(panels[0], names)
    figure.supxlabel(_measure(results), fontsize="medium")


_FIGURES: dict[str, Callable[[Figure, ResultParts], None]] = {
    "gain": _gain,
    "verdicts": _verdicts,
    "by-length": _by_length,
}


def _plot(figure: Figure, plot: Plot) -> None:
    axes, dots = figure.subplots(), plot["dots"]
    _dots(axes, [{"sg": dot["value"], "ci": dot["ci"]} for dot in dots], plot["mark"])
    _rows(axes, [dot["name"] for dot in dots])
    axes.update_datalim([(end, 0) for end in plot["span"]])
    axes.autoscale(axis="x")
    if plot["is_share"]:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    _divide_tiers(axes, [dot["tier"] for dot in dots], f"{plot['measure']}, with its 95% interval")


def draw(results: ResultParts, filename: str, plots: Mapping[str, Plot] | None = None) -> bytes:
    """Return the figure that a file name such as gain.pdf asks for: one of the gains, or one of `plots`."""
    name, _, format = filename.partition(".")
    plot = (plots or {}).get(name)
    rows = len(plot["dots"] if plot else results.systems)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(_WIDTH_INCHES, min(1.3 + 0.36 * rows, _MOST_INCHES_HIGH)), layout="constrained")
        if plot:
            _plot(figure, plot)
        else:
            _FIGURES[name](figure, results)
        return _saved(figure, format, simulated=results.simulated)


def _panel(axes: Axes, panel: Panel) -> None:
    dots = panel["dots"]
    _dots(axes, [{"sg": dot["value"], "ci": dot["ci"]} for dot in dots], panel["mark"])
    for place, dot in enumerate(dots):
        if dot["is_hollow"] and dot["value"] is not None:
            axes.plot(dot["value"], place, "o", color="white", markersize=3)
        label = axes.text(0.02, place - 0.24, dot["label"], fontsize=6.5, transform=axes.get_yaxis_transform())
        label.set(in_layout=False, bbox={"facecolor": "white", "linewidth": 0, "pad": 0})  # It hides lines behind it.
    axes.update_datalim([(end, 0) for end in panel["span"]])
    axes.autoscale(axis="x")
    axes.locator_params(axis="x", nbins=3)
    if panel["is_share"]:
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_title(panel["title"], fontsize="medium", fontweight="bold")
    axes.set_xlabel(panel["measure"], fontsize="small")


def draw_panels(panels: Sequence[Panel], format: str, *, simulated: bool) -> bytes:
    """Return a figure of small charts with the same rows, three across."""
    names, across = [dot["name"] for dot in panels[0]["dots"]], min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    with matplotlib.rc_context(_STYLE):
        height = min(0.5 + down * (0.8 + 0.34 * len(names)), _MOST_INCHES_HIGH)
        figure = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
        grid = figure.subplots(down, across, sharey=True, squeeze=False)
        for axes, panel in zip_longest(grid.flat, panels):
            if panel:
                _panel(axes, panel)
            else:
                axes.remove()
        _rows(grid[0, 0], names)
        grid[0, 0].set_ylim(top=-0.7)
        figure.supxlabel("Lines are 95% intervals, and n is the sample size", fontsize="small")
        return _saved(figure, format, simulated=simulated)


def _saved(figure: Figure, format: str, *, simulated: bool) -> bytes:
    if simulated:
        figure.suptitle(SIMULATED, fontweight="bold")
    drawn = io.BytesIO()
    figure.savefig(drawn, format=format)
    return drawn.getvalue()


def _ordered(order: Mapping[str, Any], filename: str) -> bytes:
    if "panels" in order:
        return draw_panels(order["panels"], filename.partition(".")[2], simulated=order["simulated"])
    return draw(ResultParts(**order["results"]), filename, order["plots"])


if __name__ == "__main__":
    order = json.load(sys.stdin)
    json.dump({name: base64.b64encode(_ordered(order, name)).decode() for name in order["files"]}, sys.stdout)
