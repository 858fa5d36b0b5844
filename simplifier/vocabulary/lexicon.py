"""The built-in lexicon: model-written, and not clinically validated."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from simplifier.tokens import term_key
from simplifier.vocabulary.entries import LEXICON, Entry, MemoryLayer, Sense

FOLDER = Path(__file__).parent / "lexicon"
NAME = LEXICON


def _rows(folder: Path) -> Iterator[dict[str, str]]:
    for path in sorted(folder.glob("*.tsv")):
        lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")


def written_senses(language: str) -> dict[str, tuple[Sense, ...]]:
    """Return the senses of each term that has several, the commonest first."""
    senses = defaultdict(list)
    for row in _rows(FOLDER.with_name("senses") / language):
        cues = frozenset(term_key(cue) for cue in row["cues"].split("|") if cue)
        senses[row["term"]].append(Sense(row["sense"], row["replace"] == "yes", cues, row["replace"] == "rare"))
    return {term: tuple(each) for term, each in senses.items()}


def written_entries(language: str) -> list[Entry]:
    """Return the lexicon's entries as its files have them, without inflections."""
    senses, entries = written_senses(language), []
    for row in _rows(FOLDER / language):
        term, labels = row["term"], tuple(filter(None, row["plain"].split("|")))
        entries.append(Entry(term, labels, f"{NAME}:{term}", NAME, row["pos"], senses=senses.get(term, ())))
    return entries


def load_lexicon(language: str) -> MemoryLayer:
    """Return the lexicon as a Layer, with its terms' inflections. Its version is a digest of its content."""
    # The web process reads the written entries, and should not pay for the dictionaries that inflect them.
    from simplifier.grammar.english import forms as english
    from simplifier.grammar.spanish import forms as spanish

    other_forms = {"en": english.other_forms, "es": spanish.other_forms}[language]
    written = written_entries(language)
    inflected = [
        replace(entry, term=term, form=form) for entry in written for form, term in other_forms(entry.term, entry.pos)
    ]
    content = [
        (e.term, e.pos, e.labels, [(s.wording, s.replace, s.is_rare, sorted(s.cues)) for s in e.senses])
        for e in written
    ]
    version = hashlib.sha256(repr(content).encode())
    # A written row comes first, so it beats a form that is spelled the same.
    return MemoryLayer(NAME, version.hexdigest()[:12], written + inflected)
