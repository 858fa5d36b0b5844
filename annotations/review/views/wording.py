"""Texts, Reviews and filters as the screens put them."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext, gettext_noop

from annotations.models.review import Item, Queue
from annotations.review.rubrics import Answer, Rubric, rubric_of
from annotations.review.rubrics.link import EXTENDED, REJECTIONS, RELINKED, ticked_pair
from annotations.review.rubrics.meaning import ERROR_KINDS
from annotations.review.rubrics.reference import REASONS, UNCHANGED
from simplifier.differences import cut, differences

KINDS_AND_HARM = ERROR_KINDS | {"harm": "Could harm"}
ALL_REASONS = REASONS | REJECTIONS
FLAG_TEXTS = {
    "identical": gettext_noop("Identical"),
    "nearly-identical": gettext_noop("Nearly identical"),
    "acronym": gettext_noop("Unexplained acronym"),
    "numbers": gettext_noop("Numbers differ"),
    "negation": gettext_noop("Negation differs"),
    "content-loss": gettext_noop("Much shorter"),
}
_CHANGES = {EXTENDED: gettext_noop("Extended"), RELINKED: gettext_noop("Relinked")}


def compared(original: str, rewrite: str) -> dict[str, Any]:
    found = differences(original, rewrite)
    return {
        "differences": found,
        "original": cut(original, [each.before_span for each in found]),
        "rewrite": cut(rewrite, [each.after_span for each in found]),
    }


def label_text(rubric: Rubric, label: str) -> str:
    text = rubric.labels.get(label, label)
    return gettext(text) if text.lower() == label.lower() else f"{label}: {text.lower()}"


def worded(rubric: Rubric, label: str, details: Mapping[str, Any], *, with_pair: bool = False) -> dict[str, Any]:
    """Return an answer as review/answer.html shows it. A link's texts appear if it was changed, or `with_pair`."""
    tags = [*details.get("kinds", ()), *(["harm"] if details.get("harm") else ())]
    change = details.get("change")
    lines = {
        "Corrected original": details.get("corrected"),
        "Abbreviations": ", ".join(filter(None, details.get("senses", ()))),
        "Lay version": details.get("text") if label != UNCHANGED else "",
        "Complex words": "; ".join(" → ".join(filter(None, row)) for row in details.get("marked", ())),
        "Differences": "; ".join(f"{before or '…'} → {after or '…'}" for before, after in details.get("edits", ())),
        "Words": details.get("words"),
        gettext("Professional text"): (change or with_pair) and details.get("source_text"),
        gettext("Lay text"): (change or with_pair) and details.get("target_text"),
        gettext("Reason"): "reason" in details and gettext(ALL_REASONS[details["reason"]]),
        gettext("Question for the doctor"): details.get("question"),
        gettext("Comment"): details.get("comment"),
    }
    return {
        "label": label and label_text(rubric, label),
        "tags": [KINDS_AND_HARM[each] for each in tags] + ([gettext(_CHANGES[change])] if change else []),
        "lines": [(name, text) for name, text in lines.items() if text],
    }


def worded_form(rubric: Rubric, item: Item, typed: Answer) -> dict[str, Any]:
    """Return `worded` for what is in a form, which may be unfinished and has not been checked."""
    details = {**typed, "kinds": [each for each in typed.get("kinds", ()) if each in ERROR_KINDS]}
    if details.get("reason") not in ALL_REASONS:
        details.pop("reason", None)
    if ticked := typed.get("differences"):
        found = enumerate(differences(item.original, item.rewrite))
        details["edits"] = [(each.before, each.after) for number, each in found if str(number) in ticked]
    if item.link:
        details |= ticked_pair(item.link, typed)
    return worded(rubric, typed.get("label", ""), details, with_pair=True)


def filter_texts(queue: Queue, filters: Mapping[str, str]) -> list[str]:
    names = {str(pk): name for pk, name in queue.reviewers.values_list("pk", "name")}

    def people(pks: str) -> str:
        return " and ".join(names.get(pk, "nobody") for pk in pks.split(","))

    def text(name: str, value: str) -> str:
        return {
            "label": label_text(rubric_of(queue), value),
            "reviews": f"{value} or more reviews",
            "reviewer": f"Reviewed by {people(value)}",
            "skipped_by": f"Skipped by {people(value)}",
            "kind": KINDS_AND_HARM.get(value, value),
            "reason": ALL_REASONS.get(value, value),
            "added": "Added by a reviewer" if value == "true" else "Not added by a reviewer",
            "from_draft": "Began from a draft" if value == "true" else "Not from a draft",
            "blamed": f"Meaning changed by {value}",
        }.get(name, f"{name.capitalize()}: {value}")

    return [text(name, value) for name, value in filters.items()]
