"""Reading what the check of facts found in a Dataset's Outputs.

Every Output gets the quick check with its System's scores, and later the full check, which needs a model. The full
check counts wherever it has been made, and the quick one stands in for it elsewhere.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple, TypedDict, cast

from django.conf import settings
from django.db.models import Count, F, Q, QuerySet
from django_scopes import scope

from annotations.core.bulk import batches
from annotations.datasets.findings import CheckedOutput, Findings, checked_output, full_findings, quick_findings
from annotations.models import Dataset, Job, Output, System
from simplifier.faithfulness.records import Check
from simplifier.languages import Tool, knows, limits, require

IS_FLAGGED = Q(fact_check__is_flagged=True) | Q(fact_check=None, flags__isnull=False)
"""The condition that an Output is flagged."""
_MOST_SUSPECT_FIRST = F("fact_check__score").desc(nulls_last=True), "sentence__position"
_COUNTS = {"outputs": Count("pk"), "checked": Count("fact_check"), "flagged": Count("pk", filter=IS_FLAGGED)}
_DESCRIBED_BY = "system", "sentence", "fact_check"

CheckState = Literal["done", "running", "cancelled", "failed", "not started", "off"]


class OutputCounts(NamedTuple):
    """How many Outputs there are, how many have had the full check, and how many are flagged."""

    outputs: int
    checked: int
    flagged: int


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


class CheckStatus(TypedDict):
    """How far the full check of a dataset has come, and each system's share of flagged outputs, by the system's name.

    `reason` says why the state is "off" or "failed". `provenance` has an entry for each model or version that was used.
    """

    state: CheckState
    reason: str
    job: int | None
    outputs: int
    checked: int
    provenance: list[dict[str, str | None]]
    systems: dict[str, FlaggedShare]


def checks_of(outputs: QuerySet[Output]) -> dict[int, Check | None]:
    """Return each Output's Check by the Output's primary key, with None for one that has not had the full check."""
    return dict(outputs.values_list("pk", "fact_check__result"))


def check_of_rewrite(sentence_id: int, rewrite: str) -> Check | None:
    """Return the Check of exactly this rewrite of a Sentence, or None if no Output with that text has one yet."""
    outputs = Output.objects.filter(sentence=sentence_id, text=rewrite, fact_check__isnull=False)
    return outputs.order_by("-fact_check").values_list("fact_check__result", flat=True).first()


def flagged_outputs(system: System) -> QuerySet[Output]:
    """Return the System's flagged Outputs, the most suspect first. Those that have no score yet come last."""
    return system.outputs.filter(IS_FLAGGED).order_by(*_MOST_SUSPECT_FIRST)


def count_outputs(system: System, positions: Sequence[int] | None = None) -> OutputCounts:
    """Count the System's Outputs on the Sentences at `positions`, or else on all."""
    parts = [Q()] if positions is None else [Q(sentence__position__in=each) for each in batches(positions)]
    by_part = [system.outputs.filter(part).aggregate(**_COUNTS) for part in parts]
    return OutputCounts(**{name: sum(each[name] for each in by_part) for name in _COUNTS})


def flagged_share(system: System, positions: Sequence[int] | None = None) -> FlaggedShare:
    """Return the share of the System's Outputs that are flagged, on the Sentences at `positions` or else on all."""
    return _share(system, count_outputs(system, positions))


def _share(system: System, counts: OutputCounts) -> FlaggedShare:
    outputs, checked, flagged = counts
    is_known = knows(Tool.FACTS, system.dataset.language) and (checked == outputs or system.scores is not None)
    return {
        "outputs": outputs,
        "checked": checked,
        "flagged": flagged if is_known else None,
        "share": flagged / outputs if is_known and outputs else None,
        "method": "quick" if not checked else "full" if checked == outputs else "mixed",
    }


def why_no_full_check(dataset: Dataset) -> str:
    """Return a sentence that says why the Dataset can't have the full check, or "" if it can."""
    if not knows(Tool.FACTS, dataset.language):
        return limits(dataset.language, [Tool.FACTS])[Tool.FACTS]
    return "LAYMAKER_QUICK_CHECK turns the full check of facts off on this server." if settings.QUICK_CHECK else ""


def check_status(dataset: Dataset) -> CheckStatus:
    """Return how far the full check of the Dataset has come, and what it has found for each finished System."""
    ready = list(dataset.systems.filter(ready=True))
    by_system = Output.objects.filter(system__in=ready).values("system").annotate(**_COUNTS)
    counts = {pk: OutputCounts(*each) for pk, *each in by_system.values_list("system", *_COUNTS)}
    systems = {system.name: _share(system, counts.get(system.pk, OutputCounts(0, 0, 0))) for system in ready}
    outputs = sum(each["outputs"] for each in systems.values())
    checked = sum(each["checked"] for each in systems.values())
    job = dataset.jobs.filter(kind=Job.Kind.CHECK).first()
    state: CheckState
    reason = ""
    if checked == outputs:
        state = "done"
    elif reason := why_no_full_check(dataset):
        state = "off"
    elif job is None or job.state == Job.State.DONE:
        state = "not started"
    else:
        state, reason = cast(CheckState, job.state), job.error
    used = Output.objects.filter(system__in=ready, fact_check__isnull=False)
    return {
        "state": state,
        "reason": reason,
        "job": job.pk if job else None,
        "outputs": outputs,
        "checked": checked,
        "provenance": list(used.values_list("fact_check__provenance", flat=True).distinct()) if checked else [],
        "systems": systems,
    }


def outputs_to_list(dataset: Dataset, systems: Sequence[System], *, everything: bool = False) -> QuerySet[Output]:
    """Return the flagged Outputs of the Systems, or all their Outputs, by System and then the most suspect first."""
    require(Tool.FACTS, dataset.language)
    outputs = Output.objects.filter(Q() if everything else IS_FLAGGED, system__in=systems)
    return outputs.select_related(*_DESCRIBED_BY).order_by("system", *_MOST_SUSPECT_FIRST)


def findings_of(output: Output) -> Findings:
    """Return what the full check found in the Output or, until it has had that, what the quick check found."""
    return full_findings(output.fact_check.result) if output.fact_check else quick_findings(output.flags or [])


def described(output: Output) -> CheckedOutput:
    """Return the Output as the API, the commands and the exports give it."""
    sentence = output.sentence
    return checked_output(output.system.name, sentence.label, sentence.text, output.text, findings_of(output))


def all_described(dataset: Dataset, outputs: QuerySet[Output]) -> Iterator[CheckedOutput]:
    """Return a stream of the described Outputs, which can be read after the caller's scope has ended."""
    ids = list(outputs.values_list("pk", flat=True))

    def read(batch: list[int]) -> list[CheckedOutput]:
        with scope(project=dataset.project_id):
            found = Output.objects.select_related(*_DESCRIBED_BY).in_bulk(batch)
        return [described(found[pk]) for pk in batch if pk in found]

    return chain.from_iterable(map(read, batches(ids)))
