"""A scorecard as the template reports/card.html shows it: in a report, or on a member's page with its links."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from django.urls import reverse

from annotations.models import Dataset, Study, System
from annotations.reports.scorecard.card import Scored
from annotations.reports.scorecard.records import (
    CAUTIONS,
    COLUMNS,
    EASIER,
    FACTS_KEPT,
    READERS_COLUMNS,
    UNDERSTOOD,
    Candidate,
    Cell,
    Figure,
    Finding,
    Measure,
    in_points,
)
from annotations.reports.scorecard.reviews import RUBRIC_OF
from annotations.reports.scorecard.showing import (
    ShownColumn,
    automatic_columns,
    legend,
    measure_in,
    missing_note,
    named_rows,
    people_columns,
)
from annotations.review.queries.key_facts import key_facts_of
from annotations.studies.follow_ups import is_extendable

_DESIGN_FOR = {EASIER: Study.Design.GAIN, UNDERSTOOD: Study.Design.COMPREHENSION}
_START = {EASIER: "Ask readers", UNDERSTOOD: "Test readers"}


class Link(NamedTuple):
    """Some words, with the address that they lead to if the reader may go there."""

    text: str
    address: str = ""


_NOT_MEASURED = Link("Not measured")


class Bar(TypedDict):
    """The places of a figure, of its interval's ends and of any mark, in percent of a cell's width."""

    x: str
    ends: list[str]
    mark: str | None


class PageCell(TypedDict, total=False):
    heading: str
    measure: str
    figure: Link
    interval: str
    n: str
    bar: Bar
    remarks: list[str]
    tags: list[str]
    instead: Link
    """What stands in an empty Cell."""


class PageTable(TypedDict):
    columns: list[ShownColumn]
    rows: list[tuple[str, list[PageCell]]]
    notes: list[str]


class PageSource(TypedDict):
    """A source that fills some columns, or that could lead them instead."""

    name: Link
    columns: str
    progress: str
    id: int
    setting: str
    """The name of the Setting that takes its id, to make it lead."""


class CardPage(TypedDict):
    simulated: bool
    people: PageTable
    automatic: PageTable
    missing: str
    trade_offs: list[Finding]
    findings: list[Finding]
    sources: list[PageSource]
    other_sources: list[PageSource]


def card_page(scored: Scored, *, linked: bool = False, may_start: bool = False) -> CardPage:
    """Return a scorecard ready to show.

    It is `linked` for a member, and `may_start` says whether that member can set up Studies and reviews.
    """
    card = scored.card
    people, automatic = people_columns(card), automatic_columns(card)
    tables = [_table(scored, columns, linked=linked, may_start=may_start) for columns in (people, automatic)]
    answered = {each.key: each for own in scored.candidates.values() for each in own if each.source["answers"]}
    unused = [each for key, each in answered.items() if key not in card["leading"].values()]
    return CardPage(
        simulated=card["simulated"],
        people=tables[0],
        automatic=tables[1],
        missing=missing_note(card),
        trade_offs=[each for each in card["findings"] if each["trade_off"]],
        findings=[each for each in card["findings"] if not each["trade_off"]] if card["sources"] else [],
        sources=[_source(scored, each, linked=linked) for each in scored.used],
        other_sources=[_source(scored, each, linked=True) for each in unused] if linked else [],
    )


def _table(scored: Scored, columns: list[ShownColumn], *, linked: bool, may_start: bool) -> PageTable:
    used, rows = {each.key: each for each in scored.used}, []
    systems = {each.name: each for each in scored.systems}
    for place, (name, row) in enumerate(named_rows(scored.card)):
        system, cells = None if row is scored.card["original"] else systems[name], []
        for column in columns:
            figure, cell = column.figures[place], column.cells[place]
            shown = PageCell(heading=column.heading)
            if figure and (measure := measure_in(column, cell)):
                address = address_of(used[cell["source"]], name) if cell and linked else ""
                shown |= _filled(column, measure, figure, cell, address)
            elif system and column.key in COLUMNS:
                shown["instead"] = _way_to_fill(scored, column.key, system, may_start) if linked else _NOT_MEASURED
            cells.append(shown)
        if system or any("figure" in each for each in cells):
            rows.append((name, cells))
    cautions = dict.fromkeys(key for column in columns for cell in column.cells if cell for key in cell["cautions"])
    notes = [f"“{CAUTIONS[key].tag.capitalize()}”: {CAUTIONS[key].explanation}" for key in cautions]
    return PageTable(columns=columns, rows=rows, notes=[*notes, *legend(columns)])


def _filled(column: ShownColumn, measure: Measure, figure: Figure, cell: Cell | None, address: str) -> PageCell:
    shown = PageCell(
        figure=Link(measure.show(figure["value"]), address),
        interval=measure.interval(figure["ci"]) if figure["ci"] else "no interval",
        n=f"{figure['n']:,}",
    )
    if cell is None:
        return shown
    shown["tags"] = [CAUTIONS[key].tag for key in cell["cautions"]]
    if measure == column.measure:
        shown["bar"], shown["measure"] = _bar(column, measure, figure), measure.label
    else:
        shown["remarks"] = [measure.label]
    if measure.is_share and (difference := cell["against_original"]):
        shown["remarks"] = [f"{in_points(difference)} against the original"]
        # The interval is not corrected for the number of tests, so by itself it can seem to settle the question.
        if (ci := difference["ci"]) and not ci[0] <= 0 <= ci[1] and not difference["established"]:
            shown["remarks"].append("not established after correcting for several tests")
    return shown


def _bar(column: ShownColumn, measure: Measure, figure: Figure) -> Bar:
    """Return where a figure lies on an axis that its column's figures of the same Measure share."""
    alike = [each for each in column.cells if each and measure_in(column, each) == measure]
    values = [*measure.span, *(end for each in alike for end in each["ci"] or [each["value"]])]
    low, width = min(values), max(values) - min(values) or 1

    def x(value: float) -> str:
        return f"{4 + 92 * (value - low) / width:.1f}%"

    mark = None if measure.mark is None else x(measure.mark)
    return Bar(x=x(figure["value"]), ends=[x(end) for end in figure["ci"] or ()], mark=mark)


