"""Setting a study of each design up, through page, API and command."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from annotations.models import Dataset, Project, Study
from annotations.operations import Role
from annotations.projects import accounts
from annotations.projects.actions import set_role
from annotations.studies import actions
from annotations.studies.configuring import our_texts
from annotations.studies.operations import DESIGNS
from annotations.studies.plan import plan_study, preview
from annotations.studies.setups import setup_of
from laymaker_eval import cli
from simplifier.errors import InputError
from tests.support.api import upload
from tests.support.designs import document_rows
from tests.support.middleware import no_scope
from tests.support.samples import as_csv

pytestmark = pytest.mark.in_project

TABLE = "ID,QUESTION,A,B,KEY\n1,How many pills?,Two,Nine,A\n2,When?,At night,After meals,after meals\n"


@pytest.fixture
def browser_of_owner(client, owner):
    client.force_login(owner)
    return client


def form_in(page):
    """Return what a browser would send for the page's first form, before any button's own value."""
    sent = {}
    for each in BeautifulSoup(page.text, "html.parser").select_one("main form").select("input, textarea, select"):
        if each.get("type") == "file" or (each.get("type") in ("checkbox", "radio") and not each.has_attr("checked")):
            continue
        if each.name == "select":
            value = (each.select_one("[selected]") or each.option)["value"]
        elif each.name == "textarea":
            value = each.text.lstrip("\n").replace("\n", "\r\n")
        else:
            value = each.get("value", "on" if each["type"] == "checkbox" else "")
        sent.setdefault(each["name"], []).append(value)
    return sent


@pytest.fixture
def run(owner, tmp_path, monkeypatch):
    monkeypatch.setattr("annotations.core.startup.start_django", lambda: None)
    monkeypatch.chdir(tmp_path)
    Path("texts.csv").write_text(as_csv(document_rows()))

    def command(line):
        with no_scope():
            return CliRunner().invoke(cli.laymaker, line.split())

    return command


@pytest.mark.parametrize("design", DESIGNS)
def test_an_untouched_form_gives_the_draft_that_the_action_gives(design, make, browser_of_owner, run):
    dataset = make.dataset(document_rows(systems=("plain", "brief")))
    path = f"/datasets/{dataset.pk}/new-study/?design={design}"
    sent = form_in(browser_of_owner.get(path))
    page = browser_of_owner.post(path, sent, follow=True)

    by_page = Study.objects.get()
    assert setup_of(by_page) == setup_of(actions.create_study(dataset=dataset, design=design))
    assert ("closed_book" in page.text, "sides" in sent) == (False, design in ("gain", "best"))
    assert page.context["preview"]["summary"] in run(f"study preview {by_page.pk}").stdout


def test_our_texts_follow_the_design_and_the_question_and_a_researchers_stay(make, browser_of_owner):
    study = make.draft(document_rows(), consent="What our board approved.")

    def save(design, **typed):
        path = f"/studies/{study.pk}/edit/?design={design}"
        assert browser_of_owner.post(path, form_in(browser_of_owner.get(path)) | typed).status_code == 302
        study.refresh_from_db()

    save("gain", question="Which is more faithful?")
    assert (study.has_own_question, "easier" in study.instructions) == (True, False)
    save("rating", question="")
    assert (study.has_own_question, study.show_original, len(study.questions)) == (False, True, 3)
    assert study.instructions == our_texts(study)["instructions"]
    assert "removes the draft’s 3" in browser_of_owner.get(f"/studies/{study.pk}/edit/?design=comprehension").text
    save("gain")
    assert (study.questions, "easier" in study.instructions, study.consent) == ([], True, "What our board approved.")


def test_the_meaning_is_not_silently_asked_without_the_original(make):
    study = make.draft(document_rows(), design="rating", show_original=False)
    assert [each["name"] for each in study.questions] == ["simplicity", "fluency"]
    actions.update_draft(study, show_original=True)
    assert (len(study.questions), preview(study, plan_study(study))["cautions"]) == (3, [])
    actions.update_draft(study, show_original=False, questions=["plaba"])
    assert len(preview(study, plan_study(study))["cautions"]) == 2


def test_the_editor_adds_moves_and_removes_and_keeps_both_sides_of_a_clash(make, browser_of_owner):
    study = make.draft(document_rows())
    path = f"/studies/{study.pk}/own-questions/"
    page = browser_of_owner.get(path)
    for change in ("add:simplicity-fluency", "add:simplicity-fluency", "add:comparison", "up:2", "remove:0", "grow:1"):
        page = browser_of_owner.post(path, form_in(page) | {"questions-change": change})
    page = browser_of_owner.post(path, form_in(page))
    assert "Question 1: it has no text" in page.text

    actions.update_draft(study, questions=[{"kind": "text", "text": "From another device"}])
    page = browser_of_owner.post(path, form_in(page) | {"questions-0-text": "Which is <b>kinder</b>?"})
    assert ("From another device" in page.text, "&lt;b&gt;kinder" in page.text) == (True, True)
    assert browser_of_owner.post(path, form_in(page)).status_code == 302
    study.refresh_from_db()
    assert [(each["name"], each["kind"], len(each["options"]), each["of_each"]) for each in study.questions] == [
        ("Q1", "comparison", 0, False),
        ("fluency", "scale", 6, True),
    ]


def test_a_typed_key_follows_its_option_past_a_blank_one(make, browser_of_owner):
    study = make.draft(document_rows(), design="comprehension")
    path = f"/studies/{study.pk}/questions/text/?number=2"
    page = browser_of_owner.post(path, form_in(browser_of_owner.get(path)) | {"questions-change": "add:choice"})
    assert "Case 1 requires" in page.text
    typed = form_in(page) | {"questions-0-text": "How many?", "questions-0-option": ["One", "", "Three", ""]}
    assert "no right answer" in browser_of_owner.post(path, typed | {"questions-0-key": "1"}).text
    assert browser_of_owner.post(path, typed | {"questions-0-key": "2", "next": ""}).url.endswith("number=3")

    [question] = study.text_questions.get(sentence__label="2").questions
    assert (question["options"], question["key"]) == (["One", "Three"], 1)
    draft = browser_of_owner.get(f"/studies/{study.pk}/").text
    assert ('"left-out">1, 3, 4<' in draft, "Text 1 of up to 1" in draft) == (True, True)


def test_clearing_covers_the_questions(make, owner):
    study = make.draft(document_rows())
    seen = plan_study(study).digest
    actions.update_draft(study, questionnaire=[{"text": "Is your number 555-201-3344?", "options": ["Yes", "No"]}])
    with pytest.raises(InputError, match="have changed"):
        actions.clear_study(study, owner=owner, digest=seen)
    assert preview(study, plan_study(study))["identifiers"]


def test_the_api_takes_questions_and_shows_keys_only_to_researchers(make, owner, project, api_for):
    api, studies = api_for(owner), f"/api/datasets/{make.dataset(document_rows()).pk}/studies/"
    own = {"design": "rating", "questions": ["plaba", {"kind": "slider", "text": "Trust?"}], "questionnaire": ["age"]}
    made = api.post(studies, own, format="json").json()
    assert (len(made["questions"]), made["questionnaire"][0]["name"]) == (5, "age band")
    assert api.post(studies, {"questions": [3]}, format="json").status_code == 400

    first = api.post(studies, {"design": "comprehension", "no_text": True}, format="json").json()["id"]
    counts = api.post(f"/api/studies/{first}/questions/", {"file": upload(TABLE)}).json()
    assert (counts["questions"], counts["texts_left_out"]) == (2, 2)
    third = {"id": "3", "questions": [{"text": "Who?", "options": ["He", "She"], "key": -1}]}
    assert api.post(f"/api/studies/{first}/questions/", {"texts": [third]}, format="json").json()["questions"] == 3
    second = api.post(studies, {"design": "comprehension", "questions_from": first}, format="json").json()["id"]
    listed = api.get(f"/api/studies/{second}/questions/").json()["results"]
    assert [[each["key"] for each in text["questions"]] for text in listed] == [[0], [1], [-1], []]

    viewer = accounts.create_user(username="viewer")
    set_role(project=project, username="viewer", role="viewer")
    shown = api_for(viewer).get(f"/api/studies/{first}/preview/")
    assert [arm["name"] for arm in shown.json()["arms"]] == ["original", "plain", "brief", "wordy", "no text"]
    assert (shown.json()["least_workers"], shown.json()["left_out"], '"key"' in shown.text) == (35, ["4"], False)
    assert api_for(viewer).get(f"/api/studies/{first}/questions/").status_code == 404


def test_one_command_opens_a_comprehension_study_and_a_bad_file_leaves_nothing(run, make, project):
    Path("good.csv").write_text(TABLE)
    Path("bad.csv").write_text(TABLE.replace("after meals\n", "C\n"))
    dataset, options = make.dataset(document_rows()), "--design comprehension --open --cleared --format json"
    for source in ("texts.csv", f"texts.csv --project {project.pk}", f"--dataset {dataset.pk}"):
        assert "bad.csv, row 3, column KEY" in str(
            run(f"study create {source} --questions bad.csv {options}").exception
        )
    assert (Project._base_manager.count(), Dataset._base_manager.count(), Study._base_manager.count()) == (1, 1, 0)

    made = json.loads(run(f"study create texts.csv --questions good.csv {options}").stdout)
    assert (made["state"], made["pairs"], made["left_out"]) == ("open", 8, ["3", "4"])


def test_questions_in_the_datasets_own_spreadsheet_are_asked_and_never_judged(run):
    rows = [
        row | {"Question 1": "When are the tablets taken?", "Q1 A": row["plain"], "Q1 B": "At night.", "Q1 key": "A"}
        for row in document_rows()
    ]
    Path("all.csv").write_text(as_csv(rows))
    result = run("study create all.csv --design comprehension --open --cleared --format json")
    assert result.exception is None
    made = json.loads(result.stdout)
    assert ([each["name"] for each in made["systems"]], made["pairs"]) == (["plain", "brief", "wordy"], 16)


def test_a_set_up_loads_on_another_dataset_and_options_beside_it_win(run, make, browser_of_owner):
    questions = ["plaba", {"kind": "text", "text": "Why?"}]
    study = make.draft(document_rows(9), design="ranking", pairings=2, judges=3, sample=8, questions=questions)
    saved = run(f"study setup {study.pk}").stdout
    assert ("plaba" in saved, study.token in saved, study.seed in saved) == (True, False, False)
    Path("setup.json").write_text(saved)

    other = make.dataset(document_rows())
    browser_of_owner.post(f"/datasets/{other.pk}/load-setup/", {"file": upload(saved, "setup.json")})
    assert setup_of(other.studies.get())["settings"] == json.loads(saved)["settings"] | {"sample": None}
    run(f"study create --dataset {other.pk} --setup setup.json --judges 5 --design rating")
    loaded = other.studies.latest("pk")
    assert (loaded.design, loaded.judges, loaded.pairings, loaded.questions) == ("rating", 5, None, study.questions)

    for old, new, cause in (
        ('"version": 1', '"version": 2', "only version 1"),
        ('"judges": 3', '"judges": "many"', "setting judges"),
        ('"judges": 3', '"token": "mine"', "no setting token"),
        ("{", "[", "not valid JSON"),
    ):
        Path("setup.json").write_text(saved.replace(old, new))
        assert cause in str(run(f"study create --dataset {other.pk} --setup setup.json").exception)


@pytest.mark.parametrize("role", [Role.VIEWER, Role.RESEARCHER])
def test_only_researchers_read_the_questions_in_a_datasets_notes(
    role, make, project, client, api_for, django_user_model
):
    asked = {"Question": "When are they taken?", "Answer": "At dusk.", "Distractor 1": "At noon."}
    dataset = make.dataset(
        [{"ORIGINAL": "Take two tablets.", "llm": "Take two pills.", "Comment": "Checked.", **asked}]
    )
    member = django_user_model.objects.create(username="member")
    set_role(project=project, username="member", role=role)
    client.force_login(member)
    api, path = api_for(member), f"/datasets/{dataset.pk}"
    replies = [
        api.get(f"/api{path}/sentences/"),
        api.get(f"/api{path}/export/jsonl/"),
        client.get(f"{path}/export/csv/"),
    ]
    for reply in replies:
        text = reply.getvalue().decode()
        assert "Checked." in text
        assert [cell in text for cell in asked.values()] == [role == Role.RESEARCHER] * 3


def test_a_set_ups_own_questions_go_only_if_they_are_replaced(make, owner, api_for, run):
    own, ready = (make.draft(document_rows(), questions=[each]) for each in ({"kind": "text", "text": "Why?"}, "plaba"))
    Path("setup.json").write_text(json.dumps(setup_of(own)))
    Path("asked.csv").write_text(TABLE)
    command = f"study create --dataset {own.dataset_id} --setup setup.json --design comprehension"

    def post(study, **more):
        body = {"setup": setup_of(study), "design": "comprehension", **more}
        return api_for(owner).post(f"/api/datasets/{own.dataset_id}/studies/", body, format="json")

    assert "questions of your own" in str(run(command).exception) and "questions of your own" in post(own).text
    assert Study.objects.count() == 2
    assert run(f"{command} --questions asked.csv").exception is None
    assert (post(own, questions=[]).status_code, post(ready).status_code) == (201, 201)


def test_a_new_design_removes_own_questions_only_if_they_are_replaced(make, owner, api_for, browser_of_owner, run):
    drafts = [make.draft(document_rows(), questions=[{"kind": "text", "text": "Why?"}]) for _ in range(3)]
    command = f"study edit {drafts[0].pk} --design comprehension"
    page = f"/studies/{drafts[2].pk}/edit/?design=comprehension"

    def patch(**more):
        return api_for(owner).patch(f"/api/studies/{drafts[1].pk}/", {"design": "comprehension", **more}, format="json")

    assert "own questions" in str(run(command).exception) and "own questions" in patch().text
    assert all(each.questions and each.design == "gain" for each in Study.objects.all())

    Path("asked.csv").write_text(TABLE)
    run(f"{command} --questions asked.csv")
    patch(questions=[])
    browser_of_owner.post(page, form_in(browser_of_owner.get(page)))
    assert list(Study.objects.values_list("design", "questions")) == [("comprehension", [])] * 3
