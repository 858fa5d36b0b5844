"""Importing comparisons, ratings and comprehension answers as closed studies."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django_scopes import scope
from playwright.sync_api import expect

from annotations.crowds.imports import answer_studies
from annotations.crowds.imports.answer_tables import RECORDS, guessed_kind
from annotations.crowds.imports.any_kind import import_file
from annotations.datasets.actions.scores import score_dataset
from annotations.files.answers import read_answers
from annotations.files.text import InputFile
from annotations.judging.withdrawal import withdraw
from annotations.models import Dataset, Study, Worker
from annotations.results.queries import grouped_results, study_results
from annotations.studies.setups import setup_of
from simplifier.errors import InputError
from simplifier.metrics import analyse_comparisons, analyse_comprehension, analyse_ratings
from tests.support.answer_tables import differences, stored_figures
from tests.support.api import upload
from tests.support.browser import inspect, press
from tests.support.imports import TABLE, batch, row
from tests.support.samples import as_csv

ANALYSES = {"comparisons": analyse_comparisons, "ratings": analyse_ratings, "comprehension": analyse_comprehension}
RATINGS = "item,worker,system,rating\n1,ann,ours,4\n1,ann,ours,2.5\n2,bo,theirs,1\n"


def table(kind, *, named=True, texts=True, size=150):
    """Return rows in which texts repeat, a system has several, and a worker often answers the same thing again."""
    chance, rows = random.Random(kind), []
    for _ in range(size):
        item, worker = chance.randrange(6), chance.randrange(6)
        a, b = chance.sample(["Original", "x", "y", "no text"], 2)
        cells = {"ITEM": item, "DOCUMENT": f"d{item // 2}", "WORKER": f"w{worker}" if named else ""}
        wording = {"ORIGINAL": "Edema.", "TEXT": chance.choice(["Edema.", "Swelling."])}
        if kind == "comparisons":
            cells |= {"SYSTEM_A": a, "SYSTEM_B": b, "WINNER": chance.choice(["a", "a", "b", "same", "neither"])}
            wording |= {"TEXT_A": wording.pop("TEXT"), "TEXT_B": "Swelling."}
        elif kind == "ratings":
            question, given = chance.choice([("clear", [1, 2.5, 4]), ("sure", [0, 33.3, 250]), ("tone", "xyz")])
            cells |= {"SYSTEM": a, "QUESTION": question, "RATING": chance.choice(given)}
        else:
            cells |= {"SYSTEM": a, "QUESTION": chance.choice("pq"), "CORRECT": chance.randrange(2)}
            cells |= {"UNANSWERABLE": chance.choice([0, 0, 1, ""]), "SECONDS": chance.choice([20, 31.5, ""])}
        rows.append(cells | wording if texts else cells)
    return rows


@pytest.fixture
def project(project):
    with scope(project=project.pk):
        yield project


def file_of(rows):
    return InputFile("answers.csv", (rows if isinstance(rows, str) else as_csv(rows)).encode())


def imported(project, rows, kind="ratings", columns=None, **settings):
    return import_file(project=project, file=file_of(rows), kind=kind, columns=columns or {}, answers={}, **settings)


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize("is_full", [True, False])
def test_every_row_counts_and_the_results_are_those_of_the_file(project, owner, client, kind, is_full):
    rows = table(kind, named=is_full, texts=is_full)
    for each in rows[::5]:
        each["WORKER"] = ""
    study, outcome = imported(project, rows, kind)
    assert (study.state, study.has_worker_ids, outcome["counted"]) == ("closed", is_full, len(rows))
    stored = stored_figures(study_results(study), kind)
    expected = json.loads(json.dumps(ANALYSES[kind](read_answers(file_of(rows), RECORDS[kind]).answers)))
    for each in (stored, expected):
        each.get("by_question", []).sort(key=lambda asked: (asked["item"], asked["question"]))
    assert differences(stored, expected) == []
    assert imported(project, rows[::-1], kind) == (study, {"repeated": len(rows)})
    score_dataset(study.dataset)
    client.force_login(owner)
    for path in (f"/studies/{study.pk}/", f"/studies/{study.pk}/workers/", f"/datasets/{study.dataset_id}/"):
        assert client.get(path).status_code == 200


@pytest.mark.parametrize("kind", RECORDS)
def test_an_import_claims_no_question_that_its_file_does_not_give(project, owner, client, api_for, kind):
    study, _ = imported(project, table(kind, size=10), kind)
    client.force_login(owner)
    shown = client.get(f"/studies/{study.pk}/pairs/").text + api_for(owner).get(f"/api/studies/{study.pk}/").text
    assert "easier" not in shown
    assert not {"question", "instructions", "debrief"} & set(setup_of(study)["settings"])


def test_a_wide_table_brings_its_texts_and_groups(project):
    rows = [
        {"id": n % 3, "source": f"Bed {n % 3}.", "rater": n, "age": "old" if n % 2 else "young", "x": 1 + n % 2, "y": 3}
        for n in range(12)
    ]
    study, outcome = imported(project, rows, columns={"group": "age"})
    assert (outcome["counted"], [each.name for each in study.systems.all()]) == (24, ["x", "y"])
    assert study.dataset.sentences.get(label="2").text == "Bed 2."
    groups = grouped_results(study)["answers"]["ratings"]["questions"]["rating"]["by_group"]
    assert {each["group"]: each["systems"]["x"]["mean"] for each in groups} == {"old": 2, "young": 1}


def test_a_worker_who_withdrew_stays_out(project):
    study, _ = imported(project, RATINGS)
    withdraw(study=study, worker=Worker.objects.get(external_id="ann"))
    assert imported(project, RATINGS)[0] == study
    assert study_results(study)["ratings"]["counts"]["answers"] == 1
    assert imported(project, RATINGS + "3,bo,ours,5\n")[1]["withdrawn"] == 2


def test_a_question_or_a_control_can_be_chosen(project):
    rows = "item,system_a,system_b,question,winner\n1,x,y,Safer?,a\n1,x,y,Clearer?,b\n"
    with pytest.raises(InputError, match="several questions"):
        imported(project, rows, "comparisons")
    study, outcome = imported(project, rows, "comparisons", question="Clearer?")
    assert (study_results(study)["ranking"]["systems"]["y"]["wins"], outcome["left_out"]) == (1, 1)
    study, _ = imported(project, "item,system,correct\n1,full,0\n1,short,1\n", "comprehension", control="Full")
    assert study_results(study)["comprehension"]["systems"]["short"]["difference"] == 1


@pytest.mark.parametrize(
    ("rows", "settings", "cause"),
    [
        (RATINGS + "3,bo,ours,good\n", {}, "row 5, column rating: good is not a number"),
        (RATINGS + f"3,bo,{'x' * 201},1\n", {}, "row 5, column system is too long"),
        ("item,system,rating,simulated\n1,x,4,true\n", {}, "row 2 is simulated"),
        ("item,system,rating,scale_ends\n1,x,7,1 to 5\n", {}, "is not on its scale"),
        ("item,worker,system,rating,group\n1,a,x,4,old\n2,a,x,4,young\n", {}, "has both old and young"),
        (RATINGS, {"control": "ours"}, "only to the kind comprehension"),
        (RATINGS, {"kind": "gain"}, "set kind to ratings"),
        (RATINGS, {"kind": "votes"}, "votes is not a kind"),
    ],
)
def test_a_bad_table_names_its_cause_and_imports_nothing(project, rows, settings, cause):
    with pytest.raises(InputError, match=cause):
        imported(project, rows, **settings)
    assert not Dataset.objects.exists()


def test_an_interrupted_import_leaves_nothing_and_can_be_repeated(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(answer_studies, "_participations", interrupt)
        imported(project, RATINGS)
    assert not (Study.objects.exists() or Dataset.objects.exists() or Worker.objects.exists())
    assert imported(project, RATINGS)[1]["counted"] == 3


def test_the_kind_is_guessed_and_judgements_of_gain_stay_such():
    assert [guessed_kind(file_of(table(kind))) for kind in RECORDS] == list(RECORDS)
    unmapped = "worker,system,sentence,answer\nw,x,1,2\n"
    assert {guessed_kind(file_of(each)) for each in (TABLE, batch(row("3A", "A1", "first")), unmapped, "")} == {"gain"}


def test_the_api_previews_and_imports_with_lists_of_columns(project, owner, api_for):
    def post(path):
        file = upload("article,part,model,q1,q2\n1,1,x,4,5\n1,2,x,3,\n")
        columns = json.dumps({"item": ["article", "part"], "rating": "q*", "worker": ""})
        body = {"file": file, "kind": "ratings", "columns": columns}
        return api_for(owner).post(f"/api/projects/{project.pk}/judgements/{path}", body, format="multipart").json()

    assert post("preview/")["counts"] == {"answers": 3, "unanswered": 1, "items": 2, "workers": 0, "systems": ["x"]}
    outcome = post("")
    assert (outcome["study"], outcome["counted"], outcome["left_out"]) == (Study.objects.get().pk, 3, 1)


def test_two_commands_at_once_make_one_study_and_the_page_corrects_a_guess(laymaker, new_page):
    command = ("judgements", "import", laymaker.file("c.csv", as_csv(table("comparisons"))), "--kind", "comparisons")
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda _: laymaker.json(*command, "--word", "safer"), range(2)))
    assert sorted((each["study"], each["repeated"]) for each in outcomes) == [(1, 0), (1, 150)]
    laymaker.file("quiz.csv", as_csv(table("comprehension")).replace("ITEM", "Leaflet"))
    with laymaker.serving() as address:
        laymaker.sign_in(page := new_page())
        page.goto(f"{address}/projects/1/")
        page.get_by_text("Import an old study").click()
        page.get_by_label("Judgements collected elsewhere").set_input_files(laymaker.folder / "quiz.csv")
        press(page, "Map its columns")
        page.get_by_label("What the file holds").select_option("comprehension")
        press(page, "Read it as this")
        expect(page.get_by_role("alert")).to_contain_text("the column ITEM is missing")
        page.get_by_label("Leaflet").select_option("item")
        press(page, "Check again")
        expect(page.get_by_text("150 answers about 6 items, from 6 workers.")).to_be_visible()
        inspect(page, "import-answers")
        press(page, "Import")
        expect(page.get_by_text("Answers: 150 counted.")).to_be_visible()
        inspect(page, "imported-answers")
