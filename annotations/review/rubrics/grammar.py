"""The rubric for the grammar of a System's Output (Moramarco et al., AMIA 2021)."""

from django.utils.translation import gettext_noop

from annotations.review.rubrics import Rubric


class Grammar(Rubric):
    is_default = True


GRAMMAR = Grammar(
    "grammar",
    gettext_noop("Grammar"),
    gettext_noop("Does the rewrite have errors of grammar?"),
    {"G1": gettext_noop("No errors"), "G2": gettext_noop("Minor errors"), "G3": gettext_noop("Major errors")},
    "ordinal",
)
