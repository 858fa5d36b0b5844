"""SimpMedLexSp, a Spanish lexicon of technical and patient terms.

Each row is a directed pair, and the pairs chain: one row's patient term can be another's technical term.
"""

from collections.abc import Iterator
from pathlib import Path

from simplifier.vocabulary.formats.rows import Label, named_rows


def load(path: Path, language: str) -> Iterator[Label]:
    """Yield the Labels of SimpMedLexSp, a Spanish lexicon of technical and patient terms.

    Each row is a directed pair, and the pairs chain: one row's patient term can be another's technical term.
    """
    for cui, technical, patient in named_rows(path, "|", ("CUI", "TECHNICAL_TERM", "PATIENT_TERM"), "SimpMedLexSp"):
        if not (technical and patient):
            continue  # Half a pair has no direction.
        concept = f"UMLS:{cui.upper()}" if cui[1:].isdigit() else f"SimpMedLexSp:{technical.lower()}"
        yield Label(concept, technical)
        yield Label(concept, patient, is_lay=True, replaces=technical)
