"""What every vocabulary loader returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Concept:
    """Any of `terms` may be replaced by any of `lay_labels`. Without lay labels, the terms are left alone."""

    id: str
    source: str
    terms: tuple[str, ...]
    lay_labels: tuple[str, ...]


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    concepts: list[Concept]
