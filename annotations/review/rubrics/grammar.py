"""The rubric for the grammar of a System's Output (Moramarco et al., AMIA 2021)."""

from annotations.review.rubrics import Rubric


class Grammar(Rubric):
    is_default = True


GRAMMAR = Grammar(
    "grammar",
    "Grammar",
    "Does the rewrite have errors of grammar?",
    {"G1": "No errors", "G2": "Minor errors", "G3": "Major errors"},
    "ordinal",
)
