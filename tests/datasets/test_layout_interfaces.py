"""The page, the API and the commands read a dataset's files alike, and say what they had to guess."""

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.datasets.actions.scores import upload_scores
from annotations.files.text import InputFile
from annotations.models import Dataset, Study, Upload, UploadedScore
from annotations.studies import actions
from laymaker_eval.cli import laymaker
from simplifier.errors import InputError
from tests.support.corpora import write_folder, zipped
from tests.support.layouts import FREE, ORIGINALS, REWRITES, as_lines, workbook
from tests.support.samples import as_csv
from tests.support.studies import judge_all

WARDS = ["Renal", "Chest", "Skin", "Blood"]
ASIDES = ["Ask the ward first.", "Seen twice this month.", "Do not share it.", "Call back on Monday."]
ROWS = [
    {"Sentence ID": f"s{n}", "Text of letter": original, "Ward": WARDS[n], "Ours": REWRITES[n]}
    for n, original in enumerate(ORIGINALS)
]
UNSURE = as_csv([row | {"Aside": aside} for row, aside in zip(ROWS, ASIDES, strict=True)]).encode()
LINES = {"t.orig": as_lines(ORIGINALS), "t.simp.0": as_lines(FREE), "ours.txt": as_lines(REWRITES)}
MAC = "ORIGINAL\rGive 50 µg at the café.\r".encode("mac-roman")


def uploads(files):
    return [SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]


