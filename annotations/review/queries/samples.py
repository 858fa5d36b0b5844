"""A Sample's figures for each System, and the same as a table for a paper."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict, cast

from django.db.models import QuerySet

from annotations.files.sheets import Column, Sheet
from annotations.models import Study
from annotations.models.review import Item, Queue, Sample
from annotations.results.queries import results_in
from annotations.review.queries.outcomes import Outcome, outcomes
from annotations.review.queries.queues import QueueProgress, queue_progress
from annotations.review.rubrics import (
    Drawn,
    Measure,
    Results,
    Rubric,
    output_rubrics,
    rubric_of,
    rubrics_in,
)
from annotations.studies.designs import design_of
from annotations.studies.evaluation import evaluate
from simplifier.errors import InputError
from simplifier.metrics.analysis import both_sides
from simplifier.metrics.display import format_gain
from simplifier.metrics.proportion import Estimate, weighted_share


class DescribedSample(TypedDict):
    """A Sample, with the ID of its Queue for each rubric."""

    id: int
    project: int
    dataset: int
    name: str
    selection: str
    representative: bool
    seed: int
    size: int
    simulated: bool
    queues: dict[str, int]


class Share(Estimate):
    """The estimated share of a System's Outputs that have a label, and the number of reviewed Items that have it."""

    items: int


class Rates(TypedDict):
    """One System's figures under one rubric, which may add its own."""

    n: int
    disputed: int
    labels: dict[str, Share]


class StudyGain(TypedDict):
    sg: float | None
    ci: list[float] | None


class SystemResults(TypedDict):
    """One System in a Sample. It also has its Rates under the name of each rubric."""

    outputs: int
    items: int
    gain: StudyGain | None


class SampleResults(DescribedSample):
    """A Sample's figures for each System and its Queues' progress. Rubrics may add keys."""

    systems: dict[str, SystemResults]
    progress: dict[str, QueueProgress]
    study: int | None


def project_samples() -> QuerySet[Sample]:
    return Sample.objects.filter(ready=True).order_by("pk")


def describe_sample(sample: Sample) -> DescribedSample:
    return {
        "id": sample.pk,
        "project": sample.project_id,
        "dataset": sample.dataset_id,
        "name": sample.name,
        "selection": sample.selection,
        "representative": sample.is_representative,
        "seed": sample.seed,
        "size": sample.size,
        "simulated": sample.simulated,
        "queues": dict(sample.queues.values_list("rubric_name", "pk")),
    }


def comparable_studies(sample: Sample) -> list[Study]:
    """Return the Studies whose gains can be read beside a Sample, the latest first.

    Simulated gains never stand beside real reviews, nor real ones beside simulated, nor any beside flagged ones. Nor do
    the gains of a Study of only the sentences on which its Systems differ, which are not those of the Dataset.
    """
    if not sample.is_representative:
        return []
    studies = sample.dataset.studies.filter(simulated=sample.simulated, only_differing=False)
    studies = studies.exclude(state=Study.State.DRAFT)
    shared = studies.filter(systems__name__in=[each["system"] for each in sample.strata])
    return list(filter(_has_gains_in_ease, shared.distinct().order_by("-pk")))


def _has_gains_in_ease(study: Study) -> bool:
    """Return whether a Study asks if each rewrite is easier than its original, which is what a gain means here."""
    design = design_of(study)
    return design.reports_gain and not design.has_baseline and study.finding_word == "easier"


def sample_results(sample: Sample, study_id: int | None = None) -> SampleResults:
    """Return a Sample's results, with the gains of the named Study or of the latest that can be compared."""
    return with_gains(sample_rates(sample), _study(sample, study_id))


def sample_rates(sample: Sample) -> SampleResults:
    """Return a Sample's results without any gains, which `with_gains` adds."""
    systems = {each["system"]: {"outputs": each["outputs"], "items": each["items"]} for each in sample.strata}
    progress, reviewed = {}, {}
    for queue, rubric in queues_of(sample):
        reviewed[rubric.name] = outcomes(queue, only_reviewed=True)
        progress[rubric.name] = queue_progress(queue, reviewed[rubric.name])
        by_system = defaultdict(list)
        for outcome in reviewed[rubric.name]:
            for name in outcome.weights:
                by_system[name].append(outcome)
        in_document = dict(queue.items.exclude(sentence__document="").values_list("number", "sentence__document"))
        for name, row in systems.items():
            row[rubric.name] = _rates(rubric, name, by_system[name], in_document)
    results: dict[str, Any] = {**describe_sample(sample), "systems": systems}
    for name, rubric in output_rubrics().items():
        results |= rubric.sample_results(sample, reviewed.get(name, []))
    return cast(SampleResults, results | {"progress": progress, "study": None})


