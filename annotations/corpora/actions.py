"""Importing and deleting a Corpus, drawing Batches of its Links for review, and making a Dataset of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice, zip_longest
from typing import Any

from django.db import transaction
from django.db.models import Min, Q, Value
from django.db.models.functions import MD5, Concat
from django.utils import timezone

from annotations.core.access import acting_user, role_of
from annotations.core.audit import Event, audit
from annotations.core.bulk import ROWS_PER_TRANSACTION, insert
from annotations.core.erasure import abandon, erase_corpus
from annotations.core.flushing import flush_deleted_pages
from annotations.core.reruns import note, noted_earlier
from annotations.core.rows import lock, save_checked
from annotations.corpora.files import CorpusFiles, read_corpus_file
from annotations.corpora.operations import BATCH_SIZE, MAX_BATCH_SIZE, MAX_SCORE, MIN_SCORE, SEED, TABLE_ROWS, UNFLAGGED
from annotations.corpora.queries import accepted_pairs, allowed_encoders, collections_of, job_of, link_items
from annotations.datasets.actions.importing import import_dataset
from annotations.files.datasets import DatasetFile
from annotations.files.text import InputFile, check_text
from annotations.jobs.actions import cancel_job, enqueue, resume_job
from annotations.models import Dataset, Job, Lane, Project
from annotations.models.corpora import Corpus, Document, Link
from annotations.models.review import Batch, Item, Queue, Reviewer
from annotations.operations import Role
from annotations.review.actions import queues
from annotations.review.actions.queues import require_unreviewed
from annotations.review.operations import MAX_ITEMS
from annotations.review.rubrics.link import LINK, BatchFilters
from simplifier.alignment.documents import RawPair
from simplifier.alignment.flags import IDENTICAL
from simplifier.alignment.settings import Settings
from simplifier.errors import InputError
from simplifier.sampling import uniform

# About 2,000 sentences: enough for the encoder to batch well, and little to lose in a crash.
CHARACTERS_PER_CHUNK = 250_000
_CHARACTERS_PER_TRANSACTION = 2_000_000
REVIEWERS_PER_BATCH = 2


def import_upload(
    project: Project, *, file: InputFile, name: str = "", rows: str = TABLE_ROWS.default, **aligner_settings: Any
) -> Corpus:
    """Import a zip or a table that came through a page or the API.

    Only the server's own encoders are allowed, since a user's choice of model could make it read any path or fetch
    anything.
    """
    settings = Settings(**aligner_settings)
    if settings.model not in allowed_encoders():
        raise InputError(
            f"The model {settings.model} is not one that this server offers: {', '.join(allowed_encoders())}."
        )
    return import_corpus(project=project, name=name, files=read_corpus_file(file, rows), settings=settings)


def import_corpus(*, project: Project, files: CorpusFiles, settings: Settings, name: str = "") -> Corpus:
    """Store the documents, and start the job that aligns them."""
    if earlier := noted_earlier(Corpus):
        return earlier
    check_text("The name", name)
    corpus = Corpus(
        project=project,
        name=name.strip() or files.name,
        language=settings.language,
        config=asdict(settings) | {"threshold": settings.cutoff},
        size=files.size,
        left_out=files.left_out,
    )
    save_checked(corpus)
    try:
        for documents in _in_parts(corpus, files.pairs()):
            insert(Document, documents)
    except BaseException:
        erase_corpus(corpus)
        raise
    with transaction.atomic():
        corpus.ready = True
        corpus.save(update_fields=["ready"])
        note(corpus)
        job = Job(project=project, kind=Job.Kind.ALIGN, lane=Lane.COMPUTE, corpus=corpus, total=files.size)
        enqueue(job, min(max(CHARACTERS_PER_CHUNK * files.size // files.characters, 1), ROWS_PER_TRANSACTION))
    return corpus


def _in_parts(corpus: Corpus, pairs: Iterable[RawPair]) -> Iterator[list[Document]]:
    """Yield the unsaved Documents in lists that are small enough for one short transaction each."""
    part: list[Document] = []
    characters = 0
    for position, pair in enumerate(pairs):
        texts = {"source_text": pair.source, "target_text": pair.target}
        names = {"name": pair.name, "collection": pair.collection, "form": pair.form}
        part.append(Document(project_id=corpus.project_id, corpus=corpus, position=position, **names, **texts))
        characters += len(pair.source) + len(pair.target)
        if characters >= _CHARACTERS_PER_TRANSACTION:
            yield part
            part, characters = [], 0
    yield part


def cancel_aligning(corpus: Corpus) -> None:
    cancel_job(job_of(corpus))


def resume_aligning(corpus: Corpus) -> None:
    resume_job(job_of(corpus))


def delete_corpus(corpus: Corpus) -> None:
    """Erase a Corpus that nobody has reviewed and that is not being aligned. Datasets that were made from it stay."""
    with transaction.atomic():
        lock(corpus)
        job = Job.objects.get(corpus=corpus)
        if job.state == Job.State.RUNNING or job.chunks.filter(due_at__gt=timezone.now()).exclude(lease="").exists():
            raise InputError("It is being aligned. Cancel that, and delete it once the work in hand has ended.")
        require_unreviewed(Queue.objects.filter(corpus=corpus))
        Queue.objects.filter(corpus=corpus).delete()
        job.delete()
        abandon(corpus)
        audit(Event.ERASURE, corpus, "deleted it")
    erase_corpus(corpus)
    flush_deleted_pages()


def draw_batch(
    corpus: Corpus,
    *,
    size: int = BATCH_SIZE.default,
    seed: int = SEED.default,
    collections: Sequence[str] = (),
    min_score: float = MIN_SCORE.default,
    max_score: float = MAX_SCORE.default,
    unflagged: bool = UNFLAGGED.default,
) -> Batch:
    """Put to review up to `size` pairs of texts that are in no earlier Batch, in equal shares by collection."""
    _check_can_draw(corpus, size, collections, min_score, max_score)
    _require_owner_once_invited(corpus)
    wanted = Q(score__gte=min_score, score__lte=max_score) & (Q(flags="") if unflagged else ~Q(flags=IDENTICAL))
    names = sorted(set(collections or collections_of(corpus)))
    candidates = [_first_at_random(corpus, wanted & Q(document__collection=name), size, seed) for name in names]
    drawn: dict[str, int] = {}
    for digest, pk in filter(None, chain.from_iterable(zip_longest(*candidates))):
        drawn.setdefault(digest, pk)
    if not drawn:
        raise InputError("No link that fits these filters is left to draw.")
    # Served in a second random order, so that an unfinished batch is a random part of it.
    order = sorted(islice(drawn, size), key=lambda digest: uniform(f"order {seed}", digest))
    filters = BatchFilters(seed=seed, collections=names, min_score=min_score, max_score=max_score, unflagged=unflagged)
    return _store_batch(corpus, link_items([drawn[digest] for digest in order]), order, filters)


def _require_owner_once_invited(corpus: Corpus) -> None:
    """Refuse any member but an owner once a Reviewer has a link.

    A new Batch shows more documents to whoever has a link, and only an owner lets texts out.
    """
    user = acting_user.get()
    if user and role_of(user, corpus.project_id) != Role.OWNER:
        invited = Reviewer.objects.filter(queue__corpus=corpus).select_related("queue")
        if any(each.has_link for each in invited):
            raise InputError("People have links to this review, so only an owner can add a batch.")


def _check_can_draw(corpus: Corpus, size: int, collections: Sequence[str], min_score: float, max_score: float) -> None:
    if job_of(corpus).state != Job.State.DONE:
        raise InputError("The corpus is not fully aligned yet, and a batch is drawn from all of it.")
    if not 0 < size <= MAX_BATCH_SIZE:
        raise InputError(f"A batch has from 1 to {MAX_BATCH_SIZE} links.")
    if not 0 <= min_score <= max_score <= 1:
        raise InputError("The scores must be from 0 to 1, the lowest first.")
    if unknown := sorted(set(collections) - set(collections_of(corpus))):
        raise InputError(f"There is no collection {unknown[0]}. This corpus has {', '.join(collections_of(corpus))}.")


def _first_at_random(corpus: Corpus, wanted: Q, size: int, seed: int) -> list[tuple[str, int]]:
    """Return the digest and a Link's ID for the first `size` undrawn pairs of texts, in the seed's random order.

    Each pair has one random number, however often it repeats. The database sorts them, so they take none of our memory.
    """
    taken = Item.objects.filter(queue__corpus=corpus).values("link__digest")
    pairs = corpus.links.filter(wanted).exclude(digest__in=taken).values_list("digest").annotate(first=Min("pk"))
    return list(pairs.order_by(MD5(Concat(Value(f"{seed} "), "digest")))[:size])


@transaction.atomic
def _store_batch(corpus: Corpus, items: list[Item], digests: list[str], drawn_by: BatchFilters) -> Batch:
    """Add the Items as the next Batch of the Corpus's Queue, which the first Batch creates."""
    lock(corpus)
    blank = {"name": corpus.name, "rubric_name": LINK.name, "reviews_per_item": REVIEWERS_PER_BATCH, "size": 0}
    queue, _ = Queue.objects.get_or_create(project_id=corpus.project_id, corpus=corpus, ready=True, defaults=blank)
    queues.lock_queue(queue)
    if Link.objects.filter(corpus=corpus, digest__in=digests, items__isnull=False).exists():
        raise InputError("Another batch was drawn at the same moment. Draw again if you want one more.")
    number = queue.batches.count() + 1
    append_items(queue, number, items)
    if any(each.has_link for each in queue.reviewers.all()):
        audit(Event.ACCESS, queue, f"added batch {number}, which its reviewers can now read")
    return queue.batches.create(project_id=queue.project_id, number=number, size=len(items), drawn_by=drawn_by)


