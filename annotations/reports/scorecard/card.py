"""Putting a Dataset's scorecard together: choosing the source of each Cell, and adding the automatic metrics.

A Cell never pools two sources. One source leads each column, and another fills only the Cells that it leaves empty.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from annotations.datasets.fact_checks import flagged_share
from annotations.models import Dataset, Study, System
from annotations.models.datasets import StoredScores
from annotations.models.review import Queue
from annotations.reports.scorecard.findings import findings
from annotations.reports.scorecard.records import (
    COLUMNS,
    EASIER,
    READERS_COLUMNS,
    UNDERSTOOD,
    Candidate,
    Cell,
    Figure,
    Reading,
    Row,
    Scorecard,
)
from annotations.reports.scorecard.reviews import ReviewReader, review_candidates
from annotations.reports.scorecard.studies import column_of, read_study, study_candidates
from simplifier.errors import InputError
from simplifier.metrics.proportion import wilson_interval

_AGAINST_REFERENCES, _READABILITY = ("sari", "bleu"), ("flesch_kincaid", "inflesz")


@dataclass(frozen=True)
class Scored:
    """A scorecard with the stored rows behind it, which its page and its files need."""

    card: Scorecard
    dataset: Dataset
    systems: list[System]
    candidates: dict[str, list[Candidate]]
    """All that could fill each column, the preferred first."""
    reviews: ReviewReader

    @cached_property
    def used(self) -> list[Candidate]:
        """The Candidates that fill a Cell, in the order of the columns."""
        by_key = {each.key: each for own in self.candidates.values() for each in own}
        return [by_key[key] for key in self.card["sources"]]

    @property
    def queues(self) -> list[Queue]:
        """The Queues of expert review that fill a Cell."""
        return [each.row for each in self.used if isinstance(each.row, Queue)]


def score(
    dataset: Dataset,
    *,
    simulated: bool = False,
    easier: int | None = None,
    understood: int | None = None,
    review: int | None = None,
) -> Scored:
    """Return a Dataset's scorecard. `easier`, `understood` and `review` are the ids of sources that are to lead."""
    candidates = column_candidates(dataset, simulated=simulated)
    experts = [column for column in COLUMNS if column not in READERS_COLUMNS]
    for pk, columns in ((easier, [EASIER]), (understood, [UNDERSTOOD]), (review, experts)):
        if pk is not None and not _put_first(candidates, columns, pk):
            what = f"review {pk}" if columns is experts else f"study {pk}"
            answers = "simulated answers" if simulated else "people’s answers"
            raise InputError(f"The dataset has no {what} with {answers} for the column “{COLUMNS[columns[0]]}”.")
    return _scored(dataset, list(dataset.systems.filter(ready=True)), candidates, simulated)


def score_beside(study: Study) -> Scored:
    """Return the scorecard of a Study's own Systems, in which that Study leads any column that it can fill."""
    candidates = column_candidates(study.dataset, simulated=study.simulated)
    if column := column_of(study):
        _put_first(candidates, [column], study.pk)
    return _scored(study.dataset, list(study.systems.all()), candidates, study.simulated)


def reviews_beside(study: Study) -> Scored:
    """Return `score_beside` without the readers' columns, which take long and say nothing of the expert reviews."""
    candidates = column_candidates(study.dataset, simulated=study.simulated)
    for column in READERS_COLUMNS:
        candidates[column].clear()
    return _scored(study.dataset, list(study.systems.all()), candidates, study.simulated)


def has_simulated_answers(dataset: Dataset) -> bool:
    """Return whether a Dataset has a simulated scorecard beside that of people's answers."""
    return dataset.studies.filter(simulated=True).exists() or dataset.samples.filter(simulated=True).exists()


def column_candidates(dataset: Dataset, *, simulated: bool) -> dict[str, list[Candidate]]:
    """Return all that could fill each column, the preferred first. It computes no results, and so is quick."""
    found = [*study_candidates(dataset, simulated=simulated), *review_candidates(dataset, simulated=simulated)]
    found.sort(key=lambda each: each[1].rank)
    return {column: [candidate for own, candidate in found if own == column] for column in COLUMNS}


