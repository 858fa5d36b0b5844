"""A Study's counted answers and a Predictor's Predictions side by side, in the form that the statistics take.

The answers are read from the Seats each time, so exclusions and withdrawals show at once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models.functions import Length

from annotations.models import Route, Study
from annotations.models.predictions import Layout
from annotations.models.tokens import UNNAMED
from annotations.predictions.population import CHOICE, is_ranking, layout_of, scales_of
from annotations.predictions.rankings import Choices
from annotations.studies.designs import design_of
from annotations.studies.evaluation import counted_seats, evaluate
from annotations.studies.questions import scale_ends
from simplifier.metrics.assisted.predicted import Predicted, means_by, predicted_gains, predicted_ratings, stretched
from simplifier.metrics.designs.answers import Prediction, RatingAnswer
from simplifier.metrics.evaluation import Array, Evaluation

Answered = Sequence[tuple[int, str, float]]
"""A Predictor's values on one Question, each with its pair and with the side on which the original stood."""


class Version(NamedTuple):
    """One system's text of one original, with their numbers in the Population."""

    item: int
    document: int | None
    system: str
    pair: int


@dataclass(frozen=True)
class People:
    """What people have answered in a Study, laid over its Population."""

    study: Study

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.study)

    @cached_property
    def pair_count(self) -> int:
        return 1 + max(max(pairs) for pairs in self.layout["systems"].values())

    def beside(
        self, question: str, answered: Answered, own_systems: Collection[str], *, with_ties: bool = True
    ) -> Predicted | None:
        """Return people's answers to a Question beside a Predictor's, or None while nobody has answered.

        `with_ties` says whether a ranking's identical Outputs count as ties, as they do in its own results.
        """
        if is_ranking(self.study):
            return self._ranking.beside(answered, own_systems, with_ties=with_ties)
        answers = _by_order(answered, self.pair_count)
        if question == CHOICE:
            evaluation, longer_by = self._choices
            return predicted_gains(evaluation, answers, longer_by=longer_by, own=own_systems) if evaluation else None
        if not (ratings := list(self._ratings(question))):
            return None
        low, high = next(scale_ends(each) for each in scales_of(self.study) if each["name"] == question)
        predictions = [
            Prediction(item=item, document=document, system=system, prediction=answers[pair, 0])
            for item, document, system, pair in dict.fromkeys(self._versions.values())
        ]
        return predicted_ratings(ratings, predictions, (low, high), own=own_systems)

    @property
    def evaluation(self) -> Evaluation | None:
        """The votes of a Study that reports gains, over the whole Population, or None while there are none."""
        return self._choices[0]

    @cached_property
    def _ranking(self) -> Choices:
        return Choices(self.study, self.layout)

    @cached_property
    def _choices(self) -> tuple[Evaluation | None, Array]:
        """The votes as an Evaluation of the whole Population, and how much longer each judged pair's candidate is."""
        found, layout = evaluate(self.study), self.layout
        systems = {name: np.array(pairs) for name, pairs in layout["systems"].items()}
        places = np.searchsorted(layout["positions"], found.positions)
        renumbered = np.zeros(found.evaluation.pair_count, dtype=int)
        for name, pairs in found.evaluation.systems.items():
            renumbered[pairs[pairs >= 0]] = systems[name][places][pairs >= 0]
        longer_by = np.zeros(self.pair_count)
        lengths = self.study.pairs.order_by("pk").values_list(Length("candidate") - Length("original"), flat=True)
        longer_by[renumbered] = list(lengths)
        votes = found.evaluation.votes
        whole = replace(
            found.evaluation,
            systems=systems,
            originals=np.array(layout["originals"]),
            documents=None if layout["documents"] is None else np.array(layout["documents"]),
            votes=replace(votes, pair=renumbered[votes.pair]),
        )
        return whole if len(votes) else None, longer_by

    @cached_property
    def _versions(self) -> dict[tuple[int, str], Version]:
        """By a Sentence's position and a system's name, the Version that is rated."""
        layout = self.layout
        documents: Sequence[int | None] = layout["documents"] or [None] * len(layout["positions"])
        return {
            (position, system): Version(item, document, system, pair)
            for system, pairs in layout["systems"].items()
            for position, item, document, pair in zip(
                layout["positions"], layout["originals"], documents, pairs, strict=True
            )
            if pair >= 0
        }

    @cached_property
    def _readings(self) -> list[tuple[Version, str, str | None, dict[str, float]]]:
        """Each counted rating page once for each version that it stands for, with its text, Worker and answers."""
        shown: dict[int | None, dict[Version, str]] = defaultdict(dict)
        showings = self.study.showings.order_by("pk")
        for pair, position, system, text in showings.values_list(
            "study_pair", "sentence__position", "system", "study_pair__candidate"
        ):
            shown[pair][self._versions[position, system]] = text
        seats = counted_seats(self.study).order_by("study_pair", "worker")
        return [
            (version, text, None if worker.startswith(UNNAMED) else worker, answers)
            for pair, worker, answers in seats.values_list("study_pair", "worker__pseudonym", "judgement__answers")
            for version, text in shown[pair].items()
        ]

    def _ratings(self, question: str) -> Iterator[RatingAnswer]:
        for (item, document, system, _), text, worker, answers in self._readings:
            if (rating := answers.get(question)) is not None:
                yield RatingAnswer(item=item, document=document, worker=worker, system=system, rating=rating, text=text)

    @cached_property
    def why_not_random(self) -> str:
        """Why the texts that people have judged are no random part of the Population, or "" if they are one."""
        study = self.study
        if study.imported_digest:
            return "The study was rebuilt from a file, which doesn’t show that its texts were drawn at random."
        if study.only_differing:
            return "The study has only the texts on which its systems differ, and those are no random part."
        if design_of(study).runs_in_rounds:
            return "A search decides from the answers what is judged next, so its judgements are no random part."
        seats = counted_seats(study)
        drawn = seats.filter(judgement__assignment__study=study).exclude(worker__route=Route.IMPORT)
        judged, at_random = (each.values("study_pair").distinct().count() for each in (seats, drawn))
        if at_random < judged < study.pair_count:
            return (
                "Some judgements were imported or reused, so the texts that have been judged so far are no random "
                "part. They will be one when each of the study’s texts has a judgement."
            )
        return ""