def append_items(queue: Queue, batch: int, items: Sequence[Item]) -> list[Item]:
    """Save new Items at the end of a Queue, in the Batch with this number. The caller must have locked the Queue."""
    queue.refresh_from_db(fields=["size"])
    if queue.size + len(items) > MAX_ITEMS:
        raise InputError(f"A corpus can have at most {MAX_ITEMS:,} links in review.")
    for number, item in enumerate(items, queue.size + 1):
        item.project_id, item.queue, item.number, item.batch = queue.project_id, queue, number, batch
    made = Item.objects.bulk_create(items)
    queue.size += len(made)
    queue.save(update_fields=["size"])
    return made


def dataset_from_corpus(corpus: Corpus) -> Dataset:
    """Make a Dataset of the pairs accepted so far, with professional texts as originals and lay ones as references."""
    pairs = list(accepted_pairs(corpus))
    if not pairs:
        raise InputError("No pair has been accepted yet.")
    has_collections = len({each["collection"] for each in pairs}) > 1  # Two of them may use one name.
    file = DatasetFile(
        labels=[f"{each['document']}#{each['item']}" for each in pairs],
        originals=[each["source_text"] for each in pairs],
        references={"REFERENCE": [each["target_text"] for each in pairs]},
        systems={},
        notes={},
        documents=[
            f"{each['collection']}/{each['document']}" if has_collections else each["document"] for each in pairs
        ],
    )
    name = f"{corpus.name}, {len(pairs):,} accepted"
    dataset = import_dataset(project=corpus.project, name=name, file=file, language=corpus.language)
    dataset.systems.update(provenance={"corpus": corpus.pk})
    return dataset
