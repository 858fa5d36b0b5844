"""Whose answers a study takes from earlier ones, and what a withdrawal then erases."""

import pytest
from django_scopes import scope

from annotations.judging.exclusions import exclude_worker
from annotations.judging.withdrawal import withdraw
from annotations.models import AuditEvent, Judgement, Participation, Worker
from annotations.results.analysis import analyse_study
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems
from simplifier.errors import InputError
from tests.support.crowd import workers_by_pair
from tests.support.paid import Participant
from tests.support.results import open_draft
from tests.support.samples import sample_rows
from tests.support.studies import counted, judge_all, on_link

TRAINED = "9 judgements from 3 workers, collected through a shared link; 3 reported medical training"


@pytest.fixture
def pilot(make, project):
    with scope(project=project.pk):
        study = make.study(sample_rows(2), judges=3, background=True, name="Pilot")
        for name in "abc":
            Participant(f"{study.judge_path}?worker={name}", name).agree(training="yes").judge()
        actions.close_study(study)
        return study


def methods(study):
    return analyse_study(study).results["methods"]


@pytest.mark.in_project
def test_a_study_counts_a_pilots_answers_only_if_its_researcher_picks_it(make, pilot):
    assert counted(make.study(sample_rows(2)))["counted"] == 0

    later = make.study(sample_rows(3), reuse=[pilot.pk])
    assert counted(later)["reused"] == 9
    assert len(judge_all(later, "a")) == 1
    judge_all(later, *"bcdefg")
    assert [len(set(each)) for each in workers_by_pair(make.export(later)).values()] == [7] * 4
    assert f"The earlier study “Pilot”, with the same protocol, supplied {TRAINED}." in methods(later)


@pytest.mark.parametrize("other", [{"question": "Which is shorter?"}, {"cleanup": True}, {"simulated": True}])
@pytest.mark.in_project
def test_a_study_with_another_protocol_is_refused_and_the_setting_named(make, pilot, other):
    with pytest.raises(InputError, match=f"Give {next(iter(other))} (and instructions )?the same setting"):
        make.draft(reuse=[pilot.pk], **other)
    draft = make.draft(reuse=[pilot.pk])
    with pytest.raises(InputError, match="another protocol"):
        actions.update_draft(draft, **other)
    actions.update_draft(draft, reuse=[], **other)
    assert not draft.reuse.exists()


def test_the_form_the_preview_and_the_api_show_who_the_readers_were(make, pilot, owner, client, api_for):
    api, running = api_for(owner), make.study()
    client.force_login(owner)
    form = client.get(f"/datasets/{pilot.dataset_id}/new-study/")
    assert (TRAINED in form.text, form.context["form"]["reuse"].value()) == (True, None)

    def create(reuse):
        return api.post(f"/api/datasets/{pilot.dataset_id}/studies/", {"reuse": reuse}, format="json")

    made = create([pilot.pk]).json()
    assert made["reuse"] == [pilot.pk]
    assert api.get(f"/api/studies/{made['id']}/preview/").json()["reuse"][0]["readers"] == TRAINED
    assert TRAINED in client.get(f"/studies/{made['id']}/").text
    assert create(False).json()["reuse"] == []
    assert "Give the IDs" in create(True).json()["reuse"][0]
    assert f"no closed study {running.pk}" in create([running.pk]).json()["detail"]


@pytest.fixture
def chain(make, owner, project):
    """A finished study, and the same with a system added. One browser has the worker `w` in both."""
    with scope(project=project.pk):
        first = make.study(sample_rows(2), systems=["REFERENCE"], judges=2)
        person = on_link(first, "w").judge()
        judge_all(first, "stayer")
        actions.close_study(first)
        open_draft(second := add_systems(first, systems=["mixed"]), owner)
        return first, second, person


def assert_erased_everywhere(make, first, second, owner):
    assert sorted(Worker.objects.values_list("external_id", flat=True)) == ["", "stayer"]
    assert set(Judgement.objects.values_list("worker__external_id", flat=True)) == {"stayer"}
    assert Participation.objects.count() == 1
    for study in (first, second):
        assert counted(study)["counted"] == 2
        assert "1 worker withdrew, and their answers were erased." in methods(study)
    open_draft(third := add_systems(first, systems=["twin"]), owner)
    assert counted(third)["reused"] == 2


@pytest.mark.parametrize("where", [0, 1])
@pytest.mark.in_project
def test_an_owners_withdrawal_erases_both_studies_from_either(make, chain, owner, client, where):
    first, second, _ = chain
    judge_all(second, "w")
    withdraw(study=chain[where], worker=Worker.objects.get(external_id="w"))

    assert_erased_everywhere(make, first, second, owner)
    client.force_login(owner)
    page = client.get(f"/studies/{first.pk}/").text
    assert ("computed again after a worker withdrew" in page, "as stored on closing" in page) == (True, False)


@pytest.mark.in_project
def test_a_worker_who_withdraws_in_the_same_browser_erases_both(make, chain, owner):
    first, second, person = chain
    person.link = f"{second.judge_path}?worker=w"
    person.open().agree().judge()
    assert "will be erased too" in person.http.get(f"{person.url}?withdraw").text
    assert "have not been erased" not in person.withdraw().page
    assert_erased_everywhere(make, first, second, owner)


@pytest.mark.in_project
def test_an_excluded_worker_is_erased_from_the_study_that_they_judged_in(make, owner):
    first = make.study(sample_rows(2), systems=["REFERENCE"])
    judge_all(first, "w")
    exclude_worker(study=first, worker=Worker.objects.get(), reason="Rushed.", by=owner)
    actions.close_study(first)
    open_draft(second := add_systems(first, systems=["mixed"]), owner)
    withdraw(study=second, worker=Worker.objects.get())
    assert (Judgement.objects.count(), Worker.objects.get().external_id) == (0, "")


@pytest.mark.in_project
def test_typing_someones_id_erases_nothing_of_theirs_and_nothing_claims_that_it_did(make, chain, owner):
    first, second, _ = chain
    assert "have not been erased" in on_link(second, "w").judge().withdraw().page

    assert (counted(first)["counted"], counted(second)["counted"]) == (4, 2)
    assert "withdrew from one of these studies only" in methods(second)
    assert AuditEvent.objects.filter(summary__startswith=f"Study {first.pk}: kept the answers").exists()
    open_draft(third := add_systems(first, systems=["twin"]), owner)
    assert counted(third)["reused"] == 2


@pytest.mark.in_project
def test_typing_someones_id_changes_no_closed_study_that_only_borrows_their_answers(make, owner):
    first = make.study(sample_rows(2), systems=["REFERENCE"], judges=1)
    on_link(first, "w").judge()
    actions.close_study(first)
    open_draft(second := add_systems(first, systems=["mixed"]), owner)
    actions.close_study(second)
    open_draft(third := add_systems(second, systems=["twin"]), owner)
    on_link(third, "w").withdraw()
    assert counted(first)["counted"] == counted(second)["counted"] == 2
