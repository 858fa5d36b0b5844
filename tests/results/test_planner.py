"""The planner on a project's own texts."""

import pytest

from annotations.crowds.quotes import quote
from annotations.reports.publishing import study_files
from annotations.results.planning import plan_size
from simplifier.errors import InputError
from tests.support.proposals import gain_power
from tests.support.results import WORKERS, open_draft, rows
from tests.support.samples import as_csv
from tests.support.studies import judge_all

pytestmark = pytest.mark.in_project
LONG = [{"ORIGINAL": f"{n} {'edema ' * 599}", "a": f"{n} {'swelling ' * 599}"} for n in range(12)]


def test_the_planner_and_the_quote_take_the_same_time_for_long_texts(make, owner, mturk, laymaker):
    study = make.draft(LONG, checks="never")
    planned = [plan_size(draft=study.pk), plan_size(dataset=study.dataset_id)]
    open_draft(study, owner)
    assert quote(study, platform="mturk")["seconds"] == 364
    judge_all(study, *WORKERS)
    (laymaker.folder / "a.zip").write_bytes(study_files(study, ["archive.zip"])["archive.zip"])
    planned += [plan_size(pilot=study.pk), laymaker.json("plan", "--pilot", "a.zip")]
    assert [each["goal"]["seconds"] for each in planned] == [364] * 4
    assert plan_size(pilot=study.pk, seconds=20)["goal"]["seconds"] == 20


def test_the_page_says_what_a_small_dataset_can_detect(make, owner, client, api_for):
    dataset = make.dataset(rows(60))
    client.force_login(owner)
    planned = api_for(owner).get(f"/api/projects/{dataset.project_id}/planner/", {"dataset": dataset.pk}).json()
    detectable = planned["yours"]["detectable"]
    assert (planned["too_small"], planned["yours"]["judgements"]) == (True, 7 * 170)

    page = client.get(f"/projects/{dataset.project_id}/planner/").text
    assert "You have only 60 sentences, which is too few for that." in page
    assert f"A study of 60 sentences can detect a difference of {detectable:.3f}" in page
    enough = plan_size(dataset=dataset.pk, difference=detectable * 1.005)
    assert (enough["too_small"], enough["needed"]["sentences"]) == (False, pytest.approx(60, abs=1))


def test_a_drafts_sample_is_what_it_has_and_its_dataset_what_it_could_have(make):
    planned = plan_size(draft=make.draft(rows(60), sample=20, judges=3).pk)
    assert [planned["goal"][key] for key in ("sentences", "available", "judges")] == [20, 60, 3]


def test_sentences_in_documents_detect_less_unless_they_are_spread_over_many(make):
    loose, notes = (
        make.dataset([row | ({"DOCUMENT": n // 20} if grouped else {}) for n, row in enumerate(rows(200))])
        for grouped in (False, True)
    )

    def detectable(dataset, sentences):
        return plan_size(dataset=dataset.pk, sentences=sentences)["yours"]["detectable"]

    assert detectable(notes, 200) > 1.5 * detectable(loose, 200)
    assert detectable(notes, 10) == pytest.approx(detectable(loose, 10))


def test_the_command_plans_for_a_number_of_sentences_a_dataset_and_a_draft(laymaker):
    printed = laymaker.run("plan", "--sentences", 60).stdout
    assert "A study of 60 sentences can detect" in printed
    assert "as for two short sentences" in printed
    made = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(LONG)), "--sample", 10)
    for option, pk, size in (("--study", made["id"], 10), ("--dataset", made["dataset"], 12)):
        goal = laymaker.json("plan", option, pk)["goal"]
        assert (goal["sentences"], goal["seconds"]) == (size, 364)
    assert laymaker.json("study", "edit", made["id"], "--no-sample", "--no-reuse")["sentences"] == 12


def test_the_proposal_is_the_cheapest_mix_and_leads_to_a_study_with_its_settings(make, owner, client):
    dataset = make.dataset(rows(60))
    client.force_login(owner)
    planned = plan_size(dataset=dataset.pk, difference=0.45)
    mix = planned["proposal"]["cheapest"]
    assert mix["cost"] < planned["needed"]["cost"]
    assert plan_size(dataset=dataset.pk, difference=0.45, judges=mix["judges"] - 1)["too_small"]

    page = client.get(
        f"/projects/{dataset.project_id}/planner/", {"texts": f"dataset-{dataset.pk}", "difference": 0.45}
    )
    form = client.get(page.context["study_address"]).context["form"]

    assert [int(form[name].value()) for name in ("sample", "judges")] == [mix["texts"], mix["judges"]]
    assert plan_size(dataset=dataset.pk)["study"] is None


@pytest.mark.parametrize(("design", "difference"), [("gain", 0.45), ("ranking", 0.25)])
def test_the_command_proposes_options_that_make_that_study(laymaker, design, difference):
    table = laymaker.file("t.csv", as_csv(rows(60)))
    draft = laymaker.json("study", "create", table, "--design", design, "--system", "plain", "--system", "wordy")
    asked = ("plan", "--study", draft["id"], "--difference", difference)
    mix = laymaker.json(*asked)["proposal"]["cheapest"]

    edited = laymaker.json("study", "edit", draft["id"], *laymaker.run(*asked).stdout.rpartition(": ")[2].split())

    assert edited["sentences"] == mix["texts"]
    assert laymaker.query("SELECT judges FROM annotations_study") == [(mix["judges"],)]


def test_a_model_is_proposed_only_if_it_is_known_to_be_good_and_is_cheap():
    def proposal(**settings):
        return plan_size(sentences=50_000, pair_share=0.4, **settings)["proposal"]

    unknown, good = proposal(), proposal(model_share=0.8)
    assert (unknown["cheapest"]["model_texts"], unknown["mixes"][0]["model_texts"]) == (0, 50_000)
    assert good["cheapest"]["cost"] < 0.85 * unknown["cheapest"]["cost"]
    assert good["cheapest"]["power_alone"] < 0.8 <= good["cheapest"]["power"]
    assert proposal(model_share=0.8, model_cost=10)["cheapest"] == unknown["cheapest"]
    with pytest.raises(InputError, match="search for the best"):
        proposal(design="best", model_share=0.8)


def test_the_proposal_has_the_power_that_it_states():
    mix, found = gain_power(300, difference=0.15)
    assert (mix["judges"], found) == (1, pytest.approx(mix["power"], abs=0.06))
