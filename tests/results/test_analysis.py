"""Designs, analysis and publishing, on studies in the database."""

import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django_scopes import scope

from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.imports.columns import read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.datasets.actions.scores import score_dataset, upload_scores
from annotations.files.text import InputFile
from annotations.jobs.actions import resume_job
from annotations.jobs.runner import run_next_chunk
from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.judging.exclusions import exclude_worker
from annotations.judging.withdrawal import withdraw
from annotations.models import Choice, Job, Lane, Worker
from annotations.projects import accounts
from annotations.projects.actions import set_role
from annotations.reports.publishing import study_files
from annotations.results.analysis import analyse_study
from annotations.results.gain_files import read_gains
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems
from annotations.studies.plan import plan_study, preview
from annotations.studies.search import is_searching
from simplifier.errors import InputError
from tests.support import paid
from tests.support.crowd import opinion
from tests.support.middleware import no_scope
from tests.support.results import WORKERS, assert_files_give_the_same, open_draft, rows, take_turns
from tests.support.samples import AWKWARD, as_csv, sample_rows
from tests.support.studies import join, judge_all, more_outputs

pytestmark = pytest.mark.in_project


def prefer(word):
    """An answer for the text with this word, or else for the shorter."""
    return lambda a, b: "a" if word in a or (word not in b and len(a) < len(b)) else "b"


@pytest.fixture
def finished(make, owner):
    study = make.study(rows(), name=AWKWARD, approval="Board 12")
    with scope(project=study.project_id):
        judge_all(study, "secret-excluded")
        exclude_worker(study=study, worker=Worker.objects.get(external_id="secret-excluded"), reason="Rushed", by=owner)
        judge_all(study, *WORKERS)
        actions.close_study(study)
        score_dataset(study.dataset)
    return study


def test_a_finished_study_is_analysed_described_and_reproduced(finished):
    scores = [
        {"SYSTEM": name, "ID": row["ID"], "Brevity": -len(row[name])} for row in rows() for name in ("plain", "wordy")
    ]
    upload_scores(finished, InputFile("scores.csv", as_csv(scores).encode()))
    results = analyse_study(finished).results

    assert results["ranking"]["tiers"][-1] == ["wordy"]
    assert {group["by"] for group in results["by_sentences"]} == {"Sentence length", "ward"}
    assert {(each["term"], each["replacement"], each["pairs"]) for each in results["replacements"]} >= {
        ("dyspnea", "gasps", 20),
        ("dyspnea", "respiratory insufficiency", 24),
    }
    assert results["replacements"][-1]["replacement"] == "respiratory insufficiency"
    correlations = {each["score"]: each for each in results["correlations"]}
    assert (correlations["SARI"]["pairs"], correlations["Length ratio"]["pairs"]) == (44, 68)
    assert correlations["Brevity"]["spearman"] > 0 > correlations["Length ratio"]["spearman"]
    assert results["with_excluded"]["judgements"] == 68
    for fact in (
        "on 24 English texts",
        "476 judgements from 7 workers, collected through a shared link",
        "We excluded 1 worker by a researcher’s decision, and with them 68 judgements",
        "Ethics approval: Board 12.",
        f"Fleiss’ κ = {results['reliability']['fleiss_kappa']:.3f}",
    ):
        assert fact in results["methods"]

    archive = zipfile.ZipFile(io.BytesIO(assert_files_give_the_same(finished)))
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert not [
        each for each in ("secret-", "mrn-", *Worker.objects.values_list("pseudonym", flat=True)) if each in everything
    ]

    withdraw(study=finished, worker=Worker.objects.get(external_id=WORKERS[0]))
    assert "1 worker withdrew" in analyse_study(finished).results["methods"]
    assert_files_give_the_same(finished)


def test_a_shared_report_quotes_nothing_and_stops_when_revoked(finished, project, owner, api_for):
    api, viewer = api_for(owner), accounts.create_user(username="viewer")
    set_role(project=project, username="viewer", role="viewer")
    path = api.post(f"/api/studies/{finished.pk}/share/").json()["report_path"]
    assert api.post(f"/api/studies/{finished.pk}/share/").json()["report_path"] == path
    assert api_for(viewer).get(f"/api/studies/{finished.pk}/").json()["report_path"] is None

    shared, own = Client().get(path).text, api.get(f"/api/studies/{finished.pk}/files/report.html").text
    for report in (shared, own):
        assert "476 judgements from 7 workers" in report
        assert not re.search(r"<script|<form|src=|href=\"(?!data:)|secret-", report)
    assert [(text in own, text in shared) for text in ("dyspnea", ">4711<")] == [(True, False)] * 2
    assert Client().post(path).status_code == 405

    api.post(f"/api/studies/{finished.pk}/unshare/")
    assert Client().get(path).status_code == 404
    assert api.post(f"/api/studies/{finished.pk}/share/").json()["report_path"] != path


