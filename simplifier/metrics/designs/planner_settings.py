"""What a researcher can tell the planners of comparisons, ratings and comprehension tests.

The shares of the variance are assumptions until a pilot shows better ones.
"""

from simplifier.metrics.planner_settings import GOAL, MAX_SENTENCES, PlannerSetting

_MOST_READERS = 1_000_000


def _of_any_design(
    judges: PlannerSetting, seconds: float, text_share: float, taste_share: float
) -> dict[str, PlannerSetting]:
    return {
        "power": GOAL["power"],
        "systems": PlannerSetting("Systems or versions to compare", int, 2, 100, 2),
        "texts": PlannerSetting("Texts that you have", int, 2, MAX_SENTENCES, "as many as it takes"),
        "judges": judges,
        "readers": PlannerSetting("Readers", int, 2, _MOST_READERS, "one for each half hour of reading"),
        "seconds": PlannerSetting("Seconds to read and answer one page", float, 1, 36_000, seconds),
        "hourly_pay": GOAL["hourly_pay"],
        "fee_percent": GOAL["fee_percent"],
        "text_share": PlannerSetting(
            "Share of the variance due to how well a text was rewritten", float, 0, 1, text_share
        ),
        "taste_share": PlannerSetting(
            "Share of the variance due to a reader’s taste in systems", float, 0, 1, taste_share
        ),
    }


COMPARISON_SETTINGS = {
    "difference": PlannerSetting("Lead in win rate to detect, above one half", float, 0.001, 0.45, 0.1),
    **_of_any_design(PlannerSetting("Judgements per pair", int, 1, 999, 3), 20, 0.2, 0.01),
    "pairings": PlannerSetting("Pairings shown of each text", int, 1, 4950, "all"),
    "ties": PlannerSetting("Share of ties", float, 0, 0.9, 0.15),
}
RATING_SETTINGS = {
    "difference": PlannerSetting("Difference in mean rating to detect", float, 0.001, 1000, 0.25),
    **_of_any_design(PlannerSetting("Ratings per output", int, 1, 999, 3), 30, 0.2, 0.01),
    "deviation": PlannerSetting("Standard deviation of one system’s ratings", float, 0.001, 1000, 1),
    "common_share": PlannerSetting("Share of the variance that a text’s versions have in common", float, 0, 0.9, 0.1),
    "model_share": GOAL["model_share"],
    "model_cost": GOAL["model_cost"],
}
COMPREHENSION_SETTINGS = {
    "difference": PlannerSetting("Difference in accuracy to detect", float, 0.001, 0.9, 0.1),
    **_of_any_design(PlannerSetting("Readers per version of a text", int, 1, 999, 7), 180, 0.02, 0.005),
    "questions": PlannerSetting("Questions per text", int, 1, 100, 3),
    "no_text": PlannerSetting("Further arms that get no text (0 or 1)", int, 0, 1, 0),
    "accuracy": PlannerSetting("Accuracy with the original", float, 0.05, 0.95, 0.65),
    "common_share": PlannerSetting("Share of the variance due to a question’s difficulty", float, 0, 0.9, 0.1),
    "reader_share": PlannerSetting("Share of the variance due to a reader’s skill", float, 0, 0.9, 0.08),
}
