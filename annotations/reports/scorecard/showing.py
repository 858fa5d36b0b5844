"""A scorecard as tables and as a figure, for pages, commands and files."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from annotations.files.sheets import Column, Sheet
from annotations.reports.scorecard.records import (
    CAUTIONS,
    COLUMNS,
    MEASURES,
    READERS_COLUMNS,
    Cell,
    Figure,
    Measure,
    Row,
    Scorecard,
    cell_in,
)
from annotations.results.sections import Panel, PanelDot
from simplifier.metrics.display import UNKNOWN, counted, listed

ORIGINAL_ROW = "(the original)"


class ShownColumn(NamedTuple):
    """A column of people's answers or an automatic metric, with its figure in each of `named_rows`."""

    key: str
    heading: str
    measure: Measure | None
    """That of its leading source, or None while it is empty."""
    figures: list[Figure | None]
    cells: list[Cell | None]
    """The same figures with their sources. An automatic metric has only None here."""


def named_rows(card: Scorecard) -> list[tuple[str, Row]]:
    """Return each System's name and Row, and then those of the original if it has any figure."""
    return [*card["systems"].items(), *([(ORIGINAL_ROW, card["original"])] if any(card["original"].values()) else [])]


def people_columns(card: Scorecard) -> list[ShownColumn]:
    columns = []
    for key, heading in COLUMNS.items():
        cells = [cell_in(row, key) for _, row in named_rows(card)]
        leading = (MEASURES[cell["measure"]] for cell in cells if cell and cell["source"] == card["leading"][key])
        columns.append(ShownColumn(key, heading, next(leading, None), list(cells), cells))
    return columns


def automatic_columns(card: Scorecard) -> list[ShownColumn]:
    rows = [row["automatic"] for _, row in named_rows(card)]
    return [
        ShownColumn(key, measure.label, measure, [row.get(key) for row in rows], [None] * len(rows))
        for key, measure in MEASURES.items()
        if any(key in row for row in rows)
    ]


def measure_in(column: ShownColumn, cell: Cell | None) -> Measure | None:
    """Return the Measure of one of a column's figures, which can differ from the column's if its source does."""
    return MEASURES[cell["measure"]] if cell else column.measure


def remarks_on(column: ShownColumn, cell: Cell | None) -> list[str]:
    """Return the sentences that must stand with a Cell: its cautions, and its Measure if that is not its column's."""
    remarks = [CAUTIONS[key].explanation for key in cell["cautions"]] if cell else []
    if (measure := measure_in(column, cell)) and measure != column.measure:
        remarks.append(f"It is {measure.explanation}.")
    return remarks


def legend(columns: Sequence[ShownColumn]) -> list[str]:
    """Return a sentence for each column that has figures, which says what they and their n are."""
    return [
        f"{column.heading} is {column.measure.explanation}, and its n counts {column.measure.unit}s."
        for column in columns
        if column.measure
    ]


def missing_note(card: Scorecard) -> str:
    """Return the sentences that say which Systems lack Outputs and how the figures treat that, or "" if none does."""
    if not card["missing"]:
        return ""
    lacks = listed([f"{name} lacks {counted(count, 'output')}" for name, count in card["missing"].items()])
    return (
        f"Some outputs are missing: {lacks}. The original stands in for a missing output in the readers’ figures and "
        "in the automatic scores. Neither experts nor the automatic check see it, so it never counts as an error."
    )


def _paper_columns(card: Scorecard) -> list[ShownColumn]:
    """Return the columns of people's answers. Once experts have filled one, their empty ones are left out."""
    columns = people_columns(card)
    is_reviewed = any(each.measure for each in columns if each.key not in READERS_COLUMNS)
    return [each for each in columns if each.measure or each.key in READERS_COLUMNS or not is_reviewed]


