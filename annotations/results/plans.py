"""The planner's two kinds of plan, and the planning that needs no stored data."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotations.results.operations import LIBRARY_SETTINGS, planner_settings_of
from simplifier.errors import InputError
from simplifier.metrics.designs.planner import DesignPlan, plan_comparisons, plan_comprehension, plan_ratings
from simplifier.metrics.planner import SourcedPlan
from simplifier.metrics.planner_settings import Known

READING_PLANNERS = {"ranking": plan_comparisons, "rating": plan_ratings, "comprehension": plan_comprehension}
"""The planners of the Designs that report no gain."""
SPREAD = ("accuracy", "deviation", "ties", "text_share", "taste_share", "common_share", "reader_share")
"""The settings of those planners that are assumptions until a pilot shows them."""


class SizePlan(SourcedPlan):
    """The size of study that it takes to detect a difference in gain, and what that costs."""

    simulated: bool
    """Whether the pilot's judgements were simulated."""


class ReadingPlan(DesignPlan):
    """The size of ranking, rating or comprehension study that it takes to detect a difference, and what that costs."""

    design: str
    answers_a_reading: int
    simulated: bool
    """Whether the pilot's answers were simulated."""
    measured: list[str]
    """The settings whose values come from the pilot."""
    assumed: list[str]
    """The settings whose values are assumptions, since neither the researcher nor a pilot gave them."""
    notes: list[str]


def check_settings(design: str, given: Mapping[str, object]) -> None:
    """Refuse a setting that belongs to the planner of another Design."""
    own = [each.name for each in planner_settings_of(design)]
    if foreign := [name for name in given if name not in own]:
        raise InputError(f"The plan of a {design} study has no setting {foreign[0]}. It has {', '.join(own)}.")


def known_of_design(design: str) -> Known:
    """Return what its Design alone tells the planner of a gain: head to head, each sentence makes one pair."""
    return Known(systems=1, changed=1) if design == "head-to-head" else Known()


def plan_readings(
    design: str,
    given: Mapping[str, Any],
    *,
    known: Mapping[str, float] | None = None,
    measured: Mapping[str, float] | None = None,
    notes: Sequence[str] = (),
    simulated: bool = False,
) -> ReadingPlan:
    """Plan with the `given` settings, then what a pilot `measured`, then what is `known` of the texts."""
    limits, measured = LIBRARY_SETTINGS[design], measured or {}
    found = {**(known or {}), **measured}
    usable = {name: min(max(value, limits[name].least), limits[name].most) for name, value in found.items()}
    plan = READING_PLANNERS[design](**{**usable, **given})
    open_settings = [name for name in SPREAD if name in limits and name not in given]
    return {
        **plan,
        "design": design,
        "answers_a_reading": int(plan["goal"].get("questions") or 1),
        "simulated": simulated,
        "measured": [name for name in open_settings if name in measured],
        "assumed": [name for name in open_settings if name not in measured],
        "notes": list(notes),
    }
