"""One person in two browsers, with JavaScript and without."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, inspect, keys, press
from tests.support.facts import documents
from tests.support.installation import installation, wait_for
from tests.support.samples import as_csv

WHOLE = "Has swollen legs."


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("devices")) as laymaker, laymaker.serving() as laymaker.address:
        yield laymaker


@pytest.fixture
def writing(served):
    def queue_and_link(note="Has edema. Has pallor. Has a rash."):
        queue = served.json("review", "notes", served.file("note.txt", note))["id"]
        return queue, served.address + served.json("review", "invite", queue, "One")["path"]

    return queue_and_link


def opened(new_page, link, **options):
    page = new_page(**options)
    page.goto(link)
    return page


def write(page, text):
    if not page.locator("#text").is_visible():
        page.locator("button:visible, summary:visible").filter(has_text="Write a lay version").click(delay=400)
    page.locator("#text").fill(text)


def tap(page, name):
    """Slowly enough not to be taken for the second half of a double tap."""
    page.get_by_role("button", name=name).click(delay=400)


def exported(laymaker, queue, field):
    return [each[field] for each in laymaker.lines("review", "export", queue)]


@pytest.mark.parametrize("script", [True, False])
def test_half_a_sentence_on_the_tablet_does_not_replace_the_finished_one(served, writing, new_page, script):
    queue, link = writing()
    tablet = opened(new_page, link, java_script_enabled=script)
    with tablet.expect_response(lambda response: response.request.method == "POST"):
        write(tablet, "Has swol")
        if not script:
            press(tablet, "Keep what I typed for later")
    laptop = opened(new_page, link, java_script_enabled=script)
    expect(laptop.locator("#text")).to_have_value("Has swol")
    write(laptop, WHOLE)
    tap(laptop, "Save the lay version")
    expect(laptop.locator("#original")).to_have_text("Has pallor.")

    tap(tablet, "Save the lay version")
    expect(tablet.locator(".answer .text")).to_have_text([f"Lay version: {WHOLE}", "Lay version: Has swol"])
    assert exported(served, queue, "text") == [WHOLE]
    if script:
        inspect(tablet, "review-conflict")
    tap(tablet, "Keep this one")
    expect(tablet.locator("#original")).to_have_text("Has pallor.")
    assert exported(served, queue, "text") == [WHOLE]


def test_could_harm_becomes_preserved_only_by_choice(served, new_page):
    table = served.file("one.csv", as_csv([{"ORIGINAL": "No edema on the left.", "NTS": "Swelling on the left."}]))
    sample = served.json("review", "sample", served.json("dataset", "import", table)["id"], "--rubric", "meaning")
    queue = sample["queues"]["meaning"]
    link = served.address + served.json("review", "invite", queue, "One")["path"]
    tablet, laptop = opened(new_page, link), opened(new_page, link)
    keys(laptop, "2", "h", "3", "Enter")
    keys(tablet, "1")
    for key in ("1", "Enter"):
        tablet.keyboard.press(key)
    expect(tablet.locator("#current")).to_contain_text("Could harm")
    inspect(tablet, "review-conflict-meaning")
    assert exported(served, queue, "harm") == [True]
    tap(tablet, "Save this one instead")
    expect(tablet.locator("#question")).to_have_text("All done")
    assert exported(served, queue, "label") == ["preserved"]


def test_an_old_draft_in_the_browser_is_offered_beside_the_newer_one(writing, new_page):
    _, link = writing()
    tablet = opened(new_page, link)
    # Chromium's emulated offline mode lets the request of a closing page through.
    tablet.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    write(tablet, "Typed offline")
    tablet.goto("about:blank")
    laptop = opened(new_page, link)
    assert laptop.locator("#text").input_value() == ""
    with laptop.expect_response(lambda response: response.status == 204):
        write(laptop, WHOLE)

    tablet.goto(link)
    expect(tablet.locator(".answer .text")).to_have_text([f"Lay version: {WHOLE}", "Lay version: Typed offline"])
    assert tablet.evaluate("localStorage.length") == 0
    tap(tablet, "Go on with this one instead")
    expect(tablet.locator("#text")).to_have_value("Typed offline")

    write(laptop, "Still typing")
    expect(laptop.locator("#problem")).to_contain_text("another device")
    expect(laptop.locator("#text")).to_have_value("Still typing")
    tablet.reload()
    expect(tablet.locator("#other")).to_contain_text("Still typing")


@pytest.mark.parametrize("leave", [lambda page: page.goto("about:blank"), lambda page: page.close()])
def test_text_typed_just_before_leaving_reaches_the_other_device(writing, new_page, leave):
    _, link = writing()
    tablet, laptop = opened(new_page, link), new_page()
    tablet.evaluate("window.setTimeout = () => {}")  # So that only leaving can send it.
    write(tablet, WHOLE)
    leave(tablet)
    wait_for(lambda: laptop.goto(link) and laptop.locator("#text").input_value() == WHOLE, seconds=15)


def test_text_that_arrived_on_leaving_does_not_come_back_once_it_is_finished_elsewhere(writing, new_page):
    _, link = writing()
    tablet, laptop = opened(new_page, link), new_page()
    tablet.evaluate("window.setTimeout = Storage.prototype.removeItem = () => {}")  # It never hears the reply.
    write(tablet, "Has swol")
    tablet.goto("about:blank")
    wait_for(lambda: laptop.goto(link) and laptop.locator("#text").input_value(), seconds=15)
    write(laptop, WHOLE)
    keys(laptop, "Enter")
    with tablet.expect_response(lambda response: response.status == 202):
        tablet.goto(link)
    tablet.reload()
    expect(tablet.locator("#original")).to_have_text("Has pallor.")


def test_a_lost_reply_or_a_reload_is_no_conflict(served, writing, new_page):
    queue, link = writing()
    page = opened(new_page, link)
    page.route(link, lambda route: route.fetch() and route.abort(), times=1)
    with page.expect_event("requestfailed"):
        write(page, "Has swol")
    write(page, "Has swollen")
    page.reload()
    expect(page.locator("#text")).to_have_value("Has swollen")
    expect(page.locator("#text")).to_be_editable()
    write(page, WHOLE)
    page.route(link, lambda route: route.fetch() and route.abort(), times=1)
    page.keyboard.press("Enter")
    expect(page.locator("#original")).to_have_text("Has pallor.")
    assert exported(served, queue, "text") == [WHOLE]


def test_after_undo_the_writing_box_follows_the_new_sense(served, writing, new_page):
    queue, link = writing("Has MS.")
    page = opened(new_page, link)
    keys(page, "4", "2")
    keys(page, "u")
    for key in "51":
        page.keyboard.press(key)
    expect(page.locator("#text")).to_have_value("Has mitral stenosis.")
    write(page, "Mitral stenosis was found.")
    keys(page, "Enter")
    keys(page, "u")
    page.get_by_label("multiple sclerosis").check()
    expect(page.locator("#text")).to_have_value("Multiple sclerosis was found.")
    inspect(page, "review-changed-sense")
    keys(page, "Enter")
    assert exported(served, queue, "text") == ["Multiple sclerosis was found."]


def test_a_discussion_offers_each_version_and_its_comments_follow_their_writer(served, new_page):
    rows = "".join(f"d\tPyrexia on day {n}.\tFever on day {n}.\n" for n in range(3))
    corpus = served.json("corpus", "import", served.file("pairs.tsv", "FILE_ID\tSOURCE\tTARGET\n" + rows))["id"]
    queue = served.json("corpus", "batch", corpus, "--size", 1)["queue"]
    links = [served.address + served.json("review", "invite", queue, name)["path"] for name in "AB"]
    first, second = (opened(new_page, link) for link in links)
    first.keyboard.press("p" if "2" in first.locator("#chosen-target").text_content() else "l")
    relinked = first.locator("#chosen-target").text_content()
    keys(first, "1")
    keys(second, "4")

    second.goto(links[1] + "discussion/")
    expect(second.locator("#chosen-target")).to_have_text(relinked)
    second.get_by_label("Comment").fill("That one fits")
    second.close()
    laptop = new_page(java_script_enabled=False)
    wait_for(lambda: laptop.goto(links[1] + "discussion/") and laptop.get_by_label("Comment").input_value())
    press(laptop, "Accept this version")
    first.goto(links[0] + "discussion/")
    expect(first.locator("#remarks")).to_contain_text("That one fits")
    inspect(first, "link-versions")
    keys(first, "1")
    assert [each["target_text"] for each in served.lines("corpus", "export", corpus)] == [relinked]


def test_facts_are_marked_by_keyboard_and_go_on_by_touch_on_a_phone(served, new_page):
    dataset = served.json("dataset", "import", served.file("notes.csv", as_csv(documents(1))))["id"]
    served.run("review", "facts", "add", dataset, "note-0", "The dose is 5 mg.", "The legs should be raised.")
    queue = served.json("review", "sample", dataset, "--rubric", "facts", "--system", "careless")["queues"]["facts"]
    link = served.address + served.json("review", "invite", queue, "One")["path"]
    laptop = opened(new_page, link)
    dose = ["ArrowDown"] * 4 + ["ArrowRight", "ArrowRight", "Shift+ArrowRight", "3"]
    mistake = ["ArrowUp", "2", "z"]
    with laptop.expect_response(lambda reply: "fact-1=wrong" in (reply.request.post_data or "")):
        for key in [*dose, *mistake, "f", "ArrowRight", "ArrowRight"]:
            laptop.keyboard.press(key)

    phone = opened(new_page, link, viewport=PHONE, has_touch=True)
    expect(phone.locator(".mark-row bdi")).to_have_text(["50 mg"])
    for _ in range(2):
        phone.locator("#passages").get_by_text("febrile.").tap()
    inspect(phone, "facts-marking")
    phone.get_by_role("button", name="Harmless").tap()
    tap(phone, "Save with these errors")
    expect(phone.locator("#problem")).to_contain_text("Say of each key fact")
    phone.get_by_role("button", name="Mark the rest as kept").tap()
    tap(phone, "Save with these errors")
    expect(phone.locator("#progress")).to_contain_text("1 of up to 1 done")
    [marks], [facts] = exported(served, queue, "marks"), exported(served, queue, "key_facts")
    found = [(each["kind"], each["words"], each["harm"]) for each in marks]
    assert found == [("left-out", "Return if febrile.", False), ("wrong", "50 mg", True)]
    assert [each["verdict"] for each in facts] == ["wrong", "kept"]

    laptop.reload()
    keys(laptop, "u")
    for _ in marks:
        laptop.get_by_role("button", name="Remove").first.click(delay=400)
    keys(laptop, "f", "ArrowRight", "1")
    assert exported(served, queue, "label") == ["faultless"]
