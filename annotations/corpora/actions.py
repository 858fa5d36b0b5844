"""Drawing a Batch of Links for review."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from django.db import transaction
from django.db.models import Min, Q, Value
from django.db.models.functions import MD5, Concat

from annotations.core.access import acting_user, role_of
from annotations.core.audit import Event, audit
from annotations.core.rows import lock
from annotations.corpora.queries import collections_of, job_of
from annotations.models import Job, Role
from annotations.models.corpora import Corpus, Link
from annotations.models.review import Batch, Item, Queue, Reviewer
from annotations.models.review.queues import MAX_ITEMS
from annotations.models.review.rubrics import LINK
from annotations.queries.corpora.links import link_items
from annotations.review.actions import queues
from simplifier.alignment.flags import IDENTICAL
from simplifier.errors import InputError
from simplifier.sampling import uniform

DEFAULT_SIZE, MAX_SIZE = 100, 500
REVIEWERS_PER_BATCH = 2


def draw_batch(
    corpus: Corpus,
    *,
    size: int = DEFAULT_SIZE,
    seed: int = 0,
    collections: Sequence[str] = (),
    min_score: float = 0,
    max_score: float = 1,
    unflagged: bool = False,
) -> Batch:
    """Up to `size` pairs of texts that are in no earlier Batch, shared equally between the collections."""
    _check(corpus, size, collections, min_score, max_score)
    _require_owner_once_invited(corpus)
    wanted = Q(score__gte=min_score, score__lte=max_score) & (Q(flags="") if unflagged else ~Q(flags=IDENTICAL))
    names = sorted(set(collections or collections_of(corpus)))
    lowest = [_lowest(corpus, wanted & Q(document__collection=name), size, seed) for name in names]
    drawn: dict[str, int] = {}
    for digest, pk in filter(None, chain.from_iterable(zip_longest(*lowest))):
        drawn.setdefault(digest, pk)
    if not drawn:
        raise InputError("No link that fits these filters is left to draw.")
    # Served in a second random order, so that an unfinished batch is a random part of it.
    order = sorted(islice(drawn, size), key=lambda digest: uniform(f"order {seed}", digest))
    filters = {"collections": names, "min_score": min_score, "max_score": max_score, "unflagged": unflagged}
    return _write(corpus, link_items([drawn[digest] for digest in order]), order, {"seed": seed, **filters})


def _require_owner_once_invited(corpus: Corpus) -> None:
    """A new Batch shows more documents to whoever has a link, and only an owner lets texts out."""
    user = acting_user.get()
    if user and role_of(user, corpus.project_id) != Role.OWNER:
        invited = Reviewer.objects.filter(queue__corpus=corpus).select_related("queue")
        if any(each.has_link for each in invited):
            raise InputError("People have links to this review, so only an owner can add a batch.")


def _check(corpus: Corpus, size: int, collections: Sequence[str], min_score: float, max_score: float) -> None:
    if job_of(corpus).state != Job.State.DONE:
        raise InputError("The corpus is not fully aligned yet, and a batch is drawn from all of it.")
    if not 0 < size <= MAX_SIZE:
        raise InputError(f"A batch has from 1 to {MAX_SIZE} links.")
    if not 0 <= min_score <= max_score <= 1:
        raise InputError("The scores must be from 0 to 1, the lowest first.")
    if unknown := sorted(set(collections) - set(collections_of(corpus))):
        raise InputError(f"There is no collection {unknown[0]}. This corpus has {', '.join(collections_of(corpus))}.")


def _lowest(corpus: Corpus, wanted: Q, size: int, seed: int) -> list[tuple[str, int]]:
    """Each pair of texts has one random number, however often it repeats. The database sorts them, not our memory."""
    taken = Item.objects.filter(queue__corpus=corpus).values("link__digest")
    pairs = corpus.links.filter(wanted).exclude(digest__in=taken).values_list("digest").annotate(first=Min("pk"))
    return list(pairs.order_by(MD5(Concat(Value(f"{seed} "), "digest")))[:size])


@transaction.atomic
def _write(corpus: Corpus, items: list[dict[str, Any]], digests: list[str], drawn_by: dict[str, Any]) -> Batch:
    lock(corpus)
    blank = {"name": corpus.name, "rubric_name": LINK.name, "reviews_per_item": REVIEWERS_PER_BATCH, "size": 0}
    queue, _ = Queue.objects.get_or_create(project_id=corpus.project_id, corpus=corpus, ready=True, defaults=blank)
    queues.lock(queue)
    if Link.objects.filter(corpus=corpus, digest__in=digests, items__isnull=False).exists():
        raise InputError("Another batch was drawn at the same moment. Draw again if you want one more.")
    number = queue.batches.count() + 1
    append_items(queue, number, items)
    if any(each.has_link for each in queue.reviewers.all()):
        audit(Event.ACCESS, queue, f"added batch {number}, which its reviewers can now read")
    return queue.batches.create(project_id=queue.project_id, number=number, size=len(items), drawn_by=drawn_by)


def append_items(queue: Queue, batch: int, items: Sequence[dict[str, Any]]) -> list[Item]:
    """Call with the Queue locked."""
    queue.refresh_from_db(fields=["size"])
    if queue.size + len(items) > MAX_ITEMS:
        raise InputError(f"A corpus can have at most {MAX_ITEMS:,} links in review.")
    made = Item.objects.bulk_create(
        Item(project_id=queue.project_id, queue=queue, number=number, batch=batch, **fields)
        for number, fields in enumerate(items, queue.size + 1)
    )
    queue.size += len(made)
    queue.save(update_fields=["size"])
    return made
