"""Model judges of a stored study, from the request to the report. The texts are model-written."""

import csv
import io
import json
import zipfile

import pytest
from django_scopes import scope

from annotations.files.text import InputFile
from annotations.judging.exclusions import exclude_worker
from annotations.models import ChatRun, Judgement, Prediction, Study, Worker
from annotations.predictions.asking import store_judge
from annotations.predictions.prompts import UnreadableReply, read_choice, read_rating
from annotations.reports.publishing import study_files
from annotations.results.gain_files import read_gains
from tests.support.api import upload
from tests.support.designs import document_rows, open_design, read_all
from tests.support.model_judges import ROWS, SAMPLE, SIZE, quoted_in, shorter
from tests.support.results import take_turns
from tests.support.samples import as_csv

pytestmark = pytest.mark.in_project

CLEAR = {"name": "clear", "kind": "scale", "text": "How clear?", "options": ["Not", "", "Very"], "start": 1}


def judges_of(api, study):
    return api.get(f"/api/studies/{study.pk}/model-judges/").json()["results"]


def exported(api, judge):
    return b"".join(api.get(f"/api/model-judges/{judge['id']}/export/csv/").streaming_content).decode("utf-8-sig")


@pytest.fixture
def sampled(make):
    """A study of a random part of ROWS, whose readers always chose the shorter text. The true gain is a third."""
    study = make.study(ROWS, sample=SAMPLE, judges=1, seed=1)
    with scope(project=study.project_id):
        take_turns(study, shorter, workers=15)
    return study


def test_a_chat_judge_narrows_the_interval_and_leaves_peoples_figures_alone(sampled, api, run_model, fake_chat, client):
    before = api.get(f"/api/studies/{sampled.pk}/results/").json()
    fake_chat.answer = lambda prompt: f"Answer: **{shorter(*quoted_in(prompt)).upper()}**"
    run_model(f"/api/studies/{sampled.pk}/model-judges/chat/")
    store_judge(ChatRun.objects.get())  # As after a kill.

    assert {tuple(quoted_in(each)) for each in fake_chat.prompts} == {
        order for row in ROWS for order in ((row["ORIGINAL"], row["mixed"]), (row["mixed"], row["ORIGINAL"]))
    }
    assert not any("mixed" in each or "mrn" in each for each in fake_chat.prompts)
    assert (Prediction.objects.count(), Judgement.objects.count()) == (2 * SIZE, SAMPLE)
    after = api.get(f"/api/studies/{sampled.pk}/results/").json()
    assert len(after.pop("model_judges")) == 1
    assert after == before

    (judge,) = judges_of(api, sampled)
    found, trust = judge["questions"][0]["assisted"]["systems"]["mixed"], judge["questions"][0]["trust"]
    own = before["systems"]["mixed"]
    assert found["people"] == {"value": pytest.approx(own["sg"]), "ci": pytest.approx(own["ci"])}
    assert own["ci"][0] < found["ci"][0] < 1 / 3 < found["ci"][1] < own["ci"][1]
    assert found["ci"][1] - found["ci"][0] < 0.9 * (own["ci"][1] - own["ci"][0])
    assert found["worth"] > SAMPLE * 1.5
    assert (trust["agreement"]["model"]["value"], trust["consistency"]["value"]) == (1, 1)

    files = study_files(sampled, ["methods.txt", "report.html", "archive.zip"])
    assert "chat model small (small-2026-01-01)" in files["methods.txt"].decode()
    assert "Can the model judge “small” be trusted?" in files["report.html"].decode()
    archive = zipfile.ZipFile(io.BytesIO(files["archive.zip"]))
    assert not any(b"mrn" in archive.read(name) for name in archive.namelist())
    predicted, votes, outputs = (
        list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
        for name in ("model-predictions.csv", "judgements.csv", "outputs.csv")
    )
    verdicts = {each["PAIR"]: each["VERDICT"] for each in votes}
    by_sentence = {each["sentence"]: each["verdict_with_original_at_a"] for each in predicted}
    assert len(by_sentence) == SIZE
    assert [by_sentence[each["SENTENCE"]] for each in outputs] == [verdicts[each["PAIR"]] for each in outputs]

    client.force_login(sampled.cleared_by)
    assert f"are worth about {found['worth']}" in client.get(f"/studies/{sampled.pk}/").text
    exclude_worker(study=sampled, worker=Worker.objects.first(), reason="No.", by=sampled.cleared_by)
    assert judges_of(api, sampled)[0]["questions"][0]["assisted"]["systems"]["mixed"]["judgements"] < SAMPLE


