import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.crowds.evidence import study_workers
from annotations.crowds.imports.actions import ANSWERS_PER_TRANSACTION, import_judgements
from annotations.crowds.imports.files import read_time
from annotations.crowds.imports.old_studies import import_study
from annotations.crowds.mturk.website import batch_archive
from annotations.judging.admission import enrol_worker
from annotations.judging.answers import CHOICES, hit_response
from annotations.judging.withdrawal import withdraw
from annotations.models import Dataset, Judgement, Route, Study, Worker
from annotations.results.analysis import analyse_study
from annotations.results.pairs import export_judgements
from annotations.results.queries import study_results
from simplifier.errors import InputError
from tests.support import paid
from tests.support.crowd import choose, expected_verdict, shown_texts
from tests.support.imports import TABLE, batch, read, row
from tests.support.samples import AWKWARD, as_csv, sample_rows
from tests.support.studies import ONE_PAIR, judge_all

pytestmark = pytest.mark.in_project


def verdicts(make, study):
    return [each["verdict"] for each in make.export(study)]


def test_the_batch_files_go_out_and_their_results_come_back(make):
    study = make.study([*sample_rows(2), sample_rows()[0] | {"ID": "x", "ORIGINAL": f"=1+1\n{AWKWARD}"}], judges=2)
    judge_all(study, "volunteer")
    archive = zipfile.ZipFile(io.BytesIO(batch_archive(study)))
    assert archive.namelist() == ["layout.html", "input-1-assignments.csv"]
    layout, inputs = (archive.read(name).decode("ascii") for name in archive.namelist())

    rows = []
    for number, cells in enumerate(csv.DictReader(io.StringIO(inputs))):
        assert not any(cell.startswith("=") or "<" in cell for cell in cells.values())
        texts = shown_texts(layout.replace("${text_a}", cells["text_a"]).replace("${text_b}", cells["text_b"]))
        answer = {"Answer.choice": choose("A1", *texts[:: -1 if number % 2 else 1]), "Answer.swapped": number % 2}
        rows.append(
            {"AssignmentId": f"3A{number}", "WorkerId": "A1"} | {f"Input.{k}": v for k, v in cells.items()} | answer
        )
    assert import_judgements(study=study, file=read(batch(*rows)))["counted"] == study.pair_count

    export = make.export(study)
    assert all(j["verdict"] == expected_verdict("A1", j["original"], j["candidate"]) for j in export if j["verified"])
    assert import_judgements(study=study, file=read(batch(*rows)))["repeated"] == study.pair_count
    assert make.export(study) == export


def test_an_old_batch_is_mapped_and_keeps_workers_apart(make):
    study = make.study(ONE_PAIR)
    text = batch(
        row("3A", "A1", "Second"),
        row("3A", "A2", "second", ("Swelling.", "Edema.")),
        row("3B", "A1", "First"),
        row("3C", "A3", "First", AssignmentStatus="Rejected"),
    )
    assert read(text.replace("Assignment", "Assignment "), answers={"first": "a", "second": "b"}).records[3].rejected
    with pytest.raises(InputError, match=r"row 2, column Answer.easier: say what “Second” means"):
        read(text)
    outcome = import_judgements(study=study, file=read(text, answers={"first": "a", "Second": "b"}))
    assert (outcome["counted"], outcome["unusable"], outcome["left_out"]) == (2, 1, 1)
    assert verdicts(make, study) == ["S", "F"]
    assert make.export(study)[0]["judged_at"] == "2020-02-22T13:50:29+00:00"


@pytest.mark.parametrize(
    "answer",
    [
        {"Answer.pick.a": "false", "Answer.pick.b": "true"},
        {"Answer.taskAnswers": json.dumps([{"pick": {"a": False, "b": True}}])},
    ],
)
def test_a_crowd_forms_answers_become_one_column(make, answer):
    study = make.study(ONE_PAIR)
    import_judgements(study=study, file=read(batch(row("3A", "A1", "") | answer), {"answer": "answer.pick"}))
    assert verdicts(make, study) == ["S"]


