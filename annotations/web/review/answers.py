"""An Answer as the Reviewer's form sends it, and as it is put back into that form."""

from itertools import zip_longest
from typing import Any

from django.http import QueryDict

from annotations.models.review import Hold, Item
from annotations.models.review.rubrics import LINK, MEANING, REFERENCE, Answer
from annotations.models.review.rubrics.link import REJECTED
from annotations.models.review.rubrics.outputs import ERROR_KINDS
from annotations.models.review.rubrics.reference import AS_WRITTEN, EXCLUDED, REASONS
from annotations.queries.review.reviewer import draft_of
from annotations.web.review.links import link_context
from annotations.web.review.wording import compared
from simplifier.differences import cut
from simplifier.tokens import tokenize

# Initials where they are free: U and S are undo and skip on every screen.
_KIND_KEYS = "oawnbl"
_REASON_KEYS = "crfio"
_FIRST_SENSE_KEY = 4


def posted_answer(form: QueryDict) -> Answer:
    """Without its blank fields, so that an untouched form gives an empty Answer."""
    senses = [form.get(f"sense-{n}", "") for n in range(len(form.getlist("ambiguous")))]
    rows = zip_longest(form.getlist("term"), form.getlist("lay"), fillvalue="")
    fields: dict[str, Any] = {
        **{name: form.get(name) for name in ("reason", "harm", "words", "comment", "text", "question")},
        **{name: form.getlist(name) for name in ("kinds", "differences", "source", "target")},
        "label": EXCLUDED if "reason" in form else form.get("label"),
        "senses": senses if any(senses) else None,
        "marked": [list(row) for row in rows if any(row)],
    }
    if "rejection" in form:
        fields |= {"label": REJECTED, "reason": form["rejection"]}
    return {name: value for name, value in fields.items() if value}


def form_context(hold: Hold, *, whole: bool = False) -> dict[str, Any]:
    """All that a rubric's template is given. The Item itself is not, since it knows its Systems."""
    item, rubric = hold.item, hold.reviewer.queue.rubric
    if rubric == LINK:
        return link_context(hold.reviewer, item, hold.typed, whole=whole)
    context = {"number": item.number, "typed": hold.typed}
    if rubric == REFERENCE:
        return context | _writing_context(hold)
    kinds = list(zip(_KIND_KEYS, ERROR_KINDS, ERROR_KINDS.values(), strict=True)) if rubric == MEANING else []
    return context | {"texts": compared(item.original, item.rewrite), "kinds": kinds}


def _writing_context(hold: Hold) -> dict[str, Any]:
    item, draft = hold.item, draft_of(hold.item)
    return {
        "sentence": cut(item.original, [(each["start"], each["end"]) for each in item.context["ambiguous"]]),
        "sentence_words": list(dict.fromkeys(each.text for each in tokenize(item.original) if each.is_word)),
        "around": item.context,
        "ambiguous": _ambiguous(item, hold.typed.get("senses", [])),
        "has_draft": draft is not None,
        "draft": draft if hold.saw_draft else None,
        "marked": [*hold.typed.get("marked", []), ["", ""]],
        "reasons": list(zip(_REASON_KEYS, REASONS, REASONS.values(), strict=True)),
    }


def _ambiguous(item: Item, chosen: list[str]) -> list[dict[str, Any]]:
    found = item.context["ambiguous"]
    return [
        {
            "short": item.original[each["start"] : each["end"]],
            "senses": [*enumerate(each["senses"], _FIRST_SENSE_KEY), (0, AS_WRITTEN)],
            "chosen": sense,
        }
        for each, sense in zip_longest(found, chosen[: len(found)])
    ]
