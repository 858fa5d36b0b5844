"""Removing a mistaken system or a failed run."""

import pytest

from annotations.datasets.actions.scores import score_dataset
from annotations.datasets.actions.simplifying import delete_run, delete_system, start_simplifier
from annotations.jobs.actions import cancel_job
from annotations.models import Job, Output
from annotations.review.actions.samples import draw_sample
from annotations.studies import actions
from simplifier.errors import InputError
from tests.support.samples import as_csv, sample_rows

pytestmark = pytest.mark.in_project


def names(dataset):
    return list(dataset.systems.values_list("name", flat=True))


def test_a_mistaken_system_goes_by_page_and_by_api(make, owner, client, api_for):
    dataset = make.dataset()
    score_dataset(dataset)
    _, twin, mixed = dataset.systems.all()
    client.force_login(owner)
    assert f"/systems/{twin.pk}/delete/" in client.get(f"/datasets/{dataset.pk}/").text
    client.post(f"/systems/{twin.pk}/delete/")
    assert [api_for(owner).delete(f"/api/systems/{mixed.pk}/").status_code for _ in range(2)] == [204, 404]
    assert (names(dataset), Output.objects.count()) == (["REFERENCE"], 4)


def test_the_scores_forget_a_deleted_reference(make):
    dataset = make.dataset([row | {"REFERENCE 2": row["mixed"]} for row in sample_rows()])
    clean = make.dataset()
    score_dataset(dataset)
    before = dataset.systems.get(name="mixed").scores["sari"]
    delete_system(dataset.systems.get(name="REFERENCE 2"))
    for each in (dataset, clean):
        score_dataset(each)
    assert before != dataset.systems.get(name="mixed").scores["sari"] == clean.systems.get(name="mixed").scores["sari"]


def test_a_system_that_something_rests_on_stays(make):
    dataset = make.study([row | {"spare": "Other."} for row in sample_rows()], systems=["twin"]).dataset
    actions.create_study(dataset=dataset, systems=["spare"], name="Next")
    draw_sample(dataset=dataset, systems=["mixed"])
    for name, cause in (
        ("twin", "has been opened with twin"),
        ("spare", "The draft “Next” has spare"),
        ("mixed", "The expert review"),
        ("REFERENCE", "SARI and BLEU of an opened study"),
    ):
        with pytest.raises(InputError, match=cause):
            delete_system(dataset.systems.get(name=name))
    assert dataset.systems.filter(ready=True).count() == 4


def test_a_cancelled_run_goes_and_frees_its_name_but_a_running_one_stays(make, owner, client):
    dataset = make.dataset()
    job = start_simplifier(dataset=dataset)
    for remove, row in ((delete_run, job), (delete_system, job.system)):
        with pytest.raises(InputError, match=r"[Cc]ancel"):
            remove(row)
    cancel_job(job)
    client.force_login(owner)
    assert f"/jobs/{job.pk}/delete/" in client.get(f"/datasets/{dataset.pk}/").text
    client.post(f"/jobs/{job.pk}/delete/")
    assert not Job.objects.filter(kind="simplify").exists()
    assert start_simplifier(dataset=dataset).system.name == "laymaker"


def test_a_failed_command_leaves_nothing_behind_and_a_failed_run_can_be_removed(laymaker):
    table = laymaker.file("t.csv", as_csv(sample_rows()))
    (empty := laymaker.folder / "no-model").mkdir()
    laymaker.env["LAYMAKER_MODEL"] = str(empty)
    assert "no-model" in laymaker.run("study", "create", table, "--simplify", status=1).stderr
    unchanged = laymaker.file("same.csv", "ORIGINAL,a\nEdema.,Edema.\n")
    assert "No output differs" in laymaker.run("study", "create", unchanged, "--open", "--cleared", status=2).stderr
    assert laymaker.json("project", "list") == []

    dataset = laymaker.json("dataset", "import", table)["id"]
    laymaker.run("dataset", "simplify", dataset, status=1)
    ((job,),) = laymaker.query("SELECT id FROM annotations_job WHERE state = 'failed'")
    laymaker.run("job", "delete", job)
    laymaker.run("dataset", "delete-system", laymaker.json("dataset", "systems", dataset)[1]["id"])
    assert [each["name"] for each in laymaker.json("dataset", "systems", dataset)] == ["REFERENCE", "mixed"]


def test_a_system_scored_by_a_newer_method_has_the_others_scored_again(make):
    dataset = make.dataset()
    score_dataset(dataset)
    current = dataset.copy_scores
    dataset.copy_scores = current | {"flesch_kincaid": 99, "signatures": {"flesch_kincaid": "an older splitter"}}
    dataset.save()
    dataset.measured.filter(system__name="twin").delete()
    score_dataset(dataset)
    assert (dataset.copy_scores, dataset.measured.count()) == (current, 4)
