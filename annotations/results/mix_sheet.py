"""The planner's proposal of the cheapest mix of texts, judges and help from a model, as a table and in words."""

from collections.abc import Iterator
from typing import Any

from annotations.files.sheets import Column, Sheet
from annotations.results.plans import ReadingPlan, SizePlan
from annotations.results.sheets import count_column
from simplifier.metrics.display import counted, format_share
from simplifier.metrics.mixes import Mix


def mix_sheet(plan: SizePlan | ReadingPlan) -> Sheet | None:
    """Return the table of the mixes that have the power, or None if none has."""
    mixes = plan["proposal"]["mixes"]
    if not mixes:
        return None
    columns = {
        "texts": count_column("Texts"),
        "judges": count_column("Judges of each"),
        "model_texts": count_column("Texts for a model"),
        "answers": count_column("Pages answered"),
        "cost": Column("Cost", "{:,.0f}".format),
        "power": Column("Power", format_share),
    }
    if not any(mix["model_texts"] for mix in mixes):
        del columns["model_texts"]
    rows: list[dict[str, Any]] = [{**mix, "model_texts": mix["model_texts"] or None} for mix in mixes]
    return Sheet(
        "mixes",
        "Mixes that have the power",
        list(columns.values()),
        [[row[key] for key in columns] for row in rows],
        "Each row is the smallest study with so many judges that has the power.",
        plan["simulated"],
    )


def mix_summary(plan: SizePlan | ReadingPlan) -> str:
    """Return a paragraph on the cheapest mix, what it saves, what a model would add, and what all that assumes."""
    if not (cheapest := plan["proposal"]["cheapest"]):
        return "No number of judges gives that power with the texts and the people that you have, nor would a model."
    return " ".join([*_cheapest(plan, cheapest), *_model(plan, cheapest), *_assumptions(cheapest)])


def _cheapest(plan: SizePlan | ReadingPlan, cheapest: Mix) -> Iterator[str]:
    helped = f", and a model that judges all {cheapest['model_texts']:,}" if cheapest["model_texts"] else ""
    yield (
        f"The cheapest study has {counted(cheapest['texts'], 'text')} with {counted(cheapest['judges'], 'judge')} "
        f"of each{helped}, at a cost of about {cheapest['cost']:,.0f}."
    )
    for mix in plan["proposal"]["mixes"]:
        if mix["judges"] == plan["goal"]["judges"] and not mix["model_texts"] and mix != cheapest:
            share = cheapest["answers"] / mix["answers"]
            yield f"That is {share:.0%} of the answers that it takes with {counted(mix['judges'], 'judge')} of each."


def _model(plan: SizePlan | ReadingPlan, cheapest: Mix) -> Iterator[str]:
    proposal = plan["proposal"]
    helped = next((mix for mix in proposal["mixes"] if mix["model_texts"]), None)
    model = f"model that explains {proposal['model_share'] or 0:.0%} of the differences between texts"
    if helped == cheapest:
        yield f"It assumes a {model}. If the model adds nothing, the power is {cheapest['power_alone']:.0%}."
    elif helped:
        yield f"A {model} would bring the cost to about {helped['cost']:,.0f}. To count on one, give its share."
    elif plan["goal"].get("model_share"):
        yield "Your model would save next to nothing: it helps only if you have many more texts than people judge."


def _assumptions(cheapest: Mix) -> Iterator[str]:
    yield "The proposal assumes that the texts are drawn at random, and that a further one costs only its judging."
    if cheapest["judges"] == 1:
        yield "With one judge of each, you can’t measure people’s agreement or rely on the verdict on a single text."
