"""The rubrics for a System's Output (Moramarco et al., AMIA 2021). The details of a changed meaning are our own."""

from collections.abc import Sequence
from typing import Any

from annotations.models.review.rubrics.base import Answer, Rubric, Shown, one_of, typed_text
from simplifier.differences import differences

PRESERVED, CHANGED = "preserved", "changed"
ERROR_KINDS = {
    "omission": "Omission",
    "addition": "Addition",
    "wrong-term": "Wrong term",
    "negation": "Negation",
    "number": "Number",
    "side": "Side",
}


class Meaning(Rubric):
    derived = ("edits",)

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        if label == PRESERVED:
            return label, {}
        kinds = {one_of(ERROR_KINDS, kind, "That is not a kind of error.") for kind in answer.get("kinds", ())}
        ticked = answer.get("differences", ())
        found = differences(item.original, item.rewrite) if ticked else []
        chosen = {str(n): [each.before, each.after] for n, each in enumerate(found) if str(n) in ticked}
        return label, {
            "kinds": [kind for kind in ERROR_KINDS if kind in kinds],
            "harm": bool(answer.get("harm")),
            "differences": list(chosen),
            "edits": list(chosen.values()),
            "words": typed_text("The words concerned", answer.get("words", "")),
            "comment": typed_text("The comment", answer.get("comment", "")),
        }


class Rating(Rubric):
    def agree(self, answers: Sequence[Answer]) -> bool:
        # Neighbouring points on a scale are the same opinion, and their mean says more than a third person's pick.
        points = [int(answer["label"]) for answer in answers]
        return max(points) - min(points) <= 1


GRAMMAR = Rubric(
    "grammar",
    "Grammar",
    "Does the rewrite have errors of grammar?",
    {"G1": "No errors", "G2": "Minor errors", "G3": "Major errors"},
    "ordinal",
)
MEANING = Meaning(
    "meaning", "Meaning", "Does the rewrite keep the meaning?", {PRESERVED: "Preserved", CHANGED: "Changed"}
)
SIMPLICITY = Rating(
    "simplicity",
    "Simplicity",
    "How easy is the rewrite for a patient, beside the original?",
    {"1": "Much harder", "2": "Harder", "3": "The same", "4": "Easier", "5": "Much easier"},
    "ordinal",
)
