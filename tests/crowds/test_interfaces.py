"""Each crowd job through the API and through the command."""

import io
import json
import zipfile

import pytest

from annotations.jobs.runner import run_next_chunk
from tests.support.api import upload
from tests.support.fake_prolific import FakeProlific
from tests.support.imports import TABLE
from tests.support.paid import take_part
from tests.support.samples import as_csv
from tests.support.studies import ONE_PAIR


@pytest.fixture
def call(owner, api_for):
    client = api_for(owner)

    def send(method, path, status=200, format="json", **data):
        response = getattr(client, method)(f"/api/{path}/", data, format=format)
        assert response.status_code == status, response.text
        while run_next_chunk("platform"):
            pass
        return response.json() if "json" in response["Content-Type"] else response.getvalue()

    return send


def test_a_prolific_study_through_the_api(make, call, prolific):
    study = f"studies/{make.study(ONE_PAIR).pk}"
    terms = {"platform": "prolific", "filters": ["age = 18-99"]}
    total = call("post", f"{study}/quote", **terms)["total_cents"]
    terms |= {"confirmed_cents": total, "budget_cents": total, "draft": True}
    started = f"recruitments/{call('post', f'{study}/recruitments', 202, **terms)['id']}"
    call("post", f"{started}/run")
    good, careless = take_part(prolific), take_part(prolific, style=lambda texts: "a")
    call("post", f"{started}/sync")

    names = [
        call("get", f"{study}/workers", id=each.submission["participant"])["results"][0] for each in (good, careless)
    ]
    first, second = (f"{study}/workers/{each['worker']}" for each in names)
    assert call("get", second)["flags"] == ["attention"]
    call("post", f"{second}/reject", feedback="Two attention checks were failed. " * 3, ground="FAILED_CHECK")
    assert "budget" in call("post", f"{first}/bonus", 400, cents=30, reason="Thanks")["detail"]
    call("post", f"{started}/budget", budget_cents=total + 50)
    call("post", f"{first}/bonus", cents=30, reason="Thanks")
    assert call("post", f"{first}/exclude", reason="Test")["counted"] == 0
    assert call("post", f"{first}/restore")["counted"] == 1
    assert good.submission["participant"].encode() in call("get", f"{study}/identified")
    assert call("post", f"{first}/withdraw")["withdrawn"]
    call("post", f"{started}/pause"), call("post", f"{started}/stop")

    assert (good.submission["bonus_payments"], careless.submission["status"]) == ([30], "REJECTED")
    ledger = [(each["kind"], each["cents"]) for each in call("get", f"{started}/ledger")["results"]]
    assert sorted(ledger) == sorted((each["kind"], each["cents"]) for each in prolific.books)


def test_links_and_files_through_the_api(make, call, project):
    study = f"studies/{make.study(ONE_PAIR).pk}"
    panel = call("post", f"{study}/entrances", 201, "multipart", name="Connect")
    assert (panel["paid"], panel["id_parameter"]) == (True, "participantId")
    call("post", f"{study}/invite", 201, names=["P-01"])
    call("post", f"entrances/{panel['id']}/revoke")
    assert [each["revoked"] for each in call("get", f"{study}/entrances")["results"]] == [True, False]
    assert "layout.html" in zipfile.ZipFile(io.BytesIO(call("get", f"{study}/batch-files"))).namelist()

    text, mapping = TABLE.replace("VERDICT", "Vote").replace(",S\n", ",yes\n"), {"columns": '{"answer": "Vote"}'}
    preview = call("post", f"projects/{project.pk}/judgements/preview", 200, "multipart", file=upload(text), **mapping)
    assert preview["answers"] == {"yes": None, "f": "original"}
    mapping["answers"] = json.dumps({"yes": "rewrite"})
    for target in (study, f"projects/{project.pk}"):
        assert call("post", f"{target}/judgements", 200, "multipart", file=upload(text), **mapping)["counted"] == 2
    assert call("get", f"{study}/groups", by="route")["groups"][0]["systems"]["out"]["S"] == 1


def test_a_prolific_study_from_the_command_line(laymaker):
    table = laymaker.file("t.csv", as_csv(ONE_PAIR))
    study = laymaker.json("study", "create", table, "--open", "--cleared")["id"]
    assert "LAYMAKER_PROLIFIC_TOKEN" in laymaker.run("crowd", "quote", study, status=1).stderr
    with FakeProlific() as prolific:
        laymaker.env |= prolific.env | {"LAYMAKER_URL": "https://judge.example.org"}
        assert "total: $9.33" in laymaker.run("crowd", "quote", study, "--reward", "1").stdout
        started = laymaker.json("crowd", "start", study, "--reward", "1", "--confirm", "9.33", "--budget", "12")["id"]
        submission, _ = prolific.start(*prolific.studies)
        prolific.complete(submission, None)
        assert "1 submitted" in laymaker.run("crowd", "sync", started).stdout
        (worker,) = (each["worker"] for each in laymaker.json("workers", "list", study))
        laymaker.run("workers", "approve", study, worker)
        laymaker.run("workers", "bonus", study, worker, "--amount", "$1.50", "--reason", "Thanks")
        assert "approved" in laymaker.run("workers", "show", study, worker).stdout
        assert laymaker.json("crowd", "stop", started)["spent_cents"] == 10_000_000 - prolific.balance == 133 + 200
        assert {each["state"] for each in laymaker.json("crowd", "ledger", started)} == {"done"}
    assert laymaker.json("link", "invite", study, "P-01")[0]["link"].startswith("https://judge.example.org/judge/")
