"""The Consumer Health Vocabulary's flat file."""

import re
from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError
from simplifier.vocabulary.formats.rows import Label, split_rows

# Only some names have a tag such as "(procedure)", and a bracket with capitals or digits is part of the name.
_TAG = re.compile(r" \([a-z][a-z /&+-]*\)$")


def load(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels of the Consumer Health Vocabulary's flat file, which is in English."""
    # A disparaged term is misspelt or odd, and can be a concept's preferred name all the same.
    disparaged = {(row[0], row[1].lower()) for row in _rows(path) if row[7].lower() == "yes"}
    # CHV's own ReadMe swaps columns 3 with 4 and 6 with 7; this follows the real rows.
    for cui, term, umls_name, lay_name, _, is_lay, *_ in _rows(path):
        for text, lay in ((term, is_lay.lower() == "yes"), (_TAG.sub("", umls_name), False), (lay_name, True)):
            if (cui, text.lower()) not in disparaged:
                yield Label(f"UMLS:{cui}", text, lay)


def _rows(path: Path) -> Iterator[list[str]]:
    for number, fields in enumerate(split_rows(path, "\t", 8, "the CHV flat file"), 1):
        row = [field.strip() for field in fields[:8]]
        if re.fullmatch(r"C\d{7}", row[0]):
            yield row
        elif number > 1:  # The first can be a header that someone added.
            raise InputError(f"{path.name}, row {number}, column 1: {row[0][:20]!r} is not a CUI.")
