"""The form in which pages, commands and files get the results of one question or test: findings, plots and tables."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from annotations.files.sheets import Sheet


class Dot(TypedDict):
    """One row of a Plot: a value with its 95% interval."""

    name: str
    value: float
    ci: list[float] | None
    tier: int | None


class Plot(TypedDict):
    """A chart of one measure by system. `key` names its files."""

    key: str
    title: str
    measure: str
    dots: list[Dot]
    is_share: bool
    span: list[float]
    """The values that the axis must include, beside those of the dots."""
    mark: float | None
    """The value at which a line is drawn for comparison."""


class PanelDot(TypedDict):
    """One row of a Panel, with the words that are written over it. A hollow dot is one to read with care."""

    name: str
    value: float | None
    ci: list[float] | None
    label: str
    is_hollow: bool


class Panel(TypedDict):
    """One of several small charts that stand side by side and have the same rows. Plot explains the other keys."""

    title: str
    measure: str
    dots: list[PanelDot]
    is_share: bool
    span: list[float]
    mark: float | None


@dataclass(frozen=True)
class Section:
    """The results of one question or test."""

    title: str
    findings: Sequence[str] = ()
    plots: Sequence[Plot] = ()
    sheets: Sequence[Sheet] = ()
    headline: Collection[str] = field(default_factory=tuple)
    """The keys of the sheets that a summary shows."""


def dots(values: Iterable[tuple[str, float | None, list[float] | None]], tiers: Sequence[Sequence[str]]) -> list[Dot]:
    """Return a Dot for each name that has a value. Tiers are numbered only if there are several."""
    numbers: Mapping[str, int] = {name: n for n, tier in enumerate(tiers, 1) for name in tier if len(tiers) > 1}
    return [
        Dot(name=name, value=value, ci=ci, tier=numbers.get(name)) for name, value, ci in values if value is not None
    ]
