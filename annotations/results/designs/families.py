"""The Families of answers, and what is done with all of them at once."""

from dataclasses import replace

from annotations.results.designs.base import Figures, Records
from annotations.results.designs.comparisons import Comparisons
from annotations.results.designs.comprehension import Comprehension
from annotations.results.designs.ratings import Ratings
from annotations.results.sections import Section

FAMILIES = {family.name: family for family in (Comparisons(), Comprehension(), Ratings())}


def figures_of(records: Records) -> Figures:
    """Return the analysis of every Family that these Records have."""
    figures = Figures(ranking=None, comparisons={}, ratings=None, comprehension=None)
    for name, answers in records.answers.items():
        FAMILIES[name].analyse(answers, records.asking, figures)
    return figures


def sections_of(figures: Figures, *, on_pairs: bool, simulated: bool) -> list[Section]:
    """Return the Sections of the figures, without plots that are empty, and with simulated tables marked."""
    return [
        replace(
            section,
            plots=[plot for plot in section.plots if plot["dots"]],
            sheets=[replace(sheet, simulated=simulated) for sheet in section.sheets],
        )
        for family in FAMILIES.values()
        for section in family.sections(figures, on_pairs=on_pairs)
    ]
