"""The Consumer Health Vocabulary's flat file."""

import re
from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError
from simplifier.vocabulary.formats.rows import Label, split_rows, without_tag


def load(path: Path, language: str) -> Iterator[Label]:
    for number, fields in enumerate(split_rows(path, "\t", 8, "the CHV flat file"), 1):
        # CHV's own ReadMe swaps columns 3 with 4 and 6 with 7; this follows the real rows.
        cui, term, umls_name, lay_name, _, is_lay, _, disparaged = (field.strip() for field in fields[:8])
        if not re.fullmatch(r"C\d{7}", cui):
            if number == 1:  # A header that someone added.
                continue
            raise InputError(f"{path.name}, row {number}, column 1: {cui[:20]!r} is not a CUI.")
        concept = f"UMLS:{cui}"
        # A disparaged term is misspelt or odd, so it is neither offered nor looked for.
        if disparaged.lower() != "yes":
            yield Label(concept, term, is_lay.lower() == "yes")
        yield Label(concept, without_tag(umls_name))
        if disparaged.lower() != "yes" and lay_name.lower() == term.lower():
            yield Label(concept, lay_name, is_lay=True)
