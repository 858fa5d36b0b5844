"""Terms that a user added or blocked."""

import re
from collections.abc import Sequence

from simplifier.tokens import term_key
from simplifier.vocabulary.entries import Entry

SOURCE = "own terms"


def own_entries(terms: Sequence[Sequence[str]], blocked: Sequence[str] = ()) -> list[Entry]:
    protected = {term_key(term): Entry(term.lower(), (), f"own:{term}", SOURCE) for term in blocked}
    labels: dict[str, dict[str, None]] = {}
    for term, label in terms:
        if term_key(term) not in protected:
            labels.setdefault(_without_mere_capitals(term), {})[
                _without_mere_capitals(label, first_only=not label.istitle())
            ] = None
    return [*protected.values(), *(Entry(term, tuple(each), f"own:{term}", SOURCE) for term, each in labels.items())]


def _without_mere_capitals(text: str, *, first_only: bool = False) -> str:
    """A spreadsheet's "Heart Block" says nothing about case; "COPD" and "X-ray" do."""
    return re.sub(r"\b[^\W\d][^\W\dA-Z]+\b", lambda word: word[0].lower(), text, count=first_only)