def test_a_batch_that_the_api_already_fetched_adds_nothing(make, mturk):
    study = make.study(ONE_PAIR)
    paid.sync(posted := paid.start(study, "mturk"))
    assignment = mturk.submit(*mturk.hits, "A1", {"choice": "same", "swapped": "0"})
    paid.sync(posted)
    assert import_judgements(study=study, file=read(batch(row(assignment, "A1", "same"))))["repeated"] == 1


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "Pilot, March\n\n" + TABLE.lower().replace("edema", "Edema").replace("swel", "Swel").replace(",", ";"),
        TABLE.encode("utf-16"),
        "Participant ID,Text A,Text B,Choice\nw1,Swelling.,Edema.,A is easier\nw2,Swelling.,Edema.,b\n",
        "WORKER,ORIGINAL,CANDIDATE,SIDE,CHOICE\nw1,Edema.,Swelling.,B,a\nw2,Edema.,Swelling.,A,a\n",
        "SYSTEM,SENTENCE,WORKER,VERDICT\nOUT,1,w1,S\nout,1,w2,F\nout,2,,U\n",
    ],
)
def test_a_plain_table_in_any_usual_form_gives_the_same_judgements(make, text):
    study = make.study(ONE_PAIR)
    for _ in range(2):
        import_judgements(study=study, file=read(text))
    assert verdicts(make, study) == ["S", "F"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE + "w3,Edema.,Puffy.,S\n", "row 4: the study has no such pair"),
        (TABLE + "w1,Edema.,Swelling.,F\n", "row 4: an earlier row has another answer"),
        (TABLE + ",Edema.,Swelling.,F\n", "row 4, column WORKER: it is blank"),
        (TABLE + "w3,Edema.,Swelling.,a\n", "row 4, column VERDICT: say what “a” means"),
        ("WORKER,ORIGINAL,VERDICT\nw1,Edema.,S\n", "say which columns name the pair"),
        ("WORKER,ORIGINAL,CANDIDATE,VERDICT,SIMULATED\nw1,Edema.,Swelling.,S,true\n", "row 2 is simulated"),
    ],
)
def test_a_bad_file_names_its_cause_and_stores_nothing(make, text, cause):
    study = make.study(ONE_PAIR)
    with pytest.raises(InputError, match=cause):
        import_judgements(study=study, file=read(text))
    assert not Judgement.objects.exists()


def test_routes_mix_up_to_the_number_of_seats_and_an_export_comes_back_as_the_same_workers(make):
    study = make.study(ONE_PAIR, judges=2)
    judge_all(study, "volunteer")
    outcome = import_judgements(study=study, file=read(TABLE + "w3,Other.,Pair.,S\n"), skip_unmatched=True)
    assert (outcome["counted"], outcome["surplus"], outcome["unmatched"]) == (1, 1, 1)

    export = b"".join(export_judgements(study, "csv", with_ids=True))
    import_judgements(study=study, file=read(export))
    assert Judgement.objects.count() == 3
    twin = make.study(ONE_PAIR, judges=2)
    import_judgements(study=twin, file=read(export))
    assert make.export(twin) == make.export(study)


def test_a_worker_who_withdrew_cannot_be_imported_again(make):
    study = make.study(ONE_PAIR)
    import_judgements(study=study, file=read(TABLE))
    withdraw(study=study, worker=Worker.objects.get(external_id="w1"))
    for target in (study, make.study(ONE_PAIR)):
        assert import_judgements(study=target, file=read(TABLE))["withdrawn"] == 1
        assert verdicts(make, target) == ["F"]
    assert not Worker.objects.filter(external_id="w1").exists()