def systems_of(dataset):
    return dict(dataset.systems.values_list("name", "kind"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run a command that needs no database, in a folder with these files."""
    monkeypatch.chdir(tmp_path)

    def run(files, line):
        write_folder(tmp_path, files)
        return CliRunner().invoke(laymaker, line.split(), catch_exceptions=False)

    return run


@pytest.fixture
def page(client, owner):
    client.force_login(owner)
    return client


@pytest.mark.in_project
def test_a_column_in_doubt_is_asked_about_and_stops_the_api_and_the_command(project, page, api_for, owner, command):
    cause = "the column Aside does not clearly read like rewrites"
    with pytest.raises(InputError, match=cause):
        command({"t.csv": UNSURE.decode()}, "score t.csv")
    done = command({}, "score t.csv --column aside=note --format json")
    assert "read as id: Sentence ID; original: Text of letter; system: Ours; note: Ward, Aside." in done.stderr

    api, path = api_for(owner), f"/api/projects/{project.pk}/datasets/"
    assert cause in api.post(path, {"file": uploads({"t.csv": UNSURE})}).json()["detail"]
    made = api.post(path, {"file": uploads({"t.csv": UNSURE}), "columns": '{"5": "note"}'}).json()
    assert made["remarks"] == done.stderr.splitlines()

    preview = page.post(f"/projects/{project.pk}/upload/", {"file": uploads({"t.csv": UNSURE})}).url
    assert "This column does not clearly read like rewrites" in page.get(preview).text
    assert cause in page.post(preview, {"name": "t", "language": "en"}).text
    page.post(preview, {"name": "t", "language": "en", "role-4": "note"})
    assert [systems_of(each) for each in Dataset.objects.all()] == [{"Ours": "uploaded"}] * 2


@pytest.mark.in_project
def test_files_side_by_side_are_one_dataset(project, page, api_for, owner, command):
    for line in (
        "--orig t.orig --refs t.simp.0 t.simp.1 --system=ours.txt",
        "--system ours.txt --refs t.simp.0 --orig t.orig",
    ):
        assert "system: ours." in command(LINES | {"t.simp.1": as_lines(ORIGINALS)}, f"score {line}").stderr
    with pytest.raises(InputError, match=r"short has 1 line, but t\.orig has 4"):
        command({"short": "One."}, "score --orig t.orig --system ours.txt short")
    api_for(owner).post(f"/api/projects/{project.pk}/datasets/", {"file": uploads(LINES)})
    page.post(
        page.post(f"/projects/{project.pk}/upload/", {"file": uploads(LINES)}).url, {"name": "t", "language": "en"}
    )
    assert [systems_of(each) for each in Dataset.objects.all()] == [{"t.simp.0": "reference", "ours": "uploaded"}] * 2


def test_a_folder_for_each_system_is_scored_without_references(command):
    files = {
        f"{folder}/{n}.txt": f"{text}\nSigned."
        for folder, texts in (("in", ORIGINALS), ("b", FREE))
        for n, text in enumerate(texts)
    }
    done = command(files, "score --orig in --system b --format csv")
    assert "4 rows" in done.stderr
    assert "Flesch" in done.stdout and "SARI" not in done.stdout
    assert "1 row," in command({}, "score --orig in/0.txt --system b/0.txt --whole").stderr


@pytest.mark.in_project
def test_the_encoding_and_the_sheet_can_be_chosen(project, page, api_for, owner, command, tmp_path):
    (tmp_path / "t.csv").write_bytes(MAC)
    assert "t.csv is not in UTF-8, and was read as" in command({}, "dataset preview t.csv").stderr
    assert "50 µg at the café" in command({}, "dataset preview t.csv --encoding mac_roman").stdout
    api, path = api_for(owner), f"/api/projects/{project.pk}/datasets/"
    assert "is not in UTF-8" in api.post(path, {"file": uploads({"t.csv": MAC})}).json()["remarks"][0]
    chosen = api.post(path, {"file": uploads({"t.csv": MAC}), "encoding": "cp850"}).json()
    assert Dataset.objects.get(pk=chosen["id"]).sentences.get().text == MAC.decode("cp850").split("\r")[1]

    book = workbook([["ORIGINAL"], ["First."]], [["ORIGINAL"], ["Second."]])
    for files, question, choice, text in (
        ({"t.csv": MAC}, "is not in UTF-8", "encoding=mac-roman", "Give 50 µg at the café."),
        ({"t.xlsx": book}, '<option value="Sheet2">', "sheet=Sheet2", "Second."),
    ):
        preview = page.post(f"/projects/{project.pk}/upload/", {"file": uploads(files)}).url
        assert question in page.get(preview).text
        page.post(f"{preview}?{choice}", {"name": choice, "language": "en"})
        assert Dataset.objects.get(name=choice).sentences.get().text == text


NEW = [row | {"Late": text} for row, text in zip(ROWS, FREE, strict=True)]
MORE_OUTPUTS = {
    "the table again": {"t.csv": as_csv([{"Patient": "Ann Example"} | row for row in NEW[::-1]])},
    "other headers": {"t.csv": as_csv([{"Late": row["Late"], "x": row["Text of letter"]} for row in NEW])},
    "only IDs": {"t.csv": as_csv([{"id": row["Sentence ID"], "Late": row["Late"]} for row in NEW[::-1]])},
    "only lines": {"Late.txt": as_lines(FREE)},
    "documents": {"Late.zip": zipped({f"s{n}.txt": text for n, text in enumerate(FREE)})},
}


@pytest.mark.parametrize("form", MORE_OUTPUTS)
@pytest.mark.in_project
def test_adding_a_system_knows_the_datasets_columns_and_has_the_preview(form, make, page, api_for, owner):
    first, second = (make.study(ROWS, judges=1) for _ in range(2))
    for study in (first, second):
        judge_all(study, "reader")
        actions.close_study(study)
    preview = page.post(f"/studies/{first.pk}/add-system/", {"file": uploads(MORE_OUTPUTS[form])}).url
    assert "Make the draft" in page.get(preview).text
    assert list(systems_of(first.dataset)) == ["Ours"]
    page.post(preview)
    api_for(owner).post(f"/api/studies/{second.pk}/add-system/", {"file": uploads(MORE_OUTPUTS[form])})

    drafts = Study.objects.filter(state="draft")
    assert [[each.name for each in draft.systems.all()] for draft in drafts] == [["Ours", "Late"]] * 2
    for draft in drafts:
        outputs = draft.systems.get(name="Late").outputs.order_by("sentence__position")
        assert list(outputs.values_list("text", flat=True)) == FREE
    assert not Upload.objects.exists()


@pytest.mark.in_project
def test_scores_follow_a_column_of_ids_that_the_dataset_keeps_as_a_note(make):
    study = make.study(
        [{"Sentence ID (note)": 4 - n, "ORIGINAL": text, "Ours": REWRITES[n]} for n, text in enumerate(ORIGINALS)]
    )

    def upload(key):
        upload_scores(study, InputFile("s.csv", f"SYSTEM,{key},judge\nOurs,1,0.5".encode()))
        return UploadedScore.objects.get().values

    assert upload("sentence id") == [None, None, None, 0.5]
    assert upload("SENTENCE") == [0.5, None, None, None]
    with pytest.raises(InputError, match="could hold row numbers, or the dataset's Sentence ID"):
        upload("ID")