def _by_order(answered: Answered, pair_count: int) -> Array:
    """Return a row for each pair with its answers: with the candidate first and second or, without sides, only one."""
    pairs = np.array([pair for pair, _, _ in answered], dtype=int)
    values = np.array([value for _, _, value in answered], dtype=float)
    if not answered or not all(side for _, side, _ in answered):
        return means_by(pairs, values, pair_count)[:, None]
    is_second = np.array([side == "a" for _, side, _ in answered])
    return means_by(2 * pairs + is_second, values, 2 * pair_count).reshape(-1, 2)


def is_on_scale(found: Predicted) -> bool:
    """Return whether scores can be taken for answers: they stay on people's scale, and use more than half of it."""
    known, (low, high) = found.answers[~np.isnan(found.answers)], found.scale
    return not len(known) or bool(low <= known.min() and known.max() <= high and np.ptp(known) > (high - low) / 2)


def _shares_below(values: Array, among: Array) -> Array:
    """Return for each value the share of `among` that is lower, with a tie as half, or NaN for NaN."""
    known = np.sort(among[~np.isnan(among)])
    below = sum(np.searchsorted(known, values, side) for side in ("left", "right")) / (2 * max(len(known), 1))
    return np.where(np.isnan(values), np.nan, below)


def spread_by_rank(found: Predicted) -> Predicted:
    """Spread scores evenly over people's scale, so that a few extreme ones don't squeeze the others together."""
    ranks = _shares_below(found.predictions, found.predictions)
    return replace(found, answers=stretched(ranks, found.scale)[:, None])


def as_peoples_answers(found: Predicted) -> Predicted:
    """Turn scores into answers by their rank, each as common as it is among people's, so that the two can agree.

    This uses people's answers, so it serves to describe the score and never to assist an estimate.
    """
    judged, values = found.predictions[found.units], found.values
    if found.kind == "comparisons":
        # Each counts from both sides. Otherwise the score would take on people's choice of system.
        judged, values = np.append(judged, -judged), np.append(values, -values)
    ranks = _shares_below(found.predictions, judged)
    answers = np.quantile(values, np.nan_to_num(ranks), method="inverted_cdf")
    return replace(found, answers=np.where(np.isnan(ranks), np.nan, answers)[:, None])
