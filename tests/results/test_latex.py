"""Every LaTeX table compiles with the packages that it names, and stays on the page of an `article`."""

import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.datasets.actions.scores import score_dataset
from annotations.files.sheets import Column, Sheet, as_latex
from annotations.judging.exclusions import exclude_worker
from annotations.models import Worker
from annotations.results.analysis import analyse_study
from annotations.results.plan_sheet import plan_sheet
from annotations.results.planning import plan_size
from annotations.results.sheets import _SHEETS, result_sheets
from annotations.review.actions.samples import draw_sample
from annotations.review.queries.samples import rates_sheet, sample_results
from annotations.review.rubrics import rubric_of
from simplifier.metrics.display import format_gain
from tests.support.paid import Participant
from tests.support.results import rows
from tests.support.review import Person

NAMES = {
    "plain": "meta-llama/Llama-3.1-70B-Instruct_few_shot",
    "wordy": "GPT-4o, asked to write for a 12-year-old & 50%",
}


@pytest.fixture
def overflows(program, tmp_path):
    def compiled(sheets):
        """Return what LaTeX says has run off the page. Twice, since a longtable learns its widths the first time."""
        tables = [as_latex(sheet).decode() for sheet in sheets]
        packages = {re.match(r"% Needs (.*)", table)[1] for table in tables}
        body = "\\clearpage\n".join(tables)
        (tmp_path / "t.tex").write_text(
            f"\\documentclass{{article}}{''.join(packages)}\\begin{{document}}\n{body}\\end{{document}}", "utf-8"
        )
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
        for _ in range(2):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
            assert done.returncode == 0, done.stdout[-2000:]
        return re.findall(r"Overfull \\[hv]box.*|Float too large.*", done.stdout)

    return compiled


@pytest.mark.in_project
def test_every_table_of_a_study_a_review_and_a_plan_fits(make, owner, overflows):
    table = [{NAMES.get(key, key): text for key, text in row.items()} for row in rows()]
    sheets = []
    for design in ("gain", "best", "head-to-head"):
        systems = list(NAMES.values()) if design == "head-to-head" else None
        study = make.study(table, design=design, systems=systems, judges=6, background=True)
        for number in range(7):
            Participant(f"{study.judge_path}?worker={number}", str(number)).agree(
                training=("yes", "no")[number % 2]
            ).judge()
            if number == 0:
                exclude_worker(study=study, worker=Worker.objects.get(external_id="0"), reason="Rushed.", by=owner)
        score_dataset(study.dataset)
        sheets += result_sheets(analyse_study(study).parts).values()
    assert len({sheet.key for sheet in sheets}) == len(_SHEETS)

    sample = draw_sample(dataset=study.dataset, rubrics=["grammar", "meaning", "simplicity"], size=6)
    for queue in sample.queues.all():
        Person(queue, "Clinician 1").answer(*list(rubric_of(queue).labels)[:2] * 3)
    assert overflows([*sheets, rates_sheet(sample_results(sample)), plan_sheet(plan_size(difference=0.002))]) == []


WORDS = st.text("WMmil1 _|/%&-é−κ[]<\\", max_size=70)


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.lists(WORDS, min_size=1, max_size=3), st.integers(0, 12), st.integers(1, 60)), min_size=5))
def test_a_table_of_any_names_and_size_fits(overflows, shapes):
    numbers = [Column("Gain, with the excluded", format_gain), Column("95% interval", format_gain, is_interval=True)]
    sheets = [
        Sheet(
            f"t{n}",
            "Title",
            [Column("Replacement")] * len(words) + numbers * count,
            [[*words, *[-0.5, [-1, -0.2]] * count]] * length,
            "A note. " * 30,
        )
        for n, (words, count, length) in enumerate(shapes)
    ]
    assert overflows(sheets) == []