def test_an_old_study_is_rebuilt_once_and_never_opens_to_workers(project, client):
    text = "WORKER,SYSTEM,ORIGINAL,CANDIDATE,VERDICT\n" + "".join(
        f"{worker},{system},{original},{candidate},{verdict}\n"
        for system, original, candidate, votes in (
            ("x", "A.", "B.", "SS"),
            ("x", "C.", "D.", "SE"),
            ("y", "A.", "E.", "FF"),
        )
        for worker, verdict in zip("uv", votes, strict=True)
    )
    study, outcome = import_study(project=project, file=read(text))
    gains = {name: each["sg"] for name, each in study_results(study)["systems"].items()}
    assert (outcome["counted"], study.state, gains) == (6, "closed", {"x": 0.75, "y": -0.5})
    assert import_study(project=project, file=read(text))[0] == Study.objects.get()
    assert client.get(study.judge_path).status_code == 404

    with pytest.raises(InputError, match="earlier row"):
        import_study(project=project, file=read(text + "u,x,A.,B.,F\n"))
    assert Dataset.objects.count() == 1


def test_a_real_results_file(laymaker, shared_data):
    path = next((shared_data / "mturk-batches").glob("*.csv"))
    values = laymaker.json("judgements", "import", path, "--preview")["answers"]
    mapping = [part for value in values for part in ("--answer", f"{value}=same")]
    named = ["--column", "original=Input.text1", "--column", "candidate=Input.text2"]
    first, second = (laymaker.json("judgements", "import", path, *mapping, *columns) for columns in ([], named))
    assert (first["counted"] + first["left_out"], first["study"]) == (60, second["study"])
    assert len(laymaker.lines("study", "export", first["study"])) == first["counted"] == second["repeated"] > 50


@pytest.mark.parametrize(
    ("cell", "hour"), [("Sun May 17 09:38:08 PDT 2020", 16), ("2018-04-07 17:27:37 UTC", 17), ("01/02/2020 9:38", None)]
)
def test_times_are_read_only_where_they_are_certain(cell, hour):
    assert ((moment := read_time(cell)) and moment.utctimetuple().tm_hour) == hour


@given(st.dictionaries(st.sampled_from(["choice", "swapped", "check_wanted", "rating_a", "problem"]), st.text()))
def test_whatever_a_hit_sends_is_read_without_an_error(fields):
    response = hit_response(fields)
    assert response.choice in ("", *CHOICES)
    assert response.report.isprintable()


def test_an_old_studys_unchanged_sentences_count_in_its_gain(project):
    text = "WORKER,ORIGINAL,CANDIDATE,VERDICT\nw,A.,B.,S\n,C.,,U\n,D.,D.,U\nw,E.,E .,E\n"
    study, _ = import_study(project=project, file=read(text))
    assert study_results(study)["systems"]["imported"]["sg"] == 0.25


def test_a_column_that_names_the_original_must_name_one_of_the_texts():
    text = "WORKER,TEXT_A,TEXT_B,ORIGINAL,CHOICE\nw,X.,Y.,X .,a\nv,X.,Y.,B,a\n"
    assert [each.original_first for each in read(text).records] == [True, False]
    with pytest.raises(InputError, match="row 4, column ORIGINAL: it is neither"):
        read(text + "u,X.,Y.,Z.,a\n")


def test_a_wrong_mapping_is_corrected_only_on_request_and_a_later_rejection_is_heeded(make):
    study, text = make.study(ONE_PAIR), batch(row("3A", "A1", "1"))
    import_judgements(study=study, file=read(text, answers={"1": "a"}))
    with pytest.raises(InputError, match="row 2 was imported before with another answer"):
        import_judgements(study=study, file=read(text, answers={"1": "b"}))
    assert import_judgements(study=study, file=read(text, answers={"1": "b"}), correct=True)["corrected"] == 1
    assert verdicts(make, study) == ["S"]
    import_judgements(study=study, file=read(text.replace("Submitted", "Rejected"), answers={"1": "b"}))
    assert verdicts(make, study) == []


