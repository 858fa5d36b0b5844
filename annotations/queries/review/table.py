"""A Sample's results as the paper's table, for the page and the command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from annotations.files.sheets import Column, Sheet
from annotations.models.review.rubrics import GRAMMAR, MEANING, SIMPLICITY
from annotations.models.review.rubrics.outputs import PRESERVED
from simplifier.metrics.display import UNKNOWN, format_gain


@dataclass(frozen=True)
class Measure:
    """The share of one label or, without a label, the mean rating."""

    heading: str
    title: str
    rubric: str
    label: str | None = None

    def of(self, system: Mapping[str, Any]) -> Mapping[str, Any]:
        rates = system[self.rubric]
        return rates["labels"][self.label] if self.label else rates["mean"]

    def scaled(self, system: Mapping[str, Any]) -> tuple[float | None, list[float] | None]:
        """The value and its interval, with shares in percent."""
        factor, found = 100 if self.label else 1, self.of(system)
        return found["value"] and factor * found["value"], found["ci"] and [factor * end for end in found["ci"]]

    def show(self, scaled: float | None) -> str:
        return UNKNOWN if scaled is None else f"{scaled:.{1 if self.label else 2}f}"

    def text(self, system: Mapping[str, Any]) -> str:
        return self.show(self.scaled(system)[0])

    def interval(self, system: Mapping[str, Any]) -> str:
        return " to ".join(map(self.show, self.scaled(system)[1] or ()))


M = Measure("M %", "M: meaning preserved", MEANING.name, PRESERVED)
_MEASURES = [
    *(Measure(f"{label} %", f"{label}: {text.lower()}", GRAMMAR.name, label) for label, text in GRAMMAR.labels.items()),
    M,
    Measure("Simplicity", "Simplicity, from 1 to 5", SIMPLICITY.name),
]


def measures_of(results: Mapping[str, Any], rubric: str | None = None) -> list[Measure]:
    return [each for each in _MEASURES if each.rubric in results["queues"] and rubric in (None, each.rubric)]


def legend(results: Mapping[str, Any]) -> str:
    return "; ".join(each.title for each in measures_of(results))


def rates_sheet(results: Mapping[str, Any]) -> Sheet:
    """Shares are in percent, also where the numbers are written unrounded."""
    columns, rows = [Column("System")], [[name] for name in results["systems"]]

    def add(name: str, show: Callable[[Any], str], values: Iterable[Any], *, is_interval: bool = False) -> None:
        columns.append(Column(name, show, is_interval))
        for row, value in zip(rows, values, strict=True):
            row.append(value)

    systems = results["systems"].values()
    if results["study"]:
        gains = [each["gain"] or {} for each in systems]
        add("Gain", format_gain, (each.get("sg") for each in gains))
        add("Gain, 95% CI", format_gain, (each.get("ci") for each in gains), is_interval=True)
    for rubric in results["queues"]:
        for measure in measures_of(results, rubric):
            values, intervals = zip(*map(measure.scaled, systems), strict=True)
            add(measure.heading, measure.show, values)
            add(f"{measure.heading}, 95% CI", measure.show, intervals, is_interval=True)
        add(f"n, {rubric}", "{:,}".format, (each[rubric]["n"] for each in systems))
    scope = "changed" if results["representative"] else "flagged"
    note = f"{legend(results)}. Shares are of a system’s {scope} outputs, and n is its reviewed items."
    return Sheet("review", "Expert review", columns, rows, note, results["simulated"])
