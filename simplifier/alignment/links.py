"""From scored pairs to links of one to one, one to two and two to one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

ScoredPair = tuple[int, int, float]
"""The number of a source sentence, the number of a target sentence, and their score."""


class Link(NamedTuple):
    """The numbers of the professional and the lay sentences, or paragraphs, that say the same."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    score: float


def joined(units: Sequence[str], numbers: Iterable[int]) -> str:
    """Return the text of one side of a link: the units with these numbers, with spaces between them."""
    return " ".join(units[number] for number in numbers)


def grouped(pairs: Iterable[ScoredPair], source: Sequence[str], target: Sequence[str]) -> list[Link]:
    """Group scored pairs into links, taking the best pairs first.

    Each text is in one link at most, and a link has the score of its weakest pair.
    """
    by_source: dict[int, Link] = {}
    by_target: dict[int, Link] = {}
    for i, j, score in sorted(pairs, key=lambda pair: (-pair[2], abs(pair[0] / len(source) - pair[1] / len(target)))):
        if i in by_source and j in by_target:
            continue
        old = by_source.get(i) or by_target.get(j) or Link((), (), score)
        link = Link(tuple(sorted({*old.source, i})), tuple(sorted({*old.target, j})), score)
        size = len(link.source) + len(link.target)
        # A second copy of a sentence adds nothing to a link.
        if size <= 3 and size == len({source[k] for k in link.source}) + len({target[k] for k in link.target}):
            by_source.update(dict.fromkeys(link.source, link))
            by_target.update(dict.fromkeys(link.target, link))
    return sorted(set(by_source.values()))
