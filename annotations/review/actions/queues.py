"""Making a Queue, whatever its rubric, and letting people into it."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.core import rows
from annotations.core.audit import Event, audit
from annotations.core.bulk import insert
from annotations.core.rows import check, save_checked
from annotations.files.text import check_text, with_plain_breaks
from annotations.languages.queries import language_choices
from annotations.models import Membership
from annotations.models.review import Item, Queue, Review, Reviewer, link_expiry
from annotations.models.tokens import new_token
from annotations.review.operations import MAX_GUIDANCE_CHARACTERS
from annotations.review.queries.reviewer import version_of
from simplifier.errors import InputError
from simplifier.languages import language_code

MAX_REVIEWERS = 50


class OutOfDate(InputError):
    """The request names a version that is no longer current, so it has replaced nothing."""


def fill_queue(queue: Queue, items: Iterable[dict[str, Any]]) -> Queue:
    """Save the Queue with an Item for each set of fields, in order. It stays hidden until it is marked ready."""
    check_text("The guidance", queue.guidance, MAX_GUIDANCE_CHARACTERS)
    save_checked(queue)
    insert(
        Item,
        (
            Item(project_id=queue.project_id, queue=queue, number=i + 1, batch=i // queue.batch_size + 1, **fields)
            for i, fields in enumerate(items)
        ),
    )
    return queue


def lock_queue(queue: Queue) -> None:
    """Lock a Queue's row until the transaction ends, and read again whether it is closed.

    Experts are few and their writes take milliseconds, so within a Queue they simply wait for each other.
    """
    queue.closed = Queue.objects.select_for_update(no_key=True).values_list("closed", flat=True).get(pk=queue.pk)


@transaction.atomic
def change_queue(
    queue: Queue, *, closed: bool | None = None, guidance: str | None = None, guidance_version: str | None = None
) -> None:
    """Close or reopen a Queue, or set its guidance. With `guidance_version`, only that version is replaced."""
    rows.lock(queue)
    if guidance is not None:
        guidance, current = with_plain_breaks(guidance), with_plain_breaks(queue.guidance)
        check_text("The guidance", guidance, MAX_GUIDANCE_CHARACTERS)
        if guidance != current and guidance_version not in (None, version_of(queue.guidance)):
            raise OutOfDate("The guidance has been changed since the version that you named, so yours was not saved.")
        queue.guidance = guidance
    if closed is not None:
        queue.closed = closed
    queue.save(update_fields=["closed", "guidance"])


def require_unreviewed(queues: Iterable[Queue]) -> None:
    """Lock the Queues, and refuse if any has a Review. Call it in the transaction that deletes them."""
    for queue in queues:
        lock_queue(queue)
        if Review.objects.filter(reviewer__queue=queue).exists():
            raise InputError("It has reviews, which are never deleted. Close the queue instead.")


@transaction.atomic
def invite(queue: Queue, *, name: str, adjudicates: bool = False, doctor: bool = False, language: str = "") -> Reviewer:
    """Add a person to a Queue. If `name` is a member's username, the Queue also appears on their project page.

    Only the review of a Corpus has a doctor. Without a `language`, pages are in the Corpus's own or in English.
    """
    if doctor and not queue.corpus:
        raise InputError("Only the review of a corpus has a doctor.")
    adjudicates = adjudicates or doctor
    if queue.simulated:
        raise InputError("This queue has simulated labels, which never mix with people’s. Draw a new sample.")
    lock_queue(queue)
    name = " ".join(name.split())
    check_text("The name", name)
    member = Membership.objects.filter(project=queue.project_id, user__username__iexact=name).first()
    reviewer = Reviewer(
        project_id=queue.project_id,
        queue=queue,
        name=name,
        adjudicates=adjudicates,
        is_doctor=doctor,
        language=language_code(language) if language else queue.corpus.language if queue.corpus else "en",
        user=member.user if member else None,
    )
    check(reviewer)
    invited = [each.casefold() for each in queue.reviewers.values_list("name", flat=True)]
    if name.casefold() in invited:
        raise InputError(f"{name} is invited already. One person has one part in a queue, so that reviews stay apart.")
    if len(invited) >= MAX_REVIEWERS:
        raise InputError(f"A queue can have at most {MAX_REVIEWERS} people.")
    if adjudicates and queue.reviews_per_item < 2 and not queue.items.filter(state=Item.State.DISPUTED).exists():
        raise InputError("Each item gets one review here, so there is nothing to adjudicate.")
    reviewer.save()
    audit(Event.ACCESS, queue, f"invited {name} to {'adjudicate' if adjudicates else 'review'}")
    return reviewer


def set_language(reviewer: Reviewer, language: str) -> None:
    """Change the language of a Reviewer's pages, if the Project has pages in that one."""
    if language and language in language_choices():
        reviewer.language = language
        reviewer.save(update_fields=["language"])


def renew_link(reviewer: Reviewer) -> None:
    reviewer.token, reviewer.expires_at = new_token(), link_expiry()
    reviewer.save(update_fields=["token", "expires_at"])
    audit(Event.ACCESS, reviewer.queue, f"made a new link for {reviewer.name}")


def revoke_link(reviewer: Reviewer) -> None:
    """End a Reviewer's link. Their Reviews stay."""
    reviewer.expires_at = timezone.now()
    reviewer.save(update_fields=["expires_at"])
    audit(Event.ACCESS, reviewer.queue, f"revoked the link of {reviewer.name}")
