"""A Family's answers as a long table, with one answer in a row, which `laymaker analyse` reads."""

from collections.abc import Iterator, Sequence

from annotations.files.exports import csv_rows
from annotations.results.designs.families import FAMILIES
from simplifier.metrics.designs.answers import ItemAnswer
from simplifier.metrics.designs.tables import UNORDERED

GROUP_PREFIX = "BY "
"""Starts the name of each column that has the Workers' groups, so that none is taken for another role."""


def long_table(family: str, answers: Sequence[ItemAnswer], *, simulated: bool) -> Iterator[bytes]:
    """Return the CSV file of a Family's answers, in pieces. A field that no answer has gets no column."""
    answers = list(answers)  # Answers that are held as columns would be made anew for each pass.
    fields = [
        name
        for name in ("item", "document", "worker", *FAMILIES[family].columns)
        if not answers or any(_cell(each, name) not in (None, "") for each in answers)
    ]
    groupings = list(answers[0].groups) if answers else []
    return csv_rows(
        [*map(str.upper, fields), *(GROUP_PREFIX + by for by in groupings), "SIMULATED"],
        (
            [*(_cell(each, name) for name in fields), *(each.groups.get(by) for by in groupings), simulated]
            for each in answers
        ),
    )


def _cell(answer: ItemAnswer, field: str) -> object:
    value = getattr(answer, field)
    if field == "scale_ends":
        return "{:.17g} to {:.17g}".format(*value) if value else UNORDERED
    return value
