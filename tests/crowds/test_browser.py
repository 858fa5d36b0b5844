"""Paid studies in Chromium, as the researcher and the workers meet them."""

import re

from playwright.sync_api import expect

from tests.support.browser import PHONE, inspect, key_for, press, texts
from tests.support.crowd import CHOICES, asked_for
from tests.support.fake_prolific import FakeProlific
from tests.support.imports import batch, row
from tests.support.installation import free_port, wait_for
from tests.support.samples import AWKWARD, as_csv, sample_rows


def open_study(laymaker, rows, *options):
    return laymaker.json("study", "create", laymaker.file("t.csv", as_csv(rows)), "--open", "--cleared", *options)["id"]


def recruit_page(laymaker, new_page, address, study):
    page = new_page()
    laymaker.sign_in(page)
    page.goto(f"{address}/studies/{study}/")
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Recruit").click()
    return page


def test_from_a_quote_through_prolifics_link_to_its_completion(laymaker, new_page):
    ethics = ("--approval", "Example board, 27/001", "--contact", "ethics@example.org", "--background", "--practice")
    study, port = open_study(laymaker, sample_rows(3), "--judges", 1, *ethics), free_port()
    with FakeProlific() as prolific:
        laymaker.env |= prolific.env | {"LAYMAKER_URL": f"http://127.0.0.1:{port}"}
        with laymaker.serving("--port", str(port)) as address:
            page = recruit_page(laymaker, new_page, address, study)
            inspect(page, "recruit")
            press(page, "Get a Prolific quote")
            page.get_by_label("Reward").fill("0.10")
            press(page, "Update the quote")
            expect(page.get_by_role("alert")).to_contain_text("minimum is $8.00 an hour")
            page.get_by_label("Reward").fill("0.50")
            press(page, "Update the quote")
            page.get_by_label("Filters").fill("age = 18-65")
            expect(page.get_by_role("button", name="Confirm and start")).to_be_hidden()
            press(page, "Update the quote")
            expect(page.get_by_text("Only participants with age = 18-65")).to_be_visible()
            inspect(page, "quote")
            page.get_by_label("Hard budget").fill("10")
            press(page, "Confirm, but only create a draft")
            expect(page.get_by_text("Prolific will charge")).to_be_visible()
            inspect(page, "draft-recruitment")
            try_the_preview(new_page(viewport=PHONE), prolific.preview(*prolific.studies))
            page.get_by_role("button", name="Publish").click()
            remote = wait_for(lambda: next((k for k, v in prolific.studies.items() if v["status"] == "ACTIVE"), None))

            person = new_page(viewport=PHONE)
            person.goto(f"{prolific.url}/studies/{remote}/start")
            judge_a_block(person)
            prolific.advance(600)
            press(person, "Complete the study")
            expect(person.get_by_text("Submitted")).to_be_visible()
            (submission,) = prolific.submissions.values()
            assert submission["entered_code"] == prolific.studies[remote]["completion_codes"][0]["code"]

            press(page, "Check now")
            expect(page.locator("#work")).to_contain_text("1 approved")
            inspect(page, "recruitment")
            page.get_by_role("button", name="Pay the top-up").click()
            assert wait_for(lambda: submission["bonus_payments"])[0] >= 150
            look_at_the_worker(page)


def try_the_preview(page, address):
    page.goto(address)
    inspect(page, "preview-consent")
    page.get_by_label("No", exact=True).check()
    press(page, "I agree: start")
    expect(page.locator("#preview")).to_be_visible()
    inspect(page, "preview-pair")
    press(page, "A is easier")
    expect(page.get_by_text("gets their completion code here")).to_be_visible()


