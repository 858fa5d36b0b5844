"""The three jobs in Chromium, by keyboard alone, with two reviewers and an adjudicator; and the commands."""

import csv
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.support.browser import inspect, keys, press
from tests.support.installation import installation, wait_for
from tests.support.samples import AWKWARD, as_csv

TABLET = {"width": 820, "height": 1100}
ROWS = [
    {"ORIGINAL": "No edema of the left ankle.", "NTS": "No swelling of the right ankle.", "items": ""},
    {"ORIGINAL": AWKWARD + " for pyrexia.", "NTS": AWKWARD + " for fever.", "items": AWKWARD + " for fever ."},
    {"ORIGINAL": "She had two infarcts.", "NTS": "She had two infarcts.", "items": "She had two heart attack."},
]
NOTES = [
    {"ID": "first", "TEXT": "Pt has edema from MS and RA. Plan"},
    {"ID": "second", "TEXT": "She has dyspnea. She walks daily."},
]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("review")) as laymaker, laymaker.serving() as laymaker.address:
        yield laymaker


@pytest.fixture
def owner_page(served, new_page):
    page = new_page()
    served.sign_in(page, served.run("user", "link", "--port", served.address.rpartition(":")[2]).stdout.strip())
    return page


def look(page, name):
    inspect(page, name)
    if folder := os.environ.get("SCREENSHOTS"):
        own = page.viewport_size
        page.set_viewport_size(TABLET)
        page.screenshot(path=Path(folder, f"{name}-{TABLET['width']}.png"), full_page=True)
        page.set_viewport_size(own)


def invite_three(page):
    for name, part in (("First", "review|write"), ("Second", "review|write"), ("Third", "adjudicate")):
        page.get_by_label("Name of a person").fill(name)
        page.locator(f"button:text-matches('Invite to ({part})')").click()
        expect(page.locator(".person", has_text=name)).to_be_visible()
    return page.locator("a.link").all_text_contents()


def work(page, link, keys_by_word):
    page.goto(link)
    while page.locator("#rewrite").count():
        text = page.locator("#rewrite").text_content()
        keys(page, *next(pressed for word, pressed in keys_by_word.items() if word in text))
    expect(page.get_by_role("heading")).to_have_text("All done")


def test_grammar_and_meaning(served, owner_page, new_page):
    study = served.json("study", "create", served.file("out.csv", as_csv(ROWS)), "--open", "--cleared")
    page, person = owner_page, new_page()
    person.goto(f"{served.address}{study['judge_path']}?worker=one")
    person.locator("form button").first.click()
    expect(person.locator("#text-a")).to_be_visible()
    inspect(person, "review-judging")
    for number in (2, 3):
        person.locator("[name=choice]").first.click()
        expect(person.locator("#progress")).to_contain_text(f"Pair {number}")

    page.goto(f"{served.address}/datasets/{study['dataset']}/")
    press(page, "New expert review")
    page.get_by_label("People for each item").fill("2")
    look(page, "review-new")
    press(page, "Draw the sample")
    look(page, "review-empty")
    press(page, "Open the grammar queue")
    first, second, third = invite_three(page)

    person.goto(first)
    look(person, "review-grammar")
    shown = person.locator("#rewrite").text_content()
    keys(person, "3")
    keys(person, "u")
    expect(person.locator("#rewrite")).to_have_text(shown)
    keys(person, "s")
    person.keyboard.press("g")
    expect(person.get_by_text("Minor errors (G2)")).to_be_visible()
    expect(person.locator("#progress")).to_have_text("0 of up to 3 done, 1 skipped")
    keys(person, "u")
    work(person, first, {"attack": "2", "": "1"})
    work(person, second, {"attack": "3", "": "1"})
    work(person, third, {"attack": "2"})

    press(page, "Meaning")
    first, second, third = invite_three(page)
    side = ["2", "l", "h", "4", "c", *"Wrong leg: s, u, 1", "Enter"]
    work(person, first, {"right": side, "": "1"})
    work(person, second, {"": "1"})
    person.goto(third)
    expect(person.locator(".answer").first).to_contain_text("Wrong leg: s, u, 1")
    assert person.locator("#rewrite ins").all_text_contents() == ["swelling", "right"]
    assert "NTS" not in person.content()
    person.keyboard.press("2")
    look(person, "review-adjudication")
    keys(person, "Enter")
    look(person, "review-finished")

    page.reload()
    look(page, "review-queue")
    press(page, "Results")
    figures = [row.locator("td a").all_text_contents()[1:] for row in page.locator("#rates tbody tr").all()]
    assert figures == [["100.0", "0.0", "0.0", "2", "50.0", "2"], ["50.0", "50.0", "0.0", "2", "100.0", "2"]]
    look(page, "review-results")
    press(page, "Block left")
    expect(page.locator("#replacements tbody tr > *")).to_have_text(["left → right", "1 of 1", "Blocked"])
    expect(page.locator("#kinds a")).to_have_text(["1", "1"])
    page.locator("#kinds a").first.click()
    expect(page.locator(".answer strong")).to_have_text(["Changed", "Preserved", "Changed"])
    look(page, "review-items")


