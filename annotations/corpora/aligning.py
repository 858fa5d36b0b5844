"""The work of the Job that aligns a Corpus, one Chunk of Documents at a time.

A Document's result is stored once, so a second run neither repeats nor changes it.
"""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from django.db.models import QuerySet

from annotations.core.bulk import insert
from annotations.corpora.queries import pair_digest
from annotations.models import Job
from annotations.models.corpora import Corpus, Document, Link
from simplifier.alignment.documents import DocumentPair, RawPair
from simplifier.alignment.records import FoundLink, link_records
from simplifier.alignment.statistics import count_text

Tallies = dict[str, dict[str, Counter[str]]]
"""For each collection, the counts of its source side, its target side and its links."""


def align_documents(corpus: Corpus, start: int, stop: int) -> Tallies:
    """Align the Documents from position `start` up to `stop`, store their Links, and return their counts."""
    documents = corpus.documents.filter(position__gte=start, position__lt=stop).order_by("position")
    if waiting := list(documents.filter(alignment__isnull=True).values_list("pk", flat=True)):
        _align(corpus, waiting)
    insert(Link, _links(corpus, documents))
    tallies: Tallies = {}
    for collection, counts in documents.values_list("collection", "alignment__counts"):
        _add(tallies, {collection: counts})
    return tallies


def _align(corpus: Corpus, pks: list[int]) -> None:
    """Run the aligner on these Documents, and write each one's `alignment` unless another worker has."""
    from simplifier.alignment.aligner import Aligner  # With scipy, which the web process has no use for.

    settings, aligner = corpus.settings, Aligner(corpus.settings)
    columns: QuerySet[Document, Any] = Document.objects.values_list(
        "name", "collection", "source_text", "target_text", "form"
    )
    pairs = (RawPair(*columns.get(pk=pk)).split(settings.language, presplit=settings.presplit) for pk in pks)
    for pk, (pair, links) in zip(pks, aligner.align_all(pairs), strict=True):
        records = list(link_records(pair, links, settings))
        Document.objects.filter(pk=pk, alignment__isnull=True).update(
            source=list(pair.source.units(settings.unit)),
            target=list(pair.target.units(settings.unit)),
            alignment={
                "links": [_link_fields(each) for each in records],
                "counts": _counts(pair, records, settings.language),
                "made_with": {"version": version("laymaker-eval")} | ({} if pair.is_aligned else aligner.provenance()),
            },
        )


def _link_fields(record: FoundLink) -> dict[str, object]:
    """Return the fields of a Link's row, as its Document's `alignment` keeps them."""
    return {
        "source": record["source"],
        "target": record["target"],
        "method": record["method"],
        "score": record["score"],
        "flags": " ".join(record["flags"]),
        "digest": pair_digest(record["source_text"], record["target_text"]),
    }


def _counts(pair: DocumentPair, records: list[FoundLink], language: str) -> dict[str, Counter[str]]:
    return {
        "source": count_text(pair.source.sentences, language),
        "target": count_text(pair.target.sentences, language),
        "links": Counter(name for each in records for name in ("links", *each["flags"])),
    }


def _links(corpus: Corpus, documents: QuerySet[Document]) -> Iterator[Link]:
    """Yield an unsaved Link for each link in the Documents' stored alignments."""
    for pk in list(documents.values_list("pk", flat=True)):
        for number, fields in enumerate(Document.objects.values_list("alignment__links", flat=True).get(pk=pk)):
            yield Link(project_id=corpus.project_id, corpus=corpus, document_id=pk, number=number, **fields)


def add_tallies(job: Job, *, tallies: Tallies) -> None:
    """Add one Chunk's counts to the Job's result, from which the Corpus's statistics are read."""
    _add(job.result.setdefault("collections", {}), tallies)


def _add(totals: Tallies, more: Tallies) -> None:
    for collection, parts in more.items():
        own = totals.setdefault(collection, {})
        own.update({part: Counter(own.get(part, {})) + Counter(counts) for part, counts in parts.items()})