def test_a_late_finisher_and_a_panel_worker_who_stops_early_wait_for_the_owner(laymaker, new_page):
    study, port = open_study(laymaker, sample_rows(3), "--judges", 2, "--checks", "never"), free_port()
    laymaker.run("link", "panel", study, "Connect")
    with FakeProlific() as prolific:
        laymaker.env |= prolific.env | {"LAYMAKER_URL": f"http://127.0.0.1:{port}"}
        with laymaker.serving("--port", str(port)) as address:
            page, late, early = recruit_page(laymaker, new_page, address, study), new_page(), new_page(viewport=PHONE)
            link = page.locator(".entrance").text_content()
            inspect(page, "panel-link")
            press(page, "Get a Prolific quote")
            press(page, "Confirm and start")
            remote = wait_for(lambda: next((k for k, v in prolific.studies.items() if v["status"] == "ACTIVE"), None))
            for person, start in ((late, f"{prolific.url}/studies/{remote}/start"), (early, f"{link}w1")):
                person.goto(start)
                person.get_by_label("No", exact=True).check()
                press(person, "I agree: start")
                expect(person.locator("#progress")).to_be_visible()

            while late.locator("#text-a").count():
                key_for(late, "a")
            (submission,) = prolific.submissions.values()
            prolific.time_out(submission["id"])
            press(page, "Check now")
            expect(page.get_by_text("Prolific refused")).to_be_visible()
            inspect(page, "late-finisher")
            page.get_by_role("button", name="as a bonus").click()
            expect(page.get_by_text("with fees): ")).to_be_visible()
            page.go_back()
            expect(page.locator("#spent")).not_to_have_text("$0.00")
            late.reload()
            expect(late.locator("#pay")).to_contain_text("paid as a bonus")

            early.get_by_text("Stop or withdraw").click()
            inspect(early, "stopping-early")
            press(early, "Finish now")
            expect(early.locator("#pay")).to_contain_text("the researchers decide")
            inspect(early, "held")
            press(page, "Workers")
            inspect(page, "held-workers")
            page.get_by_role("row", name="stopped early").get_by_role("link").click()
            inspect(page, "held-worker")
            press(page, "Approve, and give them the code")
            expect(page.get_by_text("Their pay", exact=True)).to_have_count(0)
            early.reload()
            code = early.locator("#completion-code").text_content()
            press(early, "Withdraw my answers")
            early.get_by_role("button", name="Erase my answers").dblclick()
            expect(early.locator("#completion-code")).to_have_text(code)
            inspect(early, "withdrawn-with-code")


def judge_a_block(page):
    inspect(page, "paid-consent")
    page.get_by_label("No", exact=True).check()
    press(page, "I agree: start")
    expect(page.locator("#progress")).to_contain_text("Practice")
    key_for(page, "b")
    expect(page.locator("#feedback")).to_contain_text("everyday words")
    inspect(page, "practice")
    key_for(page, "same")
    while page.locator("#text-a").count():
        wanted = asked_for(texts(page))
        key_for(page, wanted or "same")
        if not wanted:
            press(page, "Change my last answer")
            inspect(page, "change")
            with page.expect_navigation():
                press(page, "Keep my answer")
    expect(page.get_by_text("You judged 2 pairs")).to_be_visible()
    inspect(page, "paid-finished")


def look_at_the_worker(page):
    press(page, "Workers")
    inspect(page, "paid-workers")
    page.get_by_role("link", name=re.compile("worker-")).click()
    page.get_by_label("Reason to exclude").fill("A <test>.")
    press(page, "Exclude")
    expect(page.get_by_text("A <test>.")).to_be_visible()
    inspect(page, "worker")
    press(page, "Undo the exclusion")
    press(page, "Groups")
    expect(page.get_by_text("2 judgements from 1 worker")).to_be_visible()
    inspect(page, "groups")


