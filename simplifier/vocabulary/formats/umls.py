"""The UMLS Metathesaurus's MRCONSO.RRF."""

from collections.abc import Iterator
from pathlib import Path

from simplifier.vocabulary.formats.rows import Label, split_rows, without_tag

_LANGUAGES = {"en": "ENG", "es": "SPA"}


def load(path: Path, language: str) -> Iterator[Label]:
    for fields in split_rows(path, "|", 18, "MRCONSO.RRF"):
        if fields[1] == _LANGUAGES[language] and fields[16] == "N":
            source, kind, code, term = fields[11:15]
            same_as = (f"SNOMED:{code}",) if source.startswith(("SNOMEDCT", "SCTSPA")) else (code,) * (source == "HPO")
            text = without_tag(term) if kind == "FN" else term
            yield Label(f"UMLS:{fields[0]}", text, source == "CHV" and kind == "PT", same_as)