def _put_first(candidates: dict[str, list[Candidate]], columns: Sequence[str], pk: int) -> bool:
    """Move the source with this id to the front of these columns, and return whether any has answers from it."""

    def is_chosen(candidate: Candidate) -> bool:
        return candidate.source["id"] == pk and candidate.source["answers"] > 0

    for column in columns:
        candidates[column].sort(key=lambda each: not is_chosen(each))
    return any(is_chosen(each) for column in columns for each in candidates[column])


def _scored(dataset: Dataset, systems: list[System], candidates: dict[str, list[Candidate]], simulated: bool) -> Scored:
    names, reviews = [each.name for each in systems], ReviewReader()
    columns = {column: _filled(column, own, names, reviews) for column, own in candidates.items()}
    rows = {
        system.name: _row({key: each.cells.get(system.name) for key, each in columns.items()}, _automatic(system))
        for system in systems
    }
    sources = {each.key: each.source for own in candidates.values() for each in own}
    cells = [(column, cell) for column, each in columns.items() for cell in each.cells.values()]
    card = Scorecard(
        dataset=dataset.pk,
        name=dataset.name,
        simulated=simulated,
        systems=rows,
        original=_row({key: each.original for key, each in columns.items()}, _of_originals(dataset)),
        missing={system.name: count for system in systems if (count := _missing_outputs(system))},
        sources={cell["source"]: sources[cell["source"]] for _, cell in cells},
        leading={column: cell["source"] for column, cell in cells if "other-source" not in cell["cautions"]},
        findings=findings(rows, {column: each.ahead for column, each in columns.items()}),
    )
    return Scored(card, dataset, systems, candidates, reviews)


def _filled(column: str, candidates: Sequence[Candidate], names: Collection[str], reviews: ReviewReader) -> Reading:
    """Return a column's Cells. A source is read only if it has a System whose Cell is still empty."""
    cells: dict[str, Cell] = {}
    original, ahead = None, frozenset[tuple[str, str]]()
    for candidate in candidates:
        wanted = [name for name in names if name in candidate.systems and name not in cells]
        if not (wanted and candidate.source["answers"]):
            continue
        row = candidate.row
        reading = read_study(candidate, row) if isinstance(row, Study) else reviews.read(candidate, row, column)
        found = {name: reading.cells[name] for name in wanted if name in reading.cells}
        if cells:
            for cell in found.values():
                cell["cautions"].append("other-source")
        else:
            original = reading.original
        cells |= found
        ahead |= {both for both in reading.ahead if set(both) <= found.keys()}
    return Reading(cells, original if cells else None, ahead)


def _row(cells: dict[str, Cell | None], automatic: dict[str, Figure]) -> Row:
    return cast(Row, {**cells, "automatic": automatic})


def _missing_outputs(system: System) -> int:
    """Return for how many of the texts that a System was given it has no Output."""
    given = system.dataset.size if system.run_on is None else len(system.run_on)
    return given - system.outputs.count()


def _automatic(system: System) -> dict[str, Figure]:
    """Return a System's automatic metrics, as far as they are computed and mean something."""
    if system.run_on is not None:  # The texts that it never saw would count as unchanged.
        return {}
    is_reference = system.kind == System.Kind.REFERENCE  # It would be scored against itself.
    size, keys = system.dataset.size, _READABILITY if is_reference else (*_AGAINST_REFERENCES, *_READABILITY)
    figures, flagged = dict(_metrics(cast(StoredScores, system.scores or {}), keys, size)), flagged_share(system)
    if (share := flagged["share"]) is not None:
        # The two checks flag very different shares, so their figures must not stand in one column.
        key, n = "flagged" if flagged["method"] == "full" else "flagged_provisionally", flagged["outputs"]
        figures[key] = Figure(value=share, ci=wilson_interval(share, n), n=n)
    return figures


def _of_originals(dataset: Dataset) -> dict[str, Figure]:
    return dict(
        _metrics(cast(StoredScores, dataset.copy_scores or {}), (*_AGAINST_REFERENCES, *_READABILITY), dataset.size)
    )


def _metrics(scores: StoredScores, keys: Sequence[str], size: int) -> Iterator[tuple[str, Figure]]:
    values: dict[str, Any] = dict(scores)
    for key in keys:
        if values.get(key) is not None:
            n = scores.get("scored_sentences", size) if key in _AGAINST_REFERENCES else size
            yield key, Figure(value=values[key], ci=scores.get("intervals", {}).get(key), n=n)
