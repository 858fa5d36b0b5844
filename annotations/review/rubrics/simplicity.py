"""The rubric for how much easier a System's Output is than its original (Moramarco et al., AMIA 2021)."""

from collections.abc import Sequence
from statistics import fmean
from typing import TypedDict

from django.utils.translation import gettext_noop

from annotations.review.rubrics import (
    Answer,
    Drawn,
    Measure,
    Rubric,
)
from simplifier.metrics.proportion import Estimate, weighted_mean


class MeanRating(TypedDict):
    mean: Estimate


class Simplicity(Rubric):
    rates_record = MeanRating

    def measures(self) -> list[Measure]:
        return [Measure("Simplicity", "Simplicity, from 1 to 5", self.name, ticks=tuple(map(int, self.labels)))]

    def rates(self, drawn: Drawn) -> MeanRating:
        ratings = [fmean(map(int, each.labels)) for each in drawn.outcomes]
        return MeanRating(mean=weighted_mean(ratings, drawn.weights, (1, len(self.labels)), drawn.documents))

    def agree(self, answers: Sequence[Answer]) -> bool:
        # Neighbouring points on a scale are the same opinion, and their mean says more than a third person's pick.
        points = [int(answer["label"]) for answer in answers]
        return max(points) - min(points) <= 1


SIMPLICITY = Simplicity(
    "simplicity",
    gettext_noop("Simplicity"),
    gettext_noop("How easy is the rewrite for a patient, beside the original?"),
    {
        "1": gettext_noop("Much harder"),
        "2": gettext_noop("Harder"),
        "3": gettext_noop("The same"),
        "4": gettext_noop("Easier"),
        "5": gettext_noop("Much easier"),
    },
    "ordinal",
)
