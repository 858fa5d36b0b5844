import json

import pytest

from annotations.core.schema import generate
from annotations.datasets.actions.simplifying import start_simplifier
from annotations.jobs.runner import run_next_chunk
from annotations.models import Dataset
from annotations.projects.actions import create_project
from tests.support.api import upload
from tests.support.paid import Participant
from tests.support.routes import table_of
from tests.support.samples import AWKWARD, as_csv

pytestmark = pytest.mark.in_project


def test_the_main_job_through_the_api(owner, api_for, mturk):
    client = api_for(owner)

    def call(method, path, status=200, format="json", **data):
        response = getattr(client, method)(f"/api/{path}/", data, format=format)
        assert response.status_code == status, response.text
        return response.json()

    table = as_csv([{"text": "She has dyspnea.", "REFERENCE": "She is short of breath.", "llm": f"**{AWKWARD}**"}])
    project = f"projects/{call('post', 'projects', 201, name='Pilot')['id']}"
    columns = call("post", f"{project}/datasets/preview", format="multipart", file=upload(table))["columns"]
    assert [each["role"] for each in columns] == ["original", "reference", "system"]
    created = call("post", f"{project}/datasets", 201, "multipart", file=upload(table), columns='{"text": "original"}')
    dataset = f"datasets/{created['id']}"
    job = call("post", f"{dataset}/simplify", 202)
    while run_next_chunk("compute"):
        pass
    assert call("get", f"jobs/{job['id']}")["state"] == "done"
    assert (
        call("get", f"{dataset}/sentences")["results"][0]["outputs"]["laymaker"]["replacements"][0]["term"] == "dyspnea"
    )

    draft = call("post", f"{dataset}/studies", 201, "multipart", judges=2)
    assert (draft["masters"], draft["reuse"]) == (True, [])
    study = f"studies/{draft['id']}"
    assert call("get", f"{study}/preview")["giveaways"][0]["label"] == "Markdown"
    call("patch", study, cleanup=True)
    call("post", f"{study}/open", 400)
    call("post", f"{study}/clear", digest=call("get", f"{study}/preview")["digest"])
    assert call("post", f"{study}/open")["pairs"] == 3

    total = call("post", f"{study}/quote", platform="mturk")["total_cents"]
    started = call("post", f"{study}/recruitments", 202, platform="mturk", confirmed_cents=total, budget_cents=total)
    recruitment = f"recruitments/{started['id']}"
    for wave in range(4):
        run_next_chunk("platform")
        mturk.work([f"A{wave}1", f"A{wave}2"])
        call("post", f"{recruitment}/sync")
    call("post", f"{study}/close")
    results = call("get", f"{study}/results")
    assert (results["judgements"]["counted"], results["systems"]["REFERENCE"]["bleu"]) == (6, 100)
    assert call("get", f"{study}/pairs", system="llm")["results"][0]["candidate"] == f"{AWKWARD}."
    assert [each["counted"] for each in call("get", f"{study}/workers")["results"]] == [1] * 6
    assert sum(each["cents"] for each in call("get", f"{recruitment}/ledger")["results"]) == total
    export = [json.loads(line) for line in client.get(f"/api/{study}/export/jsonl/").streaming_content]
    assert len(export) == 6
    assert not {"A01", "A02"} & {each["worker"] for each in export}


def test_a_bad_upload_names_its_cause_and_imports_nothing(project, owner, api_for, client):
    client.force_login(owner)
    for text, cause in (("", "is empty"), ("ID,ORIGINAL,a,a\n1,x,y,z", "is repeated"), ("\0\1", "binary file")):
        response = api_for(owner).post(f"/api/projects/{project.pk}/datasets/", {"file": upload(text)})
        assert response.status_code == 400
        assert cause in response.json()["detail"]
        assert cause in client.post(f"/projects/{project.pk}/upload/", {"file": upload(text)}, follow=True).text

    page = client.post(f"/projects/{project.pk}/upload/", {"file": upload("ID,ORIGINAL\n1,x\n1,y")}).url
    assert "duplicate ID 1" in client.post(page, {"name": "n", "language": "en"}).text
    assert not Dataset.objects.exists()


