"""Metrics and statistics, as pure functions on plain data. None of them loads a model.

from simplifier.metrics import score_system

score_system(["He has edema."], ["He has swelling."], [["He has some swelling."]])["sari"]
"""

from typing import TYPE_CHECKING

from simplifier.exports import on_first_use

if TYPE_CHECKING:
    from simplifier.metrics.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha
    from simplifier.metrics.assisted.records import assisted_comparisons, assisted_gain, assisted_ratings
    from simplifier.metrics.automatic import score_system
    from simplifier.metrics.designs.answers import ComparisonAnswer, ComprehensionAnswer, GainAnswer, RatingAnswer
    from simplifier.metrics.designs.comparisons import analyse_comparisons
    from simplifier.metrics.designs.comprehension import analyse_comprehension
    from simplifier.metrics.designs.gain import analyse_gain
    from simplifier.metrics.designs.planner import plan_comparisons, plan_comprehension, plan_ratings
    from simplifier.metrics.designs.ratings import Asked, analyse_ratings
    from simplifier.metrics.sari import corpus_sari, sentence_sari
    from simplifier.metrics.verdicts import simplification_gain

__all__ = [
    "Asked",
    "ComparisonAnswer",
    "ComprehensionAnswer",
    "GainAnswer",
    "RatingAnswer",
    "analyse_comparisons",
    "analyse_comprehension",
    "analyse_gain",
    "analyse_ratings",
    "assisted_comparisons",
    "assisted_gain",
    "assisted_ratings",
    "cohen_kappa",
    "corpus_sari",
    "fleiss_kappa",
    "krippendorff_alpha",
    "plan_comparisons",
    "plan_comprehension",
    "plan_ratings",
    "score_system",
    "sentence_sari",
    "simplification_gain",
]
__getattr__ = on_first_use(
    __name__,
    {
        **dict.fromkeys(("cohen_kappa", "fleiss_kappa", "krippendorff_alpha"), "agreement"),
        **dict.fromkeys(("corpus_sari", "sentence_sari"), "sari"),
        **dict.fromkeys(("ComparisonAnswer", "ComprehensionAnswer", "GainAnswer", "RatingAnswer"), "designs.answers"),
        "analyse_comparisons": "designs.comparisons",
        "analyse_comprehension": "designs.comprehension",
        "analyse_gain": "designs.gain",
        **dict.fromkeys(("plan_comparisons", "plan_comprehension", "plan_ratings"), "designs.planner"),
        **dict.fromkeys(("Asked", "analyse_ratings"), "designs.ratings"),
        **dict.fromkeys(("assisted_comparisons", "assisted_gain", "assisted_ratings"), "assisted.records"),
        "score_system": "automatic",
        "simplification_gain": "verdicts",
    },
)
