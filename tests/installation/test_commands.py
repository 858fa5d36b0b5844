"""The `laymaker` command from end to end, in processes of its own."""

import sys
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.support.crowd import as_recounted, expected_verdict, finish_study, recount, workers_by_pair
from tests.support.installation import free_port, wait_for
from tests.support.samples import AWKWARD, as_csv, sample_rows

PAPER_COUNTS = """SYSTEM,S,F,E,N,U
Human,1730,273,904,40,4053
n-gram,1452,1004,1732,110,2702
GPT-1,1404,747,1736,117,2996
GPT-2,1372,1077,1661,118,2772
NTS,587,855,1022,98,4438
ClinicalNTS,1483,1597,404,93,3423
PhraseTable,2425,2759,269,98,1449
"""
PUBLISHED_SCORES = {
    "copy": (30.72, 81.28, 500),
    "REFERENCE": (100, 100, 276),
    "REDDIT-NGRAM": (44.55, 67.74, 191),
    "REDDIT-GPT1": (45.28, 70.18, 204),
    "GENERAL-GPT2": (44.93, 67.82, 197),
    "NTS": (33.15, 69.49, 313),
    "ClinicalNTS": (37.28, 68.15, 249),
    "replaceWithShardlowPT": (35.51, 52.59, 105),
}


def test_the_papers_counts_give_its_seven_gains(laymaker):
    systems = laymaker.json("gain", laymaker.file("counts.csv", PAPER_COUNTS))["systems"]
    assert [round(each["sg"], 2) for each in systems.values()] == [0.21, 0.06, 0.09, 0.04, -0.04, -0.02, -0.05]
    assert systems["Human"]["ci"] is None


def test_the_papers_outputs_give_the_known_scores_and_pairs(laymaker, shared_data):
    table = shared_data / "laymaker" / "test-odd.csv"
    scores = laymaker.json("score", table)["systems"]
    assert {
        k: (round(s["sari"], 2), round(s["bleu"], 2), s["unchanged"]) for k, s in scores.items()
    } == PUBLISHED_SCORES
    study = laymaker.json("study", "create", table)
    assert (study["pairs"], study["changed_outputs"]) == (1481, 1965)


def test_32_unruly_workers_leave_every_pair_with_exactly_seven(laymaker):
    rows = sample_rows(60)
    table = laymaker.file("t.csv", as_csv(rows))
    study = laymaker.json("study", "create", table, "--open", "--cleared", "--hold-seconds", 2)
    with laymaker.serving() as address:
        workers = finish_study(address + study["judge_path"], workers=32, unruly=True, seconds=200)

    export = laymaker.lines("study", "export", study["id"])
    assert [(len(each), len(set(each))) for each in workers_by_pair(export).values()] == [(7, 7)] * 80
    results = laymaker.json("study", "results", study["id"])
    assert as_recounted(results) == recount(rows, ["REFERENCE", "twin", "mixed"], export)
    assert sum(len(worker.sent) for worker in workers) == len(export) + results["judgements"]["surplus"]
    assert any(worker.texts for worker in workers), "some walked away from a pair"
    listed = laymaker.json("workers", "list", study["id"])
    names = {each["worker"]: w.name for each in listed for w in workers if each["completion_code"] in w.page}
    finishers = [each for each in export if each["worker"] in names]
    assert len(finishers) > len(export) / 2
    assert all(j["verdict"] == expected_verdict(names[j["worker"]], j["original"], j["candidate"]) for j in finishers)

    gain_table = laymaker.file("gain.csv", laymaker.run("study", "export", study["id"], "--format", "gain").stdout)
    for name, again in laymaker.json("gain", gain_table)["systems"].items():
        assert again.pop("ci") == pytest.approx(results["systems"][name]["ci"])
        assert again == pytest.approx({key: results["systems"][name][key] for key in again})


def test_a_study_with_our_simplifier_goes_through_mechanical_turk(laymaker, mturk):
    laymaker.env |= mturk.env
    study = laymaker.json("study", "create", laymaker.file("t.txt", "She has dyspnea.\nAll well.\n"), "--simplify")[
        "id"
    ]
    assert "must clear" in laymaker.run("study", "open", study, status=2).stderr
    laymaker.run("study", "open", study, "--cleared")
    terms = (study, "--platform", "mturk", "--reward", "0.05")
    assert "total: $0.49" in laymaker.run("crowd", "quote", *terms).stdout
    assert (
        "cost is now $0.49"
        in laymaker.run("crowd", "start", *terms, "--budget", 1, "--confirm", "0.48", status=2).stderr
    )
    started = laymaker.json("crowd", "start", *terms, "--budget", 1, "--confirm", "0.49")
    assert started["hits"]["posted"] == len(mturk.hits) == 1

    mturk.work([f"A{n}" for n in range(7)])
    assert "HITs collected" in laymaker.run("crowd", "sync", started["id"]).stderr
    laymaker.run("study", "close", study)
    assert "7 of 7 judgements" in laymaker.run("study", "results", study).stdout


