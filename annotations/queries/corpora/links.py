"""A Corpus's Links, with their texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from annotations.models.corpora import Document, Link
from annotations.models.review import Item, Queue
from annotations.models.tokens import digest
from simplifier.alignment.links import joined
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
