"""The steps that only a Reviewer of Links can take: adding a Link, discussing one, and asking the doctor."""

from django.db import transaction
from django.utils.translation import gettext

from annotations.corpora.actions import append_items
from annotations.corpora.queries import items_with_pair, link_items, pair_digest
from annotations.models.corpora import Link
from annotations.models.review import Item, Reviewer
from annotations.review.actions.queues import OutOfDate
from annotations.review.actions.reviewing import give_review, item_of, lock_for_reviewer, put_down, settle
from annotations.review.queries.reviewer import (
    comparable,
    current_work,
    discussable,
    latest_proposals,
    proposal_version,
    version_of,
)
from annotations.review.rubrics import Answer, typed_text
from annotations.review.rubrics.link import ACCEPTED, LINK, SIDES, chosen_pair
from simplifier.alignment.flags import link_flags
from simplifier.errors import InputError

MAX_REMARKS_PER_ITEM = 100


def _in_hand(reviewer: Reviewer, number: int) -> tuple[Item, Link]:
    """Lock the Queue, and return the Item with this number and its Link, if the Reviewer still holds it."""
    lock_for_reviewer(reviewer)
    item = item_of(reviewer, number)
    if item.link is None or not reviewer.holds.filter(item=item).exists():
        raise InputError(gettext("That item is no longer in your hands. Reload the page."))
    return item, item.link


@transaction.atomic
def add_link(reviewer: Reviewer, number: int, ticked: Answer) -> bool:
    """Put a pair that the aligner missed to review, in the Batch of the Item in hand.

    Return False, and add nothing, if the pair is accepted already. Adding it is one Reviewer's acceptance, and it needs
    the other's. A pair that was rejected gets a new Item, so that the answers that κ rests on stay as they were.
    """
    item, shown = _in_hand(reviewer, number)
    chosen = chosen_pair(shown, ticked) if ticked.keys() & SIDES else None
    if chosen is None or (digest := pair_digest(chosen["source_text"], chosen["target_text"])) == shown.digest:
        raise InputError(gettext("First tick the passages of the missing link. These belong to the present one."))
    _put_ticks_back(reviewer, item)
    earlier = items_with_pair(reviewer.queue, digest)
    if any(_is_accepted(reviewer, each) for each in earlier):
        return False
    # That the pair is in review already is not said, since it would show what the other Reviewer has added.
    unanswered = earlier.exclude(pk__in=reviewer.answers.values("item"))
    added = unanswered.exclude(state=Item.State.SETTLED).first() or _new_item(reviewer, item, shown, chosen, digest)
    if added.batch == item.batch and added.state == Item.State.OPEN and not reviewer.adjudicates:
        typed = current_work(reviewer, added).typed
        give_review(reviewer, added.number, {**typed, "label": ACCEPTED, **added.context})
    return True


def _put_ticks_back(reviewer: Reviewer, item: Item) -> None:
    """Drop the ticks from the Reviewer's unsent work on an Item, since they marked the added pair and not its own."""
    if copy := current_work(reviewer, item).copy:
        copy.typed = {name: value for name, value in copy.typed.items() if name not in SIDES}
        if copy.typed:
            copy.save()
        else:
            copy.delete()


def _is_accepted(reviewer: Reviewer, item: Item) -> bool:
    """Return whether an Item's own pair is accepted: by this person or, if they gave no answer, in the end.

    Once they have answered, the result must not depend on anyone else's answer, or adding would show what that was.
    """
    deciding = reviewer.answers.filter(item=item).first()
    if deciding is None and item.state == Item.State.SETTLED:
        deciding = item.reviews.filter(superseded=False).order_by("is_adjudication").last()
    return deciding is not None and deciding.label == ACCEPTED and not deciding.details["change"]


def _new_item(reviewer: Reviewer, beside: Item, shown: Link, chosen: Answer, digest: str) -> Item:
    """Add an Item for the chosen pair to the Batch of `beside`, and a Link for it if the Document has none."""
    link = shown.document.links.filter(digest=digest).first() or shown.document.links.create(
        project_id=shown.project_id,
        corpus=shown.corpus,
        source=chosen["source"],
        target=chosen["target"],
        method=Link.ADDED,
        flags=" ".join(link_flags(chosen["source_text"], chosen["target_text"], shown.corpus.language)),
        digest=digest,
    )
    [added] = append_items(reviewer.queue, beside.batch, link_items([link.pk], added=True))
    return added


@transaction.atomic
def open_discussion(reviewer: Reviewer) -> list[Item]:
    """Return the disputed Items of the Batches that the Reviewer has finished, whose answers can then not change."""
    lock_for_reviewer(reviewer)
    # The agreed answers are fixed too: an Item's absence gives them away, and so would an undo that only they allow.
    comparable(reviewer).filter(discussed=False).update(discussed=True)
    return list(discussable(reviewer).order_by("number"))


@transaction.atomic
def discuss(reviewer: Reviewer, number: int, answer: Answer, *, seen: str, refer: bool = False) -> None:
    """Say something, propose an Answer, or pass the Item to the doctor. Two equal proposals settle it.

    A proposal replaces the Reviewer's last one, so `seen` is the version of that which their page showed.
    """
    lock_for_reviewer(reviewer)
    item = discussable(reviewer).filter(number=number, discussed=True).first()
    if item is None:
        raise InputError(gettext("This item is not open for discussion any more."))
    proposal = None
    if "label" in answer and not refer:
        label, details = LINK.read(item, answer)
        proposal = {"label": label, **details, "question": "", "comment": ""}
        if proposal_version(reviewer, item) not in (seen, version_of(proposal)):
            raise OutOfDate(
                gettext("You have made another proposal on another device or tab. To replace it, propose again.")
            )
    _remark(reviewer, item, answer.get("comment", ""), proposal, refer)
    reviewer.copies.filter(item=item, in_discussion=True, in_conflict=False).delete()
    latest = latest_proposals(item)
    if proposal and not item.for_doctor and len(latest) >= item.review_count and LINK.agree(list(latest.values())):
        details = {name: value for name, value in proposal.items() if name != "label"} | {"agreed": True}
        item.reviews.create(
            project_id=item.project_id,
            reviewer=reviewer,
            label=proposal["label"],
            details=details,
            is_adjudication=True,
        )
    settle(item)


@transaction.atomic
def refer_to_doctor(reviewer: Reviewer, number: int, question: str) -> None:
    """Pass the Item that an adjudicator has in hand on to the doctor, with their question."""
    item, _ = _in_hand(reviewer, number)
    if not reviewer.adjudicates or reviewer.is_doctor:
        raise InputError(gettext("Accept the pair, or choose a reason to reject it."))
    _remark(reviewer, item, question, None, refer=True)
    put_down(reviewer, item)
    settle(item)


def _remark(reviewer: Reviewer, item: Item, text: str, proposal: Answer | None, refer: bool) -> None:
    """Add a comment, a proposal or a question for the doctor to an Item's discussion."""
    fields = {"text": typed_text(gettext("The comment"), text), "proposal": proposal, "for_doctor": refer}
    if not fields["text"] and not proposal:
        raise InputError(gettext("Write the question for the doctor.") if refer else gettext("Write a comment first."))
    if item.remarks.filter(reviewer=reviewer).values(*fields).last() == fields:
        return  # The same form, sent again.
    if item.remarks.count() >= MAX_REMARKS_PER_ITEM:
        raise InputError(gettext("This discussion is full. An adjudicator can settle it."))
    item.remarks.create(project_id=item.project_id, reviewer=reviewer, **fields)