def test_settings_out_of_range_are_refused(make, owner, api_for):
    path = f"/api/datasets/{make.dataset().pk}/studies/"
    for bad in ({"judges": 0}, {"judgs": 3}, {"systems": []}, {"systems": ["nobody"]}, {"sides": "left"}, {"name": ""}):
        assert api_for(owner).post(path, bad, format="json").status_code == 400
    assert api_for(owner).post(path.rstrip("/")).status_code == 404
    assert api_for(owner).get(path).json()["count"] == 0


def test_every_list_is_paged_and_refuses_what_it_does_not_know(rows, make, owner, api_for):
    client = api_for(owner)
    particular = {"/api/studies/{id}/questions/": make.draft(design="comprehension")}
    reads = {route: methods["get"] for route, methods in generate()["paths"].items() if "get" in methods}
    lists = [route for route, read in reads.items() if "page" in [each["name"] for each in read.get("parameters", ())]]
    assert len(lists) >= 20
    for route in lists:
        path = route.format(id=particular.get(route, rows[table_of(route)]).pk)
        page = client.get(path, {"page_size": 1}).json()
        assert (len(page["results"]), bool(page["next"])) == (min(page["count"], 1), page["count"] > 1), route
        for bad in ("colour=red", "page_size=1001", "page_size=0", "page=first", "page=1&page=2"):
            assert client.get(f"{path}?{bad}").status_code == 400, (route, bad)


def test_filters_narrow_a_list_and_bad_ones_are_refused(make, project, owner, api_for):
    client, study, draft = api_for(owner), make.study(name="Ménière (pilot)"), make.draft(name="Later")
    job = start_simplifier(dataset=draft.dataset)
    create_project(owner=owner, name="Other")
    for name in ("one", "two"):
        Participant(f"{study.judge_path}?worker={name}").agree().judge(pages=1)
    here, there = f"projects/{project.pk}", f"studies/{study.pk}"

    def found(path, key, **filters):
        return [each[key] for each in client.get(f"/api/{path}/", filters).json()["results"]]

    assert found("projects", "name", search="TRI") == ["Trial"]
    assert found(f"{here}/studies", "id") == [study.pk, draft.pk]
    assert found(f"{here}/studies", "id", search="MÉNIÈRE (") == [study.pk]
    assert found(f"{here}/studies", "id", state="draft", simulated="false") == [draft.pk]
    assert found(f"datasets/{draft.dataset_id}/studies", "id") == [draft.pk]
    assert found(f"{here}/jobs", "id", kind="simplify", dataset=draft.dataset_id) == [job.pk]
    assert found(f"datasets/{draft.dataset_id}/sentences", "id", search="patient 2") == ["s2"]
    (one,), (two,) = (found(f"{there}/workers", "worker", id=name) for name in ("one", "two"))
    client.post(f"/api/{there}/workers/{one}/exclude/", {"reason": "Test."})
    assert [found(f"{there}/workers", "worker", excluded=each) for each in ("true", "false")] == [[one], [two]]
    for bad in (f"{here}/audit/?kind=x", f"{there}/pairs/?system=nobody", f"{there}/workers/?flagged=maybe"):
        assert client.get(f"/api/{bad}").status_code == 400


def test_texts_and_terms_come_typed_or_as_a_file(project, owner, api_for):
    client, here = api_for(owner), f"/api/projects/{project.pk}"
    assert client.post(f"{here}/datasets/", {"text": "One.\nTwo, three."}, format="json").json()["size"] == 2
    client.post(f"{here}/terms/", {"term": "MS"})
    terms = client.post(f"{here}/terms/", {"file": upload("term;lay\nedema;swelling")}).json()["results"]
    assert {each["term"]: each["replacement"] for each in terms} == {"MS": "", "edema": "swelling"}
    assert client.post(f"{here}/terms/", {"term": "a", "file": upload("a,b")}).status_code == 400
    assert client.post(f"{here}/datasets/", {"name": "Nothing"}).status_code == 400
