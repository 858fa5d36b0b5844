import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.jobs.runner import run_next_chunk
from annotations.models import Dataset
from tests.support.samples import AWKWARD, as_csv


def upload(text, name="notes.csv"):
    return SimpleUploadedFile(name, text.encode())


def test_the_main_job_through_the_api(owner, api_for, mturk):
    client = api_for(owner)

    def call(method, path, status=200, format="json", **data):
        response = getattr(client, method)(f"/api/{path}/", data, format=format)
        assert response.status_code == status, response.text
        return response.json()

    table = as_csv([{"text": "She has dyspnea.", "REFERENCE": "She is short of breath.", "llm": f"**{AWKWARD}**"}])
    project = f"projects/{call('post', 'projects', 201, name='Pilot')['id']}"
    columns = call("post", f"{project}/datasets/preview", format="multipart", file=upload(table))["columns"]
    assert [each["role"] for each in columns] == ["system", "reference", "system"]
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
    assert (draft["masters"], draft["reuse"]) == (True, True)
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
