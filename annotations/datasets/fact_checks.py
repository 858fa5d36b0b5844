"""Reading what the check of facts found in a Dataset's Outputs.

Every Output gets the quick check with its System's scores, and later the full check, which needs a model. The full
check counts wherever it has been made, and the quick one stands in for it elsewhere.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

from django.db.models import Count, F, Q, QuerySet

from annotations.core.bulk import batches
from annotations.models import Output, System
from simplifier.faithfulness.records import Check
from simplifier.languages import Tool, knows

IS_FLAGGED = Q(fact_check__is_flagged=True) | Q(fact_check=None, flags__isnull=False)
"""The condition that an Output is flagged."""


class FlaggedShare(TypedDict):
    """How many of a system's outputs are flagged, and by which check.

    `checked` counts the outputs that have had the full check. `method` is "full" if all have, "quick" if none has and
    "mixed" in between. `flagged` and `share` are null while an output has had neither check, and in a language that
    has no check.
    """

    outputs: int
    checked: int
    flagged: int | None
    share: float | None
    method: Literal["full", "mixed", "quick"]


def checks_of(outputs: QuerySet[Output]) -> dict[int, Check | None]:
    """Return each Output's Check by the Output's primary key, with None for one that has not had the full check."""
    return dict(outputs.values_list("pk", "fact_check__result"))


def check_of_rewrite(sentence_id: int, rewrite: str) -> Check | None:
    """Return the Check of exactly this rewrite of a Sentence, or None if no Output with that text has one yet."""
    outputs = Output.objects.filter(sentence=sentence_id, text=rewrite, fact_check__isnull=False)
    return outputs.order_by("-fact_check").values_list("fact_check__result", flat=True).first()


def flagged_outputs(system: System) -> QuerySet[Output]:
    """Return the System's flagged Outputs, the most suspect first. Those that have no score yet come last."""
    by_score = F("fact_check__score").desc(nulls_last=True)
    return system.outputs.filter(IS_FLAGGED).order_by(by_score, "sentence__position")


def flagged_share(system: System, positions: Sequence[int] | None = None) -> FlaggedShare:
    """Return the share of the System's Outputs that are flagged, on the Sentences at `positions` or else on all."""
    parts: list[Q] = [Q()] if positions is None else [Q(sentence__position__in=each) for each in batches(positions)]
    counts = [
        system.outputs.filter(part).aggregate(
            outputs=Count("pk"), checked=Count("fact_check"), flagged=Count("pk", filter=IS_FLAGGED)
        )
        for part in parts
    ]
    outputs, checked = sum(each["outputs"] for each in counts), sum(each["checked"] for each in counts)
    is_known = knows(Tool.FACTS, system.dataset.language) and (checked == outputs or system.scores is not None)
    flagged = sum(each["flagged"] for each in counts) if is_known else None
    return {
        "outputs": outputs,
        "checked": checked,
        "flagged": flagged,
        "share": flagged / outputs if flagged is not None and outputs else None,
        "method": "quick" if not checked else "full" if checked == outputs else "mixed",
    }
