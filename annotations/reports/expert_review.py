"""The files in which an archive has the expert reviews behind a scorecard.

They hold no names, no comments and no texts, since no owner has cleared a review's texts for anyone but its Reviewers.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from itertools import count

from annotations.files.exports import csv_rows
from annotations.models.review import Queue
from annotations.reports.scorecard.card import Scored
from annotations.reports.scorecard.reviews import RUBRIC_OF
from annotations.review.marks import VERDICTS
from annotations.review.queries.facts import harmful_in, marks_in, verdicts_in
from annotations.review.queries.outcomes import StandingReview, outcomes

_HEADER = (
    *("QUEUE", "RUBRIC", "ITEM", "TEXT", "DOCUMENT", "SYSTEM", "WEIGHT", "REVIEWER", "ADJUDICATION", "DECIDING"),
    *("LABEL", "KINDS", "HARMFUL", *(f"FACTS_{verdict.upper()}" for verdict in VERDICTS), "SIMULATED"),
)
_EXPLAINED = """\
reviews.csv          Each expert's answer about an output, once for each SYSTEM that wrote it. TEXT is the original's
                     row in the dataset, and WEIGHT is how many outputs the item stands for. The figures rest on the
                     DECIDING answers. KINDS names the errors, HARMFUL counts those that could harm, and the columns
                     FACTS_ count the key facts. Reviewers are numbered, and there are no texts and no comments
reviews.json         Each system's figures from those answers
"""


def review_files(scored: Scored) -> tuple[dict[str, bytes], str]:
    """Return the files about a scorecard's expert reviews, and the lines of a README that explain them."""
    if not scored.queues:
        return {}, ""
    systems, people, documents = scored.card["systems"], _numbering(), _numbering()
    rows = [row for queue in scored.queues for row in _rows(queue, systems, people, documents)]
    figures = {
        name: {column: cell for column, cell in row.items() if column in RUBRIC_OF} for name, row in systems.items()
    }
    files = {"reviews.csv": b"".join(csv_rows(_HEADER, rows)), "reviews.json": json.dumps(figures, indent=1).encode()}
    return files, _EXPLAINED


def _numbering() -> defaultdict[Hashable, int]:
    """Return a mapping that gives each new key the next number, from 1."""
    return defaultdict(count(1).__next__)


def _rows(
    queue: Queue, systems: Collection[str], people: dict[Hashable, int], documents: dict[Hashable, int]
) -> Iterator[list[object]]:
    names = dict(queue.reviewers.values_list("pk", "name"))  # One person has the same name in several Queues.
    places = {row[0]: row[1:] for row in queue.items.values_list("number", "sentence__position", "sentence__document")}
    for outcome in outcomes(queue, only_reviewed=True):
        position, document = places[outcome.number]
        item = [queue.pk, queue.rubric_name, outcome.number, position + 1, documents[document] if document else ""]
        for system in filter(systems.__contains__, outcome.weights):
            for each in outcome.reviews:
                who = [people[names[each.reviewer]], each.is_adjudication, each in outcome.deciding]
                yield [*item, system, outcome.weights[system], *who, *_answer(each), queue.simulated]


def _answer(review: StandingReview) -> list[object]:
    """Return the cells of a Review's label, errors and key facts. A count that its rubric doesn't ask for is blank."""
    details, verdicts = review.details, verdicts_in(review)
    kinds = [*details.get("kinds", ()), *(mark["kind"] for mark in marks_in(review))]
    harmful = harmful_in(review) if "marks" in details else int(details["harm"]) if "harm" in details else ""
    return [review.label, " ".join(kinds), harmful, *(verdicts.count(each) if verdicts else "" for each in VERDICTS)]
