"""A Study's Pairs and counted judgements as the arrays that the statistics take."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Case, Count, F, IntegerField, Max, Min, QuerySet, Value, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast
from django.db.models.lookups import In

from annotations.core.arrays import columns_of, id_span, in_stored_order
from annotations.models import Choice, Judgement, Seat, Study, System, Worker
from annotations.studies.designs import design_of
from annotations.studies.remembered import judgement_columns, once_per_study
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.metrics.evaluation import (
    UNCHANGED,
    UNKNOWN_SIDE,
    VERDICTS,
    Array,
    Evaluation,
    Votes,
    document_numbers,
    numbered,
    renumbered,
    side_number,
)
from simplifier.metrics.search import unsupported_drops
from simplifier.text import canonical


@dataclass(frozen=True)
class Numbered:
    """An Evaluation, and the ids behind its numbers."""

    evaluation: Evaluation
    systems: list[System]
    positions: list[int]
    """The position of each of the Study's Sentences in its Dataset."""
    pair_ids: Array
    worker_ids: Array
    sources: dict[int, int]
    """By the id of the Study that collected them, the number of counted judgements."""
    judgement_ids: Array
    """The ids of the counted Judgements, in no order."""
    rounds: Array
    """In a search, the round of each vote, from 0. It is empty in other designs."""

    @cached_property
    def workers(self) -> list[Any]:
        """For each of `worker_ids`, a row with the Worker's `route` and whether they are `verified`."""
        return worker_rows(self.worker_ids, "id", "route", "verified")


def worker_rows(ids: Array, *fields: str) -> list[Any]:
    """Return a row with these fields, of which one is `id`, for each Worker. Their `ids` ascend."""
    # A list of ids can be too long for SQL, and a subquery would read every Seat again.
    span = (int(ids[0]), int(ids[-1])) if len(ids) else (0, 0)
    by_id = {row.id: row for row in Worker.objects.filter(pk__range=span).values_list(*fields, named=True)}
    return [by_id[pk] for pk in ids.tolist()]


def counts_by_id(ids: Array) -> dict[int, int]:
    """Return how often each id occurs."""
    different, places = renumbered(ids)
    return dict(zip(different.tolist(), np.bincount(places).tolist(), strict=True))


def counted_seats(study: Study) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.FILLED)


def tie_numbers(ties: int, times: float) -> list[range]:
    """Return for each of a ranking's ties the numbers of the answers that stand for it, `times` of them on average."""
    return [range(round(place * times), round((place + 1) * times)) for place in range(ties)]


def all_seats(study: Study) -> QuerySet[Seat]:
    """Return a Study's Seats in a form that is quick to read whole, and slow to search."""
    # Only a search adds Seats after its Study has opened.
    span = id_span(Seat, study.pk) if design_of(study).runs_in_rounds else _seat_span(study)
    return Seat.objects.filter(in_stored_order(span, study.pk))


@once_per_study
def _seat_span(study: Study) -> tuple[int, int]:
    return id_span(Seat, study.pk)


def all_counted_seats(study: Study) -> QuerySet[Seat]:
    """Return those of `all_seats` that count."""
    return all_seats(study).filter(judgement__isnull=False)


def standing_judgements(study: Study) -> QuerySet[Judgement]:
    """Return all that a Study has collected, counted or not, in a form in which one index gives ids and Workers."""
    # A condition for the Project, which the Study's Pairs have, would send SQLite from that index to every row.
    first, last, count = _pair_span(study)
    rows = Judgement._base_manager.filter(study_pair__id__range=(first, last), superseded=False)
    if count == last - first + 1:
        return rows
    # Another Study's Pairs can lie between. Adding 0 has SQLite still read one stretch of the index.
    return rows.filter(In(F("study_pair") + 0, study.pairs.values("pk").query))


@once_per_study
def _pair_span(study: Study) -> tuple[int, int, int]:
    """Return the lowest and the highest id of a Study's Pairs, and their number."""
    span = study.pairs.aggregate(first=Min("pk"), last=Max("pk"), count=Count("pk"))
    return span["first"] or 0, span["last"] or 0, span["count"]


def counted_columns(study: Study, *more: Any) -> list[Any]:
    """Return the counted Judgements' ids, StudyPairs, Workers, answer codes and Studies, and any `more` columns."""
    return judgement_columns(study, all_counted_seats(study), "judgement", *_counted_fields(), *more)


def _counted_fields() -> tuple[Any, ...]:
    return "study_pair", "worker", answer_code("judgement__"), "judgement__assignment__study"


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError("The study is a draft, so it has no results yet. Open it first.")


