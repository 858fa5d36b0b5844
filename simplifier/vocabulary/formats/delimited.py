"""Vocabularies that are one file of delimited rows: CHV, UMLS and SimpMedLexSp. SNOMED CT shares the row readers."""

import re
from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError
from simplifier.reading import stream_lines
from simplifier.vocabulary.entries import Label

_SEMANTIC_TAG = re.compile(r"\s\([^()]*\)$")
# Only some of CHV's names have a tag such as "(procedure)", and a bracket with capitals or digits is part of the name.
_CHV_TAG = re.compile(r" \([a-z][a-z /&+-]*\)$")
_UMLS_LANGUAGES = {"en": "ENG", "es": "SPA"}


def without_tag(name: str) -> str:
    """Return a fully specified name without its last bracket, such as "(disorder)" or "(anomalía morfológica)"."""
    return _SEMANTIC_TAG.sub("", name)


def split_rows(path: Path, separator: str, width: int, kind: str) -> Iterator[list[str]]:
    """Yield the fields of each line, of which there must be at least `width`. `kind` names the format in an error.

    None of these formats quotes its fields, so a quotation mark is just text.
    """
    for number, line in enumerate(stream_lines(path), 1):
        if line.replace(separator, "").strip():
            fields = line.split(separator)
            if len(fields) < width:
                raise InputError(
                    f"{path.name}, line {number} has {len(fields)} fields, and {kind} has at least {width}."
                )
            yield fields


def named_rows(path: Path, separator: str, columns: tuple[str, ...], kind: str) -> Iterator[list[str]]:
    """Return the values in the given columns, for each row of a file with a header."""
    header = [name.strip().lower() for name in next(split_rows(path, separator, 1, kind), [])]
    if missing := [name for name in columns if name.lower() not in header]:
        raise InputError(
            f"{path.name}: the column {missing[0]} is missing, so this is not {kind}, whose first line names the "
            f"columns with {separator!r} between them."
        )
    places = [header.index(name.lower()) for name in columns]
    rows = split_rows(path, separator, len(header), kind)
    next(rows)
    return ([fields[place].strip() for place in places] for fields in rows)


def load_chv(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels of the Consumer Health Vocabulary's flat file, which is in English."""
    # A disparaged term is misspelt or odd, and can be a concept's preferred name all the same.
    disparaged = {(row[0], row[1].lower()) for row in _chv_rows(path) if row[7].lower() == "yes"}
    # CHV's own ReadMe swaps columns 3 with 4 and 6 with 7; this follows the real rows.
    for cui, term, umls_name, lay_name, _, is_lay, *_ in _chv_rows(path):
        for text, lay in ((term, is_lay.lower() == "yes"), (_CHV_TAG.sub("", umls_name), False), (lay_name, True)):
            if (cui, text.lower()) not in disparaged:
                yield Label(f"UMLS:{cui}", text, lay)


def _chv_rows(path: Path) -> Iterator[list[str]]:
    for number, fields in enumerate(split_rows(path, "\t", 8, "the CHV flat file"), 1):
        row = [field.strip() for field in fields[:8]]
        if re.fullmatch(r"C\d{7}", row[0]):
            yield row
        elif number > 1:  # The first can be a header that someone added.
            raise InputError(f"{path.name}, row {number}, column 1: {row[0][:20]!r} is not a CUI.")


def load_umls(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels in the UMLS Metathesaurus's MRCONSO.RRF that are in the language and are not suppressed."""
    for fields in split_rows(path, "|", 18, "MRCONSO.RRF"):
        written_in, suppress = fields[1], fields[16]
        is_language_code = len(written_in) == 3 and written_in.isascii() and written_in.isupper()
        if not is_language_code or suppress not in ("N", "O", "E", "Y"):
            raise InputError(
                f"{path.name}, concept {fields[0][:20]}: LAT is {written_in[:20]!r} and SUPPRESS is {suppress[:20]!r}, "
                "where MRCONSO.RRF has values such as ENG and N."
            )
        if written_in == _UMLS_LANGUAGES[language] and suppress == "N":
            source, kind, code, term = fields[11:15]
            same_as: tuple[str, ...] = ()
            if source.startswith(("SNOMEDCT", "SCTSPA")):
                same_as = (f"SNOMED:{code}",)
            elif source == "HPO":
                same_as = (code,)
            text = without_tag(term) if kind == "FN" else term
            yield Label(f"UMLS:{fields[0]}", text, source == "CHV" and kind == "PT", same_as)


def load_simpmedlexsp(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels of SimpMedLexSp, a Spanish lexicon of technical and patient terms.

    Each row is a directed pair, and the pairs chain: one row's patient term can be another's technical term.
    """
    for cui, technical, patient in named_rows(path, "|", ("CUI", "TECHNICAL_TERM", "PATIENT_TERM"), "SimpMedLexSp"):
        if not (technical and patient):
            continue  # Half a pair has no direction.
        concept = f"UMLS:{cui.upper()}" if cui[1:].isdigit() else f"SimpMedLexSp:{technical.lower()}"
        yield Label(concept, technical)
        yield Label(concept, patient, is_lay=True, replaces=technical)
