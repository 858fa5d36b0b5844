"""The rubric for whether a System's Output keeps the meaning (Moramarco et al., AMIA 2021).

The details of a changed meaning are our own: the kinds of error, and which replacements are to blame.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from annotations.models import Term
from annotations.review.queries.outcomes import Outcome, StandingReview
from annotations.review.rubrics import Answer, Rubric, Shown, one_of, typed_text
from simplifier.differences import differences
from simplifier.tokens import term_key, words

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


MEANING = Meaning(
    "meaning", "Meaning", "Does the rewrite keep the meaning?", {PRESERVED: "Preserved", CHANGED: "Changed"}
)

Replacement = tuple[str, str]


def replacements_in(outcome: Outcome) -> list[Replacement]:
    return [(term, label) for term, label in outcome.origin.get("replacements", ())]


def blamed(outcome: Outcome) -> set[Replacement]:
    """Those that a Reviewer pointed to or, where none pointed to any words, all in the Item."""
    changed = [each for each in outcome.upheld if each.label == CHANGED]
    pointing = [each for each in changed if each.details["edits"] or each.details["words"]]
    if changed and not pointing:
        return set(replacements_in(outcome))
    return {each for review in pointing for each in replacements_in(outcome) if _points_to(review, *each)}


def _points_to(review: StandingReview, term: str, label: str) -> bool:
    edits, typed = review.details["edits"], term_key(review.details["words"])
    # A ticked difference is often part of a recorded replacement, or spans two.
    return any(_overlap(before, term) if before else _overlap(after, label) for before, after in edits) or any(
        _within(typed, each) or _within(each, typed) for each in (term_key(term), term_key(label))
    )


def _overlap(first: str, second: str) -> bool:
    return not set(words(first)).isdisjoint(words(second))


def _within(part: str, whole: str) -> bool:
    return bool(part) and f" {part} " in f" {whole} "


def risky_replacements(reviewed: Sequence[Outcome], language: str) -> list[dict[str, Any]]:
    """Every replacement that is blamed for a changed meaning, the most often blamed first."""
    seen = Counter(each for outcome in reviewed for each in replacements_in(outcome))
    changed = Counter(each for outcome in reviewed if CHANGED in outcome.labels for each in blamed(outcome))
    blocked = set(map(term_key, Term.objects.filter(language=language, replacement="").values_list("term", flat=True)))
    return [
        {
            "term": term,
            "replacement": label,
            "changed": changed[term, label],
            "reviewed": seen[term, label],
            "blocked": term_key(term) in blocked,
        }
        for term, label in sorted(changed, key=lambda each: (-changed[each], seen[each], each))
    ]


def replacement_filter(replacement: Sequence[str]) -> str:
    return " → ".join(replacement)
