"""The words in which two texts differ, whatever wrote them."""

import unicodedata
from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from simplifier.tokens import Token, tokenize

Span = tuple[int, int]

STEPS_PER_WORD = 100
WINDOW_WORDS = 25


class Difference(NamedTuple):
    """Words of the original, and those that stand for them in the rewrite.

    One side is empty where words were only added or removed.
    """

    before: str
    after: str
    before_span: Span
    after_span: Span


class BoundedMatcher(SequenceMatcher[str]):
    """difflib's matcher, with an allowance of work that is in proportion to the length of the texts.

    difflib searches all that is left after each match, which takes cubic time where a model has repeated itself.
    Ordinary texts stay within the allowance. Beyond it, a match is sought only among words that stand near each other.
    """

    def __init__(self, old: Sequence[str], new: Sequence[str], *, autojunk: bool = True) -> None:
        super().__init__(None, old, new, autojunk)
        self._old, self._new = old, new
        self._steps_left = STEPS_PER_WORD * (len(old) + len(new))
        # A search takes a step for each old word, and one for each place at which the new text has that word.
        places = self.b2j  # type: ignore[attr-defined]
        self._steps_before = [0, *accumulate(1 + len(places.get(word, ())) for word in old)]

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        ahi, bhi = len(self._old) if ahi is None else ahi, len(self._new) if bhi is None else bhi
        steps = self._steps_before[ahi] - self._steps_before[alo]
        if steps <= self._steps_left:
            self._steps_left -= steps
            return super().find_longest_match(alo, ahi, blo, bhi)
        for i, k in zip(range(alo, ahi, WINDOW_WORDS), range(blo, bhi, WINDOW_WORDS), strict=False):
            old, new = self._old[i : min(i + WINDOW_WORDS, ahi)], self._new[k : min(k + WINDOW_WORDS, bhi)]
            match = SequenceMatcher(None, old, new).find_longest_match()
            if match.size:
                return Match(i + match.a, k + match.b, match.size)
        return Match(alo, blo, 0)


def differences(original: str, rewrite: str) -> list[Difference]:
    """Return each run of words that differs between an original and its rewrite, in order."""
    old, new = tokenize(original), tokenize(rewrite)
    found = []
    old_words, new_words = ([unicodedata.normalize("NFC", token.text) for token in each] for each in (old, new))
    for tag, i, j, k, m in BoundedMatcher(old_words, new_words).get_opcodes():
        if tag != "equal":
            before, after = _span(old, i, j), _span(new, k, m)
            found.append(Difference(original[slice(*before)], rewrite[slice(*after)], before, after))
    return found


def moved(spans: list[Span], original: str, rewrite: str) -> list[Span | None]:
    """Return where each span of the original stands in the rewrite, or None where the rewrite has changed its words."""
    if not spans:
        return []
    old, new = tokenize(original), tokenize(rewrite)
    starts, ends = {}, {}
    for i, k, size in BoundedMatcher([t.text for t in old], [t.text for t in new]).get_matching_blocks():
        for before, after in zip(old[i : i + size], new[k : k + size], strict=True):
            starts[before.start], ends[before.end] = after.start, after.end
    return [
        (starts[start], ends[end])
        if start in starts and end in ends and rewrite[starts[start] : ends[end]] == original[start:end]
        else None
        for start, end in spans
    ]


def _span(tokens: list[Token], first: int, stop: int) -> Span:
    """Return the offsets of `tokens[first:stop]`. If that is empty, both are the end of the token before it."""
    if first < stop:
        return tokens[first].start, tokens[stop - 1].end
    place = tokens[first - 1].end if first else 0
    return place, place


def cut(text: str, spans: list[Span]) -> list[tuple[str, str]]:
    """Return the whole text as pairs of what comes before a span, and the span. The last pair has only the rest."""
    ends = [0, *(end for _, end in spans)]
    pieces = [(text[after:start], text[start:end]) for after, (start, end) in zip(ends, spans, strict=False)]
    return [*pieces, (text[ends[-1] :], "")]
