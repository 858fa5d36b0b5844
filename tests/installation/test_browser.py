"""The whole path in Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, inspect, key_for, press, texts
from tests.support.crowd import choose, finish_study, recount
from tests.support.samples import AWKWARD, as_csv, sample_rows

PARAGRAPH = "Your scan looked at the heart and the large blood vessels around it, and found no new problem. " * 8
ROWS = [
    {"ORIGINAL": AWKWARD + ".", "REFERENCE": "Take less than 5 mg.", "items": ""},
    {"ORIGINAL": "She has dyspnea .", "REFERENCE": "She is short of breath.", "items": "She has dyspnea."},
    {
        "ORIGINAL": "No myocardial infarction.\n\n" + PARAGRAPH.strip(),
        "REFERENCE": "",
        "items": f"Here is a simpler version:\n\n**No heart attack** was seen.\n\n{PARAGRAPH * 2}",
    },
]


def test_from_an_upload_to_simplification_gain(laymaker, new_page):
    with laymaker.serving():
        page = new_page()
        laymaker.sign_in(page)
        inspect(page, "projects")
        page.get_by_label("Name").fill("Pilot <b>")
        press(page, "Create project")
        inspect(page, "project")
        page.get_by_label("File").set_input_files(laymaker.folder / laymaker.file("notes.csv", as_csv(ROWS)))
        press(page, "Preview columns")
        expect(page.get_by_label("REFERENCE", exact=True)).to_have_value("reference")
        inspect(page, "columns")
        press(page, "Import")

        press(page, "Run the simplifier")
        press(page, "Cancel")
        inspect(page, "cancelled")
        press(page, "Resume")
        expect(page.locator("ins").first).to_have_text("shortness of breath")
        expect(page.locator("[data-live]")).to_have_count(0)
        expect(page.get_by_text(AWKWARD)).to_be_visible()
        inspect(page, "dataset")

        press(page, "New study")
        inspect(page, "new-study")
        press(page, "Save and preview")
        expect(page.locator("#needed")).to_have_text("35")
        for giveaway in ("Chat wording", "Markdown", "Tokenised spacing"):
            expect(page.locator("summary", has_text=giveaway)).to_be_visible()
        expect(page.frame_locator("[title='The judging page']").locator("#text-a")).to_have_text(AWKWARD + ".")
        inspect(page, "draft")
        press(page, "Clean up both sides")
        expect(page.locator("summary", has_text="Markdown")).to_have_count(0)
        page.get_by_label("identify no patient").check()
        press(page, "Clear and open")
        link = page.locator("#judge-link").text_content()
        inspect(page, "empty-dashboard")

        judge_by_keyboard(new_page(), link)
        judge_on_a_phone_without_javascript(new_page(viewport=PHONE, has_touch=True, java_script_enabled=False), link)
        expect(page.locator("#coverage")).to_contain_text("10 of 35")
        inspect(page, "unfinished-dashboard")
        finish_study(link, workers=6)
        expect(page.locator("#coverage")).to_contain_text("35 of 35")
        press(page, "Close the study")
        inspect(page, "dashboard")

        with page.expect_download() as download:
            press(page, "CSV")
        export = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines(keepends=True)))
        counted = recount(ROWS, ["REFERENCE"], export)["REFERENCE"]
        cells = page.get_by_role("row", name="REFERENCE").get_by_role("cell").all_text_contents()
        assert float(cells[0].replace("−", "-")) == round(counted["sg"], 3)
        assert cells[2:8] == [*(str(counted[key]) for key in "SFENU"), "1"]
        expect(page.get_by_role("row", name="copy")).to_be_visible()
        press(page, "REFERENCE")
        expect(page.locator("article")).to_have_count(2)
        page.locator("summary").first.click()
        inspect(page, "pairs")
        press(page, "Workers")
        inspect(page, "workers")
        press(page, "Account")
        inspect(page, "account")
        press(page, "Sign out")
        inspect(page, "sign-in")


def judge_by_keyboard(page, link):
    page.goto(f"{link}?worker=keys")
    inspect(page, "consent")
    press(page, "I agree: start")
    for number in range(1, 6):
        expect(page.locator("#progress")).to_have_text(f"Pair {number} of up to 5")
        expect(page.locator("h1")).to_be_focused()
        shown = texts(page)
        if number == 3:
            context = page.context
            page.close()
            page = context.new_page()
            page.goto(f"{link}?worker=keys")
            assert texts(page) == shown
        inspect(page, "long-pair" if len(max(shown, key=len)) > 500 else "pair")
        key_for(page, choose("keys", *shown))
    expect(page.locator("#completion-code")).to_have_text(re.compile(r"\w{10}"))
    inspect(page, "finished")


def judge_on_a_phone_without_javascript(page, link):
    page.goto(link)
    press(page, "I agree: start")
    for _ in range(5):
        button = page.get_by_role("button", name="B is easier")
        assert button.bounding_box()["height"] >= 48
        with page.expect_navigation():
            button.tap()
    expect(page.get_by_text("You judged 5 pairs")).to_be_visible()


def joined(laymaker, address, page):
    study = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(sample_rows(8))), "--open", "--cleared")
    page.goto(address + study["judge_path"])
    press(page, "I agree: start")
    expect(page.locator("#progress")).to_be_visible()
    page.wait_for_load_state()  # Until its script has come, the page is a plain form.
    return page


def stored_choices(laymaker):
    return [choice for (choice,) in laymaker.query("SELECT choice FROM annotations_judgement ORDER BY id")]


def test_an_answer_outlasts_a_dead_connection_a_lost_reply_and_a_portal_and_counts_once(laymaker, new_page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    with laymaker.serving() as address:
        page = joined(laymaker, address, new_page(viewport=PHONE))
        page.context.set_offline(True)
        press(page, "A is easier")
        expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
        inspect(page, "unsent")
        page.keyboard.press("2")
        page.context.set_offline(False)
        expect(page.locator("#progress")).to_contain_text("Pair 2 ")

        setbacks = (lose_the_reply, lambda route: route.fulfill(body="<h1>Sign in to the Wi-Fi</h1>"))
        for number, setback in enumerate(setbacks, 3):
            page.route(page.url, setback, times=1)
            press(page, "Both are the same")
            expect(page.locator("#progress")).to_contain_text(f"Pair {number} ")
        page.reload()
        page.go_back()
        expect(page.locator("#progress")).to_contain_text("Pair 4 ")
        assert stored_choices(laymaker) == ["a", "same", "same"]


@pytest.mark.parametrize("java_script_enabled", [True, False])
def test_a_pair_that_has_just_appeared_takes_no_tap(laymaker, new_page, java_script_enabled):
    with laymaker.serving() as address:
        page = joined(laymaker, address, new_page(viewport=PHONE, java_script_enabled=java_script_enabled))
        page.get_by_role("button", name="A is easier").hover()
        # With the browser's animations stopped, the next pair stays as it is when it appears.
        page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#progress")).to_contain_text("Pair 2 ")
        expect(page.get_by_role("button", name="A is easier")).to_have_css("pointer-events", "none")
        assert stored_choices(laymaker) == ["a"]


def test_a_key_pressed_twice_answers_one_pair_and_a_link_waits_for_an_answer_on_its_way(laymaker, new_page):
    with laymaker.serving() as address:
        page = joined(laymaker, address, new_page())
        # The second press comes the moment that the next pair is there, however slow this machine is.
        page.evaluate("""new MutationObserver((_, observer) => {
            observer.disconnect();
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true}));
        }).observe(document.documentElement, {childList: true})""")
        page.keyboard.press("1")
        expect(page.locator("#progress")).to_contain_text("Pair 2 ")
        second = texts(page)

        page.context.set_offline(True)
        press(page, "B is easier")
        press(page, "Change my last answer")
        page.context.set_offline(False)
        expect(page.locator("#progress")).to_have_text("Change my last answer")
        assert (stored_choices(laymaker), texts(page)) == (["a", "b"], second)


def test_a_dashboard_tells_the_time_left_and_when_it_has_lost_the_server(laymaker, new_page):
    with laymaker.serving() as address:
        worker, page = joined(laymaker, address, new_page()), new_page()
        laymaker.sign_in(page)
        page.goto(f"{address}/studies/1/")
        for number in (1, 2):
            press(worker, "A is easier")
            expect(page.locator("#coverage")).to_contain_text(re.compile(f"^{number} of"))
        expect(page.get_by_text(re.compile(r"About \d+ (second|minute)s left"))).to_be_visible()
    expect(page.get_by_text("has stopped updating")).to_be_visible()


def test_trying_blocking_and_tuning(laymaker, new_page):
    rows = [{"ORIGINAL": "She has dyspnea and left pretibial edema.", "REFERENCE": "She has shortness of breath."}]
    dataset = laymaker.json("dataset", "import", laymaker.file("dev.csv", as_csv(rows)))
    with laymaker.serving() as address:
        page = new_page()
        laymaker.sign_in(page)
        page.goto(f"{address}/projects/{dataset['project']}/try/")
        page.get_by_label("Clinical text").fill(
            f"HISTORY:\n- She denies dyspnea.\n- On warfarin.\n- Old myocardial infarction. {AWKWARD}"
        )
        press(page, "Simplify")
        expect(page.locator("#simplified")).to_contain_text(f"Old heart attack. {AWKWARD}")
        expect(page.get_by_role("row", name="shortness of breath")).to_contain_text(re.compile(r"(-\d+\.\d\d){3}"))
        inspect(page, "try")

        press(page, "Open the reading view")
        page.locator("#text").get_by_text("of breath").click()
        expect(page.get_by_role("dialog")).to_contain_text("The original says dyspnea")
        inspect(page, "reading-view")
        for key in ("Escape", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("dialog", name="warfarin")).to_contain_text("blood")
        page.go_back()

        press(page, "add or block a term")
        page.get_by_label("Term", exact=True).fill("dyspnea")
        press(page, "Save")
        table = b"term,replacement\nflorbitis,sore arm\nglimmer,A faint light that comes and goes.\n"
        page.get_by_label("Or a table").set_input_files({"name": "t.csv", "mimeType": "text/csv", "buffer": table})
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text(["The terms are saved.", "left out 1 row"])
        inspect(page, "terms")
        page.go_back(), page.go_back(), page.go_back()
        page.get_by_text("Settings and baselines").click()
        page.get_by_label("Keep each term").check()
        inspect(page, "try-settings")
        press(page, "Simplify")
        expect(page.locator("#simplified")).to_contain_text("dyspnea.\n- On warfarin.\n- Old heart attack (myocardial")

        page.goto(f"{address}/datasets/{dataset['id']}/?flagged=REFERENCE")
        expect(page.get_by_text("loses side left")).to_be_visible()
        inspect(page, "flagged")
        page.goto(f"{address}/datasets/{dataset['id']}/")
        press(page, "Tune α")
        expect(page.locator("#best")).to_contain_text("Best: α =")
        expect(page.locator("circle")).to_have_count(29)
        inspect(page, "tune")


def test_inviting_a_colleague_and_deleting_the_project(laymaker, new_page):
    table = laymaker.file("t.csv", as_csv([{"ORIGINAL": "Mr. Example has edema.", "out": "He has swelling."}]))
    study = laymaker.json("study", "create", table, "--cleared")
    with laymaker.serving() as address:
        page, colleague = new_page(), new_page()
        laymaker.sign_in(page)
        page.goto(f"{address}/projects/{study['project']}/")
        press(page, "Manage")
        press(page, "Make a link")
        inspect(page, "manage")

        colleague.goto(re.search(r"http\S+", page.get_by_role("alert").text_content())[0])
        colleague.get_by_label("Username").fill("colleague")
        for field in colleague.locator("[type=password]").all():
            field.fill("a long enough phrase")
        inspect(colleague, "join")
        press(colleague, "Join")
        expect(colleague.get_by_role("link", name="Try the simplifier")).to_be_visible()

        page.get_by_label("to confirm").fill("t")
        press(page, "Delete for good")
        expect(page.get_by_role("alert")).to_contain_text("is deleted")
        assert colleague.reload().status == 404


def test_a_sample_of_documents_reuses_a_pilot_and_a_withdrawal_leaves_both(laymaker, new_page):
    rows = [
        row | {"Document": f"letter {n // 2}", "spare": f"Other words {n}."} for n, row in enumerate(sample_rows(12))
    ]
    with laymaker.serving():
        page, worker = new_page(), new_page(viewport=PHONE)
        laymaker.sign_in(page)
        page.get_by_label("Name").fill("Letters")
        press(page, "Create project")
        page.get_by_label("File").set_input_files(laymaker.folder / laymaker.file("letters.csv", as_csv(rows)))
        press(page, "Preview columns")
        expect(page.get_by_label("Document", exact=True)).to_have_value("document")
        inspect(page, "document-column")
        press(page, "Import")
        expect(page.get_by_text("from 6 documents")).to_be_visible()
        dataset = page.url
        page.get_by_text("Remove a system").click()
        inspect(page, "remove-system")
        press(page, "Remove spare")
        expect(page.get_by_role("row", name="spare")).to_have_count(0)

        def open_study():
            page.get_by_label("identify no patient").check()
            press(page, "Clear and open")
            return page.locator("#judge-link").text_content()

        press(page, "New study")
        page.get_by_label("Name").fill("Pilot")
        page.locator("[name=sample]").fill("2")
        press(page, "Save and preview")
        press(page, "Edit settings")
        page.locator("[name=sample]").fill("4")
        press(page, "Save and preview")
        expect(page.locator("#sentences")).to_have_text("4")
        pilot, link = page.url, open_study()
        worker.goto(link)
        press(worker, "I agree: start")
        while worker.locator("#progress").count():
            shown = worker.locator("#progress").text_content()
            press(worker, "A is easier")
            expect(worker.get_by_text(shown)).to_have_count(0)
        finish_study(link, workers=6)
        press(page, "Close the study")

        page.goto(dataset)
        press(page, "New study")
        page.get_by_text("Judgements from earlier studies").click()
        page.get_by_label(re.compile("Pilot.* from 7 workers")).check()
        inspect(page, "reuse-picker")
        press(page, "Save and preview")
        expect(page.get_by_text("This study reuses")).to_contain_text("from 7 workers")
        inspect(page, "reusing-draft")
        draft = page.url
        press(page, "planner")
        expect(page.get_by_text("You have only 12 sentences")).to_be_visible()
        inspect(page, "planner-for-a-draft")
        page.goto(draft)
        open_study()
        inspect(page, "reusing-dashboard")

        worker.reload()
        worker.get_by_role("link", name=re.compile("withdraw", re.I)).click()
        expect(worker.get_by_text("This study shares its answers")).to_be_visible()
        inspect(worker, "withdraw-from-both")
        press(worker, "Erase my answers")
        inspect(worker, "withdrawn-from-both")
        assert laymaker.query("SELECT COUNT(DISTINCT worker_id) FROM annotations_judgement") == [(6,)]
        page.goto(pilot)
        inspect(page, "pilot-after-a-withdrawal")
