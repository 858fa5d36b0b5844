"""What the writers have made of a Queue's sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotations.models import Term
from annotations.models.review import Queue, Split
from annotations.models.review.rubrics import REFERENCE
from annotations.models.review.rubrics.reference import EXCLUDED, REASONS, sentence_pairs
from annotations.review.queries.items import marked_in
from annotations.review.queries.outcomes import Given, Outcome, outcomes, tally
from simplifier.errors import InputError
from simplifier.text import canonical
from simplifier.tokens import term_key


class Reference(NamedTuple):
    text: str
    from_draft: bool


class Written(NamedTuple):
    label: str
    note: str
    note_number: int
    original: str
    references: list[Reference]


def require_writing(queue: Queue) -> None:
    if queue.rubric != REFERENCE:
        raise InputError(f"Queue {queue.pk} reviews {queue.rubric_name}. No references are written in it.")


def written_sentences(queue: Queue, *, without_drafts: bool) -> list[Written]:
    """Return the settled sentences that were not excluded, as their writers corrected and split them.

    A correction can make a sentence the same as an earlier one. The earlier one then has the references of both, so
    that the sentence can't land on both sides of a split.
    """
    labels = dict(queue.items.values_list("number", "sentence__label"))
    written: dict[str, Written] = {}
    for outcome in outcomes(queue, only_reviewed=True):
        kept = [
            each for each in outcome.deciding if each.label != EXCLUDED and not (without_drafts and each.from_draft)
        ]
        if not (kept and outcome.is_settled):
            continue
        for sentence in _sentences_of(outcome, labels[outcome.number], kept):
            earlier = written.setdefault(canonical(sentence.original), sentence)
            known = {each.text for each in earlier.references}
            earlier.references.extend([each for each in sentence.references if each.text not in known])
    return list(written.values())


def _sentences_of(outcome: Outcome, label: str, answers: Sequence[Given]) -> Iterator[Written]:
    """Yield a settled Item's sentences. Its answers have the same originals, or it would not be settled."""
    versions = [sentence_pairs(each.details) for each in answers]
    for number, (original, _) in enumerate(versions[0]):
        yield Written(
            label=f"{label}.{number + 1}" if len(versions[0]) > 1 else label,
            note=outcome.origin["note"],
            note_number=outcome.origin["note_number"],
            original=original,
            references=[
                Reference(pairs[number][1], answer.from_draft) for pairs, answer in zip(versions, answers, strict=True)
            ],
        )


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
