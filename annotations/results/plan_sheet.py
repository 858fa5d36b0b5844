"""The planner's answer, as a table and in words."""

from collections.abc import Iterator
from typing import cast

from annotations.files.sheets import Column, Sheet
from annotations.results.plans import ReadingPlan, SizePlan
from annotations.results.sheets import count_column
from simplifier.metrics.display import counted, format_gain, format_share, listed
from simplifier.metrics.planner_settings import GOAL, MAX_SENTENCES

_SIZE_COLUMNS = (
    *(Column("Hours", "{:,.1f}".format), Column("Cost", "{:,.0f}".format), Column("Power", format_share)),
    Column("Detectable", format_gain),
)
_CAPTIONS = {
    "ranking": "Detecting a win rate {:g} above one half",
    "rating": "Detecting a difference in mean rating of {:g}",
    "comprehension": "Detecting a difference in accuracy of {:g}",
}
_SPREAD_WORDS = {
    "accuracy": "the accuracy with the original",
    "deviation": "the standard deviation",
    "ties": "the share of ties",
}


def plan_sheet(plan: SizePlan | ReadingPlan) -> Sheet:
    """Return the table of the plan's sizes, with the cost and the power of each."""
    if "design" in plan:
        return _reading_sheet(cast(ReadingPlan, plan))
    return _gain_sheet(plan)


def plan_summary(plan: SizePlan | ReadingPlan) -> str:
    """Return a paragraph on the size that is needed, what the researcher's own size can do, and what both rest on."""
    if "design" in plan:
        readings = cast(ReadingPlan, plan)
        return " ".join([*_reading_sizes(readings), *_reading_grounds(readings), *readings["notes"]])
    return " ".join([*_needed(plan), *_yours(plan), *_grounds(plan)])


def plan_powers(plan: SizePlan | ReadingPlan) -> tuple[dict[int, float], int | None]:
    """Return the power for each number of texts, and the least number that is enough."""
    if "design" in plan:
        readings = cast(ReadingPlan, plan)
        enough = readings["needed"]
        return {size["texts"]: size["power"] for size in readings["curve"]}, enough["texts"] if enough else None
    needed = plan["needed"]
    return {size["sentences"]: size["power"] for size in plan["curve"]}, needed["sentences"] if needed else None


def _table_note(power: float | None, people: str) -> str:
    return (
        f"Detectable is the least difference that is found with a power of {power:.0%}. "
        f"Hours are the {people}’ paid time, and the cost is in the currency of the hourly pay, with fees."
    )


def _reading_sheet(plan: ReadingPlan) -> Sheet:
    return Sheet(
        "plan",
        _CAPTIONS[plan["design"]].format(plan["goal"]["difference"]),
        [*map(count_column, ("Texts", "Answers", "Readers")), *_SIZE_COLUMNS],
        [
            [
                *(size["texts"], size["readings"] * plan["answers_a_reading"], size["readers"]),
                *(size["hours"], size["cost"], size["power"], size["detectable"]),
            ]
            for size in plan["curve"]
        ],
        _table_note(plan["goal"]["power"], "readers"),
        plan["simulated"],
    )


def _reading_sizes(plan: ReadingPlan) -> Iterator[str]:
    needed, yours = plan["needed"], plan["yours"]
    if needed:
        answers = counted(needed["readings"] * plan["answers_a_reading"], "answer")
        yield (
            f"It takes {counted(needed['texts'], 'text')}: {answers} from {counted(needed['readers'], 'reader')}, "
            f"{needed['hours']:,.1f} hours of their time, and a cost of about {needed['cost']:,.0f} with fees."
        )
    else:
        yield f"No study of up to {MAX_SENTENCES:,} texts has that power. Allow more readers or a larger difference."
    if yours:
        yield (
            f"With your {counted(yours['texts'], 'text')}, the chance of finding it is {yours['power']:.0%}, at a "
            f"cost of about {yours['cost']:,.0f}."
        )


def _reading_grounds(plan: ReadingPlan) -> Iterator[str]:
    goal = plan["goal"]
    yield (
        f"It compares {goal['systems']} versions of each text. Each page goes to "
        f"{counted(int(goal['judges'] or 0), 'reader')}, and is taken to last {goal['seconds']:,.0f} seconds."
    )
    if plan["tests"] > 1:
        yield f"It allows for {plan['tests']} comparisons, and errs on the large side."
    if plan["measured"]:
        answers = "simulated answers" if plan["simulated"] else "answers"
        yield f"The pilot’s {answers} give {_spread_in_words(plan, plan['measured'])}."
    if plan["assumed"] and plan["measured"]:
        yield "They can’t show every share of the variance, so the others are assumptions."
    elif plan["assumed"]:
        yield f"It rests on assumptions about {_spread_in_words(plan, plan['assumed'])}. A pilot is surer."


def _spread_in_words(plan: ReadingPlan, names: list[str]) -> str:
    words = [f"{_SPREAD_WORDS[name]} ({plan['goal'][name]:.2f})" for name in names if name in _SPREAD_WORDS]
    if len(words) < len(names):
        words.append("how much texts and readers differ")
    return listed(words)


def _gain_sheet(plan: SizePlan) -> Sheet:
    return Sheet(
        "plan",
        f"Detecting a difference in gain of {plan['goal']['difference']:g}",
        [*map(count_column, ("Sentences", "Judgements", "Workers")), *_SIZE_COLUMNS],
        [
            [
                *(size["sentences"], size["judgements"], size["workers"]),
                *(size["hours"], size["cost"], size["power"], size["detectable"]),
            ]
            for size in plan["curve"]
        ],
        _table_note(plan["goal"]["power"], "workers"),
        plan["simulated"],
    )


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
