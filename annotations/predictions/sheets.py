"""The tables of what a model's predictions add to people's answers, and of how far the model can be trusted.

The commands that work on files show them too, so nothing here imports Django.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from annotations.files.sheets import Column, Sheet
from simplifier.metrics.assisted.results import AssistedFigure, AssistedResults, Figure
from simplifier.metrics.assisted.trust import Trust
from simplifier.metrics.display import format_count, format_gain, format_p, format_score

Found = TypeVar("Found")

_SYSTEM, _AGAINST = Column("System"), Column("Against")
_WORTH = "Worth is how many judgements people alone would need for an interval as narrow."


def _sheet(
    by_question: Mapping[str, Found],
    key: str,
    title: str,
    columns: list[Column],
    rows: Callable[[Found], Iterable[list[object]]],
    note: str,
) -> Sheet:
    """Return a table with the `rows` of every question, whose name has a column unless it is blank."""
    has_questions = any(by_question)
    cells = [[name, *row] if has_questions else row for name, each in by_question.items() for row in rows(each)]
    return Sheet(key, title, [Column("Question"), *columns] if has_questions else columns, cells, note)


def assisted_sheets(
    by_question: Mapping[str, AssistedResults], measure: str, show: Callable[[float], str]
) -> list[Sheet]:
    """Return the tables of the assisted figures that have rows. `show` prints the `measure`."""
    figures = [
        *_with_interval("People alone", show, "95% interval"),
        *_with_interval("With the model", show, "Its 95% interval"),
    ]
    worth = [Column("Judgements", format_count), Column("Worth", format_count), Column("Weight", format_score)]
    sheets = [
        _sheet(
            by_question,
            "assisted",
            f"{measure}, with a model’s predictions",
            [_SYSTEM, *figures],
            lambda found: [[name, *_beside_people(each)] for name, each in found["systems"].items()],
            "People’s answers correct the model’s. That holds only if people judged a random part of the texts.",
        ),
        _sheet(
            by_question,
            "assisted-worth",
            "What the model adds",
            [_SYSTEM, *worth],
            lambda found: [[name, *_worth(each)] for name, each in found["systems"].items()],
            f"{_WORTH} The weight says how far the predictions count, from 0 to 1.",
        ),
        _sheet(
            by_question,
            "assisted-differences",
            "Differences, with a model’s predictions",
            [_SYSTEM, _AGAINST, *figures, Column("p (Holm)", format_p), Column("Established")],
            lambda found: [
                [each["system"], each["against"], *_beside_people(each), each["adjusted_p"], _yes(each["established"])]
                for each in found["between"]
            ],
            "Each difference has a weight of its own, so it can differ a little from the gap between the two systems.",
        ),
        _sheet(
            by_question,
            "assisted-win-rates",
            "Win rates, with a model’s predictions",
            [_SYSTEM, _AGAINST, *(each._replace(show=format_gain) for each in figures)],
            lambda found: [
                [name, other, *_beside_people(each)]
                for name, row in found["win_rates"].items()
                for other, each in row.items()
            ],
            "A tie is half a win.",
        ),
    ]
    return [each for each in sheets if each.rows]


def trust_sheets(by_question: Mapping[str, Trust]) -> list[Sheet]:
    """Return the tables that compare a model with people, as far as they have rows."""
    measures = [
        Column("Measure"),
        *_with_interval("Model", format_gain, "95% interval"),
        Column("People", format_gain),
        *_with_interval("Beyond people", format_gain, "Its 95% interval"),
    ]
    places = [
        _SYSTEM,
        Column("People’s place", format_count),
        Column("Model’s place", format_count),
        Column("People", format_gain),
        Column("Model alone", format_gain),
    ]
    sheets = [
        _sheet(
            by_question,
            "trust",
            "Can the model be trusted?",
            measures,
            _trust_rows,
            "The model and the people are measured on the same texts. A leaning is the share of choices for a kind of "
            "text less the share against it or, in ratings, how much higher that kind is rated. The model is biased "
            "where the last interval leaves out zero.",
        ),
        _sheet(
            by_question,
            "trust-ranking",
            "The systems, as people and as the model rank them",
            places,
            _ranking_rows,
            "Both are on the texts that people judged. The model’s own figures are uncorrected, and are no result.",
        ),
    ]
    return [each for each in sheets if each.rows]


def _with_interval(name: str, show: Callable[[float], str], interval: str) -> list[Column]:
    return [Column(name, show), Column(interval, show, is_interval=True)]


def _cells(figure: Figure | None) -> list[object]:
    return [figure["value"], figure["ci"]] if figure else [None, None]


def _beside_people(figure: AssistedFigure) -> list[object]:
    return [*_cells(figure["people"]), *_cells(figure)]


def _worth(figure: AssistedFigure) -> list[object]:
    return [figure["judgements"], figure["worth"], figure["weight"]]


def _yes(is_so: bool) -> str:
    return "yes" if is_so else "no"


def _trust_rows(trust: Trust) -> Iterator[list[object]]:
    for name, each in (
        ("Agreement with a person", trust["agreement"]),
        ("Leaning to the first text", trust["position"]),
        ("Leaning to the longer text", trust["length"]),
        ("Leaning to its own outputs", trust["own"]),
    ):
        if each:
            yield [name, *_cells(each["model"]), _cells(each["people"])[0], *_cells(each["beyond"])]
    if trust["consistency"]:
        yield ["Same verdict in both orders", *_cells(trust["consistency"]), None, None, None]
    if trust["ranking"]:
        yield ["Same order of systems (τ)", *_cells(trust["ranking"]["tau"]), None, None, None]


def _ranking_rows(trust: Trust) -> Iterator[list[object]]:
    systems = trust["ranking"]["systems"] if trust["ranking"] else {}
    for name, own in systems.items():
        by_people = 1 + sum(each["people"] > own["people"] for each in systems.values())
        by_model = 1 + sum(each["model"] > own["model"] for each in systems.values())
        yield [name, by_people, by_model, own["people"], own["model"]]