def test_simplify_keeps_every_line(laymaker):
    lines = ["She has dyspnea.", "", AWKWARD, "Sie hat Fieber.", "and so on " * 5000]
    results = laymaker.lines("simplify", "-", input="\r\n".join(lines) + "\r\n")
    assert [each["original"] for each in results] == lines
    assert [each["simplified"] for each in results] == ["She has shortness of breath.", *lines[1:]]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("study create empty.csv", "empty.csv is empty"),
        ("study create absent.csv", "absent.csv"),
        ("study create good.csv --open", "--cleared"),
        ("study create good.csv --judges 0", "judges"),
        ("study create good.csv --system nobody", "no finished system named nobody"),
        ("study results 99", "no study 99"),
        ("study results 99999999999999999999999", "no study"),
        ("tune good.csv --column REFERENCE=ignore", "REFERENCE is missing"),
        ("gain good.csv", "SYSTEM is missing"),
        ("simplify good.csv --alpha 2", "alpha"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_imports_nothing(laymaker, args, cause):
    laymaker.file("empty.csv", "")
    laymaker.file("good.csv", as_csv(sample_rows()))
    done = laymaker.run(*args.split(), status=2)
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert cause in done.stderr
    if args.startswith("study create"):
        assert laymaker.json("project", "list") == []


def test_tables_print_names_as_typed(laymaker):
    assert "[bold]x :smile:" in laymaker.run("gain", "-", input="SYSTEM,S,F,E,N,U\n[bold]x :smile:,1,0,0,0,0").stdout


def test_the_demo_without_its_model_says_so_and_is_finished_by_a_later_start(laymaker):
    online = dict(laymaker.env)
    laymaker.env |= {"HF_HOME": str(laymaker.folder), "HF_HUB_CACHE": str(laymaker.folder), "HF_HUB_OFFLINE": "1"}
    assert "could not be downloaded" in laymaker.run("project", "demo", status=1).stderr
    assert "laymaker" not in laymaker.json("study", "results", 1)["systems"]

    laymaker.env = online
    laymaker.run("project", "demo"), laymaker.run("project", "demo")
    studies = laymaker.json("project", "show", 1)["studies"]
    finished, to_try = ("closed", True), ("open", False)
    kinds = [finished, to_try, *[finished] * 5, *[to_try] * 5, finished, to_try, finished]
    assert [(each["state"], each["simulated"]) for each in studies] == kinds
    assert laymaker.json("study", "results", 13)["systems"]["laymaker"]["changed"] > 40
    assert laymaker.run("study", "results", 13).stdout.startswith("SIMULATED")
    assert {(each["simulated"], each["route"]) for each in laymaker.lines("study", "export", 13)} == {
        (True, "simulated")
    }
    assert laymaker.lines("study", "export", 14) == []


@pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc.")
def test_the_web_process_stays_light_and_its_workers_end_with_it(laymaker):
    study = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(sample_rows())), "--open", "--cleared")
    with laymaker.serving() as address, requests.Session() as browser:
        finish_study(address + study["judge_path"], workers=2)
        laymaker.sign_in_session(browser)
        assert "12 of 42 judgements" in browser.get(f"{address}/studies/{study['id']}/").text
        process = Path("/proc", str(laymaker.server.pid))
        loaded = (process / "maps").read_text()
        assert "scipy/special" in loaded
        assert "libtorch" not in loaded
        assert "scipy/stats" not in loaded
        children = [pid for each in process.glob("task/*/children") for pid in each.read_text().split()]
        assert len(children) == 3  # They compute, talk to platforms and run slow requests.
        laymaker.server.kill()
        wait_for(lambda: not any(_running(pid) for pid in children), 20)


def _running(pid):
    with suppress(OSError):
        return b"worker" in Path("/proc", pid, "cmdline").read_bytes()
    return False


def test_a_taken_port_and_an_unreachable_database_are_explained(laymaker):
    with laymaker.serving() as address:
        assert "--port" in laymaker.run("serve", "--port", address.rsplit(":", 1)[1], status=2).stderr
    laymaker.env["DATABASE_URL"] = f"postgres://nobody@127.0.0.1:{free_port()}/none"
    assert "DATABASE_URL" in laymaker.run("project", "list", status=1).stderr
