"""What a Reviewer may know: their own work, and for an adjudicator or in a discussion the answers in dispute."""

import math
from itertools import pairwise
from statistics import median
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from annotations.core.access import role_of
from annotations.models import Output, User
from annotations.models.review import Item, Review, Reviewer
from annotations.operations import Role

PACE_ANSWERS, LEAST_PACE_ANSWERS = 30, 5


def own_progress(reviewer: Reviewer) -> dict[str, int]:
    """`left` is at most what they will get, since others may share the Queue."""
    wanted = reviewer.queue.items.filter(**reviewer.wanted).exclude(batch__in=taken_batches(reviewer))
    done, left = reviewer.answers.count(), wanted.exclude(pk__in=reviewer.answers.values("item")).count()
    return {"done": done, "left": left, "total": done + left, "skipped": reviewer.holds.filter(skipped=True).count()}


def minutes_for(reviewer: Reviewer, items: int) -> int | None:
    """At their recent pace. It is a median, so that a break doesn't count."""
    times = list(reviewer.answers.order_by("-pk").values_list("created_at", flat=True)[:PACE_ANSWERS])
    if len(times) < LEAST_PACE_ANSWERS:
        return None
    return math.ceil(items * median((later - earlier).total_seconds() for later, earlier in pairwise(times)) / 60)


def more_may_come(reviewer: Reviewer) -> bool:
    """Beyond what is left for them now: another Batch of a Corpus, or disputes from unfinished reviews."""
    queue = reviewer.queue
    return bool(queue.corpus_id) or (reviewer.adjudicates and queue.items.filter(state=Item.State.OPEN).exists())


def taken_batches(reviewer: Reviewer) -> list[int]:
    """The Batches that belong to others. Someone whose link has ended leaves their place free."""
    queue = reviewer.queue
    if reviewer.adjudicates or not queue.corpus_id:
        return []
    active = Count("reviewers", filter=Q(reviewers__expires_at__gt=timezone.now()))
    others = queue.batches.exclude(reviewers=reviewer).annotate(active=active)
    return list(others.filter(active__gte=queue.reviews_per_item).values_list("number", flat=True))


def last_step(reviewer: Reviewer) -> int | None:
    """The number of the Item that they answered or skipped last."""
    answered = reviewer.answers.order_by("-pk").values_list("created_at", "item__number")
    skipped = reviewer.holds.filter(skipped=True).order_by("-touched_at").values_list("touched_at", "item__number")
    steps = [*answered[:1], *skipped[:1]]
    return max(steps)[1] if steps else None


def sees_others(reviewer: Reviewer, item: Item) -> bool:
    return reviewer.adjudicates or (item.discussed and reviewer.answers.filter(item=item).exists())


def disputed_answers(reviewer: Reviewer, item: Item) -> list[Review]:
    if not sees_others(reviewer, item):
        return []
    return list(item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk"))


def draft_of(item: Item) -> str | None:
    if item.queue.drafts_id is None or item.sentence_id is None:
        return None
    drafts = Output.objects.filter(system=item.queue.drafts_id, sentence=item.sentence_id)
    return drafts.values_list("text", flat=True).first()


def invitations_of(user: User) -> list[dict[str, Any]]:
    """A member's own open Queues in the Project in scope."""
    reviewers = Reviewer.objects.filter(user=user, queue__closed=False).select_related("queue")
    return [{"reviewer": each, "done": each.answers.count()} for each in reviewers if each.has_link]


def is_blind(reviewer: Reviewer) -> bool:
    """False for a member whose role lets them look up who wrote what."""
    role = reviewer.user and role_of(reviewer.user, reviewer.project_id)
    return not (role and role.includes(Role.VIEWER))
