"""A Corpus's Links, with their texts.

What a Corpus holds.

A Corpus's pairs on their way out. The streams can be read after the caller's scope has ended.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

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
from annotations.review.queries.queues import queue_summary
from annotations.review.rubrics.link import ACCEPTED, verdict
from simplifier.alignment.flags import FLAGS
from simplifier.alignment.links import joined
from simplifier.alignment.settings import DEFAULT_ENCODER, Settings
from simplifier.alignment.statistics import READABILITY, format_spread, text_statistics
from simplifier.errors import InputError
from simplifier.text import canonical


def pair_digest(source: str, target: str) -> str:
    return digest(canonical(source), canonical(target))[:32]


def items_with_pair(queue: Queue, digest: str) -> QuerySet[Item]:
    """Return the Items that put this pair of texts to review. A pair that was rejected can be added again."""
    links = Link.objects.filter(corpus=queue.corpus_id, digest=digest)
    return Item.objects.filter(link__in=links)


def described_links(links: QuerySet[Link]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each one's ID and record. One Document is in memory at a time."""
    by_document = defaultdict(list)
    for link in links:
        by_document[link.document_id].append(link)
    columns = Document.objects.values_list("name", "collection", "source", "target", "alignment__made_with")
    for pk, members in by_document.items():
        name, collection, source, target, made_with = columns.get(pk=pk)
        for link in members:
            places = {"document": name, "collection": collection, "source": link.source, "target": link.target}
            texts = {"source_text": joined(source, link.source), "target_text": joined(target, link.target)}
            found = {"score": link.score, "method": link.method, "flags": link.flags.split(), "made_with": made_with}
            yield link.pk, places | texts | found


def link_items(pks: Sequence[int], *, added: bool = False) -> list[dict[str, Any]]:
    """The fields of an Item for each Link, in the given order."""
    records = dict(described_links(Link.objects.filter(pk__in=pks)))
    return [
        {
            "link_id": pk,
            "original": records[pk]["source_text"],
            "rewrite": records[pk]["target_text"],
            "context": {side: records[pk][side] for side in ("source", "target")},
            "origin": {name: records[pk][name] for name in ("document", "collection", "score")} | {"added": added},
        }
        for pk in pks
    ]


def allowed_encoders() -> list[str]:
    return list(dict.fromkeys([DEFAULT_ENCODER, *settings.MORE_MODELS]))


def offered_settings(**given: Any) -> Settings:
    """For a web user, whose own choice of model could make the server read any path or fetch anything."""
    chosen = Settings(**{name: value for name, value in given.items() if value not in (None, "")})
    if chosen.model not in allowed_encoders():
        raise InputError(
            f"The model {chosen.model} is not one that this server offers: {', '.join(allowed_encoders())}."
        )
    return chosen


def project_corpora() -> QuerySet[Corpus]:
    return Corpus.objects.filter(ready=True).order_by("pk")


def job_of(corpus: Corpus) -> Job:
    return Job.objects.get(corpus=corpus)


def queue_of(corpus: Corpus) -> Queue | None:
    return Queue.objects.filter(corpus=corpus).first()


def collections_of(corpus: Corpus) -> list[str]:
    return sorted(job_of(corpus).result.get("collections", {}))


def describe_corpus(corpus: Corpus) -> dict[str, Any]:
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
        "queue": queue and queue.pk,
    }


def corpus_summary(corpus: Corpus) -> dict[str, Any]:
    """The statistics cover the documents aligned so far."""
    tallies, queue = job_of(corpus).result.get("collections", {}), queue_of(corpus)
    return describe_corpus(corpus) | {
        "settings": corpus.config,
        "left_out": corpus.left_out,
        "readability": READABILITY[corpus.language][0],
        "collections": [{"name": name, **_figures([tallies[name]], corpus.language)} for name in sorted(tallies)],
        "total": _figures(tallies.values(), corpus.language),
        "review": queue and queue_summary(queue),
    }


def statistics_rows(summary: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The paper's table: a row for each collection and side."""
    collections = summary["collections"]
    return [
        {"name": each["name"], "side": title, **each[side]}
        | {name: format_spread(each[side][name]) for name in ("sentences_per_text", "words_per_sentence")}
        for each in ([*collections, summary["total"] | {"name": "All"}] if len(collections) > 1 else collections)
        for side, title in (("source", "professional"), ("target", "lay"))
    ]


def describe_batch(batch: Batch) -> dict[str, Any]:
    return {"queue": batch.queue_id, "batch": batch.number, "size": batch.size, **batch.drawn_by}


def _figures(tallies: Iterable[Mapping[str, Mapping[str, int]]], language: str) -> dict[str, Any]:
    totals: dict[str, Counter[str]] = {"source": Counter(), "target": Counter(), "links": Counter()}
    for each in tallies:
        for part, counts in each.items():
            totals[part].update(counts)
    return {
        **{side: text_statistics(totals[side], language) for side in ("source", "target")},
        "links": totals["links"]["links"],
        "flags": {flag: totals["links"][flag] for flag in FLAGS},
    }


ITEMS_PER_READ, DOCUMENTS_PER_READ = 500, 20
_CHOSEN = ("source", "target", "source_text", "target_text", "change")


def export_pairs(corpus: Corpus, format: str, *, unreviewed: bool = False) -> Iterator[bytes]:
    """As tsv or jsonl: the accepted pairs or, with `unreviewed`, all that the aligner linked."""
    records = _all_links(corpus) if unreviewed else accepted_pairs(corpus)
    if format == "jsonl":
        return json_lines(records)
    return aligned_tsv((each["document"], each["source_text"], each["target_text"]) for each in records)


def _about(corpus: Corpus) -> dict[str, Any]:
    return {"corpus": corpus.name, "language": corpus.language, "settings": corpus.config}


def _all_links(corpus: Corpus) -> Iterator[dict[str, Any]]:
    for start in range(0, corpus.size, DOCUMENTS_PER_READ):
        with scope(project=corpus.project_id):
            documents = corpus.documents.filter(position__gte=start, position__lt=start + DOCUMENTS_PER_READ)
            links = Link.objects.filter(document__in=documents, number__isnull=False)
            records = list(described_links(links.order_by("document__position", "number")))
        yield from (record | _about(corpus) for _, record in records)


def accepted_pairs(corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Each once, even where reviewers have changed two Links into the same pair."""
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


def _with_provenance(corpus: Corpus, queue: Queue, found: Sequence[Outcome]) -> Iterator[dict[str, Any]]:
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
            **{name: final.details[name] for name in _CHOSEN},
            "proposed": {name: link[name] for name in ("source", "target", "method", "score", "flags", "made_with")},
            "proposed_in": copies[digest],
            "item": outcome.number,
            "batch": outcome.batch,
            "added": outcome.is_added,
            "reviews": [{"reviewer": names[each.reviewer], "label": each.label} for each in outcome.independent],
            "settled_by": names[final.reviewer] if final.is_adjudication and not final.details.get("agreed") else None,
            "discussed": bool(final.details.get("agreed")),
            **_about(corpus),
        }


_CORPUS_TYPES = {"jsonl": CONTENT_TYPES["jsonl"], "tsv": "text/tab-separated-values; charset=utf-8"}


def corpus_response(corpus: Corpus, format: str, *, unreviewed: bool = False) -> StreamingHttpResponse:
    filename = f"{'unreviewed-links' if unreviewed else 'aligned'}.{format}"
    return attachment(filename, export_pairs(corpus, format, unreviewed=unreviewed), _CORPUS_TYPES)
