"""The rubric for writing a Sentence's lay version."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from annotations.files.terms import MAX_TERM_CHARACTERS
from annotations.files.text import MAX_TEXT_CHARACTERS
from annotations.models.review.rubrics.base import Answer, Rubric, Shown, one_of, typed_text
from simplifier.abbreviations import write_out
from simplifier.errors import InputError
from simplifier.text import canonical
from simplifier.tokens import term_key

REWRITTEN, UNCHANGED, EXCLUDED = "rewritten", "unchanged", "excluded"
AS_WRITTEN = "as written"
MAX_MARKED_WORDS = 20
REASONS = {
    "unclear": "Unclear",
    "ungrammatical": "Ungrammatical",
    "fragment": "A heading or fragment",
    "identifying": "Identifying",
    "other": "Another reason",
}


class Reference(Rubric):
    derived = ("original",)

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        if label == EXCLUDED:
            return label, _exclusion(answer)
        senses = _senses(item, answer)
        chosen = ["" if sense == AS_WRITTEN else sense for sense in senses]
        original = write_out(item.original, item.context["ambiguous"], chosen, item.context["language"])
        text = typed_text("The lay version", answer.get("text", ""), MAX_TEXT_CHARACTERS)
        if label == REWRITTEN and not text:
            raise InputError("Write the lay version, or leave the sentence unchanged.")
        if label == UNCHANGED or canonical(text) == canonical(original):
            label, text = UNCHANGED, original
        marked = _marked(f"{original} {item.original}", answer.get("marked", ()))
        return label, {"senses": senses, "original": original, "text": text, "marked": marked}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        typed = super().as_typed(label, details)
        if label == UNCHANGED:
            del typed["text"]  # Nobody wrote it, and it would keep the old senses when others are chosen.
        return typed

    def agree(self, answers: Sequence[Answer]) -> bool:
        # Different wordings are all references, as long as they are of the same sentence.
        return len({answer.get("original") for answer in answers}) == 1


def _exclusion(answer: Answer) -> dict[str, str]:
    reason = one_of(REASONS, answer.get("reason"), "Choose a reason for excluding the sentence.")
    comment = typed_text("The comment", answer.get("comment", ""))
    if reason == "other" and not comment:
        raise InputError("Give the other reason in the comment.")
    return {"reason": reason, "comment": comment}


def _senses(item: Shown, answer: Answer) -> list[str]:
    ambiguous = item.context["ambiguous"]
    return [
        one_of(
            [*each["senses"], AS_WRITTEN],
            sense,
            f"Choose what {item.original[each['start'] : each['end']]} stands for.",
        )
        for each, sense in zip_longest(ambiguous, answer.get("senses", [])[: len(ambiguous)])
    ]


def _marked(sentence: str, rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Complex words, each with a lay term or without."""
    cleaned = (
        [" ".join(typed_text("A marked word", cell, MAX_TERM_CHARACTERS).split()) for cell in row] for row in rows
    )
    marked = [row for row in cleaned if any(row)]
    if len(marked) > MAX_MARKED_WORDS:
        raise InputError(f"At most {MAX_MARKED_WORDS} words can be marked in one sentence.")
    for term, lay in marked:
        if not term:
            raise InputError(f"Give the complex word that “{lay}” replaces.")
        if f" {term_key(term)} " not in f" {term_key(sentence)} ":
            raise InputError(f"“{term}” is not in the sentence. Mark words as they are written there.")
    return marked


REFERENCE = Reference(
    "reference",
    "Reference writing",
    "How would you say this to a patient?",
    {REWRITTEN: "Rewritten", UNCHANGED: "Unchanged", EXCLUDED: "Excluded"},
)
