"""What is published says what was done, and gives nobody away."""

import pytest

from annotations.crowds.imports.old_studies import import_study
from annotations.judging.exclusions import exclude_worker
from annotations.models import Worker
from annotations.results.analysis import analyse_study
from annotations.results.pairs import export_judgements
from annotations.results.queries import study_results
from annotations.studies import actions
from simplifier.errors import InputError
from tests.support.imports import TABLE, read
from tests.support.middleware import no_scope
from tests.support.paid import Participant
from tests.support.samples import sample_rows
from tests.support.studies import ONE_PAIR, judge_all

pytestmark = pytest.mark.in_project


def methods(study):
    return analyse_study(study).results["methods"]


def test_record_numbers_and_a_lone_workers_background_are_no_groups(make):
    study = make.study(sample_rows(20), background=True)
    for sentence in study.dataset.sentences.all():
        sentence.notes = {"mrn": str(7001000 + sentence.position), "ward": "AB"[sentence.position % 2]}
        sentence.save()
    Participant(study.judge_path).agree(training="yes").judge()
    evidence = analyse_study(study).evidence
    assert ("ward" in evidence.sentence_groups, "mrn" in evidence.sentence_groups) == (True, False)
    assert "Medical training" not in evidence.worker_groups


def test_the_methods_leave_out_another_studys_exclusions_and_name_a_selection(make, owner):
    earlier = make.study(ONE_PAIR)
    judge_all(earlier, "bad")
    exclude_worker(study=earlier, worker=Worker.objects.get(), reason="Random.", by=owner)
    actions.close_study(earlier)
    assert "We excluded 1 worker" in methods(earlier)
    assert "No worker was excluded" in methods(make.study(reuse=[earlier.pk]))
    rows = [row | {"mixed": row["twin"]} if n else row for n, row in enumerate(sample_rows())]
    assert "out of 4, on which the systems differed" in methods(make.study(rows, only_differing=True))
    assert "drawn at random from 4 texts" in methods(make.study(rows, sample=2))
    assert "a random sample of the texts, out of 4" in methods(make.study(sample_rows(), only_differing=True, sample=2))


def test_a_rebuilt_study_claims_only_what_its_file_shows(make, project):
    text = methods(import_study(project=project, file=read(TABLE + "w1,A.,B.,S\n"))[0])
    assert "only the texts in that file" in text
    assert not any(claim in text for claim in ("planned", "excluded", "self-declared"))
    judge_all(study := make.study(), "a")
    stream = export_judgements(study, "csv")
    with no_scope():
        exported = b"".join(stream)
    with pytest.raises(InputError, match="lacks its study's unchanged sentences"):
        import_study(project=project, file=read(exported))


def test_systems_that_differ_only_where_nobody_has_judged_are_not_shown_as_equal(make):
    rows = [{"ORIGINAL": f"{n}.", "a": f"A {n}.", "b": f"{'B' if n == 0 else 'A'} {n}."} for n in range(6)]
    study = make.study(rows)
    study.seats.filter(study_pair__original="0.").update(state="closed")
    judge_all(study, *"uvw")
    assert [each["ci"] for each in study_results(study)["ranking"]["between"]] == [None]
