"""An OBO ontology: each term's name and its exact synonyms.

Read line by line, since we need five tags of one kind of stanza and strict parsers refuse many published files.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from simplifier.reading import stream_lines
from simplifier.vocabulary.formats.rows import Label

Stanza = dict[str, list[str]]
_EXACT = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT(?:\s+([^\s\[]+))?')
_XREF = re.compile(r"(UMLS|SNOMED)\w*:(\w+)")
_UNWANTED = ("obsolete_synonym", "plural_form", "abbreviation")


def stanzas(path: Path) -> Iterator[Stanza]:
    """The terms that are not obsolete."""
    stanza: Stanza | None = None
    for line in chain(stream_lines(path), ["[End]"]):
        if (line := line.strip()).startswith("["):
            if stanza and stanza["id"] and stanza["is_obsolete"] != ["true"]:
                yield stanza
            stanza = defaultdict(list) if line == "[Term]" else None
        elif stanza is not None and ":" in line:
            tag, value = line.split(":", 1)
            stanza[tag].append(value.strip() if tag == "synonym" else re.split(r"\s[!{]", value)[0].strip())


def labels(stanza: Stanza) -> Iterator[Label]:
    id = stanza["id"][0]
    same_as = tuple(f"{match[1]}:{match[2]}" for xref in stanza["xref"] if (match := _XREF.match(xref)))
    for name in stanza["name"]:
        yield Label(id, _unescape(name), same_as=same_as)
    for synonym in stanza["synonym"]:
        if (match := _EXACT.match(synonym)) and match[2] not in _UNWANTED:
            yield Label(id, _unescape(match[1]), is_lay=match[2] == "layperson")


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text)


def load(path: Path, language: str) -> Iterator[Label]:
    for stanza in stanzas(path):
        yield from labels(stanza)
