"""Counting the marked jargon that a Simplification helps with, for the benchmark and for its test."""

import re
from collections import Counter
from collections.abc import Iterable

from simplifier.edits import Explanation, Replacement, Simplification


def tally(result: Simplification, terms: Iterable[str]) -> Counter[str]:
    """Count the terms and the edits, and how many of each overlap.

    A term is helped if an edit overlaps a whole-word occurrence of it, and such an edit is on target.
    """
    edits: list[Replacement | Explanation] = [*result.replacements, *result.explanations]
    counts, on_target = Counter(edits=len(edits)), set()
    for term in terms:
        occurrences = re.finditer(rf"(?<!\w){re.escape(term)}(?!\w)", result.original, re.IGNORECASE)
        helping = {
            edit for each in occurrences for edit in edits if edit.start < each.end() and each.start() < edit.end
        }
        counts.update(terms=1, helped=bool(helping), replaced=any(isinstance(edit, Replacement) for edit in helping))
        on_target |= helping
    counts["on target"] = len(on_target)
    return counts
