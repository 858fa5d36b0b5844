"""A system's automatic scores."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypedDict

from sacrebleu.metrics.bleu import BLEU

from simplifier.metrics import sari
from simplifier.text import canonical


class Scores(TypedDict):
    sari: float | None
    bleu: float | None
    unchanged: int
    missing: int
    scored_sentences: int
    signatures: dict[str, str]


def score_system(
    originals: Sequence[str], outputs: Sequence[str | None], references: Sequence[Sequence[str]]
) -> Scores:
    """A missing output (None) leaves the original. SARI and BLEU cover the sentences that have a reference."""
    texts = [output or original for original, output in zip(originals, outputs, strict=True)]
    scorable = [row for row in zip(originals, texts, references, strict=True) if row[2]]
    scores = Scores(
        sari=None,
        bleu=None,
        unchanged=sum(canonical(a) == canonical(b) for a, b in zip(originals, texts, strict=True)),
        missing=sum(not output for output in outputs),
        scored_sentences=len(scorable),
        signatures={},
    )
    if scorable:
        originals, made, references = zip(*scorable, strict=True)
        bleu = BLEU(force=True)  # `force` only silences a warning about tokenised input.
        scores["sari"] = sari.corpus_sari(originals, made, references)
        scores["bleu"] = min(bleu.corpus_score(made, list(zip_longest(*references))).score, 100.0)
        scores["signatures"] = {"sari": sari.SIGNATURE, "bleu": str(bleu.get_signature())}
    return scores
