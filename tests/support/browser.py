"""Steps in Chromium. Set SCREENSHOTS to a folder to keep a picture of each inspected page at two widths."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.crowd import CHOICES

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 375, "height": 700}
# On a new machine, a page can be waiting for a job that has to download its model first.
expect.set_options(timeout=240_000)


def inspect(page, name):
    """Assert that the page fits a desktop and a phone, and that axe finds nothing serious in it."""
    own = page.viewport_size
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"), full_page=True)
    found = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
    assert [(name, v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
    page.set_viewport_size(own)


def press(page, name):
    """Click the button or link of that name."""
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def key_for(page, choice):
    """Make a choice by its key, once the pair has been on show for long enough to be read."""
    page.wait_for_load_state()
    page.wait_for_timeout(450)
    with page.expect_navigation():
        page.keyboard.press(str(CHOICES.index(choice) + 1))


def texts(page):
    """Return the two texts of the pair on show."""
    return [page.locator(f"#text-{side}").text_content() for side in "ab"]


def keys(page, *pressed):
    """Press the keys in turn, and wait until the form that the last one sends has been replaced."""
    form = page.locator("form").element_handle()
    for key in pressed:
        page.keyboard.press(key)
    page.wait_for_function("form => !form.isConnected", arg=form, timeout=10_000)
