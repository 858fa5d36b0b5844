"""Whether a sample recovers rates that are known, because a script labels every output."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean

from django_scopes import scope

from annotations.core.access import first_user
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.actions.scores import score_dataset
from annotations.demo.simulation import simulate_reviews
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.models import Dataset
from annotations.models.review import Item, Sample
from annotations.projects.actions import create_project
from annotations.review.actions.samples import draw_sample
from annotations.review.queries.samples import measures_of, sample_results
from annotations.review.rubrics import Answer
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.meaning import MEANING
from benchmarks.report import Report
from simplifier.metrics.proportion import weighted_share
from simplifier.sampling import draw_stratified
from simplifier.text import canonical
from tests.support import SHARED_DATA
from tests.support.samples import as_csv

SIZE = 1250
COPIES = 10
SEEDS = 200
Rows = list[dict[str, str]]


@contextmanager
def population() -> Iterator[tuple[Dataset, Rows]]:
    """Yield a dataset and its rows: numbered copies of the 500 test sentences, so that a sample is a small part."""
    table = list(csv.DictReader((SHARED_DATA / "laymaker" / "test-odd.csv").read_text("utf-8").splitlines()))
    rows = [
        {name: f"Case {copy}: {text}" for name, text in row.items() if name not in ("ID", "REFERENCE")}
        for copy in range(COPIES)
        for row in table
    ]
    project = create_project(owner=first_user(), name="Benchmark")
    with scope(project=project.pk):
        dataset = import_dataset(
            project=project, name="Copies", file=read_dataset(InputFile("copies.csv", as_csv(rows).encode()))
        )
        score_dataset(dataset)  # Else the server's worker would do it while pages are timed.
        yield dataset, rows


def _key(original: str, rewrite: str) -> str:
    return f"{canonical(original)}\0{canonical(rewrite)}"


def _script(rows: Rows) -> tuple[dict[str, Counter[str]], dict[str, dict[str, str]]]:
    """Return each system's changed outputs, and every output's labels.

    Outputs that systems share get far better labels, so that a bias in their weights would show.
    """
    outputs: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for name, text in row.items():
            if canonical(text) != canonical(row["ORIGINAL"]):
                outputs[name][_key(row["ORIGINAL"], text)] += 1
    labels, chance = {}, random.Random(0)
    for number, own in enumerate(outputs.values()):
        for key in own:
            fault = 0.05 if sum(key in each for each in outputs.values()) > 1 else 0.2 + 0.08 * number
            labels[key] = {
                GRAMMAR.name: chance.choices(list(GRAMMAR.labels), [1 - fault, 0.7 * fault, 0.3 * fault])[0],
                MEANING.name: chance.choices(list(MEANING.labels), [1 - fault, fault])[0],
            }
    return outputs, labels


def recover(report: Report, dataset: Dataset, rows: Rows) -> Sample:
    outputs, labels = _script(rows)

    def known(system: str, rubric: str, label: str | None) -> float:
        return fmean([labels[key][rubric] == label for key in outputs[system]], outputs[system].values())

    def truth(item: Item, chance: random.Random) -> Answer:
        return {"label": labels[_key(item.original, item.rewrite)][item.queue.rubric_name]}

    with report.timed(f"Draw {SIZE:,} of {len(labels):,} different outputs, for two rubrics"):
        sample = draw_sample(dataset=dataset, size=SIZE, reviews_per_item=2, simulated=True)
    for queue in sample.queues.all():
        simulate_reviews(queue, truth)
    results = sample_results(sample)
    checks = [
        (known(name, each.rubric, each.label), each.of(system))
        for name, system in results["systems"].items()
        for each in measures_of(results)
    ]
    inside = sum(found["ci"][0] <= rate <= found["ci"][1] for rate, found in checks)
    name = "Known rates inside their 95% interval, after two scripted reviews and adjudication"
    report.figure(name, f"{inside} of {len(checks)}", inside >= 0.85 * len(checks))
    error = fmean(abs(found["value"] - rate) for rate, found in checks)
    report.figure("Their mean error", f"{100 * error:.1f} points", error < 0.03)
    _over_seeds(report, outputs, labels, {name: known(name, MEANING.name, "preserved") for name in outputs})
    return sample


def _over_seeds(
    report: Report, outputs: dict[str, Counter[str]], labels: dict[str, dict[str, str]], known: dict[str, float]
) -> None:
    errors, unweighted, covered = defaultdict(list), defaultdict(list), []
    for seed in range(SEEDS):
        chances = draw_stratified(outputs, SIZE, seed)
        for name, own in outputs.items():
            keys = [key for key in chances if key in own]
            values = [labels[key][MEANING.name] == "preserved" for key in keys]
            found = weighted_share(values, [own[key] / chances[key] for key in keys])
            assert found["value"] is not None and found["ci"]
            errors[name].append(found["value"] - known[name])
            unweighted[name].append(fmean(values) - known[name])
            covered.append(found["ci"][0] <= known[name] <= found["ci"][1])
    bias, plain = (max(abs(fmean(each)) for each in found.values()) for found in (errors, unweighted))
    name = f"Largest bias of a system's M over {SEEDS} seeds"
    report.figure(name, f"{100 * bias:.2f} points ({100 * plain:.1f} without the weights)", bias < 0.005)
    report.figure("Intervals that hold the known M in those", f"{fmean(covered):.1%}", fmean(covered) >= 0.94)
