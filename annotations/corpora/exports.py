"""A Corpus's pairs on their way out. The streams can be read after the caller's scope has ended."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.downloads import CONTENT_TYPES, attachment
from annotations.corpora.files import aligned_tsv
from annotations.corpora.queries import described_links, pair_digest, queue_of
from annotations.files.exports import json_lines
from annotations.models.corpora import Corpus, Link
from annotations.models.review import Queue
from annotations.models.review.rubrics.link import ACCEPTED
from annotations.review.queries.links import verdict
from annotations.review.queries.outcomes import Outcome, outcomes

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
    for digest, name, collection in same.values_list("digest", "document__name", "document__collection"):
        copies[digest].append({"document": name, "collection": collection})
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