def test_a_judge_that_always_says_a_adds_nothing_and_is_shown_to_lean(sampled, api, run_model, fake_chat):
    fake_chat.answer = lambda prompt: "It depends." if "Patient 7 " in prompt else "A"
    fake_chat.faults_by_text["Patient 8 "] = "refusal"
    run_model(f"/api/studies/{sampled.pk}/model-judges/chat/")
    (judge,) = judges_of(api, sampled)
    assisted, trust = judge["questions"][0]["assisted"], judge["questions"][0]["trust"]
    assert list(judge["missing"].values()) == [2, 2]
    assert assisted["systems"]["mixed"]["ci"] == assisted["systems"]["mixed"]["people"]["ci"]
    assert assisted["findings"][0].startswith("The model adds nothing for mixed")
    assert (trust["position"]["model"]["value"], trust["consistency"]["value"]) == (1, 0)

    assert api.delete(f"/api/model-judges/{judge['id']}/").status_code == 204
    assert not Prediction.objects.exists()
    assert "tried 1 model judge that we removed" in study_files(sampled, ["methods.txt"])["methods.txt"].decode()


def test_scores_predict_by_their_order_but_not_from_the_judged_texts_alone(sampled, api):
    path = f"/api/studies/{sampled.pk}/model-judges/scores/"
    rows = [{"SYSTEM": "mixed", "ID": row["ID"], "length": len(row["mixed"])} for row in ROWS]
    assert api.post(path, {"file": upload(as_csv(rows)), "lower_is_better": True}).status_code == 201
    assert "already has" in api.post(path, {"file": upload(as_csv(rows))}).text
    assert "row 2" in api.post(path, {"file": upload("SYSTEM,ID,length\nmixed,nobody,1"), "name": "bad"}).text
    judged = set(sampled.changes.values_list("sentence__label", flat=True))
    some = [row for n, row in enumerate(rows) if row["ID"] in judged or n % 4 == 0]
    api.post(path, {"file": upload(as_csv(some)), "name": "chosen"})

    whole, chosen = (each["questions"][0] for each in judges_of(api, sampled))
    assert (whole["by_rank"], whole["assisted"]["systems"]["mixed"]["adds_nothing"]) == (True, False)
    assert (chosen["assisted"], "Give it all" in chosen["refusal"]) == (None, True)


