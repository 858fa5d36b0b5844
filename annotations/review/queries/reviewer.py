"""What a Reviewer may know: their own work and its versions, and the others' answers once those are in dispute.

A page names a version when it saves, so that it never replaces something that it has not shown.
"""

import json
import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import TypedDict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.core.access import role_of
from annotations.models import Output, User
from annotations.models.review import Item, Review, Reviewer, WorkingCopy
from annotations.models.tokens import digest
from annotations.operations import Role
from annotations.review.rubrics import Answer, Rubric, rubric_of

PACE_ANSWERS, LEAST_PACE_ANSWERS = 30, 5


class OwnProgress(TypedDict):
    """A Reviewer's counts. `left` is the most that they will get, since others may share the Queue."""

    done: int
    left: int
    total: int
    skipped: int


def own_progress(reviewer: Reviewer) -> OwnProgress:
    wanted = reviewer.queue.items.filter(**reviewer.wanted).exclude(batch__in=taken_batches(reviewer))
    done, left = reviewer.answers.count(), wanted.exclude(pk__in=reviewer.answers.values("item")).count()
    return {"done": done, "left": left, "total": done + left, "skipped": reviewer.holds.filter(skipped=True).count()}


def minutes_for(reviewer: Reviewer, items: int) -> int | None:
    """Return the minutes that this many Items take at the Reviewer's recent pace, or None if that is unknown.

    The pace is a median, so that a break doesn't count.
    """
    times = list(reviewer.answers.order_by("-pk").values_list("created_at", flat=True)[:PACE_ANSWERS])
    if len(times) < LEAST_PACE_ANSWERS:
        return None
    return math.ceil(items * median((later - earlier).total_seconds() for later, earlier in pairwise(times)) / 60)


def more_may_come(reviewer: Reviewer) -> bool:
    """Return whether more Items can come later: another Batch of a Corpus, or disputes from unfinished reviews."""
    queue = reviewer.queue
    return bool(queue.corpus_id) or (reviewer.adjudicates and queue.items.filter(state=Item.State.OPEN).exists())


def taken_batches(reviewer: Reviewer) -> list[int]:
    """Return the numbers of the Batches that belong to others. Someone whose link has ended leaves a place free."""
    queue = reviewer.queue
    if reviewer.adjudicates or not queue.corpus_id:
        return []
    active = Count("reviewers", filter=Q(reviewers__expires_at__gt=timezone.now()))
    others = queue.batches.exclude(reviewers=reviewer).annotate(active=active)
    return list(others.filter(active__gte=queue.reviews_per_item).values_list("number", flat=True))


def last_step(reviewer: Reviewer) -> int | None:
    """Return the number of the Item that the Reviewer answered or skipped last."""
    answered = reviewer.answers.order_by("-pk").values_list("created_at", "item__number")
    skipped = reviewer.holds.filter(skipped=True).order_by("-touched_at").values_list("touched_at", "item__number")
    steps = [*answered[:1], *skipped[:1]]
    return max(steps)[1] if steps else None


def sees_others(reviewer: Reviewer, item: Item) -> bool:
    return reviewer.adjudicates or (item.discussed and reviewer.answers.filter(item=item).exists())


def disputed_answers(reviewer: Reviewer, item: Item) -> list[Review]:
    """Return an Item's independent Reviews, or none if this Reviewer may not see them."""
    if not sees_others(reviewer, item):
        return []
    return list(item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk"))


def draft_of(item: Item) -> str | None:
    if item.queue.drafts_id is None or item.sentence_id is None:
        return None
    drafts = Output.objects.filter(system=item.queue.drafts_id, sentence=item.sentence_id)
    return drafts.values_list("text", flat=True).first()


class OwnQueue(TypedDict):
    reviewer: Reviewer
    rubric: Rubric
    done: int


def invitations_of(user: User) -> list[OwnQueue]:
    """Return a member's own open Queues in the Project in scope."""
    reviewers = Reviewer.objects.filter(user=user, queue__closed=False).select_related("queue")
    return [
        {"reviewer": each, "rubric": rubric_of(each.queue), "done": each.answers.count()}
        for each in reviewers
        if each.has_link
    ]


def is_blind(reviewer: Reviewer) -> bool:
    """Return False for a member whose role lets them look up who wrote what."""
    role = reviewer.user and role_of(reviewer.user, reviewer.project_id)
    return not (role and role.includes(Role.VIEWER))


def comparable(reviewer: Reviewer) -> QuerySet[Item]:
    """Return the Items that both have answered, in the Batches that this Reviewer has finished.

    The other's answers would colour those that are still to be given, so a skipped Item holds its Batch back too.
    """
    answered = Exists(reviewer.reviews.filter(item=OuterRef("pk"), superseded=False, is_adjudication=False))
    # A link that was added comes last in the Queue, and must not hold its Batch up until then.
    waiting = reviewer.queue.items.filter(~answered, state=Item.State.OPEN, origin__added=False)
    complete = reviewer.queue.items.filter(answered, link__isnull=False).exclude(state=Item.State.OPEN)
    return complete.exclude(batch__in=waiting.values("batch"))


def discussable(reviewer: Reviewer) -> QuerySet[Item]:
    return comparable(reviewer).filter(state=Item.State.DISPUTED)


class Turn(TypedDict):
    """A Remark. `by` is the number of its writer's answer, or None if they gave none."""

    by: int | None
    text: str
    proposal: Answer | None
    refers: bool


def thread(item: Item) -> list[Turn]:
    """Return the discussion of an Item, in which nobody is named."""
    reviews = item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk")
    numbers = {pk: number for number, pk in enumerate(reviews.values_list("reviewer", flat=True), 1)}
    return [
        {"by": numbers.get(each.reviewer_id), "text": each.text, "proposal": each.proposal, "refers": each.for_doctor}
        for each in item.remarks.all()
    ]


def latest_proposals(item: Item) -> dict[int, Answer]:
    """Return each Reviewer's last proposal by their ID, the newest first."""
    latest: dict[int, Answer] = {}
    for remark in item.remarks.order_by("-pk"):
        if remark.proposal:
            latest.setdefault(remark.reviewer_id, remark.proposal)
    return latest


def unsent_items(reviewer: Reviewer) -> list[int]:
    """Return the numbers of the Items in whose discussion the Reviewer has something unsent, the latest first."""
    copies = reviewer.copies.filter(in_discussion=True, in_conflict=False).order_by("-saved_at")
    return list(copies.values_list("item__number", flat=True))


def awaits(reviewer: Reviewer, item: Item) -> bool:
    """Return whether a disputed Item awaits this Reviewer, because the last word on it is not theirs."""
    return not item.for_doctor and item.remarks.values_list("reviewer", flat=True).last() != reviewer.pk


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
    """Return the Reviewer's answer to an Item, or else what they have typed for it."""
    if not in_discussion and (own := reviewer.answers.filter(item=item).first()):
        return Work(rubric_of(reviewer.queue).as_typed(own.label, own.details), is_answer=True)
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
