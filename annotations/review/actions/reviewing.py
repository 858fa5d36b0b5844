"""What a Reviewer does. Every step names its Item and is safe to repeat."""

from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from annotations.models.review import Hold, Item, Queue, Review, Reviewer
from annotations.review.actions.queues import OutOfDate, lock_queue
from annotations.review.queries.reviewer import answer_version, dispute_version, draft_of, last_step, taken_batches
from annotations.review.rubrics import Answer, rubric_of
from simplifier.errors import InputError

HOLD_TIME = timedelta(minutes=30)


def lock_for_reviewer(reviewer: Reviewer) -> None:
    """Lock the Reviewer's Queue, and refuse if it is closed.

    Call it first in a transaction: one that had touched a Hold before it waited here could deadlock.
    """
    lock_queue(reviewer.queue)
    require_open(reviewer.queue)


def require_open(queue: Queue) -> None:
    if queue.closed:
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
    """Return the Hold on the Item that the Reviewer had in hand or else on the first that needs them, if any."""
    lock_for_reviewer(reviewer)
    holds = reviewer.holds.filter(skipped=False)
    # Others may have finished an Item meanwhile. It is then dropped, unless that would lose typed text.
    wanted = {f"item__{field}": value for field, value in reviewer.wanted.items()}
    typed = Exists(reviewer.copies.filter(item=OuterRef("item"), in_discussion=False))
    holds.filter(~typed, saw_draft=False).exclude(**wanted).delete()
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


@transaction.atomic
def give_review(reviewer: Reviewer, number: int, answer: Answer, *, seen: str | None = None) -> None:
    """Store a Reviewer's answer. A late one is kept beside those that took its place; a second supersedes their first.

    A page calls `saving.keep` first, which holds back a save that is out of date. `seen` is the version of the
    answers that an adjudicator's page showed.
    """
    lock_for_reviewer(reviewer)
    item = item_of(reviewer, number)
    hold, own = reviewer.holds.filter(item=item).first(), reviewer.answers.filter(item=item).first()
    if own is None:
        require_theirs(reviewer, item, is_held=hold is not None)
    label, details = rubric_of(reviewer.queue).read(item, answer)
    if own and (own.label, own.details) == (label, details):
        return
    if reviewer.adjudicates and seen is not None and seen != dispute_version(reviewer, item):
        raise OutOfDate(gettext("A reviewer changed their answer while this page was open. Read it, and answer again."))
    standing = list(_standing(item))
    if own:
        _supersede(own)
    # An adjudicator has read the others' texts, and through them any draft that those began from.
    known = [each for each in standing if reviewer.adjudicates or each == own]
    item.reviews.create(
        project_id=item.project_id,
        reviewer=reviewer,
        label=label,
        details=details,
        is_adjudication=reviewer.adjudicates,
        from_draft=bool(hold and hold.saw_draft) or any(each.from_draft for each in known),
    )
    put_down(reviewer, item)
    settle(item)


def put_down(reviewer: Reviewer, item: Item) -> None:
    """Take a finished Item out of the Reviewer's hands. A save that is in conflict still awaits their choice."""
    reviewer.holds.filter(item=item).delete()
    reviewer.copies.filter(item=item, in_discussion=False, in_conflict=False).delete()


def require_theirs(reviewer: Reviewer, item: Item, *, is_held: bool) -> None:
    """Refuse an Item that the Reviewer has not answered and may not answer."""
    if not reviewer.adjudicates:
        if not is_held and item.batch in taken_batches(reviewer):
            raise InputError(gettext("This item’s batch has its two reviewers already."))
        return
    if _standing(item).filter(is_adjudication=True).exists():
        raise InputError(gettext("Someone else has adjudicated item %(number)s. Skip it to go on.") % vars(item))
    if item.state != Item.State.DISPUTED and not is_held:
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
    """Work out an Item's state from its standing Reviews, and save it."""
    standing = list(_standing(item))
    answers = [{"label": each.label, **each.details} for each in standing if not each.is_adjudication]
    item.review_count = len(answers)
    item.for_doctor = rubric_of(item.queue).needs_doctor(item, answers)
    # An undone answer is wanted again even after an adjudication, just as it is where the Reviewers agreed.
    if len(answers) < item.queue.reviews_per_item:
        item.state = Item.State.OPEN
    elif len(answers) < len(standing):
        item.state = Item.State.SETTLED
    else:
        is_clear = rubric_of(item.queue).agree(answers) and not item.for_doctor
        item.state = Item.State.SETTLED if is_clear else Item.State.DISPUTED
    item.save(update_fields=["review_count", "for_doctor", "state"])


@transaction.atomic
def skip(reviewer: Reviewer, number: int) -> None:
    lock_for_reviewer(reviewer)
    reviewer.holds.filter(item__number=number).update(skipped=True, touched_at=timezone.now())


@transaction.atomic
def revisit_skipped(reviewer: Reviewer) -> None:
    """Put all the Items that the Reviewer skipped in their hands again."""
    lock_for_reviewer(reviewer)
    # Dated back, so that they hold no place from others until they are on the screen again.
    reviewer.holds.filter(skipped=True).update(skipped=False, touched_at=timezone.now() - HOLD_TIME)


@transaction.atomic
def undo(reviewer: Reviewer, number: int, version: str) -> None:
    """Take back the Reviewer's last answer or a skip. `version` is that of the answer as their page knew it."""
    lock_for_reviewer(reviewer)
    item, current = item_of(reviewer, number), answer_version(reviewer, number)
    if current and (current != version or last_step(reviewer) != number):
        raise OutOfDate(gettext("You have since worked on another device or tab, so nothing was undone."))
    reopen(reviewer, item)


def reopen(reviewer: Reviewer, item: Item) -> None:
    """Put an answered or skipped Item in the Reviewer's hands again, with what they had filled in."""
    if own := reviewer.answers.filter(item=item).first():
        _supersede(own)
        settle(item)
        typed = rubric_of(reviewer.queue).as_typed(own.label, own.details)
        reviewer.holds.create(project_id=item.project_id, item=item, saw_draft=own.from_draft)
        reviewer.copies.create(project_id=item.project_id, item=item, typed=typed)
    else:
        reviewer.holds.filter(item=item).update(skipped=False, touched_at=timezone.now())


@transaction.atomic
def take_draft(reviewer: Reviewer, number: int) -> None:
    """Let the Reviewer see the simplifier's draft of the Item in hand.

    A draft is sent only on request, so that `from_draft` is true of everyone who has seen it.
    """
    lock_for_reviewer(reviewer)
    hold = reviewer.holds.filter(item__number=number).first()
    if hold is None or draft_of(hold.item) is None:
        raise InputError(gettext("There is no draft of this sentence."))
    hold.saw_draft = True
    hold.save(update_fields=["saw_draft"])
