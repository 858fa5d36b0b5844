"""Which replacements the Reviewers hold responsible for a changed meaning.

The Items behind a figure, and a Queue's export.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.transfers import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.models import Term
from annotations.models.review import Hold, Item, Queue
from annotations.models.review.rubrics import LINK, MEANING, REFERENCE
from annotations.models.review.rubrics.outputs import CHANGED
from annotations.review.queries.outcomes import Outcome, StandingReview, outcomes
from simplifier.errors import InputError
from simplifier.tokens import term_key, words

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


ITEMS_PER_READ = 500
_TESTS: dict[str, Callable[[Outcome, str], bool]] = {
    "system": lambda outcome, name: name in outcome.weights,
    "label": lambda outcome, label: label in outcome.labels,
    "state": lambda outcome, state: outcome.state == state,
    "batch": lambda outcome, batch: str(outcome.batch) == batch,
    "reviews": lambda outcome, least: least.isdecimal() and len(outcome.independent) >= int(least[:9]),
    "reviewer": lambda outcome, pks: {str(each.reviewer) for each in outcome.reviews} >= set(pks.split(",")),
    "kind": lambda outcome, kind: outcome.could_harm if kind == "harm" else kind in outcome.kinds,
    "reason": lambda outcome, reason: reason in outcome.reasons,
    "change": lambda outcome, change: any(each.details.get("change") == change for each in outcome.deciding),
    "added": lambda outcome, wanted: outcome.is_added == (wanted == "true"),
    "from_draft": lambda outcome, wanted: outcome.began_from_draft == (wanted == "true"),
    "marked": lambda outcome, word: any(word.lower() == term.lower() for term, _ in marked_in(outcome)),
    "replacement": lambda outcome, pair: pair in map(replacement_filter, replacements_in(outcome)),
    "blamed": lambda outcome, pair: pair in map(replacement_filter, blamed(outcome)),
}
FILTERS = [*_TESTS, "skipped_by"]
_COLUMNS = ("item", "batch", "state", "original", "reviewer", "adjudication", "deciding", "label", "simulated")
_DETAILS = {
    MEANING.name: ("kinds", "harm", "edits", "words", "comment"),
    REFERENCE.name: ("text", "from_draft", "marked", "reason", "comment", "corrected"),
    LINK.name: ("reason", "change", "source_text", "target_text", "question", "comment", "agreed"),
}
_SOURCES = {REFERENCE.name: ("note", "as_written"), LINK.name: ("rewrite", "document", "collection", "score", "added")}
_OUTPUT_SOURCE = ("rewrite", "systems")


def replacement_filter(replacement: Sequence[str]) -> str:
    return " → ".join(replacement)


def marked_in(outcome: Outcome) -> list[tuple[str, str]]:
    return [(term, lay) for review in outcome.reviews for term, lay in review.details.get("marked", ())]


def matching_items(queue: Queue, filters: Mapping[str, str]) -> list[Outcome]:
    if unknown := sorted(filters.keys() - FILTERS):
        raise InputError(f"There is no filter {unknown[0]}. The filters are {', '.join(FILTERS)}.")
    tests = [(_TESTS[name], value) for name, value in filters.items() if name in _TESTS]
    found = [outcome for outcome in outcomes(queue) if all(test(outcome, value) for test, value in tests)]
    if "skipped_by" in filters:
        holds = Hold.objects.filter(reviewer__queue=queue, skipped=True).values_list("reviewer", "item__number")
        numbers = {number for reviewer, number in holds if str(reviewer) == filters["skipped_by"]}
        return [each for each in found if each.number in numbers]
    return found


def describe_items(queue: Queue, found: Sequence[Outcome]) -> list[dict[str, Any]]:
    names = dict(queue.reviewers.values_list("pk", "name"))
    items = {each.number: each for each in queue.items.filter(number__in=[each.number for each in found])}
    return [_describe(queue, items[each.number], each, names) for each in found]


def _describe(queue: Queue, item: Item, outcome: Outcome, names: Mapping[int, str]) -> dict[str, Any]:
    known = item.origin | {"rewrite": item.rewrite, "systems": outcome.weights}
    return {
        "item": item.number,
        "batch": item.batch,
        "state": outcome.state,
        "simulated": queue.simulated,
        "original": item.original,
        **{name: known[name] for name in _SOURCES.get(queue.rubric_name, _OUTPUT_SOURCE)},
        "reviews": [
            {
                "reviewer": names[each.reviewer],
                "adjudication": each.is_adjudication,
                "deciding": each in outcome.deciding,
                "label": each.label,
                "from_draft": each.from_draft,
                "details": each.details,
            }
            for each in outcome.reviews
        ],
    }


def all_described(queue: Queue, found: Sequence[Outcome]) -> Iterator[dict[str, Any]]:
    """It can be read after the caller's scope has ended."""
    for start in range(0, len(found), ITEMS_PER_READ):
        with scope(project=queue.project_id):
            described = describe_items(queue, found[start : start + ITEMS_PER_READ])
        yield from described


def export_reviews(queue: Queue, format: str) -> Iterator[bytes]:
    """Every standing Review, as jsonl or csv."""
    source = _SOURCES.get(queue.rubric_name, _OUTPUT_SOURCE)
    columns = [*_COLUMNS[:4], *source, *_COLUMNS[4:], *_DETAILS.get(queue.rubric_name, ())]
    records = (
        {column: (item | review | review["details"]).get(column, "") for column in columns}
        for item in all_described(queue, outcomes(queue, only_reviewed=True))
        for review in item["reviews"]
    )
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def reviews_response(queue: Queue, format: str) -> StreamingHttpResponse:
    filename = f"queue-{queue.pk}-{'simulated-' if queue.simulated else ''}{queue.rubric_name}.{format}"
    return attachment(filename, export_reviews(queue, format))
