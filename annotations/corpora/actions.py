"""Making a Corpus, and erasing one.

Drawing a Batch of Links for review.
"""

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
from annotations.core.rows import lock, save_checked
from annotations.corpora.files import CorpusFiles
from annotations.corpora.queries import accepted_pairs, collections_of, job_of, link_items
from annotations.datasets.actions.importing import import_dataset
from annotations.files.datasets import DatasetFile
from annotations.files.text import check_text
from annotations.jobs.actions import enqueue
from annotations.models import Dataset, Job, Lane, Project
from annotations.models.corpora import Corpus, Document, Link
from annotations.models.review import MAX_ITEMS, Batch, Item, Queue, Reviewer
from annotations.operations import Role
from annotations.review.actions import queues
from annotations.review.actions.queues import require_unreviewed
from annotations.review.rubrics.link import LINK
from simplifier.alignment.documents import RawPair
from simplifier.alignment.flags import IDENTICAL
from simplifier.alignment.settings import Settings
from simplifier.errors import InputError
from simplifier.sampling import uniform

# About 2,000 sentences: enough for the encoder to batch well, and little to lose in a crash.
CHARACTERS_PER_CHUNK = 250_000
_CHARACTERS_PER_TRANSACTION = 2_000_000


def import_corpus(*, project: Project, files: CorpusFiles, settings: Settings, name: str = "") -> Corpus:
    """Store the documents, and start the job that aligns them."""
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
        job = Job(project=project, kind=Job.Kind.ALIGN, lane=Lane.COMPUTE, corpus=corpus, total=files.size)
        enqueue(job, min(max(CHARACTERS_PER_CHUNK * files.size // files.characters, 1), ROWS_PER_TRANSACTION))
    return corpus


def _in_parts(corpus: Corpus, pairs: Iterable[RawPair]) -> Iterator[list[Document]]:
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


def delete_corpus(corpus: Corpus) -> None:
    """Only one that nobody has reviewed. Datasets that were made from it stay."""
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
    queues.lock_queue(queue)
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


def dataset_from_corpus(corpus: Corpus) -> Dataset:
    """The pairs accepted so far: each professional text is an original, and its lay text the reference."""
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
