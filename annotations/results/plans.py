"""The planner's two kinds of plan, and the planning that needs no stored data."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from annotations.results.operations import LIBRARY_SETTINGS, planner_settings_of
from simplifier.errors import InputError
from simplifier.metrics.designs.planner import DesignPlan, plan_comparisons, plan_comprehension, plan_ratings
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.mixes import Proposal
from simplifier.metrics.planner import SourcedPlan, plan_from
from simplifier.metrics.planner_settings import Known

READING_PLANNERS = {"ranking": plan_comparisons, "rating": plan_ratings, "comprehension": plan_comprehension}
"""The planners of the Designs that report no gain."""
SPREAD = ("accuracy", "deviation", "ties", "text_share", "taste_share", "common_share", "reader_share")
"""The settings of those planners that are assumptions until a pilot shows them."""


class ProposedStudy(TypedDict):
    """The settings that give a study the cheapest mix, by the names under which a study takes them."""

    design: str
    sample: int
    judges: int
    pairings: NotRequired[int]
    no_text: NotRequired[bool]
    only_differing: NotRequired[bool]


class SizePlan(SourcedPlan):
    """The size of study that it takes to detect a difference in gain, and what that costs."""

    simulated: bool
    """Whether the pilot's judgements were simulated."""
    study: ProposedStudy | None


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
    study: ProposedStudy | None


def check_settings(design: str, given: Mapping[str, object]) -> None:
    """Refuse a setting that belongs to the planner of another Design."""
    own = [each.name for each in planner_settings_of(design)]
    if foreign := [name for name in given if name not in own]:
        raise InputError(f"The plan of a {design} study has no setting {foreign[0]}. It has {', '.join(own)}.")


def known_of_design(design: str) -> Known:
    """Return what its Design alone tells the planner of a gain: head to head, each sentence makes one pair."""
    return Known(systems=1, changed=1) if design == "head-to-head" else Known()


def without_model(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings for a study in which a model can't stand in for people on the texts that they don't judge."""
    if given.get("model_share"):
        raise InputError(
            "A model can’t save judgements in a search for the best system, or in a study of only the sentences on "
            "which systems differ or were run. Leave the model’s share out."
        )
    return {**given, "model_share": 0}


def plan_gains(
    design: str, pilot: Evaluation | None, known: Known, given: Mapping[str, Any], *, simulated: bool = False
) -> SizePlan:
    """Plan a study of a Design that reports a gain, from a pilot's rates or the paper's."""
    plan = plan_from(pilot, known, **(without_model(given) if design == "best" else given))
    return {**plan, "simulated": simulated, "study": _proposed(design, plan["proposal"])}


def _proposed(design: str, proposal: Proposal) -> ProposedStudy | None:
    mix = proposal["cheapest"]
    return ProposedStudy(design=design, sample=mix["texts"], judges=mix["judges"]) if mix else None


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
    if study := _proposed(design, plan["proposal"]):
        if pairings := plan["goal"].get("pairings"):
            study["pairings"] = int(pairings)
        if plan["goal"].get("no_text"):
            study["no_text"] = True
    return {
        **plan,
        "study": study,
        "design": design,
        "answers_a_reading": int(plan["goal"].get("questions") or 1),
        "simulated": simulated,
        "measured": [name for name in open_settings if name in measured],
        "assumed": [name for name in open_settings if name not in measured],
        "notes": list(notes),
    }