def paper_sheet(card: Scorecard) -> Sheet:
    """Return the scorecard for reading, with three lines for each System: figures, intervals and sample sizes."""
    columns = [*_paper_columns(card), *automatic_columns(card)]
    remarks = dict.fromkeys(each for column in columns for cell in column.cells for each in remarks_on(column, cell))
    letters = dict(zip(remarks, ascii_lowercase, strict=False))

    def lines(column: ShownColumn, place: int) -> tuple[str, str, str]:
        figure, cell = column.figures[place], column.cells[place]
        if not (figure and (measure := measure_in(column, cell))):
            return UNKNOWN, "", ""
        marks = ",".join(letters[each] for each in remarks_on(column, cell))
        value = measure.show(figure["value"])
        return f"{value} ({marks})" if marks else value, measure.interval(figure["ci"]), f"n = {figure['n']:,}"

    rows = [
        line
        for place, (name, _) in enumerate(named_rows(card))
        for line in zip((name, "", ""), *(lines(column, place) for column in columns), strict=True)
    ]
    note = [
        "Under each figure are its 95% interval and its sample size.",
        *legend(columns),
        *(f"({letter}) {remark}" for remark, letter in letters.items()),
        missing_note(card),
    ]
    headings = [Column("System"), *(Column(column.heading, str) for column in columns)]
    return Sheet("scorecard", "Scorecard", headings, rows, " ".join(note).rstrip(), card["simulated"])


def data_sheet(card: Scorecard) -> Sheet:
    """Return the scorecard for a program, with one row for each System and unrounded numbers."""
    named, parts = named_rows(card), []
    for column in (*people_columns(card), *automatic_columns(card)):
        parts += list(_data_columns(column))
    parts.append((Column("Missing outputs", str), [card["missing"].get(name, 0) for name, _ in named]))
    rows = [[name, *(values[place] for _, values in parts)] for place, (name, _) in enumerate(named)]
    return Sheet(
        "scorecard", "Scorecard", [Column("System"), *(each for each, _ in parts)], rows, "", card["simulated"]
    )


def _data_columns(column: ShownColumn) -> Iterator[tuple[Column, list[object]]]:
    heading, figures, cells = column.heading, column.figures, column.cells
    yield Column(heading, str), [each and each["value"] for each in figures]
    yield Column(heading, str, is_interval=True), [each and each["ci"] for each in figures]
    yield Column(f"{heading}, n", str), [each and each["n"] for each in figures]
    if column.key in COLUMNS:
        yield Column(f"{heading}, measure"), [each and each["measure"] for each in cells]
        yield Column(f"{heading}, source"), [each and each["source"] for each in cells]
        yield Column(f"{heading}, cautions"), [each and " ".join(each["cautions"]) for each in cells]


def panels(card: Scorecard) -> list[Panel]:
    """Return a Panel of the figure for each column that has figures."""
    names = [name for name, _ in named_rows(card)]
    return [
        Panel(
            title=column.heading,
            measure=column.measure.label if column.key in COLUMNS else "An automatic metric",
            is_share=column.measure.is_share,
            span=list(column.measure.span),
            mark=column.measure.mark,
            dots=[_dot(name, column, place) for place, name in enumerate(names)],
        )
        for column in (*people_columns(card), *automatic_columns(card))
        if column.measure
    ]


def _dot(name: str, column: ShownColumn, place: int) -> PanelDot:
    figure, cell = column.figures[place], column.cells[place]
    if not (figure and (measure := measure_in(column, cell))):
        return PanelDot(name=name, value=None, ci=None, label="", is_hollow=False)
    if measure != column.measure:
        return PanelDot(name=name, value=None, ci=None, label="another measure: see the table", is_hollow=False)
    tags = [CAUTIONS[key].tag for key in cell["cautions"]] if cell else []
    label = ", ".join([measure.show(figure["value"]), f"n = {figure['n']:,}", *tags])
    return PanelDot(name=name, value=figure["value"], ci=figure["ci"], label=label, is_hollow=bool(tags))
