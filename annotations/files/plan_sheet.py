"""The planner's answer, as a table and in words."""

from annotations.files.result_sheets import Results, count_column
from annotations.files.sheets import Column, Sheet
from simplifier.metrics.display import counted, format_gain, format_share
from simplifier.metrics.planner import MAX_SENTENCES


def plan_sheet(plan: Results) -> Sheet:
    return Sheet(
        "plan",
        f"Detecting a difference in gain of {plan['goal']['difference']:g}",
        [
            *map(count_column, ("Sentences", "Judgements", "Workers")),
            *(Column("Hours", "{:,.1f}".format), Column("Cost", "{:,.0f}".format), Column("Power", format_share)),
            Column("Detectable", format_gain),
        ],
        [list(point.values()) for point in plan["curve"]],
        f"Detectable is the least difference that is found with a power of {plan['goal']['power']:.0%}. "
        "Hours are the workers’ paid time, and the cost is in the currency of the hourly pay, with fees.",
        plan["simulated"],
    )


def plan_summary(plan: Results) -> str:
    needed, rates = plan["needed"], plan["rates"]
    if needed:
        size = (
            f"It takes {counted(needed['sentences'], 'sentence')}: {counted(needed['judgements'], 'judgement')} from "
            f"{counted(needed['workers'], 'worker')}, {needed['hours']:,.1f} hours of their time, and a cost of about "
            f"{needed['cost']:,.0f} with fees."
        )
    else:
        size = (
            f"No study of up to {MAX_SENTENCES:,} sentences has that power. Allow more workers or a larger difference."
        )
    source = {
        "paper": "This rests on the paper’s rates and on assumed differences in pairs and workers. A pilot is surer.",
        "pilot": "This holds for the pilot’s systems, on sentences and with workers like its own.",
    }[plan["source"]]
    tests = f" It allows for {rates['tests']} comparisons, and errs on the large side." * (rates["tests"] > 1)
    return f"{size} {source}{tests}"
