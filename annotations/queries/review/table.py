"""A Sample's results as the paper's table, for the page and the command."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from annotations.models.review.rubrics import GRAMMAR, MEANING, SIMPLICITY
from annotations.models.review.rubrics.outputs import PRESERVED
from simplifier.metrics.display import UNKNOWN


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

    def text(self, value: float | None) -> str:
        if value is None:
            return UNKNOWN
        return f"{100 * value:.1f}" if self.label else f"{value:.2f}"

    def interval(self, system: Mapping[str, Any]) -> str:
        return " to ".join(map(self.text, self.of(system)["ci"] or ()))


M = Measure("M %", "M: meaning preserved", MEANING.name, PRESERVED)
_MEASURES = [
    *(Measure(f"{label} %", f"{label}: {text.lower()}", GRAMMAR.name, label) for label, text in GRAMMAR.labels.items()),
    M,
    Measure("Simplicity", "Simplicity, from 1 to 5", SIMPLICITY.name),
]


def measures_of(results: Mapping[str, Any], rubric: str | None = None) -> list[Measure]:
    return [each for each in _MEASURES if each.rubric in results["queues"] and rubric in (None, each.rubric)]
