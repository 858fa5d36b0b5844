"""A Sample's figures for each System.

A Sample's results as the paper's table, for the page and the command.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from annotations.files.sheets import Column, Sheet
from annotations.models import Study
from annotations.models.review import Item, Queue, Sample
from annotations.review.queries.outcomes import Outcome, outcomes, tally
from annotations.review.queries.queues import queue_progress
from annotations.review.rubrics import Rubric, rubric_of
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.meaning import CHANGED, ERROR_KINDS, MEANING, PRESERVED, risky_replacements
from annotations.review.rubrics.simplicity import SIMPLICITY
from annotations.studies.evaluation import evaluate
from simplifier.errors import InputError
from simplifier.metrics.analysis import both_sides
from simplifier.metrics.display import UNKNOWN, format_gain
from simplifier.metrics.proportion import weighted_mean, weighted_share


def project_samples() -> QuerySet[Sample]:
    return Sample.objects.filter(ready=True).order_by("pk")


def describe_sample(sample: Sample) -> dict[str, Any]:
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


def comparable_studies(sample: Sample) -> QuerySet[Study]:
    """Simulated gains never stand beside real reviews, nor real ones beside simulated, nor any beside flagged ones.

    Nor do the gains of a Study of only the sentences on which its Systems differ, which are not those of the Dataset.
    """
    studies = sample.dataset.studies.filter(simulated=sample.simulated, only_differing=False)
    studies = studies.exclude(state=Study.State.DRAFT)
    shared = studies.filter(systems__name__in=[each["system"] for each in sample.strata])
    return shared.distinct().order_by("-pk") if sample.is_representative else studies.none()


def sample_results(sample: Sample, study_id: int | None = None) -> dict[str, Any]:
    """Gains are those of the named Study, or of the latest that can be compared."""
    return with_gains(sample_rates(sample), _study(sample, study_id))


def sample_rates(sample: Sample) -> dict[str, Any]:
    systems = {each["system"]: {"outputs": each["outputs"], "items": each["items"]} for each in sample.strata}
    progress, replacements = {}, []
    for queue in sample.queues.all():
        reviewed, by_system = outcomes(queue, only_reviewed=True), defaultdict(list)
        progress[queue.rubric_name] = queue_progress(queue, reviewed)
        for outcome in reviewed:
            for name in outcome.weights:
                by_system[name].append(outcome)
        in_document = dict(queue.items.exclude(sentence__document="").values_list("number", "sentence__document"))
        for name, row in systems.items():
            row[queue.rubric_name] = _rates(rubric_of(queue), name, by_system[name], in_document)
        if rubric_of(queue) == MEANING:
            replacements = risky_replacements(reviewed, sample.dataset.language)
    return describe_sample(sample) | {"systems": systems, "replacements": replacements, "progress": progress}


def with_gains(rates: dict[str, Any], study: Study | None) -> dict[str, Any]:
    gains = _gains(study) if study else {}
    systems = {name: row | {"gain": gains.get(name)} for name, row in rates["systems"].items()}
    return rates | {"study": study and study.pk, "systems": systems}


def _study(sample: Sample, study_id: int | None) -> Study | None:
    if study_id is None:
        return comparable_studies(sample).first()
    study = comparable_studies(sample).filter(pk=study_id).first()
    if study is None:
        raise InputError(f"Study {study_id} has no gains that can be read beside this sample.")
    return study


def _gains(study: Study) -> dict[str, dict[str, Any]]:
    """Without the rest of the Study's results, which cost as much again."""
    snapshot = study.snapshots.order_by("number").last()
    gains = snapshot.results["systems"] if snapshot else both_sides(evaluate(study).evaluation)
    return {name: {"sg": each["sg"], "ci": each["ci"]} for name, each in gains.items()}


def _rates(rubric: Rubric, system: str, reviewed: Sequence[Outcome], in_document: Mapping[int, str]) -> dict[str, Any]:
    weights = [each.weights[system] for each in reviewed]
    documents = [in_document.get(each.number, "") for each in reviewed]
    rates: dict[str, Any] = {
        "n": len(reviewed),
        "disputed": sum(each.state == Item.State.DISPUTED for each in reviewed),
        "labels": {label: _share(label, reviewed, weights, documents) for label in rubric.labels},
    }
    return rates | _extras(rubric, reviewed, weights, documents)


def _share(label: str, reviewed: Sequence[Outcome], weights: Sequence[float], documents: list[str]) -> dict[str, Any]:
    shares = [each.share(label) for each in reviewed]
    return {"items": sum(map(bool, shares)), **weighted_share(shares, weights, documents)}


def _extras(
    rubric: Rubric, reviewed: Sequence[Outcome], weights: Sequence[float], documents: list[str]
) -> dict[str, Any]:
    if rubric == SIMPLICITY:
        ratings = [fmean(map(int, each.labels)) for each in reviewed]
        return {"mean": weighted_mean(ratings, weights, (1, len(rubric.labels)), documents)}
    if rubric == MEANING:
        changed = [each for each in reviewed if CHANGED in each.labels]
        kinds = tally(ERROR_KINDS, (each.kinds for each in changed))
        return {"kinds": kinds, "harm": sum(each.could_harm for each in changed)}
    return {}


@dataclass(frozen=True)
class Measure:
    """The share of one label or, without a label, the mean rating."""

    heading: str
    title: str
    rubric: str
    label: str | None = None

    def of(self, system: Mapping[str, Any]) -> Mapping[str, Any]:
        rates = system[self.rubric]
        return rates["labels"][self.label] if self.label else rates["mean"]

    def scaled(self, system: Mapping[str, Any]) -> tuple[float | None, list[float] | None]:
        """The value and its interval, with shares in percent."""
        factor, found = 100 if self.label else 1, self.of(system)
        return found["value"] and factor * found["value"], found["ci"] and [factor * end for end in found["ci"]]

    def show(self, scaled: float | None) -> str:
        return UNKNOWN if scaled is None else f"{scaled:.{1 if self.label else 2}f}"

    def text(self, system: Mapping[str, Any]) -> str:
        return self.show(self.scaled(system)[0])

    def interval(self, system: Mapping[str, Any]) -> str:
        return " to ".join(map(self.show, self.scaled(system)[1] or ()))


M = Measure("M %", "M: meaning preserved", MEANING.name, PRESERVED)
_MEASURES = [
    *(Measure(f"{label} %", f"{label}: {text.lower()}", GRAMMAR.name, label) for label, text in GRAMMAR.labels.items()),
    M,
    Measure("Simplicity", "Simplicity, from 1 to 5", SIMPLICITY.name),
]


def measures_of(results: Mapping[str, Any], rubric: str | None = None) -> list[Measure]:
    return [each for each in _MEASURES if each.rubric in results["queues"] and rubric in (None, each.rubric)]


def legend(results: Mapping[str, Any]) -> str:
    return "; ".join(each.title for each in measures_of(results))


def rates_sheet(results: Mapping[str, Any]) -> Sheet:
    """Shares are in percent, also where the numbers are written unrounded."""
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
    scope = "changed" if results["representative"] else "flagged"
    note = f"{legend(results)}. Shares are of a system’s {scope} outputs, and n is its reviewed items."
    return Sheet("review", "Expert review", columns, rows, note, results["simulated"])


def queues_of(sample: Sample) -> list[tuple[Queue, Rubric]]:
    """Return each of a Sample's Queues with its rubric."""
    return [(queue, rubric_of(queue)) for queue in sample.queues.all()]
