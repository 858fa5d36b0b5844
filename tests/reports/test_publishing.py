"""From the planner to the files for a paper, in Chromium and with the command."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import inspect, press
from tests.support.crowd import finish_study
from tests.support.results import rows
from tests.support.samples import as_csv

NAME = "<b>wordy</b> & $x$"
ROWS = [{NAME if key == "wordy" else key: text for key, text in row.items()} for row in rows(16)]


def saved(page, name, folder):
    with page.expect_download() as download:
        press(page, name)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_from_a_plan_to_a_paper_in_the_browser(laymaker, new_page):
    made = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(ROWS)), "--judges", 4, "--open", "--cleared")
    with laymaker.serving() as address:
        finish_study(address + made["judge_path"], workers=6)
        page = new_page()
        laymaker.sign_in(page)
        page.goto(f"{address}/studies/{made['id']}/")
        expect(page.locator("[data-live]")).to_contain_text("Copying the original")
        press(page, "Close the study")
        expect(page.locator("#findings")).to_contain_text(NAME)
        inspect(page, "results")

        press(page, "use this one as a pilot")
        page.get_by_label("Difference in gain to detect").fill("0.2")
        press(page, "Plan")
        planned = laymaker.json("plan", "--study", made["id"], "--difference", 0.2)["needed"]
        expect(page.locator("#summary")).to_contain_text(f"It takes {planned['sentences']:,} sentences")
        inspect(page, "planner")
        page.get_by_label("Difference in gain to detect").fill("1")
        press(page, "Plan")
        mix = laymaker.json("plan", "--study", made["id"], "--difference", 1)["proposal"]["cheapest"]
        inspect(page, "planner-with-a-mix")
        press(page, "Set up this study")
        expect(page.get_by_label("Judgements per pair")).to_have_value(str(mix["judges"]))
        expect(page.get_by_label("Texts, drawn at random")).to_have_value(str(mix["texts"]))

        page.goto(f"{address}/studies/{made['id']}/analysis/")
        scores = as_csv([{"SYSTEM": "plain", "ID": row["ID"], "Judge": n} for n, row in enumerate(ROWS)])
        page.get_by_label("Add your own scores").set_input_files(laymaker.folder / laymaker.file("s.csv", scores))
        press(page, "Upload scores")
        expect(page.locator("#table-correlations")).to_contain_text("Judge")
        inspect(page, "analysis")

        press(page, "Pairs")
        page.get_by_label("Words in the texts").fill("GASPS 13")
        press(page, "Show")
        expect(page.locator("article")).to_have_count(1)
        inspect(page, "searched-pairs")

        press(page, "Publish")
        press(page, "Make a link")
        inspect(page, "publish")
        assert saved(page, "Gain with intervals as PDF", laymaker.folder).read_bytes().startswith(b"%PDF")
        archive = saved(page, "Download the archive", laymaker.folder)
        table = saved(page, "Simplification Gain as LaTeX", laymaker.folder)
        assert laymaker.run("gain", archive, "--format", "tex").stdout == table.read_text("utf-8")

        if (maps := Path(f"/proc/{laymaker.server.pid}/maps")).exists():
            assert not re.search("matplotlib|scipy/stats", maps.read_text())

        offline, stranger = new_page(offline=True), new_page()
        offline.goto(saved(page, "Download the report", laymaker.folder).as_uri())
        expect(offline.locator("#table-gain")).to_contain_text(NAME)
        inspect(offline, "report")
        assert stranger.goto(page.locator("#report-link").text_content()).ok
        press(page, "Revoke the link")
        expect(page.locator("#report-link")).to_have_count(0)
        assert stranger.reload().status == 404

        press(page, "Results")
        more = as_csv([{"ORIGINAL": row["ORIGINAL"], "late": row["plain"] or "Rest."} for row in ROWS])
        page.get_by_label("new outputs").set_input_files(laymaker.folder / laymaker.file("more.csv", more))
        press(page, "Make the draft")
        page.wait_for_url("**/uploads/**")
        inspect(page, "add-system-columns")
        press(page, "Make the draft")
        expect(page.locator("#needed")).to_have_text("12")

        press(page, "Edit settings")
        page.get_by_role("link", name="Which of two systems").click()
        for name in ("REFERENCE", "late"):
            page.get_by_label(name, exact=True).uncheck()
        press(page, "Save and preview")
        inspect(page, "head-to-head-draft")
        page.get_by_label("identify no patient").check()
        press(page, "Clear and open")
        finish_study(page.locator("#judge-link").text_content(), workers=6)
        expect(page.locator("#coverage")).to_contain_text("64 of 64")
        expect(page.locator("#table-win-rates")).to_contain_text("Ties")
        inspect(page, "head-to-head")


def test_a_search_by_many_workers_at_once_is_published_with_the_command(laymaker):
    table = laymaker.file("t.csv", as_csv(ROWS))
    made = laymaker.json("study", "create", table, "--design", "best", "--judges", 3, "--open", "--cleared")
    pk = made["id"]
    with laymaker.serving() as address:
        finish_study(address + made["judge_path"], workers=12)
    laymaker.run("study", "close", pk)
    laymaker.run("study", "publish", pk, "--out", "paper", "--file", "archive.zip", "--file", "methods.txt")

    analysis, again = laymaker.json("study", "analysis", pk), laymaker.json("gain", "paper/archive.zip")
    assert analysis["judgements"]["counted"] == analysis["judgements"]["needed"]
    # Who happens to get which pair decides whether one round settles it.
    assert (analysis["judgements"]["counted"] > made["pairs"]) == (analysis["rounds_done"] > 1)
    assert {key: analysis[key] for key in again if key != "systems"} == {
        k: v for k, v in again.items() if k != "systems"
    }
    assert "Pairs were judged in rounds" in (laymaker.folder / "paper/methods.txt").read_text("utf-8")
    found = laymaker.run("study", "pairs", pk, "--search", "gasps 13", "--format", "jsonl").stdout
    assert json.loads(found)["systems"] == ["plain"]
    assert (
        "pilot brings its own" in laymaker.run("plan", "--pilot", "paper/archive.zip", "--systems", 2, status=2).stderr
    )