def test_writing_references(served, owner_page, new_page):
    page, person = owner_page, new_page()
    page.get_by_label("Name").fill("Writing")
    press(page, "Create project")
    press(page, "Abbreviations")
    page.get_by_label("Abbreviation", exact=True).fill("RA")
    page.get_by_label("Expansions").fill("room air | rheumatoid arthritis")
    press(page, "Save")
    look(page, "review-abbreviations")
    page.get_by_label("Breadcrumb").get_by_text("Writing").click()
    press(page, "Upload notes")
    page.get_by_label("Files").set_input_files(served.folder / served.file("ward.csv", as_csv(NOTES)))
    page.get_by_label("People for each item").fill("2")
    page.get_by_label("Offer our simplifier").check()
    look(page, "review-notes")
    page.get_by_text("Settings for the drafts").click()
    page.get_by_label("Method").select_option("phrase-table")
    press(page, "Split into sentences")
    first, second, third = invite_three(page)

    person.goto(first)
    for key in "451":
        person.keyboard.press(key)
    sentence = "Patient has edema from multiple sclerosis and rheumatoid arthritis."
    expect(person.locator("#text")).to_have_value(sentence)
    person.keyboard.press("ControlOrMeta+a")
    for key in (*"Swollen & <sore>.", "Tab", *"edema", "Tab", *"puffiness"):
        person.keyboard.press(key)
    look(person, "review-writing")
    keys(person, "Enter")
    keys(person, "3", "f")
    wait_for(lambda: person.reload() and person.locator("[name=draft]").count())
    keys(person, "d")
    expect(person.locator("#text")).to_have_value("She has shortness of breath.")
    keys(person, "Enter")
    keys(person, "2")

    person.goto(second)
    keys(person, "4", "5", "2")
    keys(person, "3", "o", *"Title", "Enter")
    keys(person, "1", "ControlOrMeta+a", *"She gasps.", "Enter")
    person.keyboard.press("3")
    look(person, "review-excluding")
    keys(person, "c")
    person.goto(third)
    expect(person.locator(".answer strong")).to_have_text(["Unchanged", "Excluded"])
    keys(person, "2")

    page.reload()
    press(page, "Accept puffiness for edema")
    expect(page.locator("#terms")).to_contain_text("Accepted")
    press(page, "Split")
    look(page, "review-writing-queue")
    exported = []
    for side in ("development", "test"):
        press(page, f"ward, {side}")
        with page.expect_download() as download:
            press(page, "CSV")
        exported += csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        page.go_back()
    assert sorted(
        (row["ORIGINAL"], row["REFERENCE"], row["REFERENCE 2"], row["FROM_DRAFT (note)"]) for row in exported
    ) == [
        (sentence, "Swollen & <sore>.", sentence, "0"),
        ("She has dyspnea.", "She has shortness of breath.", "She gasps.", "1"),
        ("She walks daily.", "She walks daily.", "", "0"),
    ]
    page.get_by_label("Breadcrumb").get_by_text("Writing").click()
    look(page, "review-project")


