"""Comparisons, ratings and comprehension tests: published figures, an independent fit, simulated studies and speed."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from annotations.files.answers import column_mapping, read_answers
from annotations.files.text import InputFile
from benchmarks import design_load
from benchmarks.report import Report
from simplifier.metrics import (
    ComparisonAnswer,
    ComprehensionAnswer,
    RatingAnswer,
    analyse_comparisons,
    analyse_comprehension,
    analyse_ratings,
)
from simplifier.metrics.designs.tables import Kind
from tests.support import SHARED_DATA
from tests.support.answer_tables import differences, stored_figures
from tests.support.installation import temporary_installation
from tests.support.simulated_designs import DESIGNS, random_comparisons

STUDIES = 3000
READERS = (7, 20, 200)
_RANKED = (0.12, 0.06, 0, -0.04)
_REAL = {
    "comparisons": ("reprohum-comparisons.csv", []),
    "ratings": ("simplikert-2022.csv", ["item=Input.id", "system=Input.system", "rating=Answer.*"]),
    "comprehension": ("ats-eval-comprehension.csv", ["item=article_id", "item=para_id", "system=Model"]),
}
"""The file of each kind's published study, and its column mapping."""


def run(report: Report) -> None:
    published_figures(report)
    imported_studies(report)
    independent_strengths(report)
    speed(report)
    simulated_studies(report)
    design_load.run(report)


def _real(name: str, kind: type[Kind]) -> list[Kind]:
    file, columns = _REAL[name]
    return read_answers(InputFile.at(SHARED_DATA / "human-studies" / file), kind, column_mapping(columns)).answers


def _real_comparisons() -> list[ComparisonAnswer]:
    return _real("comparisons", ComparisonAnswer)


def _real_ratings() -> list[RatingAnswer]:
    return _real("ratings", RatingAnswer)


def _real_comprehension() -> list[ComprehensionAnswer]:
    return _real("comprehension", ComprehensionAnswer)


def published_figures(report: Report) -> None:
    results = {
        "comparisons": analyse_comparisons(_real_comparisons()),
        "ratings": analyse_ratings(_real_ratings()),
        "comprehension": analyse_comprehension(_real_comprehension()),
    }
    _check_published(report, "analysed", results)


def imported_studies(report: Report) -> None:
    """Import each published study, and compare its stored results with the paper's and with `laymaker analyse`."""
    stored = {}
    with temporary_installation() as laymaker:
        for kind, (name, columns) in _REAL.items():
            given = [SHARED_DATA / "human-studies" / name, *(f"--column={each}" for each in columns)]
            start = time.perf_counter()
            study = laymaker.json("judgements", "import", *given, "--kind", kind)["study"]
            report.figure(f"Importing {name}", f"{time.perf_counter() - start:.1f} s")
            stored[kind] = stored_figures(laymaker.json("study", "results", study), kind)
            unequal = differences(stored[kind], laymaker.json("analyse", kind, *given))
            report.figure(f"{name}, stored figures that differ from the file's", unequal[:5] or "none", not unequal)
    _check_published(report, "imported", stored)


def _check_published(report: Report, how: str, results: Mapping[str, Any]) -> None:
    def check(name: str, found: Mapping[str, object], published: Mapping[str, object]) -> None:
        ours = {key: found[key] for key in published}
        report.figure(f"{name}, {how}", ours, ours == published)

    ranking = results["comparisons"]
    check(
        "ReproHum, wins and losses",
        {name: (each["wins"], each["losses"]) for name, each in ranking["systems"].items()},
        {"vae": (1413, 387), "sep_ae": (913, 887), "lbow": (779, 1021), "dips": (495, 1305)},
    )
    check("ReproHum, agreement", {"κ": round(ranking["agreement"]["fleiss_kappa"] or 0, 3)}, {"κ": 0.539})
    accuracies = results["comprehension"]["systems"]
    check(
        "Agrawal and Carpuat, percent correct",
        {name: round(100 * each["accuracy"], 2) for name, each in accuracies.items()},
        {
            "Original": 78.33,
            "Elementary": 77.22,
            "MUSS-SUP": 76.11,
            "ChatGPT": 74.44,
            "MUSS-Unsup": 73.33,
            "KIS": 20.56,
        },
    )
    simplicity = results["ratings"]["questions"]["simplicity"]["systems"]
    check(
        "SimpLikert, mean simplicity",
        {name: round(each["mean"], 3) for name, each in simplicity.items()},
        {"Human 2 Writing": 1.394, "Human 1 Writing": 1.356, "GPT-3-few-shot": 1.128, "GPT-3-zero-shot": 0.906}
        | {"Muss": 0.856, "T5-3B": 0.550},
    )


