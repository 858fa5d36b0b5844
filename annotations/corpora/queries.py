"""What is read from a Corpus: its figures, its Links with their texts, and the pairs that are exported."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict, cast

from django.conf import settings
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.transfers import CONTENT_TYPES, attachment
from annotations.corpora.files import aligned_tsv
from annotations.files.exports import json_lines
from annotations.models import Job
from annotations.models.corpora import Corpus, Document, Link
from annotations.models.review import Batch, Item, Queue
from annotations.models.tokens import digest
from annotations.review.queries.outcomes import Outcome, outcomes
from annotations.review.queries.queues import QueueProgress, queue_summary
from annotations.review.rubrics.link import ACCEPTED, BatchFilters, LinkQueueResults, verdict
from simplifier.alignment.flags import FLAGS
from simplifier.alignment.links import joined
from simplifier.alignment.settings import DEFAULT_ENCODER
from simplifier.alignment.statistics import READABILITY, TextStatistics, format_spread, text_statistics
from simplifier.text import canonical

ITEMS_PER_READ, DOCUMENTS_PER_READ = 500, 20
_CORPUS_TYPES = {"jsonl": CONTENT_TYPES["jsonl"], "tsv": "text/tab-separated-values; charset=utf-8"}


class CorpusDescription(TypedDict):
    """A corpus as a list shows it. `aligned` counts its documents that are done, and `state` is that of its job."""

    id: int
    project: int
    name: str
    language: str
    documents: int
    aligned: int
    job: int
    state: str
    queue: int | None


class AlignerConfig(TypedDict):
    """The settings that a corpus was aligned with."""

    language: str
    method: str
    unit: str
    model: str
    threshold: float
    presplit: bool


class Figures(TypedDict):
    """The statistics of each side of some documents, their number of links, and how many links have each flag."""

    source: TextStatistics
    target: TextStatistics
    links: int
    flags: dict[str, int]


class CollectionFigures(Figures):
    name: str


class ReviewSummary(QueueProgress, LinkQueueResults):
    """The progress of a corpus's review, and what has come of its links."""


class CorpusSummary(CorpusDescription):
    """A corpus with its figures. `readability` names the formula, and `review` is null until a batch is drawn."""

    settings: AlignerConfig
    left_out: list[str]
    readability: str
    collections: list[CollectionFigures]
    total: Figures
    review: ReviewSummary | None


@dataclass(frozen=True)
class StatisticsRow:
    """One side of one collection in the table of statistics, with its means and deviations ready to print."""

    name: str
    side: str
    texts: int
    words: int
    sentences_per_text: str
    words_per_sentence: str
    readability: float | None


class BatchDescription(BatchFilters):
    """A batch: its queue, its number there, how many links it has, and what it was drawn with."""

    queue: int
    batch: int
    size: int


class _LinkedTexts(TypedDict):
    """The two sides of a link in one document: their sentences' numbers, and their texts."""

    document: str
    collection: str
    source: list[int]
    target: list[int]
    source_text: str
    target_text: str


class DescribedLink(_LinkedTexts):
    """A stored Link with its texts, and the versions that made it. One that a Reviewer added has no score."""

    score: float | None
    method: str
    flags: list[str]
    made_with: dict[str, str | None]


class AboutCorpus(TypedDict):
    """What every exported line says of its Corpus."""

    corpus: str
    language: str
    settings: AlignerConfig


class ExportedLink(DescribedLink, AboutCorpus):
    """A line of the export of unreviewed Links."""


class AcceptedPair(AboutCorpus, _LinkedTexts):
    """A pair of texts as Reviewers accepted it, with what the aligner `proposed` and who decided."""

    change: str
    proposed: dict[str, object]
    proposed_in: list[dict[str, str]]
    item: int
    batch: int
    added: bool
    reviews: list[dict[str, str]]
    settled_by: str | None
    discussed: bool


def pair_digest(source: str, target: str) -> str:
    """Return a digest that is equal wherever the same two texts are linked, whatever their spacing."""
    return digest(canonical(source), canonical(target))[:32]


def items_with_pair(queue: Queue, digest: str) -> QuerySet[Item]:
    """Return the Items that put this pair of texts to review. A pair that was rejected can be added again."""
    links = Link.objects.filter(corpus=queue.corpus_id, digest=digest)
    return Item.objects.filter(link__in=links)


