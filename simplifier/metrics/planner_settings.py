"""What a researcher can tell the planner, with each setting's label, limits and default."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from simplifier.errors import InputError
from simplifier.metrics.pace import FAIR_HOURLY_CENTS

JUDGEMENTS_PER_WORKER = 100
MAX_SENTENCES = 500_000


class PlannerSetting(NamedTuple):
    label: str
    kind: type
    least: float
    most: float
    default: float | str
    """The default, or words that describe it if it is worked out from something else."""


GOAL = {
    "difference": PlannerSetting("Difference in gain to detect", float, 0.001, 2, 0.05),
    "power": PlannerSetting("Chance of detecting it", float, 0.5, 0.999, 0.8),
    "sentences": PlannerSetting("Sentences that you have", int, 2, MAX_SENTENCES, "the dataset’s"),
    "per_document": PlannerSetting("Sentences in a document", float, 1, MAX_SENTENCES, "the dataset’s"),
    "judges": PlannerSetting("Judgements per pair", int, 1, 99, 7),
    "workers": PlannerSetting("Workers", int, 2, 1_000_000, f"one per {JUDGEMENTS_PER_WORKER} judgements"),
    "seconds": PlannerSetting("Seconds per judgement", float, 1, 3600, "from the texts’ length"),
    "hourly_pay": PlannerSetting("Hourly pay", float, 0, 1_000_000, FAIR_HOURLY_CENTS["USD"] // 100),
    "fee_percent": PlannerSetting("Platform’s fee, in percent", float, 0, 1000, 33.3),
    "model_share": PlannerSetting(
        "Share of the differences between texts that a model explains", float, 0, 1, "no model"
    ),
    "model_cost": PlannerSetting("Cost of a model for 1,000 pairs or versions", float, 0, 1_000_000, 0),
}
WITHOUT_PILOT = {
    "systems": PlannerSetting("Systems", int, 1, 100, 2),
    "changed": PlannerSetting("Share of sentences that each changes", float, 0.01, 1, "the dataset’s or the paper’s"),
    # The paper's counts don't show how the variance of a vote divides, so this default is an assumption.
    "pair_share": PlannerSetting("Share of a vote’s variance that is due to the pair", float, 0, 1, 0.2),
}
SETTINGS = GOAL | WITHOUT_PILOT


@dataclass(frozen=True)
class Known:
    """What a dataset, a draft or a pilot tells the planner. Each value is the default of the setting of its name."""

    available: int | None = None
    """How many sentences there are to draw from."""
    sentences: int | None = None
    per_document: float | None = None
    """The size of the document that a sentence is in, averaged over all the available sentences."""
    judges: int | None = None
    seconds: float | None = None
    systems: int | None = None
    changed: float | None = None
    pairs_per_sentence: float | None = None


NOTHING_KNOWN = Known()


def setting_values(
    given: Mapping[str, float | None], settings: Mapping[str, PlannerSetting], known: Known = NOTHING_KNOWN
) -> dict[str, Any]:
    """Return a value for each of `settings`: the given one, the known one, or the default if that is a number."""
    values: dict[str, Any] = {}
    known_values = asdict(known)
    for name, (label, _, least, most, default) in settings.items():
        value = given.get(name)
        if value is None:
            value = known_values.get(name) or (None if isinstance(default, str) else default)
        elif not least <= value <= most:
            raise InputError(f"{label} must be from {least:,} to {most:,}, not {value}.")
        values[name] = value
    return values
