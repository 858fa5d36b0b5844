"""A Study's Pairs and counted judgements as the arrays that the statistics take."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Case, QuerySet, Value, When

from annotations.models import Choice, Seat, Study, System, Worker
from annotations.studies.designs import design_of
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
    rounds: Array
    """The round of each vote, from 0."""

    @cached_property
    def workers(self) -> list[Any]:
        """For each of `worker_ids`, a row with the Worker's `route` and whether they are `verified`."""
        rows = Worker.objects.filter(pk__range=self.worker_span).values_list("id", "route", "verified", named=True)
        by_id = {row.id: row for row in rows}
        return [by_id[pk] for pk in self.worker_ids.tolist()]

    @property
    def worker_span(self) -> tuple[int, int]:
        """The lowest and the highest of `worker_ids`, between which a query finds the Workers.

        A list of ids can be too long for SQL, and a subquery would read every Seat again.
        """
        return (int(self.worker_ids[0]), int(self.worker_ids[-1])) if len(self.worker_ids) else (0, 0)


def counted_seats(study: Study) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.FILLED)


def tie_numbers(ties: int, times: float) -> list[range]:
    """Return for each of a ranking's ties the numbers of the answers that stand for it, `times` of them on average."""
    return [range(round(place * times), round((place + 1) * times)) for place in range(ties)]


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError("The study is a draft, so it has no results yet. Open it first.")


def evaluate(study: Study) -> Numbered:
    """Return the judgements that count in an opened Study just now."""
    require_opened(study)
    systems = list(study.systems.all())
    ids, positions, texts, documents = zip(*study_sentences(study, "pk", "position", "text", "document"), strict=True)
    originals = numbered(map(canonical, texts))
    pair_ids, pairs = _pairs(study, systems, list(ids))
    answers = _integers(
        counted_seats(study).values_list(
            "study_pair", "worker", *answer_columns("judgement__"), "judgement__assignment__study", "position"
        ),
        columns=6,
    )
    answers = answers[np.lexsort((answers[:, 1], answers[:, 0]))]  # As `as_votes` orders them.
    worker_ids = np.unique(answers[:, 1])
    is_duel = design_of(study).has_baseline
    candidates = systems[1:] if is_duel else systems  # Head to head, the first System is the baseline.
    stopped = {each.name: study.stopped[str(each.pk)] for each in systems if str(each.pk) in study.stopped}
    evaluation = Evaluation(
        systems={each.name: pairs[each.pk] for each in candidates},
        originals=originals,
        votes=as_votes(
            np.searchsorted(pair_ids, answers[:, 0]), np.searchsorted(worker_ids, answers[:, 1]), *answers.T[2:4]
        ),
        judges=study.judges,
        baseline=systems[0].name if is_duel else None,
        stopped=stopped if design_of(study).runs_in_rounds else None,
        documents=document_numbers(originals.tolist(), documents),
        word=study.finding_word,
    )
    rounds = answers[:, 5] // max(study.pair_count, 1)
    if study.has_unchecked_drops:
        unsupported = unsupported_drops(evaluation, rounds)
        evaluation = replace(evaluation, stopped={name: stopped[name] for name in stopped if name not in unsupported})
    sources, counts = np.unique(answers[:, 4], return_counts=True)
    return Numbered(
        evaluation,
        systems,
        list(positions),
        pair_ids,
        worker_ids,
        dict(zip(sources.tolist(), counts.tolist(), strict=True)),
        rounds,
    )


def _integers(rows: QuerySet, columns: int) -> Array:
    # Straight from the cursor: Django would pass each of a million values through a converter.
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return np.fromiter(chain.from_iterable(cursor.cursor), dtype=int).reshape(-1, columns)


def _pairs(study: Study, systems: list[System], sentence_ids: list[int]) -> tuple[Array, dict[int, Array]]:
    """Return the ids of the StudyPairs, and by System id the number of each Sentence's."""
    system, sentence, pair = _integers(study.changes.values_list("system", "sentence", "study_pair"), columns=3).T
    pair_ids, number = np.unique(pair, return_inverse=True)
    by_id = np.argsort(sentence_ids)
    position = by_id[np.searchsorted(sentence_ids, sentence, sorter=by_id)]
    pairs = {each.pk: np.full(len(sentence_ids), UNCHANGED) for each in systems}
    for pk, own in pairs.items():
        own[position[system == pk]] = number[system == pk]
    return pair_ids, pairs


def answer_columns(judgement: str = "") -> tuple[Case, Case]:
    """Return a Judgement's verdict and the original's side, as numbers. `judgement` is the path to it."""

    def when(number: int, **conditions: object) -> When:
        return When(**{f"{judgement}{name}": value for name, value in conditions.items()}, then=Value(number))

    verdicts = (
        when(VERDICTS.index(Choice.verdict(choice, at_a)), choice=choice, assignment__original_at_a=at_a)
        for choice, at_a in product(Choice.values, (True, False))
    )
    sides = when(UNKNOWN_SIDE, assignment__side_known=False), when(0, assignment__original_at_a=True)
    return Case(*verdicts), Case(*sides, default=Value(1))


def as_votes(pair: Array, worker: Array, verdict: Array, side: Array) -> Votes:
    """Return the votes sorted by Pair and Worker, since the database's order could change a sum's last digits."""
    return Votes(pair, worker, verdict, side)[np.lexsort((worker, pair))]