def test_adding_a_system_pays_only_for_its_new_pairs(finished, owner, api_for):
    # In another order, without IDs, and the same as an old system on all but five sentences.
    new = [{"ORIGINAL": row["ORIGINAL"], "late": row["wordy"]} for row in reversed(rows())]
    new[:5] = [row | {"late": f"{row['ORIGINAL']} Rest."} for row in new[:5]]
    file = SimpleUploadedFile("late.csv", as_csv(new).encode())
    made = api_for(owner).post(f"/api/studies/{finished.pk}/add-system/", {"file": file}).json()
    draft = finished.dataset.studies.get(pk=made["id"])

    assert preview(draft, plan_study(draft))["judgements_needed"] == 5 * 7
    open_draft(draft, owner)
    assert len(judge_all(draft, *WORKERS)) == 5 * 7
    before, after = study_results(finished)["systems"], analyse_study(draft).results
    assert [after["systems"][name]["sg"] for name in before] == [each["sg"] for each in before.values()]
    assert after["with_excluded"]["judgements"] == 68
    assert f"study “{AWKWARD}”, with the same protocol, supplied 476 judgements from 7 workers" in after["methods"]
    assert api_for(owner).get(f"/api/studies/{draft.pk}/analysis/").json()["facts"] == after["facts"]

    for table, cause in (
        (new[1:], "no row has the ORIGINAL of sentence mrn-23"),
        ([row | {"late": "Other."} for row in new], "other outputs under the name late"),
        (rows(), "Choose a system that is not in the study yet"),
    ):
        with pytest.raises(InputError, match=cause):
            add_systems(finished, file=more_outputs(finished, "t.csv", as_csv(table).encode()))
    assert finished.dataset.systems.count() == 4


def test_a_search_buys_a_round_at_a_time_and_nothing_more_for_a_dropped_system(make):
    table = [row | {"twin": row["plain"]} for row in rows(30)]
    study = make.study(table, systems=["plain", "twin", "wordy"], design="best", judges=3)
    assert study.seats.filter(state="open").count() == study.pair_count == 55

    take_turns(study, prefer("gasps"), workers=12)

    results = study_results(study)
    assert results["stopped"] == {"plain": None, "twin": None, "wordy": 1}
    assert (results["rounds_done"], results["judgements"]["counted"], results["judgements"]["needed"]) == (3, 105, 105)
    assert (results["systems"]["wordy"]["F"], results["systems"]["plain"]["S"]) == (30, 75)
    assert "wordy is behind plain and twin, and was dropped after 1 round of 3." in results["findings"]
    assert "This dropped wordy after round 1." in analyse_study(study).results["methods"]
    assert_files_give_the_same(study)


def test_a_search_ends_with_one_system_left_and_its_job_follows_imported_answers(make):
    study = make.study(rows(), systems=["plain", "wordy"], design="best")
    votes = [
        {"SYSTEM": system, "SENTENCE": row["ID"], "WORKER": f"w{n}", "VERDICT": verdict}
        for n, row in enumerate(rows())
        for system, verdict in (("plain", "S"), ("wordy", "F"))
        if row[system]
    ]
    import_judgements(
        study=study, file=to_judgements(read_judgement_table(InputFile("v.csv", as_csv(votes).encode())), {}, {})
    )
    with no_scope():
        assert run_next_chunk(Lane.PLATFORM)

    study.refresh_from_db()
    assert (study.rounds_done, is_searching(study), study.seats.count()) == (1, False, 44)
    assert Job.objects.get(kind="search").state == "done"
    assert join(study, "late") is None


def test_a_search_runs_through_its_rounds_on_prolific_and_the_methods_give_the_pay(make, prolific, owner, api_for):
    study = make.study(sample_rows(6), design="best", judges=2)
    started, search = paid.start(study, "prolific", spare=2000), Job.objects.get(kind="search")
    for _ in range(8):
        resume_job(search)
        with no_scope():
            run_next_chunk(search.lane, search)
        paid.sync(started)
        while paid.take_part(prolific):
            pass

    results = analyse_study(study).results
    assert results["judgements"]["counted"] == results["judgements"]["needed"] == 16
    assert f"On Prolific, we paid ${started.reward_cents / 100:.2f} for a block of up to" in results["methods"]
    assert api_for(owner).get(f"/api/studies/{study.pk}/analysis/").json()["facts"] == results["facts"]


