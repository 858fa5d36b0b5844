"""The built-in lexicon: model-written, and not clinically validated."""

import csv
import hashlib
from pathlib import Path

from simplifier.vocabulary.concepts import Concept, Source

FOLDER = Path(__file__).parent / "lexicon"
NAME = "lexicon"
REPLACED_IN_PLACE = ("noun", "mass", "plural", "adjective", "verb", "adverb", "phrase")


def load_lexicon(language: str) -> Source:
    files = [path.read_text("utf-8") for path in sorted((FOLDER / language).glob("*.tsv"))]
    concepts = [
        Concept(f"{NAME}:{row['term']}", NAME, (row["term"],), tuple(filter(None, row["plain"].split("|"))))
        for text in files
        for row in csv.DictReader(
            (line for line in text.splitlines() if not line.startswith("#")),
            delimiter="\t",
            quoting=csv.QUOTE_NONE,
            restval="",
        )
        if row["pos"] in REPLACED_IN_PLACE and not row.get("context")
    ]
    return Source(NAME, hashlib.sha256("".join(files).encode()).hexdigest()[:12], concepts)
