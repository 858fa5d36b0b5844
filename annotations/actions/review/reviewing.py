"""What a Reviewer does. Every step names its Item and is safe to repeat."""

import json
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.actions.review.queues import lock
from annotations.files.text import NOT_TEXT
from annotations.models.review import Hold, Item, Review, Reviewer
from annotations.models.review.rubrics import Answer
from annotations.queries.review.reviewer import draft_of, last_step
from simplifier.errors import InputError

HOLD_TIME = timedelta(minutes=30)
MAX_TYPED_CHARACTERS = 60_000


def take_turn(reviewer: Reviewer) -> None:
    """Call first in a transaction: one that had touched a Hold before it waited here could deadlock."""
    lock(reviewer.queue)
    if reviewer.queue.closed:
        raise InputError("This queue is closed, and takes no more answers.")


def _item(reviewer: Reviewer, number: int) -> Item:
    item = reviewer.queue.items.filter(number=number).first()
    if item is None:
        raise InputError(f"This queue has no item {number}.")
    return item


def _standing(item: Item) -> QuerySet[Review]:
    return item.reviews.filter(superseded=False)


@transaction.atomic
def next_hold(reviewer: Reviewer) -> Hold | None:
    """The Item that the Reviewer had in hand, or else the first that needs them."""
    take_turn(reviewer)
    holds = reviewer.holds.filter(skipped=False)
    # Others may have finished an Item meanwhile. It is then dropped, unless that would lose typed text.
    holds.filter(typed={}, saw_draft=False).exclude(item__state=_wanted_state(reviewer)).delete()
    if hold := holds.select_related("item").order_by("-touched_at", "-pk").first():
        hold.touched_at = timezone.now()
        hold.save(update_fields=["touched_at"])
        return hold
    # Looking on from their last Item spares a scan of all that they have done. Gaps behind them come at the end.
    item = _first_wanting(reviewer, after=last_step(reviewer) or 0) or _first_wanting(reviewer, after=0)
    return reviewer.holds.create(project_id=reviewer.project_id, item=item) if item else None


def _wanted_state(reviewer: Reviewer) -> Item.State:
    return Item.State.DISPUTED if reviewer.adjudicates else Item.State.OPEN


def _first_wanting(reviewer: Reviewer, *, after: int) -> Item | None:
    queue = reviewer.queue
    held = Counter(
        Hold.objects.filter(
            reviewer__queue=queue,
            reviewer__adjudicates=reviewer.adjudicates,
            skipped=False,
            touched_at__gt=timezone.now() - HOLD_TIME,
        ).values_list("item", flat=True)
    )
    unseen = queue.items.filter(
        ~Exists(reviewer.reviews.filter(item=OuterRef("pk"), superseded=False)),
        ~Exists(reviewer.holds.filter(item=OuterRef("pk"))),
        state=_wanted_state(reviewer),
        number__gt=after,
    )
    for item in unseen.order_by("number")[: len(held) + 1]:
        places = 1 if reviewer.adjudicates else queue.reviews_per_item - item.review_count
        if held[item.pk] < places:
            return item
    return None


def keep_typed(reviewer: Reviewer, number: int, typed: Answer) -> bool:
    """Store an unfinished answer, unchecked. False if the Item is no longer in their hands."""
    _check_typed(typed)
    return bool(reviewer.holds.filter(item__number=number).update(typed=dict(typed), touched_at=timezone.now()))


def _check_typed(typed: Answer) -> None:
    text = json.dumps(typed, ensure_ascii=False)
    if len(text) > MAX_TYPED_CHARACTERS:
        raise InputError(f"An answer can have at most {MAX_TYPED_CHARACTERS:,} characters.")
    if "\\u0000" in text.replace("\\\\", "") or NOT_TEXT.search(text):  # PostgreSQL can't store them.
        raise InputError("The answer has a character that is not text.")


@transaction.atomic
def give_review(reviewer: Reviewer, number: int, answer: Answer) -> None:
    """A late answer is kept beside those that took its place, and a second one supersedes the Reviewer's first."""
    take_turn(reviewer)
    item = _item(reviewer, number)
    label, details = reviewer.queue.rubric.read(item, answer)
    standing = list(_standing(item))
    hold = reviewer.holds.filter(item=item).first()
    if own := next((each for each in standing if each.reviewer_id == reviewer.pk), None):
        if (own.label, own.details) == (label, details):
            return
        _supersede(own)
    elif reviewer.adjudicates:
        _require_dispute(item, standing, hold)
    # An adjudicator has read the others' texts, and through them any draft that those began from.
    seen = [each for each in standing if reviewer.adjudicates or each is own]
    item.reviews.create(
        project_id=item.project_id,
        reviewer=reviewer,
        label=label,
        details=details,
        is_adjudication=reviewer.adjudicates,
        from_draft=bool(hold and hold.saw_draft) or any(each.from_draft for each in seen),
    )
    if hold:
        hold.delete()
    _settle(item)


def _require_dispute(item: Item, standing: list[Review], hold: Hold | None) -> None:
    if any(each.is_adjudication for each in standing):
        raise InputError(f"Someone else has adjudicated item {item.number}. Skip it to go on.")
    if item.state != Item.State.DISPUTED and hold is None:
        raise InputError(f"The reviewers don’t disagree on item {item.number}. Skip it to go on.")


def _supersede(review: Review) -> None:
    if not review.is_adjudication and _standing(review.item).filter(is_adjudication=True).exists():
        raise InputError(f"Item {review.item.number} has been adjudicated, so your earlier answer to it stands.")
    review.superseded = True
    review.save(update_fields=["superseded"])


def _settle(item: Item) -> None:
    standing = list(_standing(item))
    answers = [{"label": each.label, **each.details} for each in standing if not each.is_adjudication]
    item.review_count = len(answers)
    if len(answers) < len(standing):
        item.state = Item.State.SETTLED
    elif len(answers) < item.queue.reviews_per_item:
        item.state = Item.State.OPEN
    else:
        item.state = Item.State.SETTLED if item.queue.rubric.agree(answers) else Item.State.DISPUTED
    item.save(update_fields=["review_count", "state"])


@transaction.atomic
def skip(reviewer: Reviewer, number: int) -> None:
    take_turn(reviewer)
    reviewer.holds.filter(item__number=number).update(skipped=True, touched_at=timezone.now())


@transaction.atomic
def revisit_skipped(reviewer: Reviewer) -> None:
    take_turn(reviewer)
    # Dated back, so that they hold no place from others until they are on the screen again.
    reviewer.holds.filter(skipped=True).update(skipped=False, touched_at=timezone.now() - HOLD_TIME)


@transaction.atomic
def undo(reviewer: Reviewer, number: int) -> None:
    """Take back an answer or a skip, and put that Item in hand again with what had been filled in."""
    take_turn(reviewer)
    item = _item(reviewer, number)
    if own := _standing(item).filter(reviewer=reviewer).first():
        _supersede(own)
        _settle(item)
        typed = {"label": own.label, **own.details}
        reviewer.holds.create(project_id=item.project_id, item=item, typed=typed, saw_draft=own.from_draft)
    else:
        reviewer.holds.filter(item=item).update(skipped=False, touched_at=timezone.now())


@transaction.atomic
def take_draft(reviewer: Reviewer, number: int) -> None:
    """A draft is sent only on request, so that `from_draft` is true of everyone who has seen it."""
    take_turn(reviewer)
    hold = reviewer.holds.filter(item__number=number).first()
    if hold is None or draft_of(hold.item) is None:
        raise InputError("There is no draft of this sentence.")
    hold.saw_draft = True
    hold.save(update_fields=["saw_draft"])
