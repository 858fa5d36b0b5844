"""Reviews and filters in the words of the screens."""

from collections.abc import Mapping
from typing import Any

from annotations.models.review import Queue
from annotations.models.review.rubrics import Rubric
from annotations.models.review.rubrics.outputs import ERROR_KINDS
from annotations.models.review.rubrics.reference import REASONS, REWRITTEN

KINDS_AND_HARM = ERROR_KINDS | {"harm": "Could harm"}


def label_text(rubric: Rubric, label: str) -> str:
    text = rubric.labels.get(label, label)
    return text if text.lower() == label.lower() else f"{label}: {text.lower()}"


def worded(rubric: Rubric, label: str, details: Mapping[str, Any]) -> dict[str, Any]:
    tags = [*details.get("kinds", ()), *(["harm"] if details.get("harm") else ())]
    lines = {
        "Abbreviations": ", ".join(details.get("senses", ())),
        "Lay version": details.get("text") if label == REWRITTEN else "",
        "Complex words": "; ".join(" → ".join(filter(None, row)) for row in details.get("marked", ())),
        "Differences": "; ".join(f"{before or '…'} → {after or '…'}" for before, after in details.get("edits", ())),
        "Words": details.get("words"),
        "Reason": REASONS.get(details.get("reason", "")),
        "Comment": details.get("comment"),
    }
    return {
        "label": label_text(rubric, label),
        "tags": [KINDS_AND_HARM[each] for each in tags],
        "lines": [(name, text) for name, text in lines.items() if text],
    }


def filter_texts(queue: Queue, filters: Mapping[str, str]) -> list[str]:
    names = {str(pk): name for pk, name in queue.reviewers.values_list("pk", "name")}

    def people(pks: str) -> str:
        return " and ".join(names.get(pk, "nobody") for pk in pks.split(","))

    def text(name: str, value: str) -> str:
        return {
            "label": label_text(queue.rubric, value),
            "reviews": f"{value} or more reviews",
            "reviewer": f"Reviewed by {people(value)}",
            "skipped_by": f"Skipped by {people(value)}",
            "kind": KINDS_AND_HARM.get(value, value),
            "reason": REASONS.get(value, value),
            "blamed": f"Meaning changed by {value}",
        }.get(name, f"{name.capitalize()}: {value}")

    return [text(name, value) for name, value in filters.items()]