def test_head_to_head_shows_two_outputs_and_never_the_same_text_twice(make):
    table = rows()
    table[1]["wordy"] = table[1]["plain"]
    study = make.study(table, systems=["wordy", "plain"], design="head-to-head", judges=3)
    shown = {frozenset(each.texts) for each in judge_all(study, *WORKERS[:3])}
    assert shown == {frozenset((row["plain"] or row["ORIGINAL"], row["wordy"])) for row in table[:1] + table[2:]}

    opinions = [(opinion(w, *texts), texts) for w in WORKERS[:3] for texts in shown]
    wins = [
        sum(said in texts and ("insufficiency" in said) == is_wordy for said, texts in opinions) for is_wordy in (0, 1)
    ]
    results = study_results(study)
    assert [(each["S"], each["F"], each["U"]) for each in results["systems"].values()] == [(*wins, 3), (*wins[::-1], 3)]
    assert results["head_to_head"]["win_rates"][0]["share"] == pytest.approx(0.5 + (wins[0] - wins[1]) / 144)
    assert_files_give_the_same(study)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"design": "head-to-head", "systems": ["twin"]}, "two systems or more, not 1"),
        ({"design": "head-to-head", "systems": ["twin", "mixed"], "sides": "original-at-a"}, "sides doesn't apply"),
        ({"design": "best", "systems": ["twin"]}, "at least two systems"),
        ({"design": "other"}, "design"),
    ],
)
def test_a_design_that_does_not_fit_is_refused(make, settings, cause):
    with pytest.raises(InputError, match=cause):
        make.draft(**settings)
    draft = make.draft()
    with pytest.raises(InputError, match=cause):
        actions.update_draft(draft, **settings)
    draft.refresh_from_db()
    assert (draft.design, draft.systems.count()) == ("gain", 3)


@pytest.mark.parametrize(
    ("table", "design", "workers"),
    [
        ([{"ORIGINAL": "Edema.", "items": "Swelling."}], "gain", 0),
        ([{"ORIGINAL": "Edema.", "items": "Swelling."}], "gain", 1),
        ([{"ORIGINAL": "120/80", "a (system)": "120/80!", "idle (system)": "120 / 80"}], "best", 7),
        ([{"ORIGINAL": "Edema.", "a": "Swelling.", "b": "Fluid."}], "head-to-head", 0),
    ],
)
def test_a_study_with_next_to_nothing_has_sensible_pages(make, owner, client, api_for, table, design, workers):
    study = make.study(table, design=design)
    judge_all(study, *WORKERS[:workers])
    client.force_login(owner)
    for _ in ("unscored and open", "scored and closed"):
        for page in ("", "analysis/", "publish/", "pairs/", "files/report.html", "files/gain.tex", "files/methods.txt"):
            response = client.get(f"/studies/{study.pk}/{page}")
            assert response.status_code == 200
            assert not re.search(r"\b(nan|NaN|None|inf)\b", response.text)
        for part in ("results", "analysis"):
            assert api_for(owner).get(f"/api/studies/{study.pk}/{part}/").json()["findings"]
        assert read_gains(InputFile("a.zip", study_files(study, ["archive.zip"])["archive.zip"])).results()["findings"]
        assert "pilot is too small" in client.get(f"/projects/{study.project_id}/planner/?pilot={study.pk}").text
        score_dataset(study.dataset)
        actions.close_study(study)


def test_pairs_are_searched_and_ordered_by_their_votes(make, owner, api_for):
    table = [
        {"ORIGINAL": f"Úlcera {n} (<5%).", "out": text} for n, text in enumerate(["Worse still.", "Sore.", "Same."])
    ]
    study = make.study(table, judges=1)
    give_consent(study=study, worker_id="w", secret="w")
    assignment = advance(study=study, secret="w").current
    while assignment:
        candidate = "b" if assignment.original_at_a else "a"
        choice = {"Sore.": candidate, "Same.": "same"}.get(assignment.study_pair.candidate, "ab".replace(candidate, ""))
        assignment = advance(study=study, secret="w", answer=(assignment.key, Choice(choice))).current

    def found(**query):
        return [
            each["candidate"] for each in api_for(owner).get(f"/api/studies/{study.pk}/pairs/", query).json()["results"]
        ]

    assert found(order="best") == found(order="worst")[::-1] == ["Sore.", "Same.", "Worse still."]
    assert found(search="SORE úlcera (<5%)") == ["Sore."]
    assert found(search="S.re") == []


def test_the_planner_and_scores_in_the_api(finished, owner, api_for):
    api, planner = api_for(owner), f"/api/projects/{finished.project_id}/planner/"
    from_paper, from_pilot = (
        api.get(planner, {"difference": 0.1} | more).json() for more in ({}, {"pilot": finished.pk})
    )
    assert (from_paper["source"], from_pilot["rates"]["pairs_per_sentence"]) == ("paper", 68 / 24)
    assert api.get(planner, {"power": 2}).status_code == 400
    assert api.get(planner, {"pilot": finished.pk + 1}).status_code == 404

    scores = f"/api/studies/{finished.pk}/scores/"
    for value in (b"1", b"2"):
        file = SimpleUploadedFile("s.csv", b"SYSTEM,ID,Judge\nplain,mrn-1," + value)
        assert api.post(scores, {"file": file}).json() == {"scores": ["Judge"]}
    assert analyse_study(finished).evidence.scores["Judge"].systems == {"plain": 2}
    assert api.get(scores).json() == {"scores": ["Judge"]}
    assert api.get(f"/api/studies/{finished.pk}/analysis/").json()["with_excluded"]["workers"] == 1
    assert api.post(scores, {"remove": "Judge"}).json() == {"scores": []}
    assert api.get(f"/api/studies/{finished.pk}/files/other.csv").status_code == 400