def address_of(candidate: Candidate, system: str = "") -> str:
    """Return the page of a Study, or that of a Queue or of one System's Items in it."""
    if isinstance(candidate.row, Study):
        return reverse("study", args=[candidate.row.pk])
    if system:
        return reverse("queue-items", args=[candidate.row.pk], query={"system": system, "reviews": 1})
    return reverse("queue", args=[candidate.row.pk])


def _way_to_fill(scored: Scored, column: str, system: System, may_start: bool) -> Link:
    """Return the Study or review that will fill an empty Cell or, if there is none yet, the form that sets one up."""
    if column not in READERS_COLUMNS and _changed_nothing(scored, system):
        return Link("Changed nothing")
    candidates = scored.candidates[column]
    if coming := next(
        (each for each in candidates if system.name in each.systems and not each.source["finished"]), None
    ):
        is_draft = isinstance(coming.row, Study) and coming.row.state == Study.State.DRAFT
        return Link("Open the draft" if is_draft else "Awaits answers", address_of(coming))
    if not may_start or scored.card["simulated"]:
        return _NOT_MEASURED
    if column == FACTS_KEPT and not key_facts_of(scored.dataset).filter(accepted=True).exists():
        return Link("Add key facts", reverse("key-facts", args=[scored.dataset.pk]))
    leading = next((each for each in candidates if each.key == scored.card["leading"].get(column)), None)
    if leading and isinstance(leading.row, Study) and system.name not in leading.systems and is_extendable(leading.row):
        query = {"systems": system.name}
        return Link("Add it to the study", reverse("study", args=[leading.row.pk], query=query, fragment="add-system"))
    return new_source(scored.dataset, column, _systems_to_ask_about(scored.systems, system, leading))


def _changed_nothing(scored: Scored, system: System) -> bool:
    return (system.scores or {}).get("unchanged") == scored.dataset.size


def _systems_to_ask_about(systems: Sequence[System], wanted: System, leading: Candidate | None) -> list[str]:
    """Return the Systems for a new source. They include those of the leading one, so that all are comparable."""
    usual = {each.name for each in systems if each.kind != System.Kind.REFERENCE and each.run_on is None}
    return [each.name for each in systems if each == wanted or each.name in (leading.systems if leading else usual)]


def new_source(dataset: Dataset, column: str, systems: list[str]) -> Link:
    """Return the form that sets up a Study or review for a column, filled in with these Systems or its usual ones."""
    if column in READERS_COLUMNS:
        query = {"design": _DESIGN_FOR[column], "systems": systems}
        return Link(_START[column], reverse("new-study", args=[dataset.pk], query=query, fragment="settings"))
    query = {"rubric": RUBRIC_OF[column], "systems": systems}
    return Link("Ask experts", reverse("new-sample", args=[dataset.pk], query=query))


def _source(scored: Scored, candidate: Candidate, *, linked: bool) -> PageSource:
    source = candidate.source
    columns = [key for key, own in scored.candidates.items() if candidate.key in (each.key for each in own)]
    is_study = source["kind"] == "study"
    return PageSource(
        name=Link(source["name"], address_of(candidate) if linked else ""),
        columns=", ".join(COLUMNS[key] for key in columns),
        progress=f"{source['answers']:,} of {source['planned']:,} {'answers' if is_study else 'items'}"
        + ("" if source["finished"] else ", unfinished"),
        id=source["id"],
        setting=columns[0] if is_study else "review",
    )
