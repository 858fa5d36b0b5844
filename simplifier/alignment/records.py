"""Links with their texts and flags, as the command prints them and a corpus stores them."""

from collections.abc import Iterable, Iterator
from typing import TypedDict

from simplifier.alignment.documents import DocumentPair
from simplifier.alignment.flags import link_flags
from simplifier.alignment.links import Link, joined
from simplifier.alignment.settings import Settings


class FoundLink(TypedDict):
    """One link that the aligner found. `source` and `target` have the numbers of its sentences or paragraphs."""

    document: str
    collection: str
    source: list[int]
    target: list[int]
    score: float
    method: str
    flags: list[str]
    source_text: str
    target_text: str


def link_records(document: DocumentPair, links: Iterable[Link], settings: Settings) -> Iterator[FoundLink]:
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
