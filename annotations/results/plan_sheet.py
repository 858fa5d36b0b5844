"""The planner's answer, as a table and in words."""

from collections.abc import Iterator

from annotations.files.sheets import Column, Sheet
from annotations.results.sheets import count_column
from simplifier.metrics.display import counted, format_gain, format_share
from simplifier.metrics.planner import SourcedPlan
from simplifier.metrics.planner_settings import GOAL, MAX_SENTENCES


class SizePlan(SourcedPlan):
    """The size of study that it takes to detect a difference in gain, and what that costs."""

    simulated: bool
    """Whether the pilot's judgements were simulated."""


def plan_sheet(plan: SizePlan) -> Sheet:
    """Return the table of the plan's sizes, with the cost and the power of each."""
    return Sheet(
        "plan",
        f"Detecting a difference in gain of {plan['goal']['difference']:g}",
        [
            *map(count_column, ("Sentences", "Judgements", "Workers")),
            *(Column("Hours", "{:,.1f}".format), Column("Cost", "{:,.0f}".format), Column("Power", format_share)),
            Column("Detectable", format_gain),
        ],
        [
            [
                *(size["sentences"], size["judgements"], size["workers"]),
                *(size["hours"], size["cost"], size["power"], size["detectable"]),
            ]
            for size in plan["curve"]
        ],
        f"Detectable is the least difference that is found with a power of {plan['goal']['power']:.0%}. "
        "Hours are the workers’ paid time, and the cost is in the currency of the hourly pay, with fees.",
        plan["simulated"],
    )


def plan_summary(plan: SizePlan) -> str:
    """Return a paragraph on the size that is needed, what the researcher's own size can do, and what both rest on."""
    return " ".join([*_needed(plan), *_yours(plan), *_grounds(plan)])


def _needed(plan: SizePlan) -> Iterator[str]:
    needed, available = plan["needed"], plan["goal"]["available"]
    if not needed:
        yield f"No study of up to {MAX_SENTENCES:,} sentences has that power."
        yield "Allow more workers or a larger difference."
        return
    yield (
        f"It takes {counted(needed['sentences'], 'sentence')}: {counted(needed['judgements'], 'judgement')} from "
        f"{counted(needed['workers'], 'worker')}, {needed['hours']:,.1f} hours of their time, and a cost of about "
        f"{needed['cost']:,.0f} with fees."
    )
    if available and plan["too_small"]:
        yield f"You have only {counted(available, 'sentence')}, which is too few for that."


def _yours(plan: SizePlan) -> Iterator[str]:
    if not (yours := plan["yours"]):
        return
    size = counted(yours["sentences"], "sentence")
    if (plan["goal"]["per_document"] or 0) >= max(plan["goal"]["available"] or 0, yours["sentences"]):
        yield "Sentences from one document give no interval or test, which takes two documents or more."
    elif yours["detectable"] > GOAL["difference"].most:
        yield f"A study of {size} is too small to detect any difference."
    else:
        yield (
            f"A study of {size} can detect a difference of {format_gain(yours['detectable'])}, at a cost of about "
            f"{yours['cost']:,.0f}."
        )
        yield f"Its chance of finding one of {plan['goal']['difference']:g} is {yours['power']:.0%}."


def _grounds(plan: SizePlan) -> Iterator[str]:
    goal, tests = plan["goal"], plan["rates"]["tests"]
    time = f"A judgement is taken to last {goal['seconds']:,.0f} seconds"
    yield (
        f"{time}."
        if plan["knows_length"]
        else f"{time}, as for two short sentences: choose a dataset for its own time."
    )
    if (goal["per_document"] or 1) > 1:
        yield f"It allows for documents of about {goal['per_document']:,.0f} sentences, which tend to be alike."
    yield {
        "paper": "This rests on the paper’s rates and on assumed differences in pairs and workers. A pilot is surer.",
        "pilot": "This holds for the pilot’s systems, on sentences and with workers like its own.",
    }[plan["source"]]
    if tests > 1:
        yield f"It allows for {tests} comparisons, and errs on the large side."