def evaluate(study: Study) -> Numbered:
    """Return the judgements that count in an opened Study just now."""
    require_opened(study)
    systems, layout = list(study.systems.all()), _layout(study)
    is_search = design_of(study).runs_in_rounds
    if is_search:  # A Judgement can move to a Seat of another round, so its position can't be remembered.
        seats = all_counted_seats(study)
        ids, pair, worker, code, source, position = columns_of(seats, "judgement", *_counted_fields(), "position")
    else:
        ids, pair, worker, code, source = counted_columns(study)
    worker_ids, worker = renumbered(worker)
    order = by_pair_and_worker(pair, worker)
    is_duel = design_of(study).has_baseline
    candidates = systems[1:] if is_duel else systems  # Head to head, the first System is the baseline.
    stopped = {each.name: study.stopped[str(each.pk)] for each in systems if str(each.pk) in study.stopped}
    evaluation = Evaluation(
        systems={each.name: layout.pairs[each.pk] for each in candidates},
        originals=layout.originals,
        votes=Votes(np.searchsorted(layout.pair_ids, pair[order]), worker[order], *verdicts_and_sides(code[order])),
        judges=study.judges,
        baseline=systems[0].name if is_duel else None,
        stopped=stopped if is_search else None,
        documents=layout.documents,
        word=study.finding_word,
    )
    rounds = position[order] // max(study.pair_count, 1) if is_search else np.zeros(0, dtype=int)
    if study.has_unchecked_drops:
        unsupported = unsupported_drops(evaluation, rounds)
        evaluation = replace(evaluation, stopped={name: stopped[name] for name in stopped if name not in unsupported})
    sources = counts_by_id(source)
    return Numbered(evaluation, systems, layout.positions, layout.pair_ids, worker_ids, sources, ids, rounds)


class _Layout(NamedTuple):
    """The part of a `Numbered` that is fixed when its Study opens."""

    positions: list[int]
    originals: Array
    documents: Array | None
    pair_ids: Array
    pairs: dict[int, Array]
    """By a System's id, the number of the Pair that it made of each Sentence."""


@once_per_study
def _layout(study: Study) -> _Layout:
    ids, positions, texts, documents = zip(*study_sentences(study, "pk", "position", "text", "document"), strict=True)
    originals = numbered(map(canonical, texts))
    system, sentence, pair = columns_of(study.changes.all(), "system", "sentence", "study_pair")
    pair_ids, number = np.unique(pair, return_inverse=True)
    by_id = np.argsort(ids)
    position = by_id[np.searchsorted(ids, sentence, sorter=by_id)]
    pairs = {pk: np.full(len(ids), UNCHANGED) for pk in study.systems.values_list("pk", flat=True)}
    for pk, own in pairs.items():
        own[position[system == pk]] = number[system == pk]
    return _Layout(list(positions), originals, document_numbers(originals.tolist(), documents), pair_ids, pairs)


class CodedAnswer(NamedTuple):
    choice: str
    original_at_a: bool
    side_known: bool


ANSWERS = [CodedAnswer(*each) for each in product((*Choice.values, ""), (False, True), (False, True))]
"""What each `answer_code` stands for."""


def answer_code(judgement: str = "") -> Combinable:
    """Return a number for a Judgement's choice and sides, which `ANSWERS` explains. `judgement` is the path to it."""
    choices = (When(**{f"{judgement}choice": choice}, then=Value(4 * n)) for n, choice in enumerate(Choice.values))
    at_a, known = (Cast(f"{judgement}assignment__{name}", IntegerField()) for name in ("original_at_a", "side_known"))
    return Case(*choices, default=Value(4 * len(Choice.values))) + 2 * at_a + known


def verdicts_and_sides(codes: Array) -> tuple[Array, Array]:
    """Return the verdict and the original's side of each `answer_code`, as Votes have them."""
    verdicts = [VERDICTS.index(Choice.verdict(each.choice, each.original_at_a)) for each in ANSWERS]
    sides = [side_number("a" if each.original_at_a else "b") if each.side_known else UNKNOWN_SIDE for each in ANSWERS]
    return np.take(verdicts, codes), np.take(sides, codes)


def as_votes(pair: Array, worker: Array, verdict: Array, side: Array) -> Votes:
    """Return the votes sorted by Pair and Worker, since the database's order could change a sum's last digits."""
    return Votes(pair, worker, verdict, side)[by_pair_and_worker(pair, worker)]


def by_pair_and_worker(pair: Array, worker: Array) -> Array:
    return np.argsort(pair * (worker.max(initial=0) + 1) + worker)
