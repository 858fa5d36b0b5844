"""The rubric for writing a Sentence's lay version, and what the writers have made of a Queue's sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from annotations.files.text import MAX_TERM_CHARACTERS, MAX_TEXT_CHARACTERS
from annotations.models import Term
from annotations.models.review import Queue, Split
from annotations.review.queries.outcomes import Outcome, outcomes, tally
from annotations.review.rubrics import Answer, Rubric, Shown, one_of, rubric_of, typed_text
from simplifier.abbreviations import Occurrence, write_out
from simplifier.differences import moved
from simplifier.errors import InputError
from simplifier.text import canonical
from simplifier.tokens import term_key

REWRITTEN, UNCHANGED, EXCLUDED = "rewritten", "unchanged", "excluded"
AS_WRITTEN = "as written"
MAX_MARKED_WORDS = 20
MAX_PARTS = 30
REASONS = {
    "unclear": "Unclear",
    "ungrammatical": "Ungrammatical",
    "fragment": "A heading or fragment",
    "identifying": "Identifying",
    "other": "Another reason",
}


@dataclass(frozen=True)
class Part:
    """An Item's sentence or, if the writer has corrected it, one of the sentences that they made of it."""

    text: str
    ambiguous: dict[int, Occurrence]
    """The Item's ambiguous abbreviations that stand in this text, by their place in the Item's list."""


def correction(original: str, typed: str) -> str:
    """Return a typed original with one sentence on each line, or "" if it is blank or changes nothing."""
    corrected = "\n".join(filter(None, (" ".join(line.split()) for line in typed.splitlines())))
    return "" if corrected == " ".join(original.split()) else corrected


def parts_of(item: Shown, corrected: str) -> list[Part]:
    """Return the sentences that need a lay version. A correction is part of an answer: the Item never changes."""
    found = item.context["ambiguous"]
    if not corrected:
        return [Part(item.original, dict(enumerate(found)))]
    places = moved([(each["start"], each["end"]) for each in found], item.original, corrected)
    parts, offset = [], 0
    for line in corrected.split("\n"):
        ambiguous = {
            number: Occurrence(start=place[0] - offset, end=place[1] - offset, senses=found[number]["senses"])
            for number, place in enumerate(places)
            if place and offset <= place[0] and place[1] <= offset + len(line)
        }
        parts.append(Part(line, ambiguous))
        offset += len(line) + 1
    return parts


class ReferenceRubric(Rubric):
    """Where a writer has split the original, `corrected`, `original` and `text` have one line for each sentence."""

    derived = ("original",)

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        if label == EXCLUDED:
            return label, _exclusion(answer)
        typed = typed_text("The corrected original", answer.get("corrected", ""), MAX_TEXT_CHARACTERS)
        corrected = correction(item.original, typed)
        parts = parts_of(item, corrected)
        if len(parts) > MAX_PARTS:
            raise InputError(f"An original can be split into at most {MAX_PARTS} sentences.")
        senses = _senses(item, parts, answer)
        originals = [_written_out(part, senses, item.context["language"]) for part in parts]
        original = "\n".join(originals)
        text = typed_text("The lay version", answer.get("text", ""), MAX_TEXT_CHARACTERS)
        if label == UNCHANGED or _changes_nothing(text, originals):
            label, text = UNCHANGED, original
        marked = _marked(f"{original} {item.original}", answer.get("marked", ()))
        details = {"senses": senses, "original": original, "text": text, "marked": marked}
        return label, details | {"corrected": corrected} if corrected else details

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        typed = super().as_typed(label, details)
        if label == UNCHANGED:
            del typed["text"]  # Nobody wrote it, and it would keep the old senses when others are chosen.
        if not any(typed.get("senses", ())):
            typed.pop("senses", None)  # The correction left no abbreviation to ask about.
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


def sentence_pairs(details: Answer) -> list[tuple[str, str]]:
    """Return each original of a checked answer with its lay version."""
    originals = details["original"].split("\n")
    if len(originals) == 1:
        return [(details["original"], details["text"])]
    return list(zip(originals, details["text"].split("\n"), strict=True))


def _changes_nothing(text: str, originals: Sequence[str]) -> bool:
    """Return whether a lay version only repeats its originals. One that leaves an original out is refused."""
    if not text:
        raise InputError("Write the lay version, or leave the sentence unchanged.")
    versions = text.split("\n") if len(originals) > 1 else [text]
    if len(versions) != len(originals) or not all(map(str.strip, versions)):
        raise InputError(f"Give each of the {len(originals)} sentences its lay version, or repeat it as it stands.")
    return list(map(canonical, versions)) == list(map(canonical, originals))


def _senses(item: Shown, parts: Sequence[Part], answer: Answer) -> list[str]:
    """Return the sense of each ambiguous abbreviation, which is blank for one that a correction has removed."""
    ambiguous = item.context["ambiguous"]
    remaining = {number for part in parts for number in part.ambiguous}
    senses = []
    for number, (each, sense) in enumerate(zip_longest(ambiguous, answer.get("senses", [])[: len(ambiguous)])):
        refusal = f"Choose what {item.original[each['start'] : each['end']]} stands for."
        senses.append(one_of([*each["senses"], AS_WRITTEN], sense, refusal) if number in remaining else "")
    return senses


def _written_out(part: Part, senses: Sequence[str], language: str) -> str:
    chosen = ["" if senses[number] == AS_WRITTEN else senses[number] for number in part.ambiguous]
    return write_out(part.text, list(part.ambiguous.values()), chosen, language)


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


REFERENCE = ReferenceRubric(
    "reference",
    "Reference writing",
    "How would you say this to a patient?",
    {REWRITTEN: "Rewritten", UNCHANGED: "Unchanged", EXCLUDED: "Excluded"},
)


def marked_in(outcome: Outcome) -> list[tuple[str, str]]:
    return [(term, lay) for review in outcome.reviews for term, lay in review.details.get("marked", ())]


def require_writing(queue: Queue) -> None:
    if rubric_of(queue) != REFERENCE:
        raise InputError(f"Queue {queue.pk} reviews {queue.rubric_name}. No references are written in it.")


def suggested_terms(queue: Queue, found: Sequence[Outcome] | None = None) -> list[dict[str, Any]]:
    """Marked words, the commonest first. `replacement` is blank where no lay term was given."""
    require_writing(queue)
    found = outcomes(queue, only_reviewed=True) if found is None else found
    counts = Counter(each for outcome in found for each in set(marked_in(outcome)))
    own = Term.objects.filter(language=queue.texts.language).values_list("term", "replacement")
    listed = {(term_key(term), term_key(label)) for term, label in own}
    return [
        {
            "term": term,
            "replacement": lay,
            "sentences": count,
            "accepted": bool(lay) and (term_key(term), term_key(lay)) in listed,
            "blocked": (term_key(term), "") in listed,
        }
        for (term, lay), count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]


def describe_split(split: Split) -> dict[str, Any]:
    sides = {"development": split.development, "test": split.test}
    return {
        "id": split.pk,
        "seed": split.seed,
        "development_percent": split.development_percent,
        **{side: {"id": each.pk, "name": each.name, "sentences": each.size} for side, each in sides.items()},
    }


def writing_results(queue: Queue, found: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "notes": len({each.origin["note"] for each in found}),
        "repeated_sentences": sum(each.origin["occurrences"] - 1 for each in found),
        "from_draft": sum(each.began_from_draft for each in found),
        "reasons": tally(REASONS, (each.reasons for each in found)),
        "terms": suggested_terms(queue, found),
        "splits": [describe_split(each) for each in queue.splits.select_related("development", "test")],
    }
