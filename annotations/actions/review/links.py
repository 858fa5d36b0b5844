"""What only the review of Links has: adding one, the discussion, and the doctor."""

from django.db import transaction
from django.utils.translation import gettext

from annotations.actions.corpora.batches import append_items
from annotations.actions.review.reviewing import give_review, item_of, settle, take_turn
from annotations.models.corpora import Link
from annotations.models.review import Item, Reviewer
from annotations.models.review.rubrics import LINK, Answer
from annotations.models.review.rubrics.base import typed_text
from annotations.models.review.rubrics.link import ACCEPTED, chosen_pair
from annotations.queries.corpora.links import link_items, pair_digest
from annotations.queries.review.discussion import comparable, discussable
from simplifier.alignment.flags import link_flags
from simplifier.errors import InputError

MAX_REMARKS_PER_ITEM = 100


def _in_hand(reviewer: Reviewer, number: int) -> tuple[Item, Link]:
    take_turn(reviewer)
    item = item_of(reviewer, number)
    if item.link is None or not reviewer.holds.filter(item=item).exists():
        raise InputError(gettext("That item is no longer in your hands. Reload the page."))
    return item, item.link


@transaction.atomic
def add_link(reviewer: Reviewer, number: int, ticked: Answer) -> None:
    """A Link that the aligner missed joins the Batch. Adding it is one Reviewer's acceptance; it needs the other's."""
    item, shown = _in_hand(reviewer, number)
    chosen = chosen_pair(shown, ticked)
    texts = chosen["source_text"], chosen["target_text"]
    if (digest := pair_digest(*texts)) == shown.digest:
        raise InputError(gettext("First tick the passages of the missing link. These belong to the present one."))
    # That the pair is in review already is not said, since it would show what the other Reviewer has added.
    added = reviewer.queue.items.filter(link__digest=digest).first()
    if added is None:
        link = shown.document.links.filter(digest=digest).first() or shown.document.links.create(
            project_id=shown.project_id,
            corpus=shown.corpus,
            source=chosen["source"],
            target=chosen["target"],
            method=Link.ADDED,
            flags=" ".join(link_flags(*texts, shown.corpus.language)),
            digest=digest,
        )
        [added] = append_items(reviewer.queue, item.batch, link_items([link.pk], added=True))
    is_theirs_to_review = added.batch == item.batch and added.state == Item.State.OPEN and not reviewer.adjudicates
    if is_theirs_to_review and not added.reviews.filter(reviewer=reviewer, superseded=False).exists():
        give_review(reviewer, added.number, {"label": ACCEPTED, **added.context})
    kept = {name: ticked[name] for name in ("comment", "question") if ticked.get(name)}
    reviewer.holds.filter(item=item).update(typed=kept)


@transaction.atomic
def open_discussion(reviewer: Reviewer) -> list[Item]:
    """The disputed Items of the Batches that they have finished."""
    take_turn(reviewer)
    # The agreed answers are fixed too: an Item's absence gives them away, and so would an undo that only they allow.
    comparable(reviewer).filter(discussed=False).update(discussed=True)
    return list(discussable(reviewer).order_by("number"))


@transaction.atomic
def discuss(reviewer: Reviewer, number: int, answer: Answer, *, refer: bool = False) -> None:
    """Say something, propose an Answer, or pass the Item to the doctor. Two equal proposals settle it."""
    take_turn(reviewer)
    item = discussable(reviewer).filter(number=number, discussed=True).first()
    if item is None:
        raise InputError(gettext("This item is not open for discussion any more."))
    proposal = None
    if "label" in answer and not refer:
        label, details = LINK.read(item, answer)
        proposal = {"label": label, **details, "question": "", "comment": ""}
    _remark(reviewer, item, answer.get("comment", ""), proposal, refer)
    latest = {each.reviewer_id: each.proposal for each in item.remarks.all() if each.proposal}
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
    """An adjudicator passes on the Item that they have in hand."""
    item, _ = _in_hand(reviewer, number)
    if not reviewer.adjudicates or reviewer.is_doctor:
        raise InputError(gettext("Accept the pair, or choose a reason to reject it."))
    _remark(reviewer, item, question, None, refer=True)
    reviewer.holds.filter(item=item).delete()
    settle(item)


def _remark(reviewer: Reviewer, item: Item, text: str, proposal: Answer | None, refer: bool) -> None:
    fields = {"text": typed_text(gettext("The comment"), text), "proposal": proposal, "for_doctor": refer}
    if not fields["text"] and not proposal:
        raise InputError(gettext("Write the question for the doctor.") if refer else gettext("Write a comment first."))
    if item.remarks.filter(reviewer=reviewer).values(*fields).last() == fields:
        return  # The same form, sent again.
    if item.remarks.count() >= MAX_REMARKS_PER_ITEM:
        raise InputError(gettext("This discussion is full. An adjudicator can settle it."))
    item.remarks.create(project_id=item.project_id, reviewer=reviewer, **fields)
