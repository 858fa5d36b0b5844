"""Making a Corpus, and erasing one."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.bulk import ROWS_PER_TRANSACTION, insert
from annotations.core.deletion import abandon, erase_corpus
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import lock, save_checked
from annotations.corpora.files import CorpusFiles
from annotations.files.text import check_text
from annotations.jobs.actions import enqueue
from annotations.models import Job, Lane, Project
from annotations.models.corpora import Corpus, Document
from annotations.models.review import Queue
from annotations.review.actions.queues import require_unreviewed
from simplifier.alignment.documents import RawPair
from simplifier.alignment.settings import Settings
from simplifier.errors import InputError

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
