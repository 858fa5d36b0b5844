"""What loaders share."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from simplifier.errors import InputError
from simplifier.reading import stream_lines

_SEMANTIC_TAG = re.compile(r"\s\([^()]*\)$")


class Label(NamedTuple):
    """One name of a concept. A concept's ID starts with its scheme, so that files which use the same one agree."""

    concept: str
    text: str
    is_lay: bool = False
    same_as: tuple[str, ...] = ()
    """IDs of this concept in other schemes."""
    replaces: str = ""
    """The one label that this is the plainer form of, in a file of directed pairs."""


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