def test_typed_text_outlasts_a_dropped_connection_an_ended_link_and_a_change_of_device(served, new_page):
    queue = served.json("review", "notes", served.file("note.txt", "Has edema. Has pallor. Has a rash no MS"))["id"]
    invited = served.json("review", "invite", queue, "One")
    tablet = new_page(viewport=TABLET, has_touch=True)
    tablet.goto(served.address + invited["path"])
    tablet.context.set_offline(True)
    for key in ("1", "ControlOrMeta+a", *"Swollen.", "Enter"):
        tablet.keyboard.press(key)
    expect(tablet.locator("#problem")).to_contain_text("Not saved yet")
    tablet.context.set_offline(False)
    expect(tablet.locator("#original")).to_have_text("Has pallor.")

    link = served.address + served.json("review", "link", invited["id"], "--renew")["path"]
    tablet.get_by_role("button", name="Write a lay version").tap()
    tablet.locator("#text").fill("Looks pale")
    tablet.get_by_label("Complex word", exact=True).fill("pallor")
    tablet.get_by_role("button", name="Save the lay version").tap()
    expect(tablet.locator("#problem")).to_contain_text("kept in this browser")
    with tablet.expect_response(lambda response: response.status == 204):
        tablet.goto(link)
    expect(tablet.locator("#text")).to_have_value("Looks pale")
    tablet.wait_for_function("localStorage.length === 0")

    desktop = new_page(java_script_enabled=False)
    desktop.goto(link)
    expect(desktop.get_by_label("Complex word", exact=True).first).to_have_value("pallor")
    press(desktop, "Save the lay version")
    expect(desktop.locator("#original")).to_have_text("Has a rash no MS")

    tablet.reload()
    keys(tablet, "e", *["ArrowLeft"] * len(" no MS"), ".", "Enter", "Tab", "Enter")
    expect(tablet.locator(".part")).to_have_text(["Has a rash.", "no MS"])
    tablet.reload()
    tablet.wait_for_timeout(400)  # An earlier tap is taken for the second half of a double tap.
    tablet.get_by_role("button", name="Correct or split").tap()
    tablet.get_by_label("one sentence on each line").fill("Has a rash.\nNo MS.")
    look(tablet, "review-correcting")
    tablet.get_by_role("button", name="Write a lay version").tap()
    expect(tablet.get_by_label("Lay version of sentence 2")).to_have_value("No MS.")
    tablet.get_by_label("Lay version of sentence 1").fill("Has spots.")
    for key in ("Escape", "4"):
        tablet.keyboard.press(key)
    look(tablet, "review-split")
    keys(tablet, "Enter")
    keys(tablet, "u")
    expect(tablet.get_by_label("Lay version of sentence 2")).to_have_value("No multiple sclerosis.")
    keys(tablet, "Enter")
    written = [each["text"] for each in served.lines("review", "export", queue)]
    assert written == ["Swollen.", "Looks pale", "Has spots.\nNo multiple sclerosis."]


def test_guidance_saved_in_two_browsers_is_shown_side_by_side(served, owner_page, new_page):
    queue = served.json("review", "notes", served.file("guided.txt", "Has edema."))["id"]
    first, second = owner_page, new_page(storage_state=owner_page.context.storage_state())
    for page, text in ((first, "Ignore capitals."), (second, "Keep doses exact.")):
        page.goto(f"{served.address}/queues/{queue}/")
        page.get_by_text("Add to the guideline").click()
        page.get_by_label("Your own guidance").fill(text)
    for page in (first, second):
        press(page, "Save guidance")
    expect(second.locator("#current")).to_contain_text("Ignore capitals.")
    inspect(second, "review-guidance-conflict")
    version = served.json("review", "progress", queue)["guidance_version"]
    press(second, "Save this one instead")
    served.run("review", "edit", queue, "--guidance", "Late.", "--guidance-version", version, status=2)
    assert served.json("review", "progress", queue)["guidance"] == "Keep doses exact."


