"""What members can do with a Study's results, beyond reading them, and with the planner."""

from dataclasses import replace

from annotations.operations import Operation, Role, Setting, Type
from annotations.studies.operations import DESIGNS
from simplifier.metrics import planner_settings
from simplifier.metrics.designs.planner_settings import COMPARISON_SETTINGS, COMPREHENSION_SETTINGS, RATING_SETTINGS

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


LIBRARY_SETTINGS = {
    "gain": planner_settings.SETTINGS,
    "ranking": COMPARISON_SETTINGS,
    "rating": RATING_SETTINGS,
    "comprehension": COMPREHENSION_SETTINGS,
}
"""The settings of each planner, under the name of its Design. The other Designs share that of gain."""


def planner_settings_of(design: str) -> tuple[Setting, ...]:
    """Return the Settings of a Design's planner, with that planner's own labels and defaults."""
    library = LIBRARY_SETTINGS.get(design, LIBRARY_SETTINGS["gain"])
    own = [_from_library(name, each) for name, each in library.items()]
    if design == "head-to-head":
        return tuple(each for each in own if each.name != "systems")
    return (PLANNED_QUESTION, *own) if design == "rating" else tuple(own)


def _of_any_planner(name: str) -> Setting:
    """Return a Setting as the API and the command take it, which is before they know the Design."""
    own = {design: _from_library(name, each[name]) for design, each in LIBRARY_SETTINGS.items() if name in each}
    first, defaults = next(iter(own.values())), {key: each.when_unset or each.default for key, each in own.items()}
    setting = replace(first, label=_SHARED_LABELS.get(name, first.label))
    if len(own) < len(LIBRARY_SETTINGS):
        setting = replace(setting, help=f"For {', '.join(own)}.")
    if len(set(defaults.values())) > 1:
        in_words = ", ".join(f"{default} for {design}" for design, default in defaults.items())
        setting = replace(setting, default=None, when_unset=in_words)
    return setting


_SHARED_LABELS = {
    "difference": "Difference to detect: in gain, win rate above one half, mean rating or accuracy",
    "judges": "Readers of each pair or version",
    "seconds": "Seconds to read and answer one page",
    "systems": "Systems, with the original if readers get it as a version",
    "common_share": "Share of the variance that a text’s versions have in common",
}
PLANNER_SETTINGS = tuple(map(_of_any_planner, dict.fromkeys(name for own in LIBRARY_SETTINGS.values() for name in own)))
PLANNED_DESIGN = Setting("design", Type.TEXT, "Design", when_unset="the draft’s, the pilot’s or gain", choices=DESIGNS)
PLANNED_QUESTION = Setting(
    "question",
    Type.TEXT,
    "Question to plan for",
    "For rating: the name of a scale or slider.",
    when_unset="the first",
    max_length=200,
)
PILOT = Setting(
    "pilot", Type.INTEGER, "Rates from", "The ID of an opened study.", when_unset="the paper, or assumptions"
)
DRAFT = Setting("draft", Type.INTEGER, "A draft to plan for", "Its ID.")
DATASET = Setting(
    "dataset", Type.INTEGER, "A dataset to plan for", "Its ID. The plan uses its size, documents and length of texts."
)
PLAN = Operation(Role.VIEWER, (PLANNED_DESIGN, PILOT, DRAFT, DATASET, PLANNED_QUESTION, *PLANNER_SETTINGS))