def test_a_hit_from_preview_to_submit(laymaker, new_page, mturk):
    laymaker.env |= mturk.env
    study = open_study(laymaker, [{"ORIGINAL": AWKWARD, "out": "Take a little."}], "--judges", 3, "--ratings")
    with laymaker.serving() as address:
        page, worker = recruit_page(laymaker, new_page, address, study), new_page()
        expect(page.get_by_text("closes on 2026-09-30")).to_be_visible()
        press(page, "Get a Mechanical Turk quote")
        inspect(page, "hit-quote")
        press(page, "Confirm and start")
        frame = f"{mturk.url}/hit?hitId={next(iter(wait_for(lambda: mturk.hits)))}"

        for refused in ("ASSIGNMENT_ID_NOT_AVAILABLE&turkSubmitTo=" + mturk.url, "3A&turkSubmitTo=http://127.0.0.1:1"):
            worker.goto(f"{frame}&assignmentId={refused}")
            expect(worker.get_by_role("button").first).to_be_disabled()
        # The page draws the side, and whether there is a check, from the assignment's ID.
        seen = [
            do_hit(worker, f"{frame}&assignmentId={n}&workerId=A{n}&turkSubmitTo={mturk.url}/")
            for n in ("3A", "3B", "3E")
        ]
        assert {side for side, _ in seen} == {0, 1}
        assert any(checked for _, checked in seen)

        press(page, "Check now")
        expect(page.locator("#work")).to_contain_text("1 of 1 HITs finished, 3 answers")
        press(page, "Approve all that is waiting")
        expect(page.locator("#work")).to_contain_text("3 approved")
        inspect(page, "hits")
    assert laymaker.json("study", "results", study)["systems"]["out"]["S"] == 3
    assert laymaker.json("workers", "groups", study)["ratings"]["out"] == {"sentences": 1, "original": 1, "rewrite": 4}
    assert sum(each["checks"] for each in laymaker.json("workers", "list", study)) == sum(n for _, n in seen)


def do_hit(page, address):
    page.goto(address)
    if wanted := asked_for(texts(page)):
        page.get_by_label("No", exact=True).check()
        page.keyboard.type(str(CHOICES.index(wanted) + 1) * 2)
    side = texts(page).index(AWKWARD)
    page.get_by_label("No", exact=True).check()
    for group, rating in ((side, "1"), (1 - side, "4")):
        page.locator(".rating").nth(group).get_by_label(rating).check()
    inspect(page, "hit")
    key_for(page, "ba"[side])
    return side, bool(wanted)


def test_links_and_an_imported_batch_fill_one_study(laymaker, new_page):
    study = open_study(laymaker, [{"ORIGINAL": "Edema.", "out": "Swelling."}], "--ratings")
    results = laymaker.file("Batch_1_batch_results.csv", batch(row("3A", "A1", "Second"), row("3B", "A2", "First")))
    with laymaker.serving() as address:
        page, guest = recruit_page(laymaker, new_page, address, study), new_page()
        page.get_by_text("Add a panel link").click()
        page.get_by_label("Name", exact=True).fill("Connect")
        inspect(page, "panel")
        press(page, "Make the link")
        page.get_by_label("A code or name").fill("P-01")
        press(page, "Make the invitations")
        inspect(page, "links")

        guest.goto(page.locator(".entrance").last.text_content())
        press(guest, "I agree: start")
        guest.get_by_text("Report this pair").click()
        guest.get_by_label("What is wrong").press_sequentially("Typing 1 to 4 is no answer.")
        inspect(guest, "ratings")
        press(guest, "Report and skip")
        press(guest, "Withdraw my answers")
        inspect(guest, "withdraw")
        press(guest, "No, go back")

        page.get_by_label("Judgements collected elsewhere").set_input_files(laymaker.folder / results)
        press(page, "Map its columns")
        press(page, "Import")
        expect(page.get_by_role("alert")).to_contain_text("say what “Second” means")
        page.get_by_label("second", exact=True).select_option("b")
        page.get_by_label("first", exact=True).select_option("a")
        inspect(page, "mapping")
        press(page, "Import")
        expect(page.get_by_role("alert")).to_have_text("Rows: 2 counted.")
        press(page, "Workers")
        expect(page.get_by_text("Typing 1 to 4 is no answer.")).to_be_visible()