@pytest.mark.parametrize("design", ["gain", "head-to-head"])
def test_an_archive_gives_the_assisted_estimates_again(make, api, design):
    rows = [
        row | {"DOCUMENT": n // 2, "short": f"Patient {n} gasps." if n % 4 else row["ORIGINAL"]}
        for n, row in enumerate(ROWS[:80])
    ]
    study = make.study(rows, design=design, sample=30, judges=1)
    take_turns(study, shorter, workers=10)
    texts = [(name, row) for row in rows for name in ("ORIGINAL", "mixed", "short")]
    scores = as_csv([{"SYSTEM": name.lower(), "ID": row["ID"], "n": -len(row[name])} for name, row in texts])
    judge = api.post(f"/api/studies/{study.pk}/model-judges/scores/", {"file": upload(scores)}).json()

    archive = zipfile.ZipFile(io.BytesIO(study_files(study, ["archive.zip"])["archive.zip"]))
    votes, predictions = (
        InputFile(name, archive.read(name)) for name in ("assisted-judgements.csv", f"assisted-by-{judge['id']}.csv")
    )
    again = read_gains(votes).with_predictions(predictions, ()).results()["assisted"]["systems"]
    found = judges_of(api, study)[0]["questions"][0]["assisted"]["systems"]
    assert not all(each["adds_nothing"] for each in found.values())
    for name, own in found.items():
        assert (again[name]["value"], *again[name]["ci"]) == pytest.approx((own["value"], *own["ci"]))


def test_the_page_says_beforehand_that_only_a_sample_saves_judgements(make, client, owner):
    client.force_login(owner)
    for sample, is_warned in ((None, True), (3, False)):
        page = client.get(f"/studies/{make.study(ROWS[:6], sample=sample).pk}/model-judges/chat/")
        assert ("won’t save judgements" in page.text) == is_warned


def test_a_chat_judge_rates_each_version_on_each_scale(make, owner, api, run_model, fake_chat):
    study = open_design(make, owner, "rating", document_rows(6), questions=[CLEAR], judges=2, sample=3)
    read_all(study, *"abcdefgh", fill=lambda page, field: "2" if "plain" in page.texts[1] else "0")
    fake_chat.answer = lambda prompt: "3" if "In plain" in prompt else "Rating: 1/3"
    run_model(f"/api/studies/{study.pk}/model-judges/chat/", own_systems=["PLAIN"])
    (judge,) = judges_of(api, study)
    (question,) = judge["questions"]
    assert (judge["own_systems"], judge["texts"], question["trust"]["agreement"]["model"]["value"]) == (["plain"], 6, 1)
    assert question["assisted"]["systems"]["plain"]["people"]["value"] == 3
    rows = list(csv.DictReader(io.StringIO(exported(api, judge))))
    assert [each["prediction"] for each in rows if each["system"] == "plain"] == ["3.0"] * 6
    archive = zipfile.ZipFile(io.BytesIO(study_files(study, ["archive.zip"])["archive.zip"]))
    assert json.loads(archive.read("model-judges.json"))[0]["questions"] == judge["questions"]


def test_a_model_judges_a_ranking_with_its_ties_counted_as_the_study_counts_them(make, api, run_model, fake_chat):
    rows = [
        row | {"middling": f"Patient {n} lacks breath.", "copycat": row["mixed"] if n % 2 else f"Patient {n} is ill."}
        for n, row in enumerate(ROWS[:60])
    ]
    study = make.study(rows, design="ranking", sample=24, judges=1, seed=1)
    take_turns(study, shorter, workers=15)
    fake_chat.answer = lambda prompt: "A" if "Patient 7 " in prompt else shorter(*quoted_in(prompt))
    run_model(f"/api/studies/{study.pk}/model-judges/chat/")
    lengths = [{"SYSTEM": name, "ID": row["ID"], "n": len(row[name])} for row in rows for name in list(row)[2:]]
    scores = {"file": upload(as_csv(lengths)), "lower_is_better": True}
    assert api.post(f"/api/studies/{study.pk}/model-judges/scores/", scores).status_code == 201

    chat, score = judges_of(api, study)
    ranking = api.get(f"/api/studies/{study.pk}/results/").json()["ranking"]["systems"]
    found, trust = chat["questions"][0]["assisted"]["systems"], chat["questions"][0]["trust"]
    assert chat["predictions"] == 2 * (3 * 30 + 30)  # Where two systems wrote the same, there is one pair.
    for name, own in ranking.items():
        assert found[name]["people"]["value"] == pytest.approx(own["win_rate"])
    # `middling` wins on the third of the texts where `mixed` is long, and against `copycat` on half of those.
    assert found["middling"]["value"] == pytest.approx(1 / 4, abs=0.04)
    assert found["middling"]["worth"] > 1.5 * found["middling"]["judgements"]
    assert sum(each["judgements"] for each in found.values()) == 2 * study.showings.exclude(study_pair=None).count()
    assert trust["consistency"]["value"] == pytest.approx(1 - 2 / 150)
    assert score["questions"][0]["trust"]["ranking"]["same"] == 3

    first = [each for each in csv.DictReader(io.StringIO(exported(api, chat))) if each["sentence"] == "mrn-0"]
    assert len(first) == 3
    for each in first:
        assert (each["prediction"] == "1.0") == (len(rows[0][each["system"]]) < len(rows[0][each["against"]]))
    files = study_files(study, ["report.html", "archive.zip"])
    assert "Win rate, with a model’s predictions" in files["report.html"].decode()
    assert "model-predictions.csv" in zipfile.ZipFile(io.BytesIO(files["archive.zip"])).namelist()


def test_a_score_that_prefers_the_loser_does_not_rank_as_people_do(make, api):
    rows = [row | {"terse": f"Patient {n} ails."} for n, row in enumerate(ROWS[:6])]
    study = make.study(rows, design="ranking", judges=1)
    take_turns(study, shorter, workers=3)
    lengths = [{"SYSTEM": name, "ID": row["ID"], "n": len(row[name])} for row in rows for name in ("mixed", "terse")]
    api.post(f"/api/studies/{study.pk}/model-judges/scores/", {"file": upload(as_csv(lengths))})
    trust = judges_of(api, study)[0]["questions"][0]["trust"]
    assert (trust["ranking"]["same"], trust["agreement"]["model"]["value"]) == (0, 0)


def test_a_models_choices_stay_out_of_an_imported_ranking(project, api):
    rows = [
        {"item": n, "worker": name, "system_a": a, "system_b": b, "winner": "a" if a == liked else "b"}
        for n in range(4)
        for name, liked in {"ann": "plain", "bo": "plain", "gpt-4o": "brief"}.items()
        for a, b in ([("plain", "brief"), ("brief", "plain")] if name == "gpt-4o" else [("plain", "brief")])
    ]
    path = f"/api/projects/{project.pk}/judgements/"
    assert api.post(path, {"file": upload(as_csv(rows)), "kind": "comparisons"}).status_code == 200
    (judge,) = judges_of(api, Study.objects.get())
    trust = judge["questions"][0]["trust"]
    assert (judge["predictions"], Judgement.objects.count(), trust["consistency"]["value"]) == (8, 8, 1)
    assert trust["ranking"]["systems"]["plain"] == {"people": 1, "model": -1}


def test_a_models_imported_votes_fill_no_seat(make, api):
    study = make.study(ROWS, sample=5)
    first = study.changes.first().sentence.label
    table = f"SYSTEM,SENTENCE,WORKER,VERDICT,is_model\nmixed,{first},Claude,F,\nmixed,{first},ours,S,true\n"
    table += "".join(f"mixed,{row['ID']},gpt-4o,S,\n" for row in ROWS)
    for counted in (1, 0):
        outcome = api.post(f"/api/studies/{study.pk}/judgements/", {"file": upload(table)}).json()
        assert (outcome["counted"], outcome["predictions"]) == (counted, SIZE + 1)
    stated = {"file": upload(f"SYSTEM,SENTENCE,VERDICT\nmixed,{first},E"), "given_by": "model"}
    assert api.post(f"/api/studies/{study.pk}/judgements/", stated).json()["counted"] == 0
    found = {each["name"]: each["predictions"] for each in judges_of(api, study)}
    assert (found, Worker.objects.count()) == ({"ours": 1, "gpt-4o": SIZE, "unnamed model": 1}, 1)
    assert api.get(f"/api/studies/{study.pk}/results/").json()["judgements"]["counted"] == 1


def test_a_models_ratings_stay_out_of_an_imported_study(project, api):
    raters = {"ann": ("human", 1), "bo": ("human", 2), "ours": ("LLM", 5)}
    rows = [
        {"item": n, "system": system, "worker": name, "rater_type": kind, "rating": rating}
        for n in range(4)
        for system in ("plain", "brief")
        for name, (kind, rating) in raters.items()
    ]
    path = f"/api/projects/{project.pk}/judgements/"
    assert api.post(path, {"file": upload(as_csv(rows)), "kind": "ratings"}).status_code == 200
    (judge,) = judges_of(api, Study.objects.get())
    assert (judge["name"], judge["predictions"], Judgement.objects.count()) == ("ours", 8, 16)
    assert judge["questions"][0]["trust"]["ranking"]["systems"]["plain"] == {"people": 1.5, "model": 5}
    assert "only a model’s" in api.post(path, {"file": upload(as_csv(rows[2::3])), "kind": "ratings"}).json()["detail"]


def read_or_none(read, *arguments):
    try:
        return read(*arguments)
    except UnreadableReply:
        return None


def test_a_reply_counts_only_if_it_gives_one_answer():
    labels = {"a": "A is easier", "b": "B is easier", "same": "About the same", "neither": "Neither makes sense"}
    choices = {"**B**": "b", "Text A is easier.": "a", '{"answer": "same"}': "same", "A\nB\nFinal answer: B": "b"}
    choices |= dict.fromkeys(["A patient would gasp.", "A, B", "A\nB", "Text A: He gasps.", "Both"])
    assert {each: read_or_none(read_choice, each, labels) for each in choices} == choices
    ratings = {"2": 2, "Score: 3/3": 3, "Very": 3, "1. It is dense.": 1} | dict.fromkeys(["4", "2/5", "2.5", "1 or 2"])
    assert {each: read_or_none(read_rating, each, CLEAR) for each in ratings} == ratings
