"""A French comprehension study on a phone, from a spreadsheet through the fake Prolific to its report."""

import re

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.support.browser import PHONE, inspect, press
from tests.support.fake_prolific import FakeProlific
from tests.support.installation import free_port, wait_for

WRONG = "Jamais"
TEXTS = [
    ["ID", "ORIGINAL", "clair"],
    ["cœur", "Anticoagulant biquotidien en postprandial.", "Prenez le médicament deux fois par jour, après le repas."],
    ["genou", "Réfection du pansement à J+2.", "Changez le pansement deux jours après l’opération."],
]
QUESTIONS = [
    ["ID", "QUESTION", "A", "B", "C", "KEY"],
    ["cœur", "Quand faut-il prendre le médicament ?", "À jeun", "Après le repas", WRONG, "B"],
    ["genou", "Quand faut-il changer le pansement ?", "Après deux jours", "Chaque soir", WRONG, "A"],
]


def saved_workbook(path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def test_from_a_spreadsheet_through_prolific_to_the_report(laymaker, new_page):
    port = free_port()
    with FakeProlific() as prolific:
        laymaker.env |= prolific.env | {"LAYMAKER_URL": f"http://127.0.0.1:{port}"}
        with laymaker.serving("--port", str(port)):
            page, reader = new_page(viewport=PHONE), new_page(viewport=PHONE)
            laymaker.sign_in(page)
            set_up(page, laymaker.folder)
            open_tab(page, "Recruit")
            press(page, "Get a Prolific quote")
            inspect(page, "french-quote")
            press(page, "Confirm and start")
            remote = wait_for(lambda: next((k for k, v in prolific.studies.items() if v["status"] == "ACTIVE"), None))

            reader.goto(f"{prolific.url}/studies/{remote}/start")
            answer_wrongly(reader)
            prolific.advance(600)
            press(reader, "Terminer l’étude")
            expect(reader.get_by_text("Submitted")).to_be_visible()
            press(page, "Check now")
            expect(page.locator("#work")).to_contain_text("1 approved")
            assert [each["status"] for each in prolific.submissions.values()] == ["APPROVED"]
            inspect(page, "french-recruitment")
            [(arms_read,)] = laymaker.query(
                "SELECT COUNT(DISTINCT system) FROM annotations_showing "
                "JOIN annotations_judgement USING (study_pair_id)"
            )
            close_and_publish(page, reader, arms_read)


def open_tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()


def set_up(page, folder):
    page.get_by_label("Name").fill("Lettres de sortie")
    press(page, "Create project")
    page.get_by_label("Files").set_input_files(saved_workbook(folder / "lettres.xlsx", TEXTS))
    press(page, "Preview columns")
    page.get_by_label("clair", exact=True).select_option("system")
    page.get_by_label("Language").fill("fr")
    inspect(page, "french-columns")
    press(page, "Import")
    press(page, "New study")
    page.get_by_role("link", name="Do readers understand more?").click()
    page.get_by_label("Readers of each version of a text").fill("2")
    page.get_by_text("Ethics and quality").click()
    page.get_by_label("Ethics approval").fill("Comité d’exemple, 27/001")
    page.get_by_label("Contact").fill("ethique@example.org")
    inspect(page, "french-set-up")
    press(page, "Save and preview")
    press(page, "Upload or type questions")
    page.get_by_label("A table of questions").set_input_files(saved_workbook(folder / "questions.xlsx", QUESTIONS))
    press(page, "Upload")
    inspect(page, "french-questions")
    open_tab(page, "Preview")
    expect(page.locator("#needed")).to_have_text("8")
    inspect(page, "french-draft")
    press(page, "planner")
    expect(page.locator("#summary")).to_contain_text("With your 2 texts")
    inspect(page, "french-planner")
    page.go_back()
    page.get_by_label("identify no patient").check()
    press(page, "Clear and open")


def answer_wrongly(page):
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    inspect(page, "french-consent")
    page.get_by_label("Non", exact=True).check()
    press(page, "J’accepte : commencer")
    expect(page.locator("#text")).to_be_visible()
    inspected = set()
    while page.locator("#text").count():
        check = re.search(r"Veuillez choisir «\s(\w+)\s»", page.locator("#text").text_content())
        if (name := "french-check" if check else "french-reading") not in inspected:
            inspect(page, name)
            inspected.add(name)
        page.get_by_label(check[1] if check else WRONG).check()
        page.wait_for_timeout(450)  # A page ignores an answer that comes sooner.
        with page.expect_navigation():
            page.get_by_role("button", name="Envoyer mes réponses").click()
    expect(page.get_by_text("2 textes")).to_be_visible()
    inspect(page, "french-finished")


def close_and_publish(page, visitor, arms_read):
    open_tab(page, "Results")
    press(page, "Close the study")
    expect(page.locator(".badge.closed")).to_be_visible()
    accuracy = page.get_by_role("table").first.locator("tbody tr td:first-of-type")
    # The reader's versions are drawn at random, so both can be of one arm. The other arm then has no figure.
    assert accuracy.all_inner_texts() == {1: ["0.0%", "–"], 2: ["0.0%", "0.0%"]}[arms_read]
    inspect(page, "french-results")
    open_tab(page, "Publish")
    expect(page.locator("#methods")).to_contain_text("Prolific")
    inspect(page, "french-publish")
    with page.expect_download() as download:
        press(page, "Download the report")
    visitor.goto("about:blank")
    visitor.set_content(download.value.path().read_text())
    expect(visitor.locator("body")).to_contain_text("Quand faut-il prendre le médicament ?")
    inspect(visitor, "french-report")