def test_an_older_browser_can_answer(served, new_page):
    queue = served.json("review", "notes", served.file("old.txt", "Has edema. Has pallor."))["id"]
    page = new_page()
    page.add_init_script("""
        delete AbortSignal.timeout;
        delete Element.prototype.ariaKeyShortcuts;
        FormData = class extends FormData { constructor(form) { super(form); } };
    """)
    page.goto(served.address + served.json("review", "invite", queue, "One")["path"])
    keys(page, "2")
    assert [each["label"] for each in served.lines("review", "export", queue)] == ["unchanged"]


def test_the_commands_run_a_review_that_six_people_answer_at_once(served):
    rows = [{"ORIGINAL": f"Bed {n} has edema.", "NTS": f"Bed {n} has swelling."} for n in range(40)]
    dataset = served.json("dataset", "import", served.file("many.csv", as_csv(rows)))["id"]
    assert "at least 1" in served.run("review", "sample", dataset, "--size", 0, status=2).stderr
    sample = served.json("review", "sample", dataset, "--size", 30, "--reviews", 2, "--rubric", "meaning")
    queue = sample["queues"]["meaning"]
    headers = {"Authorization": f"Token {served.run('user', 'token').stdout.strip()}"}

    def answer_all(name):
        invited = requests.post(f"{served.address}/api/queues/{queue}/invite/", {"name": name}, headers=headers)
        link = served.address + invited.json()["path"]
        page = requests.get(link)
        while field := BeautifulSoup(page.text, "html.parser").select_one("[name=item]"):
            page = requests.post(
                link, {"item": field["value"], "label": "preserved" if int(field["value"]) % 5 else "changed"}
            )
            page.raise_for_status()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(answer_all, "ABCDEF"))
    items = served.lines("review", "items", queue, "--where", "system=NTS")
    assert [len({review["reviewer"] for review in each["reviews"]}) for each in items] == [2] * 30
    printed = served.run("review", "results", sample["id"]).stdout
    assert "80.0 (62.7 to 90.5)" in printed
    assert "swelling" in printed
    assert "NTS & 80.0 & 62.7 to 90.5 & 30" in served.run("review", "results", sample["id"], "--format", "tex").stdout
    assert "alpha (nominal): 1.00" in served.run("review", "progress", queue).stdout


def test_the_commands_lead_from_notes_to_an_exported_dataset(served):
    project = served.json("project", "create", "Commands")["id"]
    served.run("review", "abbreviation", "set", project, "XY", "edema")
    notes = served.file("two.txt", "Has XY.\n\nHas a rash.")
    queue = served.json("review", "notes", notes, "--blank-lines", "--project", project)["id"]
    link = served.address + served.json("review", "invite", queue, "One")["path"]
    requests.post(link, {"item": 1, "label": "rewritten", "text": "Is puffy.", "term": "edema", "lay": "puffiness"})
    requests.post(link, {"item": 2, "label": "unchanged"})
    served.run("review", "accept", queue, "edema", "puffiness")
    assert served.json("review", "terms", queue)[0]["accepted"]
    split = served.json("review", "split", queue)
    rows = [served.lines("review", "export-dataset", split[side]["id"])[0] for side in ("development", "test")]
    assert {row["ORIGINAL"]: row["REFERENCE"] for row in rows} == {
        "Has edema.": "Is puffy.",
        "Has a rash.": "Has a rash.",
    }
    assert served.run("review", "progress", queue).stdout.split()[-1] == str(split["id"])
    served.run("review", "delete-split", split["id"])
    assert "no dataset" in served.run("review", "export-dataset", split["test"]["id"], status=2).stderr