def with_gains(rates: SampleResults, study: Study | None) -> SampleResults:
    gains = _gains(study) if study else {}
    systems: dict[str, SystemResults] = {
        name: {**row, "gain": gains.get(name)} for name, row in rates["systems"].items()
    }
    return {**rates, "study": study.pk if study else None, "systems": systems}


def _study(sample: Sample, study_id: int | None) -> Study | None:
    study = next((each for each in comparable_studies(sample) if study_id in (None, each.pk)), None)
    if study is None and study_id is not None:
        raise InputError(f"Study {study_id} has no gains that can be read beside this sample.")
    return study


def _gains(study: Study) -> dict[str, StudyGain]:
    """Return each System's gain, without the rest of the Study's results, which cost as much again."""
    snapshot = study.snapshots.order_by("number").last()
    gains = results_in(snapshot)["systems"] if snapshot else both_sides(evaluate(study).evaluation)
    return {name: {"sg": each["sg"], "ci": each["ci"]} for name, each in gains.items()}


def _rates(rubric: Rubric, system: str, reviewed: Sequence[Outcome], in_document: Mapping[int, str]) -> Rates:
    weights = [each.weights[system] for each in reviewed]
    drawn = Drawn(reviewed, weights, [in_document.get(each.number, "") for each in reviewed])
    rates = Rates(
        n=len(reviewed),
        disputed=sum(each.state == Item.State.DISPUTED for each in reviewed),
        labels={label: _share(label, drawn) for label in rubric.labels},
    )
    return cast(Rates, {**rates, **rubric.rates(drawn)})


def _share(label: str, drawn: Drawn) -> Share:
    shares = [each.share(label) for each in drawn.outcomes]
    return {"items": sum(map(bool, shares)), **weighted_share(shares, drawn.weights, drawn.documents)}


def measures_of(results: Results, rubric: str | None = None) -> list[Measure]:
    """Return the Measures of all of a Sample's rubrics, or of the named one."""
    return [measure for each in rubrics_in(results) if rubric in (None, each.name) for measure in each.measures()]


def legend(results: Results) -> str:
    return "; ".join(dict.fromkeys(each.legend for each in measures_of(results))).removesuffix(".")


def rates_sheet(results: Results) -> Sheet:
    """Return a Sample's results as a table. Shares are in percent, also where they are written unrounded."""
    columns, rows = [Column("System")], [[name] for name in results["systems"]]

    def add(name: str, show: Callable[[Any], str], values: Iterable[Any], *, is_interval: bool = False) -> None:
        columns.append(Column(name, show, is_interval))
        for row, value in zip(rows, values, strict=True):
            row.append(value)

    systems = results["systems"].values()
    if results["study"]:
        gains = [each["gain"] or {} for each in systems]
        add("Gain", format_gain, (each.get("sg") for each in gains))
        add("Gain, 95% CI", format_gain, (each.get("ci") for each in gains), is_interval=True)
    for rubric in results["queues"]:
        for measure in measures_of(results, rubric):
            values, intervals = zip(*map(measure.scaled, systems), strict=True)
            add(measure.heading, measure.show, values)
            add(f"{measure.heading}, 95% CI", measure.show, intervals, is_interval=True)
        add(f"n, {rubric}", "{:,}".format, (each[rubric]["n"] for each in systems))
    scope = "changed" if results["representative"] else results["selection"]
    about = f"Shares are of a system’s {scope} outputs, and n is its reviewed items."
    note = ". ".join(filter(None, [legend(results), about]))
    return Sheet("review", "Expert review", columns, rows, note, results["simulated"])


def queues_of(sample: Sample) -> list[tuple[Queue, Rubric]]:
    """Return each of a Sample's Queues with its rubric."""
    return [(queue, rubric_of(queue)) for queue in sample.queues.all()]