def test_a_simulated_worker_far_down_a_file_keeps_all_of_it_out(make):
    study = make.study(ONE_PAIR)
    robot = enrol_worker(study=make.study(ONE_PAIR, simulated=True), route=Route.SIMULATED, external_id="r")
    rows = "".join(f"{name},Edema.,Swelling.,S\n" for name in (*range(ANSWERS_PER_TRANSACTION), robot.pseudonym))
    with pytest.raises(InputError, match="can't mix"):
        import_judgements(study=study, file=read(TABLE + rows))
    assert not Judgement.objects.exists()
    assert list(Worker.objects.all()) == [robot]


def test_a_row_that_stands_twice_is_corrected_once(make):
    study, text = make.study(ONE_PAIR), batch(row("3A", "A1", "1"), row("3A", "A1", "1"))
    import_judgements(study=study, file=read(text, answers={"1": "a"}))
    assert import_judgements(study=study, file=read(text, answers={"1": "b"}), correct=True)["corrected"] == 1
    assert Judgement.objects.get(superseded=False).choice == "b"


def test_an_import_without_sides_claims_no_side_no_bias_and_no_habit(make):
    table = sample_rows(30)
    study = make.study(table, systems=["REFERENCE"])
    votes = [
        {"SYSTEM": "REFERENCE", "SENTENCE": each["ID"], "WORKER": f"w{n}", "VERDICT": "S"}
        for each in table
        for n in range(3)
    ]
    import_judgements(study=study, file=read(as_csv(votes)))
    assert {(each["side"], each["choice"], each["verdict"]) for each in make.export(study)} == {(None, None, "S")}
    assert [each["flags"] for each in study_workers(study)] == [[]] * 3

    for name in "xy":
        paid.Participant(f"{study.judge_path}?worker={name}", style=lambda texts: "same").agree().judge()
    assert analyse_study(study).results["reliability"]["side_bias"] == 0
    for format in ("csv", "gain"):
        again = make.study(table, systems=["REFERENCE"])
        import_judgements(study=again, file=read(b"".join(export_judgements(study, format))))
        assert sum(each["side"] is None for each in make.export(again)) == 90


SIDED = batch(row("3A", "A1", "First"), row("3B", "A2", "Second"), row("3C", "A3", "Second"))


def test_a_new_study_asks_which_column_is_the_original_only_if_the_gain_rests_on_it(project):
    by_side = {"first": "a", "second": "b"}
    with pytest.raises(InputError, match=r"Give Input\.text1 or Input\.text2 the role original"):
        import_study(project=project, file=read(SIDED, answers=by_side))
    with pytest.raises(InputError, match=r"Input\.text1 has two roles, original and candidate"):
        read(SIDED, {"original": "Input.text1", "candidate": "Input.text1"}, by_side)
    for columns, gain in (({"original": "Input.text1"}, 1 / 3), ({"candidate": "Input.text1"}, -1 / 3)):
        study, _ = import_study(project=project, file=read(SIDED, columns, by_side))
        assert study_results(study)["systems"]["imported"]["sg"] == pytest.approx(gain)


def test_the_same_answers_under_other_labels_are_the_same_study(project):
    spellings = (
        ({"original": "Input.text1"}, {"first": "a", "second": "b"}),
        ({"original": "Input.text1", "text_a": "Input.text1"}, {"first": "original", "second": "b"}),
        ({}, {"first": "original", "second": "rewrite"}),
    )
    assert len({import_study(project=project, file=read(SIDED, *each))[0] for each in spellings}) == 1


def test_one_file_imported_twice_at_once_makes_one_study(laymaker):
    rows = [f"w{n % 7},Bed {n // 7} has edema.,Bed {n // 7} is swollen.,S\n" for n in range(2100)]
    path = laymaker.file("answers.csv", "".join(["WORKER,ORIGINAL,CANDIDATE,VERDICT\n", *rows]))
    laymaker.run("project", "list")
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda _: laymaker.json("judgements", "import", path), range(2)))
    assert sorted((each["study"], each["project"], each["repeated"]) for each in outcomes) == [(1, 1, 0), (1, 1, 2100)]
