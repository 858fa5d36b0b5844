"""Reading a stored Study's counted answers (Seat → Judgement → Showing) as the records that the library analyses."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, reduce
from operator import add, attrgetter, methodcaller
from typing import Any, NamedTuple, TypedDict

import numpy as np

from annotations.core.arrays import Json, Seconds, SecondsBetween, columns_of
from annotations.models import Choice, Study
from annotations.models.tokens import UNNAMED
from annotations.results.designs.base import AskedQuestion, Asking, Figures, Records
from annotations.results.designs.families import figures_of
from annotations.results.designs.shows import Shows, Targets, TextQuestion, shows_of
from annotations.studies.designs import design_of
from annotations.studies.evaluation import (
    ANSWERS,
    all_seats,
    by_pair_and_worker,
    counted_columns,
    counts_by_id,
    require_opened,
    tie_numbers,
    worker_rows,
)
from annotations.studies.questions import NOT_SAID, Kind, Question, scale_ends
from annotations.studies.remembered import copy_unless_same, once_per_study
from simplifier.metrics.columns import Column
from simplifier.metrics.designs.answers import ComparisonAnswer, ComprehensionAnswer, RatingAnswer
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.evaluation import Array, renumbered

_WINNERS = {"F": "a", "S": "b", "E": "same", "N": "neither"}
"""The winner that each verdict names, with the rival as system A."""
_TURNED_WINNERS = _WINNERS | {"F": "b", "S": "a"}
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2

WorkerGroups = Mapping[str, Sequence[str]]
"""For each way to group the Workers, the group of each of `Counted.worker_ids`."""
_Groups = Sequence[Mapping[str, str]]
"""For each of `Counted.workers`, their group in each way to group them."""


class Readings(NamedTuple):
    """The counted Judgements as arrays, in the order of their Pairs and then of their Workers."""

    pair: Array
    """The place in `Shows.pair_ids`."""
    worker: Array
    """The place in `Counted.workers`."""
    code: Array
    """What `answer_code` gives."""
    answers: Column
    seconds: Array
    """What `reading_seconds` gives, or NaN, in a comprehension test alone."""


class Reader(NamedTuple):
    id: int
    pseudonym: str
    route: str
    verified: bool


class Comment(TypedDict):
    """One answer in free text."""

    question: str
    item: str
    system: str
    text: str


@dataclass(frozen=True)
class Counted:
    """The answers that count in a Study just now, and what each counts for."""

    study: Study
    shows: Shows
    readings: Readings
    workers: list[Reader]
    """In the order of their ids."""
    sources: dict[int, int]
    """By the id of the Study that collected them, the number of counted judgements."""
    seats: Array
    """How many Seats each Pair has."""
    judgement_ids: Array
    """The ids of the counted Judgements, in no order."""

    @property
    def worker_ids(self) -> list[int]:
        return [each.id for each in self.workers]

    def counts_by_worker(self) -> Iterator[tuple[Reader, int]]:
        return zip(self.workers, np.bincount(self.readings.worker).tolist(), strict=True)

    def figures(self, groups: WorkerGroups | None = None) -> Figures:
        """Return the analysis of the `records`. It is computed again whenever anything in those has changed."""
        inputs = self.readings, self.workers, self.seats, groups, shows_keys(self.study), _asking(self.study)
        name = figures_of, bool(groups)
        return copy_unless_same(self.study, name, inputs, lambda: figures_of(self.records(groups)))

    def records(self, groups: WorkerGroups | None = None) -> Records:
        """Return the answers by Family, each with its Worker's group in every grouping of `groups`."""
        asking = _asking(self.study)
        own = [{by: each[n] for by, each in (groups or {}).items()} for n in range(len(self.workers))]
        rated = [each for each in self.study.questions if each["kind"] not in (Kind.COMPARISON, Kind.TEXT)]
        compared = [name for name, each in asking["questions"].items() if each["is_comparison"]]
        answers: dict[str, Callable[[], Sequence[Any]]] = {
            "comparisons": lambda: reduce(add, self._comparisons(asking["choice"], compared, own)),
            "comprehension": lambda: self._comprehension(own),
            "ratings": lambda: reduce(add, (self._ratings(question, own) for question in rated)),
        }
        return Records(asking, {name: answers[name]() for name in families_of(self.study)})

    def comments(self) -> list[Comment]:
        """Return the answers in free text, by Question."""
        return [
            Comment(question=question["name"], item=item, system=system, text=text)
            for question in self.study.questions
            if question["kind"] == Kind.TEXT
            for _, targets, rows, texts in [self._about_systems(question)]
            for item, system, text in zip(targets.item[rows], targets.system[rows], texts, strict=True)
        ]

    @cached_property
    def _names(self) -> list[str | None]:
        """What the records call each Worker."""
        is_named = self.study.has_worker_ids
        return [
            each.pseudonym if is_named and not each.pseudonym.startswith(UNNAMED) else None for each in self.workers
        ]

    def _about(self, readings: Array, targets: Targets, rows: Array, groups: _Groups) -> dict[str, Column]:
        """Return the columns that every kind of answer has."""
        worker = self.readings.worker[readings].astype(np.int32)
        about = {"item": targets.item[rows], "document": targets.document[rows]}
        return about | {"worker": Column(worker, self._names), "groups": Column(worker, groups)}

    def _comparisons(
        self, choice: str | None, names: Sequence[str], groups: _Groups
    ) -> Iterator[AnswerColumns[ComparisonAnswer]]:
        found, targets = self.readings, self.shows.compared
        verdicts = {name: found.answers.map(methodcaller("get", name)) for name in names}
        if choice is not None:
            chosen = [each.choice and Choice.verdict(each.choice, each.original_at_a) for each in ANSWERS]
            verdicts = {choice: Column(found.code, chosen), **verdicts}
        # Agreement by chance depends on the sides, so an imported answer keeps those that its file had.
        turns = np.array([bool(self.study.imported_digest) and not each.original_at_a for each in ANSWERS])
        for question, given in verdicts.items():
            answered = np.flatnonzero(given.where(bool))
            places, rows = targets.of_pairs(found.pair[answered])
            readings = answered[places]
            is_turned, verdict = turns[found.code[readings]], given[readings]
            system, rival = targets.system[rows], targets.rival[rows]
            columns = {
                "system_a": _either(is_turned, system, rival),
                "system_b": _either(is_turned, rival, system),
                "winner": _either(is_turned, verdict.map(_TURNED_WINNERS.get), verdict.map(_WINNERS.get)),
                "question": Column.repeating(question, len(rows)),
            }
            yield AnswerColumns(ComparisonAnswer, self._about(readings, targets, rows, groups) | columns)
            yield self._ties(question, Column(found.worker[answered], groups))

    def _ties(self, question: str, groups: Column) -> AnswerColumns[ComparisonAnswer]:
        """Return the ties of identical Outputs. `groups` has those of the Worker for each answer to the question.

        A tie counts as often as the mean Pair has been answered, so `judges` times in the end. Counting it in full
        from the start would pull early results together. Ties are dealt out to the groups in proportion too.
        """
        pairs, ties = np.count_nonzero(self.seats), self.shows.ties
        times = len(groups) / pairs if pairs else self.study.judges
        _, ranks = groups.map(lambda each: tuple(each.values())).sorted()
        in_order = groups[np.argsort(ranks)] if len(groups) else Column.repeating({}, 1)
        counts = np.array([len(each) for each in tie_numbers(len(ties.item), times)], dtype=int)
        rows = np.repeat(np.arange(len(ties.item)), counts)
        columns = {
            "item": ties.item[rows],
            "document": ties.document[rows],
            # Multiples of the golden ratio fall evenly between 0 and 1 over any stretch of numbers.
            "groups": in_order[(np.arange(len(rows)) * _GOLDEN_RATIO % 1 * len(in_order)).astype(int)],
            "system_a": ties.rival[rows],
            "system_b": ties.system[rows],
            "winner": Column.repeating("same", len(rows)),
            "question": Column.repeating(question, len(rows)),
        }
        return AnswerColumns(ComparisonAnswer, columns)

    def _about_systems(self, question: Question) -> tuple[Array, Targets, Array, Column]:
        """Return the answers to a Question, once for each system that they are about.

        Each has the place of its reading, the number of its row in the targets, and its value.
        """
        stored = self.readings.answers.map(methodcaller("get", question["name"]))
        is_of_each = any(isinstance(each, list) for each in stored.values)
        targets = self.shows.about_each_text if is_of_each else self.shows.about_the_page
        readings, rows = targets.of_pairs(self.readings.pair)
        two_each = [value for each in stored.values for value in (each if isinstance(each, list) else [each, each])]
        values = Column(2 * stored.places[readings] + targets.text[rows], two_each)
        is_given = values.where(lambda value: value is not None)
        return readings[is_given], targets, rows[is_given], values[is_given]

    def _ratings(self, question: Question, groups: _Groups) -> AnswerColumns[RatingAnswer]:
        is_choice = question["kind"] == Kind.CHOICE
        readings, targets, rows, values = self._about_systems(question)
        columns = {
            "system": targets.system[rows],
            "question": Column.repeating(question["name"], len(rows)),
            "rating": values.map(question["options"].__getitem__) if is_choice else values,
            "scale_ends": Column.repeating(None if is_choice else tuple(scale_ends(question)), len(rows)),
        }
        return AnswerColumns(RatingAnswer, self._about(readings, targets, rows, groups) | columns)

    def _comprehension(self, groups: _Groups) -> AnswerColumns[ComprehensionAnswer]:
        found, (targets, asked) = self.readings, self.shows.asked
        readings, rows = targets.of_pairs(found.pair)
        # Few combinations of a Question and a page's answers are different, so each is marked only once.
        pages, count = found.answers.places[readings].astype(int), max(len(asked.values), 1)
        combinations, places = renumbered(pages * count + asked.places[rows])
        marks = [
            _marked(self.study, asked.values[each % count], found.answers.values[each // count])
            for each in combinations.tolist()
        ]
        marked = Column(places.astype(np.int32), marks)
        is_given = marked.where(lambda mark: mark is not None)
        readings, rows, marked = readings[is_given], rows[is_given], marked[is_given]
        is_timed = asked.where(attrgetter("has_text"))[rows] & ~np.isnan(found.seconds)[readings]
        columns = {
            "system": targets.system[rows],
            "question": asked.map(lambda each: each.question["name"])[rows],
            "wording": asked.map(lambda each: each.question["text"])[rows],
            "correct": marked.map(attrgetter("correct")),
            "unanswerable": marked.map(attrgetter("unanswerable")),
            "seconds": Column(np.where(is_timed, readings + 1, 0).astype(np.int32), [None, *found.seconds.tolist()]),
        }
        return AnswerColumns(ComprehensionAnswer, self._about(readings, targets, rows, groups) | columns)


class _Mark(NamedTuple):
    correct: bool
    unanswerable: bool | None


def _marked(study: Study, asked: TextQuestion, answers: Mapping[str, Any]) -> _Mark | None:
    """Return how a page's answers do on one of its Questions, or None if they leave it out."""
    question = asked.question
    if (given := answers.get(question["name"])) is None:
        return None
    is_offered = asked.has_text and question.get("offers_not_said", True)
    return _Mark(given == question["key"], is_unanswerable(study, question, given) if is_offered else None)


def _either(is_first: Array, first: Column, second: Column) -> Column:
    """Return the Column that has the value of `first` where the mask is true, and otherwise that of `second`."""
    return (first + second)[np.arange(len(first)) + len(first) * ~is_first]


def shows_keys(study: Study) -> bool:
    """Return whether results may tell which option is right. They may not while the Study can still take readers."""
    return study.state == Study.State.CLOSED


def is_unanswerable(study: Study, question: Question, given: int) -> bool:
    """Return whether an answer counts as "The text doesn't say". While keys are secret, a right one is only right."""
    return given == NOT_SAID and (shows_keys(study) or question["key"] != NOT_SAID)


def reading_seconds(seconds: float | None, shown_at: datetime, read_at: datetime | None) -> float | None:
    """Return how long a text was read: until it was put away with a closed book, and otherwise until the answer."""
    return (read_at - shown_at).total_seconds() if read_at else seconds


def read_counted(study: Study) -> Counted:
    """Return the answers that count in an opened Study just now."""
    require_opened(study)
    shows = shows_of(study)
    more: dict[str, Any] = {"answers": Json("judgement__answers")} if study.questions or shows.questions else {}
    if design_of(study).has_text_questions:
        more["seconds"] = Seconds("judgement__seconds")
        more["until_put_away"] = SecondsBetween("judgement__assignment__created_at", "judgement__assignment__read_at")
    ids, pair, worker, code, source, *others = counted_columns(study, *more.values())
    worker_ids, worker = renumbered(worker)
    order = by_pair_and_worker(pair, worker)
    given = {name: each[order] for name, each in zip(more, others, strict=True)}
    seconds = given.get("seconds", np.zeros(0))
    if "until_put_away" in given:
        seconds = np.where(np.isnan(given["until_put_away"]), seconds, given["until_put_away"])
    answers = given.get("answers", Column.repeating({}, len(ids)))
    readings = Readings(np.searchsorted(shows.pair_ids, pair[order]), worker[order], code[order], answers, seconds)
    workers = [Reader(*row) for row in worker_rows(worker_ids, *Reader._fields)]
    # Only a search adds or drops Seats after its Study has opened.
    seats = _seat_counts(study) if design_of(study).runs_in_rounds else once_per_study(_seat_counts)(study)
    return Counted(study, shows, readings, workers, counts_by_id(source), seats, ids)


def _seat_counts(study: Study) -> Array:
    """Return how many Seats each of `Shows.pair_ids` has."""
    pair_ids, (seated,) = shows_of(study).pair_ids, columns_of(all_seats(study), "study_pair")
    return np.bincount(np.searchsorted(pair_ids, seated), minlength=len(pair_ids))


def families_of(study: Study) -> list[str]:
    """Return the names of the Families of answers that a Study collects."""
    design, kinds = design_of(study), {each["kind"] for each in study.questions}
    collected = {
        "comparisons": (design.compares and not design.reports_gain) or Kind.COMPARISON in kinds,
        "comprehension": design.has_text_questions,
        "ratings": bool(kinds - {Kind.COMPARISON, Kind.TEXT}),
    }
    return [name for name, is_collected in collected.items() if is_collected]


def _asking(study: Study) -> Asking:
    design, is_known = design_of(study), study.is_question_known
    question = " ".join(study.question.split()) if is_known else ""
    return Asking(
        choice=question if design.compares and not design.reports_gain else None,
        word=study.comparative or (study.finding_word if is_known and not study.has_own_question else ""),
        questions={
            each["name"]: AskedQuestion(
                text=each["text"],
                is_comparison=each["kind"] == Kind.COMPARISON,
                options=each["options"] if each["kind"] == Kind.CHOICE else [],
            )
            for each in study.questions
        },
    )
