"""The results of stored ranking, rating and comprehension studies, and of a study's own questions."""

import io
import json
import re
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.db.models import F
from django.test import Client

from annotations.datasets.actions.scores import score_dataset
from annotations.files.text import InputFile
from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.judging.withdrawal import withdraw
from annotations.models import Study, Worker
from annotations.reports.publishing import share_report, study_files
from annotations.results.cli.analyse import analyse
from annotations.results.designs.results import answered_sections
from annotations.results.gain_files import read_gains
from annotations.results.pairs import export_formats, export_judgements
from annotations.results.queries import study_results
from annotations.results.sheets import result_sheets
from annotations.studies import actions
from annotations.studies.questions import NOT_SAID
from laymaker_eval import cli
from simplifier.errors import InputError
from tests.support.designs import EVERY_KIND, SYSTEMS, document_rows, open_design, read_all, reply
from tests.support.results import open_draft
from tests.support.studies import join

pytestmark = pytest.mark.in_project

SETTINGS = {
    "ranking": {"questions": EVERY_KIND},
    "rating": {"questions": EVERY_KIND[:4]},
    "comprehension": {"no_text": True, "closed_book": True},
    "gain": {"questions": EVERY_KIND},
}


def varied(assignment, field):
    if field.question["kind"] == "text":
        return "A private remark"
    return str((assignment.pk * 7 // 3 + field.index) % (len(field.options) or 100))


def answered(make, owner, design, **settings):
    study = open_design(make, owner, design, document_rows(3), judges=2, **SETTINGS[design] | settings)
    read_all(study, *(f"reader {n}" for n in range(10 if design == "comprehension" else 2)), fill=varied)
    return study


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.mark.parametrize("design", SETTINGS)
def test_closing_stores_the_results_that_the_page_and_the_api_showed(make, owner, project, api_for, design):
    study = answered(make, owner, design)
    running = study_results(study)
    assert running["judgements"]["counted"] == running["judgements"]["needed"] > 0

    actions.close_study(study)

    closed = api_for(owner).get(f"/api/studies/{study.pk}/results/").json()
    changing = dict.fromkeys(("state", "snapshot", "snapshot_at"))
    assert closed["snapshot"] == 1
    assert json.dumps(closed | changing) == json.dumps(running | changing)
    page = signed_in(owner).get(f"/studies/{study.pk}/").text
    assert ('id="table-accuracy"' if design == "comprehension" else "Mean rating: trust") in page


def as_json(value):
    return json.loads(json.dumps(value))


def analysed(tmp_path, family, data, *options):
    """Return what `laymaker analyse` makes of a file."""
    path = tmp_path / ("archive.zip" if data.startswith(b"PK") else "answers.csv")
    path.write_bytes(data)
    result = CliRunner().invoke(analyse, [family, str(path), "--format", "json", *options], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize("design", SETTINGS)
def test_every_tab_file_and_reply_is_served_before_and_after_the_answers(make, owner, project, api_for, design):
    client, api = signed_in(owner), api_for(owner)
    unanswered = open_design(make, owner, design, **SETTINGS[design])
    for study in (unanswered, answered(make, owner, design)):
        for tab in ("", "analysis/", "pairs/?system=plain&search=pills", "groups/", "publish/"):
            assert client.get(f"/studies/{study.pk}/{tab}").status_code == 200, tab
        for path in ("results", "analysis", "pairs", "groups", "files/report.html", "files/archive.zip"):
            assert api.get(f"/api/studies/{study.pk}/{path}{'' if '.' in path else '/'}").status_code == 200, path
    rows = [json.loads(line) for line in export_judgements(study, "jsonl", with_ids=True)]
    assert len(rows) == study_results(study)["judgements"]["counted"]
    assert all(row["worker_id"].startswith("reader") and (row["answers"] or row["correct"]) for row in rows)
    draft = make.draft(document_rows(2), design=design)
    assert client.get(f"/studies/{draft.pk}/pairs/?system=plain").status_code == 200


@pytest.mark.parametrize(
    ("design", "family", "part"),
    [("ranking", "comparisons", "ranking"), ("rating", "ratings", "ratings"), ("comprehension",) * 3],
)
def test_the_long_table_and_the_archive_give_the_same_figures_again(
    make, owner, project, tmp_path, design, family, part
):
    study = answered(make, owner, design)
    figures = as_json(study_results(study)[part])
    options = ("--question", study.question, "--word", "easier") if design == "ranking" else ()
    assert analysed(tmp_path, family, b"".join(export_judgements(study, family)), *options) == figures

    archive = study_files(study, ["archive.zip"])["archive.zip"]
    files = zipfile.ZipFile(io.BytesIO(archive))
    again = analysed(tmp_path, family, archive)
    assert again == json.loads(files.read("results.json"))[part]
    assert again | {"by_question": None} == figures | {"by_question": None}
    everything = "".join(files.read(name).decode() for name in files.namelist())
    assert not any(name in everything for name in Worker.objects.values_list("pseudonym", flat=True))
    assert "reader 1" not in everything and "private remark" not in everything


def test_identical_outputs_tie_in_proportion_to_the_share_judged(make, owner, project):
    rows = [row | {"brief": row["plain"]} for row in document_rows(4)]
    study = open_design(make, owner, "ranking", rows, judges=4)
    for number in range(1, 5):
        read_all(study, f"reader {number}")
        assert study_results(study)["ranking"]["matrix"]["plain"]["brief"]["ties"] == 4 * number


def test_keys_stay_secret_until_the_study_is_closed_and_never_reach_the_public_link(make, owner, project, api_for):
    study = answered(make, owner, "comprehension")
    share_report(study)

    def all_that_a_viewer_gets():
        pages = [signed_in(owner).get(f"/studies/{study.pk}/{tab}").text for tab in ("", "pairs/", "analysis/")]
        exported = [b"".join(export_judgements(study, each)).decode() for each in export_formats(study)]
        return "".join([*pages, *exported, api_for(owner).get(f"/api/studies/{study.pk}/pairs/").text])

    assert "After meals" not in all_that_a_viewer_gets()
    actions.close_study(study)
    study.refresh_from_db()
    assert "Right: After meals" in all_that_a_viewer_gets()
    public = Client().get(study.report_path).text
    assert "closed-book" in public and "pills" not in public and "After meals" not in public


@pytest.mark.parametrize("design", ["rating", "gain"])
def test_free_text_is_in_the_report_but_not_behind_its_public_link(make, owner, project, design):
    study = answered(make, owner, design)
    share_report(study)
    assert b"A private remark" in study_files(study, ["report.html"])["report.html"]
    assert "private remark" not in Client().get(study.report_path).text


def test_a_withdrawal_from_a_closed_study_makes_a_snapshot_without_those_answers(make, owner, project):
    study = answered(make, owner, "rating")
    actions.close_study(study)
    study.refresh_from_db()
    before = study_results(study)["ratings"]["counts"]["answers"]
    withdraw(study=study, worker=Worker.objects.get(external_id="reader 0"))
    after = study_results(study)
    assert (after["snapshot"], after["ratings"]["counts"]["answers"]) == (2, before / 2)


@pytest.mark.parametrize("design", ["gain", "rating"])
def test_the_questionnaire_splits_the_results_and_pools_small_groups(make, owner, project, api_for, design):
    study = open_design(make, owner, design, document_rows(1), judges=4, questionnaire=["age"])
    for number, band in enumerate("0004"):
        name = f"reader {number}"
        give_consent(study=study, worker_id=name, secret=name)
        study.participations.filter(worker__external_id=name).update(profile={"age band": int(band)})
        read_all(study, name)
    found = api_for(owner).get(f"/api/studies/{study.pk}/groups/", {"by": "age band"}).json()
    groups = found["groups"] or found["answers"]["ratings"]["questions"]["fluency"]["by_group"]
    assert [(each["group"], each["workers"]) for each in groups] == [("18–29", 3), ("Other", 1)]
    report = study_files(study, ["report.html"])["report.html"].decode()
    assert "18–29" in report and "75+" not in report


@pytest.mark.parametrize(
    ("design", "word"), [("gain", "more faithful"), ("best", ""), ("head-to-head", "more faithful"), ("ranking", "")]
)
def test_nothing_says_easier_of_another_question(make, owner, project, design, word):
    rows = document_rows(8, SYSTEMS[:2])
    study = open_design(make, owner, design, rows, judges=3, question="Which is more faithful?", comparative=word)
    for name in "abc":
        assignment = join(study, name)
        while assignment:
            assignment = reply(study, name, assignment, choice="b" if assignment.original_at_a else "a")
    score_dataset(study.dataset)
    files = study_files(study, ["report.html", "archive.zip", *(["verdicts.svg"] if design == "gain" else [])])
    archive = zipfile.ZipFile(io.BytesIO(files["archive.zip"]))
    texts = [archive.read(name).decode() for name in archive.namelist()]
    texts += [data.decode() for name, data in files.items() if name != "archive.zip"]
    texts += [signed_in(owner).get(f"/studies/{study.pk}/{tab}").text for tab in ("", "pairs/", "analysis/")]
    if design != "ranking":
        for data in (files["archive.zip"], b"".join(export_judgements(study, "gain"))):
            parts = read_gains(InputFile("file.csv", data)).parts()
            texts += [*parts.conclusions["findings"], *(each.note for each in result_sheets(parts).values())]
    assert not re.findall(r".{0,40}(?:easier|harder|understood).{0,40}", "".join(texts), re.I)
    assert f"was {word or 'preferred'}" in files["report.html"].decode() or design == "ranking"


def test_answers_about_each_text_count_for_its_system_on_whichever_side_it_stood(make, owner, project):
    def fill(assignment, field):
        a, b = assignment.texts
        if field.question["kind"] == "comparison":
            return "0" if "plain" in a else "1" if "plain" in b else "2"
        return "2" if "plain" in (a if field.letter == "A" else b) else "0"

    study = open_design(make, owner, "ranking", judges=2, questions=[EVERY_KIND[1], EVERY_KIND[4]])
    read_all(study, "ann", "bob", fill=fill)
    results = study_results(study)
    means = {name: each["mean"] for name, each in results["ratings"]["questions"]["clear"]["systems"].items()}
    assert means == {"plain": 1, "brief": -1, "wordy": -1}
    rates = {name: each["win_rate"] for name, each in results["comparisons"]["faithful"]["systems"].items()}
    assert rates == {"plain": 1, "brief": 0.25, "wordy": 0.25}


def test_a_closed_book_is_timed_until_it_is_put_away_and_skips_count_by_arm(make, owner, project):
    draft = make.draft(document_rows(1, ["plain"]), design="comprehension", judges=1, closed_book=True)
    unsaid = {"text": "What does it cost?", "options": ["Much", "Little"], "key": NOT_SAID}
    actions.set_text_questions(draft, {draft.dataset.sentences.get(): [unsaid]})
    open_draft(draft, owner)
    study = Study.objects.get(pk=draft.pk)
    skipped = join(study, "gives up")
    advance(study=study, secret="gives up", skip=skipped.key)
    read_all(study, "ann", "bob", fill=lambda page, field: "2" if "plain" in page.study_pair.candidate else "0")
    study.assignments.exclude(read_at=None).update(created_at=F("read_at") - timedelta(seconds=40))

    running = study_results(study)
    plain = running["comprehension"]["systems"]["plain"]
    assert (plain["accuracy"], plain["difference"], plain["seconds"]) == (1, 1, 40)
    assert plain["unanswerable"] == 0, "All right and all unanswerable would tell the key."
    assert [name for name, count in running["skipped"].items() if count] == [skipped.study_pair.showings.get().system]
    actions.close_study(study)
    assert study_results(study)["comprehension"]["systems"]["plain"]["unanswerable"] == 1


def test_a_simulated_study_is_marked_by_every_command_and_file(make, owner, project, tmp_path, monkeypatch):
    monkeypatch.setattr("annotations.core.startup.start_django", lambda: None)
    study = answered(make, owner, "rating")
    Study.objects.filter(pk=study.pk).update(simulated=True)
    study.refresh_from_db()
    for words in ("study results", "study analysis", "study pairs", "workers groups"):
        result = CliRunner().invoke(cli.laymaker, [*words.split(), str(study.pk)], catch_exceptions=False)
        assert result.exit_code == 0 and "simulated" in result.output.lower() and "plain" in result.output, words
    files = study_files(study, ["report.html", "methods.txt", "ratings.tex", "free-text.csv", "rating-2.svg"])
    assert all(b"simulated" in data.lower() for data in files.values())
    for data in (study_files(study, ["archive.zip"])["archive.zip"], b"".join(export_judgements(study, "ratings"))):
        assert analysed(tmp_path, "ratings", data)["simulated"]


def test_the_methods_count_only_the_questions_about_a_samples_texts(make, owner, project):
    study = answered(make, owner, "comprehension", sample=2)
    assert b"had 4 multiple-choice questions" in study_files(study, ["methods.txt"])["methods.txt"]


def test_a_table_or_a_command_that_does_not_fit_the_design_is_refused(make, owner, project):
    study = open_design(make, owner, "rating")
    with pytest.raises(InputError, match="jsonl, csv, ratings"):
        export_judgements(study, "gain")
    with pytest.raises(InputError, match="Give it to laymaker analyse"):
        read_gains(InputFile("archive.zip", study_files(study, ["archive.zip"])["archive.zip"]))


def test_an_arm_without_answers_has_an_empty_row_of_accuracy(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(1, ["plain"]), no_text=True)
    read_all(study, "ann")
    rows = answered_sections(study, study_results(study))[0].sheets[0].rows
    assert {name for name, *_ in rows} == {"original", "plain", "no text"}
    assert [cells for _, *cells in rows[1:]] == [[None, None, None, None, 0, None]] * 2


def test_a_reading_that_two_systems_share_counts_for_both_but_once_for_its_question(make, owner, project):
    rows = [row | {"brief": row["plain"]} for row in document_rows(1, ["plain"])]
    study = open_design(make, owner, "comprehension", rows, judges=2)
    read_all(study, *"abcd")
    results = study_results(study)["comprehension"]
    assert {name: each["n"] for name, each in results["systems"].items()} == {"original": 4, "plain": 4, "brief": 4}
    assert [(each["n"], each["flag"]) for each in results["by_question"]] == [(4, None)] * 2


def test_only_the_control_has_no_difference_in_the_table_of_accuracy(make, owner):
    rows = [row | {"twin": row["ORIGINAL"]} for row in document_rows(4, ["plain"])]
    read_all(study := open_design(make, owner, "comprehension", rows, judges=2), *"abcdef")
    [accuracy] = [each for each in answered_sections(study, study_results(study))[0].sheets if each.key == "accuracy"]
    differences = {name: difference for name, _, _, difference, *_ in accuracy.rows}
    assert (differences["original"], differences["twin"]) == (None, 0)
