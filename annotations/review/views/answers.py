"""An Answer as the Reviewer's form sends it, and as it is put back into that form."""

from itertools import zip_longest
from typing import Any

from django.http import QueryDict

from annotations.files.text import with_plain_breaks
from annotations.models.review import Hold, Item
from annotations.review.queries.reviewer import current_work, dispute_version, disputed_answers, draft_of
from annotations.review.rubrics import Answer, rubric_of
from annotations.review.rubrics.link import LINK
from annotations.review.rubrics.meaning import ERROR_KINDS, MEANING
from annotations.review.rubrics.reference import (
    AS_WRITTEN,
    EXCLUDED,
    REASONS,
    REFERENCE,
    REWRITTEN,
    Part,
    correction,
    parts_of,
)
from annotations.review.views.links import link_context, posted_link
from annotations.review.views.wording import compared, worded
from simplifier.differences import cut
from simplifier.errors import InputError
from simplifier.tokens import tokenize

# Initials where they are free: U and S are undo and skip on every screen.
_KIND_KEYS = "oawnbl"
_REASON_KEYS = "crfio"
_FIRST_SENSE_KEY = 4


def posted_answer(form: QueryDict) -> Answer:
    """Return the Answer in a form, without its blank fields, so that an untouched form gives an empty one."""
    senses = [form.get(f"sense-{n}", "") for n in range(len(form.getlist("ambiguous")))]
    rows = zip_longest(form.getlist("term"), form.getlist("lay"), fillvalue="")
    fields: dict[str, Any] = {
        **{name: with_plain_breaks(form.get(name, "")) for name in ("reason", "words", "comment", "question")},
        "text": _posted_text(form),
        "corrected": correction(form.get("uncorrected", ""), form.get("corrected", "")),
        **{name: form.getlist(name) for name in ("kinds", "differences")},
        "label": EXCLUDED if "reason" in form else form.get("label"),
        "harm": bool(form.get("harm")),
        "senses": senses if any(senses) else None,
        "marked": [list(row) for row in rows if any(row)],
    }
    return {name: value for name, value in (fields | posted_link(form)).items() if value}


def _posted_text(form: QueryDict) -> str:
    """Return a form's text. A split original has a field for each sentence, and each field becomes one line."""
    texts = form.getlist("text")
    if len(texts) < 2:
        return with_plain_breaks("".join(texts))
    return "\n".join(" ".join(each.split()) for each in texts).rstrip()


def require_new_senses(form: QueryDict) -> None:
    """Refuse, once, a lay version that still has a sense which the writer has just changed.

    Each field `ambiguous` has the sense that the page came with. The script changes the text itself, and that field.
    """
    for number, old in enumerate(form.getlist("ambiguous")):
        new = form.get(f"sense-{number}", old)
        if form.get("label") == REWRITTEN and old and old != new and old.lower() in _posted_text(form).lower():
            raise InputError(f"You changed a sense, but the lay version still says “{old}”. Check it, and save again.")


def form_context(hold: Hold, *, whole: bool = False) -> dict[str, Any]:
    """All that a rubric's template is given. The Item itself is not, since it knows its Systems."""
    reviewer, item, rubric = hold.reviewer, hold.item, rubric_of(hold.reviewer.queue)
    work = current_work(reviewer, item)
    context = {
        "number": item.number,
        "typed": work.typed,
        "version": work.version,
        "seen": dispute_version(reviewer, item),
    }
    if rubric == LINK:
        return context | link_context(reviewer, item, work.typed, whole=whole)
    disputed = disputed_answers(reviewer, item)
    context["answers"] = [worded(rubric, each.label, each.details) for each in disputed]
    if rubric == REFERENCE:
        context["corrections"] = [each.details.get("corrected") for each in disputed]
        return context | _writing_context(hold, work.typed)
    kinds = list(zip(_KIND_KEYS, ERROR_KINDS, ERROR_KINDS.values(), strict=True)) if rubric == MEANING else []
    return context | {"texts": compared(item.original, item.rewrite), "kinds": kinds}


def _writing_context(hold: Hold, typed: Answer) -> dict[str, Any]:
    item, draft = hold.item, draft_of(hold.item)
    corrected = typed.get("corrected", "")
    parts = parts_of(item, corrected)
    texts = _lay_versions(typed.get("text") or (draft if hold.saw_draft else "") or "", len(parts))
    words = (each.text for each in tokenize(corrected or item.original) if each.is_word)
    return {
        "uncorrected": item.original,
        "parts": [
            {"pieces": cut(part.text, [(each["start"], each["end"]) for each in part.ambiguous.values()]), "text": text}
            for part, text in zip(parts, texts, strict=True)
        ],
        "sentence_words": list(dict.fromkeys(words)),
        "around": item.context,
        "ambiguous": _ambiguous(item, parts, typed.get("senses", [])),
        "has_draft": draft is not None,
        "draft": draft if hold.saw_draft else None,
        "marked": [*typed.get("marked", []), ["", ""]],
        "reasons": list(zip(_REASON_KEYS, REASONS, REASONS.values(), strict=True)),
    }


def _lay_versions(text: str, count: int) -> list[str]:
    """Divide a lay version among `count` fields. The last has any lines left over, so a new correction loses none."""
    lines = text.split("\n", count - 1)
    return lines + [""] * (count - len(lines))


def _ambiguous(item: Item, parts: list[Part], chosen: list[str]) -> list[dict[str, Any]]:
    remaining = {number for part in parts for number in part.ambiguous}
    found = item.context["ambiguous"]
    return [
        {
            "short": item.original[each["start"] : each["end"]],
            "senses": [*enumerate(each["senses"], _FIRST_SENSE_KEY), (0, AS_WRITTEN)],
            "chosen": sense,
            "is_asked": number in remaining,
        }
        for number, (each, sense) in enumerate(zip_longest(found, chosen[: len(found)]))
    ]
