"""Terms that a user added or blocked."""

from collections.abc import Sequence

from simplifier.tokens import term_key
from simplifier.vocabulary.entries import Entry

SOURCE = "own terms"


def own_entries(terms: Sequence[Sequence[str]], blocked: Sequence[str] = ()) -> list[Entry]:
    entries = {term_key(term): Entry(term.lower(), (), f"own:{term}", SOURCE) for term in blocked}
    protected = set(entries)
    for term, label in terms:
        if (key := term_key(term)) not in protected:
            earlier = entries[key].labels if key in entries else ()
            labels = (*earlier, _as_matched(label))
            entries[key] = Entry(_as_matched(term), tuple(dict.fromkeys(labels)), f"own:{term}", SOURCE)
    return list(entries.values())


def _as_matched(text: str) -> str:
    """A spreadsheet's capital at the start of a cell says nothing; those of "COPD" or "X-ray" do."""
    return text[0].lower() + text[1:] if text[1:2].isalpha() and text[1:].islower() else text
