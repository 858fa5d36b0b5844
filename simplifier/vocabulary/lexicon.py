"""The built-in lexicon: model-written, and not clinically validated."""

import csv
import hashlib
from dataclasses import replace
from pathlib import Path

from simplifier.grammar.english import forms as english_forms
from simplifier.grammar.spanish import forms as spanish_forms
from simplifier.vocabulary.entries import Entry, MemoryLayer

FOLDER = Path(__file__).parent / "lexicon"
NAME = "lexicon"
_OTHER_FORMS = {"en": english_forms.other_forms, "es": spanish_forms.other_forms}


def written_entries(language: str) -> list[Entry]:
    entries = []
    for path in sorted((FOLDER / language).glob("*.tsv")):
        lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""):
            labels, cues = (tuple(filter(None, row[column].split("|"))) for column in ("plain", "context"))
            entries.append(Entry(row["term"], labels, f"{NAME}:{row['term']}", NAME, row["pos"], cues=frozenset(cues)))
    return entries


def load_lexicon(language: str) -> MemoryLayer:
    written = written_entries(language)
    inflected = [
        replace(entry, term=term, form=form)
        for entry in written
        for form, term in _OTHER_FORMS[language](entry.term, entry.pos)
    ]
    version = hashlib.sha256(repr([(e.term, e.pos, e.labels, sorted(e.cues)) for e in written]).encode())
    # A written row comes first, so it beats a form that is spelled the same.
    return MemoryLayer(NAME, version.hexdigest()[:12], written + inflected)
