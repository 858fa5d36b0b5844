"""An OBO ontology: each term's name and its exact synonyms.

Read line by line, since we need five tags of one kind of stanza and strict parsers refuse many published files.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from simplifier.reading import stream_lines
from simplifier.vocabulary.entries import Label

Stanza = dict[str, list[str]]
_EXACT = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT(?:\s+([^\s\[]+))?', re.IGNORECASE)
# Ontologies name a synonym's type in either case, or by its ID in the OBO Metadata Ontology.
_LAY = ("layperson", "0003003")
_UNWANTED = (
    *("abbreviation", "acronym", "plural_form", "0003000", "0003004", "0003012"),
    *("ambiguous", "dubious", "exclude", "misspelling", "non_human", "0003001", "0003002", "0003006", "0003007"),
    *("obsolete_synonym", "deprecated"),
)
_XREFS = {
    "UMLS": re.compile(r"UMLS(?:_CUI)?:\s*(C\d+)\b", re.IGNORECASE),
    "SNOMED": re.compile(r"(?:SNOMED[\w-]*|SCTID|SCT):\s*(\d+)\b", re.IGNORECASE),
}
_INEXACT = re.compile(r"related|broad|narrow|subclass|superclass|closematch", re.IGNORECASE)
_TAG = re.compile(r" \((?:disease|disorder)\)$")


def stanzas(path: Path) -> Iterator[Stanza]:
    """Yield the stanza of each term that is not obsolete, as the values under each tag."""
    stanza: Stanza | None = None
    for line in chain(stream_lines(path), ["[End]"]):
        if (line := line.strip()).startswith("["):
            if stanza and stanza["id"] and stanza["is_obsolete"] != ["true"]:
                yield stanza
            stanza = defaultdict(list) if line == "[Term]" else None
        elif stanza is not None and ":" in line:
            tag, value = line.split(":", 1)
            # A synonym's text can hold any mark, and a cross-reference's qualifiers say what it means.
            stanza[tag].append((value if tag in ("synonym", "xref") else re.split(r"\s[!{]", value)[0]).strip())


def labels(stanza: Stanza) -> Iterator[Label]:
    """Yield the Labels of one term: its name and its exact synonyms."""
    id = stanza["id"][0]
    same_as = tuple(other for xref in stanza["xref"] if (other := _equivalent(id, xref)))
    for name in stanza["name"]:
        yield Label(id, _TAG.sub("", _unescape(name)), same_as=same_as)
    for synonym in stanza["synonym"]:
        if match := _EXACT.match(synonym):
            kind = re.split("[:#]", match[2] or "")[-1].lower()
            if kind not in _UNWANTED:
                yield Label(id, _TAG.sub("", _unescape(match[1])), is_lay=kind in _LAY)


def _equivalent(id: str, xref: str) -> str | None:
    """Return the concept that a cross-reference names, unless its qualifiers say that it is not the same one."""
    qualifiers = xref.partition("{")[2].partition("}")[0]
    is_declared = "equivalentTo" in qualifiers
    # MONDO marks every equivalence. Its other references only record where a mapping came from.
    if qualifiers and not is_declared and (id.startswith("MONDO:") or _INEXACT.search(qualifiers)):
        return None
    for scheme, pattern in _XREFS.items():
        if match := pattern.match(xref):
            return f"{scheme}:{match[1].upper()}"
    return xref.split()[0] if is_declared else None


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text)


def load(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels of every term in an OBO file."""
    for stanza in stanzas(path):
        yield from labels(stanza)