def described_links(links: QuerySet[Link]) -> Iterator[tuple[int, DescribedLink]]:
    """Yield each Link's ID and description. Only one Document is in memory at a time."""
    by_document = defaultdict(list)
    for link in links:
        by_document[link.document_id].append(link)
    columns = Document.objects.values_list("name", "collection", "source", "target", "alignment__made_with")
    for pk, members in by_document.items():
        name, collection, source, target, made_with = columns.get(pk=pk)
        for link in members:
            described = DescribedLink(
                document=name,
                collection=collection,
                source=link.source,
                target=link.target,
                source_text=joined(source, link.source),
                target_text=joined(target, link.target),
                score=link.score,
                method=link.method,
                flags=link.flags.split(),
                made_with=made_with,
            )
            yield link.pk, described


def link_items(pks: Sequence[int], *, added: bool = False) -> list[Item]:
    """Return an unsaved Item for each of these Links, in the same order. `added` says that a Reviewer found them."""
    links = dict(described_links(Link.objects.filter(pk__in=pks)))
    return [_link_item(pk, links[pk], added=added) for pk in pks]


def _link_item(pk: int, link: DescribedLink, *, added: bool) -> Item:
    return Item(
        link_id=pk,
        original=link["source_text"],
        rewrite=link["target_text"],
        context={"source": link["source"], "target": link["target"]},
        origin={"document": link["document"], "collection": link["collection"], "score": link["score"], "added": added},
    )


def allowed_encoders() -> list[str]:
    """Return the models that pages and the API may align with: the default, and those that the server adds."""
    return list(dict.fromkeys([DEFAULT_ENCODER, *settings.MORE_MODELS]))


def project_corpora() -> QuerySet[Corpus]:
    return Corpus.objects.filter(ready=True).order_by("pk")


def job_of(corpus: Corpus) -> Job:
    return Job.objects.get(corpus=corpus)


def queue_of(corpus: Corpus) -> Queue | None:
    return Queue.objects.filter(corpus=corpus).first()


def collections_of(corpus: Corpus) -> list[str]:
    """Return the names of the collections in which some Document has been aligned."""
    return sorted(job_of(corpus).result.get("collections", {}))


def describe_corpus(corpus: Corpus) -> CorpusDescription:
    job, queue = job_of(corpus), queue_of(corpus)
    return {
        "id": corpus.pk,
        "project": corpus.project_id,
        "name": corpus.name,
        "language": corpus.language,
        "documents": corpus.size,
        "aligned": job.done,
        "job": job.pk,
        "state": job.state,
        "queue": queue.pk if queue else None,
    }


def corpus_summary(corpus: Corpus) -> CorpusSummary:
    """Return a Corpus with the figures of the Documents aligned so far, and the state of its review."""
    tallies, queue = job_of(corpus).result.get("collections", {}), queue_of(corpus)
    return {
        **describe_corpus(corpus),
        "settings": corpus.config,
        "left_out": corpus.left_out,
        "readability": READABILITY[corpus.language][0],
        "collections": [{"name": name, **_figures([tallies[name]], corpus.language)} for name in sorted(tallies)],
        "total": _figures(tallies.values(), corpus.language),
        "review": cast(ReviewSummary, queue_summary(queue)) if queue else None,
    }


def statistics_rows(summary: CorpusSummary) -> list[StatisticsRow]:
    """Return the table of CLARA-MeD's paper: a row for each side of each collection and, if several, of them all."""
    groups: list[tuple[str, Figures]] = [(each["name"], each) for each in summary["collections"]]
    if len(groups) > 1:
        groups.append(("All", summary["total"]))
    return [
        StatisticsRow(
            name=name,
            side=side,
            texts=statistics["texts"],
            words=statistics["words"],
            sentences_per_text=format_spread(statistics["sentences_per_text"]),
            words_per_sentence=format_spread(statistics["words_per_sentence"]),
            readability=statistics["readability"],
        )
        for name, figures in groups
        for side, statistics in (("professional", figures["source"]), ("lay", figures["target"]))
    ]


def describe_batch(batch: Batch) -> BatchDescription:
    filters: BatchFilters = batch.drawn_by
    return {"queue": batch.queue_id, "batch": batch.number, "size": batch.size, **filters}


def _figures(tallies: Iterable[Mapping[str, Mapping[str, int]]], language: str) -> Figures:
    """Return the figures of some collections together, from the counts that the aligner's Job keeps for each."""
    totals: dict[str, Counter[str]] = {"source": Counter(), "target": Counter(), "links": Counter()}
    for each in tallies:
        for part, counts in each.items():
            totals[part].update(counts)
    return {
        "source": text_statistics(totals["source"], language),
        "target": text_statistics(totals["target"], language),
        "links": totals["links"]["links"],
        "flags": {flag: totals["links"][flag] for flag in FLAGS},
    }


