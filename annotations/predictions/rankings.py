"""A ranking's counted choices and a Predictor's Predictions side by side, in the form that the statistics take."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from annotations.models import Study
from annotations.models.predictions import Layout
from annotations.models.tokens import UNNAMED
from annotations.studies.evaluation import counted_seats, tie_numbers
from simplifier.metrics.assisted.predicted import Predicted, predicted_comparisons
from simplifier.metrics.designs.answers import ComparisonAnswer, ComparisonPrediction


@dataclass(frozen=True)
class Choices:
    """What people have chosen in a ranking, laid over its Population."""

    study: Study
    layout: Layout

    def beside(
        self, answered: Sequence[tuple[int, str, float]], own_systems: Collection[str], *, with_ties: bool
    ) -> Predicted | None:
        """Return people's choices beside a Predictor's values, or None while nobody has answered.

        Each value comes with its pair, and with the side on which the rival stood.
        """
        if not self._answers:
            return None
        ties = list(self._ties()) if with_ties else []
        predictions = list(self._predictions(answered, with_ties=with_ties))
        return replace(predicted_comparisons([*self._answers, *ties], predictions, own=own_systems), ties=len(ties))

    @cached_property
    def _items(self) -> dict[int, dict[str, Any]]:
        """By a Sentence's position, its `item`, which equal originals share, and its `document`."""
        layout = self.layout
        documents: Sequence[int | None] = layout["documents"] or [None] * len(layout["positions"])
        return {
            position: {"item": item, "document": document}
            for position, item, document in zip(layout["positions"], layout["originals"], documents, strict=True)
        }

    @cached_property
    def _shown(self) -> dict[int | None, list[tuple[int, str, str]]]:
        """By a StudyPair's id, each position, system and rival that it counts for. The ties are under None."""
        shown: dict[int | None, dict[object, tuple[int, str, str]]] = defaultdict(dict)
        rows = self.study.showings.order_by("pk").values_list("study_pair", "sentence__position", "system", "rival")
        for pair, position, system, rival in rows:
            shown[pair].setdefault((self._items[position]["item"], system, rival), (position, system, rival))
        return defaultdict(list, {pair: list(each.values()) for pair, each in shown.items()})

    @cached_property
    def _answers(self) -> list[ComparisonAnswer]:
        """Each counted choice, once for each Showing of its pair, with the systems in the order that was shown."""
        texts = {pk: two for pk, *two in self.study.pairs.values_list("pk", "original", "candidate")}
        seats = counted_seats(self.study).order_by("study_pair", "worker")
        answers = []
        for pair, worker, choice, rival_at_a in seats.values_list(
            "study_pair", "worker__pseudonym", "judgement__choice", "judgement__assignment__original_at_a"
        ):
            text_a, text_b = texts[pair] if rival_at_a else reversed(texts[pair])
            for position, system, rival in self._shown[pair]:
                answers.append(
                    ComparisonAnswer(
                        **self._items[position],
                        worker=None if worker.startswith(UNNAMED) else worker,
                        system_a=rival if rival_at_a else system,
                        system_b=system if rival_at_a else rival,
                        winner=choice,
                        text_a=text_a,
                        text_b=text_b,
                    )
                )
        return answers

    def _ties(self) -> Iterator[ComparisonAnswer]:
        """Yield the ties of identical Outputs, as often as the Study's own results count them."""
        ties = sorted(self._shown[None], key=lambda each: sorted(each[1:]))
        times = counted_seats(self.study).count() / self.study.pair_count
        for (position, system, rival), numbers in zip(ties, tie_numbers(len(ties), times), strict=True):
            tie = ComparisonAnswer(**self._items[position], system_a=rival, system_b=system, winner="same")
            yield from [tie] * len(numbers)

    def _predictions(
        self, answered: Sequence[tuple[int, str, float]], *, with_ties: bool
    ) -> Iterator[ComparisonPrediction]:
        given = defaultdict(list, {-1: [("", 0.0)]} if with_ties else {})
        for pair, side, value in answered:
            given[pair].append((side, value))
        for place, system, rival, pair in self.layout["meetings"]:
            item = self._items[self.layout["positions"][place]]
            for side, value in given[pair]:
                a, b, lead = (rival, system, -value) if side == "a" else (system, rival, value)
                yield ComparisonPrediction(**item, system_a=a, system_b=b, prediction=lead)
