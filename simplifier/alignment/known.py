"""Documents whose links are known, and rearrangements of them that show the classifier other kinds of text."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Pair = tuple[int, int]


@dataclass(frozen=True)
class Known:
    """A pair of documents with its true links, each as (source number, target number)."""

    language: str
    source: list[str]
    target: list[str]
    links: frozenset[Pair]

    def arranged(self, source: Iterable[int] | None = None, target: Iterable[int] | None = None) -> "Known":
        """Return the pair with only these sentences, in this order. A side that is not given stays whole."""
        rows, columns = (
            {old: new for new, old in enumerate(range(len(sentences)) if order is None else order)}
            for order, sentences in ((source, self.source), (target, self.target))
        )
        links = frozenset((rows[i], columns[j]) for i, j in self.links if i in rows and j in columns)
        return Known(self.language, [self.source[i] for i in rows], [self.target[j] for j in columns], links)


def read_known(path: Path, language: str) -> list[Known]:
    """Read one JSON object a line, with `source` and `target` sentences and `links` as pairs of their numbers."""
    records = map(json.loads, path.read_bytes().splitlines())
    return [Known(language, each["source"], each["target"], frozenset(map(tuple, each["links"]))) for each in records]


def concatenated(documents: Sequence[Known]) -> Known:
    """Return the documents one after another, as a single pair."""
    source: list[str] = []
    target: list[str] = []
    links: set[Pair] = set()
    for each in documents:
        links |= {(len(source) + i, len(target) + j) for i, j in each.links}
        source += each.source
        target += each.target
    return Known(documents[0].language, source, target, frozenset(links))


def without_copies(document: Known) -> Known:
    """Return the pair as the aligner scores it: each sentence once, with the links of all its copies."""
    source, target = list(dict.fromkeys(document.source)), list(dict.fromkeys(document.target))
    links = frozenset((source.index(document.source[i]), target.index(document.target[j])) for i, j in document.links)
    return Known(document.language, source, target, links)


def lengthened(documents: Sequence[Known], count: int) -> list[Known]:
    """Return long documents, each made of `count` of the given ones."""
    return [concatenated(documents[start : start + count]) for start in range(0, len(documents), count)]


def shuffled(document: Known, rng: random.Random) -> Known:
    """Return the pair with its lay sentences in random order."""
    return document.arranged(target=rng.sample(range(len(document.target)), len(document.target)))


def in_order(document: Known, rng: random.Random) -> Known:
    """Return the pair with its lay sentences in their partners' order. Those without one go anywhere."""
    partners = {j: i for i, j in sorted(document.links)}
    places = [partners.get(j, rng.uniform(-1, len(document.source))) for j in range(len(document.target))]
    return document.arranged(target=sorted(range(len(places)), key=places.__getitem__))


def with_moved_section(document: Known, rng: random.Random) -> Known:
    """Return the pair with two neighbouring runs of lay sentences swapped."""
    start, middle, stop = sorted(rng.randint(0, len(document.target)) for _ in range(3))
    order = [*range(start), *range(middle, stop), *range(start, middle), *range(stop, len(document.target))]
    return document.arranged(target=order)


def fully_partnered(document: Known) -> Known:
    """Return the pair without the sentences that have no link."""
    return document.arranged(sorted({i for i, _ in document.links}), sorted({j for _, j in document.links}))


def thinned(document: Known, rng: random.Random) -> Known:
    """Return a random part of each side: anything from a sentence or two to a long document with a short summary."""
    sizes = len(document.source), len(document.target)
    return document.arranged(*(sorted(rng.sample(range(size), rng.randint(1, size))) for size in sizes))


def unpartnered(document: Known, rng: random.Random) -> Known:
    """Return the pair with one end of each link removed, as two texts on one subject that say different things."""
    dropped = {i for i, _ in sorted(document.links) if rng.random() < 0.5}
    left_alone = {j for i, j in document.links if i not in dropped}
    return document.arranged(
        (i for i in range(len(document.source)) if i not in dropped),
        (j for j in range(len(document.target)) if j not in left_alone),
    )


def mirrored(document: Known) -> Known:
    """Return the pair with its sides swapped. Its splits become merges, which the public data has almost none of."""
    return Known(document.language, document.target, document.source, frozenset((j, i) for i, j in document.links))


def with_merge(document: Known, rng: random.Random) -> Known:
    """Return the pair with the lay versions of two neighbouring sentences joined into one sentence."""
    partners = {i: j for i, j in sorted(document.links) if sum(k == i or n == j for k, n in document.links) == 1}
    if not (mergeable := [i for i in partners if i + 1 in partners]):
        return document
    i = rng.choice(mergeable)
    first, second = partners[i], partners[i + 1]
    target, tail = list(document.target), document.target[second]
    joint = rng.choice([", ", {"en": " and ", "es": " y "}[document.language]])
    target[first] = target[first].rstrip(".") + joint + tail[:1].lower() + tail[1:]
    merged = replace(document, target=target, links=document.links | {(i + 1, first)})
    return merged.arranged(target=(j for j in range(len(target)) if j != second))


def around_merge(document: Known, rng: random.Random) -> Known:
    """Return only a merge and a few sentences beside it, so that the classifier has little else to go by."""
    merges = sorted(j for i, j in document.links if (i + 1, j) in document.links)
    if not merges:
        return thinned(document, rng)
    i = min(i for i, j in document.links if j == merges[0])
    spans = ((i, i + 2, len(document.source)), (merges[0], merges[0] + 1, len(document.target)))
    return document.arranged(*(range(max(a - rng.randrange(3), 0), min(b + rng.randrange(3), n)) for a, b, n in spans))


def rearrangements(documents: Sequence[Known], rng: random.Random) -> Iterator[Known]:
    """Yield rearrangements of documents that are all in one language.

    They use no sentence from any other document, so nothing leaks between the folds of a cross-validation.
    """
    for each in documents:
        ordered = in_order(each, rng)
        merged = with_merge(with_merge(rng.choice([each, ordered]), rng), rng)
        yield from (thinned(each, rng), merged, around_merge(with_merge(ordered, rng), rng))
        yield rng.choice([shuffled(each, rng), ordered, with_moved_section(ordered, rng)])
        yield rng.choice([fully_partnered(each), unpartnered(each, rng), mirrored(each)])
    yield from lengthened(documents, 40)
