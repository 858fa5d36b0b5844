"""The rubric for how much easier a System's Output is than its original (Moramarco et al., AMIA 2021)."""

from collections.abc import Sequence

from annotations.review.rubrics import Answer, Rubric


class Rating(Rubric):
    def agree(self, answers: Sequence[Answer]) -> bool:
        # Neighbouring points on a scale are the same opinion, and their mean says more than a third person's pick.
        points = [int(answer["label"]) for answer in answers]
        return max(points) - min(points) <= 1


SIMPLICITY = Rating(
    "simplicity",
    "Simplicity",
    "How easy is the rewrite for a patient, beside the original?",
    {"1": "Much harder", "2": "Harder", "3": "The same", "4": "Easier", "5": "Much easier"},
    "ordinal",
)
