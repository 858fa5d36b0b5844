"""Metrics and statistics, as pure functions on plain data. None of them loads a model.

from simplifier.metrics import score_system

score_system(["He has edema."], ["He has swelling."], [["He has some swelling."]])["sari"]
"""

from typing import TYPE_CHECKING

from simplifier.exports import on_first_use

if TYPE_CHECKING:
    from simplifier.metrics.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha
    from simplifier.metrics.automatic import score_system
    from simplifier.metrics.sari import corpus_sari, sentence_sari
    from simplifier.metrics.verdicts import simplification_gain

__all__ = [
    "cohen_kappa",
    "corpus_sari",
    "fleiss_kappa",
    "krippendorff_alpha",
    "score_system",
    "sentence_sari",
    "simplification_gain",
]
__getattr__ = on_first_use(
    __name__,
    {
        **dict.fromkeys(("cohen_kappa", "fleiss_kappa", "krippendorff_alpha"), "agreement"),
        **dict.fromkeys(("corpus_sari", "sentence_sari"), "sari"),
        "score_system": "automatic",
        "simplification_gain": "verdicts",
    },
)
