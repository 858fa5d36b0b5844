"""Links with their texts and flags, as the command prints them and a corpus stores them."""

from collections.abc import Iterable, Iterator
from typing import Any

from simplifier.alignment.documents import DocumentPair
from simplifier.alignment.flags import link_flags
from simplifier.alignment.links import Link, joined
from simplifier.alignment.settings import Settings


def link_records(document: DocumentPair, links: Iterable[Link], settings: Settings) -> Iterator[dict[str, Any]]:
    """Yield each link of a pair of documents with its texts and its flags."""
    source, target = document.source.units(settings.unit), document.target.units(settings.unit)
    for link in links:
        professional, lay = joined(source, link.source), joined(target, link.target)
        yield {
            "document": document.name,
            "collection": document.collection,
            "source": [int(number) for number in link.source],
            "target": [int(number) for number in link.target],
            "score": round(link.score, 4),
            "method": "given" if document.is_aligned else settings.method,
            "flags": link_flags(professional, lay, settings.language),
            "source_text": professional,
            "target_text": lay,
        }
