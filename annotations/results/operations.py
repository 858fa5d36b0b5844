"""What members can do with a Study's results, beyond reading them, and with the planner."""

from annotations.operations import Operation, Role, Setting, Type
from simplifier.metrics import planner_settings

ORDERS = {"dataset": "As in the dataset", "best": "Most helpful first", "worst": "Most harmful first"}
ORDER = Setting("order", Type.TEXT, "Order", default="dataset", choices=ORDERS)
LIST_PAIRS = Operation(
    Role.VIEWER,
    (
        Setting("system", Type.TEXT, "System", "The name of one of the study's systems.", when_unset="all systems"),
        Setting("search", Type.TEXT, "Search", "Words that must all be in the pair's texts.", max_length=200),
        ORDER,
    ),
)

GROUPINGS = {"training": "Medical training", "language": "First language", "route": "Route"}
GROUPING = Setting(
    "by",
    Type.TEXT,
    "Split by",
    "One of training, language and route, or the name of a question in the study's questionnaire.",
    when_unset="training if the study asks the background questions, or else its questionnaire's first, or else route",
    max_length=100,
)
READ_GROUPS = Operation(Role.VIEWER, (GROUPING,))

EXPORT_FILES = {"jsonl": "judgements.jsonl", "csv": "judgements.csv", "gain": "gain-table.csv"} | {
    name: f"{name}.csv" for name in ("comparisons", "ratings", "comprehension")
}
"""Each format in which the judgements can be exported, with the name of its file."""
EXPORT_WITH_IDS = Operation(Role.OWNER)
"""Exporting the judgements with the Workers' own IDs beside their pseudonyms."""

CHANGE_SCORES = Operation(
    Role.RESEARCHER,
    (Setting("remove", Type.TEXT, "An uploaded score to remove", "Give it in place of a file.", metavar="NAME"),),
)


def _from_library(name: str, setting: planner_settings.PlannerSetting) -> Setting:
    """Return a setting of the library's planner as a Setting. The library checks its limits, for every interface."""
    type = Type.INTEGER if setting.kind is int else Type.NUMBER
    if isinstance(setting.default, str):
        return Setting(name, type, setting.label, when_unset=setting.default)
    return Setting(name, type, setting.label, default=setting.default)


PLANNER_SETTINGS = tuple(_from_library(name, each) for name, each in planner_settings.SETTINGS.items())
PILOT = Setting("pilot", Type.INTEGER, "Rates from", "The ID of an opened study.", when_unset="the paper")
DRAFT = Setting("draft", Type.INTEGER, "A draft to plan for", "Its ID.")
DATASET = Setting(
    "dataset", Type.INTEGER, "A dataset to plan for", "Its ID. The plan uses its size, documents and length of texts."
)
PLAN = Operation(Role.VIEWER, (PILOT, DRAFT, DATASET, *PLANNER_SETTINGS))
