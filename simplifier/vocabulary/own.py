"""Terms that a user added or blocked."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations

from simplifier.tokens import term_key, words
from simplifier.vocabulary.entries import OWN, Entry
from simplifier.vocabulary.lexicon import written_entries
from simplifier.vocabulary.matching import MAX_TERM_TOKENS

_EXAMPLES = 5


def own_entries(terms: Sequence[Sequence[str]], blocked: Sequence[str] = ()) -> list[Entry]:
    """Return the entries for a user's (term, replacement) pairs and blocked terms. A block outranks a replacement."""
    protected = {term_key(term): Entry(term.lower(), (), f"own:{term}", OWN) for term in blocked}
    labels: dict[str, list[str]] = {}
    for term, label in terms:
        if term_key(term) not in protected:
            written = _without_mere_capitals(label, first_only=not label.istitle())
            of_term = labels.setdefault(_without_mere_capitals(term), [])
            if written not in of_term:
                of_term.append(written)
    return [*protected.values(), *(Entry(term, tuple(each), f"own:{term}", OWN) for term, each in labels.items())]


def cautions(added: Sequence[Sequence[str]], blocked: Sequence[str], language: str) -> list[str]:
    """Return a sentence for each way in which one of the added replacements won't be used wherever its term stands."""
    blocked_keys = set(map(term_key, blocked))
    longer = _longer_terms({term_key(term) for term, _ in added}, language)
    said = []
    for term, label in added:
        key, spelling = term_key(term), _without_mere_capitals(term)
        if key in blocked_keys:
            said.append(f"“{term}” is also blocked, so it stays as it is until the block is removed.")
        elif len(words(term)) > MAX_TERM_TOKENS:
            said.append(f"“{term}” will never be found: a term can have {MAX_TERM_TOKENS} words and marks at most.")
        elif term == label:
            said.append(f"“{term}” is its own replacement, so it stays as it is.")
        else:
            if spelling != spelling.lower():
                said.append(f"“{term}” is found only with these capitals. In lower case it would be found with any.")
            if longer[key]:
                listed = ", ".join(f"“{each}”" for each in longer[key][:_EXAMPLES])
                if len(longer[key]) > _EXAMPLES:
                    listed += f" and {len(longer[key]) - _EXAMPLES} more"
                said.append(
                    f"“{term}” is not replaced inside the built-in longer terms {listed}, because half of a term must "
                    "not change alone. To reword one of those, add it as a term too."
                )
    return list(dict.fromkeys(said))


def _longer_terms(keys: Collection[str], language: str) -> dict[str, list[str]]:
    """Return, for each key, the lexicon's longer terms that contain it, the shortest first."""
    found: dict[str, list[str]] = {key: [] for key in keys}
    for entry in sorted(written_entries(language), key=lambda each: len(each.term)):
        parts = words(entry.term)
        if " ".join(parts) not in keys:
            inner = {" ".join(parts[first:stop]) for first, stop in combinations(range(len(parts) + 1), 2)}
            for key in inner & found.keys():
                found[key].append(entry.term)
    return found


def _without_mere_capitals(text: str, *, first_only: bool = False) -> str:
    """Return the text with its capitalised words, or only the first of them, in lower case.

    A spreadsheet's "Heart Block" says nothing about case. "COPD" and "X-ray" do, and stay as they are.
    """
    return re.sub(r"\b[^\W\d][^\W\dA-Z]+\b", lambda word: word[0].lower(), text, count=1 if first_only else 0)
