"""Laying out a checked rewrite for a page: its flags, each beside the words that it is about in both texts."""

from itertools import pairwise
from typing import Literal, NamedTuple

from simplifier.faithfulness.records import SHOWN_FIRST, Check, Flag
from simplifier.languages import word_count

SHORT_WORDS = 120
"""Two texts that have no more words together are shown whole. Of longer ones, a flag shows its own passage."""

Side = Literal["original", "rewrite"]
Numbered = tuple[int, Flag]


class Piece(NamedTuple):
    """A run of characters, with how many flags cover it and the numbers of those that end with it."""

    text: str
    depth: int
    ends: list[int]


class Excerpt(NamedTuple):
    """Some flags with their numbers, and the parts of both texts in which they are marked."""

    flags: list[Numbered]
    original: list[Piece]
    rewrite: list[Piece]


class Layout(NamedTuple):
    """The Excerpts of the first flags, those of the `more` others, and both whole texts if the Excerpts have less."""

    first: list[Excerpt]
    rest: list[Excerpt]
    more: int
    whole: Excerpt | None


def lay_out(original: str, rewrite: str, check: Check) -> Layout:
    """Return the layout of a Check's flags, which are numbered from 1 in their order."""
    flags = list(enumerate(check["flags"], 1))
    first, rest = flags[:SHOWN_FIRST], flags[SHOWN_FIRST:]

    def in_whole_texts(some: list[Numbered]) -> Excerpt:
        return Excerpt(some, _pieces(original, some, "original"), _pieces(rewrite, some, "rewrite"))

    def by_passage(some: list[Numbered]) -> list[Excerpt]:
        grouped: dict[int, list[Numbered]] = {}
        for number, flag in some:
            grouped.setdefault(flag["passage"], []).append((number, flag))
        return [
            Excerpt(
                group,
                _pieces(original, group, "original", check["passages"][passage]["original"]),
                _pieces(rewrite, group, "rewrite", check["passages"][passage]["rewrite"]),
            )
            for passage, group in grouped.items()
        ]

    if word_count(original, rewrite) <= SHORT_WORDS or not flags:
        return Layout([in_whole_texts(first)], [in_whole_texts(rest)] if rest else [], len(rest), None)
    return Layout(by_passage(first), by_passage(rest), len(rest), in_whole_texts(flags))


def _pieces(text: str, flags: list[Numbered], side: Side, sentences: list[list[int]] | None = None) -> list[Piece]:
    """Return the text cut at the ends of the flags' places, which may overlap.

    With `sentences`, only those and the places are kept, and an ellipsis stands for the words between them.
    """
    places = [(number, span) for number, flag in flags if (span := flag[side])]
    kept = [[0, len(text)]] if sentences is None else [*sentences, *(span for _, span in places)]
    cuts = sorted({offset for span in [*kept, *(span for _, span in places)] for offset in span})
    pieces = []
    for start, end in pairwise(cuts):
        if any(low <= start and end <= high for low, high in kept):
            covering = [(number, high) for number, (low, high) in places if low <= start and end <= high]
            pieces.append(Piece(text[start:end], len(covering), [number for number, high in covering if high == end]))
        else:
            pieces.append(Piece(" … " if text[start:end].strip() else text[start:end], 0, []))
    return pieces
