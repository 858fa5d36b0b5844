"""From an upload through two reviews, discussion and adjudication to the export, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import inspect, keys, press
from tests.support.corpora import LEAFLET, files_of, zipped

SOURCE, TARGET = LEAFLET["source"], [*LEAFLET["target"], "<script>alert(1)</script> It was approved again."]


def invite(page, name, button, language="English"):
    page.get_by_label("Name of a person").fill(name)
    page.get_by_label("Language of their").select_option(label=language)
    press(page, button)
    return page.locator(".person", has_text=name).locator("a.link").text_content()


def review(page, link, keys_by_word):
    page.goto(link)
    while page.locator("#chosen-source").count():
        text = page.locator("#chosen-source").text_content()
        keys(page, *next(pressed for word, pressed in keys_by_word.items() if word in text))


def test_from_upload_to_export(laymaker, new_page):
    files = files_of({"source": SOURCE, "target": TARGET}) | {"source/alone.src": "Text."}
    with laymaker.serving():
        owner, first, second = new_page(), new_page(), new_page()
        laymaker.sign_in(owner)
        owner.get_by_label("Name").fill("Leaflets")
        owner.keyboard.press("Enter")
        press(owner, "Upload documents")
        upload = {"name": "leaflets.zip", "mimeType": "application/zip"}
        owner.get_by_label("File").set_input_files(upload | {"buffer": zipped(files | {"../x": ""})})
        press(owner, "Align")
        expect(owner.get_by_role("alert")).to_contain_text("leads outside its folder")
        inspect(owner, "corpus-upload")
        owner.get_by_label("File").set_input_files(upload | {"buffer": zipped(files)})
        press(owner, "Align")
        expect(owner.locator("#corpus:not([data-live])")).to_be_visible()
        assert owner.locator("#links").text_content() == "4", owner.locator("#corpus").text_content()
        expect(owner.locator("#left-out")).to_contain_text("source/alone.src has no partner")
        corpus = owner.url
        press(owner, "Draw a batch")
        links = [invite(owner, "First", "Invite to review"), invite(owner, "Second", "Invite to review", "Spanish")]
        third, doctor = invite(owner, "Third", "Invite to adjudicate"), invite(owner, "Fourth", "Invite as doctor")

        first.goto(links[0])
        inspect(first, "link-review")
        for side, text in (("source", SOURCE[1]), ("target", TARGET[6])):
            for box in first.locator(f"[name={side}]:checked").element_handles():
                box.uncheck()
            first.get_by_label(text).check()
        expect(first.locator("#chosen-target")).to_have_text(TARGET[6])
        keys(first, "a")
        expect(first.get_by_role("status")).to_contain_text("in the review now")
        ask = ["m", *"Liver?", "Escape", "1"]
        review(first, links[0], {"Velmarin": "ppzo1", "Dizziness": "1", "Hepatic": ask})

        second.goto(links[1])
        expect(second.get_by_role("button", name="Aceptar")).to_be_visible()
        inspect(second, "link-review-es")
        review(second, links[1], {"Velmarin": "1", "Dizziness": "4", "Hepatic": "1", "renewed": "1"})
        second.keyboard.press("d")
        expect(second.locator("#disputed li")).to_have_count(3)
        second.locator("#disputed button", has_text="Dizziness").click(delay=400)
        expect(second.locator("#chosen-source")).to_contain_text("Dizziness")
        keys(second, "c", *"Vale", "Escape", "1")
        first.keyboard.press("d")
        first.locator("#disputed button", has_text="Dizziness").click(delay=400)
        expect(first.locator("#remarks")).to_contain_text("Vale")
        inspect(first, "link-discussion")
        keys(first, "1")
        expect(first.locator("#disputed li")).to_have_count(2)

        first.goto(third)
        expect(first.locator(".answer").first).to_contain_text(f"Lay text: {TARGET[0]} {TARGET[1]}")
        inspect(first, "link-adjudication")
        review(first, third, {"Velmarin": "1"})
        first.goto(doctor)
        expect(first.locator(".answer").first).to_contain_text("Liver?")
        review(first, doctor, {"Hepatic": "n"})

        owner.reload()
        expect(owner.locator("#agreement")).to_contain_text("67%")
        expect(owner.locator("#yield tr").nth(1)).to_have_text("All33267%00")
        inspect(owner, "corpus-queue")
        press(owner, "Links")
        inspect(owner, "corpus-items")
        owner.goto(corpus)
        inspect(owner, "corpus")
        with owner.expect_download() as download:
            press(owner, "aligned.tsv")
        assert download.value.suggested_filename == "aligned.tsv"
        assert set(Path(download.value.path()).read_text("utf-8").splitlines()) == {
            "FILE_ID\tSOURCE\tTARGET",
            f"leaflet\t{SOURCE[0]}\t{TARGET[0]}",
            f"leaflet\t{SOURCE[1]}\t{TARGET[6]}",
            f"leaflet\t{SOURCE[2]}\t{TARGET[1]} {TARGET[2]}",
        }
        press(owner, "Make a dataset")
        expect(owner.get_by_role("heading", level=1)).to_have_text("leaflets, 3 accepted")
