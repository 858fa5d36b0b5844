"""What a Reviewer may know: their own work, and for an adjudicator the answers in dispute."""

from typing import Any

from annotations.access import role_of
from annotations.models import Output, Role, User
from annotations.models.review import Item, Review, Reviewer


def own_progress(reviewer: Reviewer) -> dict[str, int]:
    queue, done = reviewer.queue, reviewer.reviews.filter(superseded=False).count()
    return {
        "done": done,
        "skipped": reviewer.holds.filter(skipped=True).count(),
        "total": done + queue.items.filter(state=Item.State.DISPUTED).count() if reviewer.adjudicates else queue.size,
    }


def last_step(reviewer: Reviewer) -> int | None:
    """The number of the Item that they answered or skipped last."""
    answered = reviewer.reviews.filter(superseded=False).order_by("-pk").values_list("created_at", "item__number")
    skipped = reviewer.holds.filter(skipped=True).order_by("-touched_at").values_list("touched_at", "item__number")
    steps = [*answered[:1], *skipped[:1]]
    return max(steps)[1] if steps else None


def disputed_answers(reviewer: Reviewer, item: Item) -> list[Review]:
    if not reviewer.adjudicates:
        return []
    return list(item.reviews.filter(superseded=False, is_adjudication=False).order_by("pk"))


def draft_of(item: Item) -> str | None:
    if item.queue.drafts_id is None:
        return None
    drafts = Output.objects.filter(system=item.queue.drafts_id, sentence=item.sentence_id)
    return drafts.values_list("text", flat=True).first()


def invitations_of(user: User) -> list[dict[str, Any]]:
    """A member's own open Queues in the Project in scope."""
    reviewers = Reviewer.objects.filter(user=user, queue__closed=False).select_related("queue")
    return [{"reviewer": each, **own_progress(each)} for each in reviewers if each.has_link]


def is_blind(reviewer: Reviewer) -> bool:
    """False for a member whose role lets them look up who wrote what."""
    role = reviewer.user and role_of(reviewer.user, reviewer.project_id)
    return not (role and role.includes(Role.VIEWER))
