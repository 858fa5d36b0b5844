"""The versions that a page names when it saves, so that it never replaces something that it has not shown."""

import json
from dataclasses import dataclass

from annotations.models.review import Item, Reviewer, WorkingCopy
from annotations.models.review.rubrics import Answer
from annotations.models.tokens import digest
from annotations.review.queries.discussion import discussable, latest_proposals
from annotations.review.queries.reviewer import disputed_answers


def version_of(content: object) -> str:
    """Return a short name for JSON `content`, which is blank for empty content.

    A name that follows from the content needs no counter, and tells a Reviewer nothing about anyone else's activity.
    """
    return digest(json.dumps(content, sort_keys=True))[:16] if content else ""


@dataclass(frozen=True)
class Work:
    """Where a Reviewer stands on an Item: their answer, or else what their current WorkingCopy holds, if anything."""

    typed: Answer
    is_answer: bool = False
    copy: WorkingCopy | None = None

    @property
    def version(self) -> str:
        return version_of(self.typed)


def current_work(reviewer: Reviewer, item: Item, *, in_discussion: bool = False) -> Work:
    if not in_discussion and (own := reviewer.answers.filter(item=item).first()):
        return Work(reviewer.queue.rubric.as_typed(own.label, own.details), is_answer=True)
    copy = reviewer.copies.filter(item=item, in_discussion=in_discussion, in_conflict=False).first()
    return Work(copy.typed if copy else {}, copy=copy)


def answer_version(reviewer: Reviewer, number: int) -> str:
    """Return the version of the answer that undoing Item `number` would take back. It is blank for a skip."""
    return version_of(reviewer.answers.filter(item__number=number).values_list("label", "details").first())


def dispute_version(adjudicator: Reviewer, item: Item) -> str:
    """Return the version of the answers that an adjudicator decides between."""
    return version_of([each.pk for each in disputed_answers(adjudicator, item)])


def proposal_version(reviewer: Reviewer, item: Item) -> str:
    return version_of(latest_proposals(item).get(reviewer.pk))


def next_conflict(reviewer: Reviewer, *, in_discussion: bool = False) -> WorkingCopy | None:
    """Return the oldest save that awaits the Reviewer's choice. In a discussion that is over, none does."""
    conflicts = reviewer.copies.filter(in_conflict=True, in_discussion=in_discussion)
    if in_discussion:
        conflicts = conflicts.filter(item__in=discussable(reviewer))
    return conflicts.select_related("item").order_by("pk").first()


def conflict_version(conflict: WorkingCopy) -> str:
    """Return the version of both sides of a conflict."""
    work = current_work(conflict.reviewer, conflict.item, in_discussion=conflict.in_discussion)
    return version_of([conflict.typed, conflict.is_answer, work.typed, work.is_answer])
