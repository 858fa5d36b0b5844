"""Expert review, with scripted labels on the published systems' outputs. TEST_DATABASE_URL runs it on PostgreSQL."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import review_documents
from benchmarks.report import Report
from tests.support.installation import installation

BROWSER_TESTS = Path(__file__).parents[1] / "tests" / "review" / "test_browser.py"


def run(report: Report) -> None:
    _against_libraries(report)
    review_documents.coverage(report)
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        from django.db import connection

        from annotations.core.startup import start_django

        os.environ.clear()  # Of the user's own home, database and broker.
        os.environ.update(laymaker.env)
        start_django()
        from benchmarks import review_rates, review_speed  # They import the models.

        with review_rates.population() as (dataset, rows):
            sample = review_rates.recover(report, dataset, rows)
            review_speed.measure(report, laymaker, sample)
        connection.close()
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", BROWSER_TESTS, "-k", "not commands", "--ds", "tests.settings"],
        env=os.environ | {"CI_PROGRAMS_INSTALLED": "1"},  # So that a missing Chromium fails them.
        capture_output=True,
        text=True,
    )
    name = "The three jobs by keyboard in Chromium, with axe-core on their pages and the judging page"
    report.figure(name, tests.stdout.splitlines()[-1], tests.returncode == 0)


def _against_libraries(report: Report) -> None:
    from scipy.stats import binomtest

    from simplifier.metrics.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha
    from simplifier.metrics.proportion import wilson_interval
    from tests.support.agreement import nltk_alpha, nltk_task

    chance = random.Random(0)
    gaps: dict[str, list[float]] = {"κ": [], "α": [], "Intervals": []}
    for _ in range(200):
        truths = [chance.randint(1, 5) for _ in range(chance.randint(20, 100))]
        units = [[each if chance.random() < 0.7 else chance.randint(1, 5) for _ in range(4)] for each in truths]
        pairs = [(unit[0], unit[1]) for unit in units]
        gaps["κ"] += [cohen_kappa(pairs) - nltk_task(pairs).kappa(), fleiss_kappa(units) - nltk_task(units).pi()]
        units = [unit[: chance.randint(1, 4)] for unit in units]
        gaps["α"] += [krippendorff_alpha(units, level) - nltk_alpha(units, level) for level in ("nominal", "ordinal")]
        count, n = truths.count(1), len(truths)
        theirs = binomtest(count, n).proportion_ci(method="wilson")
        gaps["Intervals"] += [a - b for a, b in zip(wilson_interval(count / n, n), theirs, strict=True)]
    for name, found in gaps.items():
        largest, library = max(map(abs, found)), "SciPy" if name == "Intervals" else "NLTK"
        report.figure(f"{name}: largest difference from {library} in 200 tables", f"{largest:.0e}", largest < 1e-9)
