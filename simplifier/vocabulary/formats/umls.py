"""The UMLS Metathesaurus's MRCONSO.RRF."""

from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError
from simplifier.vocabulary.formats.rows import Label, split_rows, without_tag

_LANGUAGES = {"en": "ENG", "es": "SPA"}


def load(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels in the UMLS Metathesaurus's MRCONSO.RRF that are in the language and are not suppressed."""
    for fields in split_rows(path, "|", 18, "MRCONSO.RRF"):
        written_in, suppress = fields[1], fields[16]
        is_language_code = len(written_in) == 3 and written_in.isascii() and written_in.isupper()
        if not is_language_code or suppress not in ("N", "O", "E", "Y"):
            raise InputError(
                f"{path.name}, concept {fields[0][:20]}: LAT is {written_in[:20]!r} and SUPPRESS is {suppress[:20]!r}, "
                "where MRCONSO.RRF has values such as ENG and N."
            )
        if written_in == _LANGUAGES[language] and suppress == "N":
            source, kind, code, term = fields[11:15]
            same_as: tuple[str, ...] = ()
            if source.startswith(("SNOMEDCT", "SCTSPA")):
                same_as = (f"SNOMED:{code}",)
            elif source == "HPO":
                same_as = (code,)
            text = without_tag(term) if kind == "FN" else term
            yield Label(f"UMLS:{fields[0]}", text, source == "CHV" and kind == "PT", same_as)
