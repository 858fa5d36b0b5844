"""What is remembered between two requests never outlives a change to the votes."""

import pytest

from annotations.crowds.evidence import study_workers
from annotations.judging.exclusions import exclude_worker, restore_worker
from annotations.judging.withdrawal import withdraw
from annotations.models import Choice, Judgement, Worker
from annotations.results.analysis import analyse_study
from annotations.results.queries import study_results
from annotations.studies.remembered import forget_studies, unless_same
from annotations.studies.seats import supersede
from tests.support.designs import document_rows, open_design, read_all
from tests.support.samples import sample_rows
from tests.support.studies import judge_all

pytestmark = pytest.mark.in_project


def figures(study):
    return study_results(study), analyse_study(study, replacement_ends=2).results, study_workers(study)


def test_figures_follow_a_vote_a_correction_an_exclusion_its_undoing_and_a_withdrawal(make, owner):
    study = make.study(sample_rows(6), judges=4)
    judge_all(study, "ann", "bo", "cy")
    ann = Worker.objects.get(external_id="ann")

    def correct():
        judgement = Judgement.objects.filter(worker=ann, choice__in="ab").earliest("pk")
        supersede(judgement, judgement.revised(Choice.B if judgement.choice == "a" else Choice.A))

    shown = figures(study)
    for change in (
        lambda: judge_all(study, "di"),
        correct,
        lambda: exclude_worker(study=study, worker=ann, reason="Careless", by=owner),
        lambda: restore_worker(study=study, worker=ann),
        lambda: withdraw(study=study, worker=ann),
    ):
        change()
        before, shown = shown, figures(study)
        forget_studies()
        assert shown == figures(study)
        assert shown[0]["systems"] != before[0]["systems"]


@pytest.mark.parametrize("design", ["ranking", "rating", "comprehension"])
def test_the_figures_of_other_designs_follow_their_answers(make, owner, design):
    study = open_design(make, owner, design, document_rows(2), judges=3)
    read_all(study, "ann")
    ann = Worker.objects.get(external_id="ann")
    shown = study_results(study), study_workers(study)
    for change in (
        lambda: read_all(study, "bo"),
        lambda: exclude_worker(study=study, worker=ann, reason="Careless", by=owner),
        lambda: restore_worker(study=study, worker=ann),
        lambda: withdraw(study=study, worker=ann),
    ):
        change()
        before, shown = shown, (study_results(study), study_workers(study))
        forget_studies()
        assert shown == (study_results(study), study_workers(study))
        assert shown[0]["judgements"]["counted"] != before[0]["judgements"]["counted"]


def test_figures_are_right_when_the_new_judgements_are_too_many_to_list(make, monkeypatch):
    monkeypatch.setattr("annotations.core.arrays._MOST_LISTED", 1)
    study = make.study(sample_rows(6), judges=4)
    judge_all(study, "ann")
    figures(study)
    judge_all(study, "bo")
    shown = figures(study)
    forget_studies()
    assert shown == figures(study)
    assert shown[0]["judgements"]["counted"] == 2 * study.pair_count


def test_another_studys_judgements_stay_out_when_its_pairs_lie_between(make, monkeypatch):
    study, other = make.study(sample_rows(3)), make.study(sample_rows(4))
    judge_all(study, "ann")
    judge_all(other, "bo")
    monkeypatch.setattr("annotations.studies.evaluation._pair_span", lambda study: (0, 10**9, study.pair_count))
    counts = study_results(study)["judgements"]
    assert (counts["counted"], counts["surplus"]) == (study.pair_count, 0)
    assert [each["answered"] for each in study_workers(study)] == [study.pair_count]


def test_a_result_is_computed_again_only_for_other_inputs(make):
    study, computed = make.study(), []
    for inputs in ([1, "a"], [1, "a"], [2, "a"], [1, "a"]):
        assert unless_same(study, "name", inputs, lambda inputs=inputs: computed.append(inputs) or inputs) == inputs
    assert computed == [[1, "a"], [2, "a"], [1, "a"]]
