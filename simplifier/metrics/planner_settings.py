"""What a researcher can tell the planner. The page, the command and the API all make their inputs from this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from simplifier.errors import InputError
from simplifier.metrics.pace import FAIR_HOURLY_CENTS, SECONDS_A_WORD, SECONDS_TO_CHOOSE

JUDGEMENTS_PER_WORKER = 100
_WORDS_A_PAIR = 36  # Two clinical sentences.


class Setting(NamedTuple):
    label: str
    kind: type
    least: float
    most: float
    default: float | str
    """In words, where it is worked out."""


GOAL = {
    "difference": Setting("Difference in gain to detect", float, 0.001, 2, 0.05),
    "power": Setting("Chance of detecting it", float, 0.5, 0.999, 0.8),
    "judges": Setting("Judgements per pair", int, 1, 99, 7),
    "workers": Setting("Workers", int, 2, 1_000_000, f"one per {JUDGEMENTS_PER_WORKER} judgements"),
    "seconds": Setting(
        "Seconds per judgement", float, 1, 3600, round(SECONDS_TO_CHOOSE + SECONDS_A_WORD * _WORDS_A_PAIR)
    ),
    "hourly_pay": Setting("Hourly pay", float, 0, 1_000_000, FAIR_HOURLY_CENTS["USD"] // 100),
    "fee_percent": Setting("Platform’s fee, in percent", float, 0, 1000, 33.3),
}
WITHOUT_PILOT = {
    "systems": Setting("Systems", int, 1, 100, 2),
    "changed": Setting("Share of sentences that each changes", float, 0.01, 1, "the paper’s"),
    # The paper's counts don't show how the variance of a vote divides, so this default is an assumption.
    "pair_share": Setting("Share of a vote’s variance that is due to the pair", float, 0, 1, 0.2),
}
SETTINGS = GOAL | WITHOUT_PILOT


def checked(given: Mapping[str, float | None], settings: Mapping[str, Setting]) -> dict[str, Any]:
    """A value for each of `settings`. None stands for a default that is worked out."""
    values: dict[str, Any] = {}
    for name, (label, _, least, most, default) in settings.items():
        value = given.get(name)
        if value is not None and not least <= value <= most:
            raise InputError(f"{label} must be from {least:,} to {most:,}, not {value}.")
        values[name] = default if value is None and not isinstance(default, str) else value
    return values