def independent_strengths(report: Report) -> None:
    """Compare the strengths with those of choix, on the real study and on random ones with ties and uneven pairings."""
    import choix

    gap, chance = 0.0, np.random.default_rng(0)
    for answers in (_real_comparisons(), *(random_comparisons(chance, systems) for systems in range(2, 13))):
        systems = analyse_comparisons(answers)["systems"]
        numbers, games = {name: number for number, name in enumerate(systems)}, []
        for each in answers:
            a, b = numbers[each.system_a], numbers[each.system_b]
            # choix has no ties. With every answer as two games, a tie is one win each.
            games += {"a": [(a, b), (a, b)], "b": [(b, a), (b, a)]}.get(each.winner, [(a, b), (b, a)])
        theirs = choix.ilsr_pairwise(len(systems), games, tol=1e-12, max_iter=1000)
        gap = max(gap, np.abs(theirs - theirs.mean() - [each["strength"] for each in systems.values()]).max())
    report.figure("Largest difference from choix's strengths in 12 studies", f"{gap:.1e}", bool(gap < 1e-6))


def speed(report: Report) -> None:
    """Time each analysis on its real study, and on ten times as many texts and readers."""
    analyses: list[tuple[str, Callable[[Any], object], list[Any]]] = [
        ("comparisons", analyse_comparisons, _real_comparisons()),
        ("ratings", analyse_ratings, _real_ratings()),
        ("comprehension answers", analyse_comprehension, _real_comprehension()),
    ]
    for name, analyse, answers in analyses:
        for each in (answers, list(_repeated(answers, 10))):
            start = time.process_time()
            analyse(each)
            report.figure(f"Analysing {len(each):,} {name}", f"{time.process_time() - start:.2f} s of CPU")


def _repeated(answers: list[Kind], times: int) -> Iterator[Kind]:
    for copy in range(times):
        for each in answers:
            worker, document = (name and (copy, name) for name in (each.worker, each.document))
            yield replace(each, item=(copy, each.item), worker=worker, document=document)


def simulated_studies(report: Report) -> None:
    """Check the intervals and the planner on two systems that differ, and the tests on three equal ones."""
    for name, design in DESIGNS.items():
        for readers in READERS:
            chance, case = np.random.default_rng(readers), f"{name}, {readers} readers"
            differing = [design.study(chance, readers, (design.difference, 0)) for _ in range(STUDIES)]
            equal = [design.study(chance, readers, (0, 0, 0)) for _ in range(STUDIES)]
            kinds = {"two that differ": differing, "three equal": equal}
            if name == "Comparisons":
                kinds["four that differ"] = [design.study(chance, readers, _RANKED) for _ in range(STUDIES)]
            for kind, studies in kinds.items():
                covered = np.mean([(each.systems_covered, each.differences_covered) for each in studies], axis=0)
                shown = f"{covered[0]:.1%} for a system, {covered[1]:.1%} for a difference"
                report.figure(f"{case}, coverage, {kind}", shown, all(0.93 <= each <= 0.98 for each in covered))
            wrong = float(np.mean([each.finds_a_difference for each in equal]))
            report.figure(f"{case}, equal systems called different", f"{wrong:.1%}", wrong <= 0.06)
            power, planned = float(np.mean([each.finds_a_difference for each in differing])), design.power(readers)
            report.figure(f"{case}, power", f"{power:.1%}, planned {planned:.1%}", abs(power - planned) <= 0.05)