def export_pairs(corpus: Corpus, format: str, *, unreviewed: bool = False) -> Iterator[bytes]:
    """Yield the lines of a tsv or jsonl file of the accepted pairs or, with `unreviewed`, of all the aligner's Links.

    The lines can be read after the caller's scope has ended, as a download reads them.
    """
    records = _all_links(corpus) if unreviewed else accepted_pairs(corpus)
    if format == "jsonl":
        return json_lines(records)
    return aligned_tsv((each["document"], each["source_text"], each["target_text"]) for each in records)


def _about(corpus: Corpus) -> AboutCorpus:
    return {"corpus": corpus.name, "language": corpus.language, "settings": corpus.config}


def _all_links(corpus: Corpus) -> Iterator[ExportedLink]:
    for start in range(0, corpus.size, DOCUMENTS_PER_READ):
        with scope(project=corpus.project_id):
            documents = corpus.documents.filter(position__gte=start, position__lt=start + DOCUMENTS_PER_READ)
            links = Link.objects.filter(document__in=documents, number__isnull=False)
            records = list(described_links(links.order_by("document__position", "number")))
        for _, record in records:
            yield {**record, **_about(corpus)}


def accepted_pairs(corpus: Corpus) -> Iterator[AcceptedPair]:
    """Yield each accepted pair of texts once, even where Reviewers have changed two Links into the same pair."""
    with scope(project=corpus.project_id):
        if (queue := queue_of(corpus)) is None:
            return
        reviewed = outcomes(queue, only_reviewed=True)
    accepted = [each for each in reviewed if (final := verdict(each)) and final.label == ACCEPTED]
    seen = set()
    for start in range(0, len(accepted), ITEMS_PER_READ):
        with scope(project=corpus.project_id):
            records = list(_with_provenance(corpus, queue, accepted[start : start + ITEMS_PER_READ]))
        for record in records:
            if (digest := pair_digest(record["source_text"], record["target_text"])) not in seen:
                seen.add(digest)
                yield record


def _with_provenance(corpus: Corpus, queue: Queue, found: Sequence[Outcome]) -> Iterator[AcceptedPair]:
    """Yield the pair that each accepted Outcome settled on, with where it came from and who decided."""
    items = queue.items.filter(number__in=[each.number for each in found])
    places = {number: (pk, digest) for number, pk, digest in items.values_list("number", "link", "link__digest")}
    links = dict(described_links(Link.objects.filter(pk__in=items.values("link"))))
    copies = defaultdict(list)
    same = corpus.links.filter(digest__in=items.values("link__digest")).order_by("document__position").distinct()
    for pair, name, collection in same.values_list("digest", "document__name", "document__collection"):
        copies[pair].append({"document": name, "collection": collection})
    names = dict(queue.reviewers.values_list("pk", "name"))
    for outcome in found:
        pk, digest = places[outcome.number]
        link, final = links[pk], outcome.deciding[0]
        yield {
            "document": link["document"],
            "collection": link["collection"],
            "source": final.details["source"],
            "target": final.details["target"],
            "source_text": final.details["source_text"],
            "target_text": final.details["target_text"],
            "change": final.details["change"],
            "proposed": {
                "source": link["source"],
                "target": link["target"],
                "method": link["method"],
                "score": link["score"],
                "flags": link["flags"],
                "made_with": link["made_with"],
            },
            "proposed_in": copies[digest],
            "item": outcome.number,
            "batch": outcome.batch,
            "added": outcome.is_added,
            "reviews": [{"reviewer": names[each.reviewer], "label": each.label} for each in outcome.independent],
            "settled_by": names[final.reviewer] if final.is_adjudication and not final.details.get("agreed") else None,
            "discussed": bool(final.details.get("agreed")),
            **_about(corpus),
        }


def corpus_response(corpus: Corpus, format: str, *, unreviewed: bool = False) -> StreamingHttpResponse:
    """Return `export_pairs` as a download, for the page and the API alike."""
    filename = f"{'unreviewed-links' if unreviewed else 'aligned'}.{format}"
    return attachment(filename, export_pairs(corpus, format, unreviewed=unreviewed), _CORPUS_TYPES)
