"""What a Reviewer does. Every step names its Item and is safe to repeat."""

import json
from collections import Counter
from datetime import timedelta

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from annotations.actions.review.queues import lock
from annotations.files.text import NOT_TEXT
from annotations.models.review import Hold, Item, Review, Reviewer
from annotations.models.review.rubrics import Answer
from annotations.queries.review.reviewer import draft_of, last_step, taken_batches
from simplifier.errors import InputError

HOLD_TIME = timedelta(minutes=30)
MAX_TYPED_CHARACTERS = 60_000


def take_turn(reviewer: Reviewer) -> None:
    """Call first in a transaction: one that had touched a Hold before it waited here could deadlock."""
    lock(reviewer.queue)
    if reviewer.queue.closed:
        raise InputError(gettext("This queue is closed, and takes no more answers."))


def item_of(reviewer: Reviewer, number: int) -> Item:
    item = reviewer.queue.items.filter(number=number).first()
    if item is None:
        raise InputError(gettext("This queue has no item %(number)s.") % {"number": number})
    return item


def _standing(item: Item) -> QuerySet[Review]:
    return item.reviews.filter(superseded=False)


@transaction.atomic
def next_hold(reviewer: Reviewer) -> Hold | None:
    """The Item that the Reviewer had in hand, or else the first that needs them."""
    take_turn(reviewer)
    holds = reviewer.holds.filter(skipped=False)
    # Others may have finished an Item meanwhile. It is then dropped, unless that would lose typed text.
    wanted = {f"item__{field}": value for field, value in reviewer.wanted.items()}
    holds.filter(typed={}, saw_draft=False).exclude(**wanted).delete()
    if hold := holds.select_related("item").order_by("-touched_at", "-pk").first():
        hold.touched_at = timezone.now()
        hold.save(update_fields=["touched_at"])
        return hold
    # Looking on from their last Item spares a scan of all that they have done. Gaps behind them come at the end.
    item = _first_wanting(reviewer, after=last_step(reviewer) or 0) or _first_wanting(reviewer, after=0)
    if item is None:
        return None
    if item.link_id and not reviewer.adjudicates:
        reviewer.queue.batches.get(number=item.batch).reviewers.add(reviewer)
    return reviewer.holds.create(project_id=reviewer.project_id, item=item)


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
        number__gt=after,
        **reviewer.wanted,
    ).exclude(batch__in=taken_batches(reviewer))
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
        raise InputError(
            gettext("An answer can have at most %(limit)s characters.") % {"limit": intcomma(MAX_TYPED_CHARACTERS)}
        )
    if "\\u0000" in text.replace("\\\\", "") or NOT_TEXT.search(text):  # PostgreSQL can't store them.
        raise InputError(gettext("The answer has a character that is not text."))


@transaction.atomic
def give_review(reviewer: Reviewer, number: int, answer: Answer) -> None:
    """A late answer is kept beside those that took its place, and a second one supersedes the Reviewer's first."""
    take_turn(reviewer)
    item = item_of(reviewer, number)
    hold = reviewer.holds.filter(item=item).first()
    if item.batch in taken_batches(reviewer) and hold is None:
        raise InputError(gettext("This item’s batch has its two reviewers already."))
    label, details = reviewer.queue.rubric.read(item, answer)
    standing = list(_standing(item))
    if own := reviewer.answers.filter(item=item).first():
        if (own.label, own.details) == (label, details):
            return
        _supersede(own)
    elif reviewer.adjudicates:
        _require_dispute(reviewer, item, standing, hold)
    # An adjudicator has read the others' texts, and through them any draft that those began from.
    seen = [each for each in standing if reviewer.adjudicates or each == own]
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
    settle(item)


def _require_dispute(reviewer: Reviewer, item: Item, standing: list[Review], hold: Hold | None) -> None:
    if any(each.is_adjudication for each in standing):
        raise InputError(gettext("Someone else has adjudicated item %(number)s. Skip it to go on.") % vars(item))
    if item.state != Item.State.DISPUTED and hold is None:
        raise InputError(gettext("The reviewers don’t disagree on item %(number)s. Skip it to go on.") % vars(item))
    if item.for_doctor != reviewer.is_doctor:
        raise InputError(gettext("Item %(number)s is for someone else to settle. Skip it to go on.") % vars(item))


def _supersede(review: Review) -> None:
    # Whether this is refused must not depend on what anyone else answered, or trying it would show that.
    item = review.item
    if not review.is_adjudication and item.discussed:
        raise InputError(gettext("The discussion of this batch has been opened, so your answer stands."))
    review.superseded = True
    review.save(update_fields=["superseded"])


def settle(item: Item) -> None:
    standing = list(_standing(item))
    answers = [{"label": each.label, **each.details} for each in standing if not each.is_adjudication]
    item.review_count = len(answers)
    item.for_doctor = bool(item.link_id) and (
        any(each["question"] for each in answers) or item.remarks.filter(for_doctor=True).exists()
    )
    # An undone answer is wanted again even after an adjudication, just as it is where the Reviewers agreed.
    if len(answers) < item.queue.reviews_per_item:
        item.state = Item.State.OPEN
    elif len(answers) < len(standing):
        item.state = Item.State.SETTLED
    else:
        is_clear = item.queue.rubric.agree(answers) and not item.for_doctor
        item.state = Item.State.SETTLED if is_clear else Item.State.DISPUTED
    item.save(update_fields=["review_count", "for_doctor", "state"])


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
    item = item_of(reviewer, number)
    if own := reviewer.answers.filter(item=item).first():
        _supersede(own)
        settle(item)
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
